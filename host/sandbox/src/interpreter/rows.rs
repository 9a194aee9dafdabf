//! Rows and parameters as JSON, for a guest that reads that much faster than lists.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, Error, SeqAccess, Visitor};
use serde_json::json;
use serde_json::value::RawValue;
use stepwell_access::sql::{Batch, Cell};
use stepwell_expr::{Value, ValueType};

use super::exact::LARGEST_EXACT;
use crate::RowBatch;

/// `[COLUMNS, LINES, VALUES]`, with the values as a cursor gives them.
pub fn encode(RowBatch { columns, lines, values }: RowBatch) -> String {
    let batch = Batch::from_packed(columns.len(), values).unwrap_or_default();
    let values: Vec<_> = batch.cells().map(to_json).collect();
    serde_json::to_string(&(columns, lines, values)).unwrap_or_default()
}

pub fn decode(columns: Vec<String>, lines: &str, values: &str) -> serde_json::Result<RowBatch> {
    let batch = decode_values(columns.len(), values)?;
    Ok(RowBatch { columns, lines: serde_json::from_str(lines)?, values: batch.into_packed() })
}

pub fn decode_values(width: usize, values: &str) -> serde_json::Result<Batch> {
    serde_json::Deserializer::from_str(values).deserialize_seq(Values(Batch::new(width)))
}

pub fn to_json(cell: Cell) -> serde_json::Value {
    let tagged = |tag: &str, text: &str| json!({"tag": tag, "val": text});
    match cell {
        Cell::Null => serde_json::Value::Null,
        Cell::Bool(flag) => flag.into(),
        Cell::Int32(number) => number.into(),
        Cell::Int64(number) if number.unsigned_abs() <= LARGEST_EXACT => number.into(),
        Cell::Int64(number) => tagged("wide", &number.to_string()),
        Cell::Double(number) if number.is_finite() => number.into(),
        Cell::Double(number) => tagged("double", &number.to_string()),
        Cell::Text(text) => text.into(),
        Cell::Decimal(text) => tagged("decimal", text),
        Cell::DateTime(text) => tagged("datetime", text),
        Cell::Json(text) => tagged("json", text),
        Cell::Bytes(_) => tagged("bytes", &cell.to_value().to_string()),
    }
}

struct Values(Batch);

#[derive(serde::Deserialize)]
struct Tagged<'a> {
    tag: &'a str,
    #[serde(borrow)]
    val: Cow<'a, str>,
}

impl<'a> Visitor<'a> for Values {
    type Value = Batch;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of values")
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut values: A) -> Result<Batch, A::Error> {
        while let Some(raw) = values.next_element::<&RawValue>()? {
            self.push(raw.get()).ok_or_else(|| A::Error::custom("a value cannot be read"))?;
        }
        Ok(self.0)
    }
}

impl Values {
    fn push(&mut self, json: &str) -> Option<()> {
        let batch = &mut self.0;
        match json.as_bytes().first()? {
            b'n' => batch.push(Cell::Null),
            b't' | b'f' => batch.push(Cell::Bool(json == "true")),
            b'"' if !json.contains('\\') => batch.push(Cell::Text(&json[1..json.len() - 1])),
            b'"' => batch.push(Cell::Text(&serde_json::from_str::<String>(json).ok()?)),
            b'{' => {
                let Tagged { tag, val } = serde_json::from_str(json).ok()?;
                match tag {
                    "wide" => batch.push(Cell::Int64(val.parse().ok()?)),
                    "double" => batch.push(Cell::Double(val.parse().ok()?)),
                    "decimal" => batch.push(Cell::Decimal(&val)),
                    "datetime" => batch.push(Cell::DateTime(&val)),
                    "json" => batch.push(Cell::Json(&val)),
                    _ => match Value::parse(ValueType::Bytes, &val).ok()? {
                        Value::Bytes(bytes) => batch.push(Cell::Bytes(&bytes)),
                        _ => return None,
                    },
                }
            }
            _ => batch.push(json.parse().map(Cell::Int64).ok().or_else(|| json.parse().map(Cell::Double).ok())?),
        }
        Some(())
    }
}
