//! One way to read all four formats: by local name, with a setting as an attribute or as a `Property` child.

use roxmltree::{Document, Node, ParsingOptions};
use stepwell_model::{Diagnostic, Source};

const MOST_NODES: u32 = 2_000_000;
const DEEPEST: u8 = 200;
/// How a value that is encrypted with a user's key starts, in base64.
const PROTECTED_BY_WINDOWS: &str = "AQAAANCMnd8";

/// Layout and compiled code: large, and of no meaning here.
const IGNORED: [&str; 4] = ["DesignTimeProperties", "PackageVariable", "PackageVariables", "BinaryItem"];

/// No message quotes the file, since it may hold passwords.
pub fn parse(source: &Source) -> Result<Document<'_>, Diagnostic> {
    let refuse = |cause: String| Diagnostic::new(format!("{}: {cause}", source.name()));
    let options = ParsingOptions { nodes_limit: MOST_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(source.text().trim_start(), options).map_err(|error| match error {
        roxmltree::Error::NodesLimitReached => refuse(format!("it has more than {MOST_NODES} XML nodes")),
        roxmltree::Error::DtdDetected => refuse("it has a DOCTYPE, which no SSIS file has".into()),
        error => refuse(format!("it is not well-formed XML: {error}")),
    })?;
    let mut depths = Vec::new();
    for node in document.descendants() {
        let depth = node.parent().map_or(0, |parent| depths[parent.id().get_usize()] + 1);
        if depth > DEEPEST {
            return Err(refuse(format!("its elements nest more than {DEEPEST} deep")));
        }
        depths.push(depth);
        if node.is_element()
            && node.children().filter(has_words).nth(1).is_some()
            && node.children().all(|own| !own.is_element())
        {
            let line = document.text_pos_at(node.range().start).row;
            return Err(refuse(format!("a comment stands in the middle of the value at line {line}; take it out")));
        }
    }
    Ok(document)
}

fn has_words(node: &Node<'_, '_>) -> bool {
    node.is_text() && node.text().is_some_and(|text| !text.trim_start().is_empty())
}

pub fn is_true(text: &str) -> bool {
    ["true", "-1", "1"].iter().any(|word| text.trim().eq_ignore_ascii_case(word))
}

#[derive(Clone, Copy)]
pub struct Element<'a>(Node<'a, 'a>);

impl<'a> Element<'a> {
    pub fn root(document: &'a Document<'a>) -> Self {
        Self(document.root_element())
    }

    /// Unique within its file.
    pub fn number(self) -> u32 {
        self.0.id().get()
    }

    pub fn tag(self) -> &'a str {
        self.0.tag_name().name()
    }

    /// A comment may stand before it.
    pub fn text(self) -> &'a str {
        let leading = self.0.children().take_while(|child| !child.is_element()).find(has_words);
        leading.unwrap_or(self.0).text().unwrap_or_default()
    }

    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0.attributes().map(|attribute| (attribute.name(), attribute.value()))
    }

    /// Empty if it is absent.
    pub fn attribute(self, name: &str) -> &'a str {
        self.attributes().find(|(own, _)| *own == name).map_or("", |(_, value)| value)
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> {
        self.0.children().filter(Node::is_element).map(Self).filter(|child| !IGNORED.contains(&child.tag()))
    }

    /// Itself, and all beneath it in the file's order.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || waiting.pop().inspect(|next| waiting.extend(next.children().rev())))
    }

    pub fn child(self, tag: &str) -> Option<Self> {
        self.children().find(|child| child.tag() == tag)
    }

    pub fn child_text(self, tag: &str) -> &'a str {
        self.child(tag).map_or("", |child| child.text().trim())
    }

    /// The children with this tag, whether they stand alone or in a wrapper named by its plural.
    pub fn items(self, tag: &str) -> Vec<Self> {
        self.each(tag).collect()
    }

    fn each(self, tag: &str) -> impl Iterator<Item = Self> {
        let (stem, ending) = tag.strip_suffix('y').map_or((tag, "s"), |stem| (stem, "ies"));
        let wrappers = self.children().filter(move |child| child.tag().strip_suffix(ending) == Some(stem));
        self.children().chain(wrappers.flat_map(Self::children)).filter(move |child| child.tag() == tag)
    }

    /// The element that holds a setting, where an attribute does not.
    pub fn holder(self, name: &str) -> Option<Self> {
        self.each("Property").find(|property| property.attribute("Name") == name)
    }

    /// Empty if it is absent.
    pub fn get(self, name: &str) -> &'a str {
        match self.attribute(name) {
            "" => self.holder(name).map_or("", Self::text),
            value => value,
        }
    }

    pub fn flag(self, name: &str) -> bool {
        is_true(self.get(name))
    }

    pub fn integer(self, name: &str) -> Option<i64> {
        self.get(name).trim().parse().ok()
    }

    /// A setting of a part of a data flow. Empty if it is absent.
    pub fn property(self, name: &str) -> &'a str {
        let found = self.each("property").find(|property| property.attribute("name") == name);
        found.map_or("", |property| property.text().trim())
    }

    /// The settings of a task, an enumerator or a connection manager.
    pub fn payload(self) -> Option<Self> {
        self.child("ObjectData")?.children().next()
    }

    pub fn is_encrypted(self) -> bool {
        is_true(self.attribute("Encrypted"))
            || self.text().starts_with(PROTECTED_BY_WINDOWS)
            || !self.attribute("Salt").is_empty()
            || self.child("EncryptedData").is_some()
    }

    /// The notes that the author put on the designer's surface, each with the `refId` of its container.
    pub fn annotations(self) -> Vec<(String, String)> {
        let layout = self.0.children().find(|child| child.tag_name().name() == "DesignTimeProperties");
        let source = Source::new("", layout.and_then(|layout| layout.text()).unwrap_or_default());
        let Some(Ok(document)) = source.text().contains("AnnotationLayout").then(|| parse(&source)) else {
            return Vec::new();
        };
        let notes = Element::root(&document).descendants().filter(|element| element.tag() == "AnnotationLayout");
        notes.map(|note| (note.attribute("ParentId").into(), note.attribute("Text").into())).collect()
    }
}
