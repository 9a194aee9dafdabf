//! The `sql` step, transactions and control tables.

mod control;
mod results;
mod transaction;

use stepwell_access::sql::{Outcome, Parameter, Request};
use stepwell_engine::Attempt;
use stepwell_expr::Value;
use stepwell_model::plan::{SqlInto, SqlParameter, SqlTask, VariableId};
use stepwell_model::{Completion, Failure, Fault, Message, Remark, TaskContext, TaskResult};

use crate::Host;

impl Host {
    /// The execution value is the number of rows changed, or with `into` the number read.
    pub(crate) async fn sql(&self, task: &SqlTask, attempt: &Attempt) -> TaskResult {
        let (request, outputs) = request(task, attempt)?;
        let permitted = self.permit(attempt, [task.connection]).await?;
        let mut sessions = permitted.sessions();
        let session =
            sessions.get(attempt.connection_name(task.connection), &permitted.connections, attempt.limits())?;
        let (mut writes, count, outcome) = match &task.into {
            None => {
                let outcome = session.run(request).await?;
                (Vec::new(), outcome.changed, outcome)
            }
            Some(SqlInto::Row(targets)) => {
                let mut cursor = session.open(request).await?;
                let writes = results::first_row(&mut cursor, targets).await?;
                let outcome = if cursor.has_run() { cursor.finish().await? } else { Outcome::default() };
                (writes, 1, outcome)
            }
            Some(SqlInto::Rows(target)) => {
                let mut cursor = session.open(request).await?;
                let (rows, count) = results::all_rows(&mut cursor, attempt.limits().variable).await?;
                (vec![(*target, rows)], count, cursor.finish().await?)
            }
        };
        // A handler of `variable_changed` may want the database, and must not find it locked.
        drop(sessions);
        if outcome.uncommitted {
            let text = "the SQL began a transaction and did not commit it, so it is rolled back; \
                        for one that spans steps, give their container `transaction`";
            attempt.fire(Message::Warning(Remark { text: text.into(), ..Remark::default() })).await;
        }
        if outcome.outputs.len() != outputs.len() {
            return Err(Fault::new("the SQL ended without giving its `out` parameters a value").into());
        }
        writes.extend(outputs.into_iter().zip(outcome.outputs));
        for (variable, value) in writes {
            attempt.write(variable, value).await?;
        }
        Ok(Completion { execution_value: Some(Value::Int64(count.cast_signed())), ..Completion::default() })
    }
}

/// Also gives the variables that receive the output parameters.
fn request(task: &SqlTask, attempt: &Attempt) -> Result<(Request, Vec<VariableId>), Failure> {
    let (mut parameters, mut outputs) = (Vec::new(), Vec::new());
    for parameter in &task.params {
        parameters.push(match parameter {
            SqlParameter::In(setting) => Parameter::In(attempt.evaluate(setting)?),
            SqlParameter::Out(variable) => {
                outputs.push(*variable);
                Parameter::Out(attempt.declaration(*variable).value_type)
            }
        });
    }
    Ok((Request { text: attempt.evaluate(&task.sql)?, parameters, go_lines: true, ..Request::default() }, outputs))
}
