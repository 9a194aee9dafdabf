//! A granted folder, and the walk from its handle to a folder beneath it.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use cap_fs_ext::DirExt;
use cap_std::ambient_authority;
use cap_std::fs::Dir;

/// Makes a path absolute and free of links and `..`, although its end may not exist yet.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    if let Ok(real) = path.canonicalize() {
        return Ok(real);
    }
    let mut resolved = PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    Ok(resolved)
}

/// A folder, as the handle of its deepest existing ancestor (usually itself) and the names still to come.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub handle: Arc<Dir>,
    pub missing: PathBuf,
}

impl Place {
    /// Goes on to `relative`, as far as it exists. No link is followed, so the handle that comes out is the
    /// folder whose resolved path was checked, whatever was renamed in between.
    pub fn descend(&self, relative: &Path, create: bool) -> io::Result<Place> {
        let path = self.missing.join(relative);
        let mut handle = self.handle.clone();
        let mut names = path.iter();
        loop {
            let missing = names.as_path();
            let Some(name) = names.next() else { return Ok(Place { handle, missing: PathBuf::new() }) };
            handle = Arc::new(match handle.open_dir_nofollow(name) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    if !create {
                        return Ok(Place { handle, missing: missing.to_owned() });
                    }
                    handle.create_dir_all(name)?;
                    handle.open_dir_nofollow(name)?
                }
                opened => opened?,
            });
        }
    }

    pub fn exists(&self) -> bool {
        self.missing.as_os_str().is_empty()
    }
}

#[derive(Debug)]
pub(crate) struct FolderGrant {
    path: PathBuf,
    place: Place,
    writable: bool,
}

impl FolderGrant {
    pub fn open(path: &Path, writable: bool) -> io::Result<Self> {
        let path = resolve(path)?;
        let existing = path.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(&path);
        if existing.is_file() {
            return Err(io::Error::other("it is a file, and a grant names a folder"));
        }
        let place = Place {
            handle: Arc::new(Dir::open_ambient_dir(existing, ambient_authority())?),
            missing: path.iter().skip(existing.iter().count()).collect(),
        };
        Ok(Self { path, place, writable })
    }

    /// Opens the resolved path `folder`, if this grant covers it.
    pub fn reach(&self, folder: &Path, write: bool) -> Option<io::Result<Place>> {
        let relative = folder.strip_prefix(&self.path).ok().filter(|_| self.writable || !write)?;
        Some(self.place.descend(relative, false))
    }
}
