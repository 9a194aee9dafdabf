//! The Rust version of the task in tests/languages/conformance.

use stepwell_sdk::bindings::stepwell::dts::connections::{self, Connection};
use stepwell_sdk::mail::Message;
use stepwell_sdk::sql::Database;
use stepwell_sdk::{Fault, Outcome, Result, Value, events, variables};

stepwell_sdk::task!(run);

const BIG: i64 = 9_007_199_254_740_993;

fn run() -> Result<Outcome> {
    match std::env::args().nth(1).as_deref() {
        Some("failure") => Ok(Outcome::FAILURE),
        Some("exception") => Ok(variables::get::<Value>("Hidden")?.into()),
        _ => Ok(everything()?.into()),
    }
}

fn refused<T>(part: &str, result: Result<T, Fault>) {
    if let Err(fault) = result {
        events::fire_warning(fault.code, part, &fault.message);
    }
}

fn everything() -> Result<i32> {
    for name in "Bool Int32 Int64 Double Decimal String Empty DateTime Bytes Json Null".split(' ') {
        variables::set(&format!("{name}Copy"), variables::get::<Value>(name)?)?;
    }

    events::fire_information(1, "part", "é𝄞");
    events::fire_warning(-2, "", "careful");
    events::fire_error(3, "part", "wrong");
    events::fire_progress("half", 50, Some(5_000_000_000), "part");
    events::fire_progress("all", 100, None, "");
    println!("{} in {}", variables::get::<String>("System::TaskName")?, std::env::var("REGION")?);
    eprintln!("on stderr");
    events::log(if events::should_stop() { "stopping" } else { "going on" });
    let literals = [
        Value::Null,
        true.into(),
        7.into(),
        BIG.into(),
        0.5.into(),
        Value::Decimal("12.50".into()),
        "text".into(),
        Value::Datetime("2027-01-31T18:00:00Z".into()),
        vec![0_u8, 255].into(),
        Value::Json(r#"{"a": [1]}"#.into()),
    ];
    events::fire_custom_event("Literals", "one of each", &literals, "part");

    let db = Database::named("db");
    refused("unlisted", variables::get::<Value>("Hidden"));
    refused("mistyped", variables::set("Int32Copy", "text"));
    refused("unused", stepwell_sdk::http::connection("other"));
    refused("sql", db.execute("DELETE FROM missing", ()));

    db.begin()?;
    let changed = db.execute("INSERT INTO t VALUES (?, ?, ?, ?, ?)", (BIG, 0.5, "é", vec![0_u8, 255], Value::Null))?;
    events::log(format!("{changed} changed"));
    db.commit()?;
    db.begin()?;
    db.execute("DELETE FROM t", ())?;
    db.rollback()?;
    for row in db.query("SELECT * FROM t WHERE x = ?", [0.5])? {
        let row = row?;
        events::custom("Row", row.columns().join(","), &row.values());
    }

    if let Connection::Folder(path) = connections::get("data").map_err(Fault::from)? {
        std::fs::write("/data/out.txt", std::fs::read(format!("{path}/in.txt"))?)?;
    }
    let mail = Message::new("etl@example.com", "Café").to("a@example.com").to("b@example.com").cc("c@example.com");
    mail.body("Done.").attach("a.txt", "hello").send("relay")?;
    Ok(42)
}
