//! Runs with their links to jobs and to each other.

use std::collections::HashMap;

use super::{LOST, among};
use crate::database::{Read, Row};
use crate::rows::{number, optional};
use crate::run::{COLUMNS, read};
use crate::{Catalog, Result, Run, Status};

pub struct ListedRun {
    pub run: Run,
    /// The latest that resumed it.
    pub resumed_by: Option<u64>,
    pub job: Option<StartedBy>,
}

pub struct StartedBy {
    pub job: String,
    pub job_run: u64,
    pub step: String,
    pub target: Option<String>,
}

impl Catalog {
    /// In the order given, less those that do not exist.
    pub fn listed_runs(&self, ids: &[u64]) -> Result<Vec<ListedRun>> {
        let (runs, jobs) = self.database.with(|connection| {
            let (among, list) = among(connection, ids);
            let runs = format!(
                "SELECT {COLUMNS}, (SELECT max(later.id) FROM run AS later WHERE later.resumed_from = run.id)
                 FROM run WHERE id {among}"
            );
            let jobs = format!(
                "SELECT run, job, job_run, step, target FROM job_attempt JOIN job_run ON job_run.id = job_attempt.job_run
                 WHERE run IS NOT NULL AND run {among} ORDER BY job_attempt.id"
            );
            let last = COLUMNS.split(',').count();
            let runs = connection.all(&runs, [&list], |row| Ok((read(row)?, optional(number, row, last)?)))?;
            let mut jobs = connection.all(&jobs, [&list], started_by)?;
            if self.is_shared() && runs.iter().any(|(run, by)| run.status == Status::Interrupted && by.is_some()) {
                let lost = format!(
                    "SELECT earlier, job, job_run, step, target FROM {LOST} JOIN job_attempt ON job_attempt.run = later
                     JOIN job_run ON job_run.id = job_attempt.job_run WHERE earlier {among}"
                );
                jobs.extend(connection.all(&lost, [&list], started_by)?);
            }
            Ok((runs, jobs))
        })?;
        let dead =
            self.dead_among(runs.iter().filter(|(run, _)| run.status == Status::Running).map(|(run, _)| run.id))?;
        let mut runs: HashMap<u64, _> = runs.into_iter().map(|found| (found.0.id, found)).collect();
        let mut jobs: HashMap<u64, StartedBy> = jobs.into_iter().collect();
        let listed = |id: &u64| {
            let (run, resumed_by) = runs.remove(id)?;
            let status = if dead.contains(id) { Status::Interrupted } else { run.status };
            Some(ListedRun { run: Run { status, ..run }, resumed_by, job: jobs.remove(id) })
        };
        Ok(ids.iter().filter_map(listed).collect())
    }
}

fn started_by(row: &Row) -> Read<(u64, StartedBy)> {
    Ok((
        number(row, 0)?,
        StartedBy { job: row.get(1)?, job_run: number(row, 2)?, step: row.get(3)?, target: row.get(4)? },
    ))
}
