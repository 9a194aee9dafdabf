//! The built-in JavaScript interpreter, and the preparation of scripts for it.
//!
//! The interpreter is QuickJS with the prelude from `guest-sdk/js`, as one component that the build script makes.

mod child;
mod cost;
mod prepare;
mod rewrite;

pub use child::{PARSE_COMMAND, parse_child_main};
pub use prepare::{Import, Prepared, SyntaxError, prepare};

/// The component. It runs the script that the sandbox hands it.
pub static INTERPRETER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/interpreter.wasm"));

/// The BLAKE3 hash of [`INTERPRETER`], so that finding its compiled code in the cache need not read it.
pub const INTERPRETER_DIGEST: [u8; 32] = *include_bytes!(concat!(env!("OUT_DIR"), "/interpreter.digest"));
