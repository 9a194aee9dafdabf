//! The files of a package, a project folder or an .ispac.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use stepwell_model::units::Size;
use stepwell_model::{Diagnostic, Source};
use zip::ZipArchive;

use super::names::{leaf, without};

const LARGEST_FILE: Size = Size::mib(64);
const LARGEST_UNZIPPED: Size = Size::mib(512);
const MOST_ENTRIES: usize = 10_000;

enum Content {
    OnDisk(PathBuf),
    Unzipped(Vec<u8>),
}

pub struct Input {
    /// By name, without any folder.
    files: BTreeMap<String, Content>,
    /// The packages to import; their children follow.
    pub wanted: Vec<String>,
    pub is_project: bool,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let refuse = |error: io::Error| Diagnostic::new(format!("cannot read {}: {error}", path.display()));
        if let Some((archive, name)) = archive_of(path) {
            let files = read(&archive).and_then(unzip).map_err(refuse)?;
            let input = Self { files, wanted: Vec::new(), is_project: true };
            let Some(name) = input.find(name).map(str::to_owned) else {
                let names = input.ending_in(".dtsx").collect::<Vec<_>>().join(", ");
                let error = Diagnostic::new(format!("{} holds no {name}", archive.display()));
                return Err(error.hint(format!("it has: {names}")));
            };
            return Ok(Self { wanted: vec![name], ..input });
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let files = if path.metadata().map_err(refuse)?.is_dir() {
            list(path)
        } else if without(&name, ".dtproj").is_some() {
            list(folder)
        } else if without(&name, ".ispac").is_some() {
            read(path).and_then(unzip)
        } else {
            let mut files = list(folder).unwrap_or_default();
            files.insert(name.clone(), Content::OnDisk(path.to_owned()));
            return Ok(Self { files, wanted: vec![name], is_project: false });
        };
        let mut input = Self { files: files.map_err(refuse)?, wanted: Vec::new(), is_project: true };
        input.wanted = input.ending_in(".dtsx").map(str::to_owned).collect();
        if input.wanted.is_empty() {
            let error = Diagnostic::new(format!("{} holds no .dtsx file", path.display()));
            return Err(error.hint("name a package, an .ispac, or the folder that has the project's .dtproj"));
        }
        Ok(input)
    }

    pub fn ending_in<'a>(&'a self, ending: &'a str) -> impl Iterator<Item = &'a str> {
        self.files.keys().map(String::as_str).filter(move |name| without(name, ending).is_some())
    }

    /// The file's own spelling of a name, as Windows would find it.
    pub fn find(&self, name: &str) -> Option<&str> {
        let exact = self.files.get_key_value(name).map(|(own, _)| own);
        exact.or_else(|| self.files.keys().find(|own| own.eq_ignore_ascii_case(name))).map(String::as_str)
    }

    pub fn source(&self, name: &str) -> Result<Source, Diagnostic> {
        let source = match &self.files[name] {
            Content::Unzipped(bytes) => Source::from_bytes(name, bytes),
            Content::OnDisk(path) => {
                let bytes = read(path).map_err(|error| Diagnostic::new(format!("cannot read {name}: {error}")))?;
                Source::from_bytes(name, &bytes)
            }
        };
        source.map_err(Diagnostic::without_excerpt)
    }
}

/// The path that stands for one package of an .ispac: `etl.ispac:Load.dtsx`.
pub fn in_archive(archive: &Path, package: &str) -> PathBuf {
    let mut path = archive.as_os_str().to_owned();
    path.push(format!(":{}.dtsx", leaf(without(package, ".dtsx").unwrap_or(package))));
    path.into()
}

/// The reverse of [`in_archive`].
pub fn archive_of(path: &Path) -> Option<(PathBuf, &str)> {
    let name = path.file_name()?.to_str()?;
    let (archive, package) = name.rsplit_once(':').filter(|(archive, _)| without(archive, ".ispac").is_some())?;
    without(package, ".dtsx").map(|_| (path.with_file_name(archive), package))
}

/// Whether the path names a package that its .ispac does not hold.
pub fn is_missing(path: &Path) -> bool {
    archive_of(path).is_some_and(|(archive, name)| Input::open(&archive).is_ok_and(|input| input.find(name).is_none()))
}

fn is_of_ssis(name: &str) -> bool {
    [".dtsx", ".conmgr", ".params"].iter().any(|ending| without(name, ending).is_some()) && !name.starts_with("._")
}

/// Links are passed over: they could lead out of the folder.
fn list(folder: &Path) -> io::Result<BTreeMap<String, Content>> {
    let mut files = BTreeMap::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if is_of_ssis(&name) && entry.file_type()?.is_file() {
            files.insert(name, Content::OnDisk(entry.path()));
        }
    }
    Ok(files)
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    if file.metadata()?.len() > LARGEST_FILE.0 { Err(too_large()) } else { read_bounded(file) }
}

fn too_large() -> io::Error {
    io::Error::other(format!("a file is larger than {LARGEST_FILE}"))
}

fn read_bounded(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if reader.take(LARGEST_FILE.0 + 1).read_to_end(&mut bytes)? > LARGEST_FILE.bytes() {
        return Err(too_large());
    }
    Ok(bytes)
}

fn unzip(bytes: Vec<u8>) -> io::Result<BTreeMap<String, Content>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(io::Error::other)?;
    if archive.len() > MOST_ENTRIES {
        return Err(io::Error::other(format!("it has more than {MOST_ENTRIES} entries")));
    }
    let (mut files, mut total) = (BTreeMap::new(), 0);
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(io::Error::other)?;
        let name = leaf(&percent_decode_str(&entry.name().map_err(io::Error::other)?).decode_utf8_lossy()).to_owned();
        if !is_of_ssis(&name) {
            continue;
        }
        let bytes = read_bounded(entry)?;
        total += bytes.len();
        if total > LARGEST_UNZIPPED.bytes() {
            return Err(io::Error::other(format!("it unpacks to more than {LARGEST_UNZIPPED}")));
        }
        if files.insert(name.clone(), Content::Unzipped(bytes)).is_some() {
            return Err(io::Error::other(format!("it holds two files named {name:?}")));
        }
    }
    Ok(files)
}
