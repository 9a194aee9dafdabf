//! `.dtsConfig` files.

use std::path::Path;

use roxmltree::{Document, Node};
use stepwell_model::{Diagnostic, Source};

use crate::words;

pub struct Entry {
    pub path: String,
    pub value: String,
}

fn parse(source: &Source) -> Result<Document<'_>, Diagnostic> {
    Document::parse(source.text().trim_start())
        .map_err(|error| Diagnostic::new(format!("{} is not well-formed XML: {error}", source.name())))
}

fn children<'a>(parent: Node<'a, 'a>, name: &str) -> impl Iterator<Item = Node<'a, 'a>> {
    parent.children().filter(move |child| child.tag_name().name() == name)
}

fn attribute<'a>(element: Node<'a, 'a>, name: &str) -> Option<&'a str> {
    element.attributes().find(|own| own.name() == name).map(|own| own.value())
}

/// A comment may stand in the middle of it.
fn text(element: Node<'_, '_>) -> String {
    element.children().filter(Node::is_text).filter_map(|part| part.text()).collect()
}

pub fn entries(file: &Path) -> Result<Vec<Entry>, Diagnostic> {
    let source = words::read(file)?;
    let document = parse(&source)?;
    let wrong = |node: Node<'_, '_>, cause: &str| {
        Diagnostic::new(format!("{}:{}: {cause}", source.name(), document.text_pos_at(node.range().start).row))
    };
    let root = document.root_element();
    if root.tag_name().name() != "DTSConfiguration" {
        return Err(wrong(root, "a configuration's root is DTSConfiguration"));
    }
    let entries = children(root, "Configuration").map(|element| {
        match (attribute(element, "Path"), children(element, "ConfiguredValue").next()) {
            (Some(path), Some(value)) => Ok(Entry { path: path.to_owned(), value: text(value) }),
            _ => Err(wrong(element, "a Configuration needs a Path and a ConfiguredValue")),
        }
    });
    entries.collect()
}
