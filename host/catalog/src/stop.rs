//! Requests to stop, left in the catalog by one process and answered by the one that has the run.

use std::time::{Duration, Instant};

use rusqlite::{OptionalExtension, params};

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
        let status = self.run(run)?.status;
        if status != Status::Running {
            return Ok(StopOutcome::NotRunning(status));
        }
        let request: i64 = self.database.transaction(|connection| {
            connection
                .execute("INSERT INTO stop_request (run, path) VALUES (?1, ?2)", params![run.cast_signed(), path])?;
            Ok(connection.last_insert_rowid())
        })?;
        let asked = Instant::now();
        let outcome = loop {
            std::thread::sleep(POLL);
            // The status is read first, as a run that obeys may end at once.
            let status = self.run(run)?.status;
            let answer: Option<Option<bool>> = self.database.with(|connection| {
                let mut select = connection.prepare_cached("SELECT matched FROM stop_request WHERE id = ?1")?;
                select.query_row([request], |row| row.get(0)).optional()
            })?;
            match answer.flatten() {
                Some(true) => break StopOutcome::Accepted,
                Some(false) => break StopOutcome::NoMatch,
                None if status != Status::Running => break StopOutcome::NotRunning(status),
                None if asked.elapsed() > LONGEST_WAIT => return Ok(StopOutcome::Unanswered),
                None => {}
            }
        };
        self.database.with(|connection| connection.execute("DELETE FROM stop_request WHERE id = ?1", [request]))?;
        Ok(outcome)
    }

    pub(crate) fn answer_stops(&self, run: u64, handler: &StopHandler) -> Result<()> {
        let requests: Vec<(i64, Option<String>)> = self.database.with(|connection| {
            connection
                .prepare_cached("SELECT id, path FROM stop_request WHERE run = ?1 AND matched IS NULL ORDER BY id")?
                .query_map([run.cast_signed()], |row| Ok((row.get(0)?, row.get(1)?)))?
                .collect()
        })?;
        for (id, path) in requests {
            let matched = handler(path.as_deref());
            self.database.with(|connection| {
                connection.execute("UPDATE stop_request SET matched = ?2 WHERE id = ?1", params![id, matched])
            })?;
        }
        Ok(())
    }
}
