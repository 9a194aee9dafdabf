//! A server on a free loopback port, for as long as a case lasts.

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;

use parking_lot::Mutex;
use stepwell_model::Diagnostic;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{AbortHandle, JoinSet};

use super::cannot_make;

/// What servers received, in order.
pub type Log = Arc<Mutex<Vec<serde_json::Value>>>;
pub type Stream = BufReader<TcpStream>;

pub struct Listener {
    pub url: String,
    accepting: AbortHandle,
}

impl Listener {
    pub async fn start<Talk: Future<Output = io::Result<()>> + Send + 'static>(
        scheme: &str,
        talk: impl Fn(Stream) -> Talk + Send + 'static,
    ) -> Result<Self, Diagnostic> {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(cannot_make)?;
        let url = format!("{scheme}://{}", socket.local_addr().map_err(cannot_make)?);
        let accepting = tokio::spawn(async move {
            let mut talks = JoinSet::new();
            while let Ok((stream, _)) = socket.accept().await {
                talks.spawn(talk(BufReader::new(stream)));
            }
        });
        Ok(Self { url, accepting: accepting.abort_handle() })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.accepting.abort();
    }
}

/// With its line break. The end of the stream is an error.
pub async fn read_line(stream: &mut Stream) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    match stream.read_until(b'\n', &mut line).await? {
        0 => Err(io::ErrorKind::UnexpectedEof.into()),
        _ => Ok(line),
    }
}
