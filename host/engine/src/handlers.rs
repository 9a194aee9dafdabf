//! Running the handlers that an event sets off.

use std::sync::Arc;

use jiff::Timestamp;
use stepwell_expr::Value;
use stepwell_model::plan::{Graph, Trigger, Variable};
use stepwell_model::{BoxFuture, Remark, StepResult};

use crate::Attempt;
use crate::env::Env;
use crate::site::{Site, beneath};
use crate::token::Cause;

/// An event, as its handlers see it. Texts are masked.
pub(crate) struct Occasion {
    pub trigger: Trigger,
    pub source: Arc<Attempt>,
    pub time: Timestamp,
    pub remark: Remark,
    pub progress: Option<(i32, i64)>,
    pub arguments: Vec<serde_json::Value>,
    pub result: Option<StepResult>,
    pub execution_value: Option<Value>,
    pub changed: Option<(Arc<Variable>, Value)>,
}

impl Occasion {
    pub fn new(trigger: Trigger, source: &Attempt, remark: Remark) -> Self {
        Self {
            trigger,
            source: source.shared(),
            time: Timestamp::now(),
            remark,
            progress: None,
            arguments: Vec::new(),
            result: None,
            execution_value: None,
            changed: None,
        }
    }
}

impl Attempt {
    /// The handlers for an event of `source`, which is this attempt or encloses it, innermost first. Each comes with
    /// the innermost env of its own package on the way there.
    fn listeners<'a>(
        &'a self,
        source: &'a Attempt,
        trigger: &'a Trigger,
    ) -> impl Iterator<Item = (&'a Attempt, &'a Graph, &'a Env)> {
        let mut next = Some((self, &**self.env()));
        let climb = std::iter::from_fn(move || {
            let (attempt, view) = next.take()?;
            let kept_here = attempt.execution.site.is_handler
                || *trigger == Trigger::Finally
                || (*trigger == Trigger::Error && !attempt.rules().propagates);
            next = attempt
                .parent()
                .filter(|_| !kept_here)
                .map(|parent| (&**parent, if attempt.execution.is_package() { &**parent.env() } else { view }));
            Some((attempt, view))
        });
        climb
            .skip_while(move |(attempt, _)| !std::ptr::eq(*attempt, source))
            .filter_map(move |(owner, view)| Some((owner, owner.step().handler(trigger)?, view)))
    }

    pub(crate) fn has_listeners(&self, source: &Attempt, trigger: &Trigger) -> bool {
        self.listeners(source, trigger).next().is_some() && !self.token.has(Cause::Abort)
    }

    /// Runs the handlers on this step's behalf. The step gives up its turn, so that they never wait for it.
    pub(crate) fn dispatch(&self, occasion: Occasion) -> BoxFuture<'_, ()> {
        Box::pin(async move {
            self.turn.lock().take();
            let occasion = Arc::new(occasion);
            let listeners: Vec<_> = self.listeners(&occasion.source, &occasion.trigger).collect();
            for (owner, graph, view) in listeners {
                let site = self.handler_site(owner, view, &occasion);
                crate::graph::run(&site, graph, self.execution.alone).await;
            }
        })
    }

    fn handler_site(&self, owner: &Attempt, view: &Env, occasion: &Arc<Occasion>) -> Site {
        let (own, name) = (self.env(), format!("@{}", occasion.trigger));
        let env = Env {
            // As the source sees them: a concurrent pass has its own copies.
            frames: view.frames[..owner.env().frames.len()].to_vec(),
            slots: own.slots.clone(),
            default_slots: own.default_slots.clone(),
            transactions: own.transactions.clone(),
            passes: own.passes.clone(),
            occasion: Some(occasion.clone()),
            handler_depth: own.handler_depth + 1,
            ..(**owner.env()).clone()
        };
        // A stop or a timeout ends the handlers that it finds running, but not those that come after it.
        let sheltered = self.token.has(Cause::Stop) || occasion.trigger == Trigger::Finally;
        Site {
            run: self.run().clone(),
            parent: Some(owner.shared()),
            env: Arc::new(env),
            key: self.execution.key.child(&name),
            path: beneath(owner.path(), &name),
            token: if sheltered { self.token.sheltered_child() } else { self.token.clone() },
            is_handler: true,
        }
    }

    /// For a task in mid-flight: its future may be dropped at any time, and the handlers' steps must still end.
    pub(crate) async fn dispatch_and_go_on(&self, occasion: Occasion) {
        if !self.step().is_task() {
            return self.dispatch(occasion).await;
        }
        let (this, handling) = (self.shared(), self.handling.clone().lock_owned().await);
        let handlers = tokio::spawn(tokio::task::unconstrained(async move {
            this.dispatch(occasion).await;
            drop(handling);
        }));
        crate::task::joined(handlers.await);
        self.take_turn_again().await;
    }
}
