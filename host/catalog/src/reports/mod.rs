//! Questions about many runs at once, each answered from an index.

mod listed;
mod search;
mod totals;

use std::collections::HashSet;

pub use listed::{ListedRun, StartedBy};
pub use search::RunSearch;
pub use totals::OpenRun;

use crate::database::postgres::NOW_MS;
use crate::database::{Connection, Read};
use crate::rows::number;
use crate::{Catalog, Result};

/// The table `lost`: each `earlier` run whose worker was lost, with every `later` one that took over. A job's attempt
/// names only the last.
const LOST: &str = "(WITH RECURSIVE led (earlier, later) AS (
    SELECT run, successor FROM takeover
    UNION ALL SELECT earlier, successor FROM led JOIN takeover ON takeover.run = later)
    SELECT earlier, later FROM led) AS lost";

/// A test for being one of the numbers, and the `?1` that it needs. One statement serves any count of them.
fn among(connection: &Connection, numbers: &[u64]) -> (&'static str, String) {
    let list = numbers.iter().map(|number| number.cast_signed().to_string()).collect::<Vec<_>>().join(",");
    match connection {
        Connection::Sqlite(_) => ("IN (SELECT value FROM json_each(?1))", format!("[{list}]")),
        Connection::Postgres(_) => ("= ANY (CAST(?1 AS BIGINT[]))", format!("{{{list}}}")),
    }
}

impl Catalog {
    /// Of runs that are stored as running, those whose process has died.
    fn dead_among(&self, running: impl Iterator<Item = u64>) -> Result<HashSet<u64>> {
        let running: Vec<u64> = running.collect();
        if running.is_empty() {
            return Ok(HashSet::new());
        }
        self.database.with(|connection| {
            let (suspects, unleased) = match connection {
                Connection::Sqlite(_) => (self.unlocked(connection, running)?, String::new()),
                Connection::Postgres(_) => {
                    let held = format!("SELECT 1 FROM lease WHERE lease.id = run.lease AND expires_ms > {NOW_MS}");
                    (running, format!("AND NOT EXISTS ({held})"))
                }
            };
            // One may have ended properly since it was read.
            let (among, list) = among(connection, &suspects);
            let query = format!("SELECT id FROM run WHERE id {among} AND status = 'running' {unleased}");
            Ok(connection.all(&query, [list], |row| number(row, 0))?.into_iter().collect())
        })
    }

    fn unlocked(&self, connection: &Connection, runs: Vec<u64>) -> Read<Vec<u64>> {
        let unlocked = |run| self.liveness.is_alive(connection, run).map(|alive| (!alive).then_some(run)).transpose();
        runs.into_iter().filter_map(unlocked).collect()
    }
}
