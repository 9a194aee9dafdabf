//! A small world of variables and columns, and tables of cases.

use proptest::test_runner::{Config, RngSeed};
use stepwell_expr::{Assignment, ExprError, Expression, Names, Slots, Type, Value, ValueType};

/// Name, type and text; `null` is null.
const VARIABLES: [(&str, ValueType, &str); 12] = [
    ("n", ValueType::Int64, "3"),
    ("zero", ValueType::Int64, "0"),
    ("big", ValueType::Int64, "9007199254740993"),
    ("small", ValueType::Int32, "7"),
    ("ratio", ValueType::Double, "0.25"),
    ("price", ValueType::Decimal, "19.90"),
    ("word", ValueType::String, "naïve"),
    ("yes", ValueType::Bool, "true"),
    ("when", ValueType::DateTime, "2024-02-29T23:30:00.123456789+05:30"),
    ("blob", ValueType::Bytes, "AQI="),
    ("doc", ValueType::Json, "[1]"),
    ("nothing", ValueType::Int64, "null"),
];

/// Every column arrives as text, whatever its type.
const COLUMNS: [(&str, Type, &str); 4] = [
    ("qty", Type::WStr, "12"),
    ("unit price", Type::Numeric, "1.50"),
    ("order.id", Type::I4, "x9"),
    ("dt_opened", Type::DbTime, "08:15:00"),
];

pub struct World;

impl Names for World {
    fn variable(&mut self, namespace: Option<&str>, name: &str) -> Result<(usize, ValueType), String> {
        let slot = VARIABLES.iter().position(|it| it.0 == name && namespace.is_none_or(|space| space == "User"));
        slot.map(|slot| (slot, VARIABLES[slot].1)).ok_or_else(|| format!("no variable {name}"))
    }

    fn column(&mut self, name: &str) -> Result<(usize, Type), String> {
        let index = COLUMNS.iter().position(|it| it.0 == name).ok_or_else(|| format!("no column {name}"))?;
        Ok((VARIABLES.len() + index, COLUMNS[index].1))
    }
}

impl Slots for World {
    fn get(&self, slot: usize) -> Result<Value, String> {
        Ok(match VARIABLES.get(slot) {
            Some((_, _, "null")) => Value::Null,
            Some((_, ty, text)) => Value::parse(*ty, text).unwrap(),
            None => COLUMNS[slot - VARIABLES.len()].2.into(),
        })
    }

    fn max_value_size(&self) -> usize {
        1 << 20
    }
}

pub fn evaluate(text: &str) -> Result<Value, ExprError> {
    Expression::compile(text, &mut World)?.evaluate(&World)
}

pub fn assign(text: &str) -> Result<Value, ExprError> {
    Assignment::compile(text, &mut World)?.value.evaluate(&World)
}

/// Each line is `expression => outcome`: a value and its type, `rejected: words` or `fails: words`.
#[track_caller]
pub fn check(table: &str) {
    let mut wrong = Vec::new();
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (text, expected) = line.split_once(" => ").unwrap();
        let found = match Expression::compile(text, &mut World).map(|it| (it.evaluate(&World), it.result_type())) {
            Ok((Ok(Value::String(text)), ty)) => format!("{text:?} {ty}"),
            Ok((Ok(value), ty)) => format!("{value} {ty}"),
            Ok((Err(error), _)) => format!("fails: {error}"),
            Err(error) => format!("rejected: {error}"),
        };
        let matches = match expected.split_once(": ") {
            Some((stage @ ("fails" | "rejected"), words)) => found.starts_with(stage) && found.contains(words),
            _ => found == expected,
        };
        if !matches {
            wrong.push(format!("{line}\n    but got {found}"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Config::default() }
}
