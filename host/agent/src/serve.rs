//! The server's loop: fire what is due, take over what others left, and sleep.

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use stepwell_catalog::JobStatus;
use stepwell_runner::Rejection;

use crate::agent::{Agent, Report, explain};
use crate::job::Job;
use crate::timetable::Timetable;

/// The longest sleep: how soon a change by another process, or of the clock, is noticed.
const LOOK_EVERY: Duration = Duration::from_millis(500);
const AFTER_AN_ERROR: Duration = Duration::from_secs(5);
/// A firing that a running server comes to later than this, as after a suspension, is missed.
const MOST_LATE: SignedDuration = SignedDuration::from_secs(60);
/// A server that starts does not take for missed what another is just about to fire.
const BEFORE_START: SignedDuration = SignedDuration::from_secs(1);

pub struct Server {
    agent: Arc<Agent>,
    timetable: Timetable,
    since: Timestamp,
}

impl Server {
    /// Reads the jobs, marks what a dead process left running, and starts the jobs that fire at start-up.
    pub async fn start(agent: Arc<Agent>) -> Result<Server, Rejection> {
        let now = Timestamp::now();
        let mut server = Server { agent, timetable: Timetable::default(), since: now - BEFORE_START };
        server.refresh().await?;
        server.adopt().await?;
        if server.agent.presence.is_first_server {
            for name in server.timetable.at_start_up(now) {
                server.agent.tolerate(server.agent.start(&name, None, "start-up")).await;
            }
        }
        Ok(server)
    }

    /// Fires schedules until `stop` resolves. Jobs that are running then go on.
    pub async fn serve_until(mut self, stop: impl Future<Output = ()>) {
        let mut stop = std::pin::pin!(stop);
        loop {
            let round = self.round().await;
            let until_next = self.timetable.next().map(|next| next.duration_since(Timestamp::now()));
            let sleep = match self.agent.tolerate(round).await {
                Some(()) => until_next.map_or(LOOK_EVERY, |wait| wait.try_into().unwrap_or_default()).min(LOOK_EVERY),
                None => AFTER_AN_ERROR,
            };
            if tokio::time::timeout(sleep, &mut stop).await.is_ok() {
                return;
            }
        }
    }

    async fn round(&mut self) -> Result<(), Rejection> {
        self.refresh().await?;
        self.adopt().await?;
        let (agent, now) = (&self.agent, Timestamp::now());
        let firings = self.timetable.due(now, self.since.max(now - MOST_LATE));
        if firings.is_empty() {
            return Ok(());
        }
        for (firing, fired) in firings.iter().zip(agent.catalog.fire(&firings, &agent.presence)?) {
            let job = self.timetable.settle(&firing.job.name, fired.job);
            for run in fired.runs {
                match job.clone().filter(|_| run.status == JobStatus::Running) {
                    Some(job) => drop(agent.launch(job, run)),
                    None => agent.report(Report::JobRun(run)).await,
                }
            }
        }
        Ok(())
    }

    async fn refresh(&mut self) -> Result<(), Rejection> {
        for warning in self.timetable.refresh(&self.agent.runner)? {
            self.agent.report(Report::Warning(warning)).await;
        }
        Ok(())
    }

    async fn adopt(&self) -> Result<(), Rejection> {
        let agent = &self.agent;
        for run in agent.catalog.adopt_job_runs(&agent.presence)? {
            let job = run.version.map(|version| Job::stored(&agent.runner, &run.job, Some(version)));
            match (run.status, job) {
                (JobStatus::Running, Some(Ok((job, _)))) => drop(agent.launch(Arc::new(job), run)),
                (JobStatus::Running, Some(Err(error))) => {
                    agent.close(None, run, JobStatus::Failure, explain(error)).await;
                }
                (_, job) => {
                    if let Some(Ok((job, _))) = job {
                        agent.notify(&job, &run).await;
                    }
                    agent.report(Report::JobRun(run)).await;
                }
            }
        }
        agent.catalog.adopt_notifications(&agent.presence)?.into_iter().for_each(|left| agent.deliver(left));
        Ok(())
    }
}
