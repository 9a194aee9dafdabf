//! The code in docs/ssis-scripts.md, run as it stands there.

use super::projects::archive;
use crate::access::servers::{Relay, Security, Site};
use crate::support::{Test, json};

const GUIDE: &str = include_str!("../../docs/ssis-scripts.md");

struct Language {
    /// In the guide's tables.
    column: usize,
    fence: &'static str,
    key: &'static str,
    print: &'static str,
    /// Gives values to the names that the tables use.
    preamble: &'static str,
}

const JAVASCRIPT: Language = Language {
    column: 1,
    fence: "js",
    key: "js",
    print: "console.log",
    preamble: r#"
        const text = "words", n = 1, count = 2, name = "Done", args = [1], pattern = "o.d", sql = "SELECT ?", value = 5;
        const path = "/file/a.txt", from = "/file/from.txt", to = "/file/to.txt", folder = "/file";
        const db = dts.connections.get("db"), url = dts.connections.get("api").url;
        const message = {from: "a@a.example", to: "b@a.example", subject: "Hello", body: text};
    "#,
};

const PYTHON: Language = Language {
    column: 2,
    fence: "python",
    key: "python",
    print: "print",
    preamble: r#"
import os, re, shutil, time, urllib.request, uuid, zipfile
from datetime import UTC, datetime
from pathlib import Path
text, n, count, name, args, pattern, sql, value = "words", 1, 2, "Done", [1], "o.d", "SELECT ?", 5
path, source, target, folder, archive = "/file/a.txt", "/file/from.txt", "/file/to.txt", "/file", "/file/a.zip"
db, url = dts.connections.get("db"), dts.connections.get("api").url
message = {"from": "a@a.example", "to": "b@a.example", "subject": "Hello", "body": text}
"#,
};

/// How some of the C# starts, with the value that it has when the rows are run in order.
const VALUES: [(&str, &str); 5] = [
    ("(int)Dts.Variables", "3"),
    ("Dts.Variables[\"$Package", "open"),
    ("File.ReadAllText", "a,b"),
    ("new FileInfo", "5"),
    ("client.DownloadString", "hello"),
];

fn code(cell: &str) -> Option<&str> {
    Some(cell.trim().strip_prefix('`')?.split_once('`')?.0)
}

fn block(fence: &str) -> &'static str {
    GUIDE.split_once(&format!("```{fence}\n")).unwrap().1.split_once("```").unwrap().0
}

fn tables(language: &Language) {
    let rows = GUIDE.lines().filter_map(|line| Some(line.strip_prefix("| ")?.split(" | ").collect::<Vec<_>>()));
    let rows: Vec<_> = rows
        .filter(|cells| cells.len() == 3)
        .filter_map(|cells| code(cells[0]).zip(code(cells[language.column])))
        .collect();
    assert!(rows.len() >= 30, "{rows:?}");
    let (site, relay) = (Site::plain(), Relay::start(Security::None));
    let value = |csharp: &str| VALUES.iter().find(|(start, _)| csharp.starts_with(start)).map(|(_, value)| *value);
    let step = |(at, (csharp, code)): (usize, &(&str, &str))| {
        let code = match value(csharp) {
            Some(_) => format!("{}({code})", language.print),
            None => code.to_string(),
        };
        json!({
            "name": at.to_string(), language.key: format!("{}\n{code}", language.preamble), "propagate_errors": false,
            "variables": {"Rows": 3}, "write": ["Rows"], "read": ["$Package::Key"], "uses": ["db", "file", "api", "relay"],
            "after": if at == 0 { json!([]) } else { json!([{"step": (at - 1).to_string(), "result": "completion"}]) },
        })
    };
    let package = json!({
        "parameters": {"Key": "open"},
        "connections": {
            "db": {"database": "sqlite:data/a.db", "write": true}, "file": {"folder": "files", "write": true},
            "api": {"http": site.url("/")}, "relay": {"smtp": relay.url()},
        },
        "steps": rows.iter().enumerate().map(step).collect::<Vec<_>>(),
    });
    let test = Test::package(&package.to_string()).folder("data").file("files/a.txt", "a,b");
    let test = test.file("files/from.txt", "moved").file("files/a.zip", archive(&[("in.txt", "zipped")]));
    let outcome = test.run(&["--allow-all"]);
    for (at, (csharp, code)) in rows.iter().enumerate() {
        let path = format!("/{at}");
        let errors = outcome.matching(json!({"event": "error", "path": path}));
        if csharp.contains("FireError") || csharp.contains("Failure") {
            assert_ne!(outcome.ends(&path, "failure").end(&path)["reason"], "exception", "{code}: {errors:?}");
        } else {
            assert_eq!(outcome.end(&path)["result"], "success", "{code}: {errors:?}");
        }
        value(csharp).into_iter().for_each(|text| _ = outcome.has_event(json!({"path": path, "text": text})));
    }
    assert_eq!([test.read("files/a.txt").unwrap(), test.read("files/to.txt").unwrap()], ["words", "moved"]);
    assert!(relay.messages()[0].contains("Subject: Hello"));
}

fn example(language: &Language, file: &str) {
    let head = "variables: {File: '', Lines: 0}\nconnections: {inbox: {folder: in}}\nsteps:\n";
    let test = Test::package(&format!("{head}{}", block("yaml").replace("count.js", file)));
    let test = test.file(file, block(language.fence)).file("in/a.csv", "1\n2\n");
    test.run(&["--allow-all"]).exits(0).variable("Lines", 2);
    test.file("in/b.csv", "").run(&["--allow-all"]).exits(1).mentions("/inbox/b.csv is empty");
}

#[test]
fn javascript() {
    tables(&JAVASCRIPT);
    example(&JAVASCRIPT, "count.js");
}

#[test]
fn python() {
    crate::python::ready();
    tables(&PYTHON);
    example(&PYTHON, "count.py");
}
