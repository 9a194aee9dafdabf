//! Finds the events that a filter wants. It looks at bytes first, and reads as JSON only the lines that may match.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use memchr::{memchr, memrchr};
use stepwell_model::{Event, EventKind};

use super::{Kinds, Message, MessageCursor, MessageFilter, MessageKind};
use crate::Result;
use crate::fold::shortened;

/// A page stays small enough to send, though one text may be a megabyte. `stepwell logs` prints them whole.
const LONGEST_TEXT: usize = 16 << 10;
/// The bytes are searched for as much of a text's beginning as has this many spellings, and this many characters.
const MOST_SPELLINGS: usize = 32;
const MOST_CHARACTERS: usize = 200;
/// No character above it has a case.
const LAST_CASED: char = '\u{1E943}';

pub(super) struct Sieve {
    pub kinds: Kinds,
    /// Without a slash at its end, so the package's is empty.
    step: String,
    text: String,
    /// A line that matches has a hit of each, once its ASCII is in lower case. The most telling is first.
    finders: Vec<AhoCorasick>,
}

impl Sieve {
    pub fn new(filter: &MessageFilter) -> Sieve {
        let wanted = MessageKind::ALL.into_iter().filter(|kind| {
            let is_listed = if filter.kind.is_empty() { kind.is_message() } else { filter.kind.contains(kind) };
            is_listed && filter.severity.is_none_or(|least| kind.severity() >= least)
        });
        let step = filter.step.as_deref().unwrap_or_default().trim_matches('/');
        let step = if step.is_empty() { String::new() } else { format!("/{step}") };
        let text = fold_case(filter.text.as_deref().unwrap_or_default());
        let path = |end| format!("\"path\":\"{}{end}", escaped(&step).to_ascii_lowercase());
        let patterns = [
            (!text.is_empty()).then(|| spellings(&text)),
            (!step.is_empty()).then(|| vec![path('"'), path('/')]),
            Some(wanted.clone().map(|kind| format!("{}\",", kind.name())).collect()),
        ];
        let finders = patterns.into_iter().flatten().filter_map(|patterns| AhoCorasick::new(patterns).ok()).collect();
        Sieve { kinds: wanted.fold(Kinds::default(), Kinds::with), step, text, finders }
    }

    pub fn wants_step(&self, path: &str) -> bool {
        path.strip_prefix(&self.step).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// The lines that may match, each with its line break.
    pub fn candidates(&self, lines: &[u8]) -> Vec<Range<usize>> {
        let (lowered, mut found, mut from) = (lines.to_ascii_lowercase(), Vec::new(), 0);
        let Some((first, others)) = self.finders.split_first() else { return found };
        while let Some(hit) = first.find(&lowered[from..]).map(|hit| from + hit.start()) {
            let start = memrchr(b'\n', &lowered[..hit]).map_or(0, |at| at + 1);
            from = memchr(b'\n', &lowered[hit..]).map_or(lowered.len(), |at| hit + at + 1);
            found.extend(others.iter().all(|other| other.is_match(&lowered[start..from])).then_some(start..from));
        }
        found
    }

    pub fn message(&self, line: &[u8], cursor: MessageCursor) -> Result<Option<Message>> {
        let event = Event::from_json(&String::from_utf8_lossy(line))?;
        let (kind, (sub_component, name, text)) = (MessageKind::of(&event.kind), event.kind.texts());
        let has_text = |own: &str| fold_case(own).contains(&self.text);
        let matches = self.kinds.has(kind)
            && self.wants_step(&event.path)
            && (self.text.is_empty() || has_text(text) || has_text(sub_component) || name.is_some_and(has_text));
        Ok(matches.then(|| Message {
            cursor,
            time: event.time,
            path: event.path.to_string(),
            kind,
            severity: kind.severity(),
            code: match &event.kind {
                EventKind::Information(said) | EventKind::Warning(said) | EventKind::Error(said) => Some(said.code),
                _ => None,
            },
            sub_component: shortened(sub_component, LONGEST_TEXT),
            name: name.map(|name| shortened(name, LONGEST_TEXT)),
            text: shortened(text, LONGEST_TEXT),
        }))
    }
}

/// The same for texts that differ only in case.
pub(crate) fn fold_case(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.chars().map(fold).collect() }
}

/// Through upper case, so that both of Greek's small sigmas meet. Nothing else becomes ASCII.
fn fold(c: char) -> char {
    fn only(mut chars: impl ExactSizeIterator<Item = char>) -> Option<char> {
        if chars.len() == 1 { chars.next() } else { None }
    }
    only(only(c.to_uppercase()).unwrap_or(c).to_lowercase()).filter(|low| low.is_ascii() == c.is_ascii()).unwrap_or(c)
}

fn escaped(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// The ways in which the beginning of a folded text may stand in a line whose ASCII is in lower case.
fn spellings(text: &str) -> Vec<String> {
    static FOLDS: LazyLock<Vec<(char, char)>> =
        LazyLock::new(|| ('\u{80}'..=LAST_CASED).map(|c| (c, fold(c))).filter(|(c, folded)| c != folded).collect());
    let others = if text.is_ascii() { &[][..] } else { &FOLDS[..] };
    let mut spellings = vec![String::new()];
    for wanted in text.chars().take(MOST_CHARACTERS) {
        let forms = others.iter().filter(|(_, folded)| *folded == wanted).map(|(c, _)| *c).chain([wanted]);
        let forms: Vec<String> = forms.map(|form| escaped(form.encode_utf8(&mut [0; 4]))).collect();
        if spellings.len() * forms.len() > MOST_SPELLINGS {
            break;
        }
        spellings =
            spellings.iter().flat_map(|start| forms.iter().map(move |form| [&**start, form].concat())).collect();
    }
    spellings
}
