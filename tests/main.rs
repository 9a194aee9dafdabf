//! End-to-end tests through the real binary, all in one executable to keep linking short.

mod cli;
pub mod guests;
mod samples;
pub mod support;
