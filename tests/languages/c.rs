//! What the conformance task does not show of C.

use super::toolchains::{c_build, succeed};
use crate::support::{Test, json};

fn task(package: &str, body: &str) -> Test {
    let source = format!("#include <stdio.h>\n#include \"dts.h\"\ndts_result dts_task(void) {{\n{body}\n}}\n");
    let test = Test::package(package).file("main.c", source);
    c_build(&test, "main.c");
    test
}

#[test]
fn a_failed_call_names_its_line_and_unfinished_output_is_kept() {
    task("steps: [{name: A, script: task.wasm}]", r#"printf("half"); DTS_TRY(dts_set("X", dts_null())); return 0;"#)
        .run(&[])
        .exits(1)
        .fails("/A", "exception")
        .said(&["half"])
        .mentions("add it to the step's `write` list (main.c:4)");
}

#[test]
fn many_rows_are_read_in_constant_memory() {
    let package = r#"
        variables: {Total: 0}
        connections: {db: {database: "sqlite:a.db", write: true}}
        steps: [{name: A, script: task.wasm, uses: [db], memory: 8MiB, value_into: Total}]"#;
    let body = r#"
        dts_rows *rows;
        const dts_value *row;
        int64_t total = 0;
        DTS_TRY(dts_query("db", "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) "
                          "SELECT i, printf('%200d', i), '' FROM n", DTS_VALUES(dts_int32(60000)), &rows));
        while (dts_next(rows, &row) && row) total += row[0].integer + row[1].length + row[2].length;
        dts_close(rows);
        dts_set_execution_value(dts_int64(total));
        return DTS_SUCCESS;"#;
    task(package, body).run(&["--allow-all"]).exits(0).variable("Total", 60_000_i64 * 60_001 / 2 + 60_000 * 200);
}

#[test]
fn a_plain_program_is_a_command() {
    let test = Test::package("steps: [{name: A, script: a.wasm, args: [north], line_protocol: true}]").file(
        "a.c",
        "#include <stdio.h>\nint main(int count, char **words) { printf(\"::warning[code=%d] %s\\n\", count, words[1]); }",
    );
    succeed(test.command("clang").args(["--target=wasm32-wasi", "-Wl,--strip-debug", "a.c", "-o", "a.wasm"]));
    test.run(&[]).exits(0).has_event(json!({"event": "warning", "code": 2, "text": "north"}));
}
