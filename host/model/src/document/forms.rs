//! Keys that take a short and a long form. Serde's untagged enums would lose places and exact errors.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, IgnoredAny, IntoDeserializer, MapAccess, SeqAccess, Visitor,
};

use super::Node;
use crate::Spanned;

/// Keys with values are the long form, and anything else the short one.
#[derive(Debug)]
pub enum Form<Long> {
    Short(Node),
    Long(Box<Long>),
}

/// A list, or its one item alone.
#[derive(Debug)]
pub struct Many<T>(pub Vec<Spanned<T>>);

/// Keys with values, of which those that start with `x-` are the user's own and passed over.
pub struct Extensible<T>(pub T);

enum Shape<Map, List> {
    Scalar(Node),
    Map(Map),
    List(List),
}

struct ShapeVisitor<Map, List>(PhantomData<(Map, List)>);

macro_rules! visit_scalars {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E: Error>(self, scalar: $type) -> Result<Self::Value, E> {
            Node::deserialize(scalar.into_deserializer()).map(Shape::Scalar)
        }
    )*};
}

impl<'de, Map: Deserialize<'de>, List: Deserialize<'de>> Visitor<'de> for ShapeVisitor<Map, List> {
    type Value = Shape<Map, List>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128);
    visit_scalars!(visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Shape::Scalar(Node::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        List::deserialize(SeqAccessDeserializer::new(items)).map(Shape::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
        Map::deserialize(MapAccessDeserializer::new(entries)).map(Shape::Map)
    }
}

impl<'de, Map: Deserialize<'de>, List: Deserialize<'de>> Deserialize<'de> for Shape<Map, List> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(ShapeVisitor(PhantomData))
    }
}

impl<'de, Long: Deserialize<'de>> Deserialize<'de> for Form<Long> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(match Shape::deserialize(input)? {
            Shape::Scalar(node) | Shape::List(node) => Self::Short(node),
            Shape::Map(long) => Self::Long(long),
        })
    }
}

impl<Long> From<Node> for Form<Long> {
    fn from(node: Node) -> Self {
        Self::Short(node)
    }
}

impl<'de, T: Deserialize<'de> + From<Node>> Deserialize<'de> for Many<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let Spanned { value, span } = Spanned::deserialize(input)?;
        Ok(Self(match value {
            Shape::Scalar(node) => vec![Spanned { value: T::from(node), span }],
            Shape::Map(value) => vec![Spanned { value, span }],
            Shape::List(items) => items,
        }))
    }
}

impl<Long: JsonSchema> JsonSchema for Form<Long> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        Long::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [{"not": {"type": "object"}}, generator.subschema_for::<Long>()]})
    }
}

impl<T: JsonSchema> JsonSchema for Many<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let item = generator.subschema_for::<T>();
        json_schema!({"if": {"type": "array"}, "then": {"items": item}, "else": item})
    }
}

impl<T: JsonSchema> JsonSchema for Extensible<T> {
    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = T::json_schema(generator);
        schema.insert("patternProperties".into(), serde_json::json!({"^x-": true}));
        schema
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Extensible<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Keys<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Keys<T> {
            type Value = T;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("keys with values")
            }

            fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(WithoutExtensions(entries)))
            }
        }

        input.deserialize_map(Keys(PhantomData)).map(Self)
    }
}

struct WithoutExtensions<A>(A);

impl<'de, A: MapAccess<'de>> MapAccess<'de> for WithoutExtensions<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, mut seed: K) -> Result<Option<K::Value>, A::Error> {
        loop {
            match self.0.next_key_seed(UnlessExtension(seed))? {
                Some(Err(unused)) => seed = unused,
                key => return Ok(key.and_then(Result::ok)),
            }
            self.0.next_value::<IgnoredAny>()?;
        }
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.0.next_value_seed(seed)
    }
}

/// Reads the key within the library's own call, which gives an unknown key's error its place.
struct UnlessExtension<K>(K);

impl<'de, K: DeserializeSeed<'de>> DeserializeSeed<'de> for UnlessExtension<K> {
    type Value = Result<K::Value, K>;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Self::Value, D::Error> {
        match String::deserialize(input)? {
            key if key.starts_with("x-") => Ok(Err(self.0)),
            key => self.0.deserialize(key.into_deserializer()).map(Ok),
        }
    }
}
