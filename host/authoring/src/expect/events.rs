//! The expected events: in their order, with any others between them.

use serde_json::Value as Json;
use stepwell_model::Node;

use super::Judge;
use super::keys::field;
use super::pattern::{abridged, fits};

impl Judge<'_> {
    pub(super) fn events(&mut self, events: &[Json]) {
        let (source, mut next) = (self.source, 0);
        for wanted in &self.expect.events {
            let has = |event: &Json, key: &str| field(wanted, key).is_some_and(|own| fits(own, &event[key], source));
            let is_wanted = |event: &Json| wanted.keys().all(|key| key.value == "times" || has(event, key));
            let count = events.iter().filter(|event| is_wanted(event)).count();
            let message = match field(wanted, "times").map(|times| &times.value) {
                Some(Node::Integer(times)) if i64::try_from(count) == Ok(*times) => continue,
                Some(Node::Integer(times)) => format!("the number of such events is {count}, not {times}"),
                _ => match events[next..].iter().position(is_wanted) {
                    Some(passed) => {
                        next += passed + 1;
                        continue;
                    }
                    None if count > 0 => "the run has such an event, but not after the one above".to_owned(),
                    None => "the run has no such event".to_owned(),
                },
            };
            let alike: Vec<String> = events.iter().filter(|event| has(event, "event")).map(Json::to_string).collect();
            let title = if alike.is_empty() { "It has none of that kind." } else { "Of that kind, it has:" };
            let place = wanted.keys().next().map_or(wanted.span, |first| first.span);
            self.fail(place, message, abridged(std::iter::once(title.to_owned()).chain(alike)));
        }
    }
}
