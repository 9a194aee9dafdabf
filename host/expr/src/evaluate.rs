//! Walks a checked tree.

use std::cell::OnceCell;
use std::ops::Range;

use crate::budget::Budget;
use crate::cast;
use crate::error::{ExprError, Outcome};
use crate::expression::Slots;
use crate::functions::{Call, DatePart, Function, MAX_ARGUMENTS};
use crate::tree::{Kind, Link, Node};
use crate::value::Value;

/// Larger constants are built when they are needed, so that a short text cannot compile into a large tree.
const MAX_FOLDED_SIZE: usize = 256;

pub(crate) fn evaluate(node: &Node, slots: &dyn Slots) -> Outcome<Value> {
    Evaluator { slots, budget: Budget::new(slots.max_value_size()), now: OnceCell::new() }.value(node)
}

/// Replaces an operation on constants by its result. One that fails stays, since its branch may never be taken.
pub(crate) fn fold(node: Node) -> Node {
    struct Constants;
    impl Slots for Constants {
        fn get(&self, _: usize) -> Result<Value, String> {
            Err("not a constant".into())
        }
        fn max_value_size(&self) -> usize {
            MAX_FOLDED_SIZE
        }
    }
    let reads_clock = match &node.kind {
        Kind::Call(_, _, arguments) => arguments.is_empty(),
        Kind::Cast(target, operand) => operand.ty.is_time_only() && target.ty.is_temporal(),
        _ => false,
    };
    if reads_clock || node.children().iter().any(|child| child.constant().is_none()) {
        return node;
    }
    match evaluate(&node, &Constants) {
        Ok(value) => Node { kind: Kind::Constant(value), ..node },
        Err(_) => node,
    }
}

/// Places an error on the part of `node` that `span` covers.
pub(crate) fn blame(error: Box<ExprError>, node: &Node, span: &Range<usize>) -> Box<ExprError> {
    let mut error = error.at(span);
    error.slots = node.slots_before(span.end);
    error
}

fn located<T>(outcome: Outcome<T>, node: &Node) -> Outcome<T> {
    outcome.map_err(|error| blame(error, node, &node.span))
}

struct Evaluator<'a> {
    slots: &'a dyn Slots,
    budget: Budget,
    /// Read once, so that the parts of one expression agree on the date.
    now: OnceCell<jiff::Timestamp>,
}

impl Evaluator<'_> {
    fn value(&mut self, node: &Node) -> Outcome<Value> {
        match &node.kind {
            Kind::Constant(value) => Ok(value.clone()),
            Kind::Slot(slot) => located(self.read(*slot, node), node),
            Kind::Unary(operator, operand) => self.map(node, operand, |value, _| operator.apply(value, node.ty)),
            Kind::Cast(target, operand) => self.map(node, operand, |value, budget| {
                budget.spend(value.bulk())?;
                let result = target.apply(value, operand.ty)?;
                budget.built(result.bulk()).map(|()| result)
            }),
            Kind::NumberText(slot, operand) => {
                let slots = self.slots;
                self.map(node, operand, |value, _| {
                    Ok(slots.plain_number(*slot, value.text()).map_err(ExprError::new)?.into())
                })
            }
            Kind::Chain(first, links) => self.chain(node, first, links),
            Kind::Concat(parts) => self.concat(node, parts),
            Kind::Choice(arms, otherwise) => self.choice(arms, otherwise),
            Kind::ReplaceNull(value, fallback) => match self.value(value) {
                Ok(Value::Null) => self.value(fallback),
                other => other,
            },
            Kind::Call(function, part, arguments) => self.call(node, function, *part, arguments),
        }
    }

    fn read(&self, slot: usize, node: &Node) -> Outcome<Value> {
        cast::import(self.slots.get(slot).map_err(ExprError::new)?, node.ty)
    }

    fn map(
        &mut self,
        node: &Node,
        operand: &Node,
        apply: impl FnOnce(&Value, &mut Budget) -> Outcome<Value>,
    ) -> Outcome<Value> {
        match self.value(operand)? {
            Value::Null => Ok(Value::Null),
            value => located(apply(&value, &mut self.budget), node),
        }
    }

    fn chain(&mut self, node: &Node, first: &Node, links: &[Link]) -> Outcome<Value> {
        let mut left = self.value(first)?;
        for link in links {
            let decides = |value: &Value| matches!(value, Value::Bool(it) if Some(*it) == link.operator.decided_by());
            if decides(&left) {
                continue;
            }
            let computed;
            let right = match link.right.constant() {
                Some(constant) => constant,
                None => {
                    computed = self.value(&link.right)?;
                    &computed
                }
            };
            left = if right.is_null() || decides(right) {
                right.clone()
            } else if left.is_null() {
                left
            } else {
                self.budget
                    .spend(left.bulk().min(right.bulk()))
                    .and_then(|()| link.operator.apply(&left, right, link.operands))
                    .map_err(|error| blame(error, node, &link.span))?
            };
        }
        Ok(left)
    }

    fn concat(&mut self, node: &Node, parts: &[Node]) -> Outcome<Value> {
        let (mut text, mut is_null) = (String::with_capacity(64), false);
        for part in parts {
            let part = self.value(part)?;
            is_null |= part.is_null();
            located(self.budget.admit(text.len() + part.bulk()).and_then(|()| self.budget.spend(part.bulk())), node)?;
            text.push_str(part.text());
        }
        Ok(if is_null { Value::Null } else { text.into() })
    }

    fn choice(&mut self, arms: &[(Node, Node)], otherwise: &Node) -> Outcome<Value> {
        for (condition, result) in arms {
            match self.value(condition)? {
                Value::Bool(true) => return self.value(result),
                Value::Bool(false) => {}
                _ => return Ok(Value::Null),
            }
        }
        self.value(otherwise)
    }

    fn call(&mut self, node: &Node, function: &Function, part: DatePart, nodes: &[Node]) -> Outcome<Value> {
        let mut arguments = [const { Value::Null }; MAX_ARGUMENTS];
        for (argument, node) in arguments.iter_mut().zip(nodes) {
            *argument = self.value(node)?;
        }
        let ty = nodes.first().map_or(node.ty, |first| first.ty);
        let mut call = Call { arguments: &arguments, ty, part, budget: &mut self.budget, now: &self.now };
        located(function.apply(&mut call, nodes.len()), node)
    }
}
