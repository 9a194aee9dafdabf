//! Who asks, and what that allows.

use serde::Serialize;
pub use stepwell_catalog::Role;
use stepwell_catalog::{Token, TokenDigest};
use utoipa::ToSchema;

use super::{Answer, Failure};

/// The holder of a valid token. The access layer leaves one among each request's extensions.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Caller {
    /// The token's name.
    pub name: String,
    #[schema(value_type = crate::views::RoleName)]
    pub role: Role,
    /// The stored proxies that it may use.
    pub proxies: Vec<String>,
    #[serde(skip)]
    pub(super) digest: TokenDigest,
}

impl Caller {
    pub(super) fn new(Token { name, role, proxies, .. }: Token, digest: TokenDigest) -> Caller {
        Caller { name, role, proxies, digest }
    }

    /// Each role includes those below it.
    pub fn is(&self, role: Role) -> bool {
        self.role >= role
    }

    pub fn require(&self, role: Role) -> Answer<()> {
        if self.is(role) {
            return Ok(());
        }
        let (name, own, needed) = (&self.name, self.role.name(), role.name());
        Err(Failure::Forbidden(format!("this needs the role {needed}, and the token `{name}` has the role {own}")))
    }

    /// Says the same whether or not the proxy exists.
    pub(super) fn require_proxy(&self, proxy: &str) -> Answer<()> {
        if self.proxies.iter().any(|granted| granted == proxy) {
            return Ok(());
        }
        Err(Failure::Forbidden(format!(
            "the proxy `{proxy}` is not granted to the token `{}`; `stepwell token create --proxy` grants one",
            self.name
        )))
    }
}
