//! Reads and writes. A stream finishes each call before it returns, so it holds no data of its own.

use bytes::Bytes;
use futures::FutureExt;
use wasmtime::Result;
use wasmtime::component::{LinkerInstance, Resource};
use wasmtime_wasi::filesystem::WasiFilesystemView;
use wasmtime_wasi::p2::bindings::filesystem::types::HostDescriptor;
use wasmtime_wasi::p2::{
    DynInputStream, DynOutputStream, InputStream, OutputStream, Pollable, StreamError, StreamResult,
};

use super::quota::Disk;
use super::{Fd, Guarded, at_once, end_task, guard};
use crate::host::Host;
use crate::output::{WRITE_PERMIT, check_permit};

pub fn link(types: &mut LinkerInstance<Host>) -> Result<()> {
    guard(types, "read-via-stream", |host, (fd, offset): (Fd, u64)| {
        let stock = host.filesystem().read_via_stream(fd, offset)?;
        let reader: DynInputStream = Box::new(Reader(host.table.delete(stock)?));
        Ok(host.table.push(reader)?)
    })?;
    guard(types, "write-via-stream", |host, (fd, offset): (Fd, u64)| {
        let gap = host.gap_before(&fd, offset)?;
        let stock = host.filesystem().write_via_stream(fd, offset)?;
        meter(host, stock, gap)
    })?;
    guard(types, "append-via-stream", |host, (fd,): (Fd,)| {
        host.check_writable("write", &fd, "")?;
        let stock = host.filesystem().append_via_stream(fd)?;
        meter(host, stock, 0)
    })?;
    guard(types, "write", |host, (fd, mut bytes, offset): (Fd, Vec<u8>, u64)| {
        // The function may write less than it was given.
        bytes.truncate(WRITE_PERMIT);
        let cost = host.gap_before(&fd, offset)?.saturating_add(bytes.len() as u64);
        host.folders.quota.disk.spend(cost).map_err(end_task)?;
        Ok(at_once(host.filesystem().write(fd, bytes, offset))?)
    })
}

impl Host {
    /// How far past the end of a writable file an offset lies.
    pub(super) fn gap_before(&self, fd: &Fd, offset: u64) -> Guarded<u64> {
        self.check_writable("write", fd, "")?;
        Ok(offset.saturating_sub(self.file(fd)?.file.metadata()?.len()))
    }
}

fn meter(host: &mut Host, stock: Resource<DynOutputStream>, gap: u64) -> Guarded<Resource<DynOutputStream>> {
    let (file, disk) = (host.table.delete(stock)?, host.folders.quota.disk.clone());
    let writer: DynOutputStream = Box::new(Writer { file, disk, gap });
    Ok(host.table.push(writer)?)
}

fn finished<T>(call: impl Future<Output = StreamResult<T>>) -> StreamResult<T> {
    call.now_or_never().unwrap_or_else(|| Err(StreamError::trap("a file stream had to wait")))
}

struct Reader(DynInputStream);

#[async_trait::async_trait]
impl Pollable for Reader {
    async fn ready(&mut self) {}
}

impl InputStream for Reader {
    fn read(&mut self, size: usize) -> StreamResult<Bytes> {
        // The stock stream would take an empty read for the end of the file.
        if size == 0 { Ok(Bytes::new()) } else { finished(self.0.blocking_read(size)) }
    }
}

struct Writer {
    file: DynOutputStream,
    disk: Disk,
    /// The hole that the first write will leave.
    gap: u64,
}

#[async_trait::async_trait]
impl Pollable for Writer {
    async fn ready(&mut self) {}
}

impl OutputStream for Writer {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        check_permit(&bytes)?;
        if bytes.is_empty() {
            return Ok(());
        }
        let cost = std::mem::take(&mut self.gap).saturating_add(bytes.len() as u64);
        self.disk.spend(cost).map_err(|failure| StreamError::Trap(failure.into()))?;
        finished(self.file.blocking_write_and_flush(bytes))
    }

    fn flush(&mut self) -> StreamResult<()> {
        self.file.flush()
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        self.file.check_write().map(|_| WRITE_PERMIT)
    }
}
