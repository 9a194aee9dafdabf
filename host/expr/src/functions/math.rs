//! Functions of numbers.

use super::Call;
use crate::error::{ExprError, Outcome};
use crate::operand::{or_overflow, shortest_single};
use crate::operator::Unary;
use crate::types::Type;
use crate::value::{Decimal, Rounding, Value};

pub(super) fn abs(call: &mut Call<'_>) -> Outcome<Value> {
    let number = &call.arguments[0];
    if number.float() < 0.0 { Unary::Negate.apply(number, call.ty) } else { Ok(number.clone()) }
}

pub(super) fn sign(call: &mut Call<'_>) -> Outcome<Value> {
    let number = call.arguments[0].float();
    Ok(Value::Int32(i32::from(number > 0.0) - i32::from(number < 0.0)))
}

pub(super) fn ceiling(call: &mut Call<'_>) -> Outcome<Value> {
    rounded(call, 0, Rounding::Ceiling, f64::ceil)
}

pub(super) fn floor(call: &mut Call<'_>) -> Outcome<Value> {
    rounded(call, 0, Rounding::Floor, f64::floor)
}

pub(super) fn round(call: &mut Call<'_>) -> Outcome<Value> {
    let places = call.count(1, 0, "number of places")?.try_into().unwrap_or(u8::MAX);
    let is_single = call.ty == Type::R4;
    // A float is rounded as it reads: 2.675 gives 2.68, although the double nearest to it is a little less.
    rounded(call, places, Rounding::HalfAwayFromZero, |number| {
        match Decimal::from_f64(if is_single { shortest_single(number) } else { number }) {
            Some(exact) => exact.round(places, Rounding::HalfAwayFromZero).to_f64(),
            None => format!("{number:.*}", usize::from(places)).parse().unwrap_or(number),
        }
    })
}

/// The result has the argument's type and scale.
fn rounded(call: &Call<'_>, places: u8, rounding: Rounding, float: impl Fn(f64) -> f64) -> Outcome<Value> {
    let result = match call.arguments[0] {
        Value::Double(number) => Value::from_float(float(number), call.ty),
        Value::Decimal(number) => {
            let rounded = number.round(places, rounding);
            Value::from_decimal(rounded.rescale(number.scale()).unwrap_or(rounded), call.ty)
        }
        ref integer => Some(integer.clone()),
    };
    or_overflow(result, call.ty)
}

fn real(number: f64) -> Outcome<Value> {
    or_overflow(Value::from_float(number, Type::R8), Type::R8)
}

pub(super) fn square(call: &mut Call<'_>) -> Outcome<Value> {
    real(call.arguments[0].float().powi(2))
}

pub(super) fn exp(call: &mut Call<'_>) -> Outcome<Value> {
    real(call.arguments[0].float().exp())
}

pub(super) fn sqrt(call: &mut Call<'_>) -> Outcome<Value> {
    match call.arguments[0].float() {
        number if number < 0.0 => Err(ExprError::about(&call.arguments[0], "is negative, so it has no square root")),
        number => real(number.sqrt()),
    }
}

pub(super) fn logarithm(call: &Call<'_>, of: fn(f64) -> f64) -> Outcome<Value> {
    match call.arguments[0].float() {
        number if number <= 0.0 => {
            Err(ExprError::about(&call.arguments[0], "is not above zero, so it has no logarithm"))
        }
        number => real(of(number)),
    }
}

pub(super) fn power(call: &mut Call<'_>) -> Outcome<Value> {
    let (base, exponent) = (call.arguments[0].float(), call.arguments[1].float());
    if base == 0.0 && exponent < 0.0 {
        return Err(ExprError::new("zero cannot be raised to a negative power"));
    }
    if base < 0.0 && exponent.fract() != 0.0 {
        return Err(ExprError::new("a negative number cannot be raised to a fractional power"));
    }
    real(base.powf(exponent))
}
