//! An attempt's open HTTP connections. Dropping the pool closes them all.

use std::sync::Arc;

use hyper::client::conn::http1::{Builder, SendRequest};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use rustls::pki_types::ServerName;
use stepwell_model::Limits;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;
use tokio_rustls::TlsConnector;

use crate::http::{Body, describe};
use crate::{AccessError, Encryption, Route, Server};

/// How long a connection that is closing, or has just delivered its last bytes, gets to free its place.
const GRACE: std::time::Duration = std::time::Duration::from_millis(20);
const GRACES: usize = 50;

pub(super) struct Pool {
    limits: Arc<Limits>,
    places: Arc<Semaphore>,
    /// With the number of the permit that each was opened for. One is idle when it is ready.
    used: Mutex<Vec<(usize, SendRequest<Body>)>>,
    drivers: Mutex<JoinSet<()>>,
}

impl Pool {
    pub fn new(limits: Arc<Limits>) -> Self {
        let places = Arc::new(Semaphore::new(limits.open_files.min(1 << 20) as usize));
        Self { limits, places, used: Mutex::default(), drivers: Mutex::default() }
    }

    pub fn take_idle(&self, permit: usize) -> Option<SendRequest<Body>> {
        let mut used = self.used.lock();
        used.retain(|(_, sender)| !sender.is_closed());
        let at = used.iter().rposition(|(owner, sender)| *owner == permit && sender.is_ready())?;
        Some(used.remove(at).1)
    }

    pub fn give_back(&self, permit: usize, sender: SendRequest<Body>) {
        self.used.lock().push((permit, sender));
    }

    pub async fn open(&self, server: &Server, route: &Route<'_>) -> Result<SendRequest<Body>, AccessError> {
        let place = self.place().await?;
        let stream = route.connect().await?;
        if route.encryption == Encryption::Off {
            return self.drive(server, stream, place).await;
        }
        let name = ServerName::try_from(server.endpoint().host()).map_err(|error| server.failed(error))?;
        let stream = TlsConnector::from(route.tls.client_config()?).connect(name, stream).await;
        self.drive(server, stream.map_err(|error| server.failed(format_args!("TLS: {error}")))?, place).await
    }

    async fn place(&self) -> Result<OwnedSemaphorePermit, AccessError> {
        for _ in 0..GRACES {
            if self.places.available_permits() == 0 {
                self.used.lock().retain(|(_, sender)| !sender.is_ready());
            }
            if let Ok(Ok(place)) = tokio::time::timeout(GRACE, self.places.clone().acquire_owned()).await {
                return Ok(place);
            }
        }
        let most = self.limits.open_files;
        Err(AccessError::limit(format_args!("the task has {most} HTTP responses that it has not read"), "open_files"))
    }

    async fn drive(
        &self,
        server: &Server,
        stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
        place: OwnedSemaphorePermit,
    ) -> Result<SendRequest<Body>, AccessError> {
        // The buffer must hold a response's head, and also sets the size of a body's pieces.
        let buffer = self.limits.http_headers.bytes().saturating_add(64 << 10);
        let started = Builder::new().max_buf_size(buffer).handshake(TokioIo::new(stream)).await;
        let (sender, connection) = started.map_err(|error| server.failed(describe(&error)))?;
        let mut drivers = self.drivers.lock();
        while drivers.try_join_next().is_some() {}
        drivers.spawn(async move {
            // Its error also reaches whoever waits for the response.
            _ = connection.await;
            drop(place);
        });
        Ok(sender)
    }
}
