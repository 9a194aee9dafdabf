//! The Execute Package Task.

use crate::import::connections::Managers;
use crate::import::expression::Setting;
use crate::import::names;
use crate::import::package::{Child, ChildParameter};
use crate::import::translator::{Converted, Overrides, Translator};
use crate::import::xml::Element;
use crate::import::yaml::{Map, map};

/// The name of the child's file, which is looked for beside its parent wherever SSIS kept it.
pub fn called_file(call: Element<'_>, managers: &Managers<'_>) -> String {
    let file = managers.find(call.child_text("Connection")).filter(|manager| manager.kind() == "FILE");
    let is_in_project = crate::import::xml::is_true(call.child_text("UseProjectReference"));
    let name =
        names::leaf(file.filter(|_| !is_in_project).map_or(call.child_text("PackageName"), |manager| manager.text()));
    format!("{}.dtsx", names::without(name, ".dtsx").unwrap_or(name))
}

impl<'a> Translator<'a> {
    pub(super) fn child(&mut self, call: Element<'a>, overrides: &mut Overrides<'a>) -> Converted<Map> {
        let name = called_file(call, &self.context.managers);
        let manager = self.manager(call.child_text("Connection")).ok().filter(|manager| manager.kind() == "FILE");
        let formula = manager.and_then(|manager| Overrides::of(manager.element).take("ConnectionString"));
        if let Some(formula) =
            overrides.take("PackageName").or(formula).filter(|text| !text.contains(&format!("{name}\"")))
        {
            return Err(format!("`{formula}` picks the package; write `package: {{expr, among}}`").into());
        }
        let child = match self.context.children.get(&name.to_lowercase()) {
            Some(Ok(child)) => child,
            Some(Err(error)) => return Err(error.message().into()),
            None => {
                return Err(format!("{name} is not beside this package; import it, and call it with `package`").into());
            }
        };
        _ = overrides.take("PackagePassword");
        let mut step = map! {"package" => child.file.as_str()};
        step.maybe("with", Some(self.arguments(call, child)?));
        self.note_differences(child);
        Ok(step)
    }

    fn arguments(&mut self, call: Element<'a>, child: &Child) -> Converted<Map> {
        let assignments = call.items("ParameterAssignment");
        let is_known = |name: &str| child.parameters.iter().any(|parameter| parameter.name == name);
        if let Some(name) = assignments.iter().map(|one| one.child_text("ParameterName")).find(|name| !is_known(name)) {
            return Err(format!("it gives the parameter {name}, which {} does not have", child.file).into());
        }
        let mut with = Map::default();
        for ChildParameter { name, value_type, inherits, is_required, fallback } in &child.parameters {
            let assigned = assignments.iter().find(|one| one.child_text("ParameterName") == name);
            // What the child cannot do without, this package asks of its own caller in turn.
            let inherited = inherits
                .as_deref()
                .filter(|from| *is_required || self.scope.find(from).is_some() || from.starts_with("System::"));
            match assigned.map(|one| one.child_text("BindedVariableOrParameterName")).or(inherited) {
                Some(from) => {
                    with.set(name, Setting::Computed(self.expression(&format!("@[{from}]"), *value_type)?.text))
                }
                None => with.maybe(name, fallback.clone()),
            }
        }
        Ok(with)
    }

    fn note_differences(&mut self, child: &Child) {
        if child.keeps_errors {
            self.differs("Errors that steps of the child keep local no longer reach this package.");
        }
        if self.around.watches_failed_tasks {
            self.differs("A `task_failed` handler runs for the child's task, and not again for this step.");
        }
        if self.around.in_transaction && !child.databases.is_empty() {
            self.differs("The child joins the transaction only through a connection with the same address.");
            self.databases
                .extend(child.databases.iter().filter(|name| self.context.project.shared.contains(*name)).cloned());
        }
    }
}
