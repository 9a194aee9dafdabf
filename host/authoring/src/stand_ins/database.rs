//! A temporary SQLite database. A case's SQL runs in the same guarded session as a task's.

use std::sync::Arc;

use serde_json::Value as Json;
use stepwell_access::DatabasePermit;
use stepwell_access::sql::{Request, Session};
use stepwell_model::{Diagnostic, Fault, Source};

use super::cannot_make;
use crate::cases::document::StandIn;

/// Far more than a case could spell out.
const MOST_ROWS: usize = 100_000;

pub async fn fill(database: &DatabasePermit, written: &StandIn, source: &Source) -> Result<(), Diagnostic> {
    let session = Session::new(database.clone(), Arc::default());
    // This makes the file, which a read-only connection could not.
    session.execute("CREATE TABLE stand_in (a); DROP TABLE stand_in", Vec::new()).await.map_err(cannot_make)?;
    let Some(sql) = &written.sql else { return Ok(()) };
    match session.run(Request { go_lines: true, ..Request::new(&sql.value, []) }).await {
        Ok(outcome) if outcome.uncommitted => Err(source.error(sql, "the SQL leaves a transaction open")),
        Ok(_) => Ok(()),
        Err(fault) => Err(source.error(sql, format!("the SQL failed: {fault}"))),
    }
}

/// A list of rows, each a list of values.
pub async fn rows(database: &DatabasePermit, sql: &str) -> Result<Json, Fault> {
    let session = Session::new(database.clone(), Arc::default());
    let (mut cursor, mut rows) = (session.query(sql, Vec::new()).await?, Vec::new());
    while let Some(batch) = cursor.next().await? {
        rows.extend(batch.values().chunks(batch.width().max(1)).map(|row| serde_json::json!(row)));
        if rows.len() > MOST_ROWS {
            return Err(Fault::new(format!("it gives more than {MOST_ROWS} rows")));
        }
    }
    Ok(rows.into())
}
