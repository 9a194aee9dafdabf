//! Which run a resume continues, where workers have taken runs over from each other.

use std::collections::HashSet;

use stepwell_catalog::{CatalogError, Status};
use stepwell_model::Diagnostic;

use crate::resume::Saved;
use crate::{Rejection, Request, Runner};

impl Runner {
    /// The last run that started of those that `run` led to, unless one of them is yet to end.
    pub(crate) fn resumable(&self, run: u64) -> Result<(u64, Saved), Rejection> {
        let catalog = self.catalog()?;
        let mut last = catalog.run(catalog.last_successor(run)?).map_err(|error| match error {
            CatalogError::NoSuchRun(_) => Rejection::NotFound(Diagnostic::new(error.to_string())),
            other => other.into(),
        })?;
        let unfinished = match last.status {
            Status::Running => Some("is still running"),
            Status::Queued => Some("is still queued"),
            Status::Interrupted if catalog.awaits_worker(last.id)? => Some("is about to be continued by a worker"),
            _ => None,
        };
        if let Some(state) = unfinished {
            let id = last.id;
            return Err(Diagnostic::new(format!("run {id} {state}")).hint(format!("stepwell stop {id}")).into());
        }
        while last.never_started() {
            let refusal = || Diagnostic::new(format!("run {run} never started")).hint("start a new run");
            last = catalog.run(last.resumed_from.ok_or_else(refusal)?)?;
        }
        Ok((last.id, Saved::of(&last)?))
    }

    /// Makes the request that of a run which takes over from `lost`, with the same version of its project.
    pub fn taking_over(&self, lost: u64, request: Request) -> Result<Request, Rejection> {
        Ok(Request { version: Saved::of(&self.catalog()?.run(lost)?)?.version, takes_over: true, ..request })
    }

    /// Of runs that took over from each other, the last that recorded anything new. A run begins by copying what it
    /// keeps, so one that was lost early has less than the one before.
    pub fn furthest(&self, chain: &[u64]) -> Result<Option<u64>, Rejection> {
        let (mut furthest, mut known) = (None, HashSet::new());
        for &run in chain {
            let commits = self.catalog()?.journal(run)?;
            let lines = commits.iter().flat_map(|commit| commit.split(|byte| *byte == b'\n'));
            let entries: HashSet<Vec<u8>> = lines.filter(|line| !line.is_empty()).map(Vec::from).collect();
            if !entries.is_subset(&known) {
                (furthest, known) = (Some(run), entries);
            }
        }
        Ok(furthest)
    }
}
