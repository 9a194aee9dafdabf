//! Comparing with a datetime parameter. SQLite keeps times as text, in which `2027-01-31`, `2027-01-31 00:00:00` and
//! `2027-01-31T00:00:00Z` all differ, so the parameter brings a collation that reads them.

use std::borrow::Cow;

use jiff::tz::Offset;
use rusqlite::Connection;
use stepwell_expr::{DateTime, Value};

use crate::sql::request::Parameter;
use crate::sql::statement::{Place, Statement};

pub(in crate::sql) const COLLATION: &str = "stepwell_time";

pub(super) fn register(connection: &Connection) -> rusqlite::Result<()> {
    // Without an offset a time is in UTC, as for SQLite's own functions. Other text sorts after all times.
    fn key(text: &str) -> Result<jiff::Timestamp, &str> {
        let DateTime { wall, offset } = text.parse().map_err(|_| text)?;
        offset.unwrap_or(Offset::UTC).to_timestamp(wall).map_err(|_| text)
    }
    connection.create_collation(COLLATION, |left, right| key(left).cmp(&key(right)))
}

pub(super) fn text<'a>(statement: &Statement<'a>, parameters: &[Parameter]) -> Cow<'a, str> {
    let is_compared = |index: usize| {
        statement.marks[index].place == Place::Operand
            && matches!(parameters.get(index), Some(Parameter::In(Value::DateTime(_))))
    };
    if !(0..statement.marks.len()).any(is_compared) {
        return statement.text().into();
    }
    statement.rewrite(|index| if is_compared(index) { format!("? COLLATE {COLLATION}") } else { "?".into() }).into()
}
