//! What the sandbox needs of the operating system. Only Unix offers all of it.

use std::io;
use std::path::PathBuf;

pub use platform::{address_space_limit, create_private_folder, descriptors_are_scarce, is_private, limit_own_memory};

pub fn own_executable() -> io::Result<PathBuf> {
    // This link still leads to the running binary after an upgrade has replaced the file.
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

#[cfg(unix)]
mod platform {
    use std::fs::{DirBuilder, File, Metadata};
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};
    use std::path::Path;
    use std::sync::LazyLock;

    use rustix::process::{Resource, Rlimit, geteuid, getrlimit, setrlimit};

    pub fn address_space_limit() -> Option<u64> {
        getrlimit(Resource::As).current
    }

    pub fn limit_own_memory(bytes: u64) -> io::Result<()> {
        let lower = |resource, most: u64| {
            let most = Some(getrlimit(resource).current.map_or(most, |current| current.min(most)));
            setrlimit(resource, Rlimit { current: most, maximum: most })
        };
        lower(Resource::Core, 0)?;
        Ok(lower(Resource::Data, bytes)?)
    }

    pub fn is_private(metadata: &Metadata) -> bool {
        metadata.uid() == geteuid().as_raw() && metadata.mode() & 0o022 == 0
    }

    pub fn create_private_folder(path: &Path) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(path)
    }

    /// Whether the process has used half of its descriptors. A new one gets the lowest free number.
    pub fn descriptors_are_scarce(newest: &File) -> bool {
        static LIMIT: LazyLock<Option<u64>> = LazyLock::new(|| {
            // The usual soft limit of 1,024 exists for `select`, which nothing here calls.
            let maximum = getrlimit(Resource::Nofile).maximum;
            setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).ok();
            getrlimit(Resource::Nofile).current
        });
        LIMIT.is_some_and(|limit| newest.as_raw_fd() as u64 > limit / 2)
    }
}

#[cfg(not(unix))]
mod platform {
    use std::fs::{File, Metadata};
    use std::io;
    use std::path::Path;

    pub fn address_space_limit() -> Option<u64> {
        None
    }

    pub fn limit_own_memory(_bytes: u64) -> io::Result<()> {
        Ok(())
    }

    pub fn is_private(_metadata: &Metadata) -> bool {
        true
    }

    pub fn create_private_folder(path: &Path) -> io::Result<()> {
        std::fs::create_dir_all(path)
    }

    pub fn descriptors_are_scarce(_newest: &File) -> bool {
        false
    }
}
