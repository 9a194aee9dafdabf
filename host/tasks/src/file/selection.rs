//! What a step's source names: one file, a folder with all beneath it, or the matches of a pattern.

use std::path::PathBuf;

use stepwell_access::{AccessError, FolderPermit};

use crate::file::{Location, Work};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    File,
    Folder,
    Pattern,
}

/// It is fixed before anything is written, so a step never meets its own output.
pub(crate) struct Selection {
    pub shape: Shape,
    /// Where the names below start: a file's folder, the folder itself, or a pattern's part before any wildcard.
    pub base: Location,
    pub files: Vec<PathBuf>,
    /// Those beneath a selected folder, each after its parent.
    pub folders: Vec<PathBuf>,
}

impl Selection {
    pub fn of(source: &Location, work: &Work) -> Result<Self, AccessError> {
        Self::if_any(source, work)?.ok_or_else(|| source.failed("there is no such file or folder"))
    }

    /// A name that exists means itself, though it may look like a pattern, as `report[1].csv` does.
    pub fn if_any(source: &Location, work: &Work) -> Result<Option<Self>, AccessError> {
        let is_pattern = FolderPermit::is_pattern(&source.path.to_string_lossy());
        Ok(Some(match source.target() {
            Ok(Some(found)) if found.is_dir() => Self::tree(source, work)?,
            Ok(Some(found)) if found.is_file() => {
                Self { shape: Shape::File, base: source.parent(), files: vec![source.name().into()], folders: vec![] }
            }
            Ok(Some(_)) => return Err(source.failed("it is not a regular file")),
            _ if is_pattern => Self::matches(source, work)?,
            missing => return missing.map(|_| None),
        }))
    }

    pub fn locations(&self) -> impl Iterator<Item = Location> {
        self.files.iter().map(|file| self.base.join(file))
    }

    fn matches(pattern: &Location, work: &Work) -> Result<Self, AccessError> {
        let base: PathBuf =
            pattern.path.iter().take_while(|name| !FolderPermit::is_pattern(&name.to_string_lossy())).collect();
        let found = pattern.folder.glob(&pattern.path.to_string_lossy(), work.limits.listing)?;
        let files = found.iter().map(|file| file.split('/').skip(base.iter().count()).collect()).collect();
        Ok(Self { shape: Shape::Pattern, base: pattern.at(base), files, folders: vec![] })
    }

    fn tree(top: &Location, work: &Work) -> Result<Self, AccessError> {
        let (mut files, mut folders, mut pending) = (Vec::new(), Vec::new(), vec![PathBuf::new()]);
        while let Some(folder) = pending.pop() {
            for entry in top.join(&folder).with(|root, path| root.read_dir(path))? {
                work.proceed()?;
                let entry = entry.map_err(|error| top.join(&folder).explain(error))?;
                let name = folder.join(entry.file_name());
                let location = top.join(&name);
                if (files.len() + folders.len()) as u64 >= work.limits.listing {
                    let most = work.limits.listing;
                    return Err(AccessError::limit(format_args!("{top} holds over {most} entries"), "listing"));
                }
                if entry.metadata().map_err(|error| location.explain(error))?.is_dir() {
                    folders.push(name.clone());
                    pending.push(name);
                } else if location.target()?.is_some_and(|target| target.is_file()) {
                    files.push(name);
                } else {
                    return Err(location.failed("it is not a regular file, a link to one, or a folder"));
                }
            }
        }
        files.sort_unstable();
        folders.sort_unstable();
        Ok(Self { shape: Shape::Folder, base: top.clone(), files, folders })
    }
}
