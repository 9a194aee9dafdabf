//! What a run did, in the keys that `--json` prints.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::{Map, Value as Json, json};
use stepwell_model::{Event, EventKind};

const ERRORS_SHOWN: usize = 10;

#[derive(Default)]
pub struct Observed {
    /// The last end of each path, with the number of its `starts`.
    pub steps: IndexMap<String, Json>,
    pub variables: Map<String, Json>,
    /// All but starts and ends, which no quota bounds.
    pub events: Vec<Json>,
    starts: HashMap<String, u64>,
}

impl Observed {
    /// Tells whether it was the run's last event.
    pub fn take_in(&mut self, event: &Event) -> bool {
        let (path, mut fields) = (event.path.to_string(), json!(event.kind));
        match &event.kind {
            EventKind::PreExecute(_) => *self.starts.entry(path).or_default() += 1,
            EventKind::PostExecute(end) => {
                if let Json::Object(variables) = fields["variables"].take() {
                    self.variables = variables;
                }
                fields["starts"] = self.starts.get(&path).copied().unwrap_or(0).into();
                self.steps.insert(path, fields);
                return end.parent == 0;
            }
            _ => {
                fields["path"] = path.into();
                self.events.push(fields);
            }
        }
        false
    }

    pub fn result(&self) -> &str {
        match self.steps.get("/").and_then(|end| end["result"].as_str()) {
            // As for the exit code.
            Some("disabled") => "success",
            result => result.unwrap_or("unknown"),
        }
    }

    pub fn errors(&self) -> Vec<String> {
        let text = |field: &Json| field.as_str().unwrap_or_default().to_owned();
        let errors = self.events.iter().filter(|event| event["event"] == "error").take(ERRORS_SHOWN);
        errors.map(|error| format!("{}: {}", text(&error["path"]), text(&error["text"]))).collect()
    }
}
