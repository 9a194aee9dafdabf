use super::{check, error_of, run, task};

#[test]
fn modules_beside_the_script_behave_as_the_language_says() {
    let source = r#"
        import total, { count, add } from "./lib/count.js";
        import * as all from "./lib/all.js";
        import rates from "./rates.json" with { type: "json" };
        add(); all.add();
        same([count, total(), all.ready, rates], [2, 2, "yes", { id: 9007199254740993n }]);
        same((await import("./rates.json", { with: { type: "json" } })).default === rates, true);
    "#;
    let count = "import './all.js'; export let count = 0; export function add() { count++ } export default () => count";
    check(
        task("", "", source)
            .file("lib/count.js", count)
            .file("lib/all.js", "\u{feff}export * from '../lib/count.js';\r\nexport const [ready] = await ['yes']")
            .file("rates.json", "\u{feff}{\"id\": 9007199254740993}"),
    );
}

#[test]
fn a_plain_script_may_import_on_demand() {
    check(task("", "", "sloppy = await import('./b.js'); same(sloppy.b, 1)").file("b.js", "export const b = 1"));
}

#[test]
fn an_error_names_the_module_that_threw() {
    let test =
        task("", "", "import { f } from './lib/b.js';\nf(1)").file("lib/b.js", "\nexport const f = (n) => n.x.y");
    let outcome = test.run(&[]);
    assert!(error_of(&outcome).starts_with("lib/b.js:2: TypeError"), "{outcome}");
    assert!(error_of(&outcome).ends_with("from a.js:2"), "{outcome}");

    let outcome = task("", "", "import { g } from './b.js'").file("b.js", "export {}").run(&[]);
    assert!(error_of(&outcome).contains("'g'"), "{outcome}");
}

#[test]
fn an_import_that_cannot_be_pinned_rejects_the_package() {
    run("import './missing.js'").exits(5).mentions("missing.js");
    run("import fs from 'node:fs'").exits(5).mentions("node:fs");
    task("", "", "import './b.json'").file("b.json", "{\n,}").run(&[]).exits(5).mentions("b.json:2");
}

#[test]
fn no_other_file_can_be_imported_at_run_time() {
    let source = r#"await rejects(eval("import('./secret.js')"), "not read with the script")"#;
    check(task("", "", source).file("secret.js", "console.log('read')")).said(&[]);
}
