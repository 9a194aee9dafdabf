//! Sequences and loops.

use stepwell_expr::{Value, ValueType};

use super::step::Effects;
use super::{Checked, Checker};
use crate::Spanned;
use crate::document::{ForeachEntry, Form, Names, Node, Settings, StepEntry};
use crate::plan::{Body, Collection, ForLoop, Foreach, Graph, Reference, Selector, Setting, VariableId};

impl Checker<'_, '_> {
    pub(super) fn container(
        &mut self,
        entry: StepEntry,
        settings: &mut Settings,
        effects: &mut Effects,
    ) -> Checked<Body> {
        let body = self.children(settings, effects)?;
        match (entry.r#for, entry.foreach) {
            (None, None) => Ok(Body::Sequence(body)),
            (Some(header), Some(_)) => Err(self.error(&*header, "a step cannot have both `for` and `foreach`")),
            (None, Some(header)) => Ok(Body::Foreach(Box::new(self.foreach(*header, body, effects)?))),
            (Some(header), None) => {
                let condition = self.condition(&header.r#while.node)?;
                let (init, next) = (self.assignments(header.value.init)?, self.assignments(header.value.next)?);
                effects.writes.extend(init.iter().chain(&next).map(|assign| assign.target));
                Ok(Body::For(Box::new(ForLoop { init, condition, next, first_pass_only: false, body })))
            }
        }
    }

    fn foreach(&self, header: Spanned<ForeachEntry>, body: Graph, effects: &mut Effects) -> Checked<Foreach> {
        let Spanned { value: entry, span } = header;
        let into: Vec<_> = match entry.into {
            None => Vec::new(),
            Some(Spanned { value: Form::Long(parts), .. }) => {
                self.mapping(*parts, effects)?.into_iter().map(|(id, selector)| (id, Some(selector))).collect()
            }
            Some(Spanned { value: Form::Short(value), span }) => {
                let (id, _) = self.writable(&self.constant(&Spanned { value, span })?)?;
                effects.writes.push(id);
                vec![(id, None)]
            }
        };
        let is_string = |id| self.declared(id).is_some_and(|own| own.variable.value_type == ValueType::String);
        let takes_text = matches!(into[..], [(id, None)] if is_string(id));
        let collection = match (entry.items, entry.r#in, entry.files) {
            (Some(items), None, None) => {
                Collection::Items(items.iter().map(|item| self.item(item, takes_text)).collect::<Checked<_>>()?)
            }
            (None, None, Some(files)) => Collection::Files(self.folder_path(&files.node, false, &mut effects.needs)?),
            (None, Some(name), None) => match self.readable(&name)? {
                Reference::Variable(id)
                    if self.declared(id).is_some_and(|d| d.variable.value_type == ValueType::Json) =>
                {
                    Collection::Variable(id)
                }
                _ => return Err(self.error(&name, format!("`{}` is not a json variable", name.value))),
            },
            _ => return Err(self.error(span, "`foreach` has exactly one of `items`, `in` and `files`")),
        };
        Ok(Foreach { collection, into, concurrent: self.optional(entry.concurrent)?, body })
    }

    /// As JSON, in which a number keeps its digits until a variable gives it a type. Or as text, as it was typed.
    fn item(&self, node: &Spanned<Node>, takes_text: bool) -> Checked<Setting<Value>> {
        match node.only("expr") {
            Some(_) => self.setting(node),
            None if takes_text && let Some(text) = node.text(&self.source) => Ok(Setting::Fixed(text.value.into())),
            None => node.to_value(Some(ValueType::Json), &self.source).map(Setting::Fixed),
        }
    }

    /// `{Variable: name or position}`.
    pub(super) fn mapping(
        &self,
        parts: Names<Spanned<Node>>,
        effects: &mut Effects,
    ) -> Checked<Vec<(VariableId, Selector)>> {
        let mut mapping = Vec::new();
        for (name, part) in parts {
            let selector = match &part.value {
                Node::Text(key) => Some(Selector::Name(key.clone())),
                Node::Integer(position) => usize::try_from(*position).ok().map(Selector::Position),
                _ => None,
            };
            let (id, _) = self.writable(&name)?;
            effects.writes.push(id);
            mapping.push((id, selector.ok_or_else(|| self.error(&part, "expected a name, or a position from 0"))?));
        }
        Ok(mapping)
    }
}
