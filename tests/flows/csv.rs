//! CSV as people save it: it gives the clean file's rows, or a message that names the cause.

use proptest::prelude::{ProptestConfig, prop, proptest};
use proptest::test_runner::RngSeed;

use super::{file_is, flow, package_of, start_limited, with_file};
use crate::support::json;

const CLEAN: &str = "{\"id\":1,\"name\":\"Zoë\",\"price\":1234.50}\n{\"id\":2,\"name\":\"Bo\",\"price\":-0.25}\n";
const PLAIN: &str = "id,name,price\n1,Zoë,1234.50\n2,Bo,-0.25\n";

fn keys(settings: &str) -> String {
    format!(
        "from: {{csv: /f/in, columns: {{id: int32, name: string, price: decimal}}, {settings}}}, to: {{jsonl: /f/out}}"
    )
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn windows_1252(text: &str) -> Vec<u8> {
    text.chars().map(|c| c as u8).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_rows() {
    let text = |text: &str| text.as_bytes().to_vec();
    let database = with_file("");
    for (content, settings) in [
        (text(PLAIN), ""),
        (text(&format!("\u{feff}{}\r\n\u{1a}", PLAIN.replace('\n', "\r\n"))), ""),
        (text(PLAIN.replace('\n', "\r").trim_end()), ""),
        (text("\n id , name,price,\n\"1\", \"Zoë\" ,1234.50,\n,,,\n  \n2,Bo, -0.25\n"), ""),
        (text("id;name;price\n1;Zoë;1.234,50\n2;Bo;-0,25\n"), "delimiter: ';', decimal: ',', thousands: '.'"),
        (text(&PLAIN.replace(',', ", ")), ""),
        (text(&format!("sep=|\n{}", PLAIN.replace(',', "|"))), ""),
        (text(&PLAIN.replace(',', " \t ")), "delimiter: tab, trim: true"),
        (text(&format!("Prices, \"net\n\n{PLAIN}")), "skip: 1"),
        (text(PLAIN.split_once('\n').unwrap().1), "header: false"),
        (utf16(&format!("\u{feff}{PLAIN}")), ""),
        (utf16(PLAIN), "encoding: utf-16"),
        (windows_1252(PLAIN), "encoding: windows-1252"),
    ] {
        database.test.write("data/in", &content);
        flow(&database, &keys(settings)).exits(0);
        file_is(&database, "out", CLEAN);
    }
}

#[test]
fn a_file_that_does_not_fit_its_settings_names_the_setting() {
    let text = |text: &str| text.as_bytes().to_vec();
    let database = with_file("");
    for (content, settings, parts) in [
        (text(&PLAIN.replace(',', ";")), "", ["line 1", "`delimiter: \";\"`"]),
        (text(PLAIN), "delimiter: ';'", ["line 1", "`delimiter: \",\"`"]),
        (text(&format!("Prices,,\n{PLAIN}")), "", ["line 2", "`skip`"]),
        (text("id,name,price\n1,a,\"1,5\"\n"), "", ["line 2, column `price`, value \"1,5\"", "`decimal: \".\"`"]),
        (text("id,name,price\n1,a,1.234\n"), "decimal: ','", ["\"1.234\"", "no `thousands`"]),
        (text("id,name,price\n1,\"a\nb\",1\n2,\"c,1\n"), "", ["line 4", "never closed"]),
        (text("id,name,price\n1,\"a\"b,1\n"), "", ["line 2", "closing quote"]),
        (text("id,name,price\n1,a,1\n2,b\n"), "", ["line 3", "2 fields"]),
        (text(&PLAIN.repeat(2)), "", ["line 4", "repeats the header"]),
        (text("id,name,id\n"), "", ["line 1", "two columns named `id`"]),
        (text(""), "", ["/f/in", "ends before its header"]),
        (windows_1252(PLAIN), "", ["line 2", "set `encoding`"]),
        (text(PLAIN), "encoding: windows-1252", ["/f/in", "it is UTF-8"]),
        (utf16(PLAIN), "", ["UTF-16", "`encoding`"]),
        (
            utf16(PLAIN).chunks(2).flat_map(|pair| [pair[1], pair[0]]).collect(),
            "encoding: utf-16",
            ["/f/in", "utf-16be"],
        ),
        (utf16(PLAIN), "encoding: utf-16be", ["/f/in", "utf-16le"]),
        (text("Name, Vorname;Betrag\nA, B;2\n"), "", ["line 1", "`delimiter: \";\"`"]),
        (text("1,5;2,5\n\n3,5;4,5"), "header: false", ["line 1", "`delimiter: \";\"`"]),
        (text("id,name,price\n1\n"), "", ["line 2", "1 field where"]),
        (text("PK\u{3}\u{4}"), "", ["/f/in", "workbook"]),
    ] {
        database.test.write("data/in", &content);
        flow(&database, &keys(settings)).exits(1).mentions(parts[0]).mentions(parts[1]);
        assert_eq!(database.test.read("data/out"), None);
    }
}

#[test]
fn another_delimiter_within_fields_is_text() {
    for (content, settings) in
        [("a;b,c\n1,2\n", ""), ("\"a;b\",c\n\"1;2\",3\n", ""), ("a;b,c\n1;2,3\n", "delimiter: ','")]
    {
        flow(&with_file(content), &format!("from: {{csv: /f/in, {settings}}}, to: {{csv: /f/out}}"))
            .exits(0)
            .variable("Rows", 1);
    }
}

#[test]
fn a_title_is_told_from_a_column_without_a_name() {
    let keys = "from: {csv: /f/in}, to: {csv: /f/out}, rejects: {csv: /f/bad}";
    flow(&with_file("Report,2026,\nid,name,qty\n1,a,2\n2,b,\n"), keys).exits(1).mentions("line 2").mentions("`skip`");
    flow(&with_file("a,b,\n0,1,2\n"), keys).exits(1).mentions("the header's names end").never_mentions("`skip`");
}

#[test]
fn dates_go_by_their_format_and_are_never_guessed() {
    let database = with_file("Day,At\n31.01.2027,01/02/2027 6:30 PM\n1 Feb 2027,\n");
    let columns = "{day: {type: date, format: ['%d.%m.%Y', '%d %b %Y']}, at: {format: '%m/%d/%Y %I:%M %p'}}";
    flow(&database, &format!("from: {{csv: /f/in, columns: {columns}}}, to: {{csv: /f/out}}")).exits(0);
    file_is(&database, "out", "Day,At\n2027-01-31,2027-01-02T18:30:00\n2027-02-01,\n");
    flow(&database, "from: {csv: /f/in, columns: {at: datetime}}, to: {csv: /f/out}").exits(1).mentions("a `format`");
    database.test.write("data/in", "day,at\n31.01.27,\n");
    flow(&database, &format!("from: {{csv: /f/in, columns: {columns}}}, to: {{csv: /f/out}}"))
        .exits(1)
        .mentions("31.01.27");
}

#[test]
fn a_row_beyond_the_limit_is_refused() {
    let database = with_file(format!("a,b\n1,2\n3,\"{}", "x".repeat(2 << 20)));
    let package = package_of("from: {csv: /f/in}, to: {csv: /f/out}");
    start_limited(&database, &package, json!({"sql_row": "1MiB"})).finish().fails("/F", "limit").mentions("line 3");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, rng_seed: RngSeed::Fixed(7), failure_persistence: None, max_shrink_iters: 8, ..ProptestConfig::default() })]

    /// Repeated, so that the reader's pieces end at all kinds of places.
    #[test]
    fn any_text_survives_being_written_and_read(pairs in prop::collection::vec(["[a é\",;=\r\n€]{0,6}", "[a é\",\n]{0,3}"], 50..90)) {
        let lines: String = pairs.iter().map(|[a, b]| format!("{}\n", json!({"a": a, "b": b}))).collect();
        let (lines, database) = (lines.repeat(700), with_file(""));
        database.test.write("data/in", &lines);
        flow(&database, "from: {jsonl: /f/in}, to: {csv: /f/mid, raw: true}").exits(0);
        flow(&database, "from: {csv: /f/mid}, to: {jsonl: /f/out}").exits(0);
        assert!(database.test.read("data/out").unwrap() == lines);
    }
}
