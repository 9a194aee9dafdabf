//! HTTP/1.1 requests beneath a step's `http` connections.

mod client;
mod meter;
mod pool;

pub use client::{Admitted, HttpClient, Timeouts};

pub type Body = http_body_util::combinators::UnsyncBoxBody<bytes::Bytes, crate::AccessError>;

/// An error with its causes, which hyper leaves out of its own text.
fn describe(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
