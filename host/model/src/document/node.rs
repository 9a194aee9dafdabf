//! YAML whose meaning depends on where it stands: a value of any type, or a setting that may be an expression.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use stepwell_expr::{Json, Value, ValueType};

use super::{Name, Names};
use crate::plan::Settable;
use crate::{Diagnostic, Source, Spanned};

#[derive(Clone, Debug, Default)]
pub enum Node {
    #[default]
    Null,
    Bool(bool),
    Integer(i64),
    /// A whole number beyond 64 bits; its digits are in the source.
    Huge,
    Float(f64),
    Text(String),
    List(Vec<Spanned<Node>>),
    Map(Box<Names<Spanned<Node>>>),
}

impl Spanned<Node> {
    /// A scalar as it was typed: `1.10` stays `1.10`.
    pub fn text(&self, source: &Source) -> Option<Name> {
        match &self.value {
            Node::Text(text) => Some(self.with(text.clone())),
            Node::Null | Node::List(_) | Node::Map(_) => None,
            _ => Some(self.with(source.raw(self.span).to_owned())),
        }
    }

    /// What stands under `key`, if that is the only key.
    pub fn only(&self, key: &str) -> Option<&Self> {
        match &self.value {
            Node::Map(map) if map.len() == 1 => map.first().filter(|(name, _)| name.value == key).map(|entry| entry.1),
            _ => None,
        }
    }

    /// The value, of the given type or else of the type that its spelling suggests.
    pub fn to_value(&self, wanted: Option<ValueType>, source: &Source) -> Result<Value, Diagnostic> {
        source.check_backslashes(self.span)?;
        let wanted = match (&self.value, wanted) {
            (Node::Null, _) => return Ok(Value::Null),
            (_, Some(wanted)) => wanted,
            (Node::Bool(_), None) => ValueType::Bool,
            (Node::Integer(_), None) => ValueType::Int64,
            (Node::Huge, None) => ValueType::Decimal,
            (Node::Float(_), None) => match self.padded_integer(source).map(i64::try_from) {
                Some(Ok(_)) => ValueType::Int64,
                Some(Err(_)) => ValueType::Decimal,
                None => ValueType::Double,
            },
            (Node::Text(_), None) => ValueType::String,
            (Node::List(_) | Node::Map(_), None) => ValueType::Json,
        };
        let value = match (&self.value, wanted, self.text(source)) {
            (_, ValueType::Json, _) => {
                let mut text = String::new();
                self.write_json(source, &mut text);
                text.parse::<Json>().map(Value::Json).map_err(|error| error.to_string())
            }
            (Node::Integer(number), ValueType::Int32 | ValueType::Int64, _) => {
                Value::Int64(*number).convert(wanted).map_err(|error| error.to_string())
            }
            // Programs that know only one kind of number write 12 as 12.0.
            (Node::Float(_), ValueType::Int32 | ValueType::Int64, Some(text))
                if let Ok(whole) = Value::parse(ValueType::Decimal, &text).and_then(|exact| exact.convert(wanted)) =>
            {
                Ok(whole)
            }
            (_, _, Some(text)) => Value::parse(wanted, &text).map_err(|error| error.to_string()),
            (_, _, None) => Err(format!("expected one value of type {wanted}")),
        };
        value.map_err(|message| source.error(self, message))
    }

    /// YAML 1.2 takes `007` for a whole number, but the library hands it over as a float.
    fn padded_integer(&self, source: &Source) -> Option<i128> {
        source.raw(self.span).parse().ok()
    }

    fn write_json(&self, source: &Source, output: &mut String) {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let raw = source.raw(self.span);
        match &self.value {
            Node::Null => output.push_str("null"),
            Node::Bool(flag) => output.push_str(&flag.to_string()),
            Node::Integer(number) => output.push_str(&number.to_string()),
            Node::Float(_) if let Some(number) = self.padded_integer(source) => output.push_str(&number.to_string()),
            // Digits that JSON can take as they stand lose nothing on the way to a decimal.
            Node::Float(number) if raw.parse::<Json>().is_err() => output.push_str(&format!("{number:?}")),
            Node::Float(_) | Node::Huge => output.push_str(raw),
            Node::Text(text) => output.push_str(&quoted(text)),
            Node::List(items) => {
                output.push('[');
                for (index, item) in items.iter().enumerate() {
                    output.push_str(if index == 0 { "" } else { "," });
                    item.write_json(source, output);
                }
                output.push(']');
            }
            Node::Map(entries) => {
                output.push('{');
                for (index, (key, item)) in entries.iter().enumerate() {
                    output.extend([if index == 0 { "" } else { "," }, &quoted(key), ":"]);
                    item.write_json(source, output);
                }
                output.push('}');
            }
        }
    }
}

struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Node, E> {
        Ok(Node::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Node, E> {
        Ok(Node::Integer(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Node, E> {
        Ok(number.try_into().map_or(Node::Huge, Node::Integer))
    }

    fn visit_i128<E>(self, _: i128) -> Result<Node, E> {
        Ok(Node::Huge)
    }

    fn visit_u128<E>(self, _: u128) -> Result<Node, E> {
        Ok(Node::Huge)
    }

    fn visit_f64<E>(self, number: f64) -> Result<Node, E> {
        Ok(Node::Float(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Node, A::Error> {
        Deserialize::deserialize(serde::de::value::SeqAccessDeserializer::new(items)).map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Node, A::Error> {
        Deserialize::deserialize(serde::de::value::MapAccessDeserializer::new(entries)).map(Node::Map)
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(NodeVisitor)
    }
}

impl JsonSchema for Node {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Value".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        true.into()
    }
}

/// A `T`, or `{expr: ...}`. Boxed, since a step has many settings and uses few.
#[derive(Debug, serde::Deserialize)]
#[serde(transparent, bound = "")]
pub struct Written<T> {
    pub node: Box<Spanned<Node>>,
    #[serde(skip)]
    meaning: PhantomData<T>,
}

/// An expression, with or without `{expr: ...}` around it.
pub type Formula = Written<String>;

impl<T: Settable> JsonSchema for Written<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Setting".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let computed = json_schema!({
            "type": "object",
            "properties": {"expr": {"type": "string", "description": "Evaluated each time that the step is about to run."}},
            "required": ["expr"],
            "additionalProperties": false,
        });
        json_schema!({"anyOf": [T::schema(), computed]})
    }
}
