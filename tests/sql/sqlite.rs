//! What SQLite may reach and spend, and its loose types.

use std::fs;

use rusqlite::Connection;
use rustix::fs::{CWD, FileType, Mode, mknodat};

use super::database::{Database, says_parts, script};
use crate::support::json;

const ENDLESS: &str = "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c)";

#[test]
fn sql_reaches_no_other_file() {
    let db = Database::sqlite();
    db.test.write("private/b.db", "");
    let private = db.test.path("private").display().to_string();
    let outcome = db.with_table().script(&[
        &format!("do ATTACH '{private}/b.db' AS b"),
        &format!("do ATTACH 'file:{private}' || '/b.db?vfs=unix' AS b"),
        &format!("with string:{private}/copy.db"),
        "do VACUUM INTO ?",
        &format!("do SELECT load_extension('{private}/b.db')"),
        &format!("do PRAGMA temp_store_directory = '{private}'"),
        "do PRAGMA main.Writable_Schema(1)",
        "do PRAGMA hard_heap_limit = 1",
        "do VACUUM; PRAGMA busy_timeout = 1; PRAGMA user_version = 3; ANALYZE",
        "rows SELECT user_version, (SELECT count(*) FROM pragma_table_info('t')) FROM pragma_user_version",
    ]);
    let (file, pragma) = ("would reach another file", "a task cannot set the pragma");
    says_parts(&outcome, &[file, file, file, "cannot load code", pragma, pragma, pragma, "int64:3 | int64:2"]);
    assert_eq!(fs::read_dir(private).unwrap().count(), 1);
}

#[test]
fn a_link_or_a_fifo_is_never_opened() {
    for suffix in ["-journal", "-wal", "-shm"] {
        let db = Database::sqlite();
        db.with_table().test.write("private/secret", "kept");
        let name = format!("data/a.db{suffix}");
        std::os::unix::fs::symlink("../private/secret", db.test.path(&name)).unwrap();
        says_parts(&db.script(&["do DELETE FROM t"]), &[&format!("a.db{suffix} is a link")]);
        assert_eq!(db.test.read("private/secret").unwrap(), "kept");
    }
    let db = Database::sqlite();
    mknodat(CWD, db.test.path("data/a.db"), FileType::Fifo, Mode::RWXU, 0).unwrap();
    db.script(&["do SELECT 1"]).mentions("special file");
}

#[test]
fn a_folder_swapped_for_a_link_is_not_followed() {
    let db = Database::sqlite();
    db.test.write("private/a.db-journal", "kept");
    let step = script("A", &["do SELECT * FROM t", "say open", "sleep 500", "do INSERT INTO t (id) VALUES (1)"]);
    let process = db.with_table().start(&format!("steps: [{step}]")).wait_for("open");
    fs::rename(db.test.path("data"), db.test.path("moved")).unwrap();
    std::os::unix::fs::symlink("private", db.test.path("data")).unwrap();
    process.finish().said(&["open"]);
    assert_eq!(db.test.read("private/a.db-journal").unwrap(), "kept");
    let moved = Connection::open(db.test.path("moved/a.db")).unwrap();
    assert_eq!(moved.query_one("SELECT id FROM t", [], |row| row.get(0)), Ok(1));
}

#[test]
fn a_journal_cannot_name_a_file_to_delete() {
    let db = Database::sqlite();
    let victim = "private/a.db-mj0123459AB";
    db.with_table().test.write(victim, format!("{}\0", db.test.path("data/a.db-journal").display()));
    let (name, magic) = (db.test.path(victim).display().to_string(), b"\xd9\xd5\x05\xf9\x20\xa1\x63\xd7");
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>();
    // A header with no pages, and a trailer that names a super-journal.
    let mut journal = [&magic[..], &words(&[0, 0, 3, 512, 4096])].concat();
    journal.resize(512, 0);
    let trailer = words(&[name.len() as u32, name.bytes().map(u32::from).sum()]);
    db.test.write("data/a.db-journal", [&journal[..], &words(&[262_145]), name.as_bytes(), &trailer, magic].concat());
    db.script(&["do SELECT * FROM t"]);
    assert!(db.test.path(victim).exists() && !db.test.path("data/a.db-journal").exists());
}

#[test]
fn a_name_is_a_file_and_never_a_uri() {
    for name in ["file:a%2eb#c", ":memory:"] {
        let db = Database { address: format!("sqlite:data/{name}"), ..Database::sqlite() };
        db.with_table().holds(&[]);
        assert!(db.test.path("data").join(name).exists());
    }
}

#[test]
fn without_write_nothing_is_changed_or_created() {
    let db = Database::sqlite();
    let package = "steps: [{name: A, connection: reader, sql: 'PRAGMA query_only = 0; DELETE FROM t'}]";
    db.run(package).exits(1).mentions("a.db: it does not exist");
    assert!(!db.test.path("data/a.db").exists());
    db.with_table().execute("INSERT INTO t (id) VALUES (1)").run(package).exits(1).mentions("`write: true`");
    db.holds(&[1]);
}

#[test]
fn a_transaction_lends_no_right_to_write() {
    let db = Database::sqlite();
    let outcome = db.with_table().run(
        "
        transaction: db
        max_errors: 2
        variables: {n: 0}
        steps:
          - {name: A, connection: db, sql: INSERT INTO t (id) VALUES (1)}
          - {name: B, connection: reader, sql: SELECT count(*) FROM t, into: {n: 0}}
          - {name: C, connection: reader, sql: DELETE FROM t}
        ",
    );
    outcome.variable("n", 1).ends("/C", "failure").mentions("`write: true`");
    db.holds(&[1]);
}

#[test]
fn a_lock_is_waited_for_until_the_timeout() {
    let db = Database::sqlite();
    let holder = Connection::open(db.with_table().test.path("data/a.db")).unwrap();
    holder.execute_batch("BEGIN EXCLUSIVE").unwrap();
    db.run("steps: [{name: A, connection: db, sql: DELETE FROM t, timeout: 200ms}]").fails("/A", "timeout");
    let step = script("A", &["say waiting", "count INSERT INTO t (id) VALUES (1)"]);
    let process = db.start(&format!("steps: [{step}]")).wait_for("waiting");
    std::thread::sleep(std::time::Duration::from_millis(200));
    drop(holder);
    process.finish().said(&["waiting", "changed 1"]);
}

#[test]
fn sessions_share_a_write_ahead_log_and_leave_none_behind() {
    let db = Database::sqlite();
    let steps =
        json!([1, 2, 3, 4].map(|id| script(&format!("S{id}"), &[&format!("do INSERT INTO t (id) VALUES ({id})")])));
    db.with_table().execute("PRAGMA journal_mode = WAL").run(&format!("parallel: true\nsteps: {steps}")).said(&[]);
    db.holds(&[1, 2, 3, 4]);
    assert_eq!(fs::read_dir(db.test.path("data")).unwrap().count(), 1);
}

#[test]
fn memory_is_capped_for_each_session() {
    let db = Database::sqlite();
    let wide = format!("do SELECT {}", vec!["randomblob(1000000)"; 100].join(", "));
    let in_memory =
        format!("do PRAGMA temp_store = memory; CREATE TEMP TABLE m AS {ENDLESS} SELECT zeroblob(999) FROM c");
    let (greedy, modest) =
        (script("A", &[&wide, &in_memory, "do SELECT 1"]), script("B", &["do SELECT randomblob(9e6)"]));
    let package = format!("parallel: true\nsteps: [{greedy}, {modest}]");
    let outcome = db.limited(json!({"sql_memory": "16MiB"})).start(&package).finish();
    says_parts(outcome.exits(0), &["more than 16MiB of memory"; 2]);
}

#[test]
fn growth_on_disk_is_capped_for_temporary_files_too() {
    let db = Database::sqlite();
    let outcome = db.with_table().limited(json!({"disk": "4MiB"})).script(&[
        &format!("do {ENDLESS} SELECT x, zeroblob(999) FROM c ORDER BY -x"),
        "do INSERT INTO t (id) VALUES (0)",
        &format!("do {ENDLESS} INSERT INTO t SELECT x, zeroblob(999) FROM c"),
    ]);
    says_parts(&outcome, &["grew by more than 4MiB"; 2]);
    db.holds(&[0]);
}

#[test]
fn a_cancelled_write_takes_the_containers_transaction_with_it() {
    let db = Database::sqlite();
    let slow = format!("{ENDLESS} INSERT INTO t (id) SELECT x FROM c WHERE x < 0");
    let outcome = db.with_table().run(&format!(
        "
        transaction: db
        max_errors: unlimited
        steps:
          - {{name: A, connection: db, sql: '{slow}', timeout: 200ms}}
          - {{name: B, after: [{{step: A, result: failure}}], connection: db, sql: INSERT INTO t (id) VALUES (1)}}
        "
    ));
    outcome.exits(1).ends("/B", "failure").mentions("has rolled the transaction back");
    db.holds(&[]);
}

#[test]
fn declared_types_guide_reading_and_nothing_is_rounded_in_silence() {
    let outcome = Database::sqlite().script(&[
        "do CREATE TABLE v (price NUMERIC(30, 2), day DATE, doc JSON, flag BOOLEAN)",
        "do INSERT INTO v VALUES (0.1 + 0.2, '2027-01-31', '{ \"a\": 1 }', 1), ('n/a', 'soon', '{', 2)",
        "rows SELECT * FROM v",
        "with decimal:0.50",
        "with datetime:2027-01-31T00:00:00",
        "rows SELECT flag FROM v WHERE price * 2 > ? AND datetime(day) = ?",
        "with decimal:1234567890123456789.01",
        "do INSERT INTO v (price) VALUES (?)",
        "rows SELECT CAST(x'ff' AS TEXT) AS broken",
    ]);
    says_parts(
        &outcome,
        &[
            r#"decimal:0.30 | datetime:2027-01-31T00:00:00 | json:{"a":1} | bool:true"#,
            "string:n/a | string:soon | string:{ | int64:2",
            "bool:true",
            "declare the column DECIMAL_TEXT",
            "column `broken` holds text that is not UTF-8",
        ],
    );
}

#[test]
fn a_datetime_parameter_matches_a_time_however_it_is_spelt() {
    let outcome = Database::sqlite().script(&[
        "do CREATE TABLE v (at)",
        "do INSERT INTO v VALUES ('2027-01-31'), ('2027-01-31T00:00:00Z'), ('2027-01-31 01:00:00+01:00'), ('2027-01-30T23:00')",
        "with datetime:2027-01-31T00:00:00",
        "rows SELECT count(*) FROM v WHERE at = ?",
        "with datetime:2027-01-30T23:30:00",
        "rows SELECT count(*) FROM v WHERE at < ?",
    ]);
    says_parts(&outcome, &["int64:3", "int64:1"]);
}
