//! Creating the schema, and bringing it up to date.

use super::session::TAKE_TURN;
use super::{Session, dialect};
use crate::database::{Connection, Fault, Read};
use crate::{CatalogError, migrations};

/// What SQLite has in its file's header, and what it has no need for.
const OWN_TABLES: &str = "
    CREATE TABLE format (version BIGINT NOT NULL);
    INSERT INTO format VALUES (0);
    CREATE TABLE receipt (id BIGINT PRIMARY KEY, made_ms BIGINT NOT NULL);
    CREATE INDEX receipt_by_age ON receipt (made_ms)";

pub(super) fn bring_up_to_date(session: &Session, place: &str) -> Read<()> {
    const NO_SUCH_TABLE: &str = "42P01";
    let connection = Connection::Postgres(session);
    let found = match format(&connection) {
        Err(Fault::Postgres(sqlx::Error::Database(refusal))) if refusal.code().as_deref() == Some(NO_SUCH_TABLE) => 0,
        found => found?,
    };
    if !migrations::is_behind(found, place)? {
        return Ok(());
    }
    session.atomically(TAKE_TURN, |_| {
        if session.script("SELECT FROM pg_tables WHERE schemaname = 'stepwell' AND tablename = 'format'")? == 0 {
            create(session, place)?;
        }
        migrations::after(format(&connection)?).try_for_each(|(number, migration)| {
            connection.script(&format!("{}\n; UPDATE format SET version = {number}", dialect::migration(migration)))
        })
    })
}

fn format(connection: &Connection) -> Read<i64> {
    connection.one("SELECT version FROM stepwell.format", [], |row| row.get(0))
}

fn create(session: &Session, place: &str) -> Read<()> {
    if session.script("SELECT WHERE current_setting('server_encoding') IN ('UTF8', 'SQL_ASCII')")? == 0 {
        let cause = "its encoding cannot hold every text; create the database with ENCODING 'UTF8'".into();
        return Err(CatalogError::Database { place: place.into(), cause }.into());
    }
    // `IF NOT EXISTS` would need the right to create one, which the owner of a ready-made schema may lack.
    if session.script("SELECT FROM pg_namespace WHERE nspname = 'stepwell'")? == 0 {
        session.script("CREATE SCHEMA stepwell")?;
    }
    session.script(OWN_TABLES).map(drop)
}
