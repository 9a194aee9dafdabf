//! Parsing ends at a file's first mistake. This finds the others in its structure, by the file's JSON Schema.

use indexmap::IndexMap;
use serde_json::Value as Schema;

use super::{Source, Span, Spanned, yaml};
use crate::{Diagnostic, Names, Node};

/// A larger file was made by a program, whose mistakes repeat.
const LARGEST: usize = 1 << 20;
/// Enough to act on.
const MOST: usize = 20;

impl Source {
    /// Adds to `first`, which parsing gave, the other keys that are unknown or missing and values of the wrong shape.
    pub fn with_further_mistakes(&self, first: Diagnostic, schema: fn() -> Schema) -> Diagnostic {
        let Ok((document, _)) = self.parse_within::<Spanned<Node>>(LARGEST, crate::Limits::default().nesting) else {
            return first;
        };
        let schema = schema();
        let mut finder = Finder { source: self, root: &schema, found: IndexMap::new() };
        finder.value(&document, &schema);
        let repeats_first = |other: &Diagnostic| {
            other.position() == first.position()
                && (other.message() == first.message() || !other.message().starts_with("unknown key"))
        };
        let further = finder.found.into_values().filter(|other| !repeats_first(other)).collect();
        first.followed_by(further)
    }
}

struct Finder<'a> {
    source: &'a Source,
    root: &'a Schema,
    /// Aliases lead to one place many times.
    found: IndexMap<Span, Diagnostic>,
}

impl<'a> Finder<'a> {
    fn note(&mut self, span: Span, mistake: impl FnOnce() -> (String, Option<String>)) {
        if self.found.len() < MOST && !self.found.contains_key(&span) {
            let (message, hint) = mistake();
            self.found.insert(span, self.source.error(span, message).maybe_hint(hint));
        }
    }

    /// The schemas without references or choices, any one of which `node` may follow.
    fn choices(&self, schema: &'a Schema, node: &Node) -> Vec<&'a Schema> {
        if let Some(named) = schema["$ref"].as_str().and_then(|name| self.root.pointer(name.strip_prefix('#')?)) {
            return self.choices(named, node);
        }
        if schema.get("if").is_some() {
            return match node {
                Node::List(_) => vec![&schema["then"]],
                _ => self.choices(&schema["else"], node),
            };
        }
        // An `allOf` only ever wraps one reference.
        match ["anyOf", "oneOf", "allOf"].iter().find_map(|key| schema[key].as_array()) {
            Some(each) => each.iter().flat_map(|one| self.choices(one, node)).collect(),
            None => vec![schema],
        }
    }

    fn value(&mut self, node: &Spanned<Node>, schema: &'a Schema) {
        let choices = self.choices(schema, node);
        let fitting: Vec<_> = choices.iter().filter(|choice| admits(choice, node)).collect();
        match (&fitting[..], &node.value) {
            ([], _) => self.note(node.span, || (expected(choices[0]).into(), None)),
            ([only], Node::List(items)) => items.iter().for_each(|item| self.value(item, &only["items"])),
            ([only], Node::Map(entries)) => self.entries(node.span, entries, only),
            _ => {}
        }
    }

    fn entries(&mut self, span: Span, entries: &Names<Spanned<Node>>, schema: &'a Schema) {
        let mut has_unknown = false;
        for (key, value) in entries {
            match schema["properties"].get(&key.value).unwrap_or(&schema["additionalProperties"]) {
                Schema::Bool(false) if key.starts_with("x-") => {}
                Schema::Bool(false) => {
                    let known = schema["properties"].as_object().into_iter().flatten().map(|(name, _)| name.as_str());
                    self.note(key.span, || yaml::unknown_key(key, &known.collect::<Vec<_>>()));
                    has_unknown = true;
                }
                own => self.value(value, own),
            }
        }
        let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Schema::as_str);
        // Beside an unknown key, it is most likely that one, misspelt.
        if let Some(missing) = required.find(|name| !has_unknown && entries.keys().all(|key| key.value != *name)) {
            self.note(span, || (format!("`{missing}` is missing"), None));
        }
    }
}

fn has_type(schema: &Schema, name: &str) -> bool {
    schema["type"] == name || schema["type"].as_array().is_some_and(|types| types.iter().any(|own| own == name))
}

/// Lenient where parsing may be: only what is surely wrong is refused.
fn admits(schema: &Schema, node: &Node) -> bool {
    let is_open = ["type", "enum", "const"].iter().all(|key| schema.get(key).is_none());
    match node {
        Node::Null => true,
        Node::Map(_) => has_type(schema, "object") || is_open && !has_type(&schema["not"], "object"),
        Node::List(_) => has_type(schema, "array") || is_open,
        _ if has_type(schema, "string") => true,
        Node::Text(text) if has_type(schema, "boolean") => text.trim().to_lowercase().parse::<bool>().is_ok(),
        _ => !has_type(schema, "object") && !has_type(schema, "array") && schema["type"] != "null",
    }
}

fn expected(schema: &Schema) -> &'static str {
    match () {
        () if has_type(schema, "object") => "expected keys with values",
        () if has_type(schema, "array") => "expected a list",
        () if has_type(schema, "boolean") && !has_type(schema, "string") => "expected `true` or `false`",
        () => "expected one value",
    }
}
