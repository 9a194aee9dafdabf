//! Bounds what a server can make its driver hold. Both drivers read a whole row before they show any of it.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::{Context, Poll, ready};

use stepwell_model::Fault;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

use super::driver::Allowance;

/// Counts the bytes received since the driver last had something to show.
#[derive(Clone)]
pub(super) struct Meter {
    received: Arc<AtomicUsize>,
    most: usize,
    too_large: Fault,
}

impl Meter {
    /// Room for what the socket's reader takes ahead.
    const SLACK: usize = 4 << 20;

    pub(super) fn new(allowance: &Allowance) -> Self {
        // SQL Server sends two bytes a character.
        Self {
            received: Arc::default(),
            most: 2 * allowance.row + Self::SLACK,
            too_large: allowance.too_large("a row"),
        }
    }

    pub(super) fn reset(&self) {
        self.received.store(0, Ordering::Relaxed);
    }

    /// Blames a broken connection on the limit, if that is what broke it.
    pub(super) fn explain(&self, fault: Fault) -> Fault {
        if self.received.load(Ordering::Relaxed) > self.most { self.too_large.clone() } else { fault }
    }

    pub(super) fn watch(&self, stream: TcpStream) -> Metered {
        Metered { stream, meter: self.clone() }
    }
}

pub(super) struct Metered {
    stream: TcpStream,
    meter: Meter,
}

impl AsyncRead for Metered {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.meter.received.load(Ordering::Relaxed) > self.meter.most {
            return Poll::Ready(Err(io::Error::other(self.meter.too_large.clone())));
        }
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.stream).poll_read(context, buffer))?;
        self.meter.received.fetch_add(buffer.filled().len() - before, Ordering::Relaxed);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Metered {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
