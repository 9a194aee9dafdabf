//! The kinds of task: joins the engine, the sandbox and access.

mod built_in;
mod code;
mod file;
mod flow;
mod line_protocol;
mod mail;
mod permits;
mod script;
mod sql;

use std::sync::Arc;

use stepwell_access::Access;
use stepwell_engine::{Attempt, Tasks, Transaction};
use stepwell_model::plan::{ConnectionId, ControlQuery, Task};
use stepwell_model::{BoxFuture, Failure, Limits, Reason, TaskResult};

pub use code::{Library, Pins};

/// Runs the tasks of one plan under one set of grants.
pub struct Host {
    access: Arc<Access>,
    library: Arc<Library>,
}

impl Host {
    pub fn new(access: Arc<Access>, library: Arc<Library>) -> Self {
        Self { access, library }
    }
}

impl Tasks for Host {
    fn run<'a>(&'a self, task: &'a Task, attempt: &'a Arc<Attempt>) -> BoxFuture<'a, TaskResult> {
        match task {
            Task::Script(script) => Box::pin(self.script(script, attempt)),
            Task::Sql(sql) => Box::pin(self.sql(sql, attempt)),
            Task::Flow(flow) => Box::pin(self.flow(flow, attempt)),
            Task::File(file) => Box::pin(self.file(file, attempt)),
            Task::Mail(mail) => Box::pin(self.mail(mail, attempt)),
            Task::Port(work) => Box::pin(async move { Err(Failure::new(Reason::Exception, work.clone())) }),
        }
    }

    fn files<'a>(&'a self, pattern: &'a str, attempt: &'a Attempt) -> BoxFuture<'a, Result<Vec<String>, Failure>> {
        Box::pin(self.matching_files(pattern, attempt))
    }

    fn says_stop<'a>(&'a self, query: &'a ControlQuery, attempt: &'a Attempt) -> BoxFuture<'a, Result<bool, Failure>> {
        Box::pin(self.poll_control_table(query, attempt))
    }

    fn begin<'a>(
        &'a self,
        connection: ConnectionId,
        attempt: &'a Attempt,
    ) -> BoxFuture<'a, Result<Arc<dyn Transaction>, Failure>> {
        Box::pin(self.begin_transaction(connection, attempt))
    }

    fn limits(&self, run_as: Option<&str>) -> Result<Arc<Limits>, Failure> {
        Ok(self.access.proxy(run_as)?.limits().clone())
    }
}
