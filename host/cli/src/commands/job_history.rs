//! `stepwell job list` and `stepwell job history`

use jiff::Timestamp;
use serde_json::{Value, json};
use stepwell_agent::Job;
use stepwell_catalog::{Attempt, Catalog, JobRun, JobRunFilter, Notification};
use stepwell_model::Diagnostic;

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
        let (before, limit) = self.run.map_or((self.before, self.limit), |run| (run.checked_add(1), 1));
        let mut runs = catalog.job_runs(&JobRunFilter { job: self.name.clone(), before, limit })?;
        runs.retain(|run| self.run.is_none_or(|wanted| run.id == wanted));
        match (runs.is_empty(), self.run, &self.name) {
            (true, Some(run), _) => return Err(Diagnostic::new(format!("there is no job run {run}")).into()),
            (true, None, Some(name)) if self.before.is_none() => drop(catalog.job(name)?),
            _ => {}
        }
        let in_full = self.listing.json || self.run.is_some();
        let rows = runs.iter().map(|run| if in_full { with_steps(run, &catalog) } else { Ok(of_run(run)) });
        let rows = rows.collect::<Result<Vec<_>, _>>()?;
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
    let runner = launch::runner()?;
    let (catalog, now, mut rows) = (runner.catalog()?, Timestamp::now(), Vec::new());
    for state in catalog.jobs()? {
        // One that cannot be read is still listed, so that it can be mended or removed.
        let job = Job::stored(&runner, &state.name, None).ok().map(|(job, _)| job);
        let next = job.as_ref().filter(|_| state.enabled).and_then(|job| job.schedules(&runner).ok()?.next(now));
        let last = catalog.latest_job_run(&state.name)?;
        let (description, owner, category) =
            job.map(|job| (job.description, job.owner, job.category)).unwrap_or_default();
        rows.push(json!({
            "job": state.name,
            "version": state.version,
            "enabled": state.enabled,
            "next": next.map(|next| next.timestamp()),
            "status": last.map(|last| last.status.name()),
            "proxies": catalog.bound_proxies(&state.name)?,
            "description": description,
            "owner": owner,
            "category": category,
        }));
    }
    listing.print(&["job", "version", "enabled", "next", "status", "proxies"], rows)
}

fn time(started: Timestamp, ended: Option<Timestamp>) -> Option<String> {
    ended.filter(|ended| *ended > started).map(|ended| duration(seconds_between(started, ended)))
}

fn of_run(run: &JobRun) -> Value {
    json!({
        "job_run": run.id,
        "job": run.job,
        "version": run.version,
        "status": run.status.name(),
        "cause": run.cause,
        "due": run.due,
        "started": run.started,
        "ended": run.ended,
        "time": time(run.started, run.ended),
        "message": run.message,
    })
}

fn with_steps(run: &JobRun, catalog: &Catalog) -> stepwell_catalog::Result<Value> {
    let of_attempt = |Attempt { step, target, attempt, status, run, started, ended, message, .. }| {
        json!({
            "step": step,
            "target": target.as_ref().map(|target| &target.name),
            "internal_execution_id": target.as_ref().map(|target| &target.execution_id),
            "attempt": attempt,
            "status": status.name(),
            "run": run,
            "started": started,
            "ended": ended,
            "time": time(started, ended),
            "message": message,
        })
    };
    let of_notification = |Notification { operator, channel, status, attempts, message, .. }| json!({"operator": operator, "channel": channel, "status": status.name(), "attempts": attempts, "message": message});
    let mut row = of_run(run);
    row["steps"] = catalog.attempts(run)?.into_iter().map(of_attempt).collect();
    row["notifications"] = catalog.notifications(run.id)?.into_iter().map(of_notification).collect();
    Ok(row)
}
