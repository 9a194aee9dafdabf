use std::time::Duration;

use proptest::option::of;
use proptest::prelude::Strategy;
use proptest::sample::{select, subsequence};
use proptest::{prop_assert_eq, proptest};
use stepwell_catalog::{Catalog, LogLevel};
use stepwell_model::Event;

use super::random::{PATHS, Recording, story};
use super::seeded;
use crate::messages::messages_within;
use crate::{Message, MessageCursor, MessageFilter, MessageKind, Severity};

const SOUGHT: [&str; 12] = ["row", "W 1", "n", "\n", "\"", "\\", "TEXT", "GRÖ", "οδοσ", "u0001", "error", "sub_comp"];

fn filter() -> impl Strategy<Value = MessageFilter> {
    let kinds = subsequence(&MessageKind::ALL[..], 0..3);
    (kinds, of(select(&Severity::ALL[..])), of(select(&PATHS[..])), of(select(&SOUGHT[..])), 1..20_u32).prop_map(
        |(kind, severity, step, text, limit)| MessageFilter {
            kind,
            severity,
            step: step.map(Into::into),
            text: text.map(Into::into),
            limit: Some(limit),
            ..MessageFilter::default()
        },
    )
}

fn is_wanted(event: &Event, filter: &MessageFilter) -> bool {
    let (kind, (sub_component, name, text)) = (MessageKind::of(&event.kind), event.kind.texts());
    let texts = [sub_component, name.unwrap_or_default(), text].map(str::to_uppercase);
    (filter.kind.contains(&kind) || (filter.kind.is_empty() && kind.is_message()))
        && Some(kind.severity()) >= filter.severity
        && filter
            .step
            .as_ref()
            .is_none_or(|step| step == "/" || format!("{}/", event.path).starts_with(&format!("{step}/")))
        && filter.text.as_ref().is_none_or(|sought| texts.iter().any(|text| text.contains(&sought.to_uppercase())))
}

fn all_pages(catalog: &Catalog, mut filter: MessageFilter, budget: Duration) -> Vec<Message> {
    let mut all = Vec::new();
    loop {
        let page = messages_within(catalog, 1, &filter, budget).unwrap();
        assert!(page.messages.len() <= filter.limit.unwrap() as usize);
        let (at, cursor, next) = match filter.before {
            Some(_) => (0, &mut filter.before, page.earlier),
            None => (all.len(), &mut filter.after, page.later),
        };
        all.splice(at..at, page.messages);
        let Some(next) = next else { return all };
        assert_ne!(cursor.replace(next.to_string().parse().unwrap()), Some(next));
    }
}

proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn pages_read_either_way_hold_just_the_events_that_match(
        story in story(),
        filters in proptest::collection::vec(filter(), 12),
    ) {
        let mut recording = Recording::new(LogLevel::Verbose);
        story.iter().for_each(|(event, then)| recording.record(event, *then));
        recording.finish();
        for (filter, budget) in filters.into_iter().zip([Duration::ZERO, Duration::from_secs(60)].into_iter().cycle()) {
            let events = story.iter().map(|(event, _)| event).filter(|event| is_wanted(event, &filter));
            let wanted: Vec<_> = events.map(|event| (event.time, &*event.path, event.kind.texts().2)).collect();
            let forwards = all_pages(&recording.catalog, filter.clone(), budget);
            let found: Vec<_> = forwards.iter().map(|message| (message.time, &*message.path, &*message.text)).collect();
            prop_assert_eq!(found, wanted, "{:?}", filter);
            let last = MessageFilter { before: Some(MessageCursor::END), ..filter };
            prop_assert_eq!(all_pages(&recording.catalog, last, budget), forwards);
        }
    }
}
