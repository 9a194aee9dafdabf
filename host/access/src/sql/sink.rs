//! Where a driver puts a request's rows.
//!
//! A connection delivers one result at a time. While nothing else waits for it, the sink keeps a few batches ahead
//! of the reader. Once another request arrives, it takes the remaining rows as fast as they come and sets them aside.

use std::io;
use std::sync::Arc;

use stepwell_expr::Value;
use stepwell_model::Fault;
use stepwell_model::units::Size;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio_util::sync::CancellationToken;

use super::batch::Batch;
use super::driver::{Allowance, cancelled, over};
use super::quota::Share;
use super::request::{Column, Outcome};
use super::spool::Spool;
use super::worker::Inbox;

/// Batches start small, so that the first rows come soon, and double up to a size that stays in the CPU's cache.
const FIRST_BATCH: usize = 8 << 10;
const FULL_BATCH: usize = 256 << 10;
const BATCHES_AHEAD: usize = 4;
/// Rows set aside beyond this go to disk.
const ASIDE_IN_MEMORY: usize = 2 << 20;

/// What a cursor receives, in this order. Only `End` always comes.
pub(super) enum Piece {
    Columns { columns: Vec<Column>, streams: bool },
    Rows { batch: Batch, _memory: Share, _turn: Option<OwnedSemaphorePermit> },
    Spool(Spool),
    End(Result<Outcome, Fault>),
}

pub(super) struct Sink<'a> {
    pub(super) batch: Batch,
    pub(super) outputs: Vec<Value>,
    pub(super) cancel: CancellationToken,
    /// Whether rows go out as they come, and the reader may lose interest. Otherwise they wait until the whole
    /// request has run, so that no change to data depends on how far its rows are read.
    pub(super) streams: bool,
    wants_rows: bool,
    reader: mpsc::UnboundedSender<Piece>,
    inbox: &'a mut Inbox,
    allowance: &'a Allowance,
    unsent: Vec<Piece>,
    ahead: Arc<Semaphore>,
    aside: usize,
    spool: Option<Spool>,
    full_at: usize,
    whole: Whole,
}

/// The extent of the batch up to its last finished row.
#[derive(Default)]
struct Whole {
    rows: usize,
    text: usize,
    bytes: usize,
    size: usize,
}

impl<'a> Sink<'a> {
    pub(super) fn new(
        reader: mpsc::UnboundedSender<Piece>,
        wants_rows: bool,
        cancel: CancellationToken,
        inbox: &'a mut Inbox,
        allowance: &'a Allowance,
    ) -> Self {
        Self {
            batch: Batch::default(),
            outputs: Vec::new(),
            cancel,
            streams: false,
            wants_rows,
            reader,
            inbox,
            allowance,
            unsent: Vec::new(),
            ahead: Arc::new(Semaphore::new(BATCHES_AHEAD)),
            aside: 0,
            spool: None,
            full_at: FIRST_BATCH,
            whole: Whole::default(),
        }
    }

    /// True until the first result set of a query has begun. All other rows are thrown away.
    pub(super) fn wants_rows(&self) -> bool {
        self.wants_rows
    }

    pub(super) fn begin_rows(&mut self, columns: Vec<Column>) {
        self.wants_rows = false;
        self.batch = Batch::new(columns.len());
        self.unsent.push(Piece::Columns { columns, streams: self.streams });
    }

    /// Ends the row whose values were pushed to `batch`. True when it is time to [`Sink::flush`].
    #[inline]
    pub(super) fn end_row(&mut self) -> Result<bool, Fault> {
        let size = self.batch.size();
        if size - self.whole.size > self.allowance.row {
            return Err(self.allowance.too_large("a row"));
        }
        let packed = &self.batch.packed;
        self.whole = Whole { rows: self.whole.rows + 1, text: packed.text.len(), bytes: packed.bytes.len(), size };
        Ok(size >= self.full_at)
    }

    pub(super) async fn flush(&mut self) -> Result<(), Fault> {
        let batch = self.batch.take();
        self.whole = Whole::default();
        self.full_at = (self.full_at * 2).min(FULL_BATCH);
        let mut turn = None;
        if self.streams && self.spool.is_none() {
            // A batch of one large row takes every place.
            let places = (batch.size() / FULL_BATCH).clamp(1, BATCHES_AHEAD) as u32;
            turn = tokio::select! {
                biased;
                () = self.cancel.cancelled() => return Err(cancelled()),
                turn = self.ahead.clone().acquire_many_owned(places) => turn.ok(),
                () = self.inbox.someone_waits() => None,
            };
        }
        self.keep(batch, turn)?;
        if self.streams {
            self.send();
        }
        Ok(())
    }

    pub(super) fn finish(mut self, mut result: Result<Outcome, Fault>) {
        // A request that fails before it has shown a row gives no cursor at all.
        let silent = result.is_err() && matches!(self.unsent.first(), Some(Piece::Columns { .. }));
        if silent {
            self.unsent.clear();
        } else if let Err(fault) = self.keep_the_rest() {
            result = result.and(Err(fault));
        }
        self.unsent.push(Piece::End(result));
        self.send();
    }

    fn keep_the_rest(&mut self) -> Result<(), Fault> {
        if self.whole.rows > 0 {
            let mut batch = std::mem::take(&mut self.batch);
            batch.truncate(self.whole.rows, self.whole.text, self.whole.bytes);
            self.keep(batch, None)?;
        }
        if let Some(mut spool) = self.spool.take() {
            spool.rewind().map_err(spool_failed)?;
            self.unsent.push(Piece::Spool(spool));
        }
        Ok(())
    }

    fn keep(&mut self, batch: Batch, turn: Option<OwnedSemaphorePermit>) -> Result<(), Fault> {
        let size = batch.size();
        if turn.is_none() {
            self.aside += size;
        }
        let mut memory = self.allowance.memory.share();
        if self.spool.is_none() && self.aside <= ASIDE_IN_MEMORY && memory.grow(size as u64) {
            self.unsent.push(Piece::Rows { batch, _memory: memory, _turn: turn });
            return Ok(());
        }
        let spool = match &mut self.spool {
            Some(spool) => spool,
            none => none.insert(Spool::create(self.allowance.disk.share()).map_err(spool_failed)?),
        };
        if !spool.disk.grow(size as u64) {
            return Err(too_much_aside(self.allowance.limits.disk));
        }
        spool.write(&batch).map_err(spool_failed)
    }

    fn send(&mut self) {
        for piece in self.unsent.drain(..) {
            // A reader that has gone has cancelled the request too.
            let _ = self.reader.send(piece);
        }
    }
}

fn too_much_aside(limit: Size) -> Fault {
    let what = format!("more than {limit} of rows had to be set aside so that another statement could run");
    over(what, "disk")
}

pub(super) fn spool_failed(error: io::Error) -> Fault {
    Fault::new(format!("cannot set rows aside in {}: {error}", std::env::temp_dir().display()))
}
