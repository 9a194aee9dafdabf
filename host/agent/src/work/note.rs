//! What a piece of work tells whoever follows it.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use stepwell_model::{Event, EventKind};

#[derive(Debug, Serialize, Deserialize)]
pub enum Note {
    /// The events that follow are this run's. A later run takes over from the one before.
    Run { run: u64, package: String, warnings: Vec<String> },
    /// Every event, whatever the run's log level.
    Event(#[serde(serialize_with = "write_event", deserialize_with = "read_event")] Event),
    /// A target is done with its database, and holds little memory.
    Unburdened,
    /// The run has lost its worker, and no other has taken over yet. It has no more events.
    Unattended { warning: String },
}

fn write_event<S: Serializer>(event: &Event, output: S) -> Result<S::Ok, S::Error> {
    let mut line = Vec::new();
    event.write_json(0, &mut line);
    output.serialize_str(&String::from_utf8_lossy(&line))
}

fn read_event<'de, D: Deserializer<'de>>(input: D) -> Result<Event, D::Error> {
    Note::event(&String::deserialize(input)?).map_err(serde::de::Error::custom)
}

impl Note {
    /// Keeps the package's variables digit for digit, as [`Event::from_json`] cannot.
    pub(crate) fn event(line: &str) -> serde_json::Result<Event> {
        #[derive(Deserialize)]
        struct Exact<T> {
            variables: T,
        }
        let mut event = Event::from_json(line)?;
        if let EventKind::PostExecute(end) = &mut event.kind
            && end.variables.is_some()
        {
            end.variables = serde_json::from_str::<Exact<_>>(line)?.variables;
        }
        Ok(event)
    }
}
