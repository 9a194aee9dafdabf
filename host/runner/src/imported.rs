//! A .dtsx that is run as it is: translated in memory, with nothing written.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use stepwell_model::Diagnostic;
use stepwell_ssis::import::{self, Topic};

use crate::Rejection;

/// Of the configurations that are not applied.
const MOST_NAMED: usize = 10;

#[derive(Debug, Default)]
pub(crate) struct Imported {
    package: PathBuf,
    /// The YAML that stands in for each file.
    pub files: HashMap<PathBuf, String>,
    pub warnings: Vec<Diagnostic>,
    /// Those of the warnings that a run shows too, since it starts with other values than it did in SSIS.
    pub notes: Vec<String>,
}

/// Lets a request that is loaded more than once, or its clones, translate their package just once.
#[derive(Clone, Debug, Default)]
pub struct Translation(Arc<OnceLock<Arc<Imported>>>);

/// The file that holds a package: itself, or its .ispac.
pub(crate) fn holder(package: &Path) -> PathBuf {
    import::archive_of(package).map_or_else(|| package.to_owned(), |(archive, _)| archive)
}

impl Imported {
    /// Empty unless `package` is a .dtsx. `root` is where `project.yaml` is looked for.
    pub fn of(package: &Path, root: &Path, kept: Option<&Translation>) -> Result<Arc<Self>, Rejection> {
        if !import::is_package(package) {
            return Ok(Arc::default());
        }
        if let Some(done) = kept.and_then(|kept| kept.0.get()).filter(|done| done.package == package) {
            return Ok(done.clone());
        }
        let done = Arc::new(Self::translate(package, root)?);
        _ = kept.map(|kept| kept.0.set(done.clone()));
        Ok(done)
    }

    fn translate(package: &Path, root: &Path) -> Result<Self, Rejection> {
        let refuse = |cause| if import::is_missing(package) { Rejection::NotFound(cause) } else { cause.into() };
        let import = import::import(package).map_err(refuse)?;
        let name = package.file_name().unwrap_or_default().display();
        let mut findings = import.sections.iter().flat_map(|section| &section.findings).peekable();
        let general = findings.peek().map(|_| {
            Diagnostic::new(format!("{name} is translated from SSIS, and its report is not empty"))
                .hint("`stepwell import` prints the report, and writes the YAML whose lines messages show")
        });
        let unapplied = findings.filter(|own| own.topic == Topic::Setting && own.place.starts_with("configuration "));
        let notes: Vec<String> =
            unapplied.take(MOST_NAMED).map(|own| format!("the {} is not applied. {}", own.place, own.text)).collect();
        let warnings =
            general.into_iter().chain(notes.iter().map(Diagnostic::new)).map(Diagnostic::into_warning).collect();
        let place = |name: &str| match name {
            _ if import.packages.iter().any(|own| own == name) => package.to_owned(),
            "project.yaml" => root.join(name),
            _ => package.with_file_name(name),
        };
        let files = import.files.into_iter().map(|(name, text)| (place(&name), text)).collect();
        Ok(Self { package: package.to_owned(), files, warnings, notes })
    }
}
