//! Siblings and the order between them.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Checked, Checker};
use crate::document::{AfterEntry, Form, Formula, StepEntry};
use crate::plan::{Awaited, Constraint, Graph, Part};
use crate::{Diagnostic, Spanned, suggest};

impl Checker<'_, '_> {
    pub(super) fn graph(&mut self, entries: Vec<Spanned<Box<StepEntry>>>, parallel: bool) -> Checked<Graph> {
        let (mut parts, mut afters) = (Vec::with_capacity(entries.len()), Vec::with_capacity(entries.len()));
        let mut positions = HashMap::with_capacity(entries.len());
        for Spanned { value: mut entry, .. } in entries {
            afters.push(entry.after.take());
            let join = entry.join.unwrap_or_default();
            let step = self.step(entry)?;
            if positions.insert(step.name.clone(), parts.len()).is_some() {
                return Err(step.place.error(format!("another step beside this one is also named `{}`", step.name)));
            }
            parts.push(Part { step: Arc::new(step), join, incoming: 0, outgoing: Vec::new() });
        }
        for (target, after) in afters.into_iter().enumerate() {
            let constraints = match after {
                Some(after) => after.0.into_iter().map(|entry| self.constraint(entry, target, &positions)).collect(),
                None if parallel || target == 0 => Ok(Vec::new()),
                None => {
                    Ok(vec![(target - 1, Constraint { target, result: Awaited::Success, when: None, or_when: None })])
                }
            }?;
            parts[target].incoming = constraints.len();
            for (source, constraint) in constraints {
                parts[source].outgoing.push(constraint);
            }
        }
        Ok(Graph { order: order(&parts)?, parts })
    }

    /// Also gives the position of the step that it waits for.
    fn constraint(
        &self,
        entry: Spanned<Form<AfterEntry>>,
        target: usize,
        positions: &HashMap<Arc<str>, usize>,
    ) -> Checked<(usize, Constraint)> {
        let AfterEntry { step, result, when, or_when } = match entry.value {
            Form::Long(long) => *long,
            Form::Short(value) => {
                let step = self.constant(&Spanned { value, span: entry.span })?;
                AfterEntry { step, result: None, when: None, or_when: None }
            }
        };
        let Some(&source) = positions.get(step.as_str()) else {
            let hint = suggest(&step, positions.keys().map(|name| &**name));
            let error = self.error(&step, format!("there is no step `{}` beside this one", step.value));
            return Err(error.hint("`after` names steps of the same list").maybe_hint(hint));
        };
        let condition = |formula: Option<Formula>| formula.map(|f| self.condition(&f.node).map(Box::new)).transpose();
        let result = result.unwrap_or_default();
        Ok((source, Constraint { target, result, when: condition(when)?, or_when: condition(or_when)? }))
    }
}

fn order(parts: &[Part]) -> Checked<Vec<usize>> {
    let mut waiting: Vec<usize> = parts.iter().map(|part| part.incoming).collect();
    let mut order: Vec<usize> = (0..parts.len()).filter(|index| waiting[*index] == 0).collect();
    let mut done = 0;
    while let Some(&index) = order.get(done) {
        for constraint in &parts[index].outgoing {
            waiting[constraint.target] -= 1;
            if waiting[constraint.target] == 0 {
                order.push(constraint.target);
            }
        }
        done += 1;
    }
    match waiting.iter().position(|count| *count > 0) {
        None => Ok(order),
        Some(stuck) => Err(cycle(parts, &waiting, stuck)),
    }
}

/// Each step that still waits follows another that does, so going backwards comes round.
fn cycle(parts: &[Part], waiting: &[usize], mut index: usize) -> Diagnostic {
    let mut follows = vec![0; parts.len()];
    for (source, part) in parts.iter().enumerate().filter(|(source, _)| waiting[*source] > 0) {
        part.outgoing.iter().for_each(|constraint| follows[constraint.target] = source);
    }
    let mut seen = indexmap::IndexSet::new();
    let start = loop {
        match seen.insert_full(index) {
            (start, false) => break start,
            _ => index = follows[index],
        }
    };
    let names: Vec<&str> = seen[start..].iter().chain([&index]).take(20).map(|at| &*parts[*at].step.name).collect();
    let error = parts[index].step.place.error(format!("a cycle of steps: {}", names.join(" follows ")));
    error.hint("a step without `after` follows the one above it; `after: []` starts it at once")
}
