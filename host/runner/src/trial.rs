//! Runs for test cases, which neither read nor change the operator's catalog.

use std::path::{Path, PathBuf};

use stepwell_catalog::{Catalog, Location, LogLevel};
use stepwell_model::plan::Plan;
use stepwell_model::{Diagnostic, Inputs};

use crate::{Prepared, Rejection, Request, Runner};

impl Runner {
    /// Records its runs in a catalog in `folder`. The real one stays out of every package's reach.
    pub fn recording_in(self, folder: &Path) -> stepwell_catalog::Result<Self> {
        Ok(self.with_catalog(Catalog::open_at(Location::local(folder))?))
    }

    /// The folders and files that no connection may expose.
    pub fn own_folders(&self) -> Vec<PathBuf> {
        [vec![self.home.clone(), self.cache.clone()], Location::from_environment(&self.home).secret_files()].concat()
    }

    /// Like [`Runner::prepare`], with further values from `give`, and none that an earlier run left.
    pub async fn prepare_trial(
        &self,
        request: &Request,
        give: impl FnOnce(&Plan, &mut Inputs) -> Result<(), Diagnostic>,
    ) -> Result<Prepared, Rejection> {
        let mut loaded = self.load(request)?;
        give(&loaded.plan, &mut loaded.inputs).map_err(Rejection::Usage)?;
        loaded.inputs.check_complete(&loaded.plan)?;
        self.make_ready(loaded, LogLevel::None).await
    }
}
