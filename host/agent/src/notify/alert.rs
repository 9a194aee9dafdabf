//! Alerts: what to do when a job meets an error with some code or text.

use std::time::Duration;

use serde::Deserialize;
use stepwell_catalog::Kind;
use stepwell_model::units::Period;
use stepwell_model::{Diagnostic, Many, Node, Source};
use stepwell_runner::Rejection;

use super::Notice;
use crate::agent::{Agent, queue};
use crate::job::{Checked, text};
use crate::run::Execution;

const USUAL_DELAY: Period = Period::seconds(60);

pub(crate) struct Alert {
    pub name: Option<String>,
    pub notify: Vec<String>,
    pub start: Option<String>,
    enabled: bool,
    code: Option<i32>,
    /// In lower case.
    text: Option<String>,
    job: Option<String>,
    delay: Duration,
    message: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    name: Option<String>,
    #[serde(rename = "description")]
    _description: Option<String>,
    enabled: Option<bool>,
    code: Option<i32>,
    text: Option<String>,
    job: Option<String>,
    notify: Option<Many<Node>>,
    start: Option<String>,
    delay: Option<Period>,
    message: Option<String>,
}

impl Alert {
    pub fn parse(source: &Source) -> Checked<Self> {
        let document: Document = source.parse()?;
        let notify = document.notify.iter().flat_map(|list| &list.0).map(|node| Ok(text(node, source)?.value));
        let notify: Vec<String> = notify.collect::<Checked<_>>()?;
        if document.code.is_none() && document.text.is_none() {
            return Err(source.error(0..0, "an alert needs a `code` or a `text` to look for in errors"));
        }
        if notify.is_empty() && document.start.is_none() {
            return Err(source.error(0..0, "an alert needs operators to `notify`, or a job to `start`"));
        }
        let Document { name, start, code, job, message, .. } = document;
        let (enabled, delay) = (document.enabled != Some(false), document.delay.unwrap_or(USUAL_DELAY).0);
        Ok(Self {
            name,
            notify,
            start,
            enabled,
            code,
            text: document.text.map(|t| t.to_lowercase()),
            job,
            delay,
            message,
        })
    }

    fn matches(&self, job: &str, code: i32, text: &str) -> bool {
        self.enabled
            && self.code.is_none_or(|own| own == code)
            && self.job.as_ref().is_none_or(|own| own == job)
            && self.text.as_ref().is_none_or(|own| text.to_lowercase().contains(own))
    }
}

impl Execution {
    /// `text` is masked already.
    pub(crate) async fn raise(&self, step: &str, code: i32, text: &str) {
        let agent = &self.agent;
        let alerts =
            self.alerts.get_or_init(|| async { agent.tolerate(alerts(agent)).await.unwrap_or_default() }).await;
        for (name, alert) in alerts {
            if !alert.matches(&self.job.name, code, text)
                || agent.tolerate(agent.catalog.claim_alert(name, alert.delay)).await != Some(true)
            {
                continue;
            }
            let notice = Notice {
                text: format!("Alert {name} in job {}", self.job.name),
                error: Some(format!("{step}: {text}")),
                alert: Some(name.clone()),
                code: Some(code),
                message: alert.message.clone(),
                ..Notice::of_job(&self.run)
            };
            for operator in &alert.notify {
                agent.tell(operator, &notice).await;
            }
            if let Some(job) = &alert.start {
                // A server starts it, with the server's grants and not those of the job that failed.
                agent.tolerate(queue(&agent.runner, job, None, &format!("alert {name}"))).await;
            }
        }
    }
}

fn alerts(agent: &Agent) -> Result<Vec<(String, Alert)>, Rejection> {
    let read = |name: String| {
        let alert =
            Alert::parse(&agent.runner.stored(Kind::Alert, &name)?.source).map_err(Diagnostic::without_excerpt)?;
        Ok((name, alert))
    };
    agent.catalog.definitions(Kind::Alert)?.into_iter().map(|revision| read(revision.name)).collect()
}
