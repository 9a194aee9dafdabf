//! `wasi:filesystem` over the attempt's folder permits.
//!
//! wasmtime-wasi confines paths and has no quotas, so every function that can spend something or be refused is
//! replaced here. All but `sync` run on the guest's own thread: each call is short, and none can land after the
//! task has ended.

mod changes;
mod listing;
mod open;
mod quota;
mod streams;

use std::collections::HashMap;
use std::sync::Arc;

use stepwell_access::Permit;
use stepwell_model::{Failure, Limits, Message};
use wasmtime::component::{ComponentNamedList, ComponentType, Lift, Linker, LinkerInstance, Lower, Resource};
use wasmtime::{Result, StoreContextMut};
use wasmtime_wasi::filesystem::{Descriptor, Dir, File};
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;
use wasmtime_wasi::p2::{FsError, FsResult};
use wasmtime_wasi::{FsPerms, OpenMode};

use self::quota::Quota;
use crate::host::Host;

/// The version must be wasmtime-wasi's own, or its functions would stay in place; a test covers each guard.
const TYPES: &str = "wasi:filesystem/types@0.2.12";
const PREOPENS: &str = "wasi:filesystem/preopens@0.2.12";
/// Tells wasmtime-wasi not to hand a descriptor's work to another thread.
const ON_THIS_THREAD: bool = true;
const LONGEST_PATH: usize = 4096;

type Fd = Resource<Descriptor>;

pub struct Folders {
    quota: Quota,
    /// Each permit's folder and its path for the guest, once the guest has asked.
    preopens: Option<Vec<(Dir, String)>>,
    /// The guest's path of each descriptor, for messages.
    paths: HashMap<u32, String>,
}

impl Folders {
    pub fn new(limits: Arc<Limits>) -> Self {
        Self { quota: Quota::new(limits), preopens: None, paths: HashMap::new() }
    }
}

pub fn link(linker: &mut Linker<Host>) -> Result<()> {
    linker
        .instance(PREOPENS)?
        .func_wrap("get-directories", |mut store: StoreContextMut<Host>, ()| Ok((preopens(store.data_mut())?,)))?;
    let types = &mut linker.instance(TYPES)?;
    guard(types, "open-at", open::open_at)?;
    changes::link(types)?;
    streams::link(types)?;
    listing::link(types)
}

fn preopens(host: &mut Host) -> Result<Vec<(Fd, String)>> {
    let Folders { preopens, paths, .. } = &mut host.folders;
    if preopens.is_none() {
        let mut folders = Vec::new();
        for (name, permit) in host.connections.iter() {
            let Permit::Folder(folder) = permit else { continue };
            let (perms, mode) = match folder.writable() {
                true => (FsPerms::ReadWrite, OpenMode::READ | OpenMode::WRITE),
                false => (FsPerms::ReadOnly, OpenMode::READ),
            };
            let handle = folder.dir().map_err(Failure::from)?.try_clone()?.into_std_file();
            folders.push((Dir::new(handle, perms, mode, ON_THIS_THREAD), format!("/{name}")));
        }
        *preopens = Some(folders);
    }
    let hand_out = |(dir, path): &(Dir, String)| {
        let fd = host.table.push(Descriptor::Dir(dir.clone()))?;
        paths.insert(fd.rep(), path.clone());
        Ok((fd, path.clone()))
    };
    preopens.iter().flatten().map(hand_out).collect()
}

/// Why a guarded function did not do its work.
enum Refusal {
    /// The guest may handle it, and the run records it.
    Denied(String),
    Failed(FsError),
}

type Guarded<T> = Result<T, Refusal>;

impl<E: Into<FsError>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

fn end_task(failure: Failure) -> Refusal {
    Refusal::Failed(FsError::trap(failure))
}

/// Replaces a method of `descriptor`.
fn guard<Params, T>(
    types: &mut LinkerInstance<Host>,
    method: &str,
    function: fn(&mut Host, Params) -> Guarded<T>,
) -> Result<()>
where
    Params: ComponentNamedList + Lift + 'static,
    T: ComponentType + Send + 'static,
    (Result<T, ErrorCode>,): ComponentNamedList + Lower,
{
    types.func_wrap_async(&format!("[method]descriptor.{method}"), move |mut store, params| {
        let result = function(store.data_mut(), params);
        Box::new(async move {
            match result {
                Ok(value) => answer(Ok(value)),
                Err(Refusal::Failed(error)) => answer(Err(error)),
                Err(Refusal::Denied(text)) => {
                    store.data_mut().fire(Message::Denied(text)).await;
                    answer(Err(ErrorCode::NotPermitted.into()))
                }
            }
        })
    })
}

/// Parts the errors that the guest sees from those that end it.
fn answer<T>(result: FsResult<T>) -> Result<(Result<T, ErrorCode>,)> {
    Ok((match result {
        Ok(value) => Ok(value),
        Err(error) => Err(error.downcast()?),
    },))
}

/// Takes the result of one of wasmtime-wasi's functions, which never waits for a descriptor of ours.
fn at_once<T>(call: impl Future<Output = FsResult<T>>) -> FsResult<T> {
    futures::FutureExt::now_or_never(call).unwrap_or_else(|| Err(ErrorCode::WouldBlock.into()))
}

impl Host {
    fn dir(&self, fd: &Fd) -> FsResult<&Dir> {
        match self.table.get(fd)? {
            Descriptor::Dir(dir) => Ok(dir),
            Descriptor::File(_) => Err(ErrorCode::NotDirectory.into()),
        }
    }

    fn file(&self, fd: &Fd) -> FsResult<&File> {
        match self.table.get(fd)? {
            Descriptor::File(file) => Ok(file),
            Descriptor::Dir(_) => Err(ErrorCode::IsDirectory.into()),
        }
    }

    /// The path as the guest would write it.
    fn path_in(&self, fd: &Fd, path: &str) -> String {
        let base = self.folders.paths.get(&fd.rep()).map_or("", String::as_str);
        let mut whole = if path.is_empty() { base.to_owned() } else { format!("{base}/{path}") };
        whole.truncate(whole.floor_char_boundary(LONGEST_PATH));
        whole
    }

    fn deny(&self, action: &str, fd: &Fd, path: &str, why: &str) -> Refusal {
        Refusal::Denied(format!("cannot {action} {}: {why}", self.path_in(fd, path)))
    }

    fn check_writable(&self, action: &str, fd: &Fd, path: &str) -> Guarded<()> {
        let (Descriptor::File(File { perms, .. }) | Descriptor::Dir(Dir { perms, .. })) = self.table.get(fd)?;
        if perms.write_not_permitted() {
            return Err(self.deny(action, fd, path, "the connection is read-only; it needs `write: true`"));
        }
        Ok(())
    }

    /// Tells a path that leads out of its folder from the errors of the file system.
    fn confined<T>(&self, result: std::io::Result<T>, action: &str, fd: &Fd, path: &str) -> Guarded<T> {
        result.map_err(|error| match (error.kind(), error.raw_os_error()) {
            (std::io::ErrorKind::PermissionDenied, None) => {
                self.deny(action, fd, path, "the path leads out of the connection's folder")
            }
            _ => error.into(),
        })
    }
}
