//! What the translation must know about a SQL text.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex_lite::{Match, Regex};

use crate::import::secrets::pattern;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"'[^']*'?|"[^"]*"?|\[[^\]]*\]?|--[^\n]*|/\*(?s:.*?)(?:\*/|\z)|[@#$\w\x{80}-\x{10FFFF}]+|\S"#)
});

/// Without comments.
fn tokens(sql: &str) -> Vec<Match<'_>> {
    TOKEN
        .find_iter(sql)
        .filter(|token| !token.as_str().starts_with("--") && !token.as_str().starts_with("/*"))
        .collect()
}

fn is_one_of(token: Option<&Match<'_>>, words: &[&str]) -> bool {
    token.is_some_and(|token| words.iter().any(|word| token.as_str().eq_ignore_ascii_case(word)))
}

fn name(token: &Match<'_>) -> String {
    token.as_str().trim_matches(['[', ']', '"']).to_lowercase()
}

/// With plain line ends, and without spaces around the whole.
pub fn tidy(sql: &str) -> String {
    sql.trim().replace("\r\n", "\n")
}

pub fn markers(sql: &str) -> usize {
    if sql.contains('?') { tokens(sql).iter().filter(|token| token.as_str() == "?").count() } else { 0 }
}

/// Puts `?` for each use of these names, which have no `@`, and gives the position of each use's name.
pub fn with_markers(sql: &str, names: &[&str]) -> (String, Vec<usize>) {
    let (tokens, mut text, mut uses, mut done, mut in_call) = (tokens(sql), String::new(), Vec::new(), 0, false);
    for (at, token) in tokens.iter().enumerate() {
        let before = at.checked_sub(1).map(|before| &tokens[before]);
        in_call = is_one_of(before, &["exec", "execute"])
            && !token.as_str().starts_with('@')
            && !is_one_of(Some(token), &["("])
            || in_call && !is_one_of(Some(token), &[";", "select", "set", "if", "update", "delete", "insert", "while"])
            || is_one_of(before, &["="]) && at >= 3 && is_one_of(tokens.get(at - 3), &["exec", "execute"]);
        let name = token
            .as_str()
            .strip_prefix('@')
            .and_then(|own| names.iter().position(|name| name.eq_ignore_ascii_case(own)));
        // In `EXEC load @day = @day` the first is the procedure's own.
        if let Some(position) = name.filter(|_| !(in_call && is_one_of(tokens.get(at + 1), &["="]))) {
            text.extend([&sql[done..token.start()], "?"]);
            uses.push(position);
            done = token.end();
        }
    }
    (text + &sql[done..], uses)
}

/// What it needs from an earlier task's session.
pub fn shared_state(sql: &str) -> Option<String> {
    let tokens = tokens(sql);
    let begins = tokens.windows(2).any(|pair| {
        is_one_of(pair.first(), &["begin"]) && is_one_of(pair.last(), &["tran", "transaction", "distributed"])
    });
    if begins != tokens.iter().any(|token| is_one_of(Some(token), &["commit", "rollback"])) {
        return Some("a transaction".into());
    }
    let makes = |three: &&[Match]| {
        is_one_of(three.get(1), &["into", "table"])
            && !is_one_of(three.first(), &["insert", "merge", "drop", "truncate", "alter"])
    };
    let made: HashSet<String> = tokens.windows(3).filter(makes).map(|three| name(&three[2])).collect();
    tokens
        .iter()
        .map(name)
        .find(|name| name.starts_with('#') && !made.contains(name))
        .map(|name| format!("the table {name}"))
}

/// What no driver of Stepwell's reads.
pub fn foreign_syntax(sql: &str) -> Option<&'static str> {
    let repeats = |line: &str| {
        line.trim()
            .split_once(' ')
            .is_some_and(|(go, count)| go.eq_ignore_ascii_case("go") && count.trim().parse::<u32>().is_ok())
    };
    if sql.starts_with('{') {
        Some("it is an ODBC call in braces; write it with EXEC or CALL")
    } else {
        sql.lines().any(repeats).then_some("it repeats a batch with GO and a count")
    }
}

/// Its words and quoted names, in lower case.
pub fn names(sql: &str) -> impl Iterator<Item = String> {
    tokens(sql).into_iter().map(|token| name(&token))
}

/// Whether it only reads, and picks no rows by chance.
pub fn is_repeatable(sql: &str) -> bool {
    const OTHERWISE: [&str; 15] = [
        "exec",
        "execute",
        "call",
        "into",
        "update",
        "delete",
        "truncate",
        "merge",
        "top",
        "limit",
        "fetch",
        "tablesample",
        "newid",
        "rand",
        "random",
    ];
    let tokens = tokens(sql);
    is_one_of(tokens.first(), &["select", "with", "("]) && !tokens.iter().any(|one| is_one_of(Some(one), &OTHERWISE))
}

/// Whether a lookup's query for one row is as the designer makes it: its last `WHERE` is `key = ?`, joined by `AND`.
pub fn matches_by_equality(sql: &str) -> bool {
    let tokens = tokens(sql);
    let Some(at) = tokens.iter().rposition(|token| is_one_of(Some(token), &["where"])) else {
        return tokens.is_empty();
    };
    tokens[at + 1..].split(|token| is_one_of(Some(token), &["and"])).all(|term| match term {
        [_, dot, _, equals, marker] => [dot, equals, marker].map(Match::as_str) == [".", "=", "?"],
        _ => false,
    })
}

/// The table, if the query is `SELECT * FROM` it and no more.
pub fn whole_table(sql: &str) -> Option<&str> {
    let tokens = tokens(sql);
    let (head, name) = tokens.split_at_checked(3)?;
    let is_head = head.iter().zip(["select", "*", "from"]).all(|(token, word)| is_one_of(Some(token), &[word]));
    let is_name = name.len() % 2 == 1 && name.iter().skip(1).step_by(2).all(|token| token.as_str() == ".");
    (is_head && is_name).then(|| &sql[name[0].start()..name[name.len() - 1].end()])
}
