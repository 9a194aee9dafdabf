//! The socket, and serving on it.

mod address;
mod connections;
mod tls;

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

pub use address::Address;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
pub use tls::TlsFiles;

use crate::access::{self, Origin, Site};
use crate::operations::App;

pub struct Settings {
    pub address: Address,
    pub tls: Option<TlsFiles>,
    /// A proxy in front provides TLS.
    pub behind_proxy: bool,
    /// By which callers reach the server, besides its own address.
    pub origins: Vec<Origin>,
}

#[derive(Debug, thiserror::Error)]
pub enum ListenError {
    #[error("{0} is beyond loopback, where tokens must not travel without TLS")]
    Unprotected(String),
    #[error("the origin {0} is beyond loopback, so it must be https")]
    PlainOrigin(Origin),
    #[error("cannot listen on {address}: {cause}")]
    Socket { address: Address, cause: io::Error },
    #[error("cannot use {} for TLS: {cause}", file.display())]
    Tls { file: PathBuf, cause: String },
}

/// Connections wait until [`Listener::serve`].
pub struct Listener {
    socket: TcpListener,
    tls: Option<RustlsConfig>,
    site: Site,
    url: String,
    public_url: String,
}

impl Listener {
    pub fn bind(Settings { address, tls, behind_proxy, origins }: Settings) -> Result<Listener, ListenError> {
        let failed = |cause| ListenError::Socket { address: address.clone(), cause };
        let resolved = address.resolve().map_err(failed)?;
        let is_loopback = resolved.ip().to_canonical().is_loopback();
        if !is_loopback && tls.is_none() && !behind_proxy {
            return Err(ListenError::Unprotected(address.to_string()));
        }
        if let Some(exposed) = origins.iter().find(|origin| origin.is_unprotected()) {
            return Err(ListenError::PlainOrigin(exposed.clone()));
        }
        let tls = tls.map(|files| files.load()).transpose()?;
        let socket = address.bind(resolved).map_err(failed)?;
        let (bound, scheme) = (socket.local_addr().map_err(failed)?, if tls.is_some() { "https" } else { "http" });
        let url = format!("{scheme}://{}", address.with_port(bound.port()));
        let public_url = match origins.first() {
            Some(origin) => origin.to_string(),
            None if bound.ip().is_unspecified() => format!("{scheme}://{}", on_loopback(bound)),
            None => url.clone(),
        };
        let site = Site { name: address.host, is_loopback, has_tls: tls.is_some(), behind_proxy, origins };
        Ok(Listener { socket, tls, site, url, public_url })
    }

    /// With the port that it got.
    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn sign_in_link(&self, token: &str) -> String {
        format!("{}/?token={token}", self.public_url)
    }

    /// Never ends but for an error. Open connections hold no shutdown up: they end with the process.
    pub async fn serve(self, app: Arc<App>) -> io::Result<()> {
        let service = access::guarded(app, self.site).into_make_service();
        let server = connections::limited(axum_server::from_tcp(self.socket)?);
        match self.tls {
            Some(tls) => server.map(|inner| RustlsAcceptor::new(tls).acceptor(inner)).serve(service).await,
            None => server.serve(service).await,
        }
    }
}

fn on_loopback(mut address: SocketAddr) -> SocketAddr {
    address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    address
}
