//! Statements and transactions that outlast a broken connection or a restart of the server.

use std::cell::{Cell, RefCell};
use std::io;
use std::time::{Duration, Instant};

use sqlx::postgres::PgRow;
use sqlx::{AssertSqlSafe, PgConnection};

use super::address::within;
use super::pool::Seat;
use super::{NOW_MS, Postgres, dialect, values};
use crate::database::connection::Values;
use crate::database::{Connection, Fault, Read};
use crate::lease::Lease;

const LOOK_AGAIN: Duration = Duration::from_millis(100);
const FOR_ROOM_AT_FIRST: Duration = Duration::from_secs(5);
/// The number spells `stepwell`.
pub(super) const TAKE_TURN: &str = "SELECT pg_advisory_xact_lock(8319385945374026860);";

/// How long to wait for the server.
#[derive(Clone, Copy)]
pub(crate) struct Terms<'a> {
    /// For one answer, before the connection counts as dead.
    pub(crate) answer: Duration,
    /// How long to go on trying after the first failure.
    pub(crate) retry: Duration,
    /// All waiting ends when this lapses.
    pub(crate) lease: Option<&'a Lease>,
}

impl Terms<'_> {
    pub(crate) const USUAL: Terms<'static> =
        Terms { answer: Duration::from_secs(60), retry: Duration::from_secs(15), lease: None };
    pub(crate) const SLOW: Terms<'static> = Terms { answer: Duration::from_secs(3600), ..Terms::USUAL };
    /// For what is not needed, only tidy.
    pub(crate) const BRIEF: Terms<'static> =
        Terms { answer: Duration::from_secs(2), retry: Duration::ZERO, lease: None };

    fn has_lapsed(&self) -> bool {
        self.lease.is_some_and(|lease| !lease.holds())
    }

    async fn lapse(&self) {
        while !self.has_lapsed() {
            tokio::time::sleep(LOOK_AGAIN).await;
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Turn {
    Alone,
    BesideOthers,
}

pub(crate) struct Session<'a> {
    postgres: &'a Postgres,
    terms: Terms<'a>,
    connection: RefCell<Option<PgConnection>>,
    in_transaction: Cell<bool>,
    _seat: Seat<'a>,
}

impl<'a> Session<'a> {
    pub(super) fn start(postgres: &'a Postgres, terms: Terms<'a>) -> Read<Session<'a>> {
        while !terms.has_lapsed() {
            if let Some(_seat) = postgres.pool.seat(LOOK_AGAIN) {
                let connection = RefCell::new(postgres.pool.take());
                return Ok(Session { postgres, terms, connection, in_transaction: Cell::new(false), _seat });
            }
        }
        Err(lapsed().into())
    }

    /// The first connection. A server that is starting or full gets a moment, and one that is not there none.
    pub(super) fn reach(&self) -> Read<()> {
        let asked = Instant::now();
        loop {
            match self.once(async |_| Ok(())) {
                Err(error @ sqlx::Error::Database(_)) if may_pass(&error) && asked.elapsed() < FOR_ROOM_AT_FIRST => {
                    std::thread::sleep(LOOK_AGAIN);
                }
                reached => return Ok(reached?),
            }
        }
    }

    pub(crate) fn fetch(&self, query: &str, values: Values) -> Read<Vec<PgRow>> {
        let (query, arguments) = (dialect::statement(query), values::arguments(values)?);
        self.call(async |to| sqlx::query_with(AssertSqlSafe(&*query), arguments.clone()).fetch_all(to).await)
    }

    pub(crate) fn execute(&self, statement: &str, values: Values) -> Read<u64> {
        let (statement, arguments) = (dialect::statement(statement), values::arguments(values)?);
        let done =
            self.call(async |to| sqlx::query_with(AssertSqlSafe(&*statement), arguments.clone()).execute(to).await);
        Ok(done?.rows_affected())
    }

    /// One round trip. Gives the number of rows that came back.
    pub(crate) fn script(&self, statements: &str) -> Read<usize> {
        Ok(self.call(async |to| sqlx::raw_sql(AssertSqlSafe(statements)).fetch_all(to).await)?.len())
    }

    /// Anything that sqlx can do with the connection.
    pub(crate) fn call<T>(&self, work: impl AsyncFn(&mut PgConnection) -> sqlx::Result<T>) -> Read<T> {
        let attempt = || Ok(self.once(&work)?);
        if self.in_transaction.get() { attempt() } else { self.retrying(attempt) }
    }

    /// It leaves a receipt, by which the next try knows of a commit whose answer was lost.
    pub(crate) fn transaction<T>(&self, turn: Turn, work: impl Fn(&Connection) -> Read<T>) -> Read<T> {
        let (wait, rows_of_wait) = if turn == Turn::Alone { (TAKE_TURN, 1) } else { ("", 0) };
        let receipt = crate::rows::random()?;
        let opening =
            format!("{wait} INSERT INTO receipt VALUES ({receipt}, {NOW_MS}) ON CONFLICT DO NOTHING RETURNING id");
        let mut done = None;
        self.atomically(&opening, |rows| {
            if rows > rows_of_wait {
                done = Some(work(&Connection::Postgres(self))?);
            }
            Ok(())
        })?;
        done.ok_or(Fault::NoRow)
    }

    /// Tries the whole again if need be. `work` gets the number of rows that `opening` gave.
    pub(super) fn atomically(&self, opening: &str, mut work: impl FnMut(usize) -> Read<()>) -> Read<()> {
        self.retrying(|| {
            self.in_transaction.set(true);
            let done =
                self.script(&format!("BEGIN; {opening}")).and_then(&mut work).and_then(|()| self.script("COMMIT"));
            if done.is_err() && self.connection.borrow().is_some() && self.script("ROLLBACK").is_err() {
                self.connection.take();
            }
            self.in_transaction.set(false);
            done.map(drop)
        })
    }

    fn retrying<T>(&self, mut attempt: impl FnMut() -> Read<T>) -> Read<T> {
        let (mut first_failure, mut pause) = (None, Duration::ZERO);
        loop {
            match attempt() {
                Err(Fault::Postgres(error))
                    if may_pass(&error)
                        && !self.terms.has_lapsed()
                        && first_failure.get_or_insert_with(Instant::now).elapsed() < self.terms.retry =>
                {
                    std::thread::sleep(pause);
                    pause = (2 * pause + Duration::from_millis(10)).min(2 * LOOK_AGAIN);
                }
                done => return done,
            }
        }
    }

    fn once<T>(&self, work: impl AsyncFnOnce(&mut PgConnection) -> sqlx::Result<T>) -> sqlx::Result<T> {
        let Postgres { address, driver, pool } = self.postgres;
        let mut slot = self.connection.take().or_else(|| pool.take());
        let answer = async {
            let connection = match &mut slot {
                Some(connection) => connection,
                empty => empty.insert(address.connect(*driver).await?),
            };
            within(self.terms.answer, work(connection)).await
        };
        let done = driver.wait(async {
            tokio::select! {
                biased;
                done = answer => done,
                () = self.terms.lapse(), if self.terms.lease.is_some() => Err(lapsed()),
            }
        });
        if done.as_ref().is_err_and(may_pass) {
            pool.forget_idle();
        } else {
            self.connection.replace(slot);
        }
        done
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take().filter(|_| !self.in_transaction.get()) {
            self.postgres.pool.put_back(connection);
        }
    }
}

fn lapsed() -> sqlx::Error {
    io::Error::new(io::ErrorKind::TimedOut, "this process could not renew its lease in time").into()
}

/// Whether the same may succeed on a new connection.
fn may_pass(error: &sqlx::Error) -> bool {
    const CONNECTION: &str = "08";
    const SHUTDOWN_OR_START: &str = "57P";
    const TOO_MANY_CONNECTIONS: &str = "53300";
    const IDLE_IN_TRANSACTION: &str = "25P03";
    const DEADLOCK: &str = "40P01";
    match error {
        sqlx::Error::Database(refusal) => refusal.code().is_some_and(|code| {
            let passing = [CONNECTION, SHUTDOWN_OR_START, TOO_MANY_CONNECTIONS, IDLE_IN_TRANSACTION, DEADLOCK];
            passing.iter().any(|start| code.starts_with(start))
        }),
        other => matches!(other, sqlx::Error::Io(_) | sqlx::Error::Tls(_) | sqlx::Error::Protocol(_)),
    }
}
