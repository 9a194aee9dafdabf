//! A date and time as a wall clock shows it, with the offset from UTC where that is known.

use std::fmt;
use std::str::FromStr;

use jiff::civil;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::{ValueError, ValueType};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DateTime {
    pub wall: civil::DateTime,
    pub offset: Option<Offset>,
}

impl From<civil::DateTime> for DateTime {
    fn from(wall: civil::DateTime) -> Self {
        Self { wall, offset: None }
    }
}

impl FromStr for DateTime {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let pieces = Pieces::parse(text).map_err(|_| {
            let expected = "expected a day that exists, written as 2027-01-31, 2027-01-31T18:00:00 or with an offset";
            ValueError::unreadable(text, ValueType::DateTime, expected)
        })?;
        let wall = civil::DateTime::from_parts(pieces.date(), pieces.time().unwrap_or(civil::Time::MIN));
        Ok(Self { wall, offset: pieces.to_numeric_offset() })
    }
}

impl fmt::Display for DateTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.offset {
            None => write!(f, "{}", self.wall),
            Some(offset) if offset.is_zero() => write!(f, "{}Z", self.wall),
            Some(offset) => write!(f, "{}", Pieces::from(self.wall).with_offset(offset)),
        }
    }
}
