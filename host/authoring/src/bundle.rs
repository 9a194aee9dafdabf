//! Files that the binary carries, and writing them out.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use stepwell_model::Diagnostic;

const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// Contents by relative path.
#[derive(Default)]
pub struct Bundle(Vec<(String, Vec<u8>)>);

/// What becomes of a file that is there already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    Refuse,
    KeepIfSame,
    Replace,
}

/// The files of one embedded folder, by their paths within it.
pub(crate) fn embedded(folder: &str) -> impl Iterator<Item = (&'static str, &'static [u8])> {
    EMBEDDED.iter().filter_map(move |(path, content)| Some((path.strip_prefix(folder)?.strip_prefix('/')?, *content)))
}

/// All of the WIT as one document, which names its package only once.
pub fn interface_text() -> String {
    let (mut header, mut bodies) = (String::new(), String::new());
    for (_, content) in embedded("wit") {
        let text = String::from_utf8_lossy(content);
        let (own, body) = text.split_once(";\n").unwrap_or_default();
        if own.len() > header.len() {
            header = own.to_owned();
        }
        bodies += body;
    }
    format!("{header};\n{bodies}")
}

impl Bundle {
    pub fn interface() -> Self {
        Self::default().with_folder("wit", "")
    }

    pub fn c_sdk() -> Self {
        Self::default().with_folder("c", "")
    }

    /// `prefix` is empty, or ends in a slash.
    pub(crate) fn with_folder(mut self, folder: &str, prefix: &str) -> Self {
        embedded(folder).for_each(|(path, content)| self.add(format!("{prefix}{path}"), content));
        self
    }

    pub(crate) fn add(&mut self, path: impl Into<String>, content: impl Into<Vec<u8>>) {
        self.0.push((path.into(), content.into()));
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(path, _)| path.as_str())
    }

    /// Writes nothing if any file is in the way.
    pub fn write(&self, folder: &Path, existing: Existing) -> Result<(), Diagnostic> {
        let mut wanted = Vec::new();
        for (path, content) in self.0.iter().map(|(path, content)| (folder.join(path), content)) {
            let in_the_way = || Diagnostic::new(format!("{} exists already; nothing was written", path.display()));
            match existing {
                _ if path.symlink_metadata().is_err() => {}
                Existing::Replace => {}
                Existing::KeepIfSame if fs::read(&path).is_ok_and(|old| old == *content) => continue,
                Existing::KeepIfSame => return Err(in_the_way().hint("to replace it, add --overwrite")),
                Existing::Refuse => return Err(in_the_way().hint("choose another name")),
            }
            wanted.push((path, content));
        }
        wanted.iter().try_for_each(|(path, content)| {
            write_file(path, content, existing)
                .map_err(|error| Diagnostic::new(format!("cannot write {}: {error}", path.display())))
        })
    }
}

fn write_file(path: &Path, content: &[u8], existing: Existing) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    if existing == Existing::Replace { File::create(path) } else { File::create_new(path) }?.write_all(content)
}
