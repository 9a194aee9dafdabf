//! A run's present state, from its snapshot and the events since.

use jiff::Timestamp;
use stepwell_catalog::{Catalog, Cursor};
use stepwell_model::Gauges;

use crate::fold::Tree;
use crate::outline::Outline;
use crate::snapshot::{self, Folded};
use crate::{Result, RunSummary, RunView, for_each_event, run_summary};

pub struct Follower {
    catalog: Catalog,
    run: RunSummary,
    outline: Option<Outline>,
    folded: Folded,
    gauges: Gauges,
    cursor: Cursor,
}

impl Follower {
    /// Reads the run up to the present.
    pub fn open(catalog: &Catalog, run: u64) -> Result<Follower> {
        let mut follower = Follower {
            catalog: catalog.clone(),
            run: run_summary(catalog, run)?,
            outline: None,
            folded: Folded::default(),
            gauges: Gauges::default(),
            cursor: Cursor::default(),
        };
        follower.catch_up()?;
        Ok(follower)
    }

    /// Reads what has been recorded since, and tells whether there was anything.
    pub fn advance(&mut self) -> Result<bool> {
        // The status is read first, so that a run which is over has all its events.
        let run = run_summary(&self.catalog, self.run.run)?;
        let before = (std::mem::replace(&mut self.run, run), self.cursor, self.gauges.clone());
        self.catch_up()?;
        Ok((&before.0, before.1, &before.2) != (&self.run, self.cursor, &self.gauges))
    }

    pub fn view(&self) -> RunView {
        crate::view::build(&self.run, self.outline.as_ref(), &self.folded, &self.gauges, Timestamp::now())
    }

    pub fn run(&self) -> &RunSummary {
        &self.run
    }

    /// Whether nothing more will be recorded.
    pub fn is_over(&self) -> bool {
        !self.run.status.is_open()
    }

    /// The events before it have been read.
    pub fn cursor(&self) -> Cursor {
        self.cursor
    }

    pub fn tree(&self) -> &Tree {
        self.folded.tree()
    }

    fn catch_up(&mut self) -> Result<()> {
        let run = self.run.run;
        // A queued run has none yet.
        if self.outline.is_none() {
            self.outline = Outline::read(&self.catalog.outline(run)?);
        }
        if let Some((cursor, bytes)) = self.catalog.snapshot(run)?
            && let Some((gauges, folded)) = snapshot::gauges(&bytes)
        {
            self.gauges = gauges;
            if cursor.0 > self.cursor.0
                && let Some(folded) = Folded::read(folded)
            {
                (self.folded, self.cursor) = (folded, cursor);
            }
        }
        let (end, mut is_worth_keeping) = (self.catalog.end_of_events(run)?, false);
        while self.cursor.0 < end.0 {
            let page = self.catalog.events(run, self.cursor)?;
            if page.next == self.cursor {
                break;
            }
            for_each_event(&page.lines, |event| self.folded.event(event))?;
            self.cursor = page.next;
            if self.folded.is_due() {
                self.folded.end_stretch(self.cursor);
                is_worth_keeping = true;
            }
        }
        if is_worth_keeping && self.is_over() {
            // History can be read on a full disk, if more slowly.
            self.catalog.keep_snapshot(run, self.cursor, &self.folded.write(&self.gauges)).ok();
        }
        Ok(())
    }
}
