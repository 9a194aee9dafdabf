//! A checked expression. Runs of operators and of `? :` are lists, so only true nesting makes the tree deep.

use std::ops::Range;

use crate::cast::Target;
use crate::functions::{DatePart, Function};
use crate::operator::{Binary, Unary};
use crate::types::Type;
use crate::value::Value;

#[derive(Debug)]
pub(crate) struct Node {
    pub kind: Kind,
    pub ty: Type,
    pub span: Range<usize>,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Constant(Value),
    Slot(usize),
    Unary(Unary, Box<Node>),
    Cast(Target, Box<Node>),
    /// Text that is about to be cast to a number, and the slot that may have its own way of writing one.
    NumberText(usize, Box<Node>),
    /// A first operand, and operators applied to it from left to right.
    Chain(Box<Node>, Vec<Link>),
    Concat(Vec<Node>),
    /// Conditions with their results, and the result when none holds.
    Choice(Vec<(Node, Node)>, Box<Node>),
    ReplaceNull(Box<Node>, Box<Node>),
    Call(&'static Function, DatePart, Vec<Node>),
}

#[derive(Debug)]
pub(crate) struct Link {
    pub operator: Binary,
    /// The type in which the operands meet.
    pub operands: Type,
    pub right: Node,
    /// From the left operand through the right one.
    pub span: Range<usize>,
}

impl Node {
    pub fn constant(&self) -> Option<&Value> {
        if let Kind::Constant(value) = &self.kind { Some(value) } else { None }
    }

    pub fn children(&self) -> Vec<&Node> {
        match &self.kind {
            Kind::Constant(_) | Kind::Slot(_) => Vec::new(),
            Kind::Unary(_, operand) | Kind::Cast(_, operand) | Kind::NumberText(_, operand) => vec![operand],
            Kind::Chain(first, links) => [&**first].into_iter().chain(links.iter().map(|link| &link.right)).collect(),
            Kind::Concat(parts) | Kind::Call(_, _, parts) => parts.iter().collect(),
            Kind::Choice(arms, otherwise) => {
                arms.iter().flat_map(|(condition, result)| [condition, result]).chain([&**otherwise]).collect()
            }
            Kind::ReplaceNull(value, fallback) => vec![value, fallback],
        }
    }

    /// The slots read by the parts that start before byte `end`.
    pub fn slots_before(&self, end: usize) -> Vec<usize> {
        let (mut slots, mut pending) = (Vec::new(), vec![self]);
        while let Some(node) = pending.pop() {
            match node.kind {
                Kind::Slot(slot) if node.span.start < end => slots.push(slot),
                _ => pending.extend(node.children()),
            }
        }
        slots.sort_unstable();
        slots.dedup();
        slots
    }
}
