//! How a process shows that it lives, on PostgreSQL: by a row that expires unless it is renewed.
//!
//! A lease that has lapsed never holds again, so its runs stay interrupted. The process takes a new one.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;

use crate::database::postgres::{NOW_MS, Terms};
use crate::database::{Database, params};
use crate::liveness::{Alive, LeaseFiles};
use crate::{Result, rows};

const GOOD_FOR: Duration = Duration::from_secs(12);
/// A process gives up a little before others may take its runs.
const TRUSTED_FOR: Duration = Duration::from_secs(11);
const RENEW_EVERY: Duration = Duration::from_secs(2);
/// After an outage, how long the other processes may need to take their new leases too.
const TO_SETTLE: Duration = Duration::from_secs(8);
const RECEIPTS_KEPT: Duration = Duration::from_secs(3600);

pub(crate) struct Lease {
    pub(crate) id: i64,
    /// By [`clock`]. `None` once it has lapsed.
    until: Mutex<Option<Duration>>,
    settled_at: Duration,
    _file: Option<Alive>,
}

impl Lease {
    pub(crate) fn holds(&self) -> bool {
        let mut until = self.until.lock();
        until.take_if(|until| clock() >= *until);
        until.is_some()
    }

    /// False for a while if it replaces one that lapsed, since whatever cut this process off may have cut off others.
    pub(crate) fn is_settled(&self) -> bool {
        clock() >= self.settled_at
    }
}

/// Waits for the server for as long as the lease holds, if there is one.
pub(crate) fn while_held(lease: Option<&Lease>) -> Terms<'_> {
    Terms { answer: Duration::from_secs(20), retry: Duration::from_secs(120), lease }
}

/// This process's lease, taken when it is first needed.
pub(crate) struct Leases {
    database: Arc<Database>,
    files: LeaseFiles,
    current: Mutex<Option<Arc<Lease>>>,
    /// This process's agents, and whether each serves. They move to each new lease.
    pub(crate) agents: Mutex<BTreeMap<i64, bool>>,
}

impl Leases {
    pub(crate) fn new(database: Arc<Database>, folder: PathBuf) -> Result<Arc<Leases>> {
        let leases =
            Leases { database, files: LeaseFiles::new(folder)?, current: Mutex::default(), agents: Mutex::default() };
        leases.end_those_of_the_dead(&leases.database);
        Ok(Arc::new(leases))
    }

    pub(crate) fn current(self: &Arc<Self>) -> Result<Arc<Lease>> {
        self.database.waiting(|| {
            let mut current = self.current.lock();
            match current.as_ref().filter(|lease| lease.holds()) {
                Some(lease) => Ok(lease.clone()),
                None => {
                    let to_settle = if current.is_some() { TO_SETTLE } else { Duration::ZERO };
                    Ok(current.insert(self.take(to_settle)?).clone())
                }
            }
        })
    }

    fn take(self: &Arc<Self>, to_settle: Duration) -> Result<Arc<Lease>> {
        let insert = format!(
            "{} INSERT INTO lease (id, expires_ms) VALUES (?1, {NOW_MS} + ?2) ON CONFLICT DO NOTHING",
            tidy_first()
        );
        let adopt =
            "INSERT INTO agent (id, serves, lease) VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET lease = ?3";
        let lease = self.database.with(|connection| {
            loop {
                let (id, asked) = (rows::random()?, clock());
                let until = Mutex::new(Some(asked + TRUSTED_FOR));
                let lease = Lease { id, until, settled_at: asked + to_settle, _file: self.files.hold(id) };
                connection.change(&insert, [id, GOOD_FOR.as_millis() as i64])?;
                for (agent, serves) in self.agents.lock().clone() {
                    connection.change(adopt, params![agent, serves, id])?;
                }
                // Otherwise much of it was spent waiting for the server.
                if clock() - asked < TRUSTED_FOR / 2 {
                    return Ok(Arc::new(lease));
                }
            }
        })?;
        // With a connection of its own, a renewal never queues behind runs.
        let (leases, kept, database) = (Arc::downgrade(self), Arc::downgrade(&lease), self.database.again()?);
        crate::spawn("lease", move || keep(&leases, &kept, &database))?;
        Ok(lease)
    }

    /// A process that shared this home is known to be dead at once, and its lease need not be waited out.
    fn end_those_of_the_dead(&self, database: &Database) {
        self.files.clear_abandoned(|id| {
            let delete = "DELETE FROM lease WHERE id = ?1";
            database.with_terms(Terms::BRIEF, |connection| connection.change(delete, [id])).is_ok()
        });
    }
}

fn keep(leases: &Weak<Leases>, lease: &Weak<Lease>, database: &Database) {
    loop {
        std::thread::sleep(RENEW_EVERY);
        let (Some(leases), Some(lease)) = (leases.upgrade(), lease.upgrade()) else { return };
        renew(&lease, database);
        if lease.holds() {
            leases.end_those_of_the_dead(database);
        } else if leases.agents.lock().is_empty() || leases.current().is_ok() {
            return;
        }
    }
}

fn renew(lease: &Lease, database: &Database) {
    let update =
        format!("{} UPDATE lease SET expires_ms = {NOW_MS} + ?2 WHERE id = ?1 AND expires_ms > {NOW_MS}", tidy_first());
    // Each try is timed from its own start, so that a lease is whole again after a restart of the server.
    let terms = Terms { answer: Duration::from_secs(4), retry: Duration::ZERO, lease: Some(lease) };
    while lease.holds() {
        let asked = clock();
        match database.with_terms(terms, |c| c.change(&update, [lease.id, GOOD_FOR.as_millis() as i64])) {
            Ok(renewed) => {
                let mut until = lease.until.lock();
                *until = until.filter(|_| renewed).map(|_| asked + TRUSTED_FOR);
                return;
            }
            Err(_) => std::thread::sleep(Duration::from_millis(100)),
        }
    }
}

/// Opens a statement that also removes expired leases and old receipts, without waiting for anyone.
fn tidy_first() -> String {
    let remove = |table: &str, time: &str, age: Duration| {
        format!(
            "DELETE FROM {table} WHERE id = ANY (ARRAY(SELECT id FROM {table} WHERE {time} < (SELECT {NOW_MS} - {})
             ORDER BY {time} LIMIT 10000 FOR UPDATE SKIP LOCKED))",
            age.as_millis()
        )
    };
    let (leases, receipts) = (remove("lease", "expires_ms", GOOD_FOR), remove("receipt", "made_ms", RECEIPTS_KEPT));
    format!("WITH leases AS ({leases}), receipts AS ({receipts})")
}

/// Unlike `Instant`, it goes on while the machine is suspended.
#[cfg(target_os = "linux")]
fn clock() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::Boottime).try_into().unwrap_or_default()
}

#[cfg(not(target_os = "linux"))]
fn clock() -> Duration {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default()
}
