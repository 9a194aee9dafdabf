//! SQL on the step's `database` connections. `?` marks a parameter on every kind of database.
//!
//! ```no_run
//! use stepwell_sdk::sql::Database;
//! use stepwell_sdk::{Decimal, Fault};
//!
//! let db = Database::named("warehouse");
//! db.transaction(|| {
//!     for row in db.query_as::<(i64, Option<Decimal>)>("SELECT id, total FROM orders WHERE region = ?", ["north"])? {
//!         let (id, total) = row?;
//!         db.execute("INSERT INTO audit VALUES (?, ?)", (id, total))?;
//!     }
//!     Ok::<_, Fault>(())
//! })?;
//! let count: i64 = db.query_value("SELECT count(*) FROM audit", ())?;
//! # Ok::<(), Fault>(())
//! ```

pub(crate) mod row;
mod rows;
mod tuples;

pub use row::{ColumnIndex, Row};
pub use rows::Rows;
pub use tuples::{FromRow, Parameters};

use crate::dts::sql;
use crate::{Fault, FromValue};

/// The task's session on one connection. What it leaves uncommitted is rolled back.
#[derive(Clone, Debug)]
pub struct Database {
    name: String,
}

impl Database {
    /// A connection that the step lists in `uses`. Nothing is checked or opened until the first statement.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into() }
    }

    /// Runs one or more statements, and returns how many rows they changed.
    pub fn execute(&self, text: &str, parameters: impl Parameters) -> Result<u64, Fault> {
        Ok(sql::execute(&self.name, text, &parameters.into_values())?.cast_unsigned())
    }

    /// Starts a query, whose rows are fetched as they are needed. Other statements may run meanwhile.
    pub fn query(&self, text: &str, parameters: impl Parameters) -> Result<Rows, Fault> {
        self.query_as(text, parameters)
    }

    /// Like [`Database::query`], with each row as a tuple or another [`FromRow`].
    pub fn query_as<T: FromRow>(&self, text: &str, parameters: impl Parameters) -> Result<Rows<T>, Fault> {
        Ok(Rows::new(sql::query(&self.name, text, &parameters.into_values())?))
    }

    /// The first row, if there is one.
    pub fn query_first<T: FromRow>(&self, text: &str, parameters: impl Parameters) -> Result<Option<T>, Fault> {
        self.query_as(text, parameters)?.next().transpose()
    }

    /// The first column of the first row. No row is an error.
    pub fn query_value<T: FromValue>(&self, text: &str, parameters: impl Parameters) -> Result<T, Fault> {
        self.query_first::<Row>(text, parameters)?.ok_or_else(|| Fault::new("the query gave no row"))?.get(0)
    }

    /// Commits what `work` did if it returns `Ok`, and otherwise rolls it back.
    pub fn transaction<T, E: From<Fault>>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        self.begin()?;
        let result = work().and_then(|value| Ok(self.commit().map(|()| value)?));
        if result.is_err() {
            // The first error says more than one from here would.
            let _ = self.rollback();
        }
        result
    }

    /// Starts a transaction.
    pub fn begin(&self) -> Result<(), Fault> {
        Ok(sql::begin(&self.name)?)
    }

    /// Makes the transaction's changes last. It is an error if the database has given the transaction up.
    pub fn commit(&self) -> Result<(), Fault> {
        Ok(sql::commit(&self.name)?)
    }

    /// Undoes the transaction's changes.
    pub fn rollback(&self) -> Result<(), Fault> {
        Ok(sql::rollback(&self.name)?)
    }
}
