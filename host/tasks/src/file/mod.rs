//! The `file` step: copy, move, zip, unzip, delete and mkdir, within folder connections.

mod delete;
mod location;
mod os;
mod selection;
mod staging;
mod transfer;
mod unzip;
mod work;
mod zip;

use std::sync::Arc;

use stepwell_access::{AccessError, Connections};
use stepwell_model::Limits;
use stepwell_model::plan::FileAction;

pub(crate) use location::Location;
pub(crate) use selection::{Selection, Shape};
pub(crate) use staging::Staging;
pub(crate) use work::Work;

/// A `file` step with its settings evaluated.
pub(crate) struct FileJob {
    pub action: FileAction,
    pub path: String,
    pub to: Option<String>,
    pub overwrite: bool,
}

impl FileJob {
    /// Returns how many files it copied, moved, packed, unpacked or deleted.
    pub async fn run(self, connections: Connections, limits: Arc<Limits>) -> Result<u64, AccessError> {
        Work::run(limits, move |work| self.perform(&connections, work)).await
    }

    fn perform(&self, connections: &Connections, work: &Work) -> Result<u64, AccessError> {
        let path = Location::parse(connections, &self.path)?;
        let to = || Location::parse(connections, self.to.as_deref().unwrap_or_default())?.writable();
        let mut staging = Staging::new(work, self.overwrite);
        let count = match self.action {
            FileAction::Copy => transfer::copy(&path, &to()?, &mut staging)?,
            FileAction::Move => transfer::relocate(&path.writable()?, &to()?, &mut staging)?,
            FileAction::Zip => zip::pack(&path, &to()?, &mut staging)?,
            FileAction::Unzip => unzip::unpack(&path, &to()?, &mut staging)?,
            FileAction::Delete => delete::delete(&path.writable()?, work)?,
            FileAction::Mkdir => staging.make_folder(&path.writable()?).map(|()| 0)?,
        };
        staging.commit()?;
        Ok(count as u64)
    }
}
