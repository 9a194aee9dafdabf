//! The storage of one variable.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;
use stepwell_expr::Value;
use stepwell_model::journal::{Key, Stored, Write};
use stepwell_model::plan::Variable;
use stepwell_model::{MASK, Secrets};

use crate::Run;
use crate::turns::Gate;

/// A value, and whether it is sensitive or made from something that is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Held {
    pub value: Value,
    pub secret: bool,
}

/// A text this short, made from a secret, tells little; masking it everywhere would garble the log.
const SHORTEST_DERIVED: usize = 3;

impl Held {
    pub fn plain(value: Value) -> Self {
        Self { value, secret: false }
    }

    /// Adds it to what is masked, if it is secret.
    pub fn conceal(&self, secrets: &Secrets, declared: bool) {
        if !self.secret || matches!(self.value, Value::Null | Value::Bool(_)) {
            return;
        }
        let text = self.value.to_string();
        if declared || text.len() >= SHORTEST_DERIVED {
            secrets.add(&text);
        }
        if let Value::Json(json) = &self.value {
            conceal_strings(&serde_json::from_str(json.as_str()).unwrap_or_default(), secrets);
        }
    }

    /// As it may be shown.
    pub fn masked(self, secrets: &Secrets) -> Value {
        match &self.value {
            _ if !self.reveals(secrets) => self.value,
            Value::String(text) if !self.secret => Value::from(&*secrets.mask(text)),
            _ => MASK.into(),
        }
    }

    /// Also true when a script has copied a secret into it.
    pub fn reveals(&self, secrets: &Secrets) -> bool {
        match &self.value {
            Value::Null => false,
            _ if self.secret => true,
            Value::Bool(_) => false,
            Value::String(text) => secrets.is_in(text),
            Value::Json(json) => secrets.is_in(json.as_str()),
            Value::Bytes(bytes) if secrets.is_in(&String::from_utf8_lossy(bytes)) => true,
            other => secrets.is_in(&other.to_string()),
        }
    }
}

fn conceal_strings(json: &serde_json::Value, secrets: &Secrets) {
    match json {
        serde_json::Value::String(text) if text.len() >= SHORTEST_DERIVED => secrets.add(text),
        serde_json::Value::Array(items) => items.iter().for_each(|item| conceal_strings(item, secrets)),
        serde_json::Value::Object(members) => members.values().for_each(|member| conceal_strings(member, secrets)),
        _ => {}
    }
}

pub(crate) struct Cell {
    pub variable: Arc<Variable>,
    pub owner: Key,
    /// The execution at which `variable_changed` starts.
    pub declarer: u64,
    pub executing: Arc<Gate>,
    state: Mutex<State>,
    /// In a resumed run, its first value and then the kept writes, each with its sequence number.
    history: Vec<(u64, Held)>,
    /// The bytes in all the run's cells.
    total: Arc<AtomicU64>,
}

struct State {
    held: Held,
    /// The last write by a handler, which a retry does not undo.
    by_handler: Option<HandlerWrite>,
}

struct HandlerWrite {
    sequence: u64,
    depth: u32,
    held: Held,
}

impl Cell {
    pub fn new(run: &Run, variable: &Arc<Variable>, owner: &Key, declarer: u64, mut first: Held) -> Self {
        first.secret |= variable.sensitive;
        first.conceal(&run.setup.secrets, variable.sensitive);
        let mut history: Vec<_> = run.setup.resume.writes_to(owner, variable).collect();
        if !history.is_empty() {
            history.insert(0, (0, first.clone()));
        }
        let held = history.last().map_or(first, |(_, held)| held.clone());
        let cell = Self {
            variable: variable.clone(),
            owner: owner.clone(),
            declarer,
            executing: Gate::new(1),
            state: Mutex::new(State { held: Held::plain(Value::Null), by_handler: None }),
            history,
            total: run.spent.variables.clone(),
        };
        cell.replace(run, held);
        cell
    }

    /// With `as_of`, the value that it had at that point of the run that is being resumed.
    pub fn get(&self, as_of: Option<u64>) -> Held {
        let earlier = as_of.map(|point| &self.history[..self.history.partition_point(|(at, _)| *at <= point)]);
        match earlier.and_then(<[_]>::last) {
            Some((_, held)) => held.clone(),
            None => self.state.lock().held.clone(),
        }
    }

    /// Gives the value that it had.
    pub fn replace(&self, run: &Run, held: Held) -> Held {
        if let Some(key) = &self.variable.persist {
            run.persisted.lock().insert(key.clone(), Stored::new(&held.value));
        }
        self.total.fetch_add(held.value.size() as u64, Relaxed);
        let old = std::mem::replace(&mut self.state.lock().held, held);
        self.total.fetch_sub(old.value.size() as u64, Relaxed);
        old
    }

    pub fn note_handler_write(&self, sequence: u64, depth: u32, held: Held) {
        self.state.lock().by_handler = Some(HandlerWrite { sequence, depth, held });
    }

    /// What a handler wrote after `sequence`, if that handler lies deeper than `depth`.
    pub fn handler_write_since(&self, sequence: u64, depth: u32) -> Option<Held> {
        let state = self.state.lock();
        let write = state.by_handler.as_ref().filter(|write| write.sequence > sequence && write.depth > depth);
        write.map(|write| write.held.clone())
    }

    pub fn journal(&self, sequence: u64, held: &Held, secrets: &Secrets) -> Write {
        Write {
            owner: self.owner.clone(),
            name: self.variable.name.clone(),
            sequence,
            value: (!held.reveals(secrets)).then(|| Stored::new(&held.value)),
            persist: self.variable.persist.clone(),
        }
    }
}

impl Drop for Cell {
    fn drop(&mut self) {
        self.total.fetch_sub(self.state.get_mut().held.value.size() as u64, Relaxed);
    }
}
