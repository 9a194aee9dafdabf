//! Functions of strings.

use super::Call;
use crate::error::Outcome;
use crate::operand::{or_overflow, text_length};
use crate::types::Type;
use crate::value::Value;

fn number(count: usize) -> Outcome<Value> {
    or_overflow(i32::try_from(count).ok().map(Value::Int32), Type::I4)
}

/// A slice of the first argument, without a copy when it is all of it.
pub(super) fn part_of(call: &Call<'_>, part: &str) -> Value {
    if part.len() == call.text(0).len() { call.arguments[0].clone() } else { part.into() }
}

/// The byte at which `units` UTF-16 units end. A cut inside a character moves to its start.
fn byte_after(text: &str, units: usize) -> usize {
    let mut seen = 0;
    let beyond = text.char_indices().find(|(_, c)| {
        seen += c.len_utf16();
        seen > units
    });
    beyond.map_or(text.len(), |(byte, _)| byte)
}

pub(super) fn len(call: &mut Call<'_>) -> Outcome<Value> {
    number(text_length(call.text(0)))
}

pub(super) fn codepoint(call: &mut Call<'_>) -> Outcome<Value> {
    Ok(call.text(0).encode_utf16().next().map_or(Value::Null, |unit| Value::Int32(unit.into())))
}

pub(super) fn hex(call: &mut Call<'_>) -> Outcome<Value> {
    Ok(format!("{:X}", call.arguments[0].integer() & ((1 << call.ty.bits()) - 1)).into())
}

pub(super) fn left(call: &mut Call<'_>) -> Outcome<Value> {
    let text = call.text(0);
    Ok(part_of(call, &text[..byte_after(text, call.count(1, 0, "length")?)]))
}

pub(super) fn right(call: &mut Call<'_>) -> Outcome<Value> {
    let text = call.text(0);
    let skipped = text_length(text).saturating_sub(call.count(1, 0, "length")?);
    Ok(part_of(call, &text[byte_after(text, skipped)..]))
}

pub(super) fn substring(call: &mut Call<'_>) -> Outcome<Value> {
    let text = call.text(0);
    let start = call.count(1, 1, "position")? - 1;
    let end = start.saturating_add(call.count(2, 0, "length")?);
    Ok(part_of(call, &text[byte_after(text, start)..byte_after(text, end)]))
}

pub(super) fn lower(call: &mut Call<'_>) -> Outcome<Value> {
    Ok(change_case(call.text(0), str::to_ascii_lowercase, char::to_lowercase))
}

pub(super) fn upper(call: &mut Call<'_>) -> Outcome<Value> {
    Ok(change_case(call.text(0), str::to_ascii_uppercase, char::to_uppercase))
}

/// A character whose other case is several, such as ß, stays, so that the length does not change.
fn change_case<Chars>(text: &str, ascii: fn(&str) -> String, any: fn(char) -> Chars) -> Value
where
    Chars: ExactSizeIterator<Item = char>,
{
    if text.is_ascii() {
        return ascii(text).into();
    }
    let changed = |c| Some(any(c)).filter(|other| other.len() == 1).and_then(|mut other| other.next()).unwrap_or(c);
    text.chars().map(changed).collect::<String>().into()
}

pub(super) fn find(call: &mut Call<'_>) -> Outcome<Value> {
    let (text, sought, occurrence) = (call.text(0), call.text(1), call.count(2, 1, "occurrence")?);
    let Some(step) = sought.chars().next().map(char::len_utf8) else { return number(0) };
    // Matches may overlap, so each search starts one character after the start of the last match.
    let mut from = 0;
    for _ in 0..occurrence {
        call.budget.spend(sought.len() + 8)?;
        let Some(found) = text[from..].find(sought) else { return number(0) };
        from += found + step;
    }
    number(text_length(&text[..from - step]) + 1)
}

pub(super) fn replace(call: &mut Call<'_>) -> Outcome<Value> {
    let (text, sought, replacement) = (call.text(0), call.text(1), call.text(2));
    if sought.is_empty() || !text.contains(sought) {
        return Ok(call.arguments[0].clone());
    }
    if let Some(growth @ 1..) = replacement.len().checked_sub(sought.len()) {
        call.budget.admit(text.matches(sought).count().saturating_mul(growth).saturating_add(text.len()))?;
    }
    Ok(text.replace(sought, replacement).into())
}

pub(super) fn replicate(call: &mut Call<'_>) -> Outcome<Value> {
    let (text, times) = (call.text(0), call.count(1, 0, "count")?);
    call.budget.admit(text.len().saturating_mul(times))?;
    Ok(text.repeat(times).into())
}

fn tokens<'a>(call: &mut Call<'a>) -> Outcome<impl Iterator<Item = &'a str> + use<'a>> {
    let (text, delimiters) = (call.text(0), call.text(1));
    // Each character is looked for among all the delimiters.
    call.budget.spend(text.len().saturating_mul(1 + delimiters.len() / 8))?;
    Ok(text.split(move |c| delimiters.contains(c)).filter(|token| !token.is_empty()))
}

pub(super) fn token(call: &mut Call<'_>) -> Outcome<Value> {
    let index = call.count(2, 1, "occurrence")? - 1;
    Ok(tokens(call)?.nth(index).unwrap_or("").into())
}

pub(super) fn token_count(call: &mut Call<'_>) -> Outcome<Value> {
    match call.arguments {
        [Value::Null, ..] => number(0),
        [_, Value::Null, _] => Ok(Value::Null),
        _ => number(tokens(call)?.count()),
    }
}
