//! What one proxy says about the network.

use std::net::IpAddr;
use std::sync::Arc;

use url::Host;

use crate::Refusal;
use crate::grant::Holder;
use crate::net::address::is_public;
use crate::net::{Credential, Endpoint, NetPattern, Resolver, Tls, most_specific};

#[derive(Debug)]
pub(crate) struct NetPolicy {
    pub holder: Holder,
    pub private: bool,
    pub granted: Vec<NetPattern>,
    /// A credential that cannot be read refuses only the connections that need it.
    pub credentials: Vec<(NetPattern, Result<Credential, Refusal>)>,
    pub tls: Vec<(NetPattern, Tls)>,
    pub resolver: Arc<dyn Resolver>,
}

impl NetPolicy {
    pub fn grants(&self, endpoint: &Endpoint) -> bool {
        self.holder.has_all() || self.granted.iter().any(|pattern| pattern.covers(endpoint))
    }

    /// Whether a granted name may lead to `address`. Whoever runs a web site's DNS could point it inwards;
    /// databases and mail relays are expected there.
    pub fn admits(&self, endpoint: &Endpoint, address: IpAddr) -> bool {
        let granted_as = |host| self.grants(&Endpoint { host, ..endpoint.clone() });
        !endpoint.scheme.is_http()
            || self.private
            || is_public(address)
            || (address.is_loopback() && granted_as(Host::Domain("localhost".into())))
            || granted_as(match address {
                IpAddr::V4(address) => Host::Ipv4(address),
                IpAddr::V6(address) => Host::Ipv6(address),
            })
    }

    pub fn credential(&self, endpoint: &Endpoint) -> Result<Option<&Credential>, Refusal> {
        most_specific(&self.credentials, endpoint).map(|read| read.as_ref().map_err(Refusal::clone)).transpose()
    }
}
