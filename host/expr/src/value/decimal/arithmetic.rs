//! Arithmetic is exact while 38 digits suffice. Beyond that the fraction is rounded; the whole part never is.

use ethnum::I256;

use super::{Decimal, ten_to};

/// The significant digits that a quotient has at least, where there is room.
const QUOTIENT_DIGITS: u8 = 18;

#[derive(Clone, Copy)]
pub(crate) enum Rounding {
    HalfAwayFromZero,
    HalfEven,
    Floor,
    Ceiling,
}

impl Decimal {
    pub fn checked_add(self, other: Self) -> Option<Self> {
        let scale = self.scale.max(other.scale);
        let narrow = || self.rescale(scale)?.mantissa().checked_add(other.rescale(scale)?.mantissa());
        narrow()
            .and_then(|sum| Self::new(sum, scale))
            .or_else(|| Self::fit(self.widened(scale) + other.widened(scale), I256::ONE, scale))
    }

    pub fn checked_sub(self, other: Self) -> Option<Self> {
        self.checked_add(-other)
    }

    pub fn checked_mul(self, other: Self) -> Option<Self> {
        let scale = self.scale + other.scale;
        self.mantissa().checked_mul(other.mantissa()).and_then(|product| Self::new(product, scale)).or_else(|| {
            let excess = scale.saturating_sub(Self::MAX_DIGITS);
            let product = I256::new(self.mantissa()) * I256::new(other.mantissa());
            Self::fit(product, I256::new(ten_to(excess)), scale - excess)
        })
    }

    /// A quotient that ends keeps only the trailing zeros that the dividend's scale calls for.
    pub fn checked_div(self, divisor: Self) -> Option<Self> {
        if divisor.mantissa() == 0 {
            return None;
        }
        let scale = (self.scale + divisor.digits() + QUOTIENT_DIGITS).min(Self::MAX_DIGITS);
        // 256 bits hold twice a decimal's digits.
        let shift = (scale - self.scale + divisor.scale).min(2 * Self::MAX_DIGITS - self.digits());
        let dividend = I256::new(self.mantissa()) * I256::new(10).pow(shift.into());
        let mut quotient = Self::fit(dividend, I256::new(divisor.mantissa()), shift + self.scale - divisor.scale)?;
        for zeros in [32, 16, 8, 4, 2, 1] {
            if quotient.scale >= self.scale + zeros && quotient.mantissa() % ten_to(zeros) == 0 {
                quotient = Self { mantissa: quotient.mantissa() / ten_to(zeros), scale: quotient.scale - zeros };
            }
        }
        Some(quotient)
    }

    /// The number with exactly `scale` digits of fraction; a half rounds away from zero.
    pub fn rescale(self, scale: u8) -> Option<Self> {
        match scale.checked_sub(self.scale) {
            Some(0) => Some(self),
            Some(_) if scale > Self::MAX_DIGITS => None,
            Some(more) => Self::new(self.mantissa().checked_mul(ten_to(more))?, scale),
            None => Some(self.round(scale, Rounding::HalfAwayFromZero)),
        }
    }

    /// The number with at most `scale` digits of fraction.
    pub(crate) fn round(self, scale: u8, rounding: Rounding) -> Self {
        let Some(dropped) = self.scale.checked_sub(scale) else { return self };
        let unit = ten_to(dropped);
        let (kept, rest) = (self.mantissa() / unit, self.mantissa() % unit);
        let against_half = rest.abs().cmp(&(unit - rest.abs()));
        let away = match rounding {
            Rounding::HalfAwayFromZero => against_half.is_ge(),
            Rounding::HalfEven => against_half.is_gt() || (against_half.is_eq() && kept % 2 != 0),
            Rounding::Floor => rest < 0,
            Rounding::Ceiling => rest > 0,
        };
        Self { mantissa: if away { kept + rest.signum() } else { kept }, scale }
    }

    /// The digits of the mantissa; none for zero.
    pub(crate) fn digits(self) -> u8 {
        self.mantissa().unsigned_abs().checked_ilog10().map_or(0, |log| log as u8 + 1)
    }

    /// `numerator / denominator` as a mantissa at `scale`, or at the largest smaller scale where it fits.
    fn fit(numerator: I256, mut denominator: I256, scale: u8) -> Option<Self> {
        for scale in (0..=scale).rev() {
            let (mut quotient, rest) = (numerator / denominator, numerator % denominator);
            if rest.abs() >= denominator.abs() - rest.abs() {
                quotient += numerator.signum() * denominator.signum();
            }
            if let Some(fitted) = i128::try_from(quotient).ok().and_then(|mantissa| Self::new(mantissa, scale)) {
                return Some(fitted);
            }
            denominator *= I256::new(10);
        }
        None
    }
}

impl std::ops::Neg for Decimal {
    type Output = Self;

    fn neg(self) -> Self {
        Self { mantissa: -self.mantissa(), scale: self.scale }
    }
}
