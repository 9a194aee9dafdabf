//! Scripts as sources and transforms.

use super::{file_is, numbered, run, with_file};
use crate::guests;
use crate::sql::database::Database;
use crate::support::{Outcome, json};

const TO: &str = "to: {csv: /f/out}";
const EMAILS: &str = "id,email\n1,a@x.org\n2,nobody\n3,b@y.org\n";
/// One value of each kind that CSV cannot tell apart.
const TYPED: &str = "{\"n\":9007199254740993,\"d\":1.50,\"r\":1e-9,\"b\":true,\"s\":\"é\\\"\",\"j\":{\"k\":[1]},\"at\":\"2027-01-31T18:00:00+01:00\",\"raw\":\"AP8=\",\"no\":null}\n";

fn with_guest(content: &str) -> Database {
    let database = with_file(content);
    database.test.write("flow.wasm", guests::bytes("flow"));
    database
}

fn step(database: &Database, settings: &str, keys: &str) -> Outcome {
    run(database, &format!("variables: {{Seen: 0}}\nsteps: [{{name: F, flow: {{{keys}}}, {settings}}}]"))
}

fn through(script: &str) -> String {
    format!("from: {{csv: /f/in}}, through: [{{script: {script}}}], {TO}")
}

fn adds_domains(database: &Database, script: &str, settings: &str) {
    let outcome = step(database, &format!("write: Seen, {settings}"), &(through(script) + ", rejects: {csv: /f/bad}"));
    assert!(outcome.exits(0).variable("Seen", 3).end("/F")["fuel"].as_u64().unwrap() > 0);
    file_is(database, "out", "id,email,domain\n1,a@x.org,x.org\n3,b@y.org,y.org\n");
    assert!(database.test.read("data/bad").unwrap().contains("\n3,email,nobody,it has no @,"));
    step(database, settings, &(through(script) + ", rejects: {csv: /f/bad}")).exits(1).mentions("`write` list");
}

fn keeps_every_type(database: &Database, script: &str, settings: &str) {
    database.test.write("data/in", TYPED);
    let from = "{jsonl: /f/in, columns: {at: datetime, raw: bytes}}";
    step(database, settings, &format!("from: {from}, through: [{{script: {script}}}], to: {{jsonl: /f/out}}")).exits(0);
    file_is(database, "out", TYPED);
}

#[test]
fn rust_transforms_rows() {
    let database = with_guest(EMAILS);
    adds_domains(&database, "flow.wasm", "args: [domains]");
    keeps_every_type(&database, "flow.wasm", "args: [pass]");
}

#[test]
fn javascript_transforms_rows() {
    let script = "
        let seen = 0;
        await dts.flow.transform(async function (rows) {
            seen += rows.length;
            rows.filter((row) => !row.email.includes('@')).forEach((row) => dts.flow.reject(row, 'it has no @', 'email'));
            return rows.filter((row) => row.email.includes('@')).map((row) => ({ ...row, domain: row.email.split('@')[1] }));
        });
        dts.variables.set('Seen', seen);";
    let database = with_file(EMAILS);
    database.test.write("a.js", script);
    adds_domains(&database, "a.js", "");
    database.test.write("a.js", "dts.flow.transform((rows) => rows)");
    keeps_every_type(&database, "a.js", "");
}

#[test]
fn python_transforms_and_makes_rows() {
    let script = "
        seen = []
        def add_domain(rows):
            seen.extend(rows)
            for row in rows:
                if '@' in row['email']:
                    yield row | {'domain': row['email'].split('@')[1]}
                else:
                    dts.flow.reject(row, 'it has no @', 'email')
        dts.flow.transform(add_domain)
        dts.variables.set('Seen', len(seen))";
    crate::python::ready();
    let database = with_file(EMAILS);
    database.test.write("a.py", crate::support::unindent(script));
    adds_domains(&database, "a.py", "");
    database.test.write("a.py", "dts.flow.transform(lambda rows: rows)");
    keeps_every_type(&database, "a.py", "");
    database.test.write("a.py", "dts.flow.write({'n': -n, 'é': n / 2} for n in (1, 2))");
    step(&database, "", &format!("from: {{script: a.py}}, {TO}")).exits(0);
    file_is(&database, "out", "n,é\n-1,0.5\n-2,1\n");
}

#[test]
fn a_script_is_a_source() {
    let database = with_guest("");
    let keys = format!("from: {{script: flow.wasm}}, through: [{{filter: square > 399950000}}], {TO}");
    step(&database, "args: [squares]", &keys).exits(0).mentions("20000 read, 2 written");
    file_is(&database, "out", "n,square,half\n19999,399960001,9999.5\n20000,400000000,10000.0\n");
    database.test.write("a.js", "dts.flow.write([{a: 1}, {b: 'x'}]); dts.flow.write([{c: '2.50', a: 3}])");
    step(&database, "", &format!("from: {{script: a.js}}, {TO}")).exits(1).mentions("`c` that its first rows lack");
    step(&database, "", &format!("from: {{script: a.js, columns: {{c: double}}}}, {TO}")).exits(0);
    file_is(&database, "out", "a,b,c\n1,,\n,x,\n3,,2.5\n");
}

#[test]
fn a_row_keeps_its_line_through_scripts() {
    let database = with_guest(&numbered(20_000).replace("\n19000,", "\nx,"));
    database.test.write(
        "a.js",
        "dts.flow.transform((rows) => rows.filter((row) => row.id != 18999).map((row) => ({ ...row })))",
    );
    let keys = format!(
        "from: {{csv: /f/in}}, through: [{{script: a.js}}, {{script: flow.wasm, columns: {{id: int32}}}}], {TO}"
    );
    step(&database, "args: [pass]", &keys).exits(1).mentions("/f/in, line 19001, column `id`");
}

#[test]
fn a_script_that_goes_wrong_leaves_no_file() {
    let database = with_guest(EMAILS);
    step(&database, "args: [spin], fuel: 5000000", &through("flow.wasm")).fails("/F", "fuel");
    step(&database, "args: [spin], timeout: 200ms", &through("flow.wasm")).fails("/F", "timeout");
    step(&database, "args: [nothing]", &through("flow.wasm")).exits(1).mentions("before it had read all");
    step(&database, "args: [outside]", &through("flow.wasm")).exits(1).mentions("do not agree");
    step(&database, "args: [invalid]", &through("flow.wasm")).exits(1).mentions("invalid value in `a`");
    for (script, cause) in [
        ("dts.flow.transform((rows) => rows); throw new Error('late')", "a.js:1: Error: late"),
        ("dts.flow.transform((rows) => rows); dts.events.fireError(1, '', 'counted')", "counted"),
        ("dts.flow.transform((rows) => rows); dts.taskResult = 'failure'", "reported failure"),
        ("dts.flow.transform((rows) => {})", "must be an array"),
        ("dts.flow.transform((rows) => rows.map(async (row) => row))", "Promise.all"),
        ("dts.files.readText('/f/in')", "/f/in"),
    ] {
        database.test.write("a.js", script);
        step(&database, "", &through("a.js")).exits(1).mentions(cause).ends_with("/F", json!({"errors": 1}));
    }
    assert_eq!(database.test.read("data/out"), None);
    run(&database, "steps: [{name: A, js: 'dts.flow.write([{a: 1}])'}]").exits(1).mentions("within a `flow` step");
}
