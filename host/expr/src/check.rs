//! Builds the tree's nodes, refusing operands of the wrong type.

use std::ops::Range;

use crate::cast::{self, Target};
use crate::error::{ExprError, Outcome};
use crate::evaluate::fold;
use crate::operator::{Arithmetic, Binary, Unary};
use crate::tree::{Kind, Link, Node};
use crate::types::Type;

pub(crate) fn unary(operator: Unary, start: usize, operand: Node) -> Outcome<Node> {
    let (ty, span) = (operand.ty, start..operand.span.end);
    let (suits, needs) = match operator {
        Unary::Negate => (ty.is_number() && !ty.is_unsigned(), "`-` needs a signed number"),
        Unary::Not => (ty == Type::Bool, "`!` needs DT_BOOL"),
        Unary::Complement => (ty.is_integer(), "`~` needs an integer"),
    };
    if !suits {
        return Err(ExprError::new(format!("{needs}, not {ty}")).at(&span));
    }
    Ok(fold(Node { kind: Kind::Unary(operator, Box::new(operand)), ty, span }))
}

pub(crate) fn cast(target: Target, start: usize, operand: Node) -> Outcome<Node> {
    let (from, ty, span) = (operand.ty, target.ty, start..operand.span.end);
    if !cast::is_legal(from, ty) {
        return Err(ExprError::new(format!("{from} cannot be cast to {ty}")).at(&span));
    }
    Ok(fold(Node { kind: Kind::Cast(target, Box::new(operand)), ty, span }))
}

/// Brings a node to another type without limiting its length or its digits.
pub(crate) fn coerce(node: Node, ty: Type) -> Outcome<Node> {
    if node.ty == ty || (node.ty.is_string() && ty.is_string()) {
        return Ok(node);
    }
    cast(Target::unlimited(ty), node.span.start, node)
}

/// `symbol` is the operator as written, and `at` is its place.
pub(crate) fn binary(operator: Binary, symbol: &str, at: &Range<usize>, left: Node, right: Node) -> Outcome<Node> {
    let span = left.span.start..right.span.end;
    if operator == Binary::Arithmetic(Arithmetic::Add) && left.ty.is_string() && right.ty.is_string() {
        let mut parts = if let Kind::Concat(parts) = left.kind { parts } else { vec![left] };
        parts.push(right);
        let is_new = parts.len() == 2;
        let node = Node { kind: Kind::Concat(parts), ty: Type::WStr, span };
        return Ok(if is_new { fold(node) } else { node });
    }
    let operands = operand_type(operator, left.ty, right.ty).map_err(|needs| {
        let message = format!("`{symbol}` needs {needs}, not {} and {}", left.ty, right.ty);
        with_cast_hint(ExprError::new(message), left.ty, right.ty).at(at)
    })?;
    let ty = if matches!(operator, Binary::Compare(_)) { Type::Bool } else { operands };
    let link = Link { operator, operands, right, span: span.clone() };
    Ok(if let Kind::Chain(first, mut links) = left.kind {
        links.push(link);
        Node { kind: Kind::Chain(first, links), ty, span }
    } else {
        fold(Node { kind: Kind::Chain(Box::new(left), vec![link]), ty, span })
    })
}

/// The type in which the operands meet, or what the operator needs instead.
fn operand_type(operator: Binary, left: Type, right: Type) -> Result<Type, &'static str> {
    let promoted = |test: fn(Type) -> bool| if test(left) && test(right) { left.promoted(right) } else { None };
    match operator {
        Binary::Arithmetic(Arithmetic::Add) => promoted(Type::is_number).ok_or("two numbers or two strings"),
        Binary::Arithmetic(_) => promoted(Type::is_number).ok_or("two numbers"),
        Binary::Remainder => promoted(Type::is_integer).ok_or("two integers"),
        Binary::BitAnd | Binary::BitXor | Binary::BitOr => promoted(Type::is_integer)
            .filter(|_| left.is_unsigned() == right.is_unsigned())
            .ok_or("two signed or two unsigned integers"),
        Binary::Compare(comparison) if comparison.is_equality() => left.common(right).ok_or("two values of one kind"),
        Binary::Compare(_) => left
            .common(right)
            .filter(|ty| ty.is_number() || ty.is_string() || ty.is_temporal())
            .ok_or("two numbers, strings, dates or times"),
        Binary::And | Binary::Or => left.common(right).filter(|ty| *ty == Type::Bool).ok_or("DT_BOOL on both sides"),
    }
}

/// Says how to bridge two types that do not mix.
pub(crate) fn with_cast_hint(error: Box<ExprError>, one: Type, other: Type) -> Box<ExprError> {
    let pair = |a: fn(Type) -> bool, b: fn(Type) -> bool| (a(one) && b(other)) || (a(other) && b(one));
    error.with_hint(if pair(Type::is_string, Type::is_number) {
        "cast the number to text with (DT_WSTR,40), or the text to a number with (DT_I8) or (DT_NUMERIC,18,2)"
    } else if pair(Type::is_string, Type::is_temporal) {
        "cast the text to a date with (DT_DBTIMESTAMP), or the date to text with (DT_WSTR,40)"
    } else if pair(Type::is_string, |ty| ty == Type::Bool) {
        "cast with (DT_WSTR,5) or (DT_BOOL)"
    } else if pair(Type::is_temporal, Type::is_number) {
        "for arithmetic on dates, use DATEADD and DATEDIFF"
    } else if pair(Type::is_number, |ty| ty == Type::Bool) {
        "a number is not a condition: compare it, as in `@n != 0`"
    } else if pair(Type::is_unsigned, |ty| ty.is_integer() && !ty.is_unsigned()) {
        "cast one side, so that both are signed or both unsigned"
    } else {
        "a cast, such as (DT_I8) or (DT_WSTR,40), changes a type"
    })
}

pub(crate) fn choice(arms: Vec<(Node, Node)>, otherwise: Node) -> Outcome<Node> {
    let span = arms.first().map_or(&otherwise, |(condition, _)| condition).span.start..otherwise.span.end;
    let mut ty = otherwise.ty;
    for (condition, result) in arms.iter().rev() {
        if condition.ty != Type::Bool {
            let error = ExprError::new(format!("the condition before `?` must be DT_BOOL, not {}", condition.ty));
            return Err(with_cast_hint(error, condition.ty, Type::Bool).at(&condition.span));
        }
        ty = result.ty.common(ty).ok_or_else(|| {
            let error = ExprError::new(format!("the results of `? :` must be of one kind, not {} and {ty}", result.ty));
            with_cast_hint(error, result.ty, ty).at(&(result.span.start..span.end))
        })?;
    }
    let arms = arms.into_iter().map(|(condition, result)| Ok((condition, coerce(result, ty)?)));
    let kind = Kind::Choice(arms.collect::<Outcome<_>>()?, Box::new(coerce(otherwise, ty)?));
    Ok(fold(Node { kind, ty, span }))
}
