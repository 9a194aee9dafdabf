//! Finds a function and checks a call against its parameters.

use std::ops::Range;

use super::{Body, DatePart, FUNCTIONS, Function, Parameter};
use crate::check::{coerce, with_cast_hint};
use crate::error::{ExprError, Outcome};
use crate::evaluate::fold;
use crate::tree::{Kind, Node};
use crate::types::Type;

pub(crate) fn find(name: &str, span: &Range<usize>) -> Outcome<&'static Function> {
    FUNCTIONS.iter().find(|function| function.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let error = ExprError::new(format!("unknown function `{name}`")).at(span);
        match counterpart(name) {
            Some(instead) => error.with_hint(format!("use {instead}")),
            None => error.with_nearest(name, FUNCTIONS.iter().map(|function| function.name)),
        }
    })
}

/// What stands here for a function that people know from SQL.
fn counterpart(name: &str) -> Option<&'static str> {
    Some(match name.to_ascii_uppercase().as_str() {
        "COALESCE" | "IFNULL" | "NVL" => "REPLACENULL(value, fallback)",
        "IIF" | "IF" => "`condition ? a : b`",
        "CAST" | "CONVERT" | "STR" => "a cast, such as (DT_WSTR,20)@n",
        "CONCAT" => "`+`",
        "CHARINDEX" | "INSTR" => "FINDSTRING(text, sought, 1)",
        "LENGTH" => "LEN",
        "NOW" | "SYSDATETIME" => "GETDATE()",
        "NOT" => "`!`",
        _ => return None,
    })
}

pub(crate) fn call(function: &'static Function, given: Vec<Node>, span: Range<usize>) -> Outcome<Node> {
    let Function { name, parameters, .. } = *function;
    if given.len() != parameters.len() {
        let plural = if parameters.len() == 1 { "" } else { "s" };
        let message = format!("{name} takes {} argument{plural}, not {}", parameters.len(), given.len());
        let takes: Vec<_> = parameters.iter().map(|parameter| parameter.description()).collect();
        return Err(ExprError::new(message).at(&span).with_hint(match name {
            "ISNULL" if given.len() == 2 => "to replace a null, use REPLACENULL(value, fallback)".into(),
            _ => format!("call it as {name}({})", takes.join(", ")),
        }));
    }
    let (mut part, mut arguments) = (DatePart::Day, Vec::with_capacity(given.len()));
    for (parameter, argument) in parameters.iter().zip(given) {
        match parameter {
            Parameter::Part => part = DatePart::named_by(&argument)?,
            _ => arguments.push(parameter.accept(argument, function)?),
        }
    }
    let first = arguments.first().map(|first| first.ty).filter(|ty| !ty.is_string());
    let ty = function.result.or(first).unwrap_or(Type::WStr);
    let kind = match (&function.body, <[Node; 2]>::try_from(arguments)) {
        (Body::ReplaceNull, Ok([value, fallback])) => {
            if value.ty.is_blob() || fallback.ty.is_blob() {
                return Err(ExprError::new("REPLACENULL does not take DT_TEXT, DT_NTEXT or DT_IMAGE").at(&span));
            }
            Kind::ReplaceNull(Box::new(value), Box::new(coerce(fallback, ty)?))
        }
        (_, arguments) => Kind::Call(function, part, arguments.map_or_else(|others| others, Vec::from)),
    };
    Ok(fold(Node { kind, ty, span }))
}

impl Parameter {
    fn description(self) -> &'static str {
        match self {
            Self::Any => "a value",
            Self::Number => "a number",
            Self::Signed => "a signed number",
            Self::Integer => "an integer",
            Self::Text => "a string",
            Self::Moment => "a date",
            Self::Part => "a date part",
        }
    }

    fn accept(self, argument: Node, function: &Function) -> Outcome<Node> {
        let (ty, name) = (argument.ty, function.name);
        let (suits, typical) = match self {
            Self::Any | Self::Part => (true, ty),
            Self::Number => (ty.is_number(), Type::R8),
            Self::Signed => (ty.is_number() && !ty.is_unsigned(), Type::I8),
            Self::Integer => (ty.is_integer(), Type::I8),
            Self::Text => (ty.is_string(), Type::WStr),
            Self::Moment => (ty.is_temporal(), Type::DbTimestamp),
        };
        if !suits {
            let error = ExprError::new(format!("{name} needs {} here, not {ty}", self.description()));
            return Err(with_cast_hint(error, ty, typical).at(&argument.span));
        }
        // SSIS refuses these in DAY, MONTH and YEAR, and only there.
        let is_precise_literal = matches!(ty, Type::DbTimestamp2(_) | Type::DbTimestampOffset(_))
            && argument.constant().is_some_and(|value| !value.is_null());
        if is_precise_literal && function.parameters == [Self::Moment] {
            let error = ExprError::new(format!("{name} does not take a literal cast to {ty}"));
            return Err(error.at(&argument.span).with_hint("cast it to (DT_DBTIMESTAMP), or use DATEPART"));
        }
        if self == Self::Moment && (ty.has_offset() || ty.is_time_only()) {
            return coerce(argument, Type::DbTimestamp);
        }
        Ok(argument)
    }
}
