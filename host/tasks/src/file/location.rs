//! A path within a folder connection.

use std::fmt;
use std::fs::File;
use std::io;
use std::path::{Component, Path, PathBuf};

use cap_fs_ext::OpenOptionsSyncExt;
use cap_std::fs::{Dir, Metadata, OpenOptions};
use stepwell_access::{AccessError, Connections, FolderPermit, Refusal};

#[derive(Clone)]
pub(crate) struct Location {
    pub folder: FolderPermit,
    /// Empty for the connection's folder itself.
    pub path: PathBuf,
    /// It was written with a `/` at its end.
    pub trailing_slash: bool,
}

impl Location {
    pub fn parse(connections: &Connections, text: &str) -> Result<Self, AccessError> {
        let (folder, rest) = connections.locate(text)?;
        let path = Path::new(rest).components().filter(|part| *part != Component::CurDir).collect();
        Ok(Self { folder: folder.clone(), path, trailing_slash: text.ends_with('/') })
    }

    pub fn writable(self) -> Result<Self, AccessError> {
        if self.folder.writable() {
            return Ok(self);
        }
        let cure = format!("set `write: true` on the connection `{}`", self.folder.connection());
        Err(Refusal { cause: format!("{self} is read-only"), cure: Some(cure) }.into())
    }

    /// Another path in the same connection.
    pub fn at(&self, path: impl Into<PathBuf>) -> Self {
        Self { folder: self.folder.clone(), path: path.into(), trailing_slash: false }
    }

    pub fn join(&self, path: impl AsRef<Path>) -> Self {
        self.at(self.path.join(path).components().collect::<PathBuf>())
    }

    pub fn parent(&self) -> Self {
        self.at(self.path.parent().unwrap_or(Path::new("")))
    }

    pub fn name(&self) -> &Path {
        Path::new(self.path.file_name().unwrap_or_default())
    }

    /// Tells apart, or matches up, locations in connections that overlap.
    pub fn host_path(&self) -> PathBuf {
        self.folder.host_path().join(&self.path)
    }

    /// Calls the file system through the connection's handle.
    pub fn with<T>(&self, call: impl FnOnce(&Dir, &Path) -> io::Result<T>) -> Result<T, AccessError> {
        let path = if self.path.as_os_str().is_empty() { Path::new(".") } else { &self.path };
        call(self.folder.dir()?, path).map_err(|error| self.explain(error))
    }

    /// What is there, following a link.
    pub fn target(&self) -> Result<Option<Metadata>, AccessError> {
        self.with(|root, path| if_found(root.metadata(path)))
    }

    /// What is there, a link as itself.
    pub fn entry(&self) -> Result<Option<Metadata>, AccessError> {
        self.with(|root, path| if_found(root.symlink_metadata(path)))
    }

    pub fn open(&self) -> Result<(File, std::fs::Metadata), AccessError> {
        // Opening a FIFO would otherwise wait for a writer, for good.
        let file =
            self.with(|root, path| root.open_with(path, OpenOptions::new().read(true).nonblock(true)))?.into_std();
        let metadata = file.metadata().map_err(|error| self.explain(error))?;
        if metadata.is_file() { Ok((file, metadata)) } else { Err(self.failed("it is not a regular file")) }
    }

    pub fn failed(&self, cause: impl fmt::Display) -> AccessError {
        AccessError::Failed(format!("{self}: {cause}"))
    }

    pub fn explain(&self, error: io::Error) -> AccessError {
        match error.downcast::<AccessError>() {
            Ok(own) => own,
            // The refusal is cap-std's own when it has no number from the system.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied && error.raw_os_error().is_none() => {
                Refusal { cause: format!("{self} leads out of its connection through a link"), cure: None }.into()
            }
            Err(error) => self.failed(error),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "/{}/{}", self.folder.connection(), self.path.display())
    }
}

pub(super) fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
