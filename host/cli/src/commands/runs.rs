//! `stepwell runs`

use console::{Alignment, measure_text_width, pad_str, style};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use stepwell_catalog::Status;
use stepwell_history::{RunPage, RunQuery, RunSummary, parse_status, parse_time};

use super::history;
use crate::exit::{Exit, Outcome};
use crate::output::figures::{counted, duration};
use crate::output::text::one_line;
use crate::output::{Live, Stdout, status_style, write_json_lines};

const SCREENFUL: u32 = 20;
const WIDEST_NAME: usize = 40;

#[derive(clap::Args)]
pub struct Runs {
    /// Only runs of the package with this name
    #[arg(long, value_name = "NAME")]
    package: Option<String>,
    /// Only runs with one of these: queued, running, success, failure, stopped, interrupted
    #[arg(long, value_name = "STATUS", value_delimiter = ',', value_parser = parse_status)]
    status: Vec<Status>,
    /// Only runs whose package has this in its name or its file, in any case
    #[arg(long, value_name = "TEXT")]
    text: Option<String>,
    /// Only runs that started at this time or later: 2026-03-01, 2026-03-01T08:00Z, or 2h for two hours ago
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    since: Option<Timestamp>,
    /// Only runs that started before this time
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    until: Option<Timestamp>,
    /// Only runs that this job started
    #[arg(long, value_name = "NAME")]
    job: Option<String>,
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
        let Runs { package, status, text, since, until, job, before, .. } = self;
        let mut query = RunQuery { status, package, text, since, until, job, before, limit: None };
        let (mut stdout, mut table) = (Stdout::default(), None);
        while left > 0 && !stdout.is_closed() {
            query.limit = Some(left.min(RunQuery::MOST));
            let RunPage { runs, next } = stepwell_history::runs(&catalog, &query)?;
            for run in &runs {
                if self.json {
                    write_json_lines(format!("{}\n", serde_json::to_string(run)?).as_bytes(), &mut stdout);
                } else {
                    table.get_or_insert_with(|| Table::begin(&runs, &mut stdout)).row(run, &mut stdout);
                }
            }
            query.before = next;
            left = if next.is_some() { left - runs.len() as u32 } else { 0 };
        }
        if for_screen && table.is_none() {
            stdout.line("No runs.");
        } else if for_screen && let Some(oldest) = query.before {
            stdout.line(style(format!("There are older runs: add --before {oldest}")).dim().to_string());
        }
        stdout.close()?;
        Ok(Exit::Success)
    }
}

struct Table {
    id_width: usize,
    name_width: usize,
    zone: TimeZone,
}

impl Table {
    /// Prints the heading, with columns as wide as the first page needs.
    fn begin(runs: &[RunSummary], stdout: &mut Stdout) -> Table {
        let widest = |width: fn(&RunSummary) -> usize| runs.iter().map(width).max().unwrap_or(0);
        let table = Table {
            id_width: widest(|run| run.run.to_string().len()).max("RUN".len()),
            name_width: widest(|run| measure_text_width(&one_line(&run.package))).clamp("PACKAGE".len(), WIDEST_NAME),
            zone: TimeZone::system(),
        };
        stdout.line(style(table.line(["RUN", "PACKAGE", "STATUS", "STARTED", "TIME", ""])).bold().to_string());
        table
    }

    fn row(&self, run: &RunSummary, stdout: &mut Stdout) {
        let status = status_style(run.status.name()).apply_to(run.status.name()).to_string();
        let started = run.started.to_zoned_datetime(self.zone.clone()).strftime("%F %T").to_string();
        let time = run.seconds().map(duration).unwrap_or_default();
        let mut notes = Vec::new();
        notes.extend(run.errors.filter(|errors| *errors > 0).map(|errors| counted(errors, "error")));
        notes.extend(run.warnings.filter(|warnings| *warnings > 0).map(|warnings| counted(warnings, "warning")));
        notes.extend(run.resumed_from.map(|earlier| format!("resumes {earlier}")));
        notes.extend(run.job.as_ref().map(|job| format!("job {}", one_line(&job.name))));
        stdout.line(self.line([
            &run.run.to_string(),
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
