//! Reads a running run's counts and variables, for those who watch it. Nothing is spent on them until it is asked.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use jiff::Timestamp;
use stepwell_expr::Value;
use stepwell_model::{Gauges, Secrets, Shown, StepGauge, VariableGauge};

use crate::cell::Held;
use crate::env::Frame;
use crate::{Attempt, Run};

const MOST_STEPS: usize = 1000;
const MOST_VARIABLES: usize = 1000;
/// Of a larger value, only so much is searched for secrets, and far less is shown.
const SEARCHED_BYTES: usize = 64 << 10;

impl Run {
    pub fn gauges(&self) -> Gauges {
        let attempts = self.oldest_running(MOST_STEPS);
        let package: Arc<str> = "/".into();
        let mut frames: Vec<(&Arc<str>, &Frame)> =
            self.parameters.get().into_iter().flatten().map(|frame| (&package, frame)).collect();
        let mut seen = HashSet::new();
        for attempt in attempts.iter().filter(|attempt| seen.insert(attempt.path())) {
            let all = &attempt.env().frames;
            let is_child = attempt.execution.is_package() && attempt.parent().is_some();
            let own = [all.get(1).filter(|_| is_child), all.last().filter(|_| !attempt.step().variables.is_empty())];
            frames.extend(own.into_iter().flatten().map(|frame| (&attempt.execution.path, frame)));
        }
        let cells = frames.iter().flat_map(|(scope, frame)| frame.iter().map(move |binding| (*scope, &binding.cell)));
        // Evaluating an expression may add to the run's secrets, and watching must change nothing.
        let stored = cells.filter(|(_, cell)| cell.variable.expr.is_none()).take(MOST_VARIABLES);
        let variables = stored.map(|(scope, cell)| VariableGauge {
            scope: scope.clone(),
            name: cell.variable.name.clone(),
            value: shown(cell.get(None), &self.setup.secrets),
        });
        Gauges { time: Timestamp::now(), steps: attempts.iter().map(gauge).collect(), variables: variables.collect() }
    }
}

fn gauge(attempt: &Arc<Attempt>) -> StepGauge {
    StepGauge {
        execution: attempt.execution.number,
        attempt: attempt.number,
        errors: attempt.errors(),
        max_errors: attempt.rules().max_errors,
        fuel: attempt.usage.fuel.load(Relaxed),
        memory_bytes: attempt.usage.peak_memory.load(Relaxed),
    }
}

fn shown(Held { value, secret }: Held, secrets: &Secrets) -> Shown {
    let head = |text: &str| {
        Value::from(&text[..text.floor_char_boundary(secrets.safe_cut(&text.as_bytes()[..SEARCHED_BYTES]))])
    };
    let cut = value.size() > SEARCHED_BYTES && !secret;
    let value = match &value {
        Value::String(text) if cut => head(text),
        Value::Json(json) if cut => head(json.as_str()),
        Value::Bytes(bytes) if cut => Value::Bytes(bytes[..SEARCHED_BYTES].into()),
        _ => value,
    };
    let shown = Shown::new(&Held { value, secret }.masked(secrets).to_string());
    Shown { cut: cut || shown.cut, ..shown }
}
