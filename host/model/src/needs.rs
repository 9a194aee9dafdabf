//! The connections and proxies that a plan is known to need before it runs.

use std::collections::HashSet;
use std::sync::Arc;

use crate::plan::{Body, Package, Place, Plan, Step};
use crate::{ConnectionRequest, Inputs};

#[derive(Debug, Default)]
pub struct Needs {
    /// Each once for each proxy.
    pub connections: Vec<Need>,
    /// Each name that `run_as` gives, with its first step.
    pub proxies: Vec<(Arc<str>, Place)>,
}

#[derive(Debug)]
pub struct Need {
    pub run_as: Option<Arc<str>>,
    pub request: ConnectionRequest,
    /// Of the connection's declaration.
    pub place: Place,
}

/// For each connection of a package, its request unless an expression gives the address.
type Requests = Vec<Option<ConnectionRequest>>;

struct Finder<'a> {
    plan: &'a Plan,
    inputs: &'a Inputs,
    needs: Needs,
    listed: HashSet<(Option<Arc<str>>, ConnectionRequest)>,
    /// A child that is called from many places is walked once for each way of calling it.
    walked: HashSet<(*const Package, Option<Arc<str>>, Requests)>,
}

/// Past this many ways of calling children, the rest are checked as their steps start.
const MOST_WALKS: usize = 10_000;

impl Plan {
    /// Leaves out disabled steps, and addresses that expressions give.
    pub fn needs(&self, inputs: &Inputs) -> Needs {
        let mut finder =
            Finder { plan: self, inputs, needs: Needs::default(), listed: HashSet::new(), walked: HashSet::new() };
        finder.step(&self.package.step, &self.package, &finder.requests(&self.package), None);
        finder.needs
    }
}

impl Finder<'_> {
    fn requests(&self, package: &Package) -> Requests {
        package.connections.iter().map(|connection| self.inputs.request(self.plan, connection)).collect()
    }

    fn step(&mut self, step: &Step, package: &Package, requests: &Requests, run_as: Option<&Arc<str>>) {
        if step.disabled {
            return;
        }
        if let Some(name) = step.run_as.as_ref().filter(|name| self.needs.proxies.iter().all(|(own, _)| own != *name)) {
            self.needs.proxies.push((name.clone(), step.place.clone()));
        }
        let run_as = step.run_as.as_ref().or(run_as);
        for id in &step.needs {
            if let Some(request) = &requests[id.0]
                && self.listed.insert((run_as.cloned(), request.clone()))
            {
                let place = package.connection(*id).place.clone();
                self.needs.connections.push(Need { run_as: run_as.cloned(), request: request.clone(), place });
            }
        }
        for graph in step.children().into_iter().chain(step.handlers.iter().map(|(_, graph)| graph)) {
            graph.parts.iter().for_each(|part| self.step(&part.step, package, requests, run_as));
        }
        let Body::Child(call) = &step.body else { return };
        for child in &call.candidates {
            let mut own = self.requests(&child.package);
            for (replaced, parent) in &child.connections {
                let declared = child.package.connection(*replaced);
                own[replaced.0] = requests[parent.0].clone().map(|request| request.standing_in_for(declared));
            }
            if self.walked.len() < MOST_WALKS
                && self.walked.insert((Arc::as_ptr(&child.package), run_as.cloned(), own.clone()))
            {
                self.step(&child.package.step, &child.package, &own, run_as);
            }
        }
    }
}
