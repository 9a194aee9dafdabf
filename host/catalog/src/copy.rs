//! Copying a SQLite catalog into an empty one on PostgreSQL.

use std::io::Write;
use std::path::Path;

use rusqlite::types::ValueRef;

use crate::database::postgres::{Postgres, Session, Terms, Turn, escape_nul};
use crate::database::{Connection, Database, Read, params, sqlite};
use crate::rows::{number, text};
use crate::{Catalog, CatalogError, Location, Result};

const BYTES_AT_ONCE: usize = 1 << 20;

#[derive(Debug)]
pub struct Copied {
    /// The new catalog's address, without the password.
    pub place: String,
    pub runs: u64,
    /// Whether a run or a server was using the file. What they write from now on is not in the copy.
    pub was_in_use: bool,
}

impl Catalog {
    /// Copies one moment of the file in `home`, wholly or not at all.
    pub fn copy(home: &Path, url: &str) -> Result<Copied> {
        let file = sqlite::file_in(home);
        if !file.exists() {
            return Err(CatalogError::Copy(format!("there is no {}; set STEPWELL_HOME to its folder", file.display())));
        }
        let source = Catalog::open_at(Location::local(home))?;
        let target = Postgres::open(url).map_err(|error| match error {
            CatalogError::Address(cause) => CatalogError::Copy(format!("the target is not a PostgreSQL URL: {cause}")),
            other => other,
        })?;
        let Database::Sqlite(reader) = source.database.again()? else { unreachable!("a local catalog is a file") };
        let runs = reader.directly(|connection| {
            let moment = connection.unchecked_transaction()?;
            let copy = |to: &Session| to.transaction(Turn::Alone, |_| copy_all(&moment, to, target.place()));
            target.session(Terms::SLOW, copy)?;
            Connection::Sqlite(&moment).number("SELECT count(*) FROM run", [])
        })?;
        Ok(Copied { place: target.place().to_owned(), runs, was_in_use: source.is_in_use()? })
    }

    fn is_in_use(&self) -> Result<bool> {
        let has_run = self.database.with(|connection| {
            let open = connection.all("SELECT id FROM run WHERE status = 'running'", [], |row| number(row, 0))?;
            open.into_iter().try_fold(false, |found, id| Ok(found || self.liveness.is_alive(connection, id)?))
        })?;
        Ok(has_run || self.has_server()?)
    }
}

fn copy_all(file: &rusqlite::Connection, session: &Session, place: &str) -> Read<()> {
    let (from, to) = (Connection::Sqlite(file), Connection::Postgres(session));
    let own = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY rowid";
    let tables = from.all(own, [], text)?;
    // The file may be on a slow disk, and nobody else has a use for the target yet.
    to.script("SET LOCAL idle_in_transaction_session_timeout = '5min'")?;
    for table in &tables {
        to.script(&format!("LOCK TABLE {table} IN EXCLUSIVE MODE"))?;
        if session.script(&format!("SELECT FROM {table} LIMIT 1"))? > 0 {
            let cause = format!("{place} is not empty: its table stepwell.{table} has rows; copy into a new database");
            return Err(CatalogError::Copy(cause).into());
        }
    }
    tables.iter().try_for_each(|table| copy_table(file, session, table))?;
    // The highest id ever given, which may have been pruned since.
    let counters = "SELECT name, seq FROM sqlite_sequence WHERE seq > 0";
    for (table, last) in from.all(counters, [], |row| Ok((text(row)?, row.get::<i64>(1)?)))? {
        let set = "SELECT setval(pg_get_serial_sequence(?1, attname), ?2) FROM pg_attribute
                   WHERE attrelid = to_regclass(?1) AND attidentity <> ''";
        to.change(set, params![table, last])?;
    }
    to.script(&format!("ANALYZE {}", tables.join(", ")))
}

fn copy_table(file: &rusqlite::Connection, session: &Session, table: &str) -> Read<()> {
    let mut select = file.prepare(&format!("SELECT * FROM {table}"))?;
    let width = select.column_count();
    let statement = format!("COPY {table} ({}) FROM STDIN", select.column_names().collect::<Vec<_>>().join(", "));
    let send = |lines: &[u8]| {
        session.call(async |connection| {
            let mut copy = connection.copy_in_raw(&statement).await?;
            copy.send(lines).await?;
            copy.finish().await
        })
    };
    let (mut rows, mut lines) = (select.query([])?, Vec::new());
    while let Some(row) = rows.next()? {
        for column in 0..width {
            write_field(row.get_ref(column)?, &mut lines);
            lines.push(if column + 1 < width { b'\t' } else { b'\n' });
        }
        if lines.len() >= BYTES_AT_ONCE {
            send(&lines)?;
            lines.clear();
        }
    }
    send(&lines).map(drop)
}

/// In the text format of `COPY`, which also takes 0 and 1 for a boolean.
fn write_field(value: ValueRef, line: &mut Vec<u8>) {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let _ = match value {
        ValueRef::Null => write!(line, "\\N"),
        ValueRef::Integer(number) => write!(line, "{number}"),
        ValueRef::Real(number) => write!(line, "{number}"),
        ValueRef::Text(text) => {
            let escapes = [('\\', "\\\\"), ('\t', "\\t"), ('\n', "\\n"), ('\r', "\\r")];
            let text = escape_nul(&String::from_utf8_lossy(text));
            line.write_all(escapes.iter().fold(text, |text, (raw, escaped)| text.replace(*raw, escaped)).as_bytes())
        }
        ValueRef::Blob(bytes) => {
            line.extend(b"\\\\x");
            line.extend(bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|half| DIGITS[usize::from(half)]));
            Ok(())
        }
    };
}
