//! Following the paths between components. Each way from a source to an end is a chain.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::components::{Component, Kind, REDIRECT, class_name, key, kind};
use crate::import::translator::Converted;
use crate::import::xml::Element;

/// Each reads its source anew.
const MOST_FROM_ONE_SOURCE: usize = 16;
/// With its ends; a flow takes no more.
const LONGEST: usize = 66;

pub struct Chain<'a> {
    pub source: Component<'a>,
    pub transforms: Vec<Component<'a>>,
    /// Without one, the chain ends at its last Row Count, or has no transforms.
    pub destination: Option<Component<'a>>,
    /// The flat file that an error output leads to.
    pub rejects: Option<Component<'a>>,
}

impl<'a> Chain<'a> {
    pub fn components(&self) -> impl Iterator<Item = &Component<'a>> {
        [&self.source].into_iter().chain(&self.transforms).chain(&self.destination)
    }

    pub fn last(&self) -> &Component<'a> {
        self.components().last().unwrap_or(&self.source)
    }

    pub fn is_idle(&self) -> bool {
        self.destination.is_none() && self.transforms.is_empty()
    }
}

#[derive(Clone, Copy)]
struct Link<'a> {
    output: Element<'a>,
    input: Element<'a>,
    to: usize,
}

struct Node<'a> {
    component: Component<'a>,
    links: Vec<Link<'a>>,
    rejects: Option<usize>,
    /// A path leads here from a source, though perhaps one that no row takes.
    is_connected: bool,
    gets_rows: bool,
}

/// Also gives the names of the components that get no rows.
pub fn chains(pipeline: Element<'_>) -> Converted<(Vec<Chain<'_>>, Vec<&str>)> {
    let (mut nodes, mut chains) = (nodes(pipeline)?, Vec::new());
    let sources: Vec<usize> = (0..nodes.len()).filter(|at| nodes[*at].component.kind.is_source()).collect();
    let mut waiting = sources.clone();
    while let Some(at) = waiting.pop() {
        if !std::mem::replace(&mut nodes[at].is_connected, true) {
            waiting.extend(nodes[at].links.iter().map(|link| link.to));
        }
    }
    if let Some(stray) = nodes.iter().find(|node| !node.is_connected && node.component.kind.is_destination()) {
        return Err(format!("no rows reach {}", stray.component.name()).into());
    }
    (0..nodes.len()).try_for_each(|at| sort_outputs(&mut nodes, at))?;
    for source in sources {
        let mut found = Vec::new();
        follow(&mut nodes, source, None, &mut Vec::new(), &mut found)?;
        chains.append(&mut found);
    }
    Ok((chains, nodes.iter().filter(|node| !node.gets_rows).map(|node| node.component.name()).collect()))
}

fn nodes(pipeline: Element<'_>) -> Converted<Vec<Node<'_>>> {
    let (mut nodes, mut unknown, mut inputs) = (Vec::new(), IndexSet::new(), HashMap::new());
    for element in pipeline.items("component") {
        let Some(kind) = kind(element) else {
            unknown.insert(class_name(element));
            continue;
        };
        inputs.extend(element.items("input").into_iter().map(|input| (key(input), (input, nodes.len()))));
        let component = Component { element, kind, input: None, output: None };
        nodes.push(Node { component, links: Vec::new(), rejects: None, is_connected: false, gets_rows: false });
    }
    if !unknown.is_empty() {
        return Err(format!("a `flow` has no component like {}", Vec::from_iter(unknown).join(", ")).into());
    }
    let paths: HashMap<&str, &str> =
        pipeline.items("path").into_iter().map(|path| (path.attribute("startId"), path.attribute("endId"))).collect();
    for node in &mut nodes {
        let link = |output| inputs.get(paths.get(key(output))?).map(|&(input, to)| Link { output, input, to });
        node.links = node.component.element.items("output").into_iter().filter_map(link).collect();
    }
    Ok(nodes)
}

/// Leaves the links that rows go on by. Errors that go straight to a flat file become the node's rejects.
fn sort_outputs(nodes: &mut [Node<'_>], at: usize) -> Converted<()> {
    let component = nodes[at].component;
    let (redirects, is_error) = (component.has_disposition(REDIRECT), |link: &Link| link.output.flag("isErrorOut"));
    if component.kind == Kind::Lookup {
        let matched = component.element.items("output").into_iter().find(|output| !output.flag("isErrorOut"));
        let has_no_match_output = component.element.property("NoMatchBehavior") == "1";
        nodes[at].links.retain(|link| match is_error(link) {
            true => redirects && !has_no_match_output,
            false => has_no_match_output || matched.is_some_and(|own| own.number() == link.output.number()),
        });
        return Ok(());
    }
    let errors: Vec<usize> = nodes[at].links.extract_if(.., |link| is_error(link)).map(|link| link.to).collect();
    match errors.first().filter(|_| redirects) {
        None => {}
        Some(&file) if nodes[file].component.kind == Kind::FlatFileDestination => nodes[at].rejects = Some(file),
        Some(_) => {
            let name = component.name();
            return Err(format!("the error output of {name} is used; a `flow` can send bad rows to `rejects`").into());
        }
    }
    Ok(())
}

/// `way` has the components before this one, each with its rejects.
fn follow<'a>(
    nodes: &mut [Node<'a>],
    at: usize,
    input: Option<Element<'a>>,
    way: &mut Vec<(Component<'a>, Option<usize>)>,
    found: &mut Vec<Chain<'a>>,
) -> Converted<()> {
    let (component, rejects) = (Component { input, ..nodes[at].component }, nodes[at].rejects);
    if way.len() == LONGEST || found.len() == MOST_FROM_ONE_SOURCE {
        return Err(format!("too many components or branches lead to {}", component.name()).into());
    }
    nodes[at].gets_rows = true;
    let links = if component.kind.is_destination() { Vec::new() } else { nodes[at].links.clone() };
    for link in &links {
        way.push((Component { output: Some(link.output), ..component }, rejects));
        follow(nodes, link.to, Some(link.input), way, found)?;
        way.pop();
    }
    if !links.is_empty() {
        return Ok(());
    }
    let (mut transforms, files): (Vec<_>, Vec<_>) = way.iter().copied().chain([(component, rejects)]).unzip();
    let rejects = match Vec::from_iter(files.into_iter().flatten())[..] {
        [] => None,
        [file] if component.kind.is_destination() => {
            nodes[file].gets_rows = true;
            Some(nodes[file].component)
        }
        _ => return Err("its error outputs do not fit the one `rejects` of a `flow` with a destination".into()),
    };
    let (source, destination) = (transforms.remove(0), transforms.pop_if(|last| last.kind.is_destination()));
    while destination.is_none() && transforms.pop_if(|last| last.kind != Kind::RowCount).is_some() {}
    found.push(Chain { source, transforms, destination, rejects });
    Ok(())
}
