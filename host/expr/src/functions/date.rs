//! Functions of dates. They go by the wall clock, and weeks start on Sunday.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, Timestamp, civil};

use super::Call;
use crate::cast::{truncate_fraction, within_calendar};
use crate::error::{ExprError, Outcome};
use crate::tree::Node;
use crate::value::{DateTime, Value, quote};

#[derive(Clone, Copy, Debug)]
pub(crate) enum DatePart {
    Year,
    Quarter,
    Month,
    DayOfYear,
    Day,
    Week,
    Weekday,
    Hour,
    Minute,
    Second,
    Millisecond,
}

const NAMES: [(DatePart, &[&str]); 11] = [
    (DatePart::Year, &["year", "yy", "yyyy"]),
    (DatePart::Quarter, &["quarter", "qq", "q"]),
    (DatePart::Month, &["month", "mm", "m"]),
    (DatePart::DayOfYear, &["dayofyear", "dy", "y"]),
    (DatePart::Day, &["day", "dd", "d"]),
    (DatePart::Week, &["week", "wk", "ww"]),
    (DatePart::Weekday, &["weekday", "dw", "w"]),
    (DatePart::Hour, &["hour", "hh"]),
    (DatePart::Minute, &["minute", "mi", "n"]),
    (DatePart::Second, &["second", "ss", "s"]),
    (DatePart::Millisecond, &["millisecond", "ms"]),
];

const A_SUNDAY: civil::DateTime = civil::DateTime::constant(1899, 12, 31, 0, 0, 0, 0);

/// The length of a date part.
enum Unit {
    Months(i64),
    Milliseconds(i64),
}

impl DatePart {
    pub(super) fn named_by(argument: &Node) -> Outcome<Self> {
        let problem = match argument.constant() {
            Some(Value::String(name)) => {
                let found = NAMES.iter().find(|(_, names)| names.iter().any(|known| known.eq_ignore_ascii_case(name)));
                match found {
                    Some((part, _)) => return Ok(*part),
                    None => format!("unknown date part {}", quote(name)),
                }
            }
            _ => "the date part must be a constant in quotes".into(),
        };
        let parts = NAMES.map(|(_, names)| quote(names[0])).join(", ");
        Err(ExprError::new(problem).at(&argument.span).with_hint(format!("use one of {parts}")))
    }

    pub(super) fn of(self, date: &Value) -> Value {
        let wall = date.moment().wall;
        Value::Int32(match self {
            Self::Year => wall.year().into(),
            Self::Quarter => i32::from(wall.month() + 2) / 3,
            Self::Month => wall.month().into(),
            Self::DayOfYear => wall.day_of_year().into(),
            Self::Day => wall.day().into(),
            Self::Week => (self.ordinal(wall) - self.ordinal(wall.first_of_year()) + 1) as i32,
            Self::Weekday => wall.weekday().to_sunday_one_offset().into(),
            Self::Hour => wall.hour().into(),
            Self::Minute => wall.minute().into(),
            Self::Second => wall.second().into(),
            Self::Millisecond => wall.millisecond().into(),
        })
    }

    fn unit(self) -> Unit {
        match self {
            Self::Year => Unit::Months(12),
            Self::Quarter => Unit::Months(3),
            Self::Month => Unit::Months(1),
            Self::Week => Unit::Milliseconds(7 * 86_400_000),
            Self::DayOfYear | Self::Day | Self::Weekday => Unit::Milliseconds(86_400_000),
            Self::Hour => Unit::Milliseconds(3_600_000),
            Self::Minute => Unit::Milliseconds(60_000),
            Self::Second => Unit::Milliseconds(1000),
            Self::Millisecond => Unit::Milliseconds(1),
        }
    }

    /// Numbers the years, months, weeks and so on, so that a difference counts the boundaries crossed.
    fn ordinal(self, wall: civil::DateTime) -> i64 {
        match self.unit() {
            Unit::Months(months) => (i64::from(wall.year()) * 12 + i64::from(wall.month()) - 1).div_euclid(months),
            Unit::Milliseconds(length) => {
                (truncate_fraction(wall, 3).duration_since(A_SUNDAY).as_millis() as i64).div_euclid(length)
            }
        }
    }

    fn add(self, count: i64, wall: civil::DateTime) -> Option<civil::DateTime> {
        match self.unit() {
            Unit::Months(months) => within_calendar(wall, Span::new().try_months(count.checked_mul(months)?).ok()?),
            Unit::Milliseconds(length) => {
                within_calendar(wall, SignedDuration::from_millis(count.checked_mul(length)?))
            }
        }
    }
}

pub(super) fn now(call: &Call<'_>, zone: &TimeZone) -> Value {
    Value::DateTime(truncate_fraction(zone.to_datetime(*call.now.get_or_init(Timestamp::now)), 3).into())
}

pub(super) fn add(call: &mut Call<'_>) -> Outcome<Value> {
    let start = call.arguments[1].moment();
    let wall = i64::try_from(call.arguments[0].integer()).ok().and_then(|count| call.part.add(count, start.wall));
    let wall = wall.ok_or_else(|| ExprError::new("overflow: the date is outside the years 1 to 9999"))?;
    Ok(Value::DateTime(DateTime { wall, ..start }))
}

pub(super) fn difference(call: &mut Call<'_>) -> Outcome<Value> {
    let [from, to] = [0, 1].map(|index| call.part.ordinal(call.arguments[index].moment().wall));
    i32::try_from(to - from)
        .map(Value::Int32)
        .map_err(|_| ExprError::new("overflow: the difference does not fit DT_I4").with_hint("use a larger date part"))
}
