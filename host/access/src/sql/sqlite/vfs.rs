//! A thin layer over SQLite's own file access. It opens one database's files and no others, leaves their path as it
//! is given, and charges the growth of every file, temporary ones too, to the session's quota.
//!
//! A session has its thread to itself, so the thread says whose file it is.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::Once;
use std::sync::atomic::{AtomicPtr, Ordering};

use rusqlite::ffi::{self, sqlite3_file, sqlite3_io_methods, sqlite3_vfs};

use crate::sql::quota::{Quota, Share};

const NAME: &CStr = c"stepwell";
const SUFFIXES: [&str; 4] = ["", "-journal", "-wal", "-shm"];

static INNER: AtomicPtr<sqlite3_vfs> = AtomicPtr::new(ptr::null_mut());

thread_local! {
    static DATABASE: RefCell<Option<(PathBuf, Quota)>> = const { RefCell::new(None) };
    static OVER_QUOTA: Cell<bool> = const { Cell::new(false) };
}

/// Returns the name of the VFS through which this thread can then open `database`.
pub(super) fn confine_this_thread(database: PathBuf, disk: Quota) -> &'static CStr {
    static REGISTER: Once = Once::new();
    DATABASE.set(Some((database, disk)));
    // SAFETY: the default VFS lives as long as the process, and so does the leaked copy.
    REGISTER.call_once(|| unsafe {
        let inner = ffi::sqlite3_vfs_find(ptr::null());
        if !inner.is_null() {
            INNER.store(inner, Ordering::Release);
            let layer = sqlite3_vfs {
                zName: NAME.as_ptr(),
                pNext: ptr::null_mut(),
                xOpen: Some(open),
                xFullPathname: Some(keep_path),
                ..*inner
            };
            ffi::sqlite3_vfs_register(Box::leak(Box::new(layer)), 0);
        }
    });
    NAME
}

/// Whether the last "disk is full" on this thread was the quota's.
pub(super) fn take_over_quota() -> bool {
    OVER_QUOTA.take()
}

/// The suffix of one of the database's files that is a link, or a FIFO that would block for good, or the like.
pub(super) fn special_file(database: &Path) -> Option<&'static str> {
    SUFFIXES.into_iter().find(|suffix| {
        let mut path = database.as_os_str().to_owned();
        path.push(suffix);
        std::fs::symlink_metadata(path).is_ok_and(|metadata| !metadata.is_file())
    })
}

/// A crafted journal can name any file as its "super-journal", which SQLite would read and then delete.
fn belongs(name: &CStr, database: &Path) -> bool {
    let suffix = name.to_bytes().strip_prefix(database.as_os_str().as_encoded_bytes());
    SUFFIXES.iter().any(|known| suffix == Some(known.as_bytes())) && special_file(database).is_none()
}

/// An open file's `pMethods` points here.
#[repr(C)]
struct Charged {
    methods: sqlite3_io_methods,
    inner: *const sqlite3_io_methods,
    /// The file was seen to be this long.
    size: i64,
    growth: Share,
}

/// SQLite's own would resolve the links in `/proc/self/fd/N/name`, and so let go of the handle.
unsafe extern "C" fn keep_path(_: *mut sqlite3_vfs, path: *const c_char, room: c_int, out: *mut c_char) -> c_int {
    // SAFETY: `path` is a C string, and `out` has `room` bytes.
    unsafe {
        let length = CStr::from_ptr(path).count_bytes() + 1;
        if length > usize::try_from(room).unwrap_or(0) {
            return ffi::SQLITE_CANTOPEN;
        }
        ptr::copy(path, out, length);
    }
    ffi::SQLITE_OK
}

unsafe extern "C" fn open(
    _: *mut sqlite3_vfs,
    name: *const c_char,
    file: *mut sqlite3_file,
    flags: c_int,
    out_flags: *mut c_int,
) -> c_int {
    // SAFETY: the arguments are SQLite's, `file` has the inner VFS's size, and `INNER` was set before this layer was
    // registered. A temporary file has no name.
    unsafe {
        (*file).pMethods = ptr::null();
        let disk = DATABASE.with_borrow(|confined| {
            let (database, disk) = confined.as_ref()?;
            (name.is_null() || belongs(CStr::from_ptr(name), database)).then(|| disk.clone())
        });
        let vfs = INNER.load(Ordering::Acquire);
        let (Some(disk), Some(inner_open)) = (disk, (*vfs).xOpen) else { return ffi::SQLITE_CANTOPEN };
        let code = inner_open(vfs, name, file, flags, out_flags);
        let inner = (*file).pMethods;
        if !inner.is_null() {
            // Version 2 has no memory mapping, through which a file would grow unseen.
            let version = (*inner).iVersion.min(2);
            let methods = sqlite3_io_methods { iVersion: version, xWrite: Some(write), xClose: Some(close), ..*inner };
            (*file).pMethods =
                Box::into_raw(Box::new(Charged { methods, inner, size: 0, growth: disk.share() })).cast();
        }
        code
    }
}

unsafe extern "C" fn write(file: *mut sqlite3_file, bytes: *const c_void, length: c_int, offset: i64) -> c_int {
    // SAFETY: only `open` installs this function, within a `Charged` that lives until `close`. One thread uses a file.
    unsafe {
        let charged = (*file).pMethods.cast::<Charged>().cast_mut();
        let inner = &*(*charged).inner;
        let (Some(inner_write), Some(file_size)) = (inner.xWrite, inner.xFileSize) else { return ffi::SQLITE_IOERR };
        let end = offset.saturating_add(length.into());
        if end > (*charged).size {
            // Asked each time, since what another connection has added is not this session's.
            let mut size = 0;
            let code = file_size(file, &raw mut size);
            if code != ffi::SQLITE_OK {
                return code;
            }
            let size = size.max((*charged).size);
            if !(*charged).growth.grow((end - size).max(0).cast_unsigned()) {
                OVER_QUOTA.set(true);
                return ffi::SQLITE_FULL;
            }
            (*charged).size = size.max(end);
        }
        inner_write(file, bytes, length, offset)
    }
}

unsafe extern "C" fn close(file: *mut sqlite3_file) -> c_int {
    // SAFETY: as for `write`; SQLite closes a file once.
    unsafe {
        let charged = Box::from_raw((*file).pMethods.cast::<Charged>().cast_mut());
        (*file).pMethods = charged.inner;
        (*charged.inner).xClose.map_or(ffi::SQLITE_OK, |inner_close| inner_close(file))
    }
}
