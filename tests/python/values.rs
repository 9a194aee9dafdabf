//! Events, variables and the task's result.

use super::{package, passes, script, script_in};
use crate::support::json;

#[test]
fn events_take_short_and_ssis_argument_lists() {
    let source = r#"
        dts.events.fire_information(1, "Part", "plain")
        dts.events.fire_warning(0xC0202009, None, 12.5, "help.chm", 0)
        dts.events.fire_progress("rows", 33.9, 7, "Part")
        dts.events.fire_progress("halves", 100, -1, 1, "Part", True)
        dts.events.fire_custom_event("Loaded", "all", [1, "x", None])
        dts.events.fire_error(code=9, sub_component="Part", description="half \ud800")
        dts.log("rows:", 3)
        print(dts.events.fire_query_cancel())
    "#;
    script(source)
        .run(&[])
        .fails("/A", "errors")
        .said(&["plain", "False"])
        .has_event(json!({"event": "information", "code": 1, "sub_component": "Part"}))
        .has_event(json!({"event": "warning", "code": 0xC020_2009_u32 as i32, "text": "12.5"}))
        .has_event(json!({"event": "progress", "text": "rows", "percent": 33, "count": 7}))
        .has_event(json!({"event": "progress", "text": "halves", "count": (1_i64 << 33) - 1}))
        .has_event(json!({"event": "custom", "text": "all"}))
        .has_event(json!({"event": "error", "code": 9, "text": "half \\ud800"}))
        .has_event(json!({"event": "log", "text": "rows: 3"}));
}

fn with_variables(source: &str) -> crate::support::Test {
    let kinds = ["bool", "int32", "int64", "double", "decimal", "string", "datetime", "bytes", "json"];
    let variables: serde_json::Map<_, _> = kinds.iter().map(|kind| (kind.to_string(), json!({"type": kind}))).collect();
    script_in(json!({"variables": variables}), json!({"write": kinds}), source)
}

#[test]
fn each_type_comes_back_as_it_was_written() {
    let source = r#"
        from datetime import date, datetime, timedelta, timezone
        from decimal import Decimal
        from checks import same
        east = timezone(timedelta(hours=5, minutes=30))
        for name, values in {
            "bool": [False, True],
            "int32": [-(2**31), 7],
            "int64": [-(2**63), 2**63 - 1],
            "double": [1e-300, 0.1],
            "decimal": [Decimal("9" * 38), Decimal("-12.50")],
            "string": ["", "a\0é😀"],
            "datetime": [datetime(2027, 1, 31, 18, tzinfo=east), datetime(2027, 1, 31, 18, 0, 0, 123456)],
            "bytes": [b"", b"\0\xff"],
            "json": [[], {"big": 2**70, "list": [1.5, None, "é"]}],
        }.items():
            for value in [None, *values]:
                dts.variables.set(name, value)
                same(dts.variables.get(name), value)
        for name, given, wanted in [
            ("decimal", 2**70, Decimal(2**70)),
            ("decimal", Decimal("1E+3"), Decimal("1000")),
            ("datetime", date(2027, 1, 31), datetime(2027, 1, 31)),
            ("bytes", bytearray(b"x"), b"x"),
            ("json", (Decimal("1.10"), date(2027, 1, 31), b"x", {3}), ["1.10", "2027-01-31", "eA==", [3]]),
        ]:
            dts.variables[name] = given
            same(dts.variables[name], wanted)
        print("done")
    "#;
    passes(&with_variables(source)).variable("int64", i64::MAX).variable("string", "a\0é😀");
}

#[test]
fn wrong_arguments_can_be_caught() {
    let source = r#"
        from decimal import Decimal
        from checks import raises
        events, put = dts.events, dts.variables.set
        circle = []
        circle.append(circle)
        raises(TypeError, "code, which comes first", events.fire_error, "text", "", "")
        raises(OverflowError, "32 bits", events.fire_warning, 2**32, "", "")
        raises(TypeError, "percentage", events.fire_progress, "", "half")
        raises(ValueError, "NaN", events.fire_progress, "", float("nan"))
        raises(OverflowError, "64 bits", events.fire_progress, "", 1, 2**64)
        raises(TypeError, "list or tuple", events.fire_custom_event, "E", "", "abc")
        raises(TypeError, "name", dts.variables.get, None)
        raises(dts.Error, "Absent", dts.variables.get, "Absent")
        raises(dts.Error, "int32", put, "int32", 2**31)
        raises(dts.Error, "int64", put, "int64", "7")
        raises(dts.Error, "", put, "decimal", 10**40)
        raises(ValueError, "NaN", put, "decimal", Decimal("NaN"))
        raises(UnicodeError, "surrogate", put, "string", "\ud800")
        raises(UnicodeError, "surrogate", put, "json", ["\ud800"])
        raises(ValueError, "Circular", put, "json", circle)
        raises(TypeError, "function", put, "json", [print])
        raises(dts.Error, "uses", dts.connections.get, "absent")
        raises(TypeError, "milliseconds", dts.sleep, "1s")
        raises(ValueError, '"failure"', setattr, dts, "task_result", False)
        raises(AttributeError, "task_result", setattr, dts, "taskResult", "failure")
        raises(TypeError, "execution_value", setattr, dts, "execution_value", object())
        print("done")
    "#;
    passes(&with_variables(source));
}

#[test]
fn a_script_reports_its_result_and_value() {
    let yaml = r#"
        variables: {Got: 0}
        steps:
          - name: Value
            value_into: Got
            python: |
              import sys, dts as imported
              from dts import events
              assert imported is dts and events is dts.events
              dts.execution_value = 7
              sys.exit(0)
          - {name: Verdict, python: dts.task_result = "failure"}
    "#;
    package(yaml).run(&[]).exits(1).ends("/Value", "success").fails("/Verdict", "reported").variable("Got", 7);
}
