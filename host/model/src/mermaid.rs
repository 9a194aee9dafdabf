//! A package as a Mermaid flowchart.

use std::fmt::Write;

use crate::plan::{Awaited, Body, Collection, Constraint, Graph, Join, Package, Step};

pub fn mermaid(package: &Package) -> String {
    let mut chart = Chart { text: "flowchart TD\n".into(), nodes: 0 };
    chart.inside(&package.step, 1);
    chart.text
}

struct Chart {
    text: String,
    nodes: usize,
}

impl Chart {
    fn line(&mut self, depth: usize, text: &str) {
        let _ = writeln!(self.text, "{}{text}", "    ".repeat(depth));
    }

    fn id(&mut self) -> String {
        self.nodes += 1;
        format!("n{}", self.nodes)
    }

    fn inside(&mut self, step: &Step, depth: usize) {
        if let Some(graph) = step.children() {
            self.graph(graph, depth);
        }
        for (trigger, graph) in &step.handlers {
            let id = self.id();
            self.line(depth, &format!("subgraph {id}[\"@{}\"]", escape(&trigger.to_string())));
            self.graph(graph, depth + 1);
            self.line(depth, "end");
        }
    }

    fn graph(&mut self, graph: &Graph, depth: usize) {
        let ids: Vec<String> = graph.parts.iter().map(|part| self.step(&part.step, depth)).collect();
        for (part, source) in graph.parts.iter().zip(&ids) {
            for constraint in &part.outgoing {
                let arrow = if graph.parts[constraint.target].join == Join::Any { "-.->" } else { "-->" };
                self.line(depth, &format!("{source} {arrow}{} {}", edge_label(constraint), ids[constraint.target]));
            }
        }
    }

    fn step(&mut self, step: &Step, depth: usize) -> String {
        let (id, label) = (self.id(), escape(&label(step)));
        if step.children().is_some() || !step.handlers.is_empty() {
            self.line(depth, &format!("subgraph {id}[\"{label}\"]"));
            self.inside(step, depth + 1);
            self.line(depth, "end");
        } else if step.is_task() {
            self.line(depth, &format!("{id}[\"{label}\"]"));
        } else {
            self.line(depth, &format!("{id}[[\"{label}\"]]"));
        }
        id
    }
}

fn label(step: &Step) -> String {
    let about = match &step.body {
        Body::For(repeat) => Some(format!("while {}", repeat.condition.text)),
        Body::Foreach(each) => Some(match &each.collection {
            Collection::Files(_) => "for each file".into(),
            Collection::Items(_) | Collection::Variable(_) => "for each item".into(),
        }),
        Body::Child(call) => {
            Some(call.candidates.iter().map(|child| &*child.package.step.name).collect::<Vec<_>>().join(" or "))
        }
        Body::Task(_) | Body::Set(_) | Body::Sequence(_) => None,
    };
    let condition = step.condition.as_ref().map(|condition| format!("if {}", condition.text));
    let notes: Vec<String> =
        [about, condition, step.disabled.then(|| "disabled".into())].into_iter().flatten().collect();
    if notes.is_empty() { step.name.to_string() } else { format!("{} ({})", step.name, notes.join(", ")) }
}

fn edge_label(constraint: &Constraint) -> String {
    let mut label = match constraint.result {
        Awaited::Success if constraint.when.is_none() && constraint.or_when.is_none() => return String::new(),
        Awaited::Success => "success".to_owned(),
        Awaited::Failure => "failure".to_owned(),
        Awaited::Completion => "completion".to_owned(),
    };
    for (word, expr) in [("and", &constraint.when), ("or", &constraint.or_when)] {
        if let Some(expr) = expr {
            let _ = write!(label, " {word} {}", expr.text);
        }
    }
    format!("|\"{}\"|", escape(&label))
}

/// Mermaid reads `#34;` as the character, so that no name becomes markup or a directive.
fn escape(text: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || " ()@.,_-=!?+/".contains(c);
    text.chars().map(|c| if plain(c) { c.to_string() } else { format!("#{};", u32::from(c)) }).collect()
}
