//! An attempt of a step on one database.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stepwell_access::DatabasePermit;
use stepwell_access::sql::Session;
use stepwell_model::{Diagnostic, Fault, Supplied};
use stepwell_runner::{Rejection, Request};

use super::address::{Address, Granted};
use super::output::{Collector, Delivery};
use super::table::Rows;
use crate::job::Work;
use crate::run::Again;
use crate::work::{Done, Note, Scene, Station};

/// A target with no more rows than this lets the next one start while they wait to be written.
const FEW_BYTES: usize = 64 << 10;

type Failed = (Fault, Again);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Target {
    pub address: Address,
    pub run_as: Option<String>,
    /// The `internal_execution_id` of its rows in the output.
    pub execution_id: String,
    /// Kept when only the output failed, so that a retry does not run the SQL again.
    pub unwritten: Option<Arc<Rows>>,
}

impl Target {
    /// What a package's author is told on writing to a read-only connection. For a target, the grant decides.
    pub const AUTHORS_CURE: &str = "give the connection `write: true`";
    pub const CURE: &str = "a target is written only with --allow-write for its folder, or `write` in the proxy";

    /// `earlier` is the run of the attempt before.
    pub async fn attempt(&self, station: &Station, earlier: Option<u64>, scene: &Scene) -> Result<Done, Rejection> {
        let run_as = self.run_as.as_deref();
        let databases = station.databases(run_as)?;
        let granted = self.address.permit_as_target(&databases.access, run_as);
        let granted = granted.map_err(|refusal| Diagnostic::new(refusal.to_string()))?;
        let mut rows = self.unwritten.clone();
        let outcome = match &station.step().work {
            Work::Sql(sql) => {
                let output = databases.collector.as_ref();
                scene.unless_stopped(Box::pin(self.sql(sql, &granted, station, output, &mut rows, scene))).await
            }
            Work::Package(call) => match scene.unless_stopped(connect(&granted)).await {
                Some(Ok(probe)) => {
                    drop(probe);
                    let write = !matches!(&granted.permit, DatabasePermit::Sqlite { folder, .. } if !folder.writable());
                    let supplied = Supplied::target(write);
                    let mut request = call.request(&station.values(Some(&self.address.written)));
                    request.connections.push((supplied.name.clone(), self.address.request("", write).target()));
                    let request = Request { supplied: Some(supplied), ..request };
                    return Ok(match Box::pin(station.run_package(call, request, run_as, earlier, scene)).await? {
                        Done::RunFailed { .. } => Done::RunFailed { on_read_only_target: !write },
                        done => done,
                    });
                }
                unreached => unreached.map(|failed| failed.map(|_| String::new())),
            },
        };
        Ok(match outcome {
            Some(Ok(message)) => Done::Success(message),
            Some(Err((fault, again))) => {
                let fault = Fault { message: fault.message.replace(Self::AUTHORS_CURE, Self::CURE), ..fault };
                databases.failed((fault, again), rows)
            }
            None => rows.map_or(Done::Stopped, Done::StoppedWith),
        })
    }

    /// Leaves in `read` the rows that are to be written.
    async fn sql(
        &self,
        sql: &str,
        granted: &Granted,
        station: &Station,
        output: Option<&Collector>,
        read: &mut Option<Arc<Rows>>,
        scene: &Scene,
    ) -> Result<String, Failed> {
        let if_asked = |fault| (fault, Again::IfAsked);
        let hold = scene.hold.clone();
        let is_repeated = read.is_some() || hold.as_ref().is_some_and(|hold| hold.claim.turn > 1);
        let rows = match read.clone() {
            Some(rows) => rows,
            None => {
                let session = connect(granted).await?;
                let request = station.values(Some(&self.address.written)).bind(sql, &granted.permit);
                let (rows, outcome) = match output {
                    Some(_) => {
                        let cursor = session.open(request).await.map_err(if_asked)?;
                        let rows = Rows::read(cursor, &granted.limits).await.map_err(if_asked)?;
                        let outcome = rows.outcome.clone();
                        (Some(rows).filter(|rows| !rows.columns.is_empty()), outcome)
                    }
                    None => (None, session.run(request).await.map_err(if_asked)?),
                };
                if outcome.uncommitted {
                    return Err((Fault::new("the SQL left a transaction open, so it was rolled back"), Again::Never));
                }
                let Some(rows) = rows else { return Ok(format!("rows changed: {}", outcome.changed)) };
                read.insert(Arc::new(rows)).clone()
            }
        };
        if rows.bytes <= FEW_BYTES {
            scene.note(Note::Unburdened).await;
        }
        let count = rows.values.len() / rows.columns.len();
        if let Some(collector) = output {
            let (target, execution_id) = (self.address.written.clone(), self.execution_id.clone());
            collector.deliver(Delivery { target, execution_id, rows, is_repeated, hold }).await?;
        }
        Ok(format!("rows: {count}"))
    }
}

/// Logs in before anything else is sent, so that a failure to connect is known for one.
pub(super) async fn log_in(Granted { permit, limits }: &Granted) -> Result<Session, Failed> {
    let session = Session::new(permit.clone(), limits.clone());
    if matches!(permit, DatabasePermit::Server(_)) {
        session.execute("SELECT 1", Vec::new()).await.map_err(|fault| (fault, Again::Always))?;
    }
    Ok(session)
}

/// Unlike an output, a target is never created.
async fn connect(granted: &Granted) -> Result<Session, Failed> {
    if let DatabasePermit::Sqlite { folder, file } = &granted.permit
        && let path = folder.host_path().join(file)
        && !path.exists()
    {
        return Err((Fault::new(format!("{} does not exist", path.display())), Again::IfAsked));
    }
    log_in(granted).await
}
