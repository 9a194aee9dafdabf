//! Our values as SQL Server's parameters.

use std::borrow::Cow;
use std::fmt::Write;

use jiff::{SignedDuration, civil};
use stepwell_expr::{DateTime, Value, ValueType};
use stepwell_model::Fault;
use tiberius::numeric::Numeric;
use tiberius::time::{Date, DateTime2, DateTimeOffset, Time};
use tiberius::{ColumnData, ToSql};

use crate::sql::request::Parameter;
use crate::sql::statement::Statement;

/// The name of the columns that carry output parameters back.
pub(super) const OUTPUTS: &str = "STEPWELL_OUTPUT";
/// Day 0 of `date` and `datetime2`.
pub(super) const YEAR_ONE: civil::DateTime = civil::datetime(1, 1, 1, 0, 0, 0, 0);
const NANOSECONDS_A_DAY: i128 = 86_400_000_000_000;

pub(super) struct Bound<'a>(ColumnData<'a>);

impl ToSql for Bound<'_> {
    fn to_sql(&self) -> ColumnData<'_> {
        self.0.clone()
    }
}

/// The batch to send, and the values of its `@P1`, `@P2` and so on.
pub(super) fn bind<'a>(
    statement: &Statement<'_>,
    parameters: &'a [Parameter],
) -> Result<(String, Vec<Bound<'a>>), Fault> {
    let (mut names, mut bound) = (Vec::new(), Vec::new());
    let (mut declarations, mut outputs) = (String::new(), Vec::new());
    for (parameter, position) in parameters.iter().zip(1..) {
        names.push(match parameter {
            // A bound null must have a type, and none converts to all the others.
            Parameter::In(Value::Null) => "NULL".to_owned(),
            Parameter::In(value) => {
                let data = column_data(value).ok_or_else(|| {
                    Fault::new(format!("parameter {position} is {value}, which SQL Server cannot hold"))
                })?;
                bound.push(Bound(data));
                format!("@P{}", bound.len())
            }
            // Tiberius cannot mark a parameter of a batch as OUTPUT, so a variable takes its place and is selected.
            Parameter::Out(of) => {
                let name = format!("@{OUTPUTS}{position}");
                let _ = write!(declarations, "DECLARE {name} {}; ", type_name(*of));
                outputs.push(format!("{name} AS {OUTPUTS}"));
                name
            }
        });
    }
    let text = statement.rewrite(|index| &names[index]);
    if outputs.is_empty() {
        return Ok((text, bound));
    }
    Ok((format!("{declarations}{text}\n; SELECT {}", outputs.join(", ")), bound))
}

fn type_name(of: ValueType) -> &'static str {
    match of {
        ValueType::Bool => "bit",
        ValueType::Int32 => "int",
        ValueType::Int64 => "bigint",
        ValueType::Double => "float",
        ValueType::Decimal => "decimal(38, 10)",
        ValueType::String | ValueType::Json => "nvarchar(max)",
        ValueType::DateTime => "datetime2",
        ValueType::Bytes => "varbinary(max)",
    }
}

pub(super) fn column_data(value: &Value) -> Option<ColumnData<'_>> {
    Some(match value {
        Value::Null => ColumnData::String(None),
        Value::Bool(value) => ColumnData::Bit(Some(*value)),
        Value::Int32(number) => ColumnData::I32(Some(*number)),
        Value::Int64(number) => ColumnData::I64(Some(*number)),
        Value::Double(number) => ColumnData::F64(Some(Some(*number).filter(|number| number.is_finite())?)),
        // Tiberius would count the zero before the point, and declare 39 digits.
        Value::Decimal(number) if number.scale() == 38 => ColumnData::String(Some(number.to_string().into())),
        Value::Decimal(number) => ColumnData::Numeric(Some(Numeric::new_with_scale(number.mantissa(), number.scale()))),
        Value::String(text) => ColumnData::String(Some(Cow::Borrowed(text))),
        Value::DateTime(moment) => datetime(*moment)?,
        Value::Bytes(bytes) => ColumnData::Binary(Some(Cow::Borrowed(bytes))),
        Value::Json(json) => ColumnData::String(Some(json.as_str().into())),
    })
}

/// A `datetimeoffset` travels as the time in UTC and the offset in minutes.
fn datetime(DateTime { wall, offset }: DateTime) -> Option<ColumnData<'static>> {
    let minutes = offset.map(|offset| offset.seconds() / 60);
    let since = wall.duration_since(YEAR_ONE) - SignedDuration::from_mins(minutes.unwrap_or(0).into());
    let nanoseconds = Some(since.as_nanos()).filter(|nanoseconds| *nanoseconds >= 0)?;
    let date = Date::new((nanoseconds / NANOSECONDS_A_DAY).try_into().ok()?);
    let moment = DateTime2::new(date, Time::new((nanoseconds % NANOSECONDS_A_DAY / 100).try_into().ok()?, 7));
    Some(match minutes {
        Some(minutes) => ColumnData::DateTimeOffset(Some(DateTimeOffset::new(moment, minutes.try_into().ok()?))),
        None => ColumnData::DateTime2(Some(moment)),
    })
}
