//! The expression language and its values, through the crate's public interface.

mod casts;
mod decimals;
mod functions;
mod limits;
mod messages;
mod operators;
mod random;
mod support;
mod values;
mod variables;
