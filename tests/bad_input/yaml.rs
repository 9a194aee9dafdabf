//! Packages, jobs and the operator's files as editors save them and people type them.

use super::IDLE;
use crate::support::Test;

const ECHO: &str = "parameters: {Region: x, Size: 1}
variables: {Region: {expr: '@[$Package::Region]'}, Size: {expr: '@[$Package::Size]'}}
steps: [{name: A, steps: []}]
";

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn each_kind_of_file_reads_the_same_however_it_was_saved() {
    let savings: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        |text| utf16(&format!("\u{feff}{}", text.replace('\n', "  \r\n"))),
    ];
    for save in savings {
        let test = Test::new()
            .file("p.yaml", save(ECHO))
            .file("given.yaml", save("# by hand\nSize: 1500.0\n"))
            .file("prod.yaml", save("parameters:\n  Region: Café\n"))
            .file("proxy.yaml", save("limits:\n  run:\n    steps: 10\n"))
            .file("j.yaml", save("name: j\nsteps:\n  - name: A\n    package: p.yaml\n    with:\n      Region: Café\n"))
            .file("wrong.yaml", save("name: p\n\nstepz: []\n"));
        let options = ["--param-file", "given.yaml", "--environment", "prod.yaml", "--proxy", "proxy.yaml"];
        test.run(&options).exits(0).variable("Region", "Café").variable("Size", 1500);
        test.stepwell(&["job", "run", "j.yaml", "--json"]).exits(0).variable("Region", "Café");
        test.stepwell(&["check", "wrong.yaml"]).exits(5).mentions("wrong.yaml:3:1");
    }
}

#[test]
fn a_fraction_is_never_dropped_to_make_a_whole_number() {
    let test = Test::package(ECHO).file("given.json", r#"{"Size": 1500.5}"#);
    test.run(&["--param-file", "given.json"]).exits(6).mentions("`Size`").mentions("whole number");
}

#[test]
fn a_slip_that_is_hard_to_see_is_named() {
    for (content, cause) in [
        (utf16(IDLE), "looks like UTF-16"),
        (format!("<<<<<<< HEAD\nname: a\n=======\nname: b\n>>>>>>> b\n{IDLE}").into(), "unfinished merge"),
        ("steps:\n  – name: A\n".into(), "a plain hyphen"),
        ("{\n  // none yet\n  \"steps\": []\n}".into(), "a comment starts with `#`"),
        ("“steps”: []".into(), "curly quotes"),
        (format!("variables:\n  a:1\n{IDLE}").into(), "a space after the colon"),
        (format!("format: '1'\n{IDLE}").into(), "expected a whole number"),
        (format!("variables: {{a: \"C:\\Users\"}}\n{IDLE}").into(), "a backslash starts an escape"),
        (format!("variables: {{a: \"C:\\new\\table\"}}\n{IDLE}").into(), "would lose its backslashes"),
    ] {
        Test::new().file("p.yaml", content).run(&[]).exits(5).mentions(cause);
    }
    let test = Test::package(&format!("variables: {{a: \"C:\\\\new\", b: 'C:\\new', c: \"Q:\\n- why\"}}\n{IDLE}"));
    test.run(&[]).variable("a", r"C:\new").variable("b", r"C:\new").variable("c", "Q:\n- why");
}

#[test]
fn a_comment_cannot_swallow_the_line_that_yaml_joins_to_it() {
    let package = |code: &str| {
        let own = if code.starts_with("sql") { "connection: db" } else { "" };
        let connections = "connections: {db: {database: 'sqlite:a.db', write: true}}";
        Test::package(&format!("{connections}\nsteps:\n  - name: A\n    {own}\n    {}", code.replace('\n', "\n      ")))
    };
    for code in [
        "sql: >\nDELETE FROM t -- only old ones\nWHERE age > 9\n",
        "sql: 'DELETE FROM t\n-- only old ones\nWHERE age > 9'",
        "js:\n// say so\nconsole.log(1)",
        "python: >-\n# say so\nprint(1)",
    ] {
        package(code).run(&["--allow-all"]).exits(5).mentions("joins the next line to this one");
    }
    for code in [
        "js: |\n// say so\nconsole.log('a // b')",
        "js: >\nlet text = 'a // b';\nconsole.log(text) // say so",
        "js: >\n// say so\n\nconsole.log(\n'a // b')",
    ] {
        package(code).run(&["--allow-all"]).exits(0).said(&["a // b"]);
    }
    let job = "name: j\nsteps:\n- name: A\n  targets: all\n  sql: >\n    DELETE FROM t -- old\n    WHERE age > 9\n";
    Test::new().file("j.yaml", job).stepwell(&["job", "run", "j.yaml"]).exits(5).mentions("joins the next line");
}

#[test]
fn a_mistyped_name_in_an_environment_is_not_passed_over() {
    for (entries, cause) in
        [("\n  \u{a0}\u{a0}Region: south", "no-break space"), (" {Region:south}", "a colon and a space")]
    {
        let test = Test::package(ECHO).file("prod.yaml", format!("parameters:{entries}"));
        test.run(&["--environment", "prod.yaml"]).exits(5).mentions(cause).never_mentions("south");
    }
}

#[test]
fn an_empty_value_in_a_job_does_not_become_the_word_null() {
    let job = |with: &str| {
        let test = Test::package(ECHO)
            .file("j.yaml", format!("{{name: j, steps: [{{name: A, package: p.yaml, with: {with}}}]}}"));
        test.stepwell(&["job", "run", "j.yaml", "--json"])
    };
    job("{Region: }").exits(5).mentions("cannot give it null");
    job("{Region: 'null', Size: }").exits(0).variable("Region", "null").variable("Size", ());
}

#[test]
fn a_proxy_in_another_encoding_does_not_show_its_password() {
    let test = Test::package(IDLE).file("proxy.yaml", b"credentials: {localhost: {user: u, password: hunt\xe9r2}}");
    test.run(&["--proxy", "proxy.yaml"])
        .exits(5)
        .mentions("proxy.yaml:1: the file is not UTF-8")
        .never_mentions("hunt");
}
