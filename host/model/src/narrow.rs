//! `--only`: a plan cut down to one step and the containers around it.

use std::sync::Arc;

use crate::plan::{Body, Graph, Package, Part, Plan, Step};
use crate::{Diagnostic, suggest};

impl Plan {
    /// The containers keep their variables and settings, and lose their other steps, handlers and `finally`.
    pub fn narrow_to(&mut self, path: &str) -> Result<(), Diagnostic> {
        let names: Vec<&str> = path.split('/').filter(|name| !name.is_empty()).collect();
        let mut step = &*self.package.step;
        for (depth, name) in names.iter().enumerate() {
            step = step.child_named(name).ok_or_else(|| missing(step, &names[..depth], name))?;
        }
        let shared = || Diagnostic::new(format!("{path} cannot be run alone"));
        narrow_package(&mut self.package, &names).ok_or_else(shared)
    }
}

fn missing(container: &Step, above: &[&str], name: &str) -> Diagnostic {
    let steps: Vec<&str> = match &container.body {
        Body::Child(call) => call.candidates.iter().map(|child| &*child.package.step.name).collect(),
        _ => container.children().iter().flat_map(|graph| &graph.parts).map(|part| &*part.step.name).collect(),
    };
    let hint = match suggest(name, steps.iter().copied()) {
        _ if name.starts_with('@') => Some("a handler's steps run only for its event".to_owned()),
        None if !steps.is_empty() => Some(format!("it has: {}", steps[..steps.len().min(20)].join(", "))),
        nearest => nearest,
    };
    Diagnostic::new(format!("there is no step `{name}` in /{}", above.join("/"))).maybe_hint(hint)
}

fn narrow_package(package: &mut Arc<Package>, names: &[&str]) -> Option<()> {
    if names.is_empty() { Some(()) } else { narrow(&mut Arc::get_mut(package)?.step, names) }
}

/// From the top down, so that a child package's other callers are gone by the time that it is changed.
fn narrow(step: &mut Arc<Step>, names: &[&str]) -> Option<()> {
    let Some((name, below)) = names.split_first() else { return Some(()) };
    let step = Arc::get_mut(step)?;
    step.handlers.clear();
    let graph = match &mut step.body {
        Body::Sequence(graph) => graph,
        Body::Foreach(each) => &mut each.body,
        Body::For(repeat) => {
            // The step that would end the loop may be among those left out.
            repeat.first_pass_only = true;
            &mut repeat.body
        }
        Body::Child(call) => {
            call.candidates.retain(|child| *child.package.step.name == **name);
            return call.candidates.iter_mut().try_for_each(|child| narrow_package(&mut child.package, below));
        }
        Body::Task(_) | Body::Set(_) => return None,
    };
    let kept = std::mem::take(&mut graph.parts).into_iter().find(|part| *part.step.name == **name)?;
    *graph = Graph { parts: vec![Part { incoming: 0, outgoing: Vec::new(), ..kept }], order: vec![0] };
    narrow(&mut graph.parts[0].step, below)
}
