//! YAML for people to maintain: with comments, block scalars, and short things on one line.

use std::fmt::Write;
use std::ops::Range;

use super::secrets::Secrets;

const WIDTH: usize = 110;
/// Their entries stand on lines of their own, however short they are.
const SECTIONS: [&str; 7] = ["parameters", "variables", "connections", "handlers", "flow", "through", "steps"];

#[derive(Clone, Debug)]
pub enum Yaml {
    /// A number, a boolean or null.
    Bare(String),
    Text(String),
    List(Vec<Yaml>),
    Map(Map),
}

#[derive(Clone, Debug, Default)]
pub struct Map {
    entries: Vec<Entry>,
    /// For a step: the number of the element that it is made from.
    pub origin: Option<u32>,
}

#[derive(Clone, Debug)]
struct Entry {
    key: String,
    value: Yaml,
    comment: String,
    /// For a declaration: the number of the element that it comes from.
    origin: Option<u32>,
}

/// `map! {"key" => value, ...}`
macro_rules! map {
    ($($key:expr => $value:expr),* $(,)?) => { $crate::import::yaml::Map::default()$(.with($key, $value))* };
}
pub(super) use map;

impl Map {
    pub fn with(mut self, key: &str, value: impl Into<Yaml>) -> Self {
        self.set(key, value);
        self
    }

    pub fn set(&mut self, key: &str, value: impl Into<Yaml>) {
        self.entries.push(Entry { key: key.to_owned(), value: value.into(), comment: String::new(), origin: None });
    }

    /// Leaves out none, and an empty list or map.
    pub fn maybe(&mut self, key: &str, value: Option<impl Into<Yaml>>) {
        match value.map(Into::into) {
            Some(Yaml::List(items)) if items.is_empty() => {}
            Some(Yaml::Map(map)) if map.is_empty() => {}
            Some(value) => self.set(key, value),
            None => {}
        }
    }

    /// It stands above the latest entry.
    pub fn comment(&mut self, text: &str) {
        if let Some(entry) = self.entries.last_mut() {
            text.trim().lines().for_each(|line| entry.comment.extend([line, "\n"]));
        }
    }

    /// Says what the latest entry comes from.
    pub fn trace_to(&mut self, origin: Option<u32>) {
        self.entries.last_mut().into_iter().for_each(|entry| entry.origin = origin);
    }

    pub fn extend(&mut self, other: Self) {
        self.entries.extend(other.entries);
    }

    pub fn insert_after_name(&mut self, other: Self) {
        self.entries.splice(1..1, other.entries);
    }

    pub fn into_last_value(mut self) -> Option<Yaml> {
        self.entries.pop().map(|entry| entry.value)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn has_text(&self, test: &impl Fn(&str) -> bool) -> bool {
        self.entries.iter().any(|entry| entry.value.has_text(test))
    }
}

impl Yaml {
    /// A list, or its only item.
    pub fn one_or_many(mut items: Vec<Self>) -> Self {
        if items.len() == 1 { items.remove(0) } else { Self::List(items) }
    }

    fn has_text(&self, test: &impl Fn(&str) -> bool) -> bool {
        match self {
            Self::Bare(_) => false,
            Self::Text(text) => test(text),
            Self::List(items) => items.iter().any(|item| item.has_text(test)),
            Self::Map(map) => map.has_text(test),
        }
    }
}

macro_rules! conversions {
    ($($from:ty: |$value:ident| $yaml:expr;)*) => { $(impl From<$from> for Yaml { fn from($value: $from) -> Self { $yaml } })* };
}

conversions! {
    &str: |text| Self::Text(text.to_owned());
    String: |text| Self::Text(text);
    bool: |flag| Self::Bare(flag.to_string());
    i64: |number| Self::Bare(number.to_string());
    Map: |map| Self::Map(map);
}

impl<T: Into<Yaml>> From<Vec<T>> for Yaml {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

pub struct Written {
    pub text: String,
    /// The lines of each step and declaration, inner ones before those that hold them.
    pub origins: Vec<(Range<usize>, u32)>,
}

pub fn write(document: &Map, secrets: &Secrets) -> Written {
    let mut writer = Writer { text: String::new(), line: 1, origins: Vec::new(), secrets };
    writer.map(document, 0, false);
    Written { text: writer.text, origins: writer.origins }
}

struct Writer<'a> {
    text: String,
    line: usize,
    origins: Vec<(Range<usize>, u32)>,
    secrets: &'a Secrets,
}

impl Writer<'_> {
    fn put(&mut self, indent: usize, line: &str) {
        let indent = if line.is_empty() { 0 } else { indent };
        _ = writeln!(self.text, "{:indent$}{line}", "");
        self.line += 1;
    }

    fn map(&mut self, map: &Map, indent: usize, is_item: bool) {
        let first_line = self.line;
        for (position, Entry { key, value, comment, origin }) in map.entries.iter().enumerate() {
            let start = self.line;
            let (margin, dash) = if is_item && position == 0 { (indent - 2, "- ") } else { (indent, "") };
            let is_section = SECTIONS.contains(&key.as_str());
            if indent == 0 && is_section && position > 0 {
                self.put(0, "");
            }
            for line in self.secrets.hide(comment).lines() {
                self.put(margin, format!("# {}", line.replace(needs_escape, " ")).trim_end());
            }
            let head = format!("{dash}{}:", self.scalar(key, false));
            match (value, self.inline(value)) {
                (Yaml::List(items), _) if items.is_empty() => self.put(margin, &format!("{head} []")),
                (Yaml::Text(text), _) if suits_block(text) => {
                    self.put(margin, &format!("{head} |{}", if text.ends_with('\n') { "" } else { "-" }));
                    self.secrets.hide(text).lines().for_each(|line| self.put(indent + 2, line));
                }
                (Yaml::Map(inner), line) if !inner.is_empty() && (is_section || !fits(&line, indent + head.len())) => {
                    self.put(margin, &head);
                    self.map(inner, indent + 2, false);
                }
                (Yaml::List(items), line) if is_section || !fits(&line, indent + head.len()) => {
                    self.put(margin, &head);
                    self.list(items, indent + 2, key == "through");
                }
                (Yaml::Text(text), _) => self.put(margin, &format!("{head} {}", self.scalar(text, false))),
                (_, line) => self.put(margin, &format!("{head} {}", line.unwrap_or_default())),
            }
            self.origins.extend(origin.map(|origin| (start..self.line, origin)));
        }
        self.origins.extend(map.origin.map(|origin| (first_line..self.line, origin)));
    }

    fn list(&mut self, items: &[Yaml], indent: usize, as_blocks: bool) {
        for (position, item) in items.iter().enumerate() {
            match (item, self.inline(item)) {
                (Yaml::Map(map), line) if as_blocks || !fits(&line, indent) => {
                    if position > 0 && map.origin.is_some() {
                        self.put(0, "");
                    }
                    self.map(map, indent + 2, true);
                }
                _ => self.put(indent, &format!("- {}", self.one_line(item))),
            }
        }
    }

    /// None for what reads better as a block.
    fn inline(&self, value: &Yaml) -> Option<String> {
        is_simple(value).then(|| self.one_line(value))
    }

    fn one_line(&self, value: &Yaml) -> String {
        match value {
            Yaml::Bare(text) => text.clone(),
            Yaml::Text(text) => self.scalar(text, true),
            Yaml::List(items) => {
                format!("[{}]", items.iter().map(|item| self.one_line(item)).collect::<Vec<_>>().join(", "))
            }
            Yaml::Map(map) => {
                let pair =
                    |entry: &Entry| format!("{}: {}", self.scalar(&entry.key, true), self.one_line(&entry.value));
                format!("{{{}}}", map.entries.iter().map(pair).collect::<Vec<_>>().join(", "))
            }
        }
    }

    fn scalar(&self, text: &str, in_brackets: bool) -> String {
        const WORDS: [&str; 10] = ["true", "false", "null", "yes", "no", "on", "off", "nan", "inf", "infinity"];
        let text = self.secrets.hide(text);
        let has_syntax = text.ends_with(|c: char| c.is_whitespace() || c == ':')
            || text.contains(": ")
            || text.contains(" #")
            || in_brackets && text.contains([',', '[', ']', '{', '}', ':', '?']);
        let has_type = WORDS.iter().any(|word| text.eq_ignore_ascii_case(word))
            || text.chars().all(|c| c == '_' || c.is_ascii_digit());
        let is_plain = text.starts_with(|c: char| c.is_alphabetic() || "/_".contains(c)) && !has_syntax && !has_type;
        if text.contains(needs_escape) {
            let escape = |c: char| match c {
                '"' | '\\' | '\n' | '\r' | '\t' => c.escape_default().to_string(),
                _ if needs_escape(c) => format!("\\u{:04X}", u32::from(c)),
                _ => c.to_string(),
            };
            format!("\"{}\"", text.chars().map(escape).collect::<String>())
        } else if is_plain {
            text.into_owned()
        } else {
            format!("'{}'", text.replace('\'', "''"))
        }
    }
}

fn fits(line: &Option<String>, taken: usize) -> bool {
    line.as_ref().is_some_and(|line| taken + line.len() < WIDTH)
}

fn is_simple(value: &Yaml) -> bool {
    match value {
        Yaml::Bare(_) => true,
        Yaml::Text(text) => !suits_block(text),
        Yaml::List(items) => items.iter().all(is_simple),
        Yaml::Map(map) => {
            map.origin.is_none() && map.entries.iter().all(|entry| entry.comment.is_empty() && is_simple(&entry.value))
        }
    }
}

pub fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn suits_block(text: &str) -> bool {
    let body = text.strip_suffix('\n').unwrap_or(text);
    body.contains('\n') && body.trim() == body && !body.contains(|c| needs_escape(c) && !matches!(c, '\n' | '\t'))
}

#[cfg(test)]
mod tests {
    use indexmap::IndexMap;
    use proptest::prelude::{ProptestConfig, prop_assert_eq, proptest};
    use proptest::test_runner::RngSeed;
    use stepwell_model::Source;

    use super::{Secrets, write};

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(7), ..<_>::default() })]

        #[test]
        fn any_text_is_read_back_as_it_was(text in "[ab1 \t\n\r:#'\"\\\\,\\[{}|>&*!%@?~._é\u{1}\u{85}\u{2028}-]{0,12}") {
            for key in ["short", "steps"] {
                let written = write(&map! {key => map! {"text" => text.as_str()}}, &Secrets::default()).text;
                let read: IndexMap<String, IndexMap<String, String>> = Source::new("", written).parse().unwrap();
                prop_assert_eq!(&read[key]["text"], &text);
            }
        }
    }
}
