//! What the `file` step does differently on Unix.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

use cap_std::fs::Dir;

/// Renames without replacing: in one step where the file system can, else after a look.
pub fn rename_new(source: &Dir, from: &Path, target: &Dir, to: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    match rustix::fs::renameat_with(source, from, target, to, rustix::fs::RenameFlags::NOREPLACE) {
        Err(rustix::io::Errno::INVAL | rustix::io::Errno::NOSYS) => {}
        done => return Ok(done?),
    }
    if target.symlink_metadata(to).is_ok() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    source.rename(from, target, to)
}

/// The copy is open to no more users than the original, and never runs as its owner.
pub fn keep_private(copy: &File, original: &Metadata) {
    #[cfg(unix)]
    if let Ok(fresh) = copy.metadata() {
        use std::os::unix::fs::PermissionsExt;
        let mode = fresh.permissions().mode() & (original.permissions().mode() | 0o600) & 0o777;
        _ = copy.set_permissions(std::fs::Permissions::from_mode(mode));
    }
}
