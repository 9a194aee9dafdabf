//! A task on the Rust SDK.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use stepwell_sdk::{
    DateTime, Decimal, Fault, Json, Outcome, Progress, ProgressIterator, Result, Value, events, variables,
};

stepwell_sdk::task!(run);

fn run() -> Result<Outcome> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args[0].as_str() {
        "nothing" => {}
        "events" => fire_each_event(),
        "variables" => change_each_type()?,
        "mistakes" => make_mistakes(),
        "value" => return Ok(7.into()),
        "bad-value" => return Ok(Decimal("seven".into()).into()),
        "failure" => return Ok(Outcome::FAILURE),
        "question-mark" => drop(args[1].parse::<i32>()?),
        "fault" => Err(Fault { code: 547, message: "no such customer".into() })?,
        "panic" => panic!("row {} is short\nby two columns", args.len()),
        "tenths" => (0..1000).progress("Reading").every_percent(10).for_each(drop),
        "unknown-length" => "a\nb\nc".lines().progress("Reading").for_each(drop),
        "bytes" => {
            let mut progress = Progress::new("Copying", Some(1000));
            [250, 1, 749].into_iter().for_each(|bytes| progress.advance(bytes));
            progress.finish();
        }
        "count-runs" => {
            static RUNS: AtomicU32 = AtomicU32::new(0);
            events::information(RUNS.fetch_add(1, Ordering::Relaxed));
        }
        "tidy" => {
            events::should_stop();
            events::information("waiting");
            while !events::should_stop() {
                std::thread::sleep(Duration::from_millis(5));
            }
            events::information("tidied up");
        }
        "huge-events" => {
            let text = "x".repeat(args[1].parse()?);
            loop {
                events::fire_information(0, "", &text);
            }
        }
        "many-events" => {
            (0..args[1].parse()?).for_each(|row: u32| events::information(format!("row {row} was loaded")))
        }
        "error-after-refusal" => Vec::<u8>::new().try_reserve(1 << 30)?,
        other => Err(format!("no behaviour `{other}`"))?,
    }
    Ok(Outcome::SUCCESS)
}

fn fire_each_event() {
    println!("one");
    events::fire_information(2, "Reader", "two");
    eprintln!("three");
    events::warning("four");
    events::error("five");
    events::fire_progress("six", 50, Some(6), "");
    events::custom("Seven", "seven", &[7.into(), "vii".into()]);
    events::log("eight");
    print!("nine");
    std::io::Write::flush(&mut std::io::stdout()).unwrap();
}

fn change_each_type() -> Result {
    variables::set("Flag", !variables::get::<bool>("Flag")?)?;
    variables::set("Small", variables::get::<usize>("Small")? + 1)?;
    variables::set("Big", variables::get::<i64>("Big")? + 1)?;
    variables::set("Real", variables::get::<f64>("Real")? * 2.0)?;
    variables::set("Text", variables::get::<String>("$Package::Region")? + "é")?;
    variables::set("Money", Decimal(format!("-{}", variables::get::<Decimal>("Money")?)))?;
    variables::set("When", DateTime(format!("{}+01:00", variables::get::<DateTime>("When")?)))?;
    variables::set("List", Json(format!("[{}, 2]", variables::get::<Json>("List")?)))?;
    variables::set("Blob", variables::get::<Option<Vec<u8>>>("Blob")?.unwrap_or(b"hi".to_vec()))?;
    variables::set("Gone", Value::Null)?;
    Ok(())
}

fn make_mistakes() {
    let faults = [
        variables::get::<i64>("Hidden").err(),
        variables::get::<String>("Big").err(),
        variables::get::<i32>("Big").err(),
        variables::set("Big", "text").err(),
        variables::set("Big", Json("{".into())).err(),
    ];
    faults.into_iter().for_each(|fault| events::information(fault.expect("the call should fail")));
}
