//! A memory limit for each session.
//!
//! SQLite's own limit is one for the process, so a task that reached it would starve the catalog and every other
//! task. A session has its thread to itself, so an allocator that counts by thread counts by session.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::OnceLock;

use rusqlite::ffi;

thread_local! {
    /// The bytes that this thread may still allocate.
    static LEFT: Cell<i64> = const { Cell::new(i64::MAX / 2) };
}

/// SQLite's own allocator, which does the work.
struct Allocator {
    malloc: unsafe extern "C" fn(c_int) -> *mut c_void,
    free: unsafe extern "C" fn(*mut c_void),
    realloc: unsafe extern "C" fn(*mut c_void, c_int) -> *mut c_void,
    size: unsafe extern "C" fn(*mut c_void) -> c_int,
}

static INNER: OnceLock<Allocator> = OnceLock::new();

/// Lets each session have its own `sql_memory`. It works only before SQLite's first use, so call it first in `main`.
pub fn meter_sqlite_memory() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    // SAFETY: the options take the arguments given here, and SQLite copies the methods. Once it is initialised it
    // refuses them and changes nothing.
    ONCE.call_once(|| unsafe {
        let mut methods: ffi::sqlite3_mem_methods = std::mem::zeroed();
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_GETMALLOC, &raw mut methods);
        let (Some(inner_malloc), Some(inner_free), Some(inner_realloc), Some(size)) =
            (methods.xMalloc, methods.xFree, methods.xRealloc, methods.xSize)
        else {
            return;
        };
        INNER.get_or_init(|| Allocator { malloc: inner_malloc, free: inner_free, realloc: inner_realloc, size });
        methods.xMalloc = Some(malloc);
        methods.xFree = Some(free);
        methods.xRealloc = Some(realloc);
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_MALLOC, &raw const methods);
        // Its own count takes a lock for the whole process at each allocation.
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_MEMSTATUS, 0 as c_int);
    });
}

/// False if SQLite was in use before [`meter_sqlite_memory`], so that the limit has no effect.
pub(super) fn limit_this_thread(bytes: u64) -> bool {
    LEFT.set(bytes.min(i64::MAX as u64 / 2).cast_signed());
    INNER.get().is_some()
}

fn spend(bytes: c_int) {
    LEFT.set(LEFT.get() - i64::from(bytes));
}

unsafe extern "C" fn malloc(bytes: c_int) -> *mut c_void {
    let Some(inner) = INNER.get().filter(|_| i64::from(bytes) <= LEFT.get()) else { return null_mut() };
    // SAFETY: the size is SQLite's own, and the block is asked for its size only if there is one.
    unsafe {
        let block = (inner.malloc)(bytes);
        if !block.is_null() {
            spend((inner.size)(block));
        }
        block
    }
}

unsafe extern "C" fn free(block: *mut c_void) {
    if let Some(inner) = INNER.get() {
        // SAFETY: SQLite passes only live blocks, and all came from `inner`.
        unsafe {
            spend(-(inner.size)(block));
            (inner.free)(block);
        }
    }
}

unsafe extern "C" fn realloc(block: *mut c_void, bytes: c_int) -> *mut c_void {
    let Some(inner) = INNER.get() else { return null_mut() };
    // SAFETY: as for `malloc` and `free`.
    unsafe {
        let before = (inner.size)(block);
        if i64::from(bytes - before) > LEFT.get().max(0) {
            return null_mut();
        }
        let moved = (inner.realloc)(block, bytes);
        if !moved.is_null() {
            spend((inner.size)(moved) - before);
        }
        moved
    }
}
