//! SQL from scripts and steps. Most tests run once on each kind of database.

/// Makes a test for each kind of database out of each function that takes a `&Database`.
macro_rules! on_each_database {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            use crate::sql::database::Database;

            #[test]
            fn sqlite() {
                super::$test(&Database::sqlite());
            }

            #[test]
            fn postgres() {
                super::$test(&Database::postgres());
            }

            #[test]
            #[ignore = "needs a SQL Server: see docs/sql.md"]
            fn real_sql_server() {
                super::$test(&Database::sql_server());
            }
        }
    )+};
}

pub(crate) use on_each_database;

mod cancelling;
mod cursors;
pub mod database;
mod mock_sql_server;
mod postgres;
pub mod postgres_server;
mod sqlite;
mod statements;
mod step;
mod transactions;
