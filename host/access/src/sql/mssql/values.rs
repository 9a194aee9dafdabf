//! SQL Server's values as ours.

use jiff::tz::Offset;
use jiff::{SignedDuration, civil};
use stepwell_expr::{DateTime, Decimal, ValueType};
use stepwell_model::Fault;
use tiberius::time::{DateTime2, Time};
use tiberius::{ColumnData, ColumnType, Row};

use super::parameters::YEAR_ONE;
use crate::sql::batch::{Batch, Cell};
use crate::sql::driver::unreadable;

/// Day 0 of `datetime` and `smalldatetime`.
const YEAR_1900: civil::DateTime = civil::datetime(1900, 1, 1, 0, 0, 0, 0);
/// Tiberius reads `money` as a double, from which all four decimals can be had only below this.
const EXACT_MONEY: f64 = 1e11;

pub(super) fn value_type(of: ColumnType) -> Option<ValueType> {
    use ColumnType as Of;
    Some(match of {
        Of::Null | Of::SSVariant => return None,
        Of::Bit | Of::Bitn => ValueType::Bool,
        Of::Int1 | Of::Int2 | Of::Int4 => ValueType::Int32,
        Of::Int8 | Of::Intn => ValueType::Int64,
        Of::Float4 | Of::Float8 | Of::Floatn => ValueType::Double,
        Of::Money | Of::Money4 | Of::Decimaln | Of::Numericn => ValueType::Decimal,
        Of::Datetime4 | Of::Datetime | Of::Datetimen | Of::Daten | Of::Datetime2 | Of::DatetimeOffsetn => {
            ValueType::DateTime
        }
        Of::BigVarBin | Of::BigBinary | Of::Image | Of::Udt => ValueType::Bytes,
        Of::Guid | Of::Timen | Of::Xml => ValueType::String,
        Of::BigVarChar | Of::BigChar | Of::NVarchar | Of::NChar | Of::Text | Of::NText => ValueType::String,
    })
}

pub(super) fn push_row(row: &Row, batch: &mut Batch) -> Result<(), Fault> {
    for (column, data) in row.cells() {
        let is_money = matches!(column.column_type(), ColumnType::Money | ColumnType::Money4);
        push(data, is_money, batch).ok_or_else(|| {
            let cure = if is_money { "decimal(19, 4)" } else { "nvarchar" };
            unreadable(column.name(), format_args!("holds a value that cannot be read exactly; cast it to {cure}"))
        })?;
    }
    Ok(())
}

fn push(data: &ColumnData<'_>, is_money: bool, batch: &mut Batch) -> Option<()> {
    match data {
        ColumnData::Bit(Some(value)) => batch.push(Cell::Bool(*value)),
        ColumnData::U8(Some(number)) => batch.push(Cell::Int32((*number).into())),
        ColumnData::I16(Some(number)) => batch.push(Cell::Int32((*number).into())),
        ColumnData::I32(Some(number)) => batch.push(Cell::Int32(*number)),
        ColumnData::I64(Some(number)) => batch.push(Cell::Int64(*number)),
        ColumnData::F32(Some(number)) => batch.push_single(*number),
        ColumnData::F64(Some(amount)) if is_money => {
            let exact = Some(amount).filter(|amount| amount.abs() < EXACT_MONEY)?;
            batch.push_decimal(Decimal::new((exact * 1e4).round() as i128, 4)?);
        }
        ColumnData::F64(Some(number)) => batch.push(Cell::Double(*number)),
        ColumnData::Numeric(Some(number)) => batch.push_decimal(Decimal::new(number.value(), number.scale())?),
        ColumnData::String(Some(text)) => batch.push(Cell::Text(text)),
        ColumnData::Xml(Some(xml)) => batch.push_as_text(xml),
        ColumnData::Guid(Some(guid)) => batch.push_as_text(guid),
        ColumnData::Binary(Some(bytes)) => batch.push(Cell::Bytes(bytes)),
        ColumnData::DateTime(Some(moment)) => {
            // It counts in 300ths of a second, which SQL Server itself shows to the nearest millisecond.
            let time = SignedDuration::from_millis((i64::from(moment.seconds_fragments()) * 10 + 1) / 3);
            batch.push_datetime(after(YEAR_1900, moment.days().into(), time)?.into());
        }
        ColumnData::SmallDateTime(Some(moment)) => {
            // Despite its name, this counts minutes.
            let time = SignedDuration::from_mins(moment.seconds_fragments().into());
            batch.push_datetime(after(YEAR_1900, moment.days().into(), time)?.into());
        }
        ColumnData::Date(Some(date)) => {
            batch.push_datetime(after(YEAR_ONE, date.days().into(), SignedDuration::ZERO)?.into());
        }
        ColumnData::Time(Some(time)) => batch.push_as_text(civil::Time::MIN.checked_add(since_midnight(*time)?).ok()?),
        ColumnData::DateTime2(Some(moment)) => batch.push_datetime(datetime2(*moment)?.into()),
        ColumnData::DateTimeOffset(Some(moment)) => {
            let minutes = i32::from(moment.offset());
            let wall = datetime2(moment.datetime2())?.checked_add(SignedDuration::from_mins(minutes.into())).ok()?;
            batch.push_datetime(DateTime { wall, offset: Some(Offset::from_seconds(minutes * 60).ok()?) });
        }
        // Each of the above, without a value.
        _ => batch.push(Cell::Null),
    }
    Some(())
}

fn after(epoch: civil::DateTime, days: i64, time: SignedDuration) -> Option<civil::DateTime> {
    epoch.checked_add(SignedDuration::from_hours(days * 24) + time).ok()
}

fn since_midnight(time: Time) -> Option<SignedDuration> {
    let unit = 10_u64.pow(9_u32.checked_sub(time.scale().into())?);
    Some(SignedDuration::from_nanos(time.increments().checked_mul(unit)?.try_into().ok()?))
}

fn datetime2(moment: DateTime2) -> Option<civil::DateTime> {
    after(YEAR_ONE, moment.date().days().into(), since_midnight(moment.time())?)
}

#[cfg(test)]
mod tests {
    use stepwell_expr::{Value, ValueType};
    use tiberius::time::{Date, DateTime, DateTime2, DateTimeOffset, SmallDateTime, Time};

    use super::{Batch, ColumnData, push};
    use crate::sql::mssql::parameters::column_data;

    fn read(data: &ColumnData<'_>, is_money: bool) -> Option<String> {
        let mut batch = Batch::new(1);
        push(data, is_money, &mut batch).map(|()| batch.values()[0].to_string())
    }

    #[test]
    fn each_kind_of_date_counts_from_its_own_epoch() {
        // 2000-01-01 is day 36,524 after 1900 and day 730,119 after year 1.
        let noon = DateTime2::new(Date::new(730_119), Time::new(43_200_500, 3));
        for (data, expected) in [
            (ColumnData::DateTime(Some(DateTime::new(36_524, 299))), "2000-01-01T00:00:00.997"),
            (ColumnData::DateTime(Some(DateTime::new(-1, 301))), "1899-12-31T00:00:01.003"),
            (ColumnData::SmallDateTime(Some(SmallDateTime::new(36_524, 61))), "2000-01-01T01:01:00"),
            (ColumnData::Date(Some(Date::new(730_119))), "2000-01-01T00:00:00"),
            (ColumnData::Time(Some(noon.time())), "12:00:00.5"),
            (ColumnData::DateTimeOffset(Some(DateTimeOffset::new(noon, -90))), "2000-01-01T10:30:00.5-01:30"),
            (ColumnData::DateTime2(None), "null"),
        ] {
            assert_eq!(read(&data, false).as_deref(), Some(expected));
        }
    }

    #[test]
    fn money_is_exact_or_refused() {
        let money = |units: i64| read(&ColumnData::F64(Some(units as f64 / 1e4)), true);
        assert_eq!(money(-999_999_999_999_999).as_deref(), Some("-99999999999.9999"));
        assert_eq!(money(i64::MAX), None);
    }

    #[test]
    fn a_parameter_reads_back_as_it_was() {
        for (of, text) in [
            (ValueType::Decimal, "-1234567890123456789012345678.0123456789"),
            (ValueType::Int64, "-9223372036854775808"),
            (ValueType::DateTime, "0001-01-01T00:00:00"),
            (ValueType::DateTime, "9999-12-31T23:59:59.9999999"),
            (ValueType::DateTime, "2027-01-01T00:30:00+05:45"),
            (ValueType::Bytes, "AP8="),
        ] {
            let value = Value::parse(of, text).unwrap();
            assert_eq!(read(&column_data(&value).unwrap(), false).as_deref(), Some(text));
        }
    }
}
