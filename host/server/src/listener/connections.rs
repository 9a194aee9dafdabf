//! How many connections there may be, and how slow.

use std::future::{Ready, ready};
use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use axum_server::accept::Accept;
use axum_server::{Handle, Server};
use tokio::net::TcpStream;

const MOST_CONNECTIONS: usize = 1024;
const LARGEST_HEAD: usize = 64 * 1024;
/// For the first request's head, and so for a connection that says nothing.
const FIRST_HEAD_WITHIN: Duration = Duration::from_secs(10);
/// For each later one, and so for an idle connection.
const HEAD_WITHIN: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub(super) struct Doorkeeper(Handle<SocketAddr>);

/// HTTP/1.1 only, so that a connection has one request at a time and these limits bound the work.
pub(super) fn limited(server: Server<SocketAddr>) -> Server<SocketAddr, Doorkeeper> {
    let handle = Handle::new();
    let mut server = server.handle(handle.clone()).http1_only().first_request_timeout(FIRST_HEAD_WITHIN);
    server.http_builder().http1().header_read_timeout(HEAD_WITHIN).max_buf_size(LARGEST_HEAD);
    server.acceptor(Doorkeeper(handle))
}

impl<S> Accept<TcpStream, S> for Doorkeeper {
    type Stream = TcpStream;
    type Service = S;
    type Future = Ready<io::Result<(TcpStream, S)>>;

    fn accept(&self, stream: TcpStream, service: S) -> Self::Future {
        ready(self.admit(&stream).map(|()| (stream, service)))
    }
}

impl Doorkeeper {
    fn admit(&self, stream: &TcpStream) -> io::Result<()> {
        if self.0.connection_count() > MOST_CONNECTIONS {
            return Err(io::ErrorKind::ConnectionRefused.into());
        }
        // Ends a connection whose client takes none of an answer for so long.
        #[cfg(target_os = "linux")]
        socket2::SockRef::from(stream).set_tcp_user_timeout(Some(Duration::from_secs(60)))?;
        stream.set_nodelay(true)
    }
}
