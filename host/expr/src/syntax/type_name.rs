//! A type with its parameters, as in a cast or in `NULL(...)`.

use std::ops::RangeInclusive;

use super::lexer::{Lexer, Token};
use crate::cast::Target;
use crate::error::{ExprError, Outcome};
use crate::types::{MAX_TIME_SCALE, TYPE_NAMES, Type};
use crate::value::Decimal;

const MAX_DECIMAL_SCALE: u8 = 28;

pub(super) fn is_at_type(lexer: &Lexer<'_>) -> bool {
    let Token::Word(word) = lexer.token else { return false };
    if named(word).is_some() {
        return true;
    }
    // A misspelt type, unless it reads as a column, such as `(dt_created > x)` or `(dt_created) > x`.
    let mut ahead = lexer.clone();
    word.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("DT_"))
        && ahead.advance().is_ok()
        && (ahead.is_at(',')
            || (matches!(ahead.skip(')'), Ok(true))
                && !matches!(ahead.token, Token::Operator(..) | Token::End | Token::Symbol(')' | ',' | '?' | ':'))))
}

fn named(word: &str) -> Option<Type> {
    TYPE_NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, ty)| *ty)
}

/// Reads from the type's name through the closing parenthesis.
pub(super) fn read(lexer: &mut Lexer<'_>) -> Outcome<Target> {
    let Token::Word(word) = lexer.token else { return Err(lexer.unexpected("a type, such as DT_I4")) };
    let ty = named(word).ok_or_else(|| {
        let error = ExprError::new(format!("unknown type `{word}`")).at(&lexer.span);
        error.with_nearest(word, TYPE_NAMES.iter().map(|(name, _)| *name))
    })?;
    lexer.advance()?;
    let target = parameters(lexer, ty).and_then(|target| match lexer.is_at(')') {
        true => Ok(target),
        false => Err(lexer.unexpected("`)`")),
    });
    let target = target.map_err(|error| error.with_hint(format!("write it like ({ty}{})", example(ty))))?;
    lexer.advance()?;
    Ok(target)
}

fn parameters(lexer: &mut Lexer<'_>, ty: Type) -> Outcome<Target> {
    let mut target = Target::unlimited(ty);
    if matches!(ty, Type::WStr | Type::Str | Type::Bytes) {
        let most = if ty == Type::Str { 8000 } else { i32::MAX.unsigned_abs() };
        target.length = Some(parameter(lexer, "length", 1..=most)?);
    }
    match ty {
        Type::Str | Type::Text => target.code_page = Some(parameter(lexer, "code page", 1..=u16::MAX)?),
        Type::Decimal => target.scale = Some(parameter(lexer, "scale", 0..=MAX_DECIMAL_SCALE)?),
        Type::Numeric => {
            let precision = parameter(lexer, "precision", 1..=Decimal::MAX_DIGITS)?;
            target.precision = Some(precision);
            target.scale = Some(parameter(lexer, "scale", 0..=precision)?);
        }
        Type::DbTime2(_) | Type::DbTimestamp2(_) | Type::DbTimestampOffset(_) => {
            target.ty = ty.with_time_scale(parameter(lexer, "scale", 0..=MAX_TIME_SCALE)?);
        }
        _ => {}
    }
    if ty.is_temporal() {
        target.scale = Some(target.ty.time_scale());
    }
    Ok(target)
}

fn parameter<N>(lexer: &mut Lexer<'_>, role: &str, range: RangeInclusive<N>) -> Outcome<N>
where
    N: TryFrom<i128> + PartialOrd + std::fmt::Display,
{
    if !lexer.skip(',')? {
        return Err(lexer.unexpected(&format!("`,` and a {role}")));
    }
    let number = match &lexer.token {
        Token::Literal(value, ty) if ty.is_integer() => N::try_from(value.integer()).ok(),
        _ => None,
    };
    let number = number.filter(|number| range.contains(number)).ok_or_else(|| {
        ExprError::new(format!("the {role} must be a number from {} to {}", range.start(), range.end())).at(&lexer.span)
    })?;
    lexer.advance()?;
    Ok(number)
}

fn example(ty: Type) -> &'static str {
    match ty {
        Type::WStr | Type::Bytes => ",50",
        Type::Str => ",50,1252",
        Type::Text => ",1252",
        Type::Decimal => ",2",
        Type::Numeric => ",18,2",
        Type::DbTime2(_) | Type::DbTimestamp2(_) | Type::DbTimestampOffset(_) => ",3",
        _ => "",
    }
}
