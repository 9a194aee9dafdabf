//! End-to-end tests through the real binary, all in one executable to keep linking short.

pub mod guests;
pub mod support;
