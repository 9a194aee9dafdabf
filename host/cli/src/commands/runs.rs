//! `stepwell runs`

use console::{Alignment, measure_text_width, pad_str, style};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::json;
use stepwell_catalog::{Run, RunFilter, Status};

use super::history;
use crate::exit::{Exit, Outcome};
use crate::output::figures::{counted, duration, seconds_between};
use crate::output::text::one_line;
use crate::output::{Live, Stdout, status_style, write_json_lines};

const PAGE: u32 = 500;
const SCREENFUL: u32 = 20;
const WIDEST_NAME: usize = 40;

#[derive(clap::Args)]
pub struct Runs {
    /// Only runs of the package with this name
    #[arg(long, value_name = "NAME")]
    package: Option<String>,
    /// At most so many [default: 20 on a terminal, else all]
    #[arg(short = 'n', long, value_name = "COUNT")]
    limit: Option<u32>,
    /// Only runs older than this one
    #[arg(long, value_name = "RUN")]
    before: Option<u64>,
    /// Print a JSON object for each run
    #[arg(long)]
    json: bool,
}

impl Runs {
    pub fn execute(self) -> Outcome {
        let catalog = history::catalog()?;
        let for_screen = Live::is_possible() && !self.json;
        let mut left = self.limit.unwrap_or(if for_screen { SCREENFUL } else { u32::MAX });
        let mut filter = RunFilter { before: self.before, package: self.package, limit: 0 };
        let (mut stdout, mut table) = (Stdout::default(), None);
        while left > 0 && !stdout.is_closed() {
            filter.limit = left.min(PAGE);
            let runs = catalog.runs(&filter)?;
            let Some(oldest) = runs.last() else { break };
            for run in &runs {
                if self.json {
                    write_json_lines(format!("{}\n", as_json(run)).as_bytes(), &mut stdout);
                } else {
                    table.get_or_insert_with(|| Table::begin(&runs, &mut stdout)).row(run, &mut stdout);
                }
            }
            filter.before = Some(oldest.id);
            left -= runs.len() as u32;
        }
        if for_screen && table.is_none() {
            stdout.line("No runs.");
        } else if for_screen
            && let Some(oldest) = filter.before
            && !catalog.runs(&RunFilter { limit: 1, ..filter })?.is_empty()
        {
            stdout.line(style(format!("There are older runs: add --before {oldest}")).dim().to_string());
        }
        stdout.close()?;
        Ok(Exit::Success)
    }
}

fn as_json(run: &Run) -> serde_json::Value {
    json!({
        "run": run.id,
        "package": run.package,
        "status": run.status.name(),
        "file": run.package_key,
        "started": run.started,
        "ended": run.ended,
        "errors": run.ended.map(|_| run.errors),
        "warnings": run.ended.map(|_| run.warnings),
        "log_level": run.log_level.name(),
        "resumed_from": run.resumed_from,
    })
}

struct Table {
    id_width: usize,
    name_width: usize,
    zone: TimeZone,
}

impl Table {
    /// Prints the heading, with columns as wide as the first page needs.
    fn begin(runs: &[Run], stdout: &mut Stdout) -> Table {
        let widest = |width: fn(&Run) -> usize| runs.iter().map(width).max().unwrap_or(0);
        let table = Table {
            id_width: widest(|run| run.id.to_string().len()).max("RUN".len()),
            name_width: widest(|run| measure_text_width(&one_line(&run.package))).clamp("PACKAGE".len(), WIDEST_NAME),
            zone: TimeZone::system(),
        };
        stdout.line(style(table.line(["RUN", "PACKAGE", "STATUS", "STARTED", "TIME", ""])).bold().to_string());
        table
    }

    fn row(&self, run: &Run, stdout: &mut Stdout) {
        let status = status_style(run.status.name()).apply_to(run.status.name()).to_string();
        let started = run.started.to_zoned_datetime(self.zone.clone()).strftime("%F %T").to_string();
        let end = run.ended.or_else(|| (run.status == Status::Running).then(Timestamp::now));
        let time = end.map(|end| duration(seconds_between(run.started, end))).unwrap_or_default();
        let mut notes = Vec::new();
        notes.extend((run.errors > 0).then(|| counted(run.errors, "error")));
        notes.extend((run.warnings > 0).then(|| counted(run.warnings, "warning")));
        notes.extend(run.resumed_from.map(|earlier| format!("resumes {earlier}")));
        stdout.line(self.line([
            &run.id.to_string(),
            &one_line(&run.package),
            &status,
            &started,
            &time,
            &notes.join(", "),
        ]));
    }

    fn line(&self, [id, package, status, started, time, notes]: [&str; 6]) -> String {
        let package = pad_str(package, self.name_width, Alignment::Left, None);
        let status = pad_str(status, "interrupted".len(), Alignment::Left, None);
        format!("{id:>0$}  {package}  {status}  {started:19}  {time:>7}  {notes}", self.id_width).trim_end().to_owned()
    }
}
