//! `stop_when` on a control table.

use stepwell_access::DatabasePermit;
use stepwell_access::sql::{Cell, Session};
use stepwell_engine::Attempt;
use stepwell_model::plan::ControlQuery;
use stepwell_model::{Failure, Fault};

use crate::Host;

const SQLITE_BUSY: i32 = 5;

impl Host {
    /// Asks on a session of its own even beneath a `transaction`, whose connection the step may be keeping busy.
    pub(crate) async fn poll_control_table(&self, query: &ControlQuery, attempt: &Attempt) -> Result<bool, Failure> {
        let text = attempt.evaluate(&query.sql)?;
        let parameters = query.params.iter().map(|setting| attempt.evaluate(setting)).collect::<Result<_, _>>()?;
        let permitted = self.permit(attempt, [query.connection]).await?;
        let permit = permitted.connections.database(attempt.connection_name(query.connection))?;
        let session = Session::new(permit.clone(), attempt.limits().clone());
        match async { session.query(text, parameters).await?.next().await }.await {
            Ok(batch) => Ok(batch.unwrap_or_default().cells().next().map_or(Ok(false), is_yes)?),
            // The step itself may be what holds the lock.
            Err(fault) if fault.code == SQLITE_BUSY && matches!(permit, DatabasePermit::Sqlite { .. }) => Ok(false),
            Err(fault) => Err(fault.into()),
        }
    }
}

fn is_yes(cell: Cell<'_>) -> Result<bool, Fault> {
    let text = cell.to_value().to_string().trim().to_lowercase();
    match text.as_str() {
        "true" | "t" | "yes" | "y" => Ok(true),
        "false" | "f" | "no" | "n" | "null" | "" => Ok(false),
        number => number.parse().map(|number: f64| number != 0.0).map_err(|_| {
            let shown: String = text.chars().take(60).collect();
            Fault::new(format!("the query gave `{shown}`; it must give true or a number other than 0 to stop the step"))
        }),
    }
}
