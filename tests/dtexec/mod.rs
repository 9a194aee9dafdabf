//! dtexec's command line, and what it shares with `run`: log providers, dumps and signatures.

mod catalog;
mod checkpoints;
mod command_line;
mod dumps;
mod logs;
mod properties;
mod signing;

use crate::support::{Outcome, Test};

/// Runs `stepwell dtexec /File p.yaml ARGS`.
fn dtexec(test: &Test, args: &[&str]) -> Outcome {
    test.stepwell(&[&["dtexec", "/File", "p.yaml"], args].concat())
}

/// The events of the last run, as the catalog has them.
fn recorded(test: &Test) -> Outcome {
    test.stepwell(&["logs", "last", "--json"])
}

/// As Windows saves "Unicode".
fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
}
