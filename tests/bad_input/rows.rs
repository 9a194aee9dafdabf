//! CSV and JSON Lines as other programs write them.

use super::flow_over;

const ROWS: &str = "{\"id\":\"1\",\"name\":\"é\"}\n{\"id\":\"2\",\"name\":\"b\"}\n";

#[test]
fn what_other_programs_add_is_no_part_of_the_rows() {
    for (from, content, rejected) in [
        ("csv", "\u{feff}\u{feff}id,name\n1,é\n2,b\n", ""),
        ("csv", "id,name\r\n1,é\r\n2,b\u{1a}", ""),
        ("csv", "\"sep=;\"\r\nid;name\r\n1;é\r\n2;b\r\n", ""),
        ("csv", "SEP=,\nid,name\n1,é\n2,b\n", ""),
        ("csv", "#TYPE System.Data.DataRow\r\n\"id\",\"name\"\r\n\"1\",\"é\"\r\n\"2\",\"b\"\r\n", ""),
        ("csv skip: 1", "#TYPE System.Data.DataRow\nid,name\n1,é\n2,b\n", ""),
        ("csv header: false, columns: {id: string, name: string}", "\u{feff}1,é\n\u{feff}2,b\n", ""),
        ("csv", "\u{feff}\"id\",\"name\"\n1,é\n\u{feff}\"id\",\"name\"\n2,b\n", "repeats the header"),
        ("csv", "id,name\n--,----\n1,é\n2,b\n", "only underlines the header"),
        ("jsonl", &ROWS.replace('{', "\u{feff}{"), ""),
        ("jsonl", &ROWS.replace('{', "\u{1e}{"), ""),
        ("jsonl", &format!("{ROWS}\u{1a}"), ""),
        ("jsonl", &format!("{ROWS}{{\"id\":\"3"), "it is cut short"),
        ("jsonl", &format!("{{\"id\":NaN}}\n{ROWS}"), "JSON has no NaN"),
        ("jsonl", &format!("{ROWS}{{'id':1}}"), "only double quotes"),
    ] {
        let test = flow_over(from, content);
        test.run(&["--allow-all"]).exits(0);
        assert_eq!(test.read("d/out").unwrap(), ROWS, "{content}");
        let rejects = test.read("d/rejects").unwrap();
        assert!(rejects.contains(rejected) && rejects.is_empty() == rejected.is_empty(), "{content}: {rejects}");
    }
}

#[test]
fn dashes_that_stand_for_no_value_are_a_row() {
    let test = flow_over("csv", "id,name\n-,-\n");
    test.run(&["--allow-all"]).exits(0);
    assert_eq!(test.read("d/out").unwrap(), "{\"id\":\"-\",\"name\":\"-\"}\n");
}

#[test]
fn a_file_of_another_kind_loads_no_row_even_with_rejects() {
    for (from, content, cause) in [
        ("csv", &b"<!DOCTYPE html>\n<html>\n<body>Sign in</body>\n"[..], "a web page"),
        ("csv", b"\xff\xfe\0\0a\0\0\0\n\0\0\0b\0\0\0", "UTF-32"),
        ("jsonl", b"[{\"a\":1},\n{\"a\":2}\n]\n", "a JSON array"),
        ("jsonl", b"\n[\n{\"a\":1},\n{\"a\":2}\n]\n", "line 2: the file is a JSON array"),
        ("jsonl", b"{\n\"rows\": [\n{\"a\":1}\n]\n}\n", "spreads its JSON over lines"),
    ] {
        let test = flow_over(from, content);
        test.run(&["--allow-all"]).exits(1).mentions(cause);
        assert_eq!(test.read("d/out"), None);
    }
}
