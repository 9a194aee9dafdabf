//! Test cases: finding and reading their files, and running them.

pub(crate) mod document;
mod suite;
mod tester;

pub use suite::{Case, Suite};
pub use tester::{Tester, Verdict};
