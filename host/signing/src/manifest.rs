//! The text that is signed. It names files from the package's folder, so that the folder may move.

use std::collections::BTreeMap;
use std::path::{Component, Path};

const HEADING: &str = "stepwell package ";

/// A heading that names the package, then a line for each file: its digest, two spaces and its name.
pub struct Manifest {
    heading: String,
    digests: BTreeMap<String, String>,
}

impl Manifest {
    /// `pins` has a digest for each file, by a path of the same form as `package`.
    pub fn new(package: &Path, pins: &BTreeMap<String, String>) -> Self {
        let folder = package.parent().unwrap_or(package);
        let digests = pins.iter().map(|(file, digest)| (relative(Path::new(file), folder), digest.clone()));
        Self { heading: format!("{HEADING}{}", relative(package, folder)), digests: digests.collect() }
    }

    pub fn files(&self) -> impl ExactSizeIterator<Item = &str> {
        self.digests.keys().map(String::as_str)
    }

    pub(crate) fn text(&self) -> String {
        let lines = self.digests.iter().map(|(file, digest)| format!("{digest}  {file}\n"));
        format!("{}\n{}", self.heading, lines.collect::<String>())
    }

    /// The first way in which it departs from the text that was signed.
    pub(crate) fn difference(&self, signed: &str) -> Option<String> {
        if signed == self.text() {
            return None;
        }
        let mut lines = signed.lines();
        if lines.next() != Some(&self.heading) {
            return Some("the signature was made for another file".into());
        }
        let before: BTreeMap<_, _> = lines.filter_map(|line| line.split_once("  ")).map(|(a, b)| (b, a)).collect();
        let changed = self.digests.iter().find_map(|(file, digest)| match before.get(file.as_str()) {
            None => Some(format!("{file} was not signed with it")),
            Some(signed) => (signed != digest).then(|| format!("{file} has changed since it was signed")),
        });
        let gone = before.keys().find(|file| !self.digests.contains_key(**file));
        let gone = gone.map(|file| format!("{file} was signed with it, and is no longer part of it"));
        changed.or(gone).or_else(|| Some("its list of files is not in order".into()))
    }
}

/// Backslashes and line breaks are escaped, so that no name can pass for a line of its own.
fn relative(file: &Path, folder: &Path) -> String {
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let parts: Vec<_> =
        up.chain(file.components().skip(shared)).map(|part| part.as_os_str().to_string_lossy()).collect();
    parts.join("/").replace('\\', r"\\").replace('\n', r"\n").replace('\r', r"\r")
}
