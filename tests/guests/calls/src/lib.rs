//! Repeats one kind of call to the host, for the `calls` benchmark.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{BufRead, BufReader, BufWriter, Write};

use stepwell_sdk::sql::Database;
use stepwell_sdk::{Result, events, http, variables};

stepwell_sdk::task!(run);

fn run() -> Result {
    let count: i64 = std::env::var("COUNT")?.parse()?;
    let db = Database::named("db");
    match &*std::env::var("CASE")? {
        "event" => (0..count).for_each(|at| events::information(format!("row {at}"))),
        "variable" => (0..count).try_for_each(|_| variables::set("X", variables::get::<i64>("X")? + 1))?,
        "line written" => {
            let mut file = BufWriter::new(File::create("/data/lines.txt")?);
            (0..count).try_for_each(|at| writeln!(file, "this is line number {at}"))?;
            file.flush()?;
        }
        "line read" => {
            let lines = BufReader::new(File::open("/data/lines.txt")?).lines();
            lines.take(count as usize).try_for_each(|line| line.map(black_box).map(drop))?;
        }
        "small file" => (0..count).try_for_each(|_| fs::read_to_string("/data/small.txt").map(drop))?,
        "insert" => db.transaction(|| {
            db.execute("DELETE FROM t", ())?;
            (0..count).try_for_each(|at| db.execute("INSERT INTO t VALUES (?, ?)", (at, format!("n{at}"))).map(drop))
        })?,
        "row" => {
            let mut rows = db.query_as::<(i64, String)>("SELECT id, name FROM many LIMIT ?", [count])?;
            rows.try_for_each(|row| row.map(black_box).map(drop))?;
        }
        "lookup" => {
            let lookup = |at| db.query_value::<String>("SELECT name FROM many WHERE id = ?", [at]).map(drop);
            (1..=count).try_for_each(lookup)?;
        }
        "request" => {
            let api = http::connection("api")?;
            (0..count).try_for_each(|_| api.get("a").send()?.error_for_status()?.text().map(drop))?;
        }
        other => Err(format!("there is no case `{other}`"))?,
    }
    Ok(())
}
