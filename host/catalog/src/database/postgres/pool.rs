//! The connections that a process keeps.
//!
//! sqlx's pool pings each connection that comes back, and opens another for the statement that follows meanwhile.

use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use sqlx::{Connection, PgConnection};

use super::Driver;
use super::address::within;

const MOST_CONNECTIONS: usize = 8;
/// A firewall may forget an idle connection without telling either end.
const LONGEST_REST: Duration = Duration::from_secs(60);
const TO_CLOSE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(super) struct Pool {
    idle: Mutex<Vec<(PgConnection, Instant)>>,
    users: Mutex<usize>,
    left: Condvar,
}

/// The right to use one connection.
pub(super) struct Seat<'a>(&'a Pool);

impl Pool {
    pub(super) fn seat(&self, patience: Duration) -> Option<Seat<'_>> {
        let mut users = self.users.lock();
        self.left.wait_while_for(&mut users, |users| *users == MOST_CONNECTIONS, patience);
        (*users < MOST_CONNECTIONS).then(|| {
            *users += 1;
            Seat(self)
        })
    }

    /// The one used last, so that the others grow old and are closed.
    pub(super) fn take(&self) -> Option<PgConnection> {
        let mut idle = self.idle.lock();
        idle.retain(|(_, since)| since.elapsed() < LONGEST_REST);
        idle.pop().map(|(connection, _)| connection)
    }

    pub(super) fn put_back(&self, connection: PgConnection) {
        self.idle.lock().push((connection, Instant::now()));
    }

    /// What broke one connection has most likely broken all.
    pub(super) fn forget_idle(&self) {
        self.idle.lock().clear();
    }

    /// Says goodbye, which keeps the server's log quiet.
    pub(super) fn close(&mut self, driver: Driver) {
        for (connection, _) in self.idle.get_mut().drain(..) {
            let _ = driver.wait(within(TO_CLOSE, connection.close()));
        }
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        *self.0.users.lock() -= 1;
        self.0.left.notify_one();
    }
}
