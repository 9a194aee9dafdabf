//! The reading end of a request.

use std::io;

use stepwell_model::Fault;
use tokio::sync::{OwnedSemaphorePermit, mpsc};
use tokio_util::sync::DropGuard;

use super::batch::Batch;
use super::request::{Column, Outcome};
use super::sink::{Piece, spool_failed};
use super::spool::Spool;

/// The rows of a request's first result set. Dropping it ends the query.
pub struct Cursor {
    columns: Vec<Column>,
    streams: bool,
    pieces: mpsc::UnboundedReceiver<Piece>,
    spool: Option<Spool>,
    end: Option<Result<Outcome, Fault>>,
    /// Its place among the session's open cursors.
    place: Option<OwnedSemaphorePermit>,
    _cancel: DropGuard,
}

impl Cursor {
    /// Waits until the request has rows to show, or has ended.
    pub(super) async fn open(
        mut pieces: mpsc::UnboundedReceiver<Piece>,
        cancel: DropGuard,
        place: Option<OwnedSemaphorePermit>,
    ) -> Result<Self, Fault> {
        let (columns, streams, end, place) = match pieces.recv().await {
            Some(Piece::Columns { columns, streams }) => (columns, streams, None, place),
            Some(Piece::End(end)) => (Vec::new(), false, Some(Ok(end?)), None),
            _ => return Err(ended()),
        };
        Ok(Self { columns, streams, pieces, spool: None, end, place, _cancel: cancel })
    }

    /// Empty if no statement gave a result set.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Whether the whole request has run already, as one that may change data has.
    pub fn has_run(&self) -> bool {
        !self.streams
    }

    /// Some further rows, at least one, or `None` after the last.
    pub async fn next(&mut self) -> Result<Option<Batch>, Fault> {
        loop {
            if let Some(end) = &self.end {
                self.place = None;
                return end.as_ref().map(|_| None).map_err(Fault::clone);
            }
            if let Some(spool) = self.spool.take() {
                // Stands if the read fails or this future is dropped, since the rows are lost then.
                self.end = Some(Err(Fault::new("the rest of this cursor's rows could not be read")));
                let (batch, spool) = read(spool, self.columns.len()).await.map_err(spool_failed)?;
                self.end = None;
                if batch.is_some() {
                    self.spool = Some(spool);
                    return Ok(batch);
                }
            }
            match self.pieces.recv().await {
                Some(Piece::Rows { batch, .. }) => return Ok(Some(batch)),
                Some(Piece::Spool(spool)) => self.spool = Some(spool),
                Some(Piece::End(end)) => self.end = Some(end),
                Some(Piece::Columns { .. }) | None => self.end = Some(Err(ended())),
            }
        }
    }

    /// Passes over the remaining rows and tells how the request ended.
    pub async fn finish(mut self) -> Result<Outcome, Fault> {
        while self.next().await?.is_some() {}
        self.end.unwrap_or_else(|| Err(ended()))
    }
}

async fn read(mut spool: Spool, width: usize) -> io::Result<(Option<Batch>, Spool)> {
    tokio::task::spawn_blocking(move || Ok((spool.read(width)?, spool))).await?
}

pub(super) fn ended() -> Fault {
    Fault::new("the database session has ended")
}
