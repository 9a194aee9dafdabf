//! Our values as SQLite's.

use rusqlite::types::{ToSqlOutput, ValueRef};
use stepwell_expr::{Decimal, Value, ValueType};
use stepwell_model::Fault;

use super::Sqlite;
use super::values::{Declared, EXACT_DIGITS};
use crate::sql::request::Parameter;
use crate::sql::statement::{Place, Statement};

pub(super) fn bind(parameter: &Parameter, place: Place) -> Result<ToSqlOutput<'_>, Fault> {
    let Parameter::In(value) = parameter else {
        return Err(Fault::new("SQLite has no output parameters; use SELECT or RETURNING, with `into`"));
    };
    Ok(match value {
        Value::Null => ToSqlOutput::Borrowed(ValueRef::Null),
        Value::Bool(value) => (*value).into(),
        Value::Int32(number) => (*number).into(),
        Value::Int64(number) => (*number).into(),
        Value::Double(number) if number.is_nan() => return Err(Fault::new("SQLite cannot hold NaN; pass null")),
        Value::Double(number) => (*number).into(),
        // A column turns text into what it stores. In an expression, text would compare above every number.
        Value::Decimal(number) if place == Place::Operand && fits_a_number(*number) => match whole(*number) {
            Some(whole) => whole.into(),
            None => number.to_f64().into(),
        },
        Value::Decimal(number) => number.to_string().into(),
        Value::String(text) => ToSqlOutput::from(&**text),
        // With a space, as SQLite's own functions write it, so that the two compare.
        Value::DateTime(moment) => moment.to_string().replacen('T', " ", 1).into(),
        Value::Bytes(bytes) => ToSqlOutput::from(&**bytes),
        Value::Json(json) => json.as_str().into(),
    })
}

fn whole(number: Decimal) -> Option<i64> {
    number.mantissa().try_into().ok().filter(|_| number.scale() == 0)
}

fn fits_a_number(number: Decimal) -> bool {
    let mut digits = number.mantissa().unsigned_abs();
    let most = 10_u128.pow(EXACT_DIGITS.into());
    while digits >= most && digits.is_multiple_of(10) {
        digits /= 10;
    }
    digits < most || whole(number).is_some()
}

impl Sqlite {
    /// SQLite stores a `DECIMAL(38, 10)` as a double, and would round a long number without a word.
    pub(super) fn check_decimals(&self, statement: &Statement<'_>, parameters: &[Parameter]) -> Result<(), Fault> {
        let long = parameters.iter().zip(&statement.marks).find_map(|(parameter, mark)| match parameter.value() {
            Value::Decimal(number) if mark.place == Place::Stored && !fits_a_number(*number) => Some(number),
            _ => None,
        });
        let Some(long) = long else { return Ok(()) };
        let decimals = self.decimal_columns(statement).map_err(|error| self.fault(error))?;
        let too_narrow =
            decimals.iter().find(|(_, column)| column.precision.is_none_or(|digits| digits > EXACT_DIGITS));
        match too_narrow {
            Some((name, _)) if !decimals.iter().any(|(_, column)| column.keeps_text) => Err(Fault::new(format!(
                "SQLite would round {long} to {EXACT_DIGITS} digits in a column such as `{name}`; \
                 declare the column DECIMAL_TEXT to keep every digit, or round the number"
            ))),
            _ => Ok(()),
        }
    }

    /// Those of the table that the statement writes.
    fn decimal_columns(&self, statement: &Statement<'_>) -> rusqlite::Result<Vec<(String, Declared)>> {
        self.connection.prepare(statement.text())?;
        let table = self.hooks.lock().written_table.take();
        let mut list = self.connection.prepare_cached("SELECT name, type FROM pragma_table_info(?)")?;
        let columns = list.query_map([table], |row| Ok((row.get(0)?, Declared::of(row.get_ref(1)?.as_str().ok()))))?;
        columns.filter(|column| !matches!(column, Ok((_, of)) if of.value_type != Some(ValueType::Decimal))).collect()
    }
}
