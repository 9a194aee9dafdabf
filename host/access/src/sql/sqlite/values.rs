//! SQLite stores five kinds of value. A column's declared type says which of ours they stand for.

use rusqlite::types::ValueRef;
use stepwell_expr::{Decimal, Json, ValueType};

use crate::sql::batch::{Batch, Cell};

/// The digits that survive a trip through a double.
pub(in crate::sql) const EXACT_DIGITS: u8 = 15;

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::sql) struct Declared {
    pub(in crate::sql) value_type: Option<ValueType>,
    pub(super) precision: Option<u8>,
    scale: u8,
    /// Whether SQLite leaves text in it alone, even text that looks like a number.
    pub(in crate::sql) keeps_text: bool,
    pub(super) is_date: bool,
}

impl Declared {
    pub(in crate::sql) fn of(declared: Option<&str>) -> Self {
        let declared = declared.unwrap_or_default().to_ascii_lowercase();
        let (name, arguments) = declared.split_once('(').unwrap_or((&declared, ""));
        let starts = |words: &[&str]| words.iter().any(|word| name.starts_with(word));
        let holds = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let keeps_text = holds(&["char", "clob", "text"]);
        let types = [
            (starts(&["bool"]) || name == "bit", ValueType::Bool),
            (starts(&["dec", "numeric", "money"]), ValueType::Decimal),
            (starts(&["date", "timestamp", "smalldatetime"]), ValueType::DateTime),
            (starts(&["json"]), ValueType::Json),
            (holds(&["int"]), ValueType::Int64),
            (keeps_text, ValueType::String),
            (holds(&["blob", "binary"]), ValueType::Bytes),
            (holds(&["real", "floa", "doub"]), ValueType::Double),
        ];
        let mut numbers = arguments.split([',', ')']).map(|number| number.trim().parse().ok());
        Self {
            value_type: types.into_iter().find(|(fits, _)| *fits).map(|(_, value_type)| value_type),
            precision: numbers.next().flatten(),
            scale: numbers.next().flatten().unwrap_or(0),
            keeps_text,
            is_date: name == "date",
        }
    }

    /// A value that does not fit the declared type comes as it is stored.
    #[inline]
    pub(super) fn push(&self, value: ValueRef<'_>, batch: &mut Batch) -> Result<(), &'static str> {
        let stored = match value {
            ValueRef::Null => Cell::Null,
            ValueRef::Integer(number) => Cell::Int64(number),
            ValueRef::Real(number) => Cell::Double(number),
            ValueRef::Blob(bytes) => Cell::Bytes(bytes),
            ValueRef::Text(text) => {
                Cell::Text(str::from_utf8(text).map_err(|_| "holds text that is not UTF-8; cast it to BLOB")?)
            }
        };
        match (self.value_type, stored) {
            (Some(ValueType::Bool), Cell::Int64(bit @ 0..=1)) => batch.push(Cell::Bool(bit == 1)),
            (Some(ValueType::Decimal), _) if let Some(number) = self.decimal(stored) => batch.push_decimal(number),
            (Some(ValueType::DateTime), Cell::Text(text)) if let Ok(moment) = text.parse() => {
                batch.push_datetime(moment)
            }
            (Some(ValueType::Json), Cell::Text(text)) if let Ok(json) = text.parse::<Json>() => {
                batch.push(Cell::Json(json.as_str()));
            }
            _ => batch.push(stored),
        }
        Ok(())
    }

    /// With at least the declared number of decimals.
    fn decimal(&self, stored: Cell<'_>) -> Option<Decimal> {
        let number = match stored {
            Cell::Int64(number) => Decimal::from(number),
            Cell::Double(number) => from_double(number, self.scale)?,
            Cell::Text(text) => text.parse().ok()?,
            _ => return None,
        };
        let padded = || {
            let zeros = self.scale.checked_sub(number.scale())?;
            Decimal::new(number.mantissa().checked_mul(10_i128.checked_pow(zeros.into())?)?, self.scale)
        };
        Some(padded().unwrap_or(number))
    }
}

fn from_double(number: f64, scale: u8) -> Option<Decimal> {
    let unit = 10_f64.powi(scale.into());
    let scaled = (number * unit).round();
    if scale <= EXACT_DIGITS && scaled.abs() < 1e15 && scaled / unit == number {
        return Decimal::new((scaled as i64).into(), scale);
    }
    // Rounding drops the noise of SQLite's arithmetic: 0.1 + 0.2 reads as 0.3.
    Decimal::from_f64(format!("{number:.*e}", usize::from(EXACT_DIGITS) - 1).parse().ok()?)
}
