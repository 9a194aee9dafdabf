//! Numbers and strings as they are written. Each reader takes the text from the literal's first character on.

use crate::error::{ExprError, Outcome};
use crate::types::Type;
use crate::value::{Value, quote};

/// The value, its type and the bytes read.
pub(super) fn number(rest: &str) -> Outcome<(Value, Type, usize)> {
    let run = |from: usize, test: fn(&u8) -> bool| from + rest.bytes().skip(from).take_while(test).count();
    let is_hex = rest.starts_with("0x") || rest.starts_with("0X");
    let whole_end = if is_hex { run(2, u8::is_ascii_hexdigit) } else { run(0, u8::is_ascii_digit) };
    let has_point = !is_hex && rest[whole_end..].starts_with('.');
    let fraction_end = if has_point { run(whole_end + 1, u8::is_ascii_digit) } else { whole_end };
    let end = match rest.as_bytes()[fraction_end..] {
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] | [b'e' | b'E', b'0'..=b'9', ..] => {
            run(fraction_end + 2, u8::is_ascii_digit)
        }
        _ => fraction_end,
    };
    let length = run(end, u8::is_ascii_alphanumeric);
    let error = |problem: &str| ExprError::new(format!("{} {problem}", quote(&rest[..length]))).at(&(0..length));
    let ty = match (end == whole_end, rest[end..length].to_ascii_lowercase().as_str()) {
        _ if is_hex && end == 2 => return Err(error("is not a valid number")),
        (true, "") => Type::I4,
        (true, "u") => Type::Ui4,
        (true, "l") => Type::I8,
        (true, "ul" | "lu") => Type::Ui8,
        (false, "") if end == fraction_end => Type::Numeric,
        (false, "" | "l") => Type::R8,
        (false, "f") => Type::R4,
        _ => return Err(error("is not a valid number")),
    };
    let digits = &rest[..end];
    let value = match ty {
        Type::Numeric => digits.parse().ok().map(Value::Decimal),
        Type::R4 | Type::R8 => digits.parse().ok().and_then(|number| Value::from_float(number, ty)),
        _ => {
            let number = if is_hex { i128::from_str_radix(&digits[2..], 16) } else { digits.parse() };
            number.ok().and_then(|number| Value::from_integer(number, ty))
        }
    };
    let value = value.ok_or_else(|| {
        let error = error(&format!("does not fit {ty}"));
        match ty {
            Type::I4 | Type::Ui4 => error.with_hint("end it with `L` for a 64-bit integer"),
            Type::I8 | Type::Ui8 => error.with_hint("end it with `.` in place of the letters for up to 38 digits"),
            _ => error,
        }
    })?;
    Ok((value, ty, length))
}

/// The text and the bytes read.
pub(super) fn string(rest: &str) -> Outcome<(String, usize)> {
    let (mut text, mut at) = (String::new(), 1);
    loop {
        let (c, length) = match rest[at..].chars().next() {
            None => {
                let error = ExprError::new("this string is never closed").at(&(0..1));
                return Err(error.with_hint(r#"end it with `"`; a backslash at its end is written `\\`"#));
            }
            Some('"') => return Ok((text, at + 1)),
            Some('\\') => escape(&rest[at..]).ok_or_else(|| {
                let end = at + 1 + rest[at + 1..].chars().next().map_or(0, char::len_utf8);
                let known =
                    r#"write a backslash as `\\`; the others are \" \n \r \t \a \b \f \v and \x with four hex digits"#;
                ExprError::new("invalid escape").at(&(at..end)).with_hint(known)
            })?,
            Some(c) => (c, c.len_utf8()),
        };
        if c == '\0' {
            return Err(ExprError::new("a string cannot hold character 0").at(&(at..at + length)));
        }
        text.push(c);
        at += length;
    }
}

fn escape(rest: &str) -> Option<(char, usize)> {
    let plain = match rest.as_bytes().get(1)? {
        b'a' => '\x07',
        b'b' => '\x08',
        b'f' => '\x0C',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'v' => '\x0B',
        b'"' => '"',
        b'\\' => '\\',
        _ => {
            // A character beyond 16 bits is written as two escapes.
            let units = [0, 6].into_iter().map_while(|start| utf16_unit(rest.get(start..)?));
            let c = char::decode_utf16(units).next()?.ok()?;
            return Some((c, 6 * c.len_utf16()));
        }
    };
    Some((plain, 2))
}

fn utf16_unit(rest: &str) -> Option<u16> {
    let digits = rest.strip_prefix("\\x")?.get(..4).filter(|digits| !digits.starts_with('+'))?;
    u16::from_str_radix(digits, 16).ok()
}
