//! Opens plain files and folders, and nothing else.

use std::fs;
use std::path::Path;

use cap_fs_ext::{FollowSymlinks, MetadataExt, OpenOptionsFollowExt, OpenOptionsMaybeDirExt, OpenOptionsSyncExt};
use cap_primitives::fs::{Metadata, OpenOptions};
use wasmtime_wasi::OpenMode;
use wasmtime_wasi::filesystem::{Descriptor, Dir, File};
use wasmtime_wasi::p2::bindings::filesystem::types::{DescriptorFlags, ErrorCode, OpenFlags, PathFlags};

use super::{Fd, Guarded, ON_THIS_THREAD, end_task};
use crate::host::Host;

type Request = (Fd, PathFlags, String, OpenFlags, DescriptorFlags);

pub fn open_at(host: &mut Host, (fd, path_flags, path, how, access): Request) -> Guarded<Fd> {
    let mode = open_mode(how, access)?;
    let action = if mode.contains(OpenMode::WRITE) { "write" } else { "read" };
    if mode.contains(OpenMode::WRITE) {
        host.check_writable(action, &fd, &path)?;
    }
    let Dir { dir: parent, perms, .. } = host.dir(&fd)?.clone();
    let follow = FollowSymlinks::follow(path_flags.contains(PathFlags::SYMLINK_FOLLOW));
    let check_plain = |host: &Host, metadata: &Metadata| match why_not_plain(metadata) {
        Some(why) => Err(host.deny(action, &fd, &path, why)),
        None => Ok(()),
    };

    // Merely opening a device can do something.
    match cap_primitives::fs::stat(&parent, Path::new(&path), follow) {
        Ok(metadata) => check_plain(host, &metadata)?,
        Err(_) if how.contains(OpenFlags::CREATE) => host.folders.quota.create_file().map_err(end_task)?,
        Err(_) => {}
    }
    // The name may have been given to another file since, so the open neither waits nor truncates.
    let mut options = OpenOptions::new();
    options.read(mode.contains(OpenMode::READ)).write(mode.contains(OpenMode::WRITE));
    options.create(how.contains(OpenFlags::CREATE)).create_new(how.contains(OpenFlags::CREATE | OpenFlags::EXCLUSIVE));
    options.follow(follow).maybe_dir(true).nonblock(true);
    let file = host.confined(cap_primitives::fs::open(&parent, Path::new(&path), &options), action, &fd, &path)?;
    let metadata = Metadata::from_file(&file)?;
    check_plain(host, &metadata)?;
    if how.contains(OpenFlags::DIRECTORY) && !metadata.is_dir() {
        return Err(ErrorCode::NotDirectory.into());
    }

    let descriptor = match metadata.is_dir() {
        true => Descriptor::Dir(Dir::new(file, perms, mode, ON_THIS_THREAD)),
        false => Descriptor::File(File::new(file, perms, mode, ON_THIS_THREAD)),
    };
    let (Descriptor::Dir(Dir { dir: handle, .. }) | Descriptor::File(File { file: handle, .. })) = &descriptor;
    let quota = &mut host.folders.quota;
    quota.hold(handle).and_then(|()| quota.leave_descriptors(handle)).map_err(end_task)?;
    if how.contains(OpenFlags::TRUNCATE) && metadata.len() > 0 {
        fs::File::set_len(handle, 0)?;
    }
    let (opened, whole_path) = (host.table.push(descriptor)?, host.path_in(&fd, &path));
    host.folders.paths.insert(opened.rep(), whole_path);
    Ok(opened)
}

fn open_mode(how: OpenFlags, access: DescriptorFlags) -> Result<OpenMode, ErrorCode> {
    let changes = how.intersects(OpenFlags::CREATE | OpenFlags::TRUNCATE);
    if changes && how.contains(OpenFlags::DIRECTORY) {
        return Err(ErrorCode::Invalid);
    }
    let synchronous = DescriptorFlags::FILE_INTEGRITY_SYNC
        | DescriptorFlags::DATA_INTEGRITY_SYNC
        | DescriptorFlags::REQUESTED_WRITE_SYNC;
    if access.intersects(synchronous) {
        return Err(ErrorCode::Unsupported);
    }
    let mut mode = OpenMode::empty();
    mode.set(OpenMode::WRITE, changes || access.contains(DescriptorFlags::WRITE));
    mode.set(OpenMode::READ, access.contains(DescriptorFlags::READ) || !access.contains(DescriptorFlags::WRITE));
    Ok(mode)
}

fn why_not_plain(metadata: &Metadata) -> Option<&'static str> {
    if metadata.is_file() {
        return (metadata.nlink() > 1)
            .then_some("it is a hard link, so it may also lie outside the folder; use a copy");
    }
    (!metadata.is_dir() && !metadata.is_symlink()).then_some("it is a pipe, socket or device, not a plain file")
}
