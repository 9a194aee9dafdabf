//! A step that runs on each database of a group, by itself.

mod address;
mod group;
mod listing;
mod output;
mod table;
mod target;

use std::collections::{BTreeSet, HashMap, HashSet};

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use parking_lot::Mutex;
use stepwell_catalog::{AttemptTarget, JobStatus};
use stepwell_model::{Diagnostic, Fault};
use stepwell_runner::Rejection;
use tokio::sync::Semaphore;

pub(crate) use address::Address;
pub(crate) use group::{Group, GroupEntry};
pub(crate) use listing::list;
pub(crate) use output::{Collector, Output, OutputEntry};
pub(crate) use table::Rows;
pub(crate) use target::Target;

use crate::agent::Report;
use crate::job::Step;
use crate::run::{Again, Ending, Execution, Halt, Venue};
use crate::work::Task;
use group::Member;

/// Each proxy that the step names.
pub(crate) fn proxies<'a>(step: &'a Step, group: &'a Group) -> Vec<&'a str> {
    let of_output = step.output.iter().filter_map(|output| output.run_as.as_deref());
    let of_members = group.include.iter().filter_map(|member| member.run_as.as_deref());
    step.run_as.iter().map(|name| name.as_str()).chain(of_output).chain(of_members).collect()
}

struct FanOut<'a> {
    execution: &'a Execution,
    step: &'a Step,
    position: usize,
    halt: &'a Halt,
    group: &'a Group,
    venue: Venue,
    /// `max_parallelism`, for each server and each pattern.
    gates: HashMap<String, Semaphore>,
    /// A database that is reached twice runs once.
    seen: Mutex<HashSet<String>>,
    /// The members of `exclude` that have matched nothing so far, as they are written.
    idle_exclusions: Mutex<BTreeSet<String>>,
    endings: Mutex<Vec<(String, Ending)>>,
}

impl Execution {
    pub(crate) async fn fan_out(&self, position: usize, venue: Venue, halt: &Halt) -> Ending {
        let step = &self.job.steps[position];
        let mut record = self.new_attempt(step, None);
        record.status = JobStatus::Running;
        self.record(&mut record).await;
        let ending = match self.on_each_target(position, venue, halt).await {
            Ok(ending) => ending,
            Err(rejection) => {
                let ending = Ending::rejected(rejection);
                self.raise(&step.name, Fault::GENERAL, &ending.message).await;
                ending
            }
        };
        self.end(&mut record, ending).await
    }

    async fn on_each_target(&self, position: usize, mut venue: Venue, halt: &Halt) -> Result<Ending, Rejection> {
        let (step, runner) = (&self.job.steps[position], &self.agent.runner);
        let group =
            step.targets.as_ref().map(|targets| self.job.group(targets, runner)).transpose()?.unwrap_or_default();
        if let Venue::Here(shared) = &mut venue {
            let station = self.station(position)?;
            station.databases(proxies(step, &group))?;
            *shared = Some(Box::new(station));
        }
        let gates = group.include.iter().map(|member| (member.address.gate(), Semaphore::new(step.max_parallelism)));
        let (gates, seen, endings) = (gates.collect(), Mutex::default(), Mutex::default());
        let fan = FanOut {
            execution: self,
            step,
            position,
            halt,
            group: &group,
            venue,
            gates,
            seen,
            idle_exclusions: Mutex::new(group.exclude.iter().map(|member| member.address.written.clone()).collect()),
            endings,
        };
        // Databases that are named come first, so that their own `run_as` beats that of a server or a pattern.
        let mut members = FuturesUnordered::new();
        for member in &group.include {
            let named = (!member.is_many).then(|| fan.admit(vec![member.address.clone()]));
            members.push(fan.member(member, named));
        }
        while members.next().await.is_some() {}
        let idle = std::mem::take(&mut *fan.idle_exclusions.lock());
        for written in idle {
            let (job, step) = (&self.job.name, &step.name.value);
            let message = format!("the step `{step}` of the job `{job}` excludes {written}, which matched no target");
            self.agent.report(Report::Warning(Diagnostic::new(message).into_warning())).await;
        }
        Ok(fan.verdict())
    }
}

impl FanOut<'_> {
    fn excludes(&self, address: &Address, whole_server: bool) -> bool {
        let matched = self.group.exclusions(address, whole_server);
        for exclusion in &matched {
            self.idle_exclusions.lock().remove(&exclusion.written);
        }
        !matched.is_empty()
    }

    /// Those that are neither excluded nor taken already.
    fn admit(&self, mut addresses: Vec<Address>) -> Vec<Address> {
        addresses.retain(|address| !self.excludes(address, false) && self.seen.lock().insert(address.key.clone()));
        addresses
    }

    async fn member(&self, member: &Member, named: Option<Vec<Address>>) {
        let Self { execution, step, position, halt, .. } = *self;
        let run_as = member.run_as.clone().or_else(|| step.run_as.as_ref().map(|name| name.value.clone()));
        let record = |address: &Address| {
            let (name, execution_id) = (address.written.clone(), uuid::Uuid::now_v7().to_string());
            execution.new_attempt(step, Some(AttemptTarget { name, address: address.key.clone(), execution_id }))
        };
        let addresses = match named {
            Some(named) => named,
            None if self.excludes(&member.address, true) => return,
            None => {
                let mut task =
                    Task::List { address: member.address.clone(), run_as: run_as.clone(), found: Vec::new() };
                let ending =
                    execution.attempts(position, &self.venue, &mut task, record(&member.address), halt, None).await;
                if ending.status != JobStatus::Success {
                    // They may be meant for what could not be listed.
                    self.idle_exclusions.lock().clear();
                    self.endings.lock().push((member.address.written.clone(), ending));
                }
                self.admit(if let Task::List { found, .. } = task { found } else { Vec::new() })
            }
        };
        let mut records: Vec<_> = addresses.iter().map(record).collect();
        execution.agent.tolerate(execution.agent.catalog.claim_targets(&execution.run, &mut records)).await;
        let gate = self.gates.get(&member.address.gate());
        let mut targets = FuturesUnordered::new();
        for (address, record) in addresses.iter().zip(records) {
            let run_as = run_as.clone();
            targets.push(async move {
                let ending = if record.status == JobStatus::Skipped {
                    execution.agent.report(Report::Attempt(record)).await;
                    Ending { status: JobStatus::Skipped, message: String::new(), again: Again::Never }
                } else {
                    let execution_id = record.target.iter().map(|target| target.execution_id.as_str()).collect();
                    let target = Target { address: address.clone(), run_as, execution_id, unwritten: None };
                    let mut task = Task::Target { target, earlier: None };
                    execution.attempts(position, &self.venue, &mut task, record, halt, gate).await
                };
                self.endings.lock().push((address.written.clone(), ending));
            });
        }
        while targets.next().await.is_some() {}
    }

    fn verdict(&self) -> Ending {
        let endings = self.endings.lock();
        let having =
            |wanted: &'static [JobStatus]| endings.iter().filter(move |(_, ending)| wanted.contains(&ending.status));
        let failures = || having(&[JobStatus::Failure, JobStatus::TimedOut, JobStatus::Stopped]);
        let (all, skipped) = (endings.len(), having(&[JobStatus::Skipped]).count());
        let targets = if all == 1 { "target" } else { "targets" };
        match failures().next() {
            Some(_) if self.halt.is_stopped() => {
                Ending { status: JobStatus::Stopped, ..Ending::success(String::new()) }
            }
            Some((name, first)) => {
                let only_time = failures().all(|(_, ending)| ending.status == JobStatus::TimedOut);
                let message =
                    format!("{} of {all} {targets} failed, the first {name}: {}", failures().count(), first.message);
                Ending {
                    status: if only_time { JobStatus::TimedOut } else { JobStatus::Failure },
                    message,
                    again: Again::Never,
                }
            }
            None if skipped > 0 => Ending::success(format!("{all} {targets}, {skipped} skipped")),
            None => Ending::success(format!("{all} {targets}")),
        }
    }
}
