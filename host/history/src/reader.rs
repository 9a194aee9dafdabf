//! Reads a run's events, also while they are being written.

use stepwell_catalog::{Catalog, Cursor, Status};
use stepwell_model::Event;

use crate::Result;

pub struct EventReader<'a> {
    catalog: &'a Catalog,
    run: u64,
    cursor: Cursor,
}

pub enum Read {
    /// As `run --json` printed them.
    Lines(String),
    /// Every event up to the moment at which the run had this status has been read.
    UpToDate(Status),
}

impl<'a> EventReader<'a> {
    pub fn new(catalog: &'a Catalog, run: u64, cursor: Cursor) -> Self {
        EventReader { catalog, run, cursor }
    }

    pub fn read(&mut self) -> Result<Read> {
        let status = self.catalog.run(self.run)?.status;
        let page = self.catalog.events(self.run, self.cursor)?;
        self.cursor = page.next;
        Ok(if page.lines.is_empty() { Read::UpToDate(status) } else { Read::Lines(page.lines) })
    }
}

pub fn for_each_event(lines: &str, mut take: impl FnMut(&Event)) -> Result<()> {
    for line in lines.lines() {
        take(&Event::from_json(line)?);
    }
    Ok(())
}
