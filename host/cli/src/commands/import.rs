//! `stepwell import`

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use stepwell_model::Diagnostic;
use stepwell_ssis::import::{self, Topic};

use crate::exit::{Exit, Outcome, Problem};

#[derive(clap::Args)]
pub struct Import {
    /// A .dtsx, an .ispac, or a project's folder
    file: PathBuf,
    /// The folder for the packages, the report, and the originals of what needs porting
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
    /// Replace files that exist and differ, but for the scripts of steps to port
    #[arg(long)]
    force: bool,
}

impl Import {
    pub fn execute(self) -> Outcome {
        let import = import::import(&self.file).map_err(|error| Problem::new(Exit::Rejected, error))?;
        let (report, report_file) = (import.report(), import.report_file());
        let mut files: Vec<_> = import.files.iter().chain([(&report_file, &report)]).collect();
        files.retain(|(name, text)| !holds(&self.out.join(name), text));
        let kept: Vec<_> = files.extract_if(.., |(name, _)| is_script(name) && self.out.join(name).is_file()).collect();
        if let Some(taken) = files.iter().find_map(|(name, _)| self.in_the_way(name)) {
            let error = Diagnostic::new(format!("{} is in the way, so nothing was written", taken.display()));
            let hint = "choose another --out; --force replaces a file, but never a link or a folder";
            return Err(Problem::new(Exit::Usage, error.hint(hint)));
        }
        for (name, text) in files {
            let path = self.out.join(name);
            let written = write(&path, text).with_context(|| format!("cannot write {}", path.display()));
            written.map_err(|error| Problem { exit: Exit::Usage, ..error.into() })?;
        }
        let notes = kept
            .iter()
            .map(|(name, _)| format!("{} is kept; delete it for a new skeleton", self.out.join(name).display()));
        super::launch::warn(&notes.collect::<Vec<_>>());
        super::say(report.trim_end())?;
        Ok(if import.count(Topic::Port) == 0 { Exit::Success } else { Exit::Failure })
    }

    /// The file, or a link that would lead its path elsewhere.
    fn in_the_way(&self, name: &str) -> Option<PathBuf> {
        let mut parts = Path::new(name).ancestors().filter(|part| !part.as_os_str().is_empty()).enumerate();
        parts.find_map(|(height, part)| {
            let path = self.out.join(part);
            let found = path.symlink_metadata().ok()?;
            let is_usable = if height == 0 { self.force && found.is_file() } else { found.is_dir() };
            (!is_usable).then_some(path)
        })
    }
}

/// A skeleton is where the user writes the ported task, which no import can make again.
fn is_script(name: &str) -> bool {
    name.ends_with("/task.js")
}

fn holds(path: &Path, text: &str) -> bool {
    let is_alike = path.metadata().is_ok_and(|found| found.is_file() && found.len() == text.len() as u64);
    is_alike && fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes())
}

fn write(path: &Path, text: &str) -> std::io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    File::create(path)?.write_all(text.as_bytes())
}
