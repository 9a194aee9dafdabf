//! Many rows to a statement, bound where they lie. The safe binding would copy each text.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_int};
use std::ops::Range;
use std::ptr::null_mut;
use std::time::{Duration, Instant};

use rusqlite::ffi;
use stepwell_model::Fault;

use super::Sqlite;
use crate::sql::batch::{Batch, Cell};
use crate::sql::load::{Feed, Target, at_line};

const VALUES_PER_STATEMENT: usize = 1024;
const STEPS_PER_LOOK: c_int = 10_000;
/// SQLite rolls a whole transaction back when it interrupts an insert, so one that is nearly over is let end.
const RUN_OUT: Duration = Duration::from_millis(100);

struct Insert<'a> {
    sqlite: &'a Sqlite,
    statement: *mut ffi::sqlite3_stmt,
}

impl Sqlite {
    pub(super) async fn insert_rows(&mut self, target: &Target<'_>, feed: &mut Feed<'_>) -> Result<(), Fault> {
        self.interrupt_late()?;
        let at_once = (VALUES_PER_STATEMENT / target.names.len()).max(1);
        let (one, mut many) = (Insert::prepare(self, target, 1)?, None);
        while let Some(batch) = feed.next().await? {
            for start in (0..batch.rows()).step_by(at_once) {
                let rows = start..batch.rows().min(start + at_once);
                if rows.len() == at_once {
                    let many = match &mut many {
                        Some(many) => many,
                        none => none.insert(Insert::prepare(self, target, at_once)?),
                    };
                    let before = self.connection.total_changes();
                    match many.run(&batch, rows.clone()) {
                        Ok(()) => continue,
                        // The statement was undone, so its rows can go again one by one, to find the one at fault.
                        Err(fault) if is_about_a_row(&fault) && self.is_as_it_was(before) => {}
                        Err(fault) => return Err(fault),
                    }
                }
                for row in rows {
                    one.run(&batch, row..row + 1).map_err(|fault| match is_about_a_row(&fault) {
                        true => at_line(batch.cell((row + 1) * batch.width() - 1), fault),
                        false => fault,
                    })?;
                }
            }
        }
        Ok(())
    }

    fn is_as_it_was(&self, changes: u64) -> bool {
        !self.connection.is_autocommit() && self.connection.total_changes() == changes
    }

    fn interrupt_late(&mut self) -> Result<(), Fault> {
        let (hooks, mut since) = (self.hooks.clone(), None);
        let look = move || {
            since = hooks.lock().cancel.is_cancelled().then(|| since.unwrap_or_else(Instant::now));
            since.is_some_and(|since| since.elapsed() > RUN_OUT)
        };
        self.connection.progress_handler(STEPS_PER_LOOK, Some(look)).map_err(|error| self.fault(error))
    }

    fn check(&self, code: c_int) -> Result<(), Fault> {
        if matches!(code, ffi::SQLITE_OK | ffi::SQLITE_DONE) {
            return Ok(());
        }
        // SAFETY: the connection is open, and its message is copied before its next call.
        let (code, message) = unsafe {
            let handle = self.connection.handle();
            (ffi::sqlite3_extended_errcode(handle), CStr::from_ptr(ffi::sqlite3_errmsg(handle)).to_string_lossy())
        };
        Err(self.fault(rusqlite::Error::SqliteFailure(ffi::Error::new(code), Some(message.into_owned()))))
    }
}

fn is_about_a_row(fault: &Fault) -> bool {
    matches!(fault.code & 0xFF, ffi::SQLITE_CONSTRAINT | ffi::SQLITE_MISMATCH)
}

impl<'a> Insert<'a> {
    fn prepare(sqlite: &'a Sqlite, target: &Target<'_>, rows: usize) -> Result<Self, Fault> {
        let row = format!("({})", vec!["?"; target.names.len()].join(","));
        let text =
            format!("INSERT INTO {} ({}) VALUES {}", target.table, target.names.join(","), vec![row; rows].join(","));
        let text =
            CString::new(text).map_err(|_| Fault::new("the name of a table or a column holds a NUL character"))?;
        let mut statement = null_mut();
        // SAFETY: the connection is open and outlives `Self`, which finalizes the statement.
        sqlite.check(unsafe {
            ffi::sqlite3_prepare_v2(sqlite.connection.handle(), text.as_ptr(), -1, &raw mut statement, null_mut())
        })?;
        Ok(Self { sqlite, statement })
    }

    /// `rows` are as many as the statement was prepared for.
    fn run(&self, batch: &Batch, rows: Range<usize>) -> Result<(), Fault> {
        let (statement, width, mut place) = (self.statement, batch.width(), 0);
        for row in rows {
            for at in row * width..(row + 1) * width - 1 {
                place += 1;
                // SAFETY: SQLite reads the borrowed text and bytes only during the step below, and every place is
                // bound anew before each step. A row is under a gigabyte, so its lengths fit.
                self.sqlite.check(unsafe {
                    match batch.cell(at) {
                        Cell::Null => ffi::sqlite3_bind_null(statement, place),
                        Cell::Bool(flag) => ffi::sqlite3_bind_int64(statement, place, flag.into()),
                        Cell::Int32(number) => ffi::sqlite3_bind_int64(statement, place, number.into()),
                        Cell::Int64(number) => ffi::sqlite3_bind_int64(statement, place, number),
                        Cell::Double(number) => ffi::sqlite3_bind_double(statement, place, number),
                        Cell::Text(text) | Cell::Decimal(text) | Cell::DateTime(text) | Cell::Json(text) => {
                            let (start, length) = (text.as_ptr().cast(), text.len() as c_int);
                            ffi::sqlite3_bind_text(statement, place, start, length, ffi::SQLITE_STATIC())
                        }
                        Cell::Bytes(bytes) => {
                            let (start, length) = (bytes.as_ptr().cast(), bytes.len() as c_int);
                            ffi::sqlite3_bind_blob(statement, place, start, length, ffi::SQLITE_STATIC())
                        }
                    }
                })?;
            }
        }
        // SAFETY: the statement is live, and `batch` is still borrowed. The reset repeats the step's error.
        self.sqlite.check(unsafe {
            ffi::sqlite3_step(statement);
            ffi::sqlite3_reset(statement)
        })
    }
}

impl Drop for Insert<'_> {
    fn drop(&mut self) {
        // SAFETY: it is finalized once, and reads none of its bound values then.
        unsafe { ffi::sqlite3_finalize(self.statement) };
    }
}
