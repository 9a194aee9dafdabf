//! Putting work into the queue.

use super::{NEW_WORK, WORK_CHANNEL, label, notify};
use crate::database::{Connection, Read, params};
use crate::rows::{now, random};
use crate::{Catalog, NewRun, Result};

pub struct NewWork<'a> {
    /// It is stored encrypted, and only until the work ends.
    pub request: &'a [u8],
    /// None holds a comma.
    pub labels: &'a [String],
    /// To be listed as queued at once.
    pub run: Option<&'a NewRun>,
    /// Where to send the work's number whenever there is news of it.
    pub channel: Option<&'a str>,
}

#[derive(Clone, Copy, Debug)]
pub struct Dispatched {
    pub work: u64,
    pub run: Option<u64>,
}

impl Catalog {
    /// The run, the request and the message are committed together. The message has the work's number and the labels.
    pub fn send_work(&self, new: &NewWork) -> Result<Dispatched> {
        let work = random()?.cast_unsigned();
        let (sealed, labels) = (self.seal(&label("request", work), new.request)?, new.labels.join(","));
        let send = "SELECT pgmq.send('stepwell', jsonb_build_object('work', ?1, 'labels', string_to_array(?2, ',')))";
        let insert = "INSERT INTO work (id, message, channel, first_run, run, sealed) VALUES (?1, ?2, ?3, ?4, ?4, ?5)";
        self.on_queue(|connection| {
            // First, so that finding no queue uses up no run's number.
            let message = connection.number(send, params![work, labels])?;
            if let Some(earlier) = new.run.and_then(|run| run.resumed_from) {
                self.refuse_second_resume(connection, earlier)?;
            }
            let run = new.run.map(|run| queue_run(connection, run)).transpose()?;
            connection.change(insert, params![work, message, new.channel, run, sealed])?;
            notify(connection, WORK_CHANNEL, NEW_WORK)?;
            Ok(Dispatched { work, run })
        })
    }
}

/// It gets its request when it begins.
pub(super) fn queue_run(connection: &Connection, run: &NewRun) -> Read<u64> {
    let insert = "INSERT INTO run (package, package_key, status, started_ms, log_level, resumed_from, request)
                  VALUES (?1, ?2, 'queued', ?3, ?4, ?5, '') RETURNING id";
    connection.number(insert, params![run.package, run.package_key, now(), run.log_level.name(), run.resumed_from])
}
