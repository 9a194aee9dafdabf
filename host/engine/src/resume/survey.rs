//! Deciding, before anything runs, which steps of an earlier run are kept.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;

use stepwell_model::StepResult;
use stepwell_model::journal::{Entry, Fact, Key};
use stepwell_model::plan::{Body, Graph, Plan, Step};

use super::{Decision, Resume, ResumeError};

/// Each outweighs those before it in what it means for the container.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    /// Kept, disabled, or on a branch that was not taken.
    Settled,
    /// It runs again only because the sensitive value that it wrote was not recorded; what follows it is kept.
    Refreshed,
    /// It runs again, and so does what follows it.
    Again,
}

/// What becomes of the entries at a key, or at and beneath it.
enum Mark {
    Keep(Key),
    Committed(Key),
    PassOver(Key),
    /// A container's collection, or a pass's start.
    Header(Key),
    /// Disabled or skipped, with nothing before it to run again.
    Idle(Key),
    Drop(Key),
    /// Dropped because the user said so.
    Discard(Key),
    /// A container that runs again around its kept steps.
    Enter(Key),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    Free,
    /// After a step that runs again.
    Following,
    /// Before the step that `--from` names.
    Before,
    /// That step, or after it.
    From,
}

struct Survey<'a> {
    journal: &'a [Entry],
    by_key: BTreeMap<Key, Vec<usize>>,
    marks: Vec<Mark>,
    /// Nothing is to be mended, so failures and stops stand, and so does what followed them.
    takes_over: bool,
}

pub(super) fn survey(
    plan: &Plan,
    journal: Vec<Entry>,
    from: Option<&str>,
    takes_over: bool,
) -> Result<Resume, ResumeError> {
    let from: Option<Vec<&str>> = from.map(|path| path.split('/').filter(|name| !name.is_empty()).collect());
    if let Some(names) = from.as_deref().filter(|names| find(plan, names.iter().copied()).is_none()) {
        return Err(ResumeError::NoSuchStep(format!("/{}", names.join("/"))));
    }
    let mut survey = Survey { journal: &journal, by_key: BTreeMap::new(), marks: Vec::new(), takes_over };
    survey.index();
    let (package, root) = (&plan.package.step, Key::default());
    match from.as_deref() {
        Some([]) => survey.marks.push(Mark::Discard(root)),
        from => drop(survey.container(package, root, from, Position::Free)),
    }
    survey.conclude(plan)
}

fn find<'a, 'b>(plan: &'a Plan, mut names: impl Iterator<Item = &'b str>) -> Option<&'a Step> {
    names.try_fold(&*plan.package.step, |step, name| if name.is_empty() { Some(step) } else { step.child_named(name) })
}

fn is_handlers(key: &Key) -> bool {
    key.as_str().contains("/@")
}

impl Survey<'_> {
    /// Leaves out what a retry undid. What its handlers wrote stays.
    fn index(&mut self) {
        for (at, entry) in self.journal.iter().enumerate() {
            if !matches!(entry.fact, Fact::Retried) {
                let entries = self.by_key.entry(entry.key.clone()).or_default();
                // A resumed run decides anew on a step that was disabled or skipped.
                if !is_handlers(&entry.key) {
                    entries.retain(|earlier| self.journal[*earlier].fact.ended().is_none());
                }
                entries.push(at);
                continue;
            }
            let keys = self.beneath(&entry.key).map(|(key, _)| key).chain([&entry.key]);
            for key in keys.filter(|key| !is_handlers(key)).cloned().collect::<Vec<_>>() {
                self.by_key.remove(&key);
            }
        }
    }

    fn beneath(&self, key: &Key) -> impl Iterator<Item = (&Key, &Vec<usize>)> + use<'_> {
        // `0` is the character after `/`.
        let (first, end) = (format!("{}/", key.as_str()), format!("{}0", key.as_str()));
        self.by_key.range::<str, _>((Bound::Included(first.as_str()), Bound::Excluded(end.as_str())))
    }

    fn at(&self, key: &Key) -> impl Iterator<Item = usize> + use<'_> {
        self.by_key.get(key).into_iter().flatten().copied()
    }

    fn at_and_beneath(&self, key: &Key) -> impl Iterator<Item = usize> + use<'_> {
        self.at(key).chain(self.beneath(key).flat_map(|(_, entries)| entries).copied())
    }

    fn has(&self, key: &Key, wanted: fn(&Fact) -> bool) -> bool {
        self.at(key).any(|at| wanted(&self.journal[at].fact))
    }

    fn ended(&self, key: &Key) -> Option<(StepResult, bool)> {
        self.at(key).filter_map(|at| self.journal[at].fact.ended()).last()
    }

    fn mark(&mut self, mark: Mark, fate: Fate) -> Fate {
        self.marks.push(mark);
        fate
    }

    fn step(&mut self, step: &Step, key: Key, from: Option<&[&str]>, position: Position) -> Fate {
        let committed = self.has(&key, |fact| matches!(fact, Fact::Committed));
        let withholds = |at: usize| self.journal[at].writes.iter().any(|write| write.value.is_none());
        let withheld = self.at(&key).any(withholds);
        let stands = self.takes_over
            && self.ended(&key).is_some_and(|(result, _)| result != StepResult::Skipped)
            && !self.at_and_beneath(&key).any(withholds);
        match (position, self.ended(&key)) {
            _ if stands => self.mark(Mark::Keep(key), Fate::Settled),
            (Position::From, _) => self.mark(Mark::Discard(key), Fate::Again),
            // A transaction is run again as a whole or not at all.
            _ if from.is_some() && step.transaction.is_some() => self.mark(Mark::Discard(key), Fate::Again),
            _ if from.is_some() => self.container(step, key, from, position),
            (_, Some((StepResult::Success, false))) if committed => self.mark(Mark::Keep(key), Fate::Settled),
            (Position::Before, Some((StepResult::Success, _))) => self.mark(Mark::Keep(key), Fate::Settled),
            (Position::Before, Some((StepResult::Disabled, _))) => self.mark(Mark::Idle(key), Fate::Settled),
            (Position::Before, _) => self.mark(Mark::PassOver(key), Fate::Settled),
            _ if committed => self.mark(Mark::Committed(key), Fate::Again),
            (Position::Following, _) if step.is_task() => self.mark(Mark::Drop(key), Fate::Again),
            (Position::Free, Some((StepResult::Disabled | StepResult::Skipped, false)))
                if self.beneath(&key).next().is_none() =>
            {
                self.mark(Mark::Idle(key), Fate::Settled)
            }
            (_, Some((StepResult::Success, _))) if step.is_task() => match withheld {
                true => self.mark(Mark::Drop(key), Fate::Refreshed),
                false => self.mark(Mark::Keep(key), Fate::Settled),
            },
            _ if step.is_task() => self.mark(Mark::Drop(key), Fate::Again),
            _ => self.container(step, key, None, position),
        }
    }

    fn container(&mut self, step: &Step, key: Key, from: Option<&[&str]>, position: Position) -> Fate {
        let (start, succeeded) = (self.marks.len(), self.ended(&key) == Some((StepResult::Success, false)));
        let is_root = key == Key::default();
        if self.has(&key, |fact| matches!(fact, Fact::Committed)) && from.is_none() {
            return self.mark(Mark::Committed(key), Fate::Again);
        }
        // One within another on the same database has no commit of its own, but succeeds only as a whole.
        if step.transaction.is_some() && !succeeded {
            return self.mark(Mark::Drop(key), Fate::Again);
        }
        let position = if position == Position::Following { position } else { Position::Free };
        let inner = match &step.body {
            Body::Sequence(graph) => self.graph(graph, &key, from, position),
            Body::Child(call) => {
                let mut fate = Fate::Settled;
                for child in call.candidates.iter().map(|child| &child.package.step) {
                    let key = key.child(&child.name);
                    let (from, position) = narrow(from, child, position);
                    if from.is_some() || position == Position::From || self.at_and_beneath(&key).next().is_some() {
                        fate = fate.max(self.step(child, key, from, position));
                    }
                }
                fate
            }
            _ if position == Position::Following => return self.mark(Mark::Drop(key), Fate::Again),
            _ => step.children().map_or(Fate::Again, |body| self.passes(body, &key, from)),
        };
        let fate = if succeeded && position == Position::Free && from.is_none() { inner } else { Fate::Again };
        if fate == Fate::Settled && !is_root {
            self.marks.truncate(start);
            return self.mark(Mark::Keep(key), fate);
        }
        self.mark(Mark::Enter(key), fate)
    }

    /// `--from` applies to the passes that did not finish or, if all did, to all.
    fn passes(&mut self, body: &Graph, key: &Key, from: Option<&[&str]>) -> Fate {
        self.marks.push(Mark::Header(key.clone()));
        let numbers = self
            .beneath(key)
            .filter_map(|(pass, _)| pass.as_str()[key.as_str().len()..].strip_prefix("//")?.parse().ok());
        let passes: Vec<Key> = numbers.map(|number| key.pass(number)).collect();
        let start = self.marks.len();
        let fates: Vec<Fate> = passes.iter().map(|pass| self.graph(body, pass, None, Position::Free)).collect();
        let worst = fates.iter().copied().max().unwrap_or(Fate::Settled);
        if from.is_some() {
            self.marks.truncate(start);
            for (pass, fate) in passes.iter().zip(fates) {
                self.graph(body, pass, from.filter(|_| fate == Fate::Again || worst != Fate::Again), Position::Free);
            }
        }
        self.marks.extend(passes.into_iter().map(Mark::Header));
        worst
    }

    fn graph(&mut self, graph: &Graph, key: &Key, from: Option<&[&str]>, outer: Position) -> Fate {
        let mut positions = vec![outer; graph.parts.len()];
        let named = graph.parts.iter().position(|part| from.is_some_and(|names| *part.step.name == *names[0]));
        for &index in graph.order.iter().rev().filter(|_| named.is_some()) {
            let leads_there = |target: usize| Some(target) == named || positions[target] == Position::Before;
            if graph.parts[index].outgoing.iter().any(|constraint| leads_there(constraint.target)) {
                positions[index] = Position::Before;
            }
        }
        let mut worst = Fate::Settled;
        for &index in &graph.order {
            let part = &graph.parts[index];
            let (from, position) = narrow(from, &part.step, positions[index]);
            let fate = self.step(&part.step, key.child(&part.step.name), from, position);
            for target in part.outgoing.iter().map(|constraint| constraint.target) {
                if position == Position::From || from.is_some() {
                    positions[target] = Position::From;
                } else if (fate == Fate::Again || position == Position::Following)
                    && positions[target] == Position::Free
                    && !self.takes_over
                {
                    positions[target] = Position::Following;
                }
            }
            worst = worst.max(fate);
        }
        worst
    }

    fn conclude(&self, plan: &Plan) -> Result<Resume, ResumeError> {
        let journal = self.journal;
        let sequences = journal.iter().scan(0, |last, entry| {
            *last = entry.writes.iter().map(|write| write.sequence).fold(*last, u64::max);
            Some(*last)
        });
        let sequences: Vec<u64> = sequences.collect();
        let (mut kept, mut seen) = (vec![false; journal.len()], vec![false; journal.len()]);
        let (mut decisions, mut points) = (HashMap::new(), HashMap::new());
        let ends = |entries: &[usize]| -> Vec<(Key, Fact)> {
            let steps =
                entries.iter().map(|at| &journal[*at]).filter(|e| e.fact.ended().is_some() && !is_handlers(&e.key));
            steps.map(|entry| (entry.key.clone(), entry.fact.clone())).collect()
        };
        for mark in &self.marks {
            let (Mark::Keep(key)
            | Mark::Committed(key)
            | Mark::PassOver(key)
            | Mark::Header(key)
            | Mark::Idle(key)
            | Mark::Drop(key)
            | Mark::Discard(key)
            | Mark::Enter(key)) = mark;
            let shallow = matches!(mark, Mark::Header(_) | Mark::Enter(_));
            let mut entries: Vec<usize> =
                if shallow { self.at(key).collect() } else { self.at_and_beneath(key).collect() };
            entries.sort_unstable();
            entries.iter().for_each(|at| seen[*at] = true);
            match mark {
                Mark::Keep(_) => drop(decisions.insert(key.clone(), Decision::Keep(ends(&entries)))),
                Mark::Committed(_) => {
                    let commit = entries
                        .iter()
                        .rposition(|at| journal[*at].key == *key && matches!(journal[*at].fact, Fact::Committed));
                    entries.truncate(commit.map_or(0, |at| at + 1));
                    decisions.insert(key.clone(), Decision::Committed(ends(&entries)));
                }
                Mark::PassOver(_) => drop(decisions.insert(key.clone(), Decision::PassOver)),
                Mark::Header(_) => {
                    entries.retain(|at| matches!(journal[*at].fact, Fact::Pass | Fact::Collection { .. }))
                }
                Mark::Drop(_) => {
                    if let Some(at) = entries.iter().find(|at| matches!(journal[**at].fact, Fact::PartlyCommitted)) {
                        return Err(ResumeError::PartlyCommitted(journal[*at].key.path()));
                    }
                }
                Mark::Idle(_) | Mark::Discard(_) | Mark::Enter(_) => {}
            }
            if matches!(mark, Mark::Keep(_) | Mark::Committed(_) | Mark::Header(_) | Mark::Idle(_)) {
                entries.iter().for_each(|at| kept[*at] = true);
            }
            // Headers are marked after what is beneath them, which is thus known to be kept or not.
            let last = match mark {
                Mark::Keep(_) | Mark::Idle(_) => entries.last().copied(),
                Mark::Header(_) if entries.iter().any(|at| matches!(journal[*at].fact, Fact::Pass)) => {
                    self.at_and_beneath(key).filter(|at| kept[*at]).max()
                }
                _ => None,
            };
            points.extend(last.map(|at| (key.clone(), sequences[at])));
        }
        let succeeded = |at: &usize| matches!(journal[*at].fact.ended(), Some((StepResult::Success, _)));
        let mut live = self.by_key.iter().filter(|(key, _)| !is_handlers(key)).flat_map(|(_, entries)| entries);
        if let Some(at) = live.find(|at| !seen[**at] && succeeded(at)) {
            return Err(ResumeError::Gone(journal[*at].key.path()));
        }
        let entries: Vec<Entry> = journal.iter().zip(kept).filter(|(_, kept)| *kept).map(|(e, _)| e.clone()).collect();
        check_types(plan, &entries)?;
        let last_sequence = sequences.last().copied().unwrap_or(0);
        Ok(Resume { entries, decisions, points, last_sequence, ..Resume::default() })
    }
}

/// What is left of `--from` beneath a step, and the step's own position.
fn narrow<'a, 'b>(from: Option<&'a [&'b str]>, step: &Step, position: Position) -> (Option<&'a [&'b str]>, Position) {
    match from {
        Some([name]) if **name == *step.name => (None, Position::From),
        Some([name, rest @ ..]) if **name == *step.name => (Some(rest), Position::Free),
        _ => (None, position),
    }
}

fn check_types(plan: &Plan, entries: &[Entry]) -> Result<(), ResumeError> {
    for (entry, write) in entries.iter().flat_map(|entry| entry.writes.iter().map(move |write| (entry, write))) {
        let owner = find(plan, write.owner.path().split('/'));
        let variable = owner.and_then(|step| step.variables.named(&write.name));
        if let (Some(variable), Some(stored)) = (variable, &write.value)
            && stored.value(variable.value_type).is_none()
        {
            return Err(ResumeError::ChangedType { step: entry.key.path(), variable: write.name.to_string() });
        }
    }
    Ok(())
}
