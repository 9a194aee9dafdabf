//! What a command line asks for, before any package is looked at.

use std::path::{Path, PathBuf};

use stepwell_catalog::LogLevel;
use stepwell_logs::{DumpRule, Target};
use stepwell_model::Diagnostic;

use crate::Reporting;
use crate::checkpoint::Checkpointing;
use crate::property::Property;
use crate::source::Source;
use crate::verify::Checks;

#[derive(Clone, Default)]
pub struct Invocation {
    /// The topic of `/Help`, which may be empty. With it, nothing else is done.
    pub help: Option<String>,
    pub validate_only: bool,
    pub reporting: Reporting,
    pub(crate) source: Source,
    pub(crate) environment: Option<String>,
    /// In the order given.
    pub(crate) assignments: Vec<Assignment>,
    pub(crate) checks: Checks,
    pub(crate) checkpointing: Checkpointing,
    pub(crate) loggers: Vec<Target>,
    pub(crate) dump: DumpRule,
    pub(crate) log_level: Option<LogLevel>,
    /// About options that have no effect here.
    pub(crate) notes: Vec<Diagnostic>,
    /// Where its relative paths start.
    pub(crate) base: PathBuf,
}

#[derive(Clone)]
pub(crate) enum Assignment {
    /// `label` names the property in messages.
    One {
        label: String,
        property: Property,
        value: String,
        sensitive: bool,
    },
    Configuration(PathBuf),
}

impl Invocation {
    /// Whether it names a deployed package.
    pub fn is_in_catalog(&self) -> bool {
        self.source.deployed.is_some()
    }

    /// Like [`Invocation::parse`], for a job's step. Whoever writes a job may not choose the files that the server
    /// writes, nor the sockets that it sends to.
    pub fn for_job(words: Vec<String>, base: &Path) -> Result<Self, Diagnostic> {
        let own = Self::parse(words, base)?;
        let cause = if own.help.is_some() || own.validate_only {
            "a job's step runs its package, so it takes neither /Help nor /Validate"
        } else if own.checkpointing.is_used() {
            "a job's step keeps no checkpoint file; give it `retry: {resume: true}`"
        } else if own.loggers.iter().any(|target| !matches!(target, Target::Table(_))) {
            "a job's step logs only to the catalog, and to a table that it is granted"
        } else {
            return Ok(own);
        };
        Err(Diagnostic::new(cause))
    }
}
