//! From the settings of the `file` and `mail` steps, and of `foreach` over files, to their work.

use stepwell_access::Mail;
use stepwell_engine::Attempt;
use stepwell_expr::Value;
use stepwell_model::plan::{ConnectionId, FileTask, MailTask, Setting};
use stepwell_model::{Completion, Failure, TaskResult};

use crate::Host;
use crate::file::{FileJob, Work};
use crate::mail::MailJob;
use crate::permits::noting_refusal;

fn folders<'a>(attempt: &Attempt, paths: impl IntoIterator<Item = &'a String>) -> Result<Vec<ConnectionId>, Failure> {
    paths.into_iter().map(|path| attempt.folder_of(path)).collect()
}

impl Host {
    pub(crate) async fn file(&self, task: &FileTask, attempt: &Attempt) -> TaskResult {
        let job = FileJob {
            action: task.action,
            path: attempt.evaluate(&task.path)?,
            to: attempt.evaluate_optional(&task.to)?,
            overwrite: attempt.evaluate(&task.overwrite)?,
        };
        let permitted = self.permit(attempt, folders(attempt, [&job.path].into_iter().chain(&job.to))?).await?;
        let count = noting_refusal(attempt, job.run(permitted.connections, attempt.limits().clone()).await).await?;
        Ok(Completion { execution_value: Some(Value::Int64(count.cast_signed())), ..Completion::default() })
    }

    pub(crate) async fn mail(&self, task: &MailTask, attempt: &Attempt) -> TaskResult {
        let each =
            |list: &[Setting<String>]| list.iter().map(|one| attempt.evaluate(one)).collect::<Result<Vec<_>, _>>();
        let mail = Mail {
            from: attempt.evaluate(&task.from)?,
            to: each(&task.to)?,
            cc: each(&task.cc)?,
            subject: attempt.evaluate(&task.subject)?,
            body: attempt.evaluate(&task.body)?,
            attachments: Vec::new(),
        };
        let job =
            MailJob { connection: attempt.connection_name(task.connection).into(), mail, attach: each(&task.attach)? };
        let permitted =
            self.permit(attempt, folders(attempt, &job.attach)?.into_iter().chain([task.connection])).await?;
        noting_refusal(attempt, job.run(permitted.connections, attempt.limits().clone()).await).await?;
        Ok(Completion::default())
    }

    pub(crate) async fn matching_files(&self, pattern: &str, attempt: &Attempt) -> Result<Vec<String>, Failure> {
        let connections = self.permit(attempt, [attempt.folder_of(pattern)?]).await?.connections;
        let pattern = pattern.to_owned();
        let listing = Work::run(attempt.limits().clone(), move |work| connections.glob(&pattern, work.limits.listing));
        noting_refusal(attempt, listing.await).await
    }
}
