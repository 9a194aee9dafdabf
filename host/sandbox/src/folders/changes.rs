//! Functions that change a folder or a file's size.

use std::path::Path;

use cap_primitives::fs as confined;
use wasmtime::Result;
use wasmtime::component::LinkerInstance;
use wasmtime_wasi::filesystem::{Descriptor, WasiFilesystemView};
use wasmtime_wasi::p2::FsError;
use wasmtime_wasi::p2::bindings::filesystem::types::{HostDescriptor, PathFlags};

use super::{Fd, Guarded, answer, at_once, end_task, guard};
use crate::host::Host;

/// A link that the sandbox would refuse to follow would still mislead the next program that reads the folder.
const NO_LINKS: &str = "tasks may not make links";

pub fn link(types: &mut LinkerInstance<Host>) -> Result<()> {
    guard(types, "symlink-at", |host, (fd, _, path): (Fd, String, String)| -> Guarded<()> {
        Err(host.deny("create", &fd, &path, NO_LINKS))
    })?;
    guard(types, "link-at", |host, (_, _, _, fd, path): (Fd, PathFlags, String, Fd, String)| -> Guarded<()> {
        Err(host.deny("create", &fd, &path, NO_LINKS))
    })?;
    guard(types, "create-directory-at", create_directory)?;
    guard(types, "unlink-file-at", |host, (fd, path)| remove(host, fd, path, confined::remove_file))?;
    guard(types, "remove-directory-at", |host, (fd, path)| remove(host, fd, path, confined::remove_dir))?;
    guard(types, "rename-at", rename)?;
    guard(types, "set-size", set_size)?;
    for method in ["[method]descriptor.sync", "[method]descriptor.sync-data"] {
        types.func_wrap_async(method, |store, (fd,): (Fd,)| {
            let descriptor = store.data().table.get(&fd).cloned();
            Box::new(async move { answer(tokio::task::spawn_blocking(|| sync(descriptor?)).await?) })
        })?;
    }
    Ok(())
}

fn create_directory(host: &mut Host, (fd, path): (Fd, String)) -> Guarded<()> {
    let parent = host.dir(&fd)?.dir.clone();
    // Making sure that a folder exists is neither a change nor a new file.
    if confined::stat(&parent, Path::new(&path), confined::FollowSymlinks::No).is_ok() {
        return Err(std::io::Error::from(std::io::ErrorKind::AlreadyExists).into());
    }
    host.check_writable("create", &fd, &path)?;
    host.folders.quota.create_file().map_err(end_task)?;
    host.confined(confined::create_dir(&parent, Path::new(&path), &confined::DirOptions::new()), "create", &fd, &path)
}

fn remove(host: &Host, fd: Fd, path: String, remove: fn(&std::fs::File, &Path) -> std::io::Result<()>) -> Guarded<()> {
    host.check_writable("remove", &fd, &path)?;
    host.confined(remove(&host.dir(&fd)?.dir, Path::new(&path)), "remove", &fd, &path)
}

fn rename(host: &mut Host, (from_fd, from, to_fd, to): (Fd, String, Fd, String)) -> Guarded<()> {
    host.check_writable("move", &from_fd, &from)?;
    host.check_writable("write", &to_fd, &to)?;
    let moved = confined::rename(&host.dir(&from_fd)?.dir, Path::new(&from), &host.dir(&to_fd)?.dir, Path::new(&to));
    host.confined(moved, &format!("move {} to", host.path_in(&from_fd, &from)), &to_fd, &to)
}

fn set_size(host: &mut Host, (fd, size): (Fd, u64)) -> Guarded<()> {
    let growth = host.gap_before(&fd, size)?;
    host.folders.quota.disk.spend(growth).map_err(end_task)?;
    Ok(at_once(host.filesystem().set_size(fd, size))?)
}

/// Waits for the disk, so it runs on another thread. It changes nothing that could matter after the task's end.
fn sync(descriptor: Descriptor) -> Result<(), FsError> {
    Ok(match descriptor {
        Descriptor::File(file) => file.file.sync_all(),
        Descriptor::Dir(dir) => {
            confined::open(&dir.dir, Path::new("."), confined::OpenOptions::new().read(true))?.sync_all()
        }
    }?)
}
