//! Durations and sizes as people write them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::de::{Deserialize, Deserializer, Error};

/// A duration: `250ms`, `30s`, `1h 30m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Period(pub Duration);

impl Period {
    /// Far above real use, and far below what overflows a clock.
    const LONGEST: Duration = Duration::from_secs(10 * 366 * 24 * 3600);

    pub const fn seconds(seconds: u64) -> Self {
        Self(Duration::from_secs(seconds))
    }
}

impl schemars::JsonSchema for Period {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Duration".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        <Self as crate::plan::Settable>::schema()
    }
}

impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let invalid = || format!("`{text}` is not a duration; write it with a unit, like 250ms, 30s, 5m or 1h 30m");
        let span: jiff::Span = text.trim().to_lowercase().parse().map_err(|_| invalid())?;
        let exact = span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).map_err(|_| invalid())?;
        match Duration::try_from(exact) {
            Ok(duration) if duration <= Self::LONGEST => Ok(Self(duration)),
            Ok(_) => Err(format!("`{text}` is longer than ten years")),
            Err(_) => Err(format!("`{text}` is negative")),
        }
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", jiff::SignedDuration::try_from(self.0).map_err(|_| fmt::Error)?)
    }
}

/// A number of bytes: `64MiB`, `1GB`, `4096`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size(pub u64);

const UNITS: [(&str, u64); 9] = [
    ("TiB", 1 << 40),
    ("TB", 1_000_000_000_000),
    ("GiB", 1 << 30),
    ("GB", 1_000_000_000),
    ("MiB", 1 << 20),
    ("MB", 1_000_000),
    ("KiB", 1 << 10),
    ("KB", 1_000),
    ("B", 1),
];

impl Size {
    pub const fn mib(count: u64) -> Self {
        Self(count << 20)
    }

    pub const fn gib(count: u64) -> Self {
        Self(count << 30)
    }

    pub fn bytes(self) -> usize {
        usize::try_from(self.0).unwrap_or(usize::MAX)
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let invalid = || format!("`{text}` is not a size; write it like 64MiB or 1GB");
        let number = text.trim().trim_end_matches(char::is_alphabetic);
        let unit = match &text.trim()[number.len()..] {
            "" => 1,
            name => UNITS.iter().find(|(unit, _)| unit.eq_ignore_ascii_case(name)).ok_or_else(invalid)?.1,
        };
        let bytes = number.trim().parse::<f64>().map_err(|_| invalid())? * unit as f64;
        if (0.0..=i64::MAX as f64).contains(&bytes) { Ok(Self(bytes as u64)) } else { Err(invalid()) }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, unit) =
            UNITS.iter().find(|(_, unit)| self.0 >= *unit && self.0.is_multiple_of(*unit)).unwrap_or(&("B", 1));
        write!(f, "{}{name}", self.0 / unit)
    }
}

impl<'de> Deserialize<'de> for Period {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        String::deserialize(input)?.parse().map_err(D::Error::custom)
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        String::deserialize(input)?.parse().map_err(D::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::{Duration, Period, Size};

    #[test]
    fn durations_need_a_unit() {
        for (text, millis) in
            [("250ms", 250), ("1h 30m", 5_400_000), ("1.5s", 1_500), ("2d", 172_800_000), ("5M", 300_000)]
        {
            assert_eq!(text.parse(), Ok(Period(Duration::from_millis(millis))), "{text}");
        }
        for text in ["30", "", "-1s", "1 month", "9999999h"] {
            assert!(text.parse::<Period>().is_err(), "{text}");
        }
        assert_eq!(Period::seconds(5400).to_string(), "1h 30m");
    }

    #[test]
    fn sizes_tell_binary_units_from_decimal_ones() {
        for (text, bytes) in [("64MiB", 64 << 20), ("1GB", 1_000_000_000), ("1.5 kib", 1536), ("4096", 4096)] {
            assert_eq!(text.parse(), Ok(Size(bytes)), "{text}");
        }
        for text in ["MiB", "-1MB", "1e30", "12 pages", "NaN"] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
        assert_eq!(Size::mib(32).to_string(), "32MiB");
    }
}
