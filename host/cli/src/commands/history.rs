//! What the commands on recorded runs share.

use std::str::FromStr;
use std::time::Duration;

use stepwell_catalog::{Catalog, CatalogError, Run, RunFilter};
use stepwell_model::Diagnostic;

use crate::exit::Problem;
use crate::folders;

/// How often a running run's record is looked at again.
pub const POLL: Duration = Duration::from_millis(40);

pub fn catalog() -> Result<Catalog, Problem> {
    Ok(Catalog::open(&folders::home()?)?)
}

#[derive(Clone, Copy)]
pub enum RunName {
    Id(u64),
    Last,
}

impl FromStr for RunName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<RunName, Self::Err> {
        match text {
            "last" => Ok(RunName::Last),
            _ => text.parse().map(RunName::Id).map_err(|_| "expected a number from `stepwell runs`, or `last`"),
        }
    }
}

impl RunName {
    pub fn find(self, catalog: &Catalog) -> Result<Run, Problem> {
        match self {
            RunName::Id(id) => catalog.run(id).map_err(|error| match error {
                CatalogError::NoSuchRun(_) => {
                    Diagnostic::new(error.to_string()).hint("`stepwell runs` lists them").into()
                }
                error => error.into(),
            }),
            RunName::Last => {
                let newest = catalog.runs(&RunFilter { before: None, package: None, limit: 1 })?.pop();
                newest.ok_or_else(|| Diagnostic::new("no run has been recorded yet").into())
            }
        }
    }
}
