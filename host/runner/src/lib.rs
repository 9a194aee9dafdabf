//! A request in, a recorded run out: the one entry for every way of starting a package.

mod check;
mod contents;
mod definitions;
mod deploy;
mod environment;
mod folder_tree;
mod imported;
mod logging;
mod order;
mod prepare;
mod reads;
mod record;
mod request;
mod resume;
mod running;
mod severable;
mod signature;
mod stored_tree;
mod takeover;
mod tree;
mod trial;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use stepwell_catalog::Catalog;
use stepwell_model::{Diagnostic, Limits};
use stepwell_sandbox::Sandbox;

pub use check::Report;
pub use definitions::{is_file_name, read_definition};
pub use deploy::{Deployed, Deployment};
pub use environment::{Environment, looks_sensitive};
pub use imported::Translation;
pub use order::{Order, Sent};
pub use prepare::Prepared;
pub use reads::Reads;
pub use request::{Rejection, Request};
pub use running::{Finished, Running, Stopper, machine_name};
pub use severable::Tether;
pub use stored_tree::is_stored;

/// Opens the catalog and the sandbox when they are first needed, and shares them between runs.
pub struct Runner {
    home: PathBuf,
    cache: PathBuf,
    catalog: OnceLock<Catalog>,
    sandbox: OnceLock<Arc<Sandbox>>,
    contents: Option<Arc<contents::Contents>>,
}

impl Runner {
    /// Both folders are absolute, and need not exist yet.
    pub fn open(home: PathBuf, cache: PathBuf) -> Self {
        Self { home, cache, catalog: OnceLock::new(), sandbox: OnceLock::new(), contents: None }
    }

    /// In place of the one that the environment names.
    pub fn with_catalog(self, catalog: Catalog) -> Self {
        Self { catalog: catalog.into(), ..self }
    }

    /// Keeps the deployed files that it fetches in memory, for its later runs.
    pub fn keeping_code(self) -> Self {
        Self { contents: Some(Arc::default()), ..self }
    }

    pub fn catalog(&self) -> stepwell_catalog::Result<&Catalog> {
        match self.catalog.get() {
            Some(catalog) => Ok(catalog),
            None => Catalog::open(&self.home).map(|catalog| self.catalog.get_or_init(|| catalog)),
        }
    }

    /// For reading plans and definitions, on a connection of its own.
    pub fn reader(&self) -> stepwell_catalog::Result<Runner> {
        let catalog = self.catalog()?.reader()?.into();
        Ok(Self { catalog, ..Self::open(self.home.clone(), self.cache.clone()) })
    }

    fn sandbox(&self, limits: &Limits) -> Result<Arc<Sandbox>, Diagnostic> {
        if let Some(sandbox) = self.sandbox.get() {
            return Ok(sandbox.clone());
        }
        let sandbox = Sandbox::new(&self.cache, limits).map_err(|error| Diagnostic::new(error.to_string()))?;
        Ok(self.sandbox.get_or_init(|| Arc::new(sandbox)).clone())
    }
}
