//! Folder listings, read an entry at a time: wasmtime-wasi's hold every name in the host's memory.

use std::sync::Arc;

use cap_primitives::fs::{DirEntry, ReadDir};
use wasmtime::component::{LinkerInstance, Resource, ResourceType};
use wasmtime::{Result, StoreContextMut};
use wasmtime_wasi::p2::bindings::filesystem::types::{DescriptorType, DirectoryEntry, ErrorCode};
use wasmtime_wasi::p2::{FsError, FsResult};

use super::{Fd, Guarded, answer, end_task, guard};
use crate::ending::over_limit;
use crate::host::Host;

struct Listing {
    entries: ReadDir,
    read: u64,
    /// Counts as an open file while this lives.
    _open: Arc<()>,
}

pub fn link(types: &mut LinkerInstance<Host>) -> Result<()> {
    types.resource("directory-entry-stream", ResourceType::host::<Listing>(), |mut store, listing| {
        store.data_mut().table.delete(Resource::<Listing>::new_own(listing))?;
        Ok(())
    })?;
    guard(types, "read-directory", start)?;
    types.func_wrap(
        "[method]directory-entry-stream.read-directory-entry",
        |mut store: StoreContextMut<Host>, (listing,): (Resource<Listing>,)| answer(next(store.data_mut(), &listing)),
    )
}

fn start(host: &mut Host, (fd,): (Fd,)) -> Guarded<Resource<Listing>> {
    let (dir, open) = (host.dir(&fd)?.dir.clone(), Arc::new(()));
    let quota = &mut host.folders.quota;
    quota.hold(&open).map_err(end_task)?;
    // A listing hides its descriptor, so a copy of the folder's shows which number comes next.
    quota.leave_descriptors(&dir.try_clone()?).map_err(end_task)?;
    let entries = cap_primitives::fs::read_base_dir(&dir)?;
    Ok(host.table.push(Listing { entries, read: 0, _open: open })?)
}

fn next(host: &mut Host, listing: &Resource<Listing>) -> FsResult<Option<DirectoryEntry>> {
    let (listing, most) = (host.table.get_mut(listing)?, host.limits.listing);
    let Some(entry) = listing.entries.next() else { return Ok(None) };
    listing.read += 1;
    if listing.read > most {
        return Err(FsError::trap(over_limit(format_args!("listed a folder of over {most} entries"), "listing")));
    }
    describe(&entry?).map(Some)
}

fn describe(entry: &DirEntry) -> FsResult<DirectoryEntry> {
    let name = entry.file_name().into_string().map_err(|_| ErrorCode::IllegalByteSequence)?;
    let mut kind = entry.file_type()?;
    if !(kind.is_file() || kind.is_dir() || kind.is_symlink()) {
        // Some file systems leave the type out of a listing.
        kind = entry.metadata().map_or(kind, |metadata| metadata.file_type());
    }
    let type_ = match kind {
        _ if kind.is_file() => DescriptorType::RegularFile,
        _ if kind.is_dir() => DescriptorType::Directory,
        _ if kind.is_symlink() => DescriptorType::SymbolicLink,
        _ => DescriptorType::Unknown,
    };
    Ok(DirectoryEntry { type_, name })
}
