//! The body of a `port` step.

use super::tasks::items;
use super::{Checked, Checker};
use crate::document::StepEntry;
use crate::plan::{Body, Task};

impl Checker<'_, '_> {
    /// Its lists are checked now, so that they hold when a script takes its place.
    pub(super) fn port(&self, entry: StepEntry) -> Checked<Body> {
        for node in items(entry.read) {
            self.readable(&self.constant(&node)?)?;
        }
        for node in items(entry.write) {
            self.writable(&self.constant(&node)?)?;
        }
        Ok(Body::Task(Task::Port(entry.port.map(|work| work.value).unwrap_or_default())))
    }
}
