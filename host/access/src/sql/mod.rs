//! SQLite, PostgreSQL and SQL Server behind one [`Session`].
//!
//! Each session has a thread of its own, which owns the connection and runs one request at a time. So fetching
//! overlaps with whoever reads the rows, and a dropped future leaves someone to cancel the query and roll back.

mod batch;
mod cursor;
mod driver;
mod lexer;
mod load;
mod metered;
mod mssql;
mod placeholders;
mod postgres;
mod quota;
mod request;
mod session;
mod sink;
mod spin;
mod spool;
mod sqlite;
mod statement;
mod transaction;
mod worker;

pub use batch::{Batch, Cell, Packed};
pub use cursor::Cursor;
pub use load::{Load, Loader, Table, TableColumn};
pub use placeholders::placeholders;
pub use request::{Column, Outcome, Parameter, Request};
pub use session::{Session, Sessions};
pub use sqlite::meter_sqlite_memory;
pub use transaction::Transaction;
pub use worker::settle;
