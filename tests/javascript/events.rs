use serde_json::json;

use super::{check, run, task};

#[test]
fn events_carry_their_fields_in_either_form() {
    run(r#"
        dts.events.fireInformation(5, "part", "hello", "help.chm", 0, true);
        dts.events.fireWarning(0xC0202009, null, { rows: 2 });
        dts.events.fireProgress("short", 40.9);
        dts.events.fireProgress("counted", 250, 400n, "part");
        dts.events.fireProgress("halves", 50, 7, 1, "part", true);
        dts.events.fireCustomEvent("Checked", "fine", [1, "x", 2n ** 60n, null], "part", true);
        dts.log("%d rows", 3);
    "#)
    .exits(0)
    .has_event(json!({"event": "information", "code": 5, "sub_component": "part", "text": "hello"}))
    .has_event(json!({"event": "warning", "code": -1071636471, "sub_component": "", "text": "{ rows: 2 }"}))
    .has_event(json!({"event": "progress", "text": "short", "percent": 40, "count": null}))
    .has_event(json!({"event": "progress", "text": "counted", "percent": 100, "count": 400}))
    .has_event(json!({"event": "progress", "text": "halves", "count": (1_i64 << 32) + 7}))
    .has_event(json!({"event": "custom", "text": "fine"}))
    .has_event(json!({"event": "log", "text": "3 rows"}));
}

#[test]
fn a_script_has_its_arguments_and_hands_back_a_value() {
    let step = "args: [x, two words], env: {MODE: fast}, value_into: n,";
    let source = "same([dts.args, dts.env], [['x', 'two words'], {MODE: 'fast'}]); dts.executionValue = 2n ** 63n - 1n";
    check(task("variables: {n: 0},", step, source)).variable("n", i64::MAX);
}

#[test]
fn a_script_may_report_failure_and_return_early() {
    run("dts.taskResult = 'failure'; return; console.log('late')").fails("/A", "reported").said(&[]);
}

#[test]
fn no_wrong_argument_traps() {
    let source = r#"
        const odd = [undefined, null, NaN, -1, 1e300, 2n ** 200n, "\ud800", "", "/d", "/d/f", Symbol(), {}, [, Symbol()],
            () => 1, new Date(NaN), new Uint8Array(2), Object.create(null)];
        const db = dts.connections.get("db"), url = new URL("http://localhost/"), params = url.searchParams;
        const calls = [dts.events, dts.variables, dts.files, dts.connections, crypto].flatMap(Object.values)
            .filter((call) => call !== dts.events.fireError);
        calls.push(db.query, db.execute, db.transaction, structuredClone, atob, btoa, (a, b) => new URL(a, b),
            (a, b) => new TextDecoder(a, b), (a, b) => new TextDecoder().decode(a, b), (a) => new TextEncoder().encode(a),
            (a) => new URLSearchParams(a).toString(), (a, b) => params.set(a, b), (a) => url.host = a,
            (a) => dts.variables.set("v", a), (a) => db.execute("SELECT ?", [a]),
            (a, b) => dts.events.fireProgress("", 1, a, b), (a) => dts.events.fireCustomEvent("n", a, [a], a));
        for (const call of calls) for (const a of odd) for (const b of odd) try { call(a, b) } catch {}
        refuses(() => dts.events.fireError("no code"), "code");
        refuses(() => dts.sleep("soon"), "milliseconds");
        refuses(() => dts.taskResult = "Failed", '"failure"');
    "#;
    let package = "variables: {v: []}, connections: {d: {folder: d}, db: {database: 'sqlite:d/a.db', write: true}},";
    check(task(package, "write: [v], uses: [d, db],", source).folder("d"));
}
