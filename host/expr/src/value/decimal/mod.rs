//! Exact decimal numbers.

mod arithmetic;

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use ethnum::I256;

use super::{ValueError, ValueType};
pub(crate) use arithmetic::Rounding;

/// `mantissa / 10^scale`, with at most 38 digits. Trailing zeros are kept, but `1.0` equals `1.00`.
#[derive(Clone, Copy)]
// With an i128's own alignment, every `Value` would be half as large again.
#[repr(C, packed(8))]
pub struct Decimal {
    mantissa: i128,
    scale: u8,
}

const POWERS_OF_TEN: [i128; 39] = {
    let mut powers = [1; 39];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

fn ten_to(exponent: u8) -> i128 {
    POWERS_OF_TEN[usize::from(exponent)]
}

impl Decimal {
    pub const MAX_DIGITS: u8 = 38;

    /// `None` beyond 38 digits, in all or after the point.
    pub fn new(mantissa: i128, scale: u8) -> Option<Self> {
        let fits = scale <= Self::MAX_DIGITS && mantissa.unsigned_abs() < ten_to(Self::MAX_DIGITS).unsigned_abs();
        fits.then_some(Self { mantissa, scale })
    }

    pub fn mantissa(self) -> i128 {
        self.mantissa
    }

    pub fn scale(self) -> u8 {
        self.scale
    }

    /// `None` if there is a fraction.
    pub fn to_integer(self) -> Option<i128> {
        let unit = ten_to(self.scale);
        (self.mantissa % unit == 0).then(|| self.mantissa / unit)
    }

    /// A whole double exactly; any other as the shortest decimal that reads back as it, so 0.1 stays 0.1.
    pub fn from_f64(number: f64) -> Option<Self> {
        if number.fract() == 0.0 && number.abs() <= u64::MAX as f64 {
            return Self::new(number as i128, 0);
        }
        Self::read(&format!("{number:e}"))
    }

    /// The nearest double.
    pub fn to_f64(self) -> f64 {
        // Both operands are exact doubles here, so the one division rounds correctly.
        if self.mantissa().unsigned_abs() < 1 << f64::MANTISSA_DIGITS && self.scale <= 18 {
            return self.mantissa as i64 as f64 / ten_to(self.scale) as i64 as f64;
        }
        self.to_string().parse().unwrap_or(f64::NAN)
    }

    /// The mantissa at a scale that is no smaller than this number's.
    fn widened(self, scale: u8) -> I256 {
        I256::new(self.mantissa) * I256::new(ten_to(scale - self.scale))
    }

    fn read(text: &str) -> Option<Self> {
        let (digits, exponent) = match text.split_once(['e', 'E']) {
            Some((digits, exponent)) => (digits, exponent.parse::<i16>().ok()?),
            None => (text, 0),
        };
        let unsigned = digits.strip_prefix(['-', '+']).unwrap_or(digits);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let mut mantissa = 0_i128;
        for digit in whole.chars().chain(fraction.chars()) {
            mantissa = mantissa.checked_mul(10)?.checked_add(digit.to_digit(10)?.into())?;
        }
        if digits.starts_with('-') {
            mantissa = -mantissa;
        }
        let scale = i64::try_from(fraction.len()).ok()? - i64::from(exponent);
        if scale >= 0 {
            return Self::new(mantissa, scale.try_into().ok()?);
        }
        Self::new(mantissa.checked_mul(*POWERS_OF_TEN.get(usize::try_from(-scale).ok()?)?)?, 0)
    }
}

impl From<i64> for Decimal {
    fn from(number: i64) -> Self {
        Self { mantissa: number.into(), scale: 0 }
    }
}

impl FromStr for Decimal {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let expected = "expected a number of up to 38 digits, such as -12.50";
        Self::read(text).ok_or_else(|| ValueError::unreadable(text, ValueType::Decimal, expected))
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.mantissa() < 0 { "-" } else { "" };
        let (digits, unit) = (self.mantissa().unsigned_abs(), ten_to(self.scale).unsigned_abs());
        match usize::from(self.scale) {
            0 => write!(f, "{sign}{digits}"),
            width => write!(f, "{sign}{}.{:0width$}", digits / unit, digits % unit),
        }
    }
}

impl fmt::Debug for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.scale == other.scale {
            return self.mantissa().cmp(&other.mantissa());
        }
        let scale = self.scale.max(other.scale);
        self.widened(scale).cmp(&other.widened(scale))
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Decimal {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Decimal {}
