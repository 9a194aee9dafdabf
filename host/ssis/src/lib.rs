//! Translates SSIS's files into Stepwell's, and runs nothing.

pub mod import;
