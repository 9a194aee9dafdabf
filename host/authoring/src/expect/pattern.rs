//! Whether a value is the expected one, and how it differs.

use std::time::Duration;

use serde_json::Value as Json;
use similar::TextDiff;
use stepwell_expr::ValueType;
use stepwell_model::{Names, Node, Source};

use crate::cases::document::Pattern;

const LINES_SHOWN: usize = 60;
const CHARACTERS_SHOWN: usize = 400;

pub fn fits(wanted: &Pattern, actual: &Json, source: &Source) -> bool {
    if let Some(part) = wanted.only("contains") {
        return match (&part.value, actual) {
            (_, Json::String(text)) => part.text(source).is_some_and(|part| text.contains(&part.value)),
            (_, Json::Array(items)) => items.iter().any(|item| fits(part, item, source)),
            (Node::Map(fields), Json::Object(_)) => has_fields(fields, actual, source),
            _ => false,
        };
    }
    match (&wanted.value, actual) {
        (Node::Null, Json::Null) => true,
        (Node::Bool(wanted), Json::Bool(actual)) => wanted == actual,
        // Decimals and dates arrive as text, and are compared as they were typed.
        (_, Json::String(actual)) => wanted.text(source).is_some_and(|wanted| wanted.value == *actual),
        (Node::Integer(wanted), Json::Number(actual)) if !actual.is_f64() => actual.as_i64() == Some(*wanted),
        (Node::Integer(wanted), Json::Number(actual)) => actual.as_f64() == Some(*wanted as f64),
        (Node::Float(wanted), Json::Number(actual)) => actual.as_f64() == Some(*wanted),
        (Node::Huge, Json::Number(actual)) => source.raw(wanted.span).parse().is_ok_and(|own| *actual == own),
        (Node::List(wanted), Json::Array(actual)) => {
            wanted.len() == actual.len() && wanted.iter().zip(actual).all(|(wanted, item)| fits(wanted, item, source))
        }
        (Node::Map(wanted), Json::Object(own)) => wanted.len() == own.len() && has_fields(wanted, actual, source),
        _ => false,
    }
}

fn has_fields(wanted: &Names<Pattern>, actual: &Json, source: &Source) -> bool {
    wanted.iter().all(|(key, wanted)| actual.get(&key.value).is_some_and(|actual| fits(wanted, actual, source)))
}

/// A diff by lines of text or items of a list, and otherwise both values.
pub fn difference(wanted: &Pattern, actual: &Json, source: &Source) -> String {
    let spelt = |node: &Pattern| node.to_value(Some(ValueType::Json), source).map(|json| json.to_string());
    let spelt = |node: &Pattern| spelt(node).unwrap_or_else(|_| source.raw(node.span).to_owned());
    let (wanted, actual) = match (&wanted.value, actual) {
        (Node::Text(wanted), Json::String(actual)) if wanted.contains('\n') || actual.contains('\n') => {
            // Otherwise a difference in line ends alone would be invisible.
            (wanted.replace('\r', "\\r"), actual.replace('\r', "\\r"))
        }
        (Node::List(wanted), Json::Array(actual)) => (
            wanted.iter().map(|item| spelt(item) + "\n").collect(),
            actual.iter().map(|it| format!("{it}\n")).collect(),
        ),
        _ => return abridged([format!("- expected {}", spelt(wanted)), format!("+ actual   {actual}")]),
    };
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&wanted, &actual);
    abridged(diff.unified_diff().header("expected", "actual").to_string().lines().map(str::to_owned))
}

pub fn abridged(lines: impl IntoIterator<Item = String>) -> String {
    let (mut lines, mut text) = (lines.into_iter(), String::new());
    for line in lines.by_ref().take(LINES_SHOWN) {
        let end = line.floor_char_boundary(CHARACTERS_SHOWN);
        text.extend([&line[..end], if end < line.len() { "...\n" } else { "\n" }]);
    }
    match lines.count() {
        0 => text,
        more => format!("{text}and {more} more lines\n"),
    }
}
