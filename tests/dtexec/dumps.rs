use std::path::Path;

use serde_json::Value;

use super::dtexec;
use crate::support::{Test, json};

fn dumps(folder: &Path) -> Vec<Value> {
    let files = std::fs::read_dir(folder).into_iter().flatten();
    files.map(|file| serde_json::from_slice(&std::fs::read(file.unwrap().path()).unwrap()).unwrap()).collect()
}

#[test]
fn a_dump_has_the_stack_the_masked_variables_and_the_last_events() {
    let package = "
        parameters: {Token: {type: string, required: true, sensitive: true}}
        steps:
          - {name: A, script: a.js, variables: {Row: 0, Url: ''}, read: [$Package::Token], write: [Row, Url]}
    ";
    let script = "function load() {\n throw new Error('bad row') }\n\
                  dts.variables.set('Row', 7); dts.variables.set('Url', `?${dts.variables.get('$Package::Token')}`);\n\
                  for (let n = 0; n < 150; n++) console.log(n);\nload()";
    let test = Test::package(package).file("a.js", script);
    test.run(&["--param", "Token=hunter2"]).exits(1).never_mentions("dump");
    test.run(&["--param", "Token=hunter2", "--dump-on-error"]).exits(1).mentions("wrote the dump");
    let [dump] = &dumps(&test.home().join("dumps"))[..] else { panic!("not one dump") };
    assert_eq!(dump["stack"], json!(["a.js:2", "a.js:5"]), "{dump}");
    assert_eq!(dump["variables"], json!({"$Package::Token": "***", "Row": 7, "Url": "?***"}));
    let last = dump["last_events"].as_array().unwrap();
    assert_eq!((last.len(), &last[98]["text"], &dump["event"]["path"]), (100, &json!("149"), &json!("/A")));
}

#[test]
fn a_trap_gives_the_guests_functions() {
    let module = r#"(module (memory (export "memory") 1) (func $inner unreachable) (func $outer (export "_start") call $inner))"#;
    let test = Test::package("steps: [{name: A, script: a.wasm}]").file("a.wasm", wat::parse_str(module).unwrap());
    dtexec(&test, &["/DumpOnError", "--dump-dir", "out"]).exits(1);
    assert_eq!(dumps(&test.path("out"))[0]["stack"].as_array().unwrap()[..2], ["inner", "outer"]);
}

#[test]
fn dumps_follow_codes_and_are_few() {
    let script =
        "dts.events.fireWarning(1, '', 'no'); for (let n = 0; n < 30; n++) dts.events.fireWarning(-2, '', 'yes')";
    let test = Test::package("steps: [{name: A, script: a.js}]").file("a.js", script);
    dtexec(&test, &["/Dump", "5;0xFFFFFFFE"]).exits(0).mentions("writes no more");
    let dumps = dumps(&test.home().join("dumps"));
    assert_eq!(dumps.iter().map(|dump| &dump["event"]["text"]).collect::<Vec<_>>(), ["yes"; 10]);
}

#[test]
fn a_dump_is_pruned_with_its_run() {
    let test = Test::package("steps: [{name: A, js: throw 1}]");
    (0..2).for_each(|_| _ = dtexec(&test, &["/DumpOnError"]).exits(1));
    test.stepwell(&["prune", "--keep", "1"]).exits(0).mentions("Removed 1 run and 1 dump.");
    assert_eq!(dumps(&test.home().join("dumps")).iter().map(|dump| &dump["event"]["run"]).collect::<Vec<_>>(), [2]);
}
