//! A source or a transform, by its first argument.
#![expect(clippy::infinite_iter, reason = "the host is to end it")]

use stepwell_sdk::bindings::stepwell::dts::{rows, sql::PackedRows};
use stepwell_sdk::{Decimal, Result, flow, variables};

stepwell_sdk::task!(run);

fn run() -> Result {
    match std::env::args().nth(1).unwrap_or_default().as_str() {
        "pass" => flow::batches().for_each(flow::Batch::pass_on),
        "squares" => {
            let mut out = flow::Writer::new(["n", "square", "half"]);
            (1..=20_000_i64).for_each(|n| out.push((n, n * n, Decimal(format!("{}.{}", n / 2, n % 2 * 5)))));
        }
        "domains" => domains()?,
        "spin" => flow::batches().for_each(|_| std::iter::repeat(()).for_each(std::hint::black_box)),
        "outside" => forge(6, 1 << 32 | 9),
        "invalid" => forge(5, 2),
        _ => {}
    }
    Ok(())
}

fn domains() -> Result {
    let mut seen = 0;
    for batch in flow::batches() {
        let mut out = batch.writer(["domain"]);
        for row in batch.rows() {
            seen += 1;
            match row.text("email")?.and_then(|email| email.split_once('@')) {
                Some((_, domain)) => out.extend(&row, [domain]),
                None => row.reject("email", "it has no @"),
            }
        }
    }
    Ok(variables::set("Seen", seen)?)
}

/// Writes one value by hand, over the text `ab`.
fn forge(kind: u8, slot: u64) {
    let values = PackedRows { kinds: vec![kind], slots: vec![slot], text: "ab".into(), bytes: Vec::new() };
    rows::write(&rows::Batch { columns: vec!["a".into()], lines: Vec::new(), values });
}
