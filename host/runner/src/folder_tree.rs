//! Code in folders on this machine, read through handles so that no link leads out of them.

use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::fs::Dir;
use stepwell_access::{Access, Connections, FolderPermit, Grants};
use stepwell_model::{CodeTree, ConnectionKind, ConnectionRequest, Diagnostic, Limits, resolve};

use crate::Rejection;
use crate::imported::{Imported, Translation, holder};

pub(crate) struct FolderTree {
    /// The one that the operator named, which alone may be a link to elsewhere.
    pub package: PathBuf,
    /// `--root` first, if given, and then the package's folder.
    roots: Vec<(PathBuf, Dir)>,
    working: PathBuf,
    pub imported: Arc<Imported>,
    pub reads: Option<crate::Reads>,
}

impl FolderTree {
    pub fn open(package: &Path, root: Option<&Path>, kept: Option<&Translation>) -> Result<Self, Rejection> {
        let open = |folder: &Path| {
            let folder = folder.canonicalize()?;
            Dir::open_ambient_dir(&folder, cap_std::ambient_authority()).map(|handle| (folder, handle))
        };
        let missing = |cause: &dyn std::fmt::Display| {
            Rejection::NotFound(Diagnostic::new(format!("cannot read the package {}: {cause}", package.display())))
        };
        let (Some(name), false) = (package.file_name(), holder(package).metadata().map_err(|e| missing(&e))?.is_dir())
        else {
            return Err(missing(&"it is a folder; name the package's file"));
        };
        let parent = package.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let own = open(parent).map_err(|error| missing(&error))?;
        let file = own.0.join(name);
        let unusable = |error| Rejection::Usage(Diagnostic::new(format!("--root: {error}")));
        let roots: Vec<_> = root.map(open).transpose().map_err(unusable)?.into_iter().chain([own]).collect();
        let imported = Imported::of(&file, &roots[0].0, kept)?;
        Ok(Self { package: file, roots, imported, working: std::env::current_dir().unwrap_or_default(), reads: None })
    }

    /// `--root`, without links, if it was given.
    pub fn given_root(&self) -> Option<&Path> {
        self.roots.get(1).map(|_| self.root())
    }

    fn outside(&self) -> io::Error {
        let root = self.root().display();
        io::Error::other(format!("it lies outside {root}; to allow code from a folder above, give that as --root"))
    }

    fn open_file(&self, file: &Path) -> io::Result<std::fs::File> {
        if file == self.package {
            return std::fs::File::open(file);
        }
        let mut result = Err(self.outside());
        for (handle, within) in
            self.roots.iter().filter_map(|(root, handle)| Some((handle, file.strip_prefix(root).ok()?)))
        {
            result = match handle.metadata(within) {
                // Opening a named pipe would wait for ever.
                Ok(metadata) if !metadata.is_file() => Err(io::Error::other("it is not a file")),
                Ok(_) => return handle.open(within).map(cap_std::fs::File::into_std),
                Err(error) if error.kind() == ErrorKind::PermissionDenied && error.raw_os_error().is_none() => {
                    Err(self.outside())
                }
                Err(error) => Err(error),
            };
        }
        result
    }
}

impl CodeTree for FolderTree {
    fn read(&self, file: &Path, limit: usize) -> io::Result<Vec<u8>> {
        self.reads.iter().for_each(|reads| reads.note(file));
        if let Some(text) = self.imported.files.get(file) {
            return Ok(text.clone().into_bytes());
        }
        let file = self.open_file(file)?;
        let too_large = || crate::stored_tree::too_large(limit);
        let size = usize::try_from(file.metadata()?.len()).ok().filter(|size| *size <= limit).ok_or_else(too_large)?;
        let mut bytes = Vec::with_capacity(size);
        file.take(limit as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > limit { Err(too_large()) } else { Ok(bytes) }
    }

    fn find(&self, folder: &Path, pattern: &str) -> io::Result<Vec<PathBuf>> {
        let fixed =
            pattern.split_inclusive('/').take_while(|part| part.ends_with('/') && !FolderPermit::is_pattern(part));
        let (start, pattern) = pattern.split_at(fixed.map(str::len).sum());
        let start = resolve(folder, start);
        let request = ConnectionRequest {
            name: "among".into(),
            kind: ConnectionKind::Folder,
            address: ".".into(),
            write: false,
            base: start.clone(),
        };
        let grants = Grants { read: self.roots.iter().map(|(root, _)| root.clone()).collect(), ..Grants::default() };
        let access = Access::new(grants, Vec::new()).map_err(io::Error::other)?;
        let mut connections = Connections::default();
        connections
            .insert("among", access.proxy(None).and_then(|own| own.permit(&request)).map_err(|_| self.outside())?);
        let found = connections.folder("among").and_then(|folder| folder.glob(pattern, Limits::default().listing));
        Ok(found.map_err(io::Error::other)?.iter().map(|name| start.join(name)).collect())
    }

    fn root(&self) -> &Path {
        &self.roots[0].0
    }

    fn name(&self, file: &Path) -> String {
        file.strip_prefix(&self.working).unwrap_or(file).display().to_string()
    }
}
