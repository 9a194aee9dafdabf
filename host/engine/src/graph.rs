//! Running siblings in the order that their constraints give.

use std::collections::VecDeque;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use stepwell_model::plan::{Constraint, Graph, Join};
use stepwell_model::{Failure, StepResult};

use crate::evaluate::Scope;
use crate::site::Site;
use crate::token::Cause;

/// Tells whether one of the steps was stopped.
pub(crate) async fn run(site: &Site, graph: &Graph, alone: bool) -> bool {
    let mut order = Order::new(graph);
    let (mut running, mut stopped) = (FuturesUnordered::new(), false);
    let run_part = |index: usize, alone: bool| async move {
        let result = crate::step::run(site, &graph.parts[index].step, alone).await;
        (index, result, decide(site, graph, index, result).await)
    };
    loop {
        let (index, result, holding) = match order.decided.pop_front() {
            Some((index, false)) => {
                site.run.count_step().await;
                (index, site.pass_over(&graph.parts[index].step, StepResult::Skipped, false).await, Vec::new())
            }
            Some((index, true)) if running.is_empty() && order.decided.is_empty() => run_part(index, alone).await,
            Some((index, true)) => {
                site.run.add_pending();
                running.push(run_part(index, false));
                continue;
            }
            None => match running.next().await {
                Some(ended) => (ended, site.run.remove_pending()).0,
                None => return stopped,
            },
        };
        stopped |= result == StepResult::Stopped;
        for (position, constraint) in graph.parts[index].outgoing.iter().enumerate() {
            order.settle(constraint.target, holding.get(position) == Some(&true));
        }
    }
}

/// Which of the constraints that leave a step hold, now that it has ended.
async fn decide(site: &Site, graph: &Graph, index: usize, result: StepResult) -> Vec<bool> {
    let (part, Some(parent)) = (&graph.parts[index], &site.parent) else { return Vec::new() };
    let mut holding = Vec::with_capacity(part.outgoing.len());
    for constraint in part.outgoing.iter().filter(|_| result != StepResult::Skipped) {
        if constraint.when.is_none() && constraint.or_when.is_none() || site.token.has(Cause::Stop) {
            holding.push(constraint.result.matches(result));
            continue;
        }
        let as_of = site.run.setup.resume.ended_at(&site.key.child(&part.step.name));
        let decided = holds(Scope { attempt: parent, env: &site.env, as_of }, constraint, result);
        holding.push(decided.as_ref().is_ok_and(|holds| *holds));
        if let Err(failure) = decided {
            parent.fail(failure.reason);
            parent.report_error(failure.fault, !site.is_handler).await;
        }
    }
    holding
}

fn holds(scope: Scope<'_>, constraint: &Constraint, result: StepResult) -> Result<bool, Failure> {
    let first =
        constraint.result.matches(result) && constraint.when.as_ref().map_or(Ok(true), |when| scope.test(when))?;
    Ok(first || constraint.or_when.as_ref().map_or(Ok(false), |or_when| scope.test(or_when))?)
}

struct Order<'a> {
    graph: &'a Graph,
    /// For each step, the constraints that are still open; 0 once its fate is decided.
    open: Vec<usize>,
    /// Steps to start (true) or to skip.
    decided: VecDeque<(usize, bool)>,
}

impl<'a> Order<'a> {
    fn new(graph: &'a Graph) -> Self {
        let first = graph.order.iter().take_while(|index| graph.parts[**index].incoming == 0);
        let decided = first.map(|index| (*index, true)).collect();
        Self { graph, open: graph.parts.iter().map(|part| part.incoming).collect(), decided }
    }

    fn settle(&mut self, target: usize, holds: bool) {
        let decisive = holds == (self.graph.parts[target].join == Join::Any);
        let open = &mut self.open[target];
        if *open == 1 || (*open > 1 && decisive) {
            *open = 0;
            self.decided.push_back((target, holds));
        } else {
            *open = open.saturating_sub(1);
        }
    }
}
