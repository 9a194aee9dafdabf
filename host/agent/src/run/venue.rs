//! Where a step's attempts are done.

use stepwell_access::Grants;
use stepwell_model::Diagnostic;
use stepwell_runner::Rejection;

use super::Execution;
use crate::agent::Report;
use crate::work::Station;

pub(crate) enum Venue {
    /// With what the targets of a step share. Without that, grants are read anew for each attempt.
    Here(Option<Box<Station>>),
    Workers,
}

impl Execution {
    /// A stored job's step goes to the workers if it has labels, or if the catalog has had workers of late.
    pub(super) async fn venue(&self, position: usize) -> Venue {
        let (agent, step) = (&self.agent, &self.job.steps[position]);
        if self.run.version.is_none() || !agent.catalog.is_shared() {
            return Venue::Here(None);
        }
        if step.labels.is_empty() && agent.tolerate(agent.catalog.expects_workers()).await == Some(false) {
            return Venue::Here(None);
        }
        let subject = format!("the step `{}` of the job `{}`", step.name.value, self.job.name);
        if let Some(Some(lack)) = agent.tolerate(step.labels.lack(&agent.catalog)).await {
            agent.report(Report::Warning(Diagnostic::new(format!("{subject} waits: {lack}")).into_warning())).await;
        }
        let has_flags = !Grants { proxies: Vec::new(), ..agent.grants.clone() }.is_empty();
        if step.run_as.is_none() && (has_flags || agent.grants.proxies.iter().any(|proxy| proxy.is_from_a_file())) {
            let warning =
                format!("{subject} goes to a worker, without this process's --allow-* options and proxy files");
            let warning = Diagnostic::new(warning).hint("store a proxy, and name it in the step's `run_as`");
            agent.report(Report::Warning(warning.into_warning())).await;
        }
        Venue::Workers
    }

    pub fn station(&self, position: usize) -> Result<Station, Rejection> {
        Station::new(self.agent.runner.clone(), self.job.clone(), self.occasion(position), &self.agent.grants)
    }
}
