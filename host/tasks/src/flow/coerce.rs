//! A value as another type, or the reason why not. Nothing is rounded or guessed.

use std::fmt::Write;

use stepwell_access::sql::Cell;
use stepwell_expr::{DateTime, Decimal, Value, ValueType};

use super::column::{Column, type_of};
use super::notation::Notation;

/// Holds the text or bytes of one converted value at a time.
#[derive(Default)]
pub(super) struct Scratch {
    plain: String,
    text: String,
    value: Value,
}

impl Scratch {
    /// `value` as a cell.
    pub fn hold(&mut self, value: Value) -> Cell<'_> {
        self.value = value;
        as_cell(&self.value, &mut self.text)
    }

    /// Blank text is null for every type but `string`.
    #[inline]
    pub fn coerce<'a>(&'a mut self, cell: Cell<'a>, from: &Column, to: ValueType) -> Result<Cell<'a>, String> {
        match (cell, to) {
            (Cell::Null, _) | (Cell::Text(_), ValueType::String) => return Ok(cell),
            (Cell::Text(text), ValueType::Int64) if let Ok(number) = text.parse() => return Ok(Cell::Int64(number)),
            (Cell::Text(text), ValueType::Int32) if let Ok(number) = text.parse() => return Ok(Cell::Int32(number)),
            _ if type_of(cell) == Some(to) => return Ok(cell),
            _ => {}
        }
        match cell {
            Cell::Text(text) => self.read(text.trim(), from, to),
            _ => self.convert(cell, from, to),
        }
    }

    fn read<'a>(&'a mut self, text: &'a str, from: &Column, to: ValueType) -> Result<Cell<'a>, String> {
        let value = match to {
            _ if text.is_empty() => return Ok(Cell::Null),
            ValueType::Bool => {
                let among = |words: [&str; 5]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
                let (yes, no) = (among(["true", "1", "yes", "t", "y"]), among(["false", "0", "no", "f", "n"]));
                return if yes || no { Ok(Cell::Bool(yes)) } else { Err("it is neither true nor false".into()) };
            }
            ValueType::DateTime if let Some((day, time)) = plain_datetime(text) => {
                self.text.clear();
                self.text.extend([day, "T", time]);
                return Ok(Cell::DateTime(&self.text));
            }
            ValueType::DateTime => Value::DateTime(text.parse::<DateTime>().map_err(|_| {
                "it is not a date that exists, written as 2027-01-31 or 2027-01-31 18:00:00; \
                 for another spelling, give the column a `format` under `columns`"
            })?),
            ValueType::Bytes => Value::parse(to, text).map_err(|_| "it is not base64")?,
            ValueType::Json => Value::parse(to, text).map_err(|_| "it is not JSON, or nests too deep")?,
            _ => {
                let notation = from.notation.unwrap_or(Notation::PLAIN);
                let hint = || from.notation.map(|of| of.hint(text)).unwrap_or_default();
                let wrong = || format!("{}{}", notation.refusal(text), hint());
                let plain = notation.plain(text, &mut self.plain).ok_or_else(wrong)?;
                match to {
                    ValueType::Double => {
                        return plain.parse().ok().filter(|n: &f64| n.is_finite()).map(Cell::Double).ok_or_else(wrong);
                    }
                    ValueType::Decimal if is_canonical_decimal(plain) => return Ok(Cell::Decimal(plain)),
                    _ => {}
                }
                let number = exactly(Value::Decimal(plain.parse::<Decimal>().map_err(|_| wrong())?), to);
                number.map_err(|cause| cause + &hint())?
            }
        };
        self.value = value;
        Ok(as_cell(&self.value, &mut self.text))
    }

    fn convert<'a>(&'a mut self, cell: Cell<'a>, from: &Column, to: ValueType) -> Result<Cell<'a>, String> {
        let value = match (cell, to) {
            (Cell::DateTime(text), ValueType::String) => return Ok(Cell::Text(day_or_moment(text, from))),
            (Cell::Decimal(text) | Cell::Json(text), ValueType::String) => return Ok(Cell::Text(text)),
            (_, ValueType::String) => {
                self.text.clear();
                _ = write!(self.text, "{}", cell.to_value());
                return Ok(Cell::Text(&self.text));
            }
            (Cell::Int32(number), ValueType::Int64) => Value::Int64(number.into()),
            (Cell::Int64(number), ValueType::Double) if number.unsigned_abs() <= 1 << 53 => {
                Value::Double(number as f64)
            }
            (Cell::Decimal(text), ValueType::Double) if let Ok(number) = text.parse() => Value::Double(number),
            // Fifteen digits drop the noise of binary arithmetic: 0.1 + 0.2 is 0.3.
            (Cell::Double(number), ValueType::Decimal) if number.fract() != 0.0 => {
                exactly(Value::Double(format!("{number:.14e}").parse().unwrap_or(number)), to)?
            }
            (Cell::Bool(flag), _) if to.is_number() => exactly(Value::Int32(flag.into()), to)?,
            (Cell::Int32(0) | Cell::Int64(0), ValueType::Bool) => Value::Bool(false),
            (Cell::Int32(1) | Cell::Int64(1), ValueType::Bool) => Value::Bool(true),
            _ => exactly(cell.to_value(), to)?,
        };
        Ok(self.hold(value))
    }
}

/// The library's own message would show the value, which may be sensitive.
fn exactly(value: Value, to: ValueType) -> Result<Value, String> {
    let from = value.value_type().unwrap_or(to);
    value.convert(to).map_err(|_| match to {
        ValueType::Int32 if from.is_number() => "it is not a whole number within 32 bits".into(),
        ValueType::Int64 if from.is_number() => "it is not a whole number within 64 bits".into(),
        _ => format!("this {from} cannot become a value of type {to}"),
    })
}

pub(super) fn as_cell<'a>(value: &'a Value, room: &'a mut String) -> Cell<'a> {
    let shown = |room: &'a mut String| {
        room.clear();
        _ = write!(room, "{value}");
        &**room
    };
    match value {
        Value::Null => Cell::Null,
        Value::Bool(flag) => Cell::Bool(*flag),
        Value::Int32(number) => Cell::Int32(*number),
        Value::Int64(number) => Cell::Int64(*number),
        Value::Double(number) => Cell::Double(*number),
        Value::Decimal(_) => Cell::Decimal(shown(room)),
        Value::String(text) => Cell::Text(text),
        Value::DateTime(_) => Cell::DateTime(shown(room)),
        Value::Bytes(bytes) => Cell::Bytes(bytes),
        Value::Json(json) => Cell::Json(json.as_str()),
    }
}

/// A datetime's text, without the midnight that a column of days implies.
pub(super) fn day_or_moment<'a>(text: &'a str, column: &Column) -> &'a str {
    text.strip_suffix("T00:00:00").filter(|_| column.is_date).unwrap_or(text)
}

pub(super) fn is_canonical_decimal(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let whole = digits.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let ends_well = match &digits[whole..] {
        [] => true,
        [b'.', fraction @ ..] => !fraction.is_empty() && fraction.iter().all(u8::is_ascii_digit),
        _ => false,
    };
    let is_minus_zero = || digits.len() < text.len() && digits.iter().all(|byte| b"0.".contains(byte));
    ends_well && (whole == 1 || whole > 1 && digits[0] != b'0') && digits.len() <= 38 && !is_minus_zero()
}

/// The day and the time of the usual spellings, which need no rewriting.
pub(super) fn plain_datetime(text: &str) -> Option<(&str, &str)> {
    let (day, rest) = text.split_at_checked(10)?;
    let time = if rest.is_empty() { "00:00:00" } else { rest.strip_prefix([' ', 'T'])? };
    let (&[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2], &[h1, h2, b':', n1, n2, b':', s1, s2]) =
        (day.as_bytes(), time.as_bytes())
    else {
        return None;
    };
    let two = |tens: u8, ones: u8| {
        (tens.is_ascii_digit() && ones.is_ascii_digit()).then(|| ((tens - b'0') * 10 + ones % 16) as i8)
    };
    jiff::civil::Date::new(i16::from(two(y1, y2)?) * 100 + i16::from(two(y3, y4)?), two(m1, m2)?, two(d1, d2)?).ok()?;
    (two(h1, h2)? < 24 && two(n1, n2)? < 60 && two(s1, s2)? < 60).then_some((day, time))
}
