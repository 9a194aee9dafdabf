//! `columns`: the declared types of a source's or a script's columns.

use jiff::fmt::strtime;
use stepwell_access::sql::{Batch, Cell};
use stepwell_expr::{DateTime, Value, ValueType};
use stepwell_model::Failure;
use stepwell_model::plan::flow::Declared;

use crate::flow::Assembly;
use crate::flow::coerce::Scratch;
use crate::flow::column::{Column, Index};
use crate::flow::pipe::{Pipe, Row, each_row};
use crate::flow::rejects::Bad;

/// `%Y` would take the 27 of 31.01.27 for the year 27.
const FIRST_YEAR: i16 = 100;

impl Assembly<'_> {
    pub(in crate::flow) fn typed(&self, input: Pipe, declared: &[Declared]) -> Result<Pipe, Failure> {
        if declared.is_empty() {
            return Ok(input);
        }
        let declared = declared.to_vec();
        each_row(&self.shared, input, move |given| {
            let (mut columns, mut types, mut scratch) = (given.to_vec(), vec![None; given.len()], Scratch::default());
            let index = Index::of(given);
            for one in declared {
                let at = index.named_by("columns", &one.name)?;
                columns[at] = Column {
                    value_type: Some(one.value_type),
                    is_date: one.is_date,
                    notation: given[at].notation.filter(|_| one.value_type == ValueType::String),
                    ..given[at].clone()
                };
                types[at] = Some(one);
            }
            Ok((columns, move |row: Row<'_>, out: &mut Batch| {
                for ((cell, column), declared) in row.cells().zip(row.columns()).zip(&types) {
                    let converted = declared.as_ref().map_or(Ok(cell), |to| convert(cell, column, to, &mut scratch));
                    out.push(converted.map_err(|reason| Bad::value(column, cell, reason))?);
                }
                Ok(true)
            }))
        })
    }
}

fn convert<'a>(cell: Cell<'a>, from: &Column, to: &Declared, scratch: &'a mut Scratch) -> Result<Cell<'a>, String> {
    let converted = match cell {
        Cell::Text(text) if !to.formats.is_empty() && !text.trim().is_empty() => {
            let read = to.formats.iter().find_map(|format| by_format(text.trim(), format));
            let wrong =
                || format!("it is not a date that exists, in the column's `format` {}", to.formats.join(" or "));
            scratch.hold(Value::DateTime(read.ok_or_else(wrong)?))
        }
        _ => scratch.coerce(cell, from, to.value_type)?,
    };
    match converted {
        Cell::DateTime(text) if to.is_date && !text.ends_with("T00:00:00") => {
            Err("it has a time of day or an offset; declare the column `datetime`".into())
        }
        _ => Ok(converted),
    }
}

fn by_format(text: &str, format: &str) -> Option<DateTime> {
    let parts = strtime::parse(format, text).ok()?;
    Some(DateTime { wall: parts.to_datetime().ok().filter(|wall| wall.year() >= FIRST_YEAR)?, offset: parts.offset() })
}
