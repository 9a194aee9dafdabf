//! What the sandbox needs of the operating system. Only Unix offers all of it.

use std::fs::File;
use std::io;
use std::path::PathBuf;

pub use platform::{
    address_space_limit, create_private_folder, descriptors_are_scarce, is_private, limit_own_memory, path_of,
    prepare_process,
};

pub fn own_executable() -> io::Result<PathBuf> {
    // This link still leads to the running binary after an upgrade has replaced the file.
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

/// A file that lives in memory and has no name.
pub fn memory_file() -> Option<File> {
    #[cfg(target_os = "linux")]
    return rustix::fs::memfd_create("compiled", rustix::fs::MemfdFlags::CLOEXEC).ok().map(File::from);
    #[cfg(not(target_os = "linux"))]
    None
}

#[cfg(unix)]
mod platform {
    use std::fs::{DirBuilder, File, Metadata};
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};
    use std::path::{Path, PathBuf};
    use std::sync::Once;

    use rustix::process::{Resource, Rlimit, Signal, geteuid, getrlimit, setrlimit};
    use tokio::signal::unix::{SignalKind, signal};

    /// Keeps the limits of the shell from ending the host. Needs the async runtime.
    pub fn prepare_process() {
        static PREPARED: Once = Once::new();
        PREPARED.call_once(|| {
            // The usual soft limit of 1,024 exists for `select`, which nothing here calls.
            let maximum = getrlimit(Resource::Nofile).maximum;
            setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).ok();
            if getrlimit(Resource::Fsize).current.is_some() {
                // The handler stays, and with one a write past `ulimit -f` merely fails.
                signal(SignalKind::from_raw(Signal::XFSZ.as_raw())).ok();
            }
        });
    }

    pub fn path_of(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }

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
        getrlimit(Resource::Nofile).current.is_some_and(|limit| newest.as_raw_fd() as u64 > limit / 2)
    }
}

#[cfg(not(unix))]
mod platform {
    use std::fs::{File, Metadata};
    use std::io;
    use std::path::{Path, PathBuf};

    pub fn prepare_process() {}

    pub fn path_of(_file: &File) -> PathBuf {
        PathBuf::new()
    }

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
