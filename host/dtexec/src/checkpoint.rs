//! A checkpoint file names a run. What that run had done is in the catalog, from which it is resumed.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use stepwell_catalog::{Catalog, Status};
use stepwell_model::Diagnostic;
use tempfile::NamedTempFile;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Restart {
    #[default]
    Deny,
    Force,
    IfPossible,
}

impl Restart {
    pub fn parse(word: &str) -> Result<Self, &'static str> {
        match &*word.to_lowercase() {
            "deny" => Ok(Self::Deny),
            "force" | "" => Ok(Self::Force),
            "ifpossible" => Ok(Self::IfPossible),
            _ => Err("it takes deny, force or ifPossible"),
        }
    }
}

#[derive(Clone, Default)]
pub struct Checkpointing {
    pub file: Option<PathBuf>,
    save: bool,
    pub restart: Restart,
}

#[derive(Serialize, Deserialize)]
struct Content {
    stepwell_run: u64,
    /// Tells the run from one with the same number in another catalog.
    started_ms: i64,
}

/// The file of a run that is about to start.
pub struct Checkpoint {
    file: PathBuf,
    /// Made beforehand, so that no run starts whose checkpoint cannot be written.
    replacement: Option<NamedTempFile>,
}

impl Checkpointing {
    pub fn switch(&mut self, word: &str) -> Result<(), &'static str> {
        (self.save, self.restart) = match &*word.to_lowercase() {
            "on" | "" => (true, Restart::Force),
            "off" => (false, Restart::Deny),
            _ => return Err("it takes on or off"),
        };
        Ok(())
    }

    pub fn is_used(&self) -> bool {
        self.save || self.restart != Restart::Deny
    }

    pub fn check(&self) -> Result<(), &'static str> {
        if self.is_used() && self.file.is_none() {
            Err("/CheckPointing and /Restart need a /CheckFile")
        } else {
            Ok(())
        }
    }

    /// Also gives the run to continue, if there is one.
    pub fn open(&self, catalog: &Catalog, package: &Path) -> Result<(Checkpoint, Option<u64>), Diagnostic> {
        let file = self.file.clone().unwrap_or_default();
        let wrong = |cause: &str| Diagnostic::new(format!("the checkpoint {} {cause}", file.display()));
        let afresh = "to start from the beginning, remove the file";
        let content = match stepwell_model::read_file(&file) {
            Ok(bytes) => {
                Some(serde_json::from_slice::<Content>(&bytes).map_err(|_| wrong("is not Stepwell's").hint(afresh))?)
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(wrong(&format!("cannot be read: {error}")));
            }
            Err(_) if self.restart == Restart::Force => {
                return Err(
                    wrong("does not exist").hint("for a first run, add /Restart ifPossible after /CheckPointing")
                );
            }
            Err(_) => None,
        };
        let mut earlier = None;
        if let Some(Content { stepwell_run: id, started_ms }) = content.filter(|_| self.restart != Restart::Deny) {
            let run = catalog.run(id).ok().filter(|run| run.started.as_millisecond() == started_ms);
            let run = run.ok_or_else(|| wrong(&format!("names run {id}, which this catalog lacks")).hint(afresh))?;
            if Path::new(&run.package_key) != package {
                return Err(wrong(&format!("belongs to {}", run.package_key)).hint("give each package its own file"));
            }
            earlier = (run.status != Status::Success).then_some(id);
        }
        let folder = Path::new(".").join(&file).parent().map(Path::to_owned).unwrap_or_default();
        let replacement = self.save.then(|| NamedTempFile::new_in(folder)).transpose();
        let replacement = replacement.map_err(|error| wrong(&format!("cannot be written: {}", error.kind())))?;
        Ok((Checkpoint { file, replacement }, earlier))
    }
}

impl Checkpoint {
    /// Call it as the run starts, so that even one which is killed can be continued.
    pub fn begin(&mut self, catalog: &Catalog, run: u64) -> Result<(), Diagnostic> {
        let Some(mut replacement) = self.replacement.take() else { return Ok(()) };
        let written = catalog.run(run).map_err(io::Error::other).and_then(|run| {
            let content = Content { stepwell_run: run.id, started_ms: run.started.as_millisecond() };
            writeln!(replacement, "{}", serde_json::to_string(&content)?)?;
            replacement.as_file().sync_all()?;
            replacement.persist(&self.file).map(drop).map_err(io::Error::from)
        });
        written.map_err(|error| self.failed("write", &error))
    }

    /// Call it when the run has succeeded.
    pub fn remove(&self) -> Result<(), Diagnostic> {
        match std::fs::remove_file(&self.file) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(self.failed("remove", &error)),
            _ => Ok(()),
        }
    }

    fn failed(&self, verb: &str, error: &io::Error) -> Diagnostic {
        Diagnostic::new(format!("cannot {verb} the checkpoint {}: {error}", self.file.display()))
    }
}
