//! A catalog on PostgreSQL, in the schema `stepwell`.

mod address;
mod dialect;
mod listener;
mod pool;
mod runtime;
mod schema;
mod session;
mod values;

use std::sync::Arc;

use address::Address;
pub use listener::Listener;
use pool::Pool;
use runtime::Driver;
pub(crate) use runtime::aside;
pub(crate) use session::{Session, Terms, Turn};
use sqlx::PgPool;
use sqlx::postgres::PgPoolOptions;
pub(super) use values::column;
pub(crate) use values::escape_nul;

use super::Read;
use crate::Result;

/// The database's clock, as SQL.
pub(crate) const NOW_MS: &str = "CAST(date_part('epoch', clock_timestamp()) * 1000 AS BIGINT)";

pub(crate) struct Postgres {
    address: Arc<Address>,
    driver: Driver,
    pool: Pool,
}

impl Postgres {
    pub(crate) fn open(url: &str) -> Result<Postgres> {
        let postgres =
            Postgres { address: Arc::new(Address::parse(url)?), driver: Driver::shared()?, pool: Pool::default() };
        postgres.session(Terms::USUAL, |session| session.reach())?;
        postgres.session(Terms::SLOW, |session| schema::bring_up_to_date(session, postgres.place()))?;
        Ok(postgres)
    }

    pub(super) fn again(&self) -> Postgres {
        Postgres { address: self.address.clone(), driver: self.driver, pool: Pool::default() }
    }

    pub(crate) fn place(&self) -> &str {
        &self.address.name
    }

    pub(crate) fn session<T>(&self, terms: Terms, work: impl FnOnce(&Session) -> Read<T>) -> Result<T> {
        aside(|| Session::start(self, terms).and_then(|session| work(&session))).map_err(|fault| fault.at(self.place()))
    }

    /// For a library that asks for sqlx's own pool. Nothing is tried again.
    pub(crate) fn with_pool<T>(&self, work: impl AsyncFnOnce(&PgPool) -> T) -> T {
        let lend = async {
            let pool = PgPoolOptions::new().connect_lazy_with(self.address.options.clone());
            let done = work(&pool).await;
            pool.close().await;
            done
        };
        aside(|| self.driver.wait(lend))
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.pool.close(self.driver);
    }
}

pub(super) fn describe(error: &sqlx::Error) -> String {
    match error {
        sqlx::Error::Database(refusal) => refusal.message().to_owned(),
        sqlx::Error::Io(cause) if cause.kind() == std::io::ErrorKind::UnexpectedEof => {
            "the server closed the connection".into()
        }
        sqlx::Error::Io(cause) => cause.to_string(),
        other => other.to_string(),
    }
}
