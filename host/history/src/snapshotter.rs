//! What a run leaves for those who watch it: snapshots of its steps, with the engine's gauges.

use std::time::Duration;

use stepwell_catalog::RunWriter;
use stepwell_model::{Event, Gauges};

use crate::snapshot::Folded;

const BETWEEN_GAUGINGS: Duration = Duration::from_millis(500);
/// The snapshots of a large package are large, so it is gauged less often.
const GAUGED_BYTES_PER_SECOND: f64 = 256e3;

/// Every event must reach the writer through it, so that a snapshot holds exactly what is before its cursor.
#[derive(Default)]
pub struct Snapshotter {
    folded: Folded,
    gauges: Gauges,
    snapshot_bytes: usize,
}

impl Snapshotter {
    /// A run that is over sooner is never gauged.
    pub const FIRST_GAUGING: Duration = Duration::from_millis(200);

    pub fn record(&mut self, writer: &RunWriter, event: &Event) {
        if writer.event(event) {
            self.folded.event(event);
        }
    }

    /// Writes a snapshot if one is due, and so the waiting events: a step's end should first have been committed.
    pub fn keep_up(&mut self, writer: &RunWriter, journal_bytes: usize) {
        self.folded.count_journal(journal_bytes);
        if self.folded.is_due() {
            self.folded.end_stretch(writer.flush());
            self.write(writer);
        }
    }

    /// Gives the time until the next are wanted.
    pub fn gauge(&mut self, writer: &RunWriter, gauges: Gauges) -> Duration {
        if (&gauges.steps, &gauges.variables) != (&self.gauges.steps, &self.gauges.variables) {
            self.gauges = gauges;
            self.write(writer);
        }
        BETWEEN_GAUGINGS.max(Duration::from_secs_f64(self.snapshot_bytes as f64 / GAUGED_BYTES_PER_SECOND))
    }

    fn write(&mut self, writer: &RunWriter) {
        let snapshot = self.folded.write(&self.gauges);
        self.snapshot_bytes = snapshot.len();
        // The writer remembers a failure, and the next commit reports it.
        writer.snapshot(&snapshot).ok();
    }
}
