//! Job runs whose process was taken for dead while its lease had lapsed.

use crate::database::params;
use crate::rows::number;
use crate::{Catalog, Result};

/// Holds for the job run `own` if a later one began while it was open.
pub(super) const IS_OVERLAPPED: &str = "ended_ms IS NULL AND version IS NOT NULL AND EXISTS (
    SELECT 1 FROM job_run WHERE job = own.job AND id > own.id
    AND version IS NOT NULL AND status NOT IN ('dropped', 'missed'))";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobRunLoss {
    /// A server has recorded it as interrupted, and told its operators.
    Ended,
    /// Its job was started again.
    Overlapped,
}

impl JobRunLoss {
    pub const MESSAGE: &str = "its process was paused or cut off from the catalog for too long";
}

impl Catalog {
    /// For the process that has run it. A record which says that the process died is put right.
    pub fn job_run_loss(&self, id: u64) -> Result<Option<JobRunLoss>> {
        if !self.is_shared() {
            return Ok(None);
        }
        let correct = "UPDATE job_run SET message = ?2 WHERE id = ?1 AND status = 'interrupted'";
        let overlapped = format!("SELECT id FROM job_run AS own WHERE id = ?1 AND {IS_OVERLAPPED}");
        self.database.with(|connection| {
            if connection.change(correct, params![id, JobRunLoss::MESSAGE])? {
                return Ok(Some(JobRunLoss::Ended));
            }
            Ok(connection.first(&overlapped, [id], |row| number(row, 0))?.map(|_| JobRunLoss::Overlapped))
        })
    }
}
