//! The right to reach one server, and the checked way to it.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpStream;
use tokio::sync::OnceCell;
use url::Host;

use crate::grant::Grant;
use crate::net::{Credential, Endpoint, Login, NetPolicy, Scheme, Tls, most_specific};
use crate::{AccessError, Refusal};

/// For each address, so that a dead one leaves time for the next.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone, Debug)]
pub struct Server(Arc<Granted>);

#[derive(Debug)]
struct Granted {
    connection: String,
    endpoint: Endpoint,
    policy: Arc<NetPolicy>,
    addresses: OnceCell<Vec<SocketAddr>>,
}

/// Whether a protocol that can start TLS in mid-conversation does so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encryption {
    Off,
    /// If the server offers it.
    Preferred,
    /// Nothing may be sent without it.
    Required,
}

/// How to talk to a server. A credential can be had only from here, once the way to it has been found safe.
#[derive(Debug)]
pub struct Route<'a> {
    pub encryption: Encryption,
    pub tls: &'a Tls,
    pub(crate) credential: Option<&'a Credential>,
    pub(crate) addresses: &'a [SocketAddr],
    server: &'a Server,
}

impl Server {
    pub(crate) fn new(connection: &str, endpoint: Endpoint, policy: Arc<NetPolicy>) -> Self {
        Self(Arc::new(Granted { connection: connection.to_owned(), endpoint, policy, addresses: OnceCell::new() }))
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.0.endpoint
    }

    /// Resolves the name, the first time only, and decides on TLS and the credential.
    pub async fn route(&self) -> Result<Route<'_>, AccessError> {
        self.route_to(self.endpoint()).await
    }

    /// As [`Self::route`], for a URL beneath the connection's own, which may have its own credential.
    pub(crate) async fn route_to(&self, target: &Endpoint) -> Result<Route<'_>, AccessError> {
        let Granted { connection, endpoint, policy, addresses } = &*self.0;
        let addresses = addresses.get_or_try_init(|| self.resolve()).await?;
        let credential = policy.credential(target).map_err(|refusal| refusal.of(connection))?;
        let loopback = addresses.iter().all(|address| address.ip().is_loopback());
        let guarded = !loopback && credential.is_some_and(|credential| !credential.plaintext);
        let setting = most_specific(&policy.tls, endpoint);
        let encryption = match (endpoint.scheme, setting) {
            (Scheme::Http, _) => Encryption::Off,
            (Scheme::Https | Scheme::Smtps, _) => Encryption::Required,
            (_, Some(tls)) if tls.is_off() => Encryption::Off,
            (_, Some(_)) => Encryption::Required,
            _ if guarded => Encryption::Required,
            _ if loopback => Encryption::Off,
            _ => Encryption::Preferred,
        };
        let tls = setting.unwrap_or(Tls::system());
        if guarded && !(encryption == Encryption::Required && tls.verifies()) {
            return Err(Refusal::new(format!("the credential for {endpoint} would travel without verified TLS"))
                .cure("use verified TLS, or set `plaintext: true` on the credential")
                .of(connection)
                .into());
        }
        Ok(Route { encryption, tls, credential, addresses, server: self })
    }

    async fn resolve(&self) -> Result<Vec<SocketAddr>, AccessError> {
        let Granted { connection, endpoint, policy, .. } = &*self.0;
        let found = match &endpoint.host {
            Host::Ipv4(address) => return Ok(vec![(*address, endpoint.port).into()]),
            Host::Ipv6(address) => return Ok(vec![(address.to_canonical(), endpoint.port).into()]),
            Host::Domain(name) => policy.resolver.resolve(name).await,
        };
        let found = found.map_err(|error| self.failed(format_args!("cannot resolve the name: {error}")))?;
        let (admitted, private): (Vec<_>, Vec<_>) =
            found.iter().map(IpAddr::to_canonical).partition(|address| policy.admits(endpoint, *address));
        if let ([], [address, ..]) = (&*admitted, &*private) {
            let cause = format!("{} resolves to the private address {address}", endpoint.host);
            return Err(policy.holder.refuse(cause, &Grant::Private).of(connection).into());
        }
        Ok(admitted.into_iter().map(|address| (address, endpoint.port).into()).collect())
    }

    /// An error that names the connection and its server.
    pub fn failed(&self, cause: impl std::fmt::Display) -> AccessError {
        let Granted { connection, endpoint, .. } = &*self.0;
        AccessError::Failed(format!("connection `{connection}` ({}): {cause}", endpoint.host_and_port()))
    }
}

impl<'a> Route<'a> {
    pub fn login(&self) -> Option<&'a Login> {
        self.credential?.login.as_ref()
    }

    /// Opens a stream to the first of the checked addresses that answers.
    pub async fn connect(&self) -> Result<TcpStream, AccessError> {
        let mut cause = "the name has no address".to_owned();
        for address in self.addresses {
            cause = match tokio::time::timeout(CONNECT_TIMEOUT, TcpStream::connect(address)).await {
                Ok(Ok(stream)) => {
                    stream.set_nodelay(true).map_err(|error| self.server.failed(error))?;
                    return Ok(stream);
                }
                Ok(Err(error)) => error.to_string(),
                Err(_) => format!("no answer within {CONNECT_TIMEOUT:?}"),
            };
        }
        Err(self.server.failed(format_args!("cannot connect: {cause}")))
    }
}
