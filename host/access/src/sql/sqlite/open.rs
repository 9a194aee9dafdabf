//! Opens a permit's file, with every limit and hook in place before the first statement.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cap_std::fs::Dir;
use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::{Connection, OpenFlags};
use stepwell_model::Fault;
use tokio_util::sync::CancellationToken;

use super::{SqliteFile, authorizer, heap, vfs};
use crate::sql::driver::Allowance;

pub(super) const LOCK_WAIT: Duration = Duration::from_secs(30);
/// Instructions of SQLite's virtual machine between two looks at the cancellation.
const STEPS_PER_LOOK: i32 = 100;

pub(super) type Hooks = Arc<Mutex<HookState>>;

/// What SQLite's callbacks share with the driver.
#[derive(Default)]
pub(super) struct HookState {
    /// The running statement's.
    pub(super) cancel: CancellationToken,
    /// Why the authorizer last said no.
    pub(super) refusal: Option<String>,
    /// The table that the statement last prepared inserts into or updates.
    pub(super) written_table: Option<String>,
}

/// Keeps the folder's path in `/proc` alive.
pub(super) type Anchor = Option<Arc<Dir>>;

pub(super) fn open(file: &SqliteFile, allowance: &Allowance, hooks: &Hooks) -> Result<(Connection, Anchor), Fault> {
    let SqliteFile { folder, name } = file;
    let failed = |cause: &dyn std::fmt::Display| {
        Fault::new(format!(
            "connection `{}`: {}: {cause}",
            folder.connection(),
            folder.host_path().join(name).display()
        ))
    };
    let dir = folder.dir()?;
    if !folder.writable() && dir.symlink_metadata(name).is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
        return Err(failed(&"it does not exist, and only a connection with `write: true` creates it"));
    }
    let (anchor, base) = anchor(dir).map_err(|error| failed(&error))?.unzip();
    let path = base.unwrap_or_else(|| folder.host_path().to_owned()).join(name);
    if let Some(suffix) = vfs::special_file(&path) {
        return Err(failed(&format_args!("{}{suffix} is a link, a folder or a special file", name.display())));
    }
    let access = match folder.writable() {
        true => OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE,
        false => OpenFlags::SQLITE_OPEN_READ_ONLY,
    };
    let metered = heap::limit_this_thread(allowance.limits.sql_memory.0);
    let vfs = vfs::confine_this_thread(path.clone(), allowance.disk.clone());
    // The path is absolute, so it is never taken for a `file:` URI or `:memory:`.
    let opened = Connection::open_with_flags_and_vfs(&path, access | OpenFlags::SQLITE_OPEN_NO_MUTEX, vfs)
        .and_then(|connection| restrict(connection, allowance, hooks, metered));
    let connection = opened.map_err(|error| match error.sqlite_error() {
        // Its own message would show the path through /proc.
        Some(cause) => Fault { code: cause.extended_code, ..failed(cause) },
        None => failed(&error),
    })?;
    Ok((connection, anchor))
}

fn restrict(
    mut connection: Connection,
    allowance: &Allowance,
    hooks: &Hooks,
    metered: bool,
) -> rusqlite::Result<Connection> {
    if !metered {
        // The next best thing: one limit for all of SQLite in this process.
        connection.pragma_update(None, "hard_heap_limit", allowance.limits.sql_memory.0.cast_signed())?;
    }
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, false)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, i32::try_from(allowance.row).unwrap_or(i32::MAX))?;
    super::times::register(&connection)?;
    // A helper thread would escape this thread's limits.
    connection.set_limit(Limit::SQLITE_LIMIT_WORKER_THREADS, 0)?;

    let state = hooks.clone();
    connection.authorizer(Some(move |context: rusqlite::hooks::AuthContext<'_>| {
        authorizer::authorize(&context, &mut state.lock())
    }))?;
    let state = hooks.clone();
    connection.progress_handler(STEPS_PER_LOOK, Some(move || state.lock().cancel.is_cancelled()))?;
    let (state, mut since) = (hooks.clone(), Instant::now());
    connection.busy_handler(Some(move |tries: i32| {
        if tries == 0 {
            since = Instant::now();
        }
        std::thread::sleep(Duration::from_micros(250 << tries.clamp(0, 5)));
        since.elapsed() < LOCK_WAIT && !state.lock().cancel.is_cancelled()
    }))?;
    Ok(connection)
}

/// A path that leads through the folder's handle, whatever is renamed or linked meanwhile.
///
/// Sessions on one folder share the handle, because SQLite shares a file's WAL index among its connections and
/// deletes it at last by the path that the first of them gave.
#[cfg(target_os = "linux")]
fn anchor(dir: &Dir) -> io::Result<Option<(Arc<Dir>, PathBuf)>> {
    use std::collections::BTreeMap;
    use std::os::fd::AsRawFd;
    use std::sync::Weak;

    use cap_std::fs::MetadataExt;

    static OPEN: Mutex<BTreeMap<(u64, u64), Weak<Dir>>> = Mutex::new(BTreeMap::new());
    let metadata = dir.dir_metadata()?;
    let mut open = OPEN.lock();
    open.retain(|_, handle| handle.strong_count() > 0);
    let known = open.entry((metadata.dev(), metadata.ino())).or_default();
    let handle = match known.upgrade() {
        Some(handle) => handle,
        None => Arc::new(dir.try_clone()?),
    };
    *known = Arc::downgrade(&handle);
    let path = PathBuf::from(format!("/proc/self/fd/{}", handle.as_raw_fd()));
    Ok(path.is_symlink().then_some((handle, path)))
}

#[cfg(not(target_os = "linux"))]
fn anchor(_: &Dir) -> io::Result<Option<(Arc<Dir>, PathBuf)>> {
    Ok(None)
}
