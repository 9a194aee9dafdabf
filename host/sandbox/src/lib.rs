//! Compiles, caches and runs WebAssembly tasks within their limits. No other crate knows wasmtime.
//!
//! To add an interface, give it a file with a `link` function, call that from [`host::linker`], and keep its state
//! in [`host::Host`]. A host function ends its task by returning a [`stepwell_model::Failure`] as its trap.

mod attempt;
mod bindings;
mod cache;
mod code;
mod compiled;
mod compiler;
mod compiler_child;
mod connections;
mod ending;
mod engines;
mod entry;
mod events;
mod folders;
mod host;
mod http;
mod interpreter;
mod lines;
mod load_error;
mod made;
mod mail;
mod memory;
mod os;
mod output;
mod pace;
mod pool;
mod preview1;
mod program;
mod rows;
mod sandbox;
mod sql;
mod values;
mod variables;

pub use attempt::Attempt;
pub use code::Code;
pub use compiler::COMPILE_COMMAND;
pub use compiler_child::compile_child_main;
pub use interpreter::{Module, Script};
pub use load_error::LoadError;
pub use os::{create_private_folder, is_private};
pub use program::Program;
pub use rows::{RowBatch, RowPort};
pub use sandbox::{Sandbox, SandboxError};
