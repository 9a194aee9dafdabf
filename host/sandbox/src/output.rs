//! stdout and stderr as events.
//!
//! A write only hands its bytes over. They are fired before the guest gets control back (see `pace`), which keeps
//! them in order with its other events and holds a flood back.

use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use stepwell_model::{Message, Remark, TaskContext};
use tokio::io::AsyncWrite;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamError, StreamResult};

use crate::lines::Lines;

/// What one write to a stream may carry.
pub const WRITE_PERMIT: usize = 64 << 10;
const MOST_PANIC_LINES: usize = 50;

pub fn check_permit(bytes: &[u8]) -> StreamResult<()> {
    match bytes.len() {
        ..=WRITE_PERMIT => Ok(()),
        _ => Err(StreamError::trap("a write to a stream was larger than the 64KiB that `check-write` permits")),
    }
}

#[derive(Clone, Copy)]
pub enum Channel {
    Stdout,
    Stderr,
}

type Written = Arc<Mutex<Vec<(Channel, Bytes)>>>;

pub struct Output {
    written: Written,
    stdout: Lines,
    stderr: Lines,
    /// What looks like a Rust panic. It becomes the task's error if a trap follows, and warnings if anything else does.
    panic: Vec<String>,
    last_warning: Option<String>,
}

impl Output {
    pub fn new(longest_line: usize) -> Self {
        let (stdout, stderr) = (Lines::new(longest_line), Lines::new(longest_line));
        Self { written: Written::default(), stdout, stderr, panic: Vec::new(), last_warning: None }
    }

    pub fn pipe(&self, channel: Channel) -> Pipe {
        Pipe { channel, written: self.written.clone() }
    }

    pub fn is_waiting(&self) -> bool {
        !self.written.lock().is_empty()
    }

    /// False when no whole line is left.
    pub async fn fire_next_line(&mut self, context: &dyn TaskContext) -> bool {
        for (channel, bytes) in self.written.lock().drain(..) {
            match channel {
                Channel::Stdout => self.stdout.push(&bytes),
                Channel::Stderr => self.stderr.push(&bytes),
            }
        }
        if let Some(line) = self.stdout.next(context.secrets()) {
            self.fire(context, Message::Information(remark(line))).await;
        } else if let Some(line) = self.stderr.next(context.secrets()) {
            self.complain(context, line).await;
        } else {
            return false;
        }
        true
    }

    /// Fires the lines that the guest left unfinished.
    pub async fn finish(&mut self, context: &dyn TaskContext) {
        while self.fire_next_line(context).await {}
        if let Some(line) = self.stdout.rest() {
            context.fire(Message::Information(remark(line))).await;
        }
        if let Some(line) = self.stderr.rest() {
            self.complain(context, line).await;
        }
    }

    pub async fn fire(&mut self, context: &dyn TaskContext, message: Message) {
        self.release_panic(context).await;
        context.fire(message).await;
    }

    /// `panicked at FILE:LINE:COLUMN: MESSAGE`, if that is how stderr ends.
    pub fn take_panic(&mut self) -> Option<String> {
        let lines = std::mem::take(&mut self.panic);
        let (header, message) = lines.split_first()?;
        let message: Vec<_> = message.iter().map(String::as_str).filter(|line| !line.starts_with("note: ")).collect();
        Some(format!("{} {}", panic_place(header)?, message.join("\n")))
    }

    pub async fn release_panic(&mut self, context: &dyn TaskContext) {
        for line in std::mem::take(&mut self.panic) {
            self.warn(context, line).await;
        }
    }

    /// The last line on stderr, where a command usually says why it failed.
    pub fn last_warning(&self) -> Option<&str> {
        self.last_warning.as_deref()
    }

    async fn complain(&mut self, context: &dyn TaskContext, line: String) {
        if line.trim().is_empty() {
            return;
        }
        if self.panic.is_empty() && panic_place(&line).is_none() {
            return self.warn(context, line).await;
        }
        self.panic.push(line);
        if self.panic.len() > MOST_PANIC_LINES {
            self.release_panic(context).await;
        }
    }

    async fn warn(&mut self, context: &dyn TaskContext, line: String) {
        line.clone_into(self.last_warning.get_or_insert_default());
        context.fire(Message::Warning(remark(line))).await;
    }
}

fn panic_place(line: &str) -> Option<&str> {
    let rest = line.strip_prefix("thread '")?;
    Some(&rest[rest.find("panicked at ")?..])
}

fn remark(text: String) -> Remark {
    Remark { text, ..Remark::default() }
}

#[derive(Clone)]
pub struct Pipe {
    channel: Channel,
    written: Written,
}

impl IsTerminal for Pipe {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Pipe {
    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }

    /// Only WASI 0.3 asks for this, and it is not linked.
    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(tokio::io::sink())
    }
}

#[async_trait::async_trait]
impl Pollable for Pipe {
    async fn ready(&mut self) {}
}

impl OutputStream for Pipe {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        check_permit(&bytes)?;
        self.written.lock().push((self.channel, bytes));
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(WRITE_PERMIT)
    }
}
