//! A step's attempts on one database.

use std::sync::Arc;

use stepwell_access::DatabasePermit;
use stepwell_access::sql::Session;
use stepwell_model::{Diagnostic, Fault, Supplied};
use stepwell_runner::{Rejection, Request};

use super::FanOut;
use super::address::{Address, Granted};
use super::group::Member;
use super::output::Delivery;
use super::table::Rows;
use crate::job::Work;
use crate::run::{Again, Attempted, Ending, PackageWork, Turn};

/// A target with no more rows than this lets the next one start while they wait to be written.
const FEW_BYTES: usize = 64 << 10;

/// What a package's author is told on writing to a read-only connection. For a target, the grant decides.
const AUTHORS_CURE: &str = "give the connection `write: true`";
const TARGETS_CURE: &str = "a target is written only with --allow-write for its folder, or `write` in the proxy";

type Failed = (Fault, Again);

pub(super) struct Target<'a> {
    fan: &'a FanOut<'a>,
    run_as: Option<&'a str>,
    address: &'a Address,
    package: PackageWork,
    /// Kept when only the output failed, so that a retry does not run the SQL again.
    unwritten: Option<Arc<Rows>>,
}

impl<'a> Target<'a> {
    pub fn new(fan: &'a FanOut<'a>, member: &'a Member, address: &'a Address) -> Self {
        let run_as = member.run_as.as_deref().or(fan.run_as());
        Self { fan, run_as, address, package: PackageWork::default(), unwritten: None }
    }

    async fn sql(&mut self, sql: &str, granted: &Granted, turn: &mut Turn<'_>) -> Result<String, Failed> {
        let if_asked = |fault| (fault, Again::IfAsked);
        let is_repeated = self.unwritten.is_some();
        let rows = match self.unwritten.clone() {
            Some(rows) => rows,
            None => {
                let session = connect(granted).await?;
                let values = self.fan.execution.values(self.fan.position, Some(&self.address.written));
                let request = values.bind(sql, &granted.permit);
                let (rows, outcome) = match self.fan.collector {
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
                self.unwritten.insert(Arc::new(rows)).clone()
            }
        };
        if rows.bytes <= FEW_BYTES {
            turn.slot = None;
        }
        let count = rows.values.len() / rows.columns.len();
        if let (Some(collector), Some(target)) = (&self.fan.collector, &turn.record.target) {
            collector.deliver(Delivery { target: target.clone(), rows, is_repeated }).await?;
        }
        Ok(format!("rows: {count}"))
    }
}

impl Attempted for Target<'_> {
    async fn attempt(&mut self, turn: &mut Turn<'_>) -> Result<Ending, Rejection> {
        let (fan, halt) = (self.fan, turn.halt.clone());
        let granted = self.address.permit_as_target(&fan.access, self.run_as);
        let granted = granted.map_err(|refusal| Diagnostic::new(refusal.to_string()))?;
        let outcome = match &fan.step.work {
            Work::Sql(sql) => halt.race(Box::pin(self.sql(sql, &granted, turn))).await,
            Work::Package(call) => match halt.race(connect(&granted)).await {
                Ok(Ok(probe)) => {
                    drop(probe);
                    let write = !matches!(&granted.permit, DatabasePermit::Sqlite { folder, .. } if !folder.writable());
                    let supplied = Supplied::target(write);
                    let mut request = call.request(&fan.execution.values(fan.position, Some(&self.address.written)));
                    request.connections.push((supplied.name.clone(), self.address.request("", write).target()));
                    let request =
                        Request { supplied: Some(supplied), grants: fan.grants.running_as(self.run_as)?, ..request };
                    let mut ending = Box::pin(self.package.run(fan.execution, fan.step, call, request, turn)).await?;
                    if !write && ending.message.contains(AUTHORS_CURE) {
                        ending.message = format!("{}; {TARGETS_CURE}", ending.message);
                    }
                    return Ok(ending);
                }
                unreached => unreached.map(|failed| failed.map(|_| String::new())),
            },
        };
        Ok(match outcome {
            Ok(Ok(message)) => Ending::success(message),
            Ok(Err((fault, again))) => {
                fan.failed(Fault { message: fault.message.replace(AUTHORS_CURE, TARGETS_CURE), ..fault }, again).await
            }
            Err(halted) => halted,
        })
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
