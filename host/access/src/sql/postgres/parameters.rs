//! Parameters go as text, which the server reads as whatever type it infers for their place.

use std::error::Error;

use bytes::BytesMut;
use stepwell_expr::{Json, Value, ValueType};
use stepwell_model::Fault;
use tokio_postgres::types::{Format, IsNull, Kind, ToSql, Type, to_sql_checked};

use crate::sql::request::Parameter;
use crate::sql::statement::Place;

/// PostgreSQL's own limit.
pub(super) const ARRAY_DIMENSIONS: usize = 6;

/// `unknown` leaves the type to the server, which would make text of a parameter that stands alone, or refuse it.
pub(super) fn declare(parameter: &Parameter, place: Place) -> Type {
    match parameter.value() {
        _ if place != Place::Alone => Type::UNKNOWN,
        Value::Null | Value::String(_) => Type::TEXT,
        Value::Bool(_) => Type::BOOL,
        Value::Int32(_) => Type::INT4,
        Value::Int64(_) => Type::INT8,
        Value::Double(_) => Type::FLOAT8,
        Value::Decimal(_) => Type::NUMERIC,
        Value::DateTime(moment) if moment.offset.is_some() => Type::TIMESTAMPTZ,
        Value::DateTime(_) => Type::TIMESTAMP,
        Value::Bytes(_) => Type::BYTEA,
        Value::Json(_) => Type::JSON,
    }
}

#[derive(Debug)]
pub(super) enum Bound<'a> {
    Null,
    Text(std::borrow::Cow<'a, str>),
    Bytes(&'a [u8]),
}

pub(super) fn bind<'a>(parameters: &'a [Parameter], types: &[Type]) -> Result<Vec<Bound<'a>>, Fault> {
    let bind_one = |(index, (parameter, wanted)): (usize, (&'a Parameter, &Type))| {
        adapt(parameter.value(), wanted).ok_or_else(|| {
            let given = parameter.value().value_type().unwrap_or(ValueType::String);
            Fault::new(format!(
                "parameter {} is {given}, which does not suit the type {wanted} of its place",
                index + 1
            ))
        })
    };
    parameters.iter().zip(types).enumerate().map(bind_one).collect()
}

fn adapt<'a>(value: &'a Value, wanted: &Type) -> Option<Bound<'a>> {
    if let Kind::Domain(base) = wanted.kind() {
        return adapt(value, base);
    }
    let whole = matches!(*wanted, Type::INT2 | Type::INT4 | Type::INT8);
    let text = match value {
        Value::Null => return Some(Bound::Null),
        Value::Bytes(bytes) => return (*wanted == Type::BYTEA).then_some(Bound::Bytes(bytes)),
        Value::String(text) if *wanted == Type::BYTEA => return Some(Bound::Bytes(text.as_bytes())),
        Value::String(text) => return Some(Bound::Text((**text).into())),
        Value::Bool(value) if whole => u8::from(*value).to_string(),
        Value::Decimal(number) if whole && let Some(number) = number.to_integer() => number.to_string(),
        Value::DateTime(moment) if matches!(*wanted, Type::TIME | Type::TIMETZ) => {
            moment.to_string().replacen('T', " ", 1)
        }
        Value::DateTime(_) if matches!(*wanted, Type::JSON | Type::JSONB) => Json::of(value)?.to_string(),
        Value::Json(json) if let Kind::Array(member) = wanted.kind() => {
            array_literal(json, matches!(*member, Type::JSON | Type::JSONB), ARRAY_DIMENSIONS)?
        }
        other => other.to_string(),
    };
    Some(Bound::Text(text.into()))
}

/// A JSON array as an array's input text, for `id = ANY(?)`.
pub(super) fn array_literal(json: &Json, of_json: bool, dimensions: usize) -> Option<String> {
    let quote = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    let element = |item: &Json| match Value::from_json(item) {
        Value::Null => Some("NULL".to_owned()),
        Value::Json(inner) if !of_json => array_literal(&inner, false, dimensions.checked_sub(1)?),
        Value::String(text) if !of_json => Some(quote(&text)),
        _ => Some(quote(item.as_str())),
    };
    Some(format!("{{{}}}", json.items()?.iter().map(element).collect::<Option<Vec<_>>>()?.join(",")))
}

impl ToSql for Bound<'_> {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Result<IsNull, Box<dyn Error + Sync + Send>> {
        match self {
            Self::Null => return Ok(IsNull::Yes),
            Self::Text(text) => out.extend_from_slice(text.as_bytes()),
            Self::Bytes(bytes) => out.extend_from_slice(bytes),
        }
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, _: &Type) -> Format {
        if matches!(self, Self::Bytes(_)) { Format::Binary } else { Format::Text }
    }

    to_sql_checked!();
}
