//! `stepwell prune`

use std::time::Duration;

use anyhow::Context;
use stepwell_catalog::{Catalog, CatalogError};
use stepwell_model::units::Period;

use super::history;
use crate::exit::Outcome;
use crate::output::figures::counted;

#[derive(clap::Args)]
pub struct Prune {
    /// Remove runs that ended at least this long ago, such as 30d [default: the retention window]
    #[arg(long, value_name = "DURATION")]
    older_than: Option<Period>,
    /// Keep the newest so many runs; by itself, remove all others
    #[arg(long, value_name = "COUNT")]
    keep: Option<u32>,
    /// Set the retention window, which every run applies as it ends; it is 90d at first
    #[arg(long, value_name = "DURATION")]
    set_retention: Option<Period>,
}

impl Prune {
    pub fn execute(self) -> Outcome {
        let catalog = history::catalog()?;
        if let Some(Period(window)) = self.set_retention {
            catalog.set_retention(window)?;
        }
        let older_than = match (self.older_than, self.keep) {
            (Some(Period(age)), _) => age,
            (None, Some(_)) => Duration::ZERO,
            (None, None) => catalog.retention()?,
        };
        let removed = catalog.prune(stepwell_catalog::Prune { older_than, keep: self.keep.unwrap_or(0) })?;
        let dumps = match remove_dumps(&catalog).context("cannot remove the dumps")? {
            0 => String::new(),
            count => format!(" and {}", counted(count, "dump")),
        };
        super::say(&format!("Removed {}{dumps}.", counted(removed, "run")))
    }
}

/// Those of the runs that are gone, now or earlier. Gives their number.
fn remove_dumps(catalog: &Catalog) -> anyhow::Result<u64> {
    let mut removed = 0;
    for (run, file) in stepwell_logs::dumps(&crate::folders::home()?)? {
        match catalog.run(run) {
            Err(CatalogError::NoSuchRun(_)) => {
                std::fs::remove_file(file)?;
                removed += 1;
            }
            found => drop(found?),
        }
    }
    Ok(removed)
}
