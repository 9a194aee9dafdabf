//! Whether a value suits a table's column. A database would round or cut it, or fail the whole load.

use stepwell_access::sql::{Cell, TableColumn};
use stepwell_expr::ValueType;

use crate::flow::coerce::Scratch;
use crate::flow::column::Column;

pub(super) struct Fitter {
    is_sqlite: bool,
    scratch: Scratch,
    moment: String,
}

impl Fitter {
    pub fn new(is_sqlite: bool) -> Self {
        Self { is_sqlite, scratch: Scratch::default(), moment: String::new() }
    }

    /// The value as the driver takes it, with a datetime as the text that the database reads.
    #[inline]
    pub fn fit<'a>(&'a mut self, cell: Cell<'a>, from: &Column, to: &TableColumn) -> Result<Cell<'a>, String> {
        let cell = match (to.value_type, cell) {
            // SQLite's other ways of keeping a time are numbers.
            (Some(ValueType::DateTime), Cell::Int32(_) | Cell::Int64(_) | Cell::Double(_)) if self.is_sqlite => cell,
            (Some(of), _) => self.scratch.coerce(cell, from, of)?,
            (None, Cell::Decimal(text)) if self.is_sqlite && text.len() <= 16 => {
                self.scratch.coerce(cell, from, ValueType::Double)?
            }
            (None, Cell::Text("")) if !self.is_sqlite => Cell::Null,
            (None, Cell::Text(text)) if is_uuid_column(to) && uuid::Uuid::try_parse(text).is_err() => {
                return Err("it is not a UUID".into());
            }
            (None, _) => cell,
        };
        match cell {
            Cell::Null if to.refuses_null => Err("the column takes no null, and an empty field is one".into()),
            Cell::Int64(number) if !to.range.contains(&number) => Err("it is out of range".into()),
            Cell::Double(number) if self.is_sqlite && number.is_nan() => Err("SQLite cannot hold NaN".into()),
            Cell::Text(text) if to.length.is_some_and(|most| text.len() > most && text.chars().count() > most) => {
                Err("it is too long".into())
            }
            Cell::Decimal(text) => check_digits(text, to).map(|()| cell),
            Cell::DateTime(text) => {
                let (day, time) = text.split_once('T').unwrap_or((text, ""));
                let is_midnight = time.strip_prefix("00:00:00").is_some_and(|rest| !rest.starts_with('.'));
                if is_midnight && (to.is_date || from.is_date && self.is_sqlite) {
                    return Ok(Cell::Text(day));
                }
                if to.is_date && !self.is_sqlite {
                    return Err("it has a time of day; cast it with (DT_DBDATE)".into());
                }
                self.moment.clear();
                self.moment.extend([day, " ", time]);
                Ok(Cell::Text(&self.moment))
            }
            _ => Ok(cell),
        }
    }
}

fn is_uuid_column(column: &TableColumn) -> bool {
    matches!(column.type_name.as_str(), "uuid" | "uniqueidentifier")
}

fn check_digits(text: &str, to: &TableColumn) -> Result<(), String> {
    let text = text.trim_start_matches(['-', '0']);
    let (whole, fraction) = text.split_at(text.bytes().position(|byte| byte == b'.').unwrap_or(text.len()));
    let fraction = fraction.trim_end_matches('0').trim_start_matches('.');
    let significant = || [whole, fraction].concat().trim_matches('0').len();
    let is_small_integer = || fraction.is_empty() && whole.len() <= 18 && whole.len() == text.len();
    match (to.digits, to.exact_digits) {
        (Some((most, _)), _) if whole.len() > most => Err("it is out of range".into()),
        (Some((_, most)), _) if fraction.len() > most => Err(format!(
            "it has more than {most} decimals; round it with ROUND or a cast such as (DT_NUMERIC,18,{most})"
        )),
        (_, Some(most)) if text.len() > most && significant() > most && !is_small_integer() => {
            Err(format!("SQLite would round it to {most} digits; declare the column DECIMAL_TEXT, or round the number"))
        }
        _ => Ok(()),
    }
}
