//! A step that runs a child package, and what passes between the two.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use stepwell_expr::Value;

use super::step::Effects;
use super::variables::fits;
use super::{Checked, Checker};
use crate::document::{Form, Name, Node, StepEntry};
use crate::plan::{Body, Child, ChildCall, ConnectionId, Package, Setting, Variable, VariableId, bare_name};
use crate::{Diagnostic, Span, Spanned, resolve, suggest};

impl Checker<'_, '_> {
    pub(super) fn child(&mut self, mut entry: StepEntry, effects: &mut Effects) -> Checked<Body> {
        let Some(Spanned { value, span }) = entry.package.take().map(|call| *call) else {
            unreachable!("checked by kind")
        };
        let (choice, files) = match value {
            Form::Short(value) => (None, vec![resolve(&self.folder, &self.constant(&Spanned { value, span })?)]),
            Form::Long(choice) => {
                let among = &choice.among;
                let found = self.loader.tree.find(&self.folder, among);
                let mut files =
                    found.map_err(|error| self.error(among, format!("cannot look for packages: {error}")))?;
                files.retain(|file| *file != self.loader.tree.root().join("project.yaml"));
                if files.is_empty() {
                    return Err(self.error(among, format!("no package matches `{}`", among.value)));
                }
                (Some(self.expression(&choice.expr.node)?), files)
            }
        };
        let candidates =
            files.iter().map(|file| self.candidate(file, span, &entry, effects)).collect::<Checked<_>>()?;
        Ok(Body::Child(Box::new(ChildCall { choice, folder: self.folder.clone(), candidates })))
    }

    fn candidate(&mut self, file: &Path, span: Span, entry: &StepEntry, effects: &mut Effects) -> Checked<Child> {
        let caller = self.place(span);
        self.loader.found.depth += 1;
        let package = self.loader.package(file, Some(&caller))?;
        self.reach(self.loader.found.depth + package.height, span)?;
        self.loader.found.depth -= 1;

        let with =
            entry.with.iter().flat_map(|with| &with.value).map(|(name, node)| self.argument(&package, name, node));
        let with: BTreeMap<_, _> = with.collect::<Checked<_>>()?;
        if let Some((_, missing)) =
            package.parameters.iter().enumerate().find(|(index, p)| p.required && !with.contains_key(index))
        {
            let message = format!("{} requires the parameter `{}`", self.loader.tree.name(file), short(missing));
            return Err(self.error(span, message).hint("give it under `with`"));
        }
        let connections = entry.connections.iter().flat_map(|names| &names.value);
        let connections =
            connections.map(|(own, parent)| self.stand_in(&package, own, parent)).collect::<Checked<_>>()?;
        let into: Vec<_> = match entry.into.as_deref() {
            None => Vec::new(),
            Some(Spanned { value: Form::Long(names), .. }) => {
                names.iter().map(|(parent, own)| self.returned(&package, parent, own)).collect::<Checked<_>>()?
            }
            Some(other) => return Err(self.error(other, "expected {ParentVariable: ChildVariable}")),
        };
        effects.writes.extend(into.iter().map(|(parent, _)| *parent));
        Ok(Child { package, with, connections, into })
    }

    fn lacks<'a>(
        &self,
        package: &Package,
        what: &str,
        name: &Name,
        names: impl Iterator<Item = &'a str>,
    ) -> Diagnostic {
        let message = format!("{} has no {what} `{}`", self.loader.tree.name(&package.file), name.value);
        self.error(name, message).maybe_hint(suggest(name, names))
    }

    fn argument(&self, package: &Package, name: &Name, node: &Spanned<Node>) -> Checked<(usize, Setting<Value>)> {
        let position = package.parameters.parameter("$Package", name);
        let index =
            position.ok_or_else(|| self.lacks(package, "parameter", name, package.parameters.iter().map(short)))?;
        let wanted = package.parameters[index].value_type;
        if node.only("expr").is_none() {
            return Ok((index, Setting::Fixed(node.to_value(Some(wanted), &self.source)?)));
        }
        let expr = self.expression(node)?;
        match expr.compiled.value_type() {
            given if fits(given, wanted) => Ok((index, Setting::Computed(Arc::new(expr)))),
            given => {
                Err(expr.place.error(format!("the parameter's type is {wanted}, but the expression's is {given}")))
            }
        }
    }

    fn stand_in(&self, package: &Package, own: &Name, parent: &Name) -> Checked<(ConnectionId, ConnectionId)> {
        let names = package.connections.iter().map(|connection| connection.name.as_str());
        let own_id = package.connection_named(own).ok_or_else(|| self.lacks(package, "connection", own, names))?;
        let replaced = package.connection(own_id);
        let parent_id = self.connection(parent, Some(replaced.kind))?;
        if replaced.write && !self.connections[parent_id.0].write && replaced.kind == crate::ConnectionKind::Folder {
            let error = self.error(parent, format!("the child writes to `{}`, but this one is read-only", own.value));
            return Err(error.hint("give the connection `write: true`"));
        }
        Ok((own_id, parent_id))
    }

    fn returned(&self, package: &Package, parent: &Name, own: &Spanned<Node>) -> Checked<(VariableId, VariableId)> {
        let (own, variables) = (self.constant(own)?, &package.step.variables);
        let position = variables.position(bare_name(&own));
        let index =
            position.ok_or_else(|| self.lacks(package, "variable", &own, variables.iter().map(|v| &*v.name)))?;
        let ((target, to), from) = (self.writable(parent)?, variables[index].value_type);
        if !fits(from, to) {
            return Err(self.error(&own, format!("its type is {from}, but that of `{}` is {to}", parent.value)));
        }
        Ok((target, VariableId { frame: VariableId::PACKAGE_FRAME, index }))
    }
}

fn short(parameter: &Arc<Variable>) -> &str {
    parameter.short_name()
}
