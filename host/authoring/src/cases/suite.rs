//! One file of cases.

use std::io;
use std::path::{Path, PathBuf};

use stepwell_model::{Diagnostic, Extensible, Names, Node, Source, Spanned, resolve};

use super::document::{CaseEntry, StandIn, SuiteFile};

const ENDINGS: [&str; 2] = [".test.yaml", ".test.yml"];
/// Besides those that start with a dot.
const PASSED_OVER: [&str; 2] = ["target", "node_modules"];

/// A file, and the folder that the user named to reach it.
pub struct Found {
    file: PathBuf,
    within: PathBuf,
}

pub struct Suite {
    pub(crate) source: Source,
    document: SuiteFile,
    /// These three are absolute.
    pub(crate) package: PathBuf,
    pub(crate) folder: PathBuf,
    pub(crate) within: PathBuf,
}

#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub(crate) suite: &'a Suite,
    pub(crate) entry: &'a CaseEntry,
}

fn unreadable(path: &Path, error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("cannot read {}: {error}", path.display()))
}

fn search(folder: &Path, files: &mut Vec<PathBuf>) -> Result<(), Diagnostic> {
    let entries = folder.read_dir().and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = entries.map_err(|error| unreadable(folder, error))?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    for entry in entries {
        let (name, kind) = (entry.file_name().to_string_lossy().into_owned(), entry.file_type().ok());
        if kind.is_some_and(|kind| kind.is_dir()) && !name.starts_with('.') && !PASSED_OVER.contains(&&*name) {
            search(&entry.path(), files)?;
        } else if ENDINGS.iter().any(|ending| name.ends_with(ending)) && entry.path().is_file() {
            files.push(entry.path());
        }
    }
    Ok(())
}

impl Suite {
    /// Each path is a file of cases, or a folder with at least one beneath it.
    pub fn find(paths: &[PathBuf]) -> Result<Vec<Found>, Diagnostic> {
        let mut found = Vec::new();
        for path in paths {
            if !path.metadata().map_err(|error| unreadable(path, error))?.is_dir() {
                found.push(Found { file: path.clone(), within: folder_of(path).to_owned() });
                continue;
            }
            let mut files = Vec::new();
            search(path, &mut files)?;
            if files.is_empty() {
                let none = Diagnostic::new(format!("there is no *.test.yaml beneath {}", path.display()));
                return Err(none.hint("the cases for package.yaml go in package.test.yaml"));
            }
            found.extend(files.into_iter().map(|file| Found { file, within: path.clone() }));
        }
        Ok(found)
    }

    pub fn load(Found { file, within }: Found) -> Result<Self, Diagnostic> {
        let failed = |error| unreadable(&file, error);
        let name = file.strip_prefix(".").unwrap_or(&file).display().to_string();
        let source = Source::from_bytes(name, &stepwell_model::read_file(&file).map_err(failed)?)?;
        let document: Option<Extensible<SuiteFile>> =
            source.parse().map_err(|error| mistaken_package(&source).unwrap_or(error))?;
        let Extensible(document) = document.ok_or_else(|| source.error(0..0, "the file has no `cases`"))?;
        if document.cases.is_empty() {
            return Err(source.error(&document.cases, "the list of cases is empty"));
        }
        document.cases.iter().try_for_each(|case| case.expect.check(&source))?;

        let own_name = file.file_name().unwrap_or_default().to_string_lossy();
        let package = match (&document.package, own_name.rsplit_once(".test.")) {
            (Some(written), _) => written.value.clone(),
            (None, Some((stem, ending))) => format!("{stem}.{ending}"),
            (None, None) => return Err(source.error(0..0, "a file not named NAME.test.yaml needs `package`")),
        };
        let (folder, within) = (folder_of(&file).canonicalize(), within.canonicalize());
        let (folder, within) = (folder.map_err(failed)?, within.map_err(failed)?);
        Ok(Self { package: resolve(&folder, &package), source, document, folder, within })
    }

    pub fn cases(&self) -> impl Iterator<Item = Case<'_>> {
        self.document.cases.iter().map(|entry| Case { suite: self, entry })
    }
}

fn mistaken_package(source: &Source) -> Option<Diagnostic> {
    let keys: Names<Spanned<Node>> = source.parse().ok()?;
    let has = |name: &str| keys.keys().any(|key| key.value == name);
    (has("steps") && !has("cases")).then(|| {
        let cases = Path::new(source.name()).with_extension("test.yaml");
        let error = Diagnostic::new(format!("{} is a package, not a file of cases", source.name()));
        error.hint(format!("its cases go in {0}: run `stepwell test {0}`", cases.display()))
    })
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The case's own, and those of its file that it does not replace.
fn merged<'a, T>(shared: &'a Names<T>, own: &'a Names<T>) -> impl Iterator<Item = (&'a Spanned<String>, &'a T)> {
    shared.iter().filter(|(name, _)| !own.contains_key(*name)).chain(own)
}

impl<'a> Case<'a> {
    pub fn name(&self) -> &'a str {
        &self.entry.name
    }

    pub fn file(&self) -> &'a str {
        self.suite.source.name()
    }

    pub(crate) fn parameters(&self) -> impl Iterator<Item = (&'a Spanned<String>, &'a Spanned<Node>)> {
        merged(&self.suite.document.parameters, &self.entry.parameters)
    }

    pub(crate) fn connections(&self) -> impl Iterator<Item = (&'a Spanned<String>, &'a StandIn)> {
        merged(&self.suite.document.connections, &self.entry.connections)
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.suite.source.error(&self.entry.name, message)
    }
}
