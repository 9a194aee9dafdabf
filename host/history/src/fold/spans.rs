//! A step's attempts on the timeline. When there are too many, neighbours are joined.

use serde::{Deserialize, Serialize};

use crate::{Span, StepState};

const MOST_FOR_A_STEP: usize = 40;
const MOST_FOR_A_RUN: usize = 20_000;

pub(super) fn most_for_each(steps: usize) -> usize {
    (MOST_FOR_A_RUN / steps).clamp(1, MOST_FOR_A_STEP)
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Spans {
    /// In the order of their ends.
    pub list: Vec<Span>,
    /// How many attempts a span takes before the next begins, as a power of two.
    doublings: u32,
}

impl Spans {
    pub(super) fn push(&mut self, span: Span, most: usize) {
        match self.list.last_mut() {
            None => self.list = vec![span],
            Some(last) if last.count < 2_u64.saturating_pow(self.doublings) => *last = join(*last, span),
            Some(_) => self.list.push(span),
        }
        while self.list.len() > most {
            self.list = self.list.chunks(2).filter_map(|pair| pair.iter().copied().reduce(join)).collect();
            self.doublings += 1;
        }
    }
}

fn join(one: Span, other: Span) -> Span {
    let worst = [StepState::Failure, StepState::Stopped].into_iter().find(|bad| [one.state, other.state].contains(bad));
    Span {
        start: one.start.min(other.start),
        end: one.end.max(other.end),
        state: worst.unwrap_or(other.state),
        count: one.count + other.count,
    }
}
