//! Tasks in each language, and the interface that they share.

mod c;
mod conformance;
mod frozen;
mod line_protocol;
pub mod toolchains;
