//! Casts to numbers and to `DT_BOOL`.

use super::{Target, binary, out_of_range, refusal, time};
use crate::error::Outcome;
use crate::operand::shortest_single;
use crate::types::Type;
use crate::value::{Decimal, Rounding, Value};

pub(super) fn to_bool(value: &Value) -> Outcome<Value> {
    Ok(Value::Bool(match value {
        Value::Bool(truth) => *truth,
        Value::DateTime(moment) => time::to_days(*moment) != 0.0,
        Value::String(text) => match text.trim() {
            word if word.eq_ignore_ascii_case("true") => true,
            word if word.eq_ignore_ascii_case("false") => false,
            word => match word.parse::<Decimal>() {
                Ok(number) => number.mantissa() != 0,
                Err(_) => return Err(refusal(value, Type::Bool, "expected true, false or a number")),
            },
        },
        number => number.float() != 0.0,
    }))
}

pub(super) fn to_number(value: &Value, from: Type, target: &Target) -> Outcome<Value> {
    let ty = target.ty;
    let number = match value {
        // TRUE has every bit set.
        Value::Bool(true) if ty.is_unsigned() => return to_number(&all_ones(ty), ty, target),
        Value::Bool(truth) => Value::Int64(-i64::from(*truth)),
        Value::String(_) => read(value, ty)?,
        Value::Bytes(bytes) => return binary::to_number(value, bytes, ty),
        Value::DateTime(moment) if from == Type::FileTime => Value::Int64(time::to_file_time(*moment)),
        Value::DateTime(moment) => Value::Double(time::to_days(*moment)),
        Value::Double(single) if from == Type::R4 && !ty.is_float() && single.fract() != 0.0 => {
            Value::Double(shortest_single(*single))
        }
        number => number.clone(),
    };
    let result = if ty.is_integer() {
        whole(&number).and_then(|whole| Value::from_integer(whole, ty))
    } else if ty.is_float() {
        Value::from_float(number.float(), ty)
    } else {
        exact(&number, target).and_then(|exact| Value::from_decimal(exact, ty))
    };
    result.ok_or_else(|| out_of_range(value, ty))
}

fn all_ones(ty: Type) -> Value {
    Value::from_integer(*ty.range().end(), ty).unwrap_or_default()
}

fn read(value: &Value, ty: Type) -> Outcome<Value> {
    let text = value.text().trim();
    let not_a_number = || refusal(value, ty, "it is not a number");
    if ty.is_float() {
        let number = text.parse().ok().filter(|_| text.contains(|c: char| c.is_ascii_digit()));
        return number.map(Value::Double).ok_or_else(not_a_number);
    }
    if let Ok(number) = text.parse() {
        return Ok(Value::Int64(number));
    }
    match text.parse::<Decimal>() {
        Ok(number) if ty.is_integer() && number.to_integer().is_none() => {
            Err(refusal(value, ty, "it is not a whole number").with_hint("to round it, cast to (DT_R8) first"))
        }
        Ok(number) => Ok(Value::Decimal(number)),
        Err(_) if text.parse().is_ok_and(f64::is_finite) => Err(refusal(value, ty, "it has over 38 digits")),
        Err(_) => Err(not_a_number()),
    }
}

fn whole(number: &Value) -> Option<i128> {
    match number {
        Value::Double(number) => number.is_finite().then(|| number.round_ties_even() as i128),
        Value::Decimal(number) => Some(number.round(0, Rounding::HalfEven).mantissa()),
        integer => Some(integer.integer()),
    }
}

fn exact(number: &Value, target: &Target) -> Option<Decimal> {
    let number = match number {
        // The second form is for a fraction whose digits run past the 38th place.
        Value::Double(number) => Decimal::from_f64(*number).or_else(|| format!("{number:.38}").parse().ok())?,
        other => other.decimal(),
    };
    let scaled = target.scale.map_or(Some(number), |scale| number.rescale(scale))?;
    target.precision.is_none_or(|precision| scaled.digits() <= precision).then_some(scaled)
}
