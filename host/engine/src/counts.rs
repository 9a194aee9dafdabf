//! Error counts, and the other ways in which one step's failure reaches those above it.

use stepwell_model::Reason;

use crate::Attempt;

#[derive(Default)]
pub(crate) struct Counts {
    pub errors: u64,
    /// The attempt may yet be retried, so nothing reaches beyond it.
    holding: bool,
    /// Errors that reach the parent if this attempt proves final.
    held: u64,
    /// It fails whatever its count.
    pub failed: Option<Reason>,
    /// A step beneath it failed with `fail_package`.
    doomed: bool,
    /// Something beneath it was kept from starting.
    pub cut_short: bool,
    /// The code and the text, masked.
    pub last_error: Option<(i32, String)>,
}

impl Counts {
    pub fn new(may_be_retried: bool) -> Self {
        Self { holding: may_be_retried, ..Self::default() }
    }
}

impl Attempt {
    pub(crate) fn errors(&self) -> u64 {
        self.counts.lock().errors
    }

    pub(crate) fn is_at_limit(&self) -> bool {
        self.errors() >= self.rules().max_errors
    }

    /// Counts errors here and as far up as they go.
    pub(crate) fn count(&self, errors: u64, last: Option<&(i32, String)>) {
        for attempt in self.lineage() {
            let mut counts = attempt.counts.lock();
            counts.errors += errors;
            counts.last_error = last.cloned().or(counts.last_error.take());
            if !attempt.rules().propagates {
                return;
            }
            if counts.holding {
                counts.held += errors;
                return;
            }
        }
    }

    pub(crate) fn fail(&self, reason: Reason) {
        self.counts.lock().failed.get_or_insert(reason);
    }

    /// Applies `fail_parent` and `fail_package`.
    pub(crate) fn pass_on_failure(&self) {
        let (rules, Some(parent)) = (self.rules(), self.parent()) else { return };
        if rules.fails_parent {
            parent.fail(Reason::Child);
        }
        if rules.fails_package && !self.execution.is_package() {
            parent.doom();
        }
    }

    /// Fails the package around this attempt, and keeps anything more from starting in it.
    pub(crate) fn doom(&self) {
        let reached = self.lineage().find(|attempt| attempt.execution.is_package() || attempt.counts.lock().holding);
        if let Some(attempt) = reached {
            attempt.counts.lock().doomed = true;
            if attempt.execution.is_package() {
                attempt.fail(Reason::Child);
            }
        }
    }

    /// This attempt is the last: what it held back goes up.
    pub(crate) fn prove_final(&self) {
        let (held, last, doomed) = {
            let mut counts = self.counts.lock();
            let was_holding = std::mem::take(&mut counts.holding);
            (std::mem::take(&mut counts.held), counts.last_error.clone(), counts.doomed && was_holding)
        };
        let Some(parent) = self.parent() else { return };
        if held > 0 {
            parent.count(held, last.as_ref());
        }
        if doomed && !self.execution.is_package() {
            parent.doom();
        }
    }

    /// Whether a further step may start in this container. If not, it is marked as cut short, with each one up to
    /// the cause.
    pub(crate) fn admits_more(&self) -> bool {
        let mut cause = None;
        for (height, attempt) in self.lineage().enumerate() {
            if attempt.counts.lock().doomed {
                cause = Some((height, true));
            } else if attempt.rules().halts && attempt.is_at_limit() {
                cause = cause.or(Some((height, false)));
            }
            if attempt.execution.site.is_handler {
                break;
            }
        }
        let Some((height, doomed)) = cause else { return true };
        for attempt in self.lineage().take(height + 1) {
            attempt.counts.lock().cut_short = true;
            // Half of a transaction must not be committed, and one that is rolled back is no success.
            if doomed || attempt.step().transaction.is_some() {
                attempt.fail(Reason::Child);
            }
        }
        false
    }
}
