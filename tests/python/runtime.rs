//! The standard library, and what scripts expect of a Python process.

use super::{package, passes, script, script_in, using};
use crate::support::{Signal, json};

#[test]
fn the_library_works_with_its_lazy_imports() {
    let source = r#"
        import base64, csv, dataclasses, datetime, decimal, difflib, email, gzip, hashlib, io, json, pickle, re
        import sqlite3, statistics, tarfile, tomllib, unittest.mock, uuid, zipfile
        import email.policy, xml.dom.minidom, xml.etree.ElementTree as tree
        from checks import same
        same(list(csv.reader(['a,"b,c"'])), [["a", "b,c"]])
        same(datetime.datetime.strptime("31 Jan 2027", "%d %b %Y").isoformat(), "2027-01-31T00:00:00")
        same(str(decimal.Decimal("0.1") * 3), "0.3")
        same(re.sub(r"\N{EM DASH}", "-", "a—b"), "a-b")
        for encoding, text in [("cp1252", "€"), ("utf-8-sig", "é"), ("cp850", "ü"), ("shift_jis", "日"), ("cp037", "A")]:
            same(text.encode(encoding).decode(encoding), text)
        same(hashlib.sha256(b"abc").hexdigest()[:8], "ba7816bf")
        same(gzip.decompress(gzip.compress(b"abc")), base64.b64decode("YWJj"))
        with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as writer:
            writer.writestr("é.txt", "abc")
        same(zipfile.ZipFile(archive).read("é.txt"), b"abc")
        same(tree.fromstring("<a><b c='d'/></a>").find("b[@c]").attrib, {"c": "d"})
        same(xml.dom.minidom.parseString("<a/>").firstChild.tagName, "a")
        same(str(email.message_from_string("Subject: =?utf-8?q?=C3=A9?=", policy=email.policy.default)["subject"]), "é")
        same(statistics.median([3, 1, 2]), tomllib.loads("a = 2")["a"])
        same(sqlite3.connect(":memory:").execute("select 1 + 1").fetchone(), (2,))
        same(uuid.uuid4().version, 4)
        @dataclasses.dataclass
        class Point:
            x: int
        same(pickle.loads(pickle.dumps(Point(1))), Point(1))
        print("done")
    "#;
    passes(&script(source));
}

#[test]
fn every_module_that_the_manual_does_not_except_can_be_imported() {
    let source = r#"
        import importlib, sys, warnings
        warnings.simplefilter("ignore")
        def is_missing(name):
            try:
                importlib.import_module(name)
            except ImportError:
                return True
        print(*sorted(name for name in sys.stdlib_module_names if name[0] != "_" and name != "this" and is_missing(name)))
    "#;
    let outcome = script(source).run(&[]);
    let manual = include_str!("../../docs/python.md");
    let missing = outcome.exits(0).texts("information")[0].split(' ');
    let unlisted: Vec<_> = missing.filter(|name| !manual.contains(&format!("`{name}`"))).collect();
    assert!(unlisted.is_empty(), "{unlisted:?}");
}

#[test]
fn a_script_has_arguments_an_environment_and_streams() {
    let source = r#"
        import atexit, logging, os, sys
        if __name__ == "__main__":
            print(sys.argv, dts.args, dict(os.environ), dts.env["WHO"], __file__, repr(sys.stdin.read()))
        print("é" * 100_000)
        print("careful", file=sys.stderr)
        logging.basicConfig(level=logging.INFO, format="%(levelname)s %(filename)s:%(lineno)d %(message)s")
        logging.info("noted")
        atexit.register(print, "last", end="")
    "#;
    let outcome = script_in(json!({}), json!({"args": ["-x", "é"], "env": {"WHO": "me"}}), source).run(&[]);
    outcome.exits(0).said(&["['A', '-x', 'é'] ['-x', 'é'] {'WHO': 'me'} me a.py ''", &"é".repeat(100_000), "last"]);
    assert_eq!(outcome.texts("warning"), ["careful", "INFO a.py:7 noted"]);
}

#[test]
fn each_attempt_starts_afresh() {
    let yaml = "
        steps:
          - {name: A, script: a.py}
          - {name: B, script: a.py}
    ";
    let source = "import json, random, time, uuid\nassert not hasattr(json, 'mark')\njson.mark = 1\n\
                  print(random.random())\nprint(uuid.uuid4())\nassert time.time() > 1.7e9\n";
    let outcome = package(yaml).file("a.py", source).run(&[]);
    let lines: std::collections::HashSet<_> = outcome.exits(0).texts("information").into_iter().collect();
    assert_eq!(lines.len(), 4, "{outcome}");
}

#[test]
fn sleeping_waits_and_a_stop_ends_it() {
    let source = r#"
        import asyncio, time
        async def later(seconds):
            await asyncio.sleep(seconds)
            return seconds
        async def both():
            return await asyncio.gather(later(0.02), later(0.01))
        start = time.monotonic()
        time.sleep(0.02)
        dts.sleep(20)
        assert asyncio.run(both()) == [0.02, 0.01]
        assert time.monotonic() - start >= 0.06
        print("up")
        time.sleep(600)
    "#;
    script(source).start(&[]).wait_for("up").signal(Signal::INT).finish().exits(3).ends("/A", "stopped");
}

#[test]
fn files_work_within_the_connections() {
    let source = r#"
        import os, shutil, tempfile
        from pathlib import Path
        from checks import raises, same
        files, out = dts.files, Path(dts.connections.get("out"))
        same(list(files.lines("/in/a.txt")), ["é", "b"])
        same(files.read_text("/in/a.txt"), "é\r\nb")
        raises(PermissionError, "", open, "/in/b.txt", "w")
        raises(FileNotFoundError, "", open, __file__)
        files.mkdir(out / "a/b")
        shutil.copyfile("/in/a.txt", out / "a/b/c.txt")
        same([str(path) for path in out.rglob("*.txt")], ["/out/a/b/c.txt"])
        files.remove("/out/a", recursive=True)
        files.write_lines("/out/x", ["1", "2"])
        files.append("/out/x", b"3")
        files.rename("/out/x", "/out/y")
        with tempfile.NamedTemporaryFile(dir=out) as file:
            assert files.exists(file.name)
        same((files.list(out), files.stat("/out/y").size), (["y"], 5))
        print("done")
    "#;
    let connections = json!({"in": {"folder": "in"}, "out": {"folder": "out", "write": true}});
    let test = using(connections, source).file("in/a.txt", "\u{feff}é\r\nb").folder("out");
    passes(&test);
    assert_eq!(test.read("out/y").unwrap(), "1\n2\n3");
}

#[test]
fn files_left_open_lose_nothing() {
    let yaml = r#"
        max_errors: 2
        connections: {out: {folder: out, write: true}}
        steps:
          - name: Ends
            uses: [out]
            python: |
              import csv, gzip, json, zipfile
              rows = csv.writer(open("/out/a.csv", "w", newline=""))
              rows.writerow([1, 2])
              json.kept = open("/out/b.txt", "w")
              json.kept.write("kept")
              archive = zipfile.ZipFile("/out/c.zip", "w")
              archive.writestr("c", "zipped")
              packed = gzip.open("/out/d.gz", "wt")
              packed.write("packed")
          - name: Fails
            uses: [out]
            python: |
              import gzip, zipfile
              file = open("/out/e.txt", "wb")
              file.write(zipfile.ZipFile("/out/c.zip").read("c") + gzip.open("/out/d.gz").read())
              1 / 0
    "#;
    let test = package(yaml).folder("out");
    test.run(&["--allow-all"]).ends("/Ends", "success").mentions("ZeroDivisionError");
    let written = ["a.csv", "b.txt", "e.txt"].map(|name| test.read(&format!("out/{name}")).unwrap());
    assert_eq!(written, ["1,2\r\n", "kept", "zippedpacked"]);
}
