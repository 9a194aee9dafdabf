//! Events and variables as a task reaches them: checked against its lists, masked, and kept within the log's quota.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use stepwell_expr::Value;
use stepwell_model::plan::{Body, Reference, SystemVariable, Trigger, bare_name};
use stepwell_model::{
    BoxFuture, EventKind, Fault, MASK, Message, Progress, Remark, Secrets, TaskContext, Usage, suggest,
};

use crate::Attempt;
use crate::cell::{Cell, Held};
use crate::handlers::Occasion;
use crate::token::Cause;

/// SSIS's number for a variable that the task may not reach.
const NOT_LISTED: i32 = 0xC001_0009_u32.cast_signed();
/// What an event costs in the record besides its texts.
const EVENT_BYTES: usize = 128;

impl TaskContext for Attempt {
    fn fire(&self, message: Message) -> BoxFuture<'_, ()> {
        Box::pin(async move {
            let (kind, size) = self.masked(message);
            let occasion = self.take_in(&kind).map(Box::new);
            let snapshot = self.snapshot(&kind).map(Box::new);
            self.emit_within_quota(self, kind, size).await;
            self.dump(snapshot).await;
            if let Some(occasion) = occasion {
                // Boxed, so that an event which no handler wants stays small.
                Box::pin(self.dispatch_and_go_on(*occasion)).await;
            }
        })
    }

    fn query_cancel(&self) -> bool {
        self.asks_to_cancel.store(true, Relaxed);
        self.token.has(Cause::Stop)
    }

    fn variable(&self, name: &str) -> Result<Value, Fault> {
        let system = name.strip_prefix("System::").and_then(SystemVariable::named).filter(|one| !one.is_private());
        let reference = system.map(Reference::System).or_else(|| Some(self.listed(name)?.0));
        let reference = reference.ok_or_else(|| self.not_listed(name, "read"))?;
        Ok(self.scope().read(reference).map_err(|failure| failure.fault)?.value)
    }

    fn set_variable<'a>(&'a self, name: &'a str, value: Value) -> BoxFuture<'a, Result<(), Fault>> {
        Box::pin(async move {
            match self.listed(name) {
                Some((Reference::Variable(id), true)) => self.scope().write(id, Held::plain(value)).await,
                _ => Err(self.not_listed(name, "write")),
            }
        })
    }

    fn secrets(&self) -> &Secrets {
        &self.run().setup.secrets
    }

    fn usage(&self) -> &Usage {
        &self.usage
    }

    fn release_slot(&self) {
        Attempt::release_slots(self);
    }

    fn regain_slot(&self) -> BoxFuture<'_, ()> {
        Box::pin(self.take_turn_again())
    }
}

impl Attempt {
    fn listed(&self, name: &str) -> Option<(Reference, bool)> {
        let Body::Task(task) = &self.step().body else { return None };
        task.sandbox()?.listed.get(bare_name(name)).copied()
    }

    fn not_listed(&self, name: &str, list: &str) -> Fault {
        let name: String = name.chars().take(200).collect();
        let listed = match &self.step().body {
            Body::Task(task) => {
                task.sandbox().iter().flat_map(|script| script.listed.keys()).map(|name| &**name).collect()
            }
            _ => Vec::new(),
        };
        let message = if name.starts_with("System::") && list == "write" {
            format!("`{name}` cannot be written")
        } else if name.strip_prefix("System::").is_some_and(|name| SystemVariable::named(name).is_none()) {
            let hint = suggest(&name, SystemVariable::NAMES.iter().copied()).unwrap_or_default();
            format!("there is no variable `{name}`; {hint}").trim_end_matches([';', ' ']).to_owned()
        } else {
            let alike = |other: &&str| {
                *other != name && other.rsplit("::").next().is_some_and(|short| short.eq_ignore_ascii_case(&name))
            };
            let hint = listed.into_iter().find(alike).map(|other| format!(", or did you mean `{other}`?"));
            format!("the step may not {list} `{name}`: add it to the step's `{list}` list{}", hint.unwrap_or_default())
        };
        Fault { code: NOT_LISTED, message }
    }

    /// Masked before it is cut, so that no cut leaves half a secret.
    pub(crate) fn presentable(&self, mut text: String) -> String {
        if !text.is_empty()
            && let Cow::Owned(masked) = self.secrets().mask(&text)
        {
            text = masked;
        }
        let most = self.limits().message;
        match text.floor_char_boundary(most.bytes()) {
            end if end < text.len() => format!("{} [cut at {most}: `limits.message`]", &text[..end]),
            _ => text,
        }
    }

    /// Also gives the bytes of its texts.
    fn masked(&self, message: Message) -> (EventKind, usize) {
        let size = std::cell::Cell::new(0);
        let show = |text: String| {
            let text = self.presentable(text);
            size.set(size.get() + text.len());
            text
        };
        let remark = |Remark { code, sub_component, text }| Remark {
            code,
            sub_component: show(sub_component),
            text: show(text),
        };
        let kind = match message {
            Message::Information(said) => EventKind::Information(remark(said)),
            Message::Warning(said) => EventKind::Warning(remark(said)),
            Message::Error(said) => EventKind::Error(remark(said)),
            Message::Progress(Progress { text, percent, count, sub_component }) => {
                let percent = percent.clamp(0, 100);
                EventKind::Progress(Progress { text: show(text), percent, count, sub_component: show(sub_component) })
            }
            Message::Custom { name, text, sub_component, arguments } => {
                let within = arguments.into_iter().take_while(|_| size.get() < self.limits().message.bytes());
                let arguments = within.map(|value| {
                    let (held, before) = (Held::plain(value), size.get());
                    let text = show(held.value.to_string());
                    size.set(size.get() + size_of::<serde_json::Value>());
                    match held.reveals(self.secrets()) || size.get() - before > self.limits().message.bytes() {
                        true if matches!(held.value, Value::Bytes(_)) => MASK.into(),
                        true => text.into(),
                        false => serde_json::to_value(&held.value).unwrap_or_else(|_| text.into()),
                    }
                });
                let arguments = arguments.collect();
                EventKind::Custom { name: show(name), text: show(text), sub_component: show(sub_component), arguments }
            }
            Message::Log(text) => EventKind::Log { text: show(text) },
            Message::Denied(text) => EventKind::Denied { text: show(text) },
        };
        (kind, size.get())
    }

    /// Counts an error or notes progress, and gives the occasion if any handler listens.
    fn take_in(&self, kind: &EventKind) -> Option<Occasion> {
        let trigger = match kind {
            EventKind::Information(_) => Trigger::Information,
            EventKind::Warning(_) => Trigger::Warning,
            EventKind::Error(error) => {
                self.count(1, Some(&(error.code, error.text.clone())));
                Trigger::Error
            }
            EventKind::Progress(progress) => {
                let mut last = self.execution.progress.lock();
                *last = (progress.percent, progress.count.unwrap_or(last.1));
                Trigger::Progress
            }
            EventKind::Custom { name, .. } => Trigger::Custom(name.clone()),
            _ => return None,
        };
        if !self.has_listeners(self, &trigger) {
            return None;
        }
        let said = |text: &String, part: &String| Remark { code: 0, sub_component: part.clone(), text: text.clone() };
        let occasion = |remark| Occasion::new(trigger, self, remark);
        match kind {
            EventKind::Information(remark) | EventKind::Warning(remark) | EventKind::Error(remark) => {
                Some(occasion(remark.clone()))
            }
            EventKind::Progress(Progress { text, sub_component, .. }) => Some(Occasion {
                progress: Some(*self.execution.progress.lock()),
                ..occasion(said(text, sub_component))
            }),
            EventKind::Custom { text, sub_component, arguments, .. } => {
                Some(Occasion { arguments: arguments.clone(), ..occasion(said(text, sub_component)) })
            }
            _ => None,
        }
    }

    async fn emit_within_quota(&self, source: &Attempt, kind: EventKind, size: usize) {
        let (run, size) = (self.run(), (size + EVENT_BYTES + self.path().len()) as u64);
        let (own, all) = (self.limits().log, run.setup.limits.run.log);
        let (most, setting, cut) = if self.logged.fetch_add(size, Relaxed) + size > own.0 {
            (own, "limits.log", &self.log_cut)
        } else if run.spent.log.fetch_add(size, Relaxed) + size > all.0 {
            (all, "limits.run.log", &run.spent.log_cut)
        } else {
            return source.execution.emit(kind).await;
        };
        if !cut.swap(true, Relaxed) {
            let text =
                format!("the log is cut here, at {most} (`{setting}`); errors still count and handlers still run");
            self.execution.emit(EventKind::Warning(Remark { text, ..Remark::default() })).await;
        }
    }

    /// Fires an event of the engine's own, which is never left out. Past the run's quota it is kept short.
    pub(crate) async fn report(&self, message: Message, run_handlers: bool) {
        let (mut kind, size) = self.masked(message);
        let occasion = self.take_in(&kind).filter(|_| run_handlers);
        if self.run().spent.log.fetch_add(size as u64, Relaxed) > self.run().setup.limits.run.log.0
            && let EventKind::Error(Remark { text, .. }) | EventKind::Warning(Remark { text, .. }) = &mut kind
        {
            text.truncate(text.floor_char_boundary(2 * EVENT_BYTES));
        }
        let snapshot = self.snapshot(&kind).map(Box::new);
        self.execution.emit(kind).await;
        self.dump(snapshot).await;
        if let Some(occasion) = occasion {
            self.dispatch(occasion).await;
        }
    }

    pub(crate) async fn report_error(&self, Fault { code, message }: Fault, run_handlers: bool) {
        self.report(Message::Error(Remark { code, sub_component: String::new(), text: message }), run_handlers).await;
    }

    /// The event belongs to the variable's owner.
    pub(crate) async fn announce_change(&self, cell: &Arc<Cell>, held: Held) {
        let owner = self.lineage().find(|attempt| attempt.execution.number == cell.declarer).unwrap_or(self);
        let shown = if held.reveals(self.secrets()) { MASK.into() } else { held.value };
        let (name, text) = (cell.variable.name.to_string(), self.presentable(shown.to_string()));
        let size = name.len() + text.len();
        self.emit_within_quota(owner, EventKind::VariableChanged { text: text.clone(), name }, size).await;
        if self.has_listeners(owner, &Trigger::VariableChanged) {
            let occasion = Occasion::new(Trigger::VariableChanged, owner, Remark { text, ..Remark::default() });
            self.dispatch_and_go_on(Occasion { changed: Some((cell.variable.clone(), shown)), ..occasion }).await;
        }
    }
}
