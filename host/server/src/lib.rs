//! The HTTP API and the web pages.
//!
//! A request passes `access`, then a route of `api` or `pages`, which calls `operations` and nothing else.

mod access;
mod api;
mod listener;
pub mod operations;
mod pages;
pub mod views;

pub use access::Origin;
pub use listener::{Address, ListenError, Listener, Settings, TlsFiles};
pub use pages::export_run;
