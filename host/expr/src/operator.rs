//! What the operators do to values that are not null.

use std::cmp::Ordering;

use crate::cast::since_day_zero;
use crate::error::{ExprError, Outcome};
use crate::operand::or_overflow;
use crate::types::Type;
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Negate,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Arithmetic(Arithmetic),
    Compare(Comparison),
    BitAnd,
    BitXor,
    BitOr,
    Remainder,
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Unary {
    pub fn apply(self, value: &Value, ty: Type) -> Outcome<Value> {
        let result = match self {
            Self::Not => Some(Value::Bool(*value == Value::Bool(false))),
            Self::Complement if ty.is_unsigned() => Value::from_integer(ty.range().end() - value.integer(), ty),
            Self::Complement => Value::from_integer(!value.integer(), ty),
            Self::Negate if ty.is_integer() => Value::from_integer(-value.integer(), ty),
            Self::Negate if ty.is_float() => Some(Value::Double(0.0 - value.float())),
            Self::Negate => Value::from_decimal(-value.decimal(), ty),
        };
        or_overflow(result, ty)
    }
}

impl Binary {
    /// The left operand that makes the right one irrelevant.
    pub fn decided_by(self) -> Option<bool> {
        match self {
            Self::And => Some(false),
            Self::Or => Some(true),
            _ => None,
        }
    }

    /// `ty` is the type in which the operands meet.
    pub fn apply(self, left: &Value, right: &Value, ty: Type) -> Outcome<Value> {
        let integer = match self {
            Self::Arithmetic(operator) => return operator.apply(left, right, ty),
            Self::Compare(operator) => return Ok(Value::Bool(operator.holds(left, right, ty))),
            // The left operand did not decide.
            Self::And | Self::Or => return Ok(right.clone()),
            Self::BitAnd => left.integer() & right.integer(),
            Self::BitXor => left.integer() ^ right.integer(),
            Self::BitOr => left.integer() | right.integer(),
            Self::Remainder => left.integer().checked_rem(right.integer()).ok_or_else(division_by_zero)?,
        };
        or_overflow(Value::from_integer(integer, ty), ty)
    }
}

fn division_by_zero() -> Box<ExprError> {
    ExprError::new("division by zero")
}

impl Arithmetic {
    fn apply(self, left: &Value, right: &Value, ty: Type) -> Outcome<Value> {
        if self == Self::Divide && right.float() == 0.0 {
            return Err(division_by_zero());
        }
        let result = if ty.is_integer() {
            let (left, right) = (left.integer(), right.integer());
            match self {
                Self::Add => left.checked_add(right),
                Self::Subtract => left.checked_sub(right),
                Self::Multiply => left.checked_mul(right),
                Self::Divide => left.checked_div(right),
            }
            .and_then(|number| Value::from_integer(number, ty))
        } else if ty.is_float() {
            let (left, right) = (left.float_as(ty), right.float_as(ty));
            let number = match self {
                Self::Add => left + right,
                Self::Subtract => left - right,
                Self::Multiply => left * right,
                Self::Divide => left / right,
            };
            Value::from_float(number, ty)
        } else {
            let (left, right) = (left.decimal(), right.decimal());
            match self {
                Self::Add => left.checked_add(right),
                Self::Subtract => left.checked_sub(right),
                Self::Multiply => left.checked_mul(right),
                Self::Divide => left.checked_div(right),
            }
            .and_then(|number| Value::from_decimal(number, ty))
        };
        or_overflow(result, ty)
    }
}

impl Comparison {
    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }

    fn holds(self, left: &Value, right: &Value, ty: Type) -> bool {
        let order = if ty.is_integer() {
            Some(left.integer().cmp(&right.integer()))
        } else if ty.is_float() {
            left.float_as(ty).partial_cmp(&right.float_as(ty))
        } else if ty.is_number() {
            Some(left.decimal().cmp(&right.decimal()))
        } else if ty.has_offset() {
            Some(since_day_zero(left.moment()).cmp(&since_day_zero(right.moment())))
        } else if ty.is_temporal() {
            Some(left.moment().wall.cmp(&right.moment().wall))
        } else if self.is_equality() {
            (left == right).then_some(Ordering::Equal)
        } else {
            Some(dictionary_order(left.text(), right.text()))
        };
        order.map_or(self == Self::NotEqual, |order| match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEqual => order.is_ge(),
        })
    }
}

/// The same on every machine: by letter, then by accent, then lower case first. Punctuation precedes digits.
fn dictionary_order(left: &str, right: &str) -> Ordering {
    fn lower(text: &str) -> impl Iterator<Item = char> {
        text.chars().flat_map(char::to_lowercase)
    }
    fn letter(c: char) -> (bool, char) {
        const FROM_A_GRAVE: &[u8; 32] = b"aaaaaaaceeeeiiiidnooooo/ouuuuyty";
        let plain = (c as usize).checked_sub('à' as usize).and_then(|index| FROM_A_GRAVE.get(index));
        (c.is_alphanumeric(), plain.map_or(c, |plain| char::from(*plain)))
    }
    let by_letter = lower(left).map(letter).cmp(lower(right).map(letter));
    by_letter.then_with(|| lower(left).cmp(lower(right))).then_with(|| right.cmp(left))
}
