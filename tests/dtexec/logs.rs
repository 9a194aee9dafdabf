use std::net::UdpSocket;
use std::os::unix::net::UnixDatagram;
use std::time::Duration;

use super::dtexec;
use crate::sql::database::Database;
use crate::support::Test;

const PACKAGE: &str = r#"
    variables: {Token: {type: string, value: hunter2, sensitive: true}}
    steps:
      - name: A
        read: [Token]
        js: |
          dts.events.fireWarning(-5, "", `=1+1,"<b>'&\n\x00\x1b ${dts.variables.get("Token")}`);
          dts.events.fireError(7, "Check", dts.variables.get("System::ExecutionInstanceGUID"));
"#;
const EVENTS: [&str; 7] =
    ["PackageStart", "OnPreExecute", "OnWarning", "OnError", "OnTaskFailed", "OnPostExecute", "PackageEnd"];

#[test]
fn files_grow_with_each_run_and_keep_text_as_text() {
    let test = Test::package(PACKAGE);
    let first = test.run(&["--log", "text:logs/a.csv", "--log", "xml:a.xml", "--log", "jsonl:a.jsonl"]);
    assert_eq!(test.read("a.jsonl").unwrap(), first.exits(1).stdout);
    dtexec(&test, &["/L", "DTS.LogProviderTextFile.1;logs/a.csv", "/L", "DTS.LogProviderXMLFile;a.xml"]).exits(1);

    let text = test.read("logs/a.csv").unwrap();
    assert!(text.starts_with("#Fields: event,computer,") && text.lines().count() == 15, "{text}");
    let rows: Vec<_> = csv::Reader::from_reader(text.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!(rows.iter().map(|row| &row[0]).collect::<Vec<_>>(), EVENTS.repeat(2));
    assert_eq!([&rows[2][3], &rows[2][8], &rows[2][10]], ["A", "-5", r#"'=1+1,"<b>'&\n\u{0}\u{1b} ***"#]);
    assert_eq!(rows[3][10], format!("[Check] {}", &rows[3][5]));

    let xml = test.read("a.xml").unwrap();
    let document = roxmltree::Document::parse(&xml).unwrap();
    let messages: Vec<_> = document.descendants().filter(|node| node.has_tag_name("message")).collect();
    assert_eq!((messages.len(), messages[9].text()), (14, Some("=1+1,\"<b>'&\n\\u{0}\\u{1b} ***")));
}

#[test]
fn a_log_that_cannot_be_opened_keeps_the_run_from_starting() {
    let test = Test::package(PACKAGE).file("notes.xml", "<notes/>").folder("data");
    test.run(&["--log", "xml:notes.xml"]).exits(5).mentions("notes.xml");
    assert_eq!(test.read("notes.xml").unwrap(), "<notes/>");
    test.run(&["--log", "text:data"]).exits(5);
    test.run(&["--log", "table:sqlite:data/log.db"]).exits(5).mentions("--allow-write");
    test.run(&["--log", "postgres://u:hunter3@db.invalid"]).exits(6).never_mentions("hunter3");
}

fn logs_to_a_table(database: &Database) {
    let test = &database.test;
    test.write("proxy.json", database.proxy.to_string());
    test.write_package(PACKAGE);
    test.run(&["--proxy", "proxy.json", "--log", &format!("table:{}", database.address)]).exits(1);
    let connection = format!("connections: {{db: {{database: '{}'}}}}", database.address);
    test.write_package(&format!("{PACKAGE}    {connection}"));
    dtexec(test, &["--proxy", "proxy.json", "/Logger", "DTS.LogProviderSQLServer;db"])
        .exits(1)
        .never_mentions("cannot");

    let query = "{name: Read, connection: db, into: Rows, sql: 'SELECT event, message FROM sysssislog ORDER BY id'}";
    test.write_package(&format!("variables: {{Rows: []}}\n{connection}\nsteps: [{query}]"));
    let read = test.run(&["--proxy", "proxy.json"]);
    let rows = read.exits(0).end("/")["variables"]["Rows"].as_array().unwrap();
    assert_eq!(rows.iter().map(|row| row["event"].as_str().unwrap()).collect::<Vec<_>>(), EVENTS.repeat(2));
    assert_eq!(rows[2]["message"], "=1+1,\"<b>'&\n\u{fffd}\x1b ***");
}

#[test]
fn sysssislog_is_made_and_filled_in_sqlite() {
    logs_to_a_table(&Database::sqlite());
}

#[test]
fn sysssislog_is_made_and_filled_in_postgres() {
    logs_to_a_table(&Database::postgres());
}

#[test]
fn syslog_gets_a_line_for_each_event() {
    let test = Test::package(PACKAGE);
    let (remote, local) = (UdpSocket::bind("127.0.0.1:0").unwrap(), UnixDatagram::bind(test.path("log")).unwrap());
    remote.set_read_timeout(Some(Duration::from_secs(5))).unwrap();
    local.set_read_timeout(Some(Duration::from_secs(5))).unwrap();
    test.run(&["--log", &format!("syslog:{}", remote.local_addr().unwrap()), "--log", "syslog:./log"]).exits(1);
    let third = |receive: &dyn Fn(&mut [u8]) -> usize| {
        let mut buffer = [0; 4096];
        let lengths = [(); 3].map(|()| receive(&mut buffer));
        String::from_utf8(buffer[..lengths[2]].to_vec()).unwrap()
    };
    let lines = [third(&|buffer| remote.recv(buffer).unwrap()), third(&|buffer| local.recv(buffer).unwrap())];
    for (line, start) in lines.iter().zip(["<12>1 20", "<12>stepwell["]) {
        let end = r#" p run 1 OnWarning /A: =1+1,"<b>'&\n\u{0}\u{1b} ***"#;
        assert!(line.starts_with(start) && line.ends_with(end), "{line}");
    }
}

#[test]
fn a_log_that_fails_later_leaves_the_run_alone() {
    let package = "
        connections: {db: {database: 'sqlite:data/log.db', write: true}}
        steps: [{name: Break, connection: db, sql: DROP TABLE sysssislog}]
    ";
    let outcome = Test::package(package).folder("data").run(&["--log", "table:db", "--allow-write", "data"]);
    outcome.exits(0).mentions("cannot log to sysssislog");
}

#[test]
fn a_sources_guid_is_the_one_that_handlers_see() {
    let package = "
        id: '{AB-12}'
        handlers:
          pre_execute: [{name: Say, js: 'console.log(dts.variables.get(\"System::SourceID\"))'}]
        steps: [{name: Outer, steps: [{name: Call, package: child.yaml}]}]
    ";
    let test = Test::package(package).file("child.yaml", "steps: [{name: Inner, steps: []}]");
    let outcome = test.run(&["--log", "text:a.csv"]);
    let rows = csv::Reader::from_path(test.path("a.csv")).unwrap().into_records().map(Result::unwrap);
    let starts = rows.filter(|row| ["PackageStart", "OnPreExecute"].contains(&&row[0]) && &row[3] != "Say");
    let logged: Vec<String> = starts.map(|row| row[4].to_owned()).collect();
    assert_eq!((logged.len(), &*logged[0]), (5, "{AB-12}"));
    assert_eq!(outcome.exits(0).texts("information"), logged);
}
