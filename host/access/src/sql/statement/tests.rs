use proptest::prelude::{ProptestConfig, prop, prop_assert, proptest};
use proptest::test_runner::RngSeed;

use super::{Control, Dialect, Place, Request, Statements};

fn request(text: &str) -> Request {
    Request { go_lines: true, ..Request::new(text, []) }
}

/// Each statement, with `<N>` for its marks.
fn cut(text: &str, dialect: Dialect) -> Vec<String> {
    let request = request(text);
    Statements::new(&request, dialect).map(|statement| statement.unwrap().rewrite(|at| format!("<{at}>"))).collect()
}

#[test]
fn marks_in_strings_names_and_comments_stay() {
    let text = "SELECT '?''?', \"?\", `?`, [?] /* ? /* */,? -- ?\n,?";
    assert_eq!(cut(text, Dialect::Sqlite), ["SELECT '?''?', \"?\", `?`, [?] /* ? /* */, <0>  -- ?\n, <1> "]);
    let text = r"SELECT $$?;$$, $a$ $$ ? $a$, E'\'?', '\', a$b$, /* /* */ ? */ j ?? '??', x[?]";
    let rewritten = r"SELECT $$?;$$, $a$ $$ ? $a$, E'\'?', '\', a$b$, /* /* */ ? */ j ? '??', x[ <0> ]";
    assert_eq!(cut(text, Dialect::Postgres), [rewritten]);
    assert_eq!(cut("SELECT [a]]?], N'?',?", Dialect::SqlServer), ["SELECT [a]]?], N'?', <0> "]);
}

#[test]
fn a_body_keeps_its_semicolons() {
    let trigger = "CREATE TEMP TRIGGER t AFTER INSERT ON a BEGIN SELECT CASE 1 WHEN 1 THEN 2 END; DELETE FROM b; END";
    assert_eq!(cut(&format!("{trigger}; ; SELECT 1;"), Dialect::Sqlite), [trigger, "SELECT 1"]);
    let function = "CREATE OR REPLACE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT 1; SELECT 2; END";
    let rule = "CREATE RULE r AS ON INSERT TO a DO (SELECT 1; SELECT 2)";
    assert_eq!(cut(&format!("{function}; {rule}; END"), Dialect::Postgres), [function, rule, "END"]);
}

#[test]
fn only_a_line_of_go_alone_splits_batches() {
    let text = "\u{feff}-- a\r\nSELECT 1; SELECT 'x\r\nGO\r\n' go\r\n  Go  -- next\r\nSELECT 2\r\nGO\r\nGO";
    assert_eq!(cut(text, Dialect::SqlServer), ["-- a\r\nSELECT 1; SELECT 'x\r\nGO\r\n' go", "SELECT 2"]);
    assert_eq!(cut("SELECT 1\nGO\nSELECT 2", Dialect::Sqlite), ["SELECT 1", "SELECT 2"]);
}

#[test]
fn transaction_control_is_found_however_it_is_spelt() {
    for (dialect, text, expected) in [
        (Dialect::Sqlite, ";/* x */ \u{feff}eNd transaction", Some(Control::Commit)),
        (Dialect::Sqlite, "ROLLBACK TRANSACTION TO s", Some(Control::Savepoint)),
        (Dialect::Sqlite, "INSERT OR ROLLBACK INTO t VALUES (1)", None),
        (Dialect::Postgres, "-- x\rCOMMIT", Some(Control::Commit)),
        (Dialect::Postgres, "PREPARE TRANSACTION 'x'", Some(Control::Commit)),
        (Dialect::Postgres, "ABORT", Some(Control::Rollback)),
        (Dialect::SqlServer, "SELECT 1COMMIT", Some(Control::Commit)),
        (Dialect::SqlServer, "IF @commit = 1 BEGIN SELECT [commit] END", None),
        (Dialect::SqlServer, "CREATE OR ALTER PROC p AS BEGIN TRAN COMMIT", None),
        (Dialect::SqlServer, "ALTER TABLE t DISABLE TRIGGER x COMMIT", Some(Control::Commit)),
    ] {
        let request = request(text);
        assert_eq!(Statements::new(&request, dialect).next().unwrap().unwrap().control, expected, "{text}");
    }
}

#[test]
fn a_mark_knows_its_place() {
    let request = request("SELECT ?, f(1, ?) WHERE ? IS NULL; UPDATE t SET a = ?, b = b + ? WHERE c = ?");
    let marks = Statements::new(&request, Dialect::Sqlite).flat_map(|statement| statement.unwrap().marks);
    let places: Vec<_> = marks.map(|mark| mark.place).collect();
    assert_eq!(places, [Place::Alone, Place::Operand, Place::Alone, Place::Stored, Place::Operand, Place::Operand]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_cut_into_pieces_of_itself(
        text in "([?;'\"`$eé\\\\\\[\\]() \n]|--|/\\*|\\*/|go|begin|end|create trigger ){0,40}",
        dialect in prop::sample::select(vec![Dialect::Sqlite, Dialect::Postgres, Dialect::SqlServer]),
    ) {
        let request = request(&text);
        for statement in Statements::new(&request, dialect).flatten() {
            prop_assert!(text.contains(statement.text()));
            prop_assert!(statement.rewrite(|_| '§').matches('§').count() == statement.marks.len());
        }
    }
}
