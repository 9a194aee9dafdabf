//! Write Stepwell tasks in Rust.
//!
//! A task is a `cdylib` crate, built with `cargo build --release --target wasm32-wasip2`:
//!
//! ```no_run
//! use stepwell_sdk::{ProgressIterator, Result, events, variables};
//!
//! stepwell_sdk::task!(count_rows);
//!
//! fn count_rows() -> Result<usize> {
//!     let path: String = variables::get("File")?;
//!     let text = std::fs::read_to_string(path)?;
//!     let rows = text.lines().progress("Reading").count();
//!     if rows == 0 {
//!         events::warning("the file is empty");
//!     }
//!     variables::set("Rows", rows)?;
//!     Ok(rows)
//! }
//! ```
//!
//! The standard library does the rest: `std::fs` reaches the step's folder connections at `/name`, `std::env` has
//! its `args` and `env`, `println!` fires an information event and `eprintln!` a warning. A program with a `main`
//! may use this crate too, without [`task!`].

#![warn(missing_docs)]

mod error;
pub mod events;
pub mod flow;
pub mod http;
pub mod mail;
mod outcome;
mod progress;
pub mod sql;
mod value;
pub mod variables;

pub use error::{Error, Fault, Result};
pub use outcome::Outcome;
pub use progress::{Progress, ProgressIterator, WithProgress};
pub use value::{DateTime, Decimal, FromValue, Json, Value};

/// Generated from the WIT.
#[doc(hidden)]
#[allow(missing_docs)]
pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "transform",
        pub_export_macro: true,
        export_macro_name: "export_task",
        additional_derives: [PartialEq],
    });
}

use bindings::stepwell::dts;

/// Makes a function the task's entry point. It takes nothing and returns a [`Result`] of `()`, of an execution
/// value, or of an [`Outcome`].
#[macro_export]
macro_rules! task {
    ($function:path) => {
        const _: () = {
            struct Task;

            impl $crate::bindings::Guest for Task {
                fn run() -> ::core::result::Result<$crate::bindings::Outcome, $crate::bindings::Error> {
                    $crate::Outcome::hand_over($function())
                }
            }

    $crate::bindings::export_task!(Task with_types_in $crate::bindings);
        };
    };
}
