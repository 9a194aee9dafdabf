//! A copy of the catalog, taken while others go on writing to it.

use std::path::Path;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, ffi};

use crate::database::{Database, sqlite};
use crate::{Catalog, CatalogError, Result, private};

impl Catalog {
    /// Writes one moment of the catalog to a new file, which appears only once it is whole. The key is not in it.
    pub fn back_up(&self, file: &Path) -> Result<()> {
        let failed = |cause: &dyn ToString| CatalogError::Backup { file: file.to_owned(), cause: cause.to_string() };
        let Database::Sqlite(catalog) = &*self.database else {
            let (place, key) = (self.place(), self.key_file());
            return Err(failed(&format!(
                "the catalog is on PostgreSQL; use `pg_dump --format=custom --file=FILE {place}`, and keep a copy of the key {}",
                key.display()
            )));
        };
        if file.symlink_metadata().is_ok() {
            return Err(failed(&"it exists already"));
        }
        let draft = private::draft(file).map_err(|error| failed(&error))?;
        copy(&catalog.file, draft.path()).map_err(|error| failed(&error))?;
        private::publish(draft, file).map_err(|error| failed(&error))
    }
}

/// In one step, since a backup in parts starts over whenever another process writes.
fn copy(from: &Path, to: &Path) -> rusqlite::Result<()> {
    let (from, mut to) = (sqlite::connect(from)?, Connection::open(to)?);
    let backup = Backup::new(&from, &mut to)?;
    match backup.step(-1)? {
        StepResult::Done => Ok(()),
        _ => Err(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_BUSY), None)),
    }
}
