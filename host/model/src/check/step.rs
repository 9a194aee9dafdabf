//! One step: the settings that all kinds share, around the body of its own kind.

use std::time::Duration;

use indexmap::IndexMap;

use super::kind::Kind;
use super::{Checked, Checker};
use crate::document::{ConnectionEntry, ControlEntry, Form, Name, Names, RetryEntry, Settings, StepEntry};
use crate::plan::{
    AtLimit, Body, ConnectionId, ControlQuery, Forced, Graph, MaxErrors, Policy, Retry, Setting, Step, StopWhen,
    Trigger, VariableId,
};
use crate::units::Period;
use crate::{ConnectionKind, Span, Spanned, suggest};

const LONGEST_NAME: usize = 256;
const GRACE: Period = Period::seconds(5);

/// What checking a step's body finds out about it.
#[derive(Default)]
pub(super) struct Effects {
    pub writes: Vec<VariableId>,
    pub needs: Vec<ConnectionId>,
    pub value_into: Option<VariableId>,
    pub grace: Option<Setting<Period>>,
}

impl Checker<'_, '_> {
    pub(super) fn package_step(
        &mut self,
        name: Name,
        settings: Settings,
        connections: Option<Names<ConnectionEntry>>,
    ) -> Checked<Step> {
        self.within(name, settings, |checker, settings, effects| {
            // Addresses may read the package's variables, so these come first.
            let own = checker.declare_connections(connections, false)?;
            let shared = checker.loader.found.project.connections.iter();
            let unhidden = shared.filter(|shared| own.position(&shared.name).is_none());
            checker.connections = own.iter().chain(unhidden).cloned().collect();
            checker.children(settings, effects).map(Body::Sequence)
        })
    }

    pub(super) fn step(&mut self, mut entry: Box<StepEntry>) -> Checked<Step> {
        let settings = entry.take_settings();
        let kind = self.kind(&entry, &settings)?;
        let outer = self.path.len();
        self.path.extend(["/", &entry.name]);
        self.loader.found.depth += 1;
        self.reach(self.loader.found.depth, entry.name.span)?;
        let step = self.within(std::mem::take(&mut entry.name), settings, |checker, settings, effects| {
            for name in entry.uses.take().into_iter().flat_map(|names| names.0) {
                effects.needs.push(checker.connection(&checker.constant(&name)?, None)?);
            }
            effects.grace = checker.optional(entry.grace.take())?;
            effects.value_into = entry.value_into.take().map(|name| checker.writable(&name)).transpose()?.map(|v| v.0);
            effects.writes.extend(effects.value_into);
            match kind {
                Kind::Script => checker.script(*entry, effects),
                Kind::Set => checker.set(*entry, effects),
                Kind::Sql => checker.sql(*entry, effects),
                Kind::Flow => checker.flow(*entry, effects),
                Kind::File => checker.file(*entry, effects),
                Kind::Mail => checker.mail(*entry, effects),
                Kind::Port => checker.port(*entry),
                Kind::Package => checker.child(*entry, effects),
                Kind::Steps => checker.container(*entry, settings, effects),
            }
        });
        self.loader.found.depth -= 1;
        self.path.truncate(outer);
        step
    }

    /// Notes that steps nest this deep.
    pub(super) fn reach(&mut self, depth: usize, span: Span) -> Checked<()> {
        self.deepest = self.deepest.max(depth);
        match self.loader.limits.nesting {
            most if depth > most => {
                Err(self.error(span, format!("steps nest more than {most} deep (`limits.nesting`)")))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn children(&mut self, settings: &mut Settings, effects: &mut Effects) -> Checked<Graph> {
        let parallel = settings.parallel.as_ref().is_some_and(|parallel| parallel.value);
        let graph = self.graph(settings.steps.take().unwrap_or_default(), parallel)?;
        effects.writes.extend(graph.parts.iter().flat_map(|part| &part.step.writes));
        Ok(graph)
    }

    /// Checks the body and the settings, with the step's own variables in view.
    fn within(
        &mut self,
        name: Name,
        mut settings: Settings,
        body: impl FnOnce(&mut Self, &mut Settings, &mut Effects) -> Checked<Body>,
    ) -> Checked<Step> {
        if name.trim().is_empty() || name.contains('/') || name.starts_with('@') || name.len() > LONGEST_NAME {
            let rule = format!("a name has 1 to {LONGEST_NAME} bytes, holds no `/` and does not start with `@`");
            return Err(self.error(&name, rule));
        }
        let outer_frames = self.frames.len();
        let variables = settings.variables.take().map(|entries| self.declare_variables(*entries)).transpose()?;
        let mut effects = Effects::default();
        let body = body(self, &mut settings, &mut effects)?;
        let Effects { mut writes, mut needs, value_into, grace } = effects;
        let handlers = self.handlers(&mut settings)?;
        let stop_when = settings.stop_when.map(|entry| self.stop_when(*entry, &mut needs).map(Box::new)).transpose()?;
        let transaction = settings.transaction.map(|name| self.connection(&name, Some(ConnectionKind::Database)));
        let transaction = transaction.transpose()?;
        needs.extend(transaction);
        needs.sort_by_key(|id| id.0);
        needs.dedup();
        writes.retain(|id| id.frame < outer_frames);
        writes.sort_unstable();
        writes.dedup();
        let step = Step {
            name: name.as_str().into(),
            description: settings.description,
            place: self.place(&name),
            body,
            disabled: settings.disabled.unwrap_or(false),
            condition: settings.r#if.map(|formula| self.condition(&formula.node).map(Box::new)).transpose()?,
            policy: Policy {
                max_errors: self.or(settings.max_errors, MaxErrors(1))?,
                on_max_errors: self.or(settings.on_max_errors, AtLimit::Continue)?,
                propagate_errors: self.or(settings.propagate_errors, true)?,
                fail_parent: self.or(settings.fail_parent, false)?,
                fail_package: self.or(settings.fail_package, false)?,
                force_result: self.or(settings.force_result, Forced::None)?,
                absorb_stops: self.or(settings.absorb_stops, false)?,
                timeout: self.optional(settings.timeout)?,
                grace: grace.unwrap_or(Setting::Fixed(GRACE)),
                max_concurrent: self.optional(settings.max_concurrent)?,
            },
            retry: settings.retry.map(|entry| self.retry(entry.value).map(Box::new)).transpose()?,
            stop_when,
            transaction,
            run_as: settings.run_as.map(|name| name.as_str().into()),
            variables: variables.unwrap_or_default(),
            handlers,
            value_into,
            writes,
            needs,
        };
        self.frames.truncate(outer_frames);
        Ok(step)
    }

    fn handlers(&mut self, settings: &mut Settings) -> Checked<IndexMap<Trigger, Graph>> {
        let mut lists = Vec::new();
        for (event, steps) in settings.handlers.take().into_iter().flat_map(|handlers| *handlers) {
            lists.push((self.trigger(&event)?, steps));
        }
        lists.extend(settings.finally.take().map(|steps| (Trigger::Finally, steps)));
        let (outer, was_in_handler) = (self.path.len(), std::mem::replace(&mut self.in_handler, true));
        let mut handlers = IndexMap::new();
        for (trigger, steps) in lists {
            self.path.push_str(&format!("/@{trigger}"));
            handlers.insert(trigger, self.graph(steps, false)?);
            self.path.truncate(outer);
        }
        self.in_handler = was_in_handler;
        Ok(handlers)
    }

    fn trigger(&self, event: &Name) -> Checked<Trigger> {
        if let Some(name) = event.strip_prefix("custom:").filter(|name| !name.is_empty() && !name.contains('/')) {
            return Ok(Trigger::Custom(name.to_owned()));
        }
        let names = Trigger::EVENTS.map(|trigger| trigger.to_string());
        let found = Trigger::EVENTS.into_iter().zip(&names).find(|(_, name)| **name == event.value);
        found.map(|(trigger, _)| trigger).ok_or_else(|| {
            let error = self.error(event, format!("there is no event `{}`", event.value));
            let all = format!("it can be one of: {}, custom:NAME", names.join(", "));
            error.hint(all).maybe_hint(suggest(event, names.iter().map(String::as_str)))
        })
    }

    fn retry(&self, entry: RetryEntry) -> Checked<Retry> {
        Ok(Retry {
            times: self.or(entry.times, 10)?,
            initial: self.or(entry.initial, Period::seconds(1))?,
            multiplier: self.or(entry.multiplier, 2.0)?,
            max: self.or(entry.max, Period::seconds(120))?,
            attempt_timeout: self.optional(entry.attempt_timeout)?,
        })
    }

    fn stop_when(&self, entry: Spanned<Form<ControlEntry>>, needs: &mut Vec<ConnectionId>) -> Checked<StopWhen> {
        let Spanned { value, span } = entry;
        let long = match value {
            Form::Short(value) => return self.condition(&Spanned { value, span }).map(StopWhen::Expression),
            Form::Long(long) => *long,
        };
        match long {
            ControlEntry { expr: Some(formula), sql: None, params: None, connection: None, every: None } => {
                self.condition(&formula.node).map(StopWhen::Expression)
            }
            ControlEntry { expr: None, sql: Some(sql), params, connection: Some(name), every } => {
                let connection = self.connection(&name, Some(ConnectionKind::Database))?;
                needs.push(connection);
                Ok(StopWhen::Query(ControlQuery {
                    connection,
                    sql: self.sql_text(&sql.node)?,
                    params: params.iter().flatten().map(|node| self.setting(node)).collect::<Checked<_>>()?,
                    every: self.or(every, Period(Duration::from_secs(1)))?,
                }))
            }
            _ => Err(self.error(span, "`stop_when` is an expression, or has both `sql` and `connection`")),
        }
    }
}
