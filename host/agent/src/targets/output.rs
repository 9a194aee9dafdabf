//! Where the targets' rows go. One session writes them all, and whatever is waiting shares a commit.

use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use stepwell_access::sql::Session;
use stepwell_access::{Access, Refusal};
use stepwell_model::{Diagnostic, Fault, Source};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

use super::address::{Address, Granted};
use super::table::{Rows, Table};
use super::target::log_in;
use crate::job::{Checked, Text};
use crate::run::Again;
use crate::work::Hold;

const MOST_IN_A_COMMIT: usize = 1000;

type Written = Result<(), (Fault, Again)>;
type Waiting = (Delivery, oneshot::Sender<Written>);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Output")]
pub(crate) struct OutputEntry {
    database: Text,
    table: Text,
    run_as: Option<String>,
}

pub(crate) struct Output {
    address: Address,
    table: String,
    pub run_as: Option<String>,
}

pub(super) struct Delivery {
    pub target: String,
    pub execution_id: String,
    pub rows: Arc<Rows>,
    /// An earlier commit of them may have got through, though its answer did not.
    pub is_repeated: bool,
    /// On a worker. Once it has lapsed, another may write the same rows.
    pub hold: Option<Arc<Hold>>,
}

pub(crate) struct Collector {
    deliveries: mpsc::UnboundedSender<Waiting>,
    /// Dropping it ends the writer, and rolls back what that has not committed.
    _writer: JoinSet<()>,
}

struct Writer {
    granted: Granted,
    table: String,
    /// Gone after any failure.
    open: Option<(Session, Table)>,
}

impl Output {
    pub fn check(entry: OutputEntry, source: &Source, base: &Path) -> Checked<Self> {
        let address = Address::check(&entry.database, source, base)?;
        if address.pattern().is_some() {
            return Err(source.error(&entry.database, "the output is one database, not a pattern"));
        }
        if entry.table.trim().is_empty() {
            return Err(source.error(&entry.table, "the output's table needs a name"));
        }
        Ok(Self { address, table: entry.table.value, run_as: entry.run_as })
    }

    /// `run_as` is the step's.
    pub fn permit(&self, access: &Access, run_as: Option<&str>) -> Result<Granted, Refusal> {
        self.address.permit(access, self.run_as.as_deref().or(run_as), "output", true)
    }
}

impl Collector {
    pub fn start(output: &Output, access: &Access, run_as: Option<&str>) -> Checked<Self> {
        let granted = output.permit(access, run_as).map_err(|refusal| Diagnostic::new(refusal.to_string()))?;
        let writer = Writer { table: output.table.clone(), granted, open: None };
        let ((deliveries, waiting), mut tasks) = (mpsc::unbounded_channel(), JoinSet::new());
        tasks.spawn(writer.serve(waiting));
        Ok(Self { deliveries, _writer: tasks })
    }

    /// Returns once the rows are committed.
    pub(super) async fn deliver(&self, delivery: Delivery) -> Written {
        let (answer, written) = oneshot::channel();
        let _ = self.deliveries.send((delivery, answer));
        written.await.unwrap_or_else(|_| Err((Fault::new("the output is closed"), Again::Never)))
    }
}

impl Writer {
    async fn serve(mut self, mut deliveries: mpsc::UnboundedReceiver<Waiting>) {
        let mut waiting = Vec::new();
        while deliveries.recv_many(&mut waiting, MOST_IN_A_COMMIT).await > 0 {
            // A target that has given up gets no rows into the table.
            let (group, answers): (Vec<_>, Vec<_>) =
                waiting.drain(..).filter(|(_, answer)| !answer.is_closed()).unzip();
            let together = self.write(&group, false).await;
            for (delivery, answer) in group.iter().zip(answers) {
                // The rows of one target must not fail the others.
                let alone = group.len() > 1 && matches!(together, Err((_, Again::IfAsked))) && !answer.is_closed();
                let written =
                    if alone { self.write(std::slice::from_ref(delivery), true).await } else { together.clone() };
                let _ = answer.send(written);
            }
        }
    }

    async fn write(&mut self, group: &[Delivery], is_repeated: bool) -> Written {
        let Some(first) = group.first() else { return Ok(()) };
        let failed =
            |fault: Fault| (Fault { message: format!("cannot write the output: {fault}"), ..fault }, Again::IfAsked);
        let (session, table) = match self.open.take() {
            Some(open) => open,
            None => {
                let session = log_in(&self.granted).await?;
                let table =
                    Table::open(&session, &self.granted.permit, &self.table, &first.rows).await.map_err(failed)?;
                (session, table)
            }
        };
        session.begin().await.map_err(failed)?;
        for delivery in group {
            if is_repeated || delivery.is_repeated {
                table.forget(&session, &delivery.execution_id).await.map_err(failed)?;
            }
        }
        table.insert(&session, group).await.map_err(failed)?;
        if group.iter().filter_map(|delivery| delivery.hold.as_ref()).any(|hold| !hold.is_firm()) {
            return Err((Fault::new("the worker was out of touch with the catalog"), Again::Always));
        }
        session.commit().await.map_err(failed)?;
        self.open = Some((session, table));
        Ok(())
    }
}
