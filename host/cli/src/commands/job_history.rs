//! `stepwell job list` and `stepwell job history`

use serde_json::{Value, json};
use stepwell_model::Diagnostic;
use stepwell_server::views::{self, JobQuery, JobRunQuery};

use super::listing::{Listing, table};
use super::{history, launch};
use crate::exit::{Exit, Outcome};
use crate::output::Stdout;
use crate::output::figures::{duration, seconds_between};

const COLUMNS: [&str; 8] = ["job_run", "job", "version", "status", "cause", "started", "time", "message"];

#[derive(clap::Args)]
pub struct History {
    /// Only runs of this job
    name: Option<String>,
    /// Only this job run, with its steps, targets and notifications
    #[arg(long, value_name = "JOB_RUN", conflicts_with_all = ["limit", "before"])]
    run: Option<u64>,
    /// At most so many
    #[arg(short = 'n', long, value_name = "COUNT", default_value_t = 20)]
    limit: u32,
    /// Only runs older than this one
    #[arg(long, value_name = "JOB_RUN")]
    before: Option<u64>,
    #[command(flatten)]
    listing: Listing,
}

impl History {
    pub fn execute(self) -> Outcome {
        let catalog = history::catalog()?;
        let in_full = |id| -> anyhow::Result<Value> {
            let found =
                views::job_run(&catalog, id)?.ok_or_else(|| Diagnostic::new(format!("there is no job run {id}")))?;
            if let Some(name) = self.name.as_ref().filter(|name| **name != found.about.job) {
                anyhow::bail!("there is no job run {id} of `{name}`");
            }
            let mut row = timed(json!(found));
            row["steps"] = found.steps.iter().map(|attempt| timed(json!(attempt))).collect();
            Ok(row)
        };
        let rows = match self.run {
            Some(id) => vec![in_full(id)?],
            None => {
                let query = JobRunQuery { job: self.name.clone(), before: self.before, limit: Some(self.limit) };
                let runs = views::job_runs(&catalog, &query)?.job_runs.into_iter();
                let rows = runs.map(|run| if self.listing.json { in_full(run.job_run) } else { Ok(timed(json!(run))) });
                rows.collect::<Result<_, _>>()?
            }
        };
        let ([row], Some(_), false) = (&rows[..], self.run, self.listing.json) else {
            return self.listing.print(&COLUMNS, rows);
        };
        let mut stdout = Stdout::default();
        table(&COLUMNS, [row.clone()], &mut stdout);
        let parts: [(_, &[_]); 2] = [
            ("steps", &["step", "target", "attempt", "status", "run", "started", "time", "message"]),
            ("notifications", &["operator", "channel", "status", "attempts", "message"]),
        ];
        for (part, columns) in parts {
            if let Some(rows) = row[part].as_array().filter(|rows| !rows.is_empty()) {
                stdout.line("");
                table(columns, rows.iter().cloned(), &mut stdout);
            }
        }
        stdout.close()?;
        Ok(Exit::Success)
    }
}

pub fn list(listing: &Listing) -> Outcome {
    let rows = views::jobs(&launch::runner()?, &JobQuery::default())?.jobs.into_iter().map(|job| json!(job));
    listing.print(&["job", "version", "enabled", "next", "status", "proxies"], rows)
}

/// Adds how long it took, for people.
fn timed(mut row: Value) -> Value {
    let moment = |key: &str| row[key].as_str()?.parse::<jiff::Timestamp>().ok();
    let span = moment("started").zip(moment("ended")).filter(|(started, ended)| ended > started);
    row["time"] = span.map(|(started, ended)| duration(seconds_between(started, ended))).into();
    row
}
