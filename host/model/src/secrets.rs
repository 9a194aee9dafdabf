//! The texts that no output may show.

use std::borrow::Cow;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use indexmap::IndexSet;
use parking_lot::RwLock;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};

pub const MASK: &str = "***";

/// Past this many bytes of secrets, every text is masked whole: memory stays bounded and nothing leaks.
const CAPACITY: usize = 8 << 20;

/// Shorter first words, such as `Bearer`, are seldom the secret itself.
const SHORTEST_WORD: usize = 8;

/// What JavaScript's `encodeURIComponent` escapes.
const IN_URL: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

#[derive(Default)]
pub struct Secrets(RwLock<Known>);

#[derive(Default)]
struct Known {
    texts: IndexSet<Box<str>>,
    /// Matchers over runs of `texts`, each at least twice the next, so that adding never rebuilds them all.
    matchers: Vec<AhoCorasick>,
    bytes: usize,
    longest: usize,
    overflowed: bool,
}

impl Secrets {
    /// Also adds the forms in which the text gets printed by accident: line by line, escaped for JSON or a URL, and
    /// up to its first punctuation, as a parser's error quotes it.
    pub fn add(&self, text: &str) {
        if self.0.read().texts.contains(text) {
            return;
        }
        let mut known = self.0.write();
        let quoted = serde_json::Value::from(text).to_string();
        let lines = text.lines().map(str::trim).filter(|line| line.len() > MASK.len());
        let in_url = percent_encoding::utf8_percent_encode(text, IN_URL).to_string();
        let first_word = text.split(|c: char| !c.is_alphanumeric()).next().filter(|word| word.len() >= SHORTEST_WORD);
        for form in [text, &quoted[1..quoted.len() - 1], &in_url].into_iter().chain(lines).chain(first_word) {
            known.insert(form);
        }
    }

    pub fn is_in(&self, text: &str) -> bool {
        let known = self.0.read();
        known.overflowed || known.matchers.iter().any(|matcher| matcher.is_match(text))
    }

    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let found = self.0.read().find(text.as_bytes());
        if found.is_empty() {
            return Cow::Borrowed(text);
        }
        let (mut masked, mut done) = (String::new(), 0);
        for range in found {
            masked.extend([&text[done..range.start], MASK]);
            done = range.end;
        }
        Cow::Owned(masked + &text[done..])
    }

    /// How many bytes of an unfinished text can be fired now without splitting a secret, whatever follows. It may
    /// be 0, and may fall inside a character.
    pub fn safe_cut(&self, unfinished: &[u8]) -> usize {
        let known = self.0.read();
        if known.overflowed {
            return unfinished.len();
        }
        let cut = unfinished.len().saturating_sub(known.longest.saturating_sub(1));
        known.find(unfinished).into_iter().find(|range| range.contains(&cut)).map_or(cut, |range| range.start)
    }
}

impl Known {
    fn insert(&mut self, text: &str) {
        if text.trim().is_empty() || self.overflowed || self.texts.contains(text) {
            return;
        }
        self.bytes += text.len();
        if self.bytes > CAPACITY {
            self.overflowed = true;
            return;
        }
        self.longest = self.longest.max(text.len());
        self.texts.insert(text.into());
        let mut run = 1;
        while let Some(merged) = self.matchers.pop_if(|matcher| matcher.patterns_len() <= run) {
            run += merged.patterns_len();
        }
        let newest = self.texts[self.texts.len() - run..].iter().map(|text| text.as_bytes());
        match AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(newest) {
            Ok(matcher) => self.matchers.push(matcher),
            Err(_) => self.overflowed = true,
        }
    }

    /// Where secrets stand, in order, with overlapping ones joined.
    fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        if self.overflowed && !text.is_empty() {
            return std::iter::once(0..text.len()).collect();
        }
        let mut found: Vec<Range<usize>> = Vec::new();
        for matcher in &self.matchers {
            for range in matcher.find_overlapping_iter(text).map(|hit| hit.range()) {
                match found.last_mut() {
                    Some(last) if range.start < last.end && last.end <= range.end => {
                        *last = last.start.min(range.start)..range.end;
                    }
                    _ => found.push(range),
                }
            }
        }
        found.sort_by_key(|range| range.start);
        found.dedup_by(|next, last| {
            let overlaps = next.start < last.end;
            if overlaps {
                last.end = last.end.max(next.end);
            }
            overlaps
        });
        found
    }
}

#[cfg(test)]
mod tests {
    use super::Secrets;

    fn secrets(texts: &[&str]) -> Secrets {
        let secrets = Secrets::default();
        texts.iter().for_each(|text| secrets.add(text));
        secrets
    }

    #[test]
    fn overlapping_secrets_leave_no_piece() {
        assert_eq!(secrets(&["abcd", "cdef", "b"]).mask("x abcdef b y"), "x *** *** y");
    }

    #[test]
    fn a_secret_is_masked_line_by_line_and_inside_json() {
        let secrets = secrets(&["first line\nsecond \"line\""]);
        assert_eq!(secrets.mask("first line"), "***");
        assert_eq!(secrets.mask(r#"{"key":"first line\nsecond \"line\""}"#), r#"{"key":"***"}"#);
    }

    #[test]
    fn a_secret_is_masked_in_a_url_and_in_a_parsers_error() {
        assert_eq!(
            secrets(&["CorrectHorse9/!"]).mask("?k=CorrectHorse9%2F! token 'CorrectHorse9'"),
            "?k=*** token '***'"
        );
    }

    #[test]
    fn no_cut_splits_a_secret() {
        let (secrets, text) = (secrets(&["hunter2"]), "some text, hunter2, more text");
        for written in 0..=text.len() {
            let (head, tail) = text.split_at(secrets.safe_cut(&text.as_bytes()[..written]));
            assert_eq!(format!("{}{}", secrets.mask(head), secrets.mask(tail)), "some text, ***, more text");
        }
    }

    #[test]
    fn every_one_of_many_secrets_is_kept() {
        let secrets = Secrets::default();
        (0..1000).for_each(|n| secrets.add(&format!("<{n}>")));
        assert!((0..1000).all(|n| secrets.mask(&format!("<{n}>")) == "***"));
    }
}
