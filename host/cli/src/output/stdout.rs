//! Buffered standard output that outlives its reader.

use std::io::{self, ErrorKind, Write};

const MOST_BUFFERED: usize = 64 * 1024;

/// Once a write fails the rest is dropped: a run goes on when `head` has seen enough.
#[derive(Default)]
pub struct Stdout {
    buffer: Vec<u8>,
    failure: Option<io::Error>,
}

impl Stdout {
    pub fn print(&mut self, text: impl AsRef<[u8]>) {
        self.buffer.extend_from_slice(text.as_ref());
        if self.buffer.len() >= MOST_BUFFERED {
            self.flush();
        }
    }

    pub fn line(&mut self, text: impl AsRef<[u8]>) {
        self.buffer.extend_from_slice(text.as_ref());
        self.print("\n");
    }

    pub fn flush(&mut self) {
        if self.failure.is_none() && !self.buffer.is_empty() {
            let mut stdout = io::stdout().lock();
            self.failure = stdout.write_all(&self.buffer).and_then(|()| stdout.flush()).err();
        }
        self.buffer.clear();
    }

    pub fn is_closed(&self) -> bool {
        self.failure.is_some()
    }

    /// Writes what is left. A reader that has gone is no error; a full disk is.
    pub fn close(&mut self) -> anyhow::Result<()> {
        self.flush();
        match &self.failure {
            Some(error) if error.kind() != ErrorKind::BrokenPipe => anyhow::bail!("cannot write the output: {error}"),
            _ => Ok(()),
        }
    }
}
