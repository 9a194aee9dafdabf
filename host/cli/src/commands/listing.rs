//! Lists from the catalog: aligned columns for people, or a JSON object for each row.

use console::{Alignment, measure_text_width, pad_str, style};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::Value;

use crate::exit::{Exit, Outcome};
use crate::output::text::one_line;
use crate::output::{Stdout, write_json_lines};

#[derive(clap::Args)]
pub struct Listing {
    /// Print a JSON object for each line
    #[arg(long)]
    pub json: bool,
}

impl Listing {
    /// `columns` are the keys that people see; JSON has all.
    pub fn print(&self, columns: &[&str], rows: impl IntoIterator<Item = Value>) -> Outcome {
        let mut stdout = Stdout::default();
        if self.json {
            rows.into_iter().for_each(|row| write_json_lines(format!("{row}\n").as_bytes(), &mut stdout));
        } else {
            table(columns, rows, &mut stdout);
        }
        stdout.close()?;
        Ok(Exit::Success)
    }
}

pub fn table(columns: &[&str], rows: impl IntoIterator<Item = Value>, stdout: &mut Stdout) {
    let cells = |row: Value| columns.iter().map(|key| cell(key, &row[key])).collect::<Vec<_>>();
    let heading = columns.iter().map(|key| style(key.replace('_', " ").to_uppercase()).bold().to_string()).collect();
    let lines: Vec<Vec<String>> = std::iter::once(heading).chain(rows.into_iter().map(cells)).collect();
    let width = |at: usize| lines.iter().map(|line| measure_text_width(&line[at])).max().unwrap_or(0);
    let widths: Vec<usize> = (0..columns.len()).map(width).collect();
    for line in lines.iter().filter(|_| lines.len() > 1) {
        let padded = line.iter().zip(&widths).map(|(cell, width)| pad_str(cell, *width, Alignment::Left, None));
        stdout.line(padded.collect::<Vec<_>>().join("  ").trim_end());
    }
}

fn cell(key: &str, value: &Value) -> String {
    let is_time = ["started", "applied", "deployed", "next", "created", "expires", "seen"].contains(&key);
    match value {
        Value::Null => String::new(),
        Value::Bool(flag) => if *flag { "yes" } else { "no" }.into(),
        Value::Array(items) => items.iter().map(|item| cell(key, item)).collect::<Vec<_>>().join(", "),
        Value::String(text) => match text.parse::<Timestamp>() {
            Ok(time) if is_time => time.to_zoned_datetime(TimeZone::system()).strftime("%F %T").to_string(),
            _ if key == "status" => crate::output::status_style(text).apply_to(text).to_string(),
            _ => one_line(text).into_owned(),
        },
        other => other.to_string(),
    }
}
