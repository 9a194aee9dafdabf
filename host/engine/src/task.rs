//! Running one attempt of a task: its turn, its stop, and its grace.

use std::future::{Future, poll_fn};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use stepwell_model::plan::{Body, Step, VariableId};
use stepwell_model::{Completion, TaskResult};

use crate::cell::Held;
use crate::env::Env;
use crate::token::Cause;
use crate::turns::{Haste, Hold, Turns};
use crate::{Attempt, Run};

/// The right to execute: the variables that the task writes, and a slot at every level.
pub(crate) struct Turn {
    /// Dropped first, so that whoever waits for both finds both free.
    _variables: Hold,
    slots: Option<Hold>,
}

impl Turn {
    pub async fn take(turns: &Turns, env: &Env, step: &Step, haste: Haste) -> Self {
        let mut variables = turns.take(env.variable_gates(&step.writes).chain(env.slot_gates()).collect(), haste).await;
        let slots = Some(variables.split_off(step.writes.len()));
        Self { _variables: variables, slots }
    }
}

/// Handlers' steps take what they write without waiting for those who have reserved it.
pub(crate) async fn reserve(run: &Run, env: &Env, variables: &[VariableId]) -> Hold {
    match env.handler_depth {
        0 => run.turns.take(env.reservations(variables), Haste::InOrder).await,
        _ => run.turns.barge(env.reservations(variables)),
    }
}

pub(crate) fn joined<T>(result: Result<T, tokio::task::JoinError>) -> T {
    result.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

impl Attempt {
    /// Takes back whatever the task has given up.
    pub(crate) async fn take_turn_again(&self) {
        let (turns, env) = (&self.run().turns, &self.execution.site.env);
        let has_slots = self.turn.lock().as_ref().map(|turn| turn.slots.is_some());
        match has_slots {
            Some(true) => {}
            Some(false) => {
                let slots = turns.take(env.slot_gates().collect(), Haste::First).await;
                if let Some(turn) = &mut *self.turn.lock() {
                    turn.slots = Some(slots);
                }
            }
            None => {
                let turn = Turn::take(turns, env, self.step(), Haste::First).await;
                *self.turn.lock() = Some(turn);
            }
        }
    }

    pub(crate) fn release_slots(&self) {
        if let Some(turn) = &mut *self.turn.lock() {
            turn.slots = None;
        }
    }

    /// None if a stop or a timeout ended it.
    pub(crate) async fn run_task(self: &Arc<Self>) -> Option<TaskResult> {
        let in_place = self.execution.alone || matches!(self.step().body, Body::Set(_));
        let result = match in_place {
            true => self.until_ended().await,
            false => {
                let this = self.clone();
                joined(tokio::spawn(async move { this.until_ended().await }).await)
            }
        };
        drop(self.handling.lock().await);
        result
    }

    async fn until_ended(self: &Arc<Self>) -> Option<TaskResult> {
        let grace = match self.evaluate(&self.step().policy.grace) {
            Ok(grace) => grace.0,
            Err(failure) => return Some(Err(failure)),
        };
        let mut work = pin!(self.metered(self.work()));
        if let Some(result) = self.token.unless(Cause::Stop, &mut work).await {
            return Some(result);
        }
        if self.committing.load(std::sync::atomic::Ordering::SeqCst) {
            return self.token.unless(Cause::Abort, work).await.filter(Result::is_ok);
        }
        if self.asks_to_cancel.load(Relaxed) {
            let end = tokio::time::Instant::now() + grace;
            let last_chance = self.token.child();
            last_chance.with_deadline(Some(end), last_chance.unless(Cause::Timeout, work)).await;
        }
        None
    }

    async fn work(self: &Arc<Self>) -> TaskResult {
        self.take_turn_again().await;
        let completion = match &self.step().body {
            Body::Task(task) => self.run().setup.tasks.run(task, self).await?,
            Body::Set(assignments) => self.scope().assign(assignments).await.map(|()| Completion::default())?,
            _ => unreachable!("only tasks take turns"),
        };
        if let (Some(id), Some(value)) = (self.step().value_into, &completion.execution_value) {
            self.scope().write(id, Held::plain(value.clone())).await?;
        }
        Ok(completion)
    }

    /// Adds the fuel to the run's as it is burnt.
    async fn metered<T>(&self, work: impl Future<Output = T>) -> T {
        let (mut work, mut counted) = (pin!(work), 0);
        poll_fn(|cx| {
            let poll = work.as_mut().poll(cx);
            let burnt = self.usage.fuel.load(Relaxed);
            self.run().spend_fuel(burnt.saturating_sub(std::mem::replace(&mut counted, burnt)));
            poll
        })
        .await
    }
}
