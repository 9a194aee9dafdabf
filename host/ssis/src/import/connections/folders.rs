//! Files and folders.
//!
//! Variables keep the paths of the host that they held in SSIS, so the expressions that build and cut them keep their
//! meaning. Each use gets a folder connection whose address follows the path.

use stepwell_expr::ValueType;
use stepwell_model::ConnectionKind;

use super::{Manager, blank};
use crate::import::expression::{Expr, Setting, constant, lone_variable, quoted, terms};
use crate::import::names;
use crate::import::report::Topic;
use crate::import::scope::{PACKAGE, Variable};
use crate::import::translator::{Converted, Overrides, Translator};

/// A path on the host.
pub struct Located {
    /// For its connection.
    pub name: String,
    /// No other connection wants that name.
    pub owns_name: bool,
    pub stored: String,
    pub expr: Option<Expr>,
    /// It may name a folder, and end with a slash.
    pub may_be_folder: bool,
}

/// What stands before the last part of a path.
fn folder_of(path: &str) -> &str {
    match path.rfind(['/', '\\']) {
        None => ".",
        Some(at) if at == 0 || path[..at].ends_with(':') => &path[..=at],
        Some(at) => &path[..at],
    }
}

/// The folder's expression and the file's name, if a path ends in a literal that holds all of the name.
fn with_fixed_name(path: &Expr) -> Option<(Expr, String)> {
    let mut terms = terms(&path.text);
    let last = constant(terms.pop()?)?;
    let (folder, leaf) = last.split_at(last.rfind(['/', '\\'])? + 1);
    let folder = quoted(folder);
    terms.push(&folder);
    (!leaf.is_empty()).then(|| (Expr { text: terms.join(" + "), ..path.clone() }, leaf.to_owned()))
}

impl<'a> Translator<'a> {
    pub fn path_of_manager(&mut self, manager: &Manager<'a>) -> Converted<Located> {
        if !["FILE", "FLATFILE"].contains(&manager.kind().as_str()) {
            return Err(format!("{} is of the kind {}", manager.place(), manager.kind()).into());
        }
        let mut overrides = Overrides::of(manager.element);
        let formula = overrides.take("ConnectionString");
        overrides.finish().map_err(|obstacle| format!("{}: {}", manager.place(), obstacle.0))?;
        let expr = formula.map(|text| self.at_package(|own| own.expression(text, ValueType::String))).transpose()?;
        let may_be_folder = manager.settings().integer("FileUsageType") >= Some(2);
        Ok(Located { name: manager.name.clone(), owns_name: true, stored: manager.text().into(), expr, may_be_folder })
    }

    pub fn path_of_formula(&mut self, name: &str, formula: Option<&str>, stored: &str) -> Converted<Located> {
        let expr = formula.map(|text| self.expression(text, ValueType::String)).transpose()?;
        Ok(Located {
            name: names::connection(name),
            owns_name: false,
            stored: stored.into(),
            expr,
            may_be_folder: false,
        })
    }

    pub fn path_in_variable(&mut self, name: &str) -> Converted<Located> {
        let (formula, variable) = (self.read(name)?, self.scope.find(name).map(|index| &self.scope.all[index]));
        let (name, saved) = variable.map_or(("files".into(), ""), |variable| (variable.name.clone(), variable.saved));
        self.path_of_formula(&name, Some(&formula), saved)
    }

    /// As `/connection`, with the connection's position.
    pub fn folder(&mut self, path: &Located, is_written: bool) -> Converted<(usize, Setting)> {
        self.once("folder", path, is_written, |own, name| {
            let address = match &path.expr {
                Some(expr) => Setting::Computed(own.with_slashes(expr)?),
                None => own.fixed_address(name, &path.stored),
            };
            Ok((address, Setting::Fixed(format!("/{name}"))))
        })
    }

    /// As `/connection/name`, where the connection is the folder that holds it.
    pub fn file(&mut self, path: &Located, is_written: bool) -> Converted<Setting> {
        let lone = path.expr.as_ref().and_then(|expr| self.scope.find(lone_variable(&expr.text)?));
        if let Some((variable, connection)) = lone.and_then(|index| Some((index, self.scope.all[index].listed_from?))) {
            self.connections.declared[connection].is_written |= is_written;
            return Ok(Setting::Computed(self.scope.all[variable].reference()));
        }
        let made = self.once("file", path, is_written, |own, name| {
            let Some(expr) = &path.expr else {
                let stored = path.stored.trim_end_matches(['/', '\\']);
                if stored.is_empty() {
                    return Err(format!("{} has no path", path.name).into());
                }
                let within = Setting::Fixed(format!("/{name}/{}", names::leaf(stored)));
                return Ok((own.fixed_address(name, folder_of(stored)), within));
            };
            if let Some((folder, leaf)) = with_fixed_name(expr) {
                return Ok((Setting::Computed(own.with_slashes(&folder)?), Setting::Fixed(format!("/{name}/{leaf}"))));
            }
            let whole = own.with_slashes(expr)?;
            let whole = own.add_variable(
                &format!("{name}_path"),
                Setting::Computed(whole),
                &format!("The path and the name of the file in the connection {name}."),
            );
            let leaf = format!("TOKEN({whole}, \"/\", TOKENCOUNT({whole}, \"/\"))");
            let leaf = own.add_variable(&format!("{name}_name"), Setting::Computed(leaf), "");
            let slash =
                if path.may_be_folder { format!(" - (RIGHT({whole}, 1) == \"/\" ? 1 : 0)") } else { String::new() };
            let address = format!("LEFT({whole}, LEN({whole}) - LEN({leaf}){slash}) + \".\"");
            Ok((Setting::Computed(address), Setting::Computed(format!("{} + {leaf}", quoted(&format!("/{name}/"))))))
        });
        Ok(made?.1)
    }

    /// `make` is given a new connection's name, and gives its address and the path within it.
    fn once(
        &mut self,
        purpose: &str,
        path: &Located,
        is_written: bool,
        make: impl FnOnce(&mut Self, &str) -> Converted<(Setting, Setting)>,
    ) -> Converted<(usize, Setting)> {
        let from =
            path.expr.as_ref().map_or_else(|| path.stored.clone(), |expr| format!("{:?} {}", expr.reads, expr.text));
        let key = format!("{purpose} {} {} {from}", path.may_be_folder, if path.owns_name { &path.name } else { "" });
        if !self.connections.paths.contains_key(&key) {
            let is_free = path.owns_name && !self.connections.declared.contains_key(&path.name);
            let name = if is_free { path.name.clone() } else { self.connections.names.take(&path.name) };
            let (address, within) = make(self, &name)?;
            let connection = self.declare(&name, ConnectionKind::Folder, address, String::new());
            self.connections.paths.insert(key.clone(), (connection, within));
        }
        let (connection, within) = self.connections.paths[&key].clone();
        self.connections.declared[connection].is_written |= is_written;
        Ok((connection, within))
    }

    fn fixed_address(&mut self, name: &str, folder: &str) -> Setting {
        let place = format!("connection {name}");
        if folder.trim().is_empty() {
            self.find(Topic::Setting, place, "Give its folder.");
            return blank(ConnectionKind::Folder);
        }
        self.note_path(place, folder);
        Setting::Fixed(folder.replace('\\', "/"))
    }

    /// An address is evaluated among the package's own variables.
    fn with_slashes(&mut self, expr: &Expr) -> Converted<String> {
        match expr.reads.iter().find(|index| !self.scope.hoist(**index)) {
            None => Ok(format!(r#"REPLACE({}, "\\", "/")"#, expr.text)),
            Some(index) => Err(format!(
                "a path depends on {}, a name that several containers declare",
                self.scope.all[*index].name
            )
            .into()),
        }
    }

    /// Adds a text variable to the package, and gives the reference to it.
    pub fn add_variable(&mut self, name: &str, value: Setting, comment: &str) -> String {
        let name = self.scope.names.take(&names::identifier(name));
        let mut variable = Variable {
            comment: comment.into(),
            origin: self.around.origin,
            ..Variable::new("User", &name, ValueType::String)
        };
        match value {
            Setting::Fixed(text) => variable.value = Some(text.into()),
            Setting::Computed(text) => variable.expr = Some(text),
        }
        let index = self.scope.add(PACKAGE, variable, "");
        self.scope.all[index].reference()
    }
}
