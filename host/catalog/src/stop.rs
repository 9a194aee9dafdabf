//! Requests to stop, left in the catalog by one process and answered by the one that has the run.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use crate::database::params;
use crate::ownership::Ownership;
use crate::rows::{now, number};
use crate::{Catalog, Result, Status};

const LONGEST_WAIT: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(5);

pub(crate) type StopHandler = Box<dyn Fn(Option<&str>) -> bool + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopOutcome {
    Accepted,
    /// No running step has that path.
    NoMatch,
    NotRunning(Status),
    /// The process is alive but silent, perhaps suspended. The request stays for it to find.
    Unanswered,
}

impl Catalog {
    /// Asks the run's process to stop the run, or the step at `path`, and waits for its answer.
    pub fn request_stop(&self, run: u64, path: Option<&str>) -> Result<StopOutcome> {
        if path.is_none() && self.is_shared() && self.stop_work_of(run)? {
            return Ok(StopOutcome::Accepted);
        }
        let (named, run) = (run, self.last_successor(run)?);
        let mut status = self.run(run)?.status;
        if status == Status::Queued {
            let withdraw = "UPDATE run SET status = 'stopped', ended_ms = ?2 WHERE id = ?1 AND status = 'queued'";
            if path.is_some() {
                return Ok(StopOutcome::NoMatch);
            } else if self.database.transaction(|connection| connection.change(withdraw, params![run, now()]))? {
                return Ok(StopOutcome::Accepted);
            }
            status = self.run(run)?.status;
        }
        if status != Status::Running {
            return Ok(StopOutcome::NotRunning(if run == named { status } else { self.run(named)?.status }));
        }
        let insert = "INSERT INTO stop_request (run, path) VALUES (?1, ?2) RETURNING id";
        let request = self.database.transaction(|connection| connection.number(insert, params![run, path]))?;
        let asked = Instant::now();
        let outcome = loop {
            std::thread::sleep(POLL);
            // The status is read first, as a run that obeys may end at once.
            let status = self.run(run)?.status;
            let query = "SELECT matched FROM stop_request WHERE id = ?1";
            let answer = self.database.with(|c| c.first(query, [request], |row| row.get::<Option<bool>>(0)))?;
            match answer.flatten() {
                Some(true) => break StopOutcome::Accepted,
                Some(false) => break StopOutcome::NoMatch,
                None if status != Status::Running => break StopOutcome::NotRunning(status),
                None if asked.elapsed() > LONGEST_WAIT => return Ok(StopOutcome::Unanswered),
                None => {}
            }
        };
        self.database.with(|connection| connection.change("DELETE FROM stop_request WHERE id = ?1", [request]))?;
        Ok(outcome)
    }

    /// The runs, of any process, with a request that is not answered. It waits as long as a write to `run` would.
    pub(crate) fn asked_to_stop(&self, run: &Ownership) -> Result<HashSet<u64>> {
        let query = "SELECT run FROM stop_request WHERE matched IS NULL";
        let runs =
            self.database.with_terms(run.terms(), |connection| connection.all(query, [], |row| number(row, 0)))?;
        Ok(runs.into_iter().collect())
    }

    /// Answers the requests to stop one of this process's runs, or learns from one that the run has been seized.
    pub(crate) fn answer_stops(&self, run: &Ownership, handler: Option<&StopHandler>) -> Result<()> {
        if !self.database.with_terms(run.terms(), |connection| self.liveness.is_alive(connection, run.id))? {
            run.note_seized();
            let clear = "DELETE FROM stop_request WHERE run = ?1";
            return self.database.with_terms(run.terms(), |connection| connection.change(clear, [run.id])).map(drop);
        }
        let Some(handler) = handler else { return Ok(()) };
        let query = "SELECT id, path FROM stop_request WHERE run = ?1 AND matched IS NULL ORDER BY id";
        let requests: Vec<(i64, Option<String>)> =
            self.database.with_terms(run.terms(), |c| c.all(query, [run.id], |row| Ok((row.get(0)?, row.get(1)?))))?;
        for (id, path) in requests {
            let (answer, matched) = ("UPDATE stop_request SET matched = ?2 WHERE id = ?1", handler(path.as_deref()));
            self.database.with_terms(run.terms(), |connection| connection.change(answer, params![id, matched]))?;
        }
        Ok(())
    }
}
