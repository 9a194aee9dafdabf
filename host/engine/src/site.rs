//! A place where steps start: the inside of a container, of a loop's pass, or of a handler.

use std::sync::Arc;

use stepwell_model::journal::{Entry, Fact, Key};
use stepwell_model::plan::{Step, Variable};
use stepwell_model::{End, EventKind, StepResult};

use crate::cell::{Cell, Held};
use crate::env::{Env, Frame};
use crate::token::{Cause, Token};
use crate::turns::Gate;
use crate::{Attempt, Run};

#[derive(Clone)]
pub(crate) struct Site {
    pub run: Arc<Run>,
    /// None only for the package that was started.
    pub parent: Option<Arc<Attempt>>,
    pub env: Arc<Env>,
    pub key: Key,
    pub path: Arc<str>,
    pub token: Arc<Token>,
    /// The steps here are a handler's own: their events stay within them.
    pub is_handler: bool,
}

impl Site {
    pub fn root(run: &Arc<Run>) -> Self {
        let setup = &run.setup;
        let parameters = |declared: &[Arc<Variable>]| -> Frame {
            let cell = |parameter: &Arc<Variable>| {
                let value = setup.inputs.parameters.get(&parameter.name).unwrap_or(&parameter.initial);
                Cell::new(run, parameter, &Key::default(), 0, Held::plain(value.clone())).into()
            };
            declared.iter().map(cell).collect()
        };
        let env = Env {
            package: setup.plan.package.clone(),
            caller: None,
            frames: vec![parameters(&setup.plan.project.parameters), parameters(&setup.plan.package.parameters)],
            slots: vec![Gate::new(setup.limits.run.concurrent.max(1))],
            default_slots: Some(Gate::new(setup.default_concurrency)),
            transactions: Vec::new(),
            run_as: None,
            limits: setup.limits.clone(),
            passes: Vec::new(),
            occasion: None,
            handler_depth: 0,
        };
        let (run, token) = (run.clone(), run.token.clone());
        Self { run, parent: None, env: Arc::new(env), key: Key::default(), path: "/".into(), token, is_handler: false }
    }

    pub fn inside(attempt: &Arc<Attempt>) -> Self {
        Self {
            run: attempt.run().clone(),
            parent: Some(attempt.clone()),
            env: attempt.env().clone(),
            key: attempt.execution.key.clone(),
            path: attempt.execution.path.clone(),
            token: attempt.token.clone(),
            is_handler: false,
        }
    }

    pub fn env_mut(&mut self) -> &mut Env {
        Arc::make_mut(&mut self.env)
    }

    /// The key and the path of a step here.
    pub fn address(&self, step: &Step) -> (Key, Arc<str>) {
        match self.parent {
            None => (self.key.clone(), self.path.clone()),
            Some(_) => (self.key.child(&step.name), beneath(&self.path, &step.name)),
        }
    }

    pub fn parent_number(&self) -> u64 {
        self.parent.as_ref().map_or(0, |parent| parent.execution.number)
    }

    /// If not, the containers that this cuts short are marked.
    pub fn may_start(&self) -> bool {
        let Some(parent) = &self.parent else { return true };
        !self.token.has(Cause::Stop) && (self.is_handler || parent.admits_more())
    }

    /// Records a step that does not run.
    pub async fn pass_over(&self, step: &Step, result: StepResult, cut_off: bool) -> StepResult {
        let (key, path) = self.address(step);
        self.run.note(&Entry {
            key,
            fact: Fact::Ended { result, attempts: 0, errors: 0, cut_off },
            writes: Vec::new(),
        });
        let end = End::without_start(self.parent_number(), result);
        self.run.emit(&path, self.run.next_execution(), EventKind::PostExecute(end)).await;
        result
    }
}

pub(crate) fn beneath(path: &str, name: &str) -> Arc<str> {
    [path.trim_end_matches('/'), "/", name].concat().into()
}
