//! Watching a running step's `stop_when`.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use stepwell_model::plan::{ControlQuery, Expr, StopWhen};
use stepwell_model::{EventKind, Failure, Remark};

use crate::Attempt;
use crate::token::Cause;

const BETWEEN_CHECKS: Duration = Duration::from_millis(100);

/// Never returns: it stops the step, which then ends by itself.
pub(crate) async fn watch(condition: &StopWhen, current: &Mutex<Arc<Attempt>>) -> Infallible {
    let execution = current.lock().execution.clone();
    let watching = async {
        match condition {
            StopWhen::Expression(expr) => until_true(expr, current).await,
            StopWhen::Query(query) => until_told(query, current).await,
        }
    };
    match execution.token.unless(Cause::Stop, watching).await {
        Some(Ok(())) => execution.token.raise(Cause::Stop),
        Some(Err(failure)) => {
            execution.unwatchable.get_or_init(|| failure);
            execution.token.raise(Cause::Stop);
        }
        None => {}
    }
    std::future::pending().await
}

async fn until_true(expr: &Expr, current: &Mutex<Arc<Attempt>>) -> Result<(), Failure> {
    loop {
        tokio::time::sleep(BETWEEN_CHECKS).await;
        if current.lock().scope().test(expr)? {
            return Ok(());
        }
    }
}

/// A query that never worked is a mistake. One that fails later is a hiccup, not worth hours of the step's work.
async fn until_told(query: &ControlQuery, current: &Mutex<Arc<Attempt>>) -> Result<(), Failure> {
    let mut last_worked = None;
    loop {
        let attempt = current.lock().clone();
        let answer = attempt.run().setup.tasks.says_stop(query, &attempt).await;
        let worked = answer.is_ok();
        match (answer, last_worked) {
            (Ok(true), _) => return Ok(()),
            (Err(mut failure), None) => {
                failure.fault.message.insert_str(0, "`stop_when` cannot be checked: ");
                return Err(failure);
            }
            (Err(failure), Some(true)) => {
                let text = attempt.presentable(format!("`stop_when` cannot be checked for now: {failure}"));
                attempt.execution.emit(EventKind::Warning(Remark { text, ..Remark::default() })).await;
            }
            _ => {}
        }
        last_worked = Some(worked);
        tokio::time::sleep(attempt.evaluate(&query.every)?.0.max(BETWEEN_CHECKS / 10)).await;
    }
}
