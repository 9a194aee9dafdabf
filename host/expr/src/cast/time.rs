//! Casts to the date and time types, and those types as numbers.

use jiff::tz::Offset;
use jiff::{SignedDuration, ZonedDateTime, civil};

use super::{Target, date_text, out_of_range, refusal};
use crate::error::Outcome;
use crate::operand::DAY_ZERO;
use crate::types::Type;
use crate::value::{DateTime, Value};

const MILLISECONDS_PER_DAY: f64 = 86_400_000.0;
const FILE_TIME_ZERO: civil::DateTime = civil::DateTime::constant(1601, 1, 1, 0, 0, 0, 0);
const NANOSECONDS_PER_TICK: i128 = 100;

pub(super) fn to_temporal(value: &Value, from: Type, target: &Target) -> Outcome<Value> {
    let ty = target.ty;
    let moment = match value {
        Value::String(text) => date_text::parse(text, ty.is_time_only()).ok_or_else(|| {
            let example = if ty.is_time_only() { "18:00:00" } else { "2027-01-31, 2027-01-31 18:00:00 or 1/31/2027" };
            refusal(value, ty, "it is not a valid date or time").with_hint(format!("write it like {example}"))
        })?,
        Value::DateTime(time) if from.is_time_only() && !ty.is_time_only() => {
            ZonedDateTime::now().date().to_datetime(time.wall.time()).into()
        }
        Value::DateTime(moment) => *moment,
        number => from_number(number, ty).ok_or_else(|| out_of_range(value, ty))?.into(),
    };
    // A variable goes by its wall clock, whatever offset it carries.
    let moves_to_utc = !ty.has_offset() && (from.has_offset() || from.is_string());
    let wall = if moves_to_utc { within_calendar(DAY_ZERO, since_day_zero(moment)) } else { Some(moment.wall) };
    let wall = match wall.ok_or_else(|| out_of_range(value, ty))? {
        wall if ty == Type::DbDate => wall.start_of_day(),
        wall if ty.is_time_only() => DAY_ZERO.date().to_datetime(wall.time()),
        wall => wall,
    };
    Ok(Value::DateTime(DateTime {
        wall: target.scale.map_or(wall, |scale| truncate_fraction(wall, scale)),
        offset: ty.has_offset().then(|| moment.offset.unwrap_or(Offset::UTC)),
    }))
}

/// In UTC, which a value without an offset is taken to be in.
pub(crate) fn since_day_zero(moment: DateTime) -> SignedDuration {
    moment.wall.duration_since(DAY_ZERO) - SignedDuration::from_secs(moment.offset.map_or(0, Offset::seconds).into())
}

/// The sum, if it lies in the years 1 to 9999.
pub(crate) fn within_calendar(
    start: civil::DateTime,
    step: impl Into<civil::DateTimeArithmetic>,
) -> Option<civil::DateTime> {
    start.checked_add(step).ok().filter(|sum| sum.year() >= 1)
}

pub(crate) fn truncate_fraction(wall: civil::DateTime, digits: u8) -> civil::DateTime {
    match wall.subsec_nanosecond() % 10_i32.pow(9 - u32::from(digits)) {
        0 => wall,
        excess => wall.saturating_sub(SignedDuration::from_nanos(excess.into())),
    }
}

fn from_number(number: &Value, ty: Type) -> Option<civil::DateTime> {
    if ty == Type::FileTime {
        let since = SignedDuration::try_from_nanos_i128(number.integer() * NANOSECONDS_PER_TICK)?;
        return within_calendar(FILE_TIME_ZERO, since).filter(|_| !since.is_negative());
    }
    let days = if let Value::Bool(truth) = number { -f64::from(*truth) } else { number.float() };
    // Even before day zero, the fraction counts forward from midnight.
    let milliseconds = ((days.trunc() + days.fract().abs()) * MILLISECONDS_PER_DAY).round();
    within_calendar(DAY_ZERO, SignedDuration::from_millis(milliseconds as i64)).filter(|_| days.is_finite())
}

pub(super) fn to_days(moment: DateTime) -> f64 {
    let midnight = moment.wall.start_of_day();
    let days = (midnight.duration_since(DAY_ZERO).as_hours() / 24) as f64;
    days + (moment.wall.duration_since(midnight).as_millis_f64() / MILLISECONDS_PER_DAY).copysign(days)
}

pub(super) fn to_file_time(moment: DateTime) -> i64 {
    (moment.wall.duration_since(FILE_TIME_ZERO).as_nanos() / NANOSECONDS_PER_TICK) as i64
}
