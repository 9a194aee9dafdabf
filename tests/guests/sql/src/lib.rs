//! Runs each argument as a command on the connection `db`, and says what came of it.

use std::time::Duration;

use stepwell_sdk::bindings::stepwell::dts::sql as raw;
use stepwell_sdk::sql::{Database, Rows};
use stepwell_sdk::{Fault, Result, Value, events};

stepwell_sdk::task!(run);

#[derive(Default)]
struct State {
    /// For the next statement.
    parameters: Vec<Value>,
    held: Vec<Rows>,
}

fn run() -> Result {
    let mut state = State::default();
    for argument in std::env::args().skip(1) {
        let (command, text) = argument.split_once(' ').unwrap_or((&argument, ""));
        if let Err(Fault { code, message }) = obey(command, text, &mut state) {
            events::information(format!("error {code}: {message}"));
        }
    }
    Ok(())
}

fn obey(command: &str, text: &str, state: &mut State) -> Result<(), Fault> {
    let db = Database::named("db");
    if command == "with" {
        state.parameters.push(parse(text));
        return Ok(());
    }
    let parameters = std::mem::take(&mut state.parameters);
    match command {
        "do" => drop(db.execute(text, parameters)?),
        "count" => events::information(format!("changed {}", db.execute(text, parameters)?)),
        "columns" => events::information(db.query(text, parameters)?.columns().join(" | ")),
        "rows" => db.query(text, parameters)?.try_for_each(|row| row.map(|row| say(&row.values())))?,
        "first" => db.query(text, parameters)?.take(1).try_for_each(|row| row.map(|row| say(&row.values())))?,
        "unpacked" => say(&raw::query("db", text, &parameters)?.next()?),
        "hold" => state.held.push(db.query(text, parameters)?),
        "release" => {
            let count = state.held.pop().unwrap().try_fold(0, |count, row| row.map(|_| count + 1))?;
            events::information(format!("read {count}"));
        }
        "every-thousandth" => {
            let (query, statement) = text.split_once(" -> ").unwrap();
            db.query(query, ())?.step_by(1000).try_for_each(|row| db.execute(statement, row?.values()).map(drop))?;
        }
        "typed" => read_typed(&db, text)?,
        // A failure must not pass for a fast run.
        "total" => total(&db, text).unwrap(),
        "insert-many" => db.transaction(|| (0..100_000).try_for_each(|id| db.execute(text, [id]).map(drop))).unwrap(),
        "atomically" => db.transaction(|| db.execute(text, parameters).map(drop))?,
        "begin" => db.begin()?,
        "commit" => db.commit()?,
        "rollback" => db.rollback()?,
        "say" => events::information(text),
        "sleep" => std::thread::sleep(Duration::from_millis(text.parse().unwrap())),
        _ => panic!("no command {command}"),
    }
    Ok(())
}

/// The query gives the columns `id` and `name`.
fn read_typed(db: &Database, text: &str) -> Result<(), Fault> {
    let all: Vec<(i64, Option<String>)> = db.query_as(text, ())?.collect::<Result<_, _>>()?;
    events::information(format!("{all:?} {}", db.query_value::<u32>(text, ())?));
    let row = db.query(text, ())?.next().unwrap()?;
    events::information(format!("{:?} {:?}", row.get::<i32>("ID"), row.text("name")));
    events::information(row.get::<bool>("name").unwrap_err().message);
    row.get::<Value>("nome").map(drop)
}

/// The benchmark's work, which it also does with the driver alone.
fn total(db: &Database, text: &str) -> Result<(), Fault> {
    let (mut rows, mut total) = (0_u64, 0.0);
    for row in db.query_as::<(i64, String, f64, i64)>(text, ())? {
        let (id, name, price, quantity) = row?;
        (rows, total) = (rows + 1, total + (id + quantity) as f64 + std::hint::black_box(name).len() as f64 + price);
    }
    events::information(format!("{rows} rows, {total}"));
    Ok(())
}

/// `TYPE:TEXT`, as `show` writes it.
fn parse(text: &str) -> Value {
    let (kind, text) = text.split_once(':').unwrap_or((text, ""));
    match kind {
        "null" => Value::Null,
        "bool" => Value::Boolean(text.parse().unwrap()),
        "int32" => Value::Int32(text.parse().unwrap()),
        "int64" => Value::Int64(text.parse().unwrap()),
        "double" => Value::Double(text.parse().unwrap()),
        "decimal" => Value::Decimal(text.into()),
        "string" => Value::Text(text.into()),
        "datetime" => Value::Datetime(text.into()),
        "bytes" => Value::Bytes(text.split(',').filter_map(|byte| byte.parse().ok()).collect()),
        "json" => Value::Json(text.into()),
        "long" => Value::Text("x".repeat(text.parse().unwrap())),
        _ => panic!("no type {kind}"),
    }
}

fn show(value: &Value) -> String {
    let text = match value {
        Value::Null => return "null".into(),
        Value::Boolean(flag) => flag.to_string(),
        Value::Int32(number) => number.to_string(),
        Value::Int64(number) => number.to_string(),
        Value::Double(number) => number.to_string(),
        Value::Decimal(text) | Value::Text(text) | Value::Datetime(text) | Value::Json(text) => text.clone(),
        Value::Bytes(bytes) => bytes.iter().map(u8::to_string).collect::<Vec<_>>().join(","),
    };
    format!("{}:{text}", value.type_name())
}

fn say(values: &[Value]) {
    events::information(values.iter().map(show).collect::<Vec<_>>().join(" | "));
}
