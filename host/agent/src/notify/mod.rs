//! Telling operators. A notification is recorded first and sent after, so one that fails can be retried by any server.

mod alert;
mod notice;
mod operator;

use std::collections::BTreeSet;
use std::sync::Arc;

use stepwell_catalog::{JobRun, JobStatus, Kind, Notification};
use stepwell_runner::Rejection;

pub(crate) use alert::Alert;
pub(crate) use operator::Operator;

use crate::agent::{Agent, Report, explain};
use crate::job::Job;
use notice::Notice;

impl Agent {
    /// An operator is told once, however many of the job's rules name it.
    pub(crate) async fn notify(self: &Arc<Self>, job: &Job, run: &JobRun) {
        let rules = job.notify.iter().filter(|rule| rule.when.holds(run.status));
        let operators: BTreeSet<&str> = rules.map(|rule| rule.operator.as_str()).collect();
        for operator in operators {
            self.tell(operator, &Notice::of_job(run)).await;
        }
    }

    async fn tell(self: &Arc<Self>, name: &str, notice: &Notice) {
        let Some(operator) = self.tolerate(self.operator(name)).await else { return };
        let content = serde_json::to_string(notice).expect("a notice has only text keys");
        for channel in operator.channels() {
            let added = self.catalog.add_notification(&self.presence, notice.job_run, name, channel, &content);
            if let Some(notification) = self.tolerate(added).await {
                self.deliver(notification);
            }
        }
    }

    pub(crate) fn deliver(self: &Arc<Self>, mut notification: Notification) {
        self.undelivered.send_modify(|count| *count += 1);
        let agent = self.clone();
        tokio::spawn(async move {
            while notification.status.is_open() {
                notification.attempts += 1;
                // Read each time, so that a mended address takes effect at the next attempt.
                let (sent, wait) = match agent.operator(&notification.operator) {
                    Ok(operator) => {
                        let sent = operator.send(&agent.runner, &notification).await;
                        (sent, operator.retry.backoff.wait_after(notification.attempts))
                    }
                    Err(error) => (Err(explain(error)), None),
                };
                (notification.status, notification.message) = match (sent, wait) {
                    (Ok(()), _) => (JobStatus::Success, String::new()),
                    (Err(cause), Some(_)) => (JobStatus::WaitingForRetry, cause),
                    (Err(cause), None) => (JobStatus::Failure, cause),
                };
                agent.tolerate(agent.catalog.record_notification(&notification)).await;
                agent.report(Report::Notification(notification.clone())).await;
                if let Some(wait) = wait.filter(|_| notification.status.is_open()) {
                    tokio::time::sleep(wait).await;
                }
            }
            agent.undelivered.send_modify(|count| *count -= 1);
        });
    }

    fn operator(&self, name: &str) -> Result<Operator, Rejection> {
        Ok(Operator::parse(&self.runner.stored(Kind::Operator, name)?.source)?)
    }
}
