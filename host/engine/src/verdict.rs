//! From how an attempt ended, and what was counted at it, to its result.

use stepwell_expr::Value;
use stepwell_model::plan::Forced;
use stepwell_model::{Failure, Fault, Reason, StepResult};

use crate::Attempt;

#[derive(Default)]
pub(crate) struct Ending {
    /// It fails whatever its count.
    pub failure: Option<Reason>,
    /// The one error that names the cause, until it is fired.
    pub error: Option<Fault>,
    /// The step itself, or one above it, was stopped.
    pub stopped: bool,
    pub child_stopped: bool,
    pub execution_value: Option<Value>,
}

impl From<Failure> for Ending {
    fn from(Failure { reason, fault }: Failure) -> Self {
        Self { failure: Some(reason), error: Some(fault), ..Self::default() }
    }
}

impl Ending {
    pub fn stopped() -> Self {
        Self { stopped: true, ..Self::default() }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Verdict {
    pub result: StepResult,
    pub reason: Option<Reason>,
}

impl Verdict {
    pub fn failure(reason: Reason) -> Self {
        Self { result: StepResult::Failure, reason: Some(reason) }
    }

    pub fn forced(self, forced: Forced) -> Self {
        match (self.result, forced) {
            (StepResult::Failure, Forced::Success) => Self { result: StepResult::Success, reason: None },
            (StepResult::Success, Forced::Failure) => Self::failure(Reason::Forced),
            _ => self,
        }
    }
}

impl Attempt {
    pub(crate) fn judge(&self, ending: &Ending) -> Verdict {
        let failed = self.counts.lock().failed;
        let own = failed.filter(|reason| *reason != Reason::Child);
        let reason = ending.failure.or(own).or(self.is_at_limit().then_some(Reason::Errors)).or(failed);
        let stopped = Verdict { result: StepResult::Stopped, reason: None };
        match reason {
            _ if ending.stopped => stopped,
            Some(reason) => Verdict::failure(reason),
            None if ending.child_stopped && !self.rules().absorbs_stops => stopped,
            None => Verdict { result: StepResult::Success, reason: None },
        }
    }
}
