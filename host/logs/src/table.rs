//! The table `sysssislog`. Its rows are written beside the run and outside its transactions.

use std::sync::Arc;

use stepwell_access::sql::Session;
use stepwell_access::{DatabasePermit, Scheme};
use stepwell_expr::{DateTime, Value};
use stepwell_model::{Event, Fault, Limits};
use tokio::sync::mpsc::Receiver;

use crate::{Entry, Origin, local_time};

const COLUMNS: &str = "event, computer, operator, source, sourceid, executionid, starttime, endtime, datacode, message";
/// SQL Server takes 2100 parameters at most.
const ROWS_AT_ONCE: usize = 100;
/// How many rows wait for a database that is slow, locked or away.
pub(crate) const MOST_WAITING: usize = 50_000;

pub(crate) struct Table {
    permit: DatabasePermit,
    limits: Arc<Limits>,
    session: Session,
}

impl Table {
    /// Creates the table only if it is missing, since the login may have no right to.
    pub async fn open(permit: DatabasePermit, limits: Arc<Limits>) -> Result<Self, Fault> {
        let session = Session::new(permit.clone(), limits.clone());
        let probe = format!("SELECT {COLUMNS} FROM sysssislog WHERE 1 = 0");
        if session.execute(&probe, Vec::new()).await.is_err() {
            let created = session.execute(definition(&permit), Vec::new()).await;
            // Another run may have been quicker.
            session.execute(&probe, Vec::new()).await.map_err(|unfit| created.err().unwrap_or(unfit))?;
        }
        Ok(Self { permit, limits, session })
    }

    /// Rows that could not be written are tried again with the next, and once more at the end.
    pub async fn follow(mut self, mut events: Receiver<Event>, origin: Origin) -> Result<(), Fault> {
        let mut waiting = Vec::new();
        loop {
            let is_over = events.recv_many(&mut waiting, MOST_WAITING).await == 0;
            match self.insert(&mut waiting, &origin).await {
                Err(_) if !is_over && waiting.len() < MOST_WAITING => {
                    self.session = Session::new(self.permit.clone(), self.limits.clone());
                }
                Ok(()) if !is_over => {}
                last => return last,
            }
        }
    }

    /// Takes out the events that it has written.
    async fn insert(&self, events: &mut Vec<Event>, origin: &Origin) -> Result<(), Fault> {
        let (mut written, mut result) = (0, Ok(()));
        for chunk in events.chunks(ROWS_AT_ONCE) {
            let rows = vec!["(?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"; chunk.len()].join(", ");
            let values = chunk.iter().flat_map(|event| row(&Entry::new(event, origin))).collect();
            let statement = format!("INSERT INTO sysssislog ({COLUMNS}) VALUES {rows}");
            result = self.session.execute(statement, values).await.map(drop);
            if result.is_err() {
                break;
            }
            written += chunk.len();
        }
        events.drain(..written);
        result
    }
}

fn row(entry: &Entry<'_>) -> [Value; 10] {
    let time = Value::DateTime(DateTime { wall: local_time(entry.time), offset: None });
    let id = |guid: &str| Value::from(guid.trim_matches(['{', '}']));
    [
        fitted(&entry.event, 128),
        fitted(&entry.origin.computer, 128),
        fitted(&entry.origin.operator, 128),
        fitted(entry.source, 1024),
        id(&entry.source_id()),
        id(&entry.origin.execution_id),
        time.clone(),
        time,
        Value::Int32(entry.code),
        fitted(&entry.text(), 2048),
    ]
}

/// SSIS's own table has these widths, in UTF-16 units, and PostgreSQL's text cannot hold NUL.
fn fitted(text: &str, width: usize) -> Value {
    let mut units = 0;
    let within = text.chars().take_while(|c| {
        units += c.len_utf16();
        units <= width
    });
    Value::from(&*within.map(|c| if c == '\0' { char::REPLACEMENT_CHARACTER } else { c }).collect::<String>())
}

fn definition(permit: &DatabasePermit) -> String {
    let [id, text, guid, time, bytes] = match permit {
        DatabasePermit::Sqlite { .. } => ["integer", "text", "text", "datetime", "blob"],
        DatabasePermit::Server(server) if server.endpoint().scheme == Scheme::Postgres => {
            ["bigint GENERATED ALWAYS AS IDENTITY", "text", "uuid", "timestamp", "bytea"]
        }
        DatabasePermit::Server(_) => ["bigint IDENTITY", "nvarchar(2048)", "uniqueidentifier", "datetime2", "image"],
    };
    format!(
        "CREATE TABLE sysssislog (id {id} PRIMARY KEY, event {text}, computer {text}, operator {text}, \
         source {text}, sourceid {guid}, executionid {guid}, starttime {time}, endtime {time}, datacode integer, \
         databytes {bytes}, message {text})"
    )
}
