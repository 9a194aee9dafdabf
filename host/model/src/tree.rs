//! Where packages and their code are read from.

use std::io;
use std::path::{Component, Path, PathBuf};

/// The files beneath the root of the code. Paths are absolute and have no `.` or `..`.
pub trait CodeTree: Send + Sync {
    /// Fails for a file outside the root, and for one of more than `limit` bytes.
    fn read(&self, file: &Path, limit: usize) -> io::Result<Vec<u8>>;

    /// The files that match a pattern which starts at `folder`, sorted.
    fn find(&self, folder: &Path, pattern: &str) -> io::Result<Vec<PathBuf>>;

    /// Where `project.yaml` would be.
    fn root(&self) -> &Path;

    /// The file as messages should call it.
    fn name(&self, file: &Path) -> String;

    /// Where on this machine the relative paths of connections start, for a package in `folder`.
    fn base(&self, folder: &Path) -> PathBuf {
        folder.to_owned()
    }
}

/// The file that a package in `folder` means. Either kind of slash separates folders.
pub fn resolve(folder: &Path, written: &str) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in folder.join(written.replace('\\', "/")).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            other => resolved.push(other),
        }
    }
    resolved
}
