//! PostgreSQL's binary formats as our values.

use std::error::Error;

use jiff::tz::Offset;
use jiff::{SignedDuration, civil};
use stepwell_expr::{DateTime, Decimal, Json, ValueType};
use stepwell_model::Fault;
use tokio_postgres::types::{FromSql, Kind, Type};
use tokio_postgres::{Column, Row};

use crate::sql::batch::{Batch, Cell};
use crate::sql::driver::unreadable;

const EPOCH: civil::DateTime = civil::datetime(2000, 1, 1, 0, 0, 0, 0);

/// How to read a column, decided once for the statement.
#[derive(Debug)]
pub(super) enum Shape {
    Void,
    Bool,
    Int2,
    Int4,
    Int8,
    Oid,
    Float4,
    Float8,
    Numeric,
    Text,
    Bytes,
    Json,
    Jsonb,
    Uuid,
    Date,
    Timestamp(Option<Offset>),
    Time,
    TimeWithZone,
    Interval,
    Array(Type, Box<Shape>),
}

impl Shape {
    pub(super) fn of_columns(columns: &[Column]) -> Result<Vec<Self>, Fault> {
        let shape = |column: &Column| {
            let (name, of) = (column.name(), column.type_());
            let problem = || format!("has the type {of}, which cannot be read; cast it, as in {name}::text");
            Self::of(of).ok_or_else(|| unreadable(name, problem()))
        };
        columns.iter().map(shape).collect()
    }

    fn of(of: &Type) -> Option<Self> {
        Some(match *of {
            Type::VOID => Self::Void,
            Type::BOOL => Self::Bool,
            Type::INT2 => Self::Int2,
            Type::INT4 => Self::Int4,
            Type::INT8 => Self::Int8,
            Type::OID | Type::XID => Self::Oid,
            Type::FLOAT4 => Self::Float4,
            Type::FLOAT8 => Self::Float8,
            Type::NUMERIC => Self::Numeric,
            Type::TEXT | Type::VARCHAR | Type::BPCHAR | Type::NAME | Type::CHAR | Type::XML | Type::UNKNOWN => {
                Self::Text
            }
            Type::BYTEA => Self::Bytes,
            Type::JSON => Self::Json,
            Type::JSONB => Self::Jsonb,
            Type::UUID => Self::Uuid,
            Type::DATE => Self::Date,
            Type::TIMESTAMP => Self::Timestamp(None),
            Type::TIMESTAMPTZ => Self::Timestamp(Some(Offset::UTC)),
            Type::TIME => Self::Time,
            Type::TIMETZ => Self::TimeWithZone,
            Type::INTERVAL => Self::Interval,
            _ => match of.kind() {
                Kind::Enum(_) => Self::Text,
                Kind::Domain(base) => Self::of(base)?,
                Kind::Array(member) => Self::Array(of.clone(), Box::new(Self::of(member)?)),
                _ if of.name() == "citext" => Self::Text,
                _ => return None,
            },
        })
    }

    pub(super) fn value_type(&self) -> Option<ValueType> {
        Some(match self {
            Self::Void => return None,
            Self::Bool => ValueType::Bool,
            Self::Int2 | Self::Int4 => ValueType::Int32,
            Self::Int8 | Self::Oid => ValueType::Int64,
            Self::Float4 | Self::Float8 => ValueType::Double,
            Self::Numeric => ValueType::Decimal,
            Self::Text | Self::Uuid | Self::Time | Self::TimeWithZone | Self::Interval => ValueType::String,
            Self::Bytes => ValueType::Bytes,
            Self::Json | Self::Jsonb | Self::Array(..) => ValueType::Json,
            Self::Date | Self::Timestamp(_) => ValueType::DateTime,
        })
    }

    /// `None` for a value that ours cannot hold.
    #[inline]
    fn push(&self, Raw(raw): Raw<'_>, batch: &mut Batch) -> Option<()> {
        let Some(raw) = raw else {
            batch.push(Cell::Null);
            return Some(());
        };
        let int4 = |at: usize| Some(i32::from_be_bytes(*raw.get(at..)?.first_chunk()?));
        let int8 = || Some(i64::from_be_bytes(*raw.first_chunk()?));
        match self {
            Self::Void => batch.push(Cell::Null),
            Self::Bool => batch.push(Cell::Bool(*raw.first()? != 0)),
            Self::Int2 => batch.push(Cell::Int32(i16::from_be_bytes(*raw.first_chunk()?).into())),
            Self::Int4 => batch.push(Cell::Int32(int4(0)?)),
            Self::Int8 => batch.push(Cell::Int64(int8()?)),
            Self::Oid => batch.push(Cell::Int64(int4(0)?.cast_unsigned().into())),
            Self::Float4 => batch.push_single(f32::from_bits(int4(0)?.cast_unsigned())),
            Self::Float8 => batch.push(Cell::Double(f64::from_bits(int8()?.cast_unsigned()))),
            Self::Numeric => batch.push_decimal(numeric(raw)?),
            Self::Text => batch.push(Cell::Text(str::from_utf8(raw).ok()?)),
            Self::Bytes => batch.push(Cell::Bytes(raw)),
            Self::Json => batch.push(Cell::Json(json(raw)?.as_str())),
            Self::Jsonb => batch.push(Cell::Json(json(raw.strip_prefix(&[1])?)?.as_str())),
            Self::Uuid => batch.push_as_text(uuid::Uuid::from_slice(raw).ok()?),
            Self::Date => batch.push_datetime(moment(SignedDuration::from_hours(i64::from(int4(0)?) * 24), None)?),
            Self::Timestamp(offset) => batch.push_datetime(moment(SignedDuration::from_micros(int8()?), *offset)?),
            Self::Time => batch.push_as_text(clock(int8()?)?),
            Self::TimeWithZone => {
                let east = int4(8)?.checked_neg()?;
                let (sign, minutes) = (if east < 0 { '-' } else { '+' }, east.unsigned_abs() / 60);
                batch.push_as_text(format_args!("{}{sign}{:02}:{:02}", clock(int8()?)?, minutes / 60, minutes % 60));
            }
            Self::Interval => {
                let (months, days, seconds) = (int4(12)?, int4(8)?, Decimal::new(int8()?.into(), 6)?.to_string());
                let seconds = seconds.trim_end_matches('0').trim_end_matches('.');
                batch.push_as_text(format_args!("P{months}M{days}DT{seconds}S"));
            }
            Self::Array(of, member) => {
                let mut members = Batch::new(1);
                Vec::<Raw<'_>>::from_sql(of, raw)
                    .ok()?
                    .into_iter()
                    .try_for_each(|raw| member.push(raw, &mut members))?;
                batch.push(Cell::Json(Json::of(&members.values())?.as_str()));
            }
        }
        Some(())
    }

    fn problem(&self) -> &'static str {
        match self {
            Self::Numeric => "holds NaN, infinity or more than 38 digits; round it, or cast it to text or float8",
            Self::Date | Self::Timestamp(_) => "holds infinity or a year beyond 9999; cast it to text",
            Self::Array(..) => "holds an array of several dimensions, or with an unreadable member; use to_json()",
            _ => "holds a value that cannot be read; cast it to text",
        }
    }
}

#[inline]
pub(super) fn push_row(row: &Row, shapes: &[Shape], batch: &mut Batch) -> Result<(), Fault> {
    for (index, shape) in shapes.iter().enumerate() {
        let pushed = row.try_get(index).ok().and_then(|raw| shape.push(raw, batch));
        pushed.ok_or_else(|| unreadable(row.columns()[index].name(), shape.problem()))?;
    }
    Ok(())
}

/// A value's bytes, as the server sent them.
struct Raw<'a>(Option<&'a [u8]>);

impl<'a> FromSql<'a> for Raw<'a> {
    fn from_sql(_: &Type, raw: &'a [u8]) -> Result<Self, Box<dyn Error + Sync + Send>> {
        Ok(Self(Some(raw)))
    }

    fn from_sql_null(_: &Type) -> Result<Self, Box<dyn Error + Sync + Send>> {
        Ok(Self(None))
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

/// A count, the weight of the first digit, a sign and a scale, and then digits in base 10,000.
fn numeric(raw: &[u8]) -> Option<Decimal> {
    let mut words = raw.as_chunks().0.iter().map(|word| i16::from_be_bytes(*word));
    let (weight, sign, scale) = (words.nth(1)?, words.next()?, u8::try_from(words.next()?).ok()?);
    let mut mantissa = 0_i128;
    for (digit, position) in words.zip(0..) {
        let exponent: i32 = 4 * (i32::from(weight) - position) + i32::from(scale);
        let part = match u32::try_from(exponent) {
            Ok(exponent) => 10_i128.checked_pow(exponent)?.checked_mul(digit.into())?,
            Err(_) => (digit / 10_i16.checked_pow(exponent.unsigned_abs())?).into(),
        };
        mantissa = mantissa.checked_add(part)?;
    }
    match sign {
        0 => Decimal::new(mantissa, scale),
        0x4000 => Decimal::new(-mantissa, scale),
        _ => None,
    }
}

fn json(raw: &[u8]) -> Option<Json> {
    str::from_utf8(raw).ok()?.parse().ok()
}

fn moment(since_epoch: SignedDuration, offset: Option<Offset>) -> Option<DateTime> {
    Some(DateTime { wall: EPOCH.checked_add(since_epoch).ok()?, offset })
}

fn clock(microseconds: i64) -> Option<String> {
    let since_midnight = SignedDuration::from_micros(microseconds);
    if since_midnight == SignedDuration::from_hours(24) {
        return Some("24:00:00".to_owned());
    }
    Some(civil::Time::MIN.checked_add(since_midnight).ok()?.to_string())
}
