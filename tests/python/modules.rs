//! Modules beside a script, and vendored packages.

use super::{package, passes, script};

#[test]
fn modules_packages_and_vendored_code_are_found() {
    let source = r#"
        import importlib, plain, loose.inner
        from shop import prices
        import tool
        assert (plain.NAME, loose.inner.NAME, prices.RATE) == ("plain", "loose.inner", 19)
        assert importlib.import_module("named").NAME == "named"
        assert tool.plugin("csv").NAME == "tool.plugins.csv needs"
        print("done")
    "#;
    let test = script(source)
        .file("plain.py", "NAME = __name__")
        .file("named.py", "NAME = __name__")
        .file("loose/inner.py", "NAME = __name__")
        .file("shop/__init__.py", "")
        .file("shop/prices.py", "from .rates.tax import RATE")
        .file("shop/rates/tax.py", "from .. import base\nRATE = base.RATE")
        .file("shop/base.py", "RATE = 19")
        .file("vendor/plain.py", "NAME = 'hidden'")
        .file("vendor/needs.py", "")
        .file(
            "vendor/tool/__init__.py",
            "import importlib\nplugin = lambda n: importlib.import_module('.plugins.' + n, 'tool')",
        )
        .file("vendor/tool/old.py", "print 'never imported'")
        .file("vendor/tool/plugins/__init__.py", "")
        .file("vendor/tool/plugins/csv.py", "import needs\nNAME = f'{__name__} {needs.__name__}'");
    passes(&test);
}

#[test]
fn a_module_hides_the_library_but_the_script_and_a_folder_do_not() {
    package("steps: [{name: A, script: tasks/csv.py}]")
        .file("tasks/csv.py", "import calendar, csv, json.decoder\nprint(calendar.OWN, csv.QUOTE_ALL, json.dumps([]))")
        .file("tasks/calendar.py", "OWN = 'own'")
        .file("tasks/json/decoder.py", "1 / 0")
        .run(&[])
        .exits(0)
        .said(&["own 1 []"]);
}

#[test]
fn files_that_nothing_imports_are_not_read() {
    let source = r#"
        import importlib, shop
        from checks import raises
        raises(ImportError, "other", importlib.import_module, "OTHER".lower())
        print("done")
    "#;
    let test = script(source).file("other.py", "").file("shop/__init__.py", "");
    for huge in ["big.py", ".venv/lib/big.py", "shop/data/big.py", "vendor/unused/__init__.py"] {
        test.write(huge, "");
        std::fs::File::create(test.path(huge)).unwrap().set_len(1 << 30).unwrap();
    }
    passes(&test);
    test.write("a.py", "import big");
    test.run(&[]).exits(5).mentions("big.py").mentions("limits.code");
}

#[test]
fn a_module_outside_the_root_is_refused() {
    let test = package("steps: []").file("secret.py", "print('secret')");
    let test = test.file("own/p.yaml", "{name: p, steps: [{name: A, python: import link}]}");
    let test = test.symlink("own/link.py", "../secret.py");
    test.stepwell(&["run", "own/p.yaml"]).exits(5).mentions("link.py").mentions("outside");
}

#[test]
fn modules_are_pinned_for_the_run_and_read_again_for_the_next() {
    let yaml = r#"
        connections: {own: {folder: ., write: true}}
        steps:
          - {name: Change, uses: [own], python: "open('/own/helper.py', 'w').write('print(2)')"}
          - {name: Use, python: import helper}
    "#;
    let test = package(yaml).file("helper.py", "print(1)");
    test.run(&["--allow-all"]).exits(0).said(&["1"]);
    test.run(&["--allow-all"]).exits(0).said(&["2"]);
}
