//! Control flow: order, errors, variables, loops, handlers, retries and stops.
//!
//! The engine knows nothing of WebAssembly, SQL or files: it reaches them through [`Tasks`], and writes to a
//! [`Record`]. It takes its time from tokio, so that tests run it on a paused clock.

mod attempt;
mod cell;
mod child;
mod connections;
mod context;
mod counts;
mod env;
mod evaluate;
mod gauges;
mod graph;
mod handlers;
mod loops;
mod outside;
mod resume;
mod retry;
mod run;
mod site;
mod snapshot;
mod step;
mod stop_when;
mod system;
mod task;
mod token;
mod transaction;
mod turns;
mod verdict;

pub use attempt::Attempt;
pub use connections::OpenConnection;
pub use outside::{Identity, Record, Tasks, Transaction};
pub use resume::{Resume, ResumeError};
pub use run::{Outcome, Run, Setup};
