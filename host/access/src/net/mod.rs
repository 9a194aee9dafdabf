//! Servers: how they are named, granted, resolved and logged in to.

mod address;
mod credential;
mod endpoint;
mod pattern;
mod policy;
mod resolver;
mod server;
mod tls;

pub use credential::Login;
pub(crate) use credential::{Credential, CredentialSetting};
pub use endpoint::{Endpoint, Scheme};
pub(crate) use pattern::{NetPattern, most_specific};
pub(crate) use policy::NetPolicy;
pub use resolver::Resolver;
pub(crate) use resolver::SystemResolver;
pub use server::{Encryption, Route, Server};
pub use tls::Tls;
pub(crate) use tls::TlsSetting;
