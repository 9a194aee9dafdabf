//! Compiling expressions and settings where they stand, so that a fault's caret lands inside the YAML.

use std::sync::Arc;

use indexmap::IndexSet;
use stepwell_expr::{Assignment, ExprError, Expression, ValueType};

use super::variables::Unknown;
use super::{Checked, Checker};
use crate::document::{Many, Name, Node, Written};
use crate::plan::flow::RowExpr;
use crate::plan::{Assign, Expr, Reference, Settable, Setting};
use crate::{Diagnostic, Spanned};

/// The most expressions that one evaluation sets off through expression variables. It bounds their depth too.
const MOST_WORK: usize = 256;

struct Resolver<'a, 'b, 'c> {
    checker: &'a Checker<'b, 'c>,
    /// An expression variable may be read from a handler, wherever it is declared.
    has_event: bool,
    reads: IndexSet<Reference>,
    work: usize,
    hint: Option<String>,
    /// A variable of the newest frame that has no type yet.
    undeclared: Option<usize>,
    target: Option<crate::plan::VariableId>,
}

impl Resolver<'_, '_, '_> {
    fn refuse(&mut self, unknown: Unknown) -> String {
        self.hint = unknown.hint;
        unknown.message
    }

    fn explain(&mut self, text: &Name, error: ExprError) -> Diagnostic {
        self.checker
            .place(text)
            .error_within(text, error.span, error.message)
            .maybe_hint(error.hint)
            .maybe_hint(self.hint.take())
    }

    fn finish(self, text: Name, compiled: Expression) -> Expr {
        Expr { compiled, reads: self.reads.into_iter().collect(), place: self.checker.place(&text), text: text.value }
    }
}

fn qualified(namespace: Option<&str>, name: &str) -> String {
    namespace.map_or_else(|| name.to_owned(), |namespace| format!("{namespace}::{name}"))
}

impl stepwell_expr::Names for Resolver<'_, '_, '_> {
    fn variable(&mut self, namespace: Option<&str>, name: &str) -> Result<(usize, ValueType), String> {
        let name = qualified(namespace, name);
        let reference = self.checker.look_up(&name).map_err(|unknown| self.refuse(unknown))?;
        let value_type = match reference {
            Reference::System(system) if system.needs_event() && !self.has_event => {
                return Err(format!("only the steps of a handler or of `finally` have `{name}`"));
            }
            Reference::System(system) => system.value_type(),
            Reference::Variable(id) => {
                let Some(declared) = self.checker.declared(id) else {
                    self.undeclared = Some(id.index);
                    return Err(String::new());
                };
                self.work += if self.reads.contains(&reference) { 0 } else { declared.work };
                declared.variable.value_type
            }
        };
        if self.work > MOST_WORK {
            self.hint = Some("work out a part of it once, in a `set` step".into());
            return Err(format!("the expression would evaluate more than {MOST_WORK} expression variables"));
        }
        Ok((self.reads.insert_full(reference).0, value_type))
    }

    fn target(&mut self, namespace: Option<&str>, name: &str) -> Result<(usize, ValueType), String> {
        let found = self.checker.look_up_writable(&qualified(namespace, name));
        let (id, value_type) = found.map_err(|unknown| self.refuse(unknown))?;
        self.target = Some(id);
        Ok((0, value_type))
    }
}

/// Notes the variables of a flow's expression, and takes any name for a column.
struct RowResolver<'a, 'b, 'c>(Resolver<'a, 'b, 'c>, Vec<(String, Reference, ValueType)>);

impl stepwell_expr::Names for RowResolver<'_, '_, '_> {
    fn variable(&mut self, namespace: Option<&str>, name: &str) -> Result<(usize, ValueType), String> {
        let (slot, value_type) = self.0.variable(namespace, name)?;
        self.1.push((qualified(namespace, name), self.0.reads[slot], value_type));
        Ok((slot, value_type))
    }

    fn column(&mut self, _: &str) -> Result<(usize, stepwell_expr::Type), String> {
        Ok((0, stepwell_expr::Type::WStr))
    }
}

impl<'b, 'c> Checker<'b, 'c> {
    fn resolver(&self) -> Resolver<'_, 'b, 'c> {
        let has_event = self.in_handler;
        Resolver {
            checker: self,
            has_event,
            reads: IndexSet::new(),
            work: 1,
            hint: None,
            undeclared: None,
            target: None,
        }
    }

    fn expression_text(&self, node: &Spanned<Node>) -> Checked<Name> {
        let text = node.only("expr").unwrap_or(node).text(&self.source);
        let text = text.ok_or_else(|| self.error(node, "expected an expression").hint("put it in single quotes"))?;
        // A lone `!` is a tag that YAML drops, which would turn a condition into its opposite.
        let before = self.source.raw((0..text.span.range().start).into()).trim_end_matches(' ');
        if before.ends_with('!') || self.source.raw(text.span).starts_with('!') {
            return Err(self
                .error(&text, "YAML reads a leading `!` as a tag")
                .hint("put the expression in single quotes"));
        }
        Ok(text)
    }

    pub(super) fn expression(&self, node: &Spanned<Node>) -> Checked<Expr> {
        let (text, mut resolver) = (self.expression_text(node)?, self.resolver());
        let compiled = Expression::compile(&text, &mut resolver).map_err(|error| resolver.explain(&text, error))?;
        Ok(resolver.finish(text, compiled))
    }

    pub(super) fn row_expression(&self, node: &Spanned<Node>) -> Checked<RowExpr> {
        let (text, mut names) = (self.expression_text(node)?, RowResolver(self.resolver(), Vec::new()));
        Expression::check_syntax(&text, &mut names).map_err(|error| names.0.explain(&text, error))?;
        Ok(RowExpr { place: self.place(&text), text: text.value, variables: names.1 })
    }

    /// Also gives the work of one read.
    pub(super) fn variable_expression(
        &self,
        node: &Spanned<Node>,
        needed: &mut Option<usize>,
    ) -> Checked<(Expr, usize)> {
        let (text, mut resolver) = (self.expression_text(node)?, Resolver { has_event: true, ..self.resolver() });
        let compiled = Expression::compile(&text, &mut resolver);
        *needed = resolver.undeclared;
        let compiled = match compiled {
            Err(_) if needed.is_some() => return Err(Diagnostic::new("")),
            compiled => compiled.map_err(|error| resolver.explain(&text, error))?,
        };
        let work = resolver.work;
        Ok((resolver.finish(text, compiled), work))
    }

    pub(super) fn condition(&self, node: &Spanned<Node>) -> Checked<Expr> {
        let expr = self.expression(node)?;
        match expr.compiled.value_type() {
            ValueType::Bool => Ok(expr),
            other => Err(expr.place.error(format!("this must be true or false, but its type is {other}"))),
        }
    }

    pub(super) fn assignments(&self, nodes: Option<Many<Node>>) -> Checked<Vec<Assign>> {
        let compile = |node: Spanned<Node>| {
            let (text, mut resolver) = (self.expression_text(&node)?, self.resolver());
            let compiled = Assignment::compile(&text, &mut resolver).map_err(|error| resolver.explain(&text, error))?;
            let target = resolver.target.ok_or_else(|| self.error(&text, "expected `@variable = expression`"))?;
            Ok(Assign { target, value: resolver.finish(text, compiled.value) })
        };
        nodes.into_iter().flat_map(|nodes| nodes.0).map(compile).collect()
    }

    pub(super) fn setting<T: Settable>(&self, node: &Spanned<Node>) -> Checked<Setting<T>> {
        if node.only("expr").is_some() {
            return Ok(Setting::Computed(Arc::new(self.expression(node)?)));
        }
        if T::WRITTEN_AS.is_some() && matches!(node.value, Node::List(_) | Node::Map(_)) {
            return Err(self.error(node, "expected one value, or {expr: ...}"));
        }
        let value = node.to_value(T::WRITTEN_AS, &self.source)?;
        T::from_value(value).map(Setting::Fixed).map_err(|message| self.error(node, message))
    }

    pub(super) fn optional<T: Settable>(&self, written: Option<Written<T>>) -> Checked<Option<Setting<T>>> {
        written.map(|written| self.setting(&written.node)).transpose()
    }

    pub(super) fn or<T: Settable>(&self, written: Option<Written<T>>, default: T) -> Checked<Setting<T>> {
        Ok(self.optional(written)?.unwrap_or(Setting::Fixed(default)))
    }

    /// A name that must be known when the package loads.
    pub(super) fn constant(&self, node: &Spanned<Node>) -> Checked<Name> {
        node.text(&self.source).ok_or_else(|| self.error(node, "expected a name; an expression cannot stand for it"))
    }
}
