//! All that a caller may ask of the server. The JSON routes and the pages call only this, and it checks who asks.

mod caller;
mod events;
mod failure;
mod jobs;
mod launch;
mod projects;
mod readers;
mod request;
mod runs;
mod started;
mod tokens;

use std::sync::Arc;

use stepwell_agent::Agent;
use stepwell_runner::Runner;

pub use caller::{Caller, Role};
pub use events::{EventPage, EventPlace};
pub use failure::Failure;
pub use jobs::StartJob;
pub use launch::{ResumeRun, StartRun, StartedRun, StopRun};

use readers::Readers;
use started::Started;

pub type Answer<T> = Result<T, Failure>;

pub struct App {
    runner: Arc<Runner>,
    agent: Arc<Agent>,
    readers: Readers,
    started: Started,
    announce: Box<dyn Fn(&str) + Send + Sync>,
}

impl App {
    /// `announce` is told who started, stopped or changed what. It may block.
    pub fn new(agent: Arc<Agent>, announce: impl Fn(&str) + Send + Sync + 'static) -> Arc<App> {
        let runner = agent.runner().clone();
        let (readers, announce) = (Readers::new(runner.clone()), Box::new(announce));
        Arc::new(App { runner, agent, readers, started: Started::default(), announce })
    }

    /// Stops every job and run that this server started, and tells whether there was any.
    /// A second stop ends `finally` steps too.
    pub fn stop_all(&self) -> bool {
        self.agent.stop_all() | self.started.stop_all()
    }

    /// Callers can start nothing more, but can still read and stop.
    pub fn close(&self) {
        self.started.close();
    }

    /// Waits until no job or run is going on here.
    pub async fn drained(&self) {
        self.started.ended().await;
        self.agent.jobs_ended().await;
    }

    /// Every role may read.
    async fn read<T: Send + 'static>(
        &self,
        _: &Caller,
        work: impl FnOnce(&Runner) -> Answer<T> + Send + 'static,
    ) -> Answer<T> {
        self.readers.with(work).await
    }

    /// Off the runtime's threads, and to its end even if the caller hangs up.
    async fn change<T: Send + 'static>(
        self: &Arc<Self>,
        caller: &Caller,
        needed: Role,
        work: impl FnOnce(&Arc<App>, &Caller) -> Answer<T> + Send + 'static,
    ) -> Answer<T> {
        caller.require(needed)?;
        let (app, caller) = (self.clone(), caller.clone());
        tokio::task::spawn_blocking(move || work(&app, &caller)).await?
    }

    fn tell(&self, caller: &Caller, deed: std::fmt::Arguments) {
        (self.announce)(&format!("{} {deed}", caller.name));
    }
}
