//! The only way out of the sandbox: grants and proxies, and the folders, HTTP, databases and mail behind them.
//!
//! A package asks with a `ConnectionRequest`. The step's [`Grantor`] answers with a [`Permit`] or a [`Refusal`],
//! and an attempt reaches only what its [`Connections`] hold permits for.

mod access;
mod connections;
mod error;
mod folder;
mod grant;
mod grantor;
pub mod http;
mod mail;
mod net;
mod permit;
mod proxy;
pub mod sql;
mod stand_ins;
mod target;
#[cfg(all(test, unix))]
mod tests;

pub use access::{Access, Grants};
pub use connections::Connections;
pub use error::{AccessError, GrantError, Refusal};
pub use folder::FolderPermit;
pub use grant::smallest_proxy;
pub use grantor::Grantor;
pub use mail::{Attachment, Mail, Mailer};
pub use net::{Encryption, Endpoint, Login, Resolver, Route, Scheme, Server, Tls};
pub use permit::{DatabasePermit, HttpPermit, Permit, SmtpPermit};
pub use proxy::Proxy;
pub use target::check_address;
