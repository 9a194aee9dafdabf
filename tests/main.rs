//! End-to-end tests through the real binary, all in one executable to keep linking short.

mod access;
mod authoring;
mod bad_input;
mod browser;
mod catalog;
mod cli;
mod control_flow;
mod docs;
mod dtexec;
mod flows;
pub mod guests;
mod history;
mod import;
mod install;
mod javascript;
mod jobs;
mod languages;
mod python;
mod samples;
mod sandbox;
pub mod server;
pub mod sql;
pub mod support;
mod workers;
