//! Databases and mail servers.

use stepwell_expr::ValueType;
use stepwell_model::ConnectionKind::{self, Database, Smtp};

use super::address::{self, Address, DATABASE, FIRST_HOLE, HOST, Pairs, USER, hole};
use super::{Manager, blank, manager_key};
use crate::import::expression::{Setting, constant, quoted, terms};
use crate::import::names;
use crate::import::report::Topic;
use crate::import::secrets::holds_secret;
use crate::import::translator::{Converted, Overrides, Translator};
use crate::import::xml::is_true;

/// Expression variables within one another.
const DEEPEST: usize = 4;
const MOST_HOLES: usize = 256;

/// A connection string with a hole for each part that an expression gives.
#[derive(Default)]
struct Template<'t> {
    text: String,
    holes: Vec<String>,
    /// The first part, if that is a variable with a whole URL.
    whole: Option<&'t str>,
}

impl Template<'_> {
    fn add_hole(&mut self, formula: &str) -> String {
        self.holes.push(formula.to_owned());
        char::from_u32(FIRST_HOLE + (self.holes.len() - 1).min(MOST_HOLES) as u32).into_iter().collect()
    }
}

impl<'a> Translator<'a> {
    /// The name of the connection for this reference. `name` is what the package calls it, if it says.
    pub fn database(&mut self, reference: &str, name: &str) -> Converted<String> {
        let connection = self.server_for(reference, name, Database)?;
        self.databases.push(connection.clone());
        Ok(connection)
    }

    pub fn mail_server(&mut self, reference: &str) -> Converted<String> {
        self.server_for(reference, "", Smtp)
    }

    fn server_for(&mut self, reference: &str, name: &str, kind: ConnectionKind) -> Converted<String> {
        match self.manager(reference).or_else(|_| self.manager(name)) {
            Ok(manager) if (manager.kind() == "SMTP") != (kind == Smtp) => {
                Err(format!("{} is of the wrong kind", manager.place()).into())
            }
            Ok(manager) => self.server(manager),
            Err(obstacle) if reference.trim().is_empty() => Err(obstacle),
            Err(_) => Ok(self.stand_in(reference, name, kind)),
        }
    }

    /// For a manager of a project that is not at hand.
    fn stand_in(&mut self, reference: &str, name: &str, kind: ConnectionKind) -> String {
        let key = format!("{} {}", kind.name(), manager_key(reference));
        let elsewhere = self.context.manager_names.get(&manager_key(reference)).copied().unwrap_or_default();
        if let Some(connection) = self.connections.missing.get(&key) {
            return connection.clone();
        }
        let named = [name, reference, elsewhere].into_iter().find_map(|text| text.split_once('[')?.1.strip_suffix(']'));
        let named = named.or(Some(reference).filter(|text| !text.starts_with('{'))).unwrap_or(kind.name());
        let connection = self.connections.names.take(&names::connection(named));
        let text = format!("Give its URL. The connection manager {reference} is not in the package, or beside it.");
        self.find(Topic::Setting, format!("connection {connection}"), &text);
        self.declare(&connection, kind, blank(kind), text);
        self.connections.missing.insert(key, connection.clone());
        connection
    }

    pub(super) fn server(&mut self, manager: &'a Manager<'a>) -> Converted<String> {
        if manager.is_of_project && self.context.project.shared.contains(&manager.name) {
            self.uses_project = true;
        } else if !self.connections.declared.contains_key(&manager.name) {
            let declared = self.at_package(|translator| translator.declare_server(manager));
            declared.map_err(|obstacle| format!("{}: {}", manager.place(), obstacle.0))?;
        }
        Ok(manager.name.clone())
    }

    fn declare_server(&mut self, manager: &'a Manager<'a>) -> Converted<()> {
        let (mut overrides, mut template, kind) = (Overrides::of(manager.element), Template::default(), manager.kind());
        let (stored, own_kind) = (Pairs::read(manager.text()), if kind == "SMTP" { Smtp } else { Database });
        match overrides.take("ConnectionString") {
            Some(formula) => self.fill(formula, 0, &mut template),
            None => template.text = manager.text().replace(|c| hole(c).is_some(), ""),
        }
        let mut pairs = Pairs::read(&template.text);
        for (property, key) in [("ServerName", HOST[0]), ("SmtpServer", HOST[0]), ("InitialCatalog", DATABASE[0])] {
            pairs.0.extend(overrides.take(property).map(|formula| (key.to_owned(), template.add_hole(formula))));
        }
        let logins = ["UserName", "Password", "UseWindowsAuthentication", "EnableSsl"].map(|name| overrides.take(name));
        ["RetainSameConnection", "ConnectRetryCount", "ConnectRetryInterval", "Timeout"]
            .into_iter()
            .for_each(|name| _ = overrides.take(name));
        overrides.finish()?;

        let is_one_part = template.text.chars().count() == 1 && template.holes.len() == 1;
        let names_place =
            !pairs.any(&HOST).is_empty() || !pairs.any(&DATABASE).is_empty() || !pairs.any(&["dsn"]).is_empty();
        let (address, mut comment) = match template.whole {
            Some(name) if !names_place => (Setting::Computed(self.read(name)?), String::new()),
            None if is_one_part => {
                let example = address::address(&kind, &stored)?.url;
                let expr = self.expression(&template.holes[0], ValueType::String)?.text;
                let text = format!("{expr} must now give a URL such as {example}, not a connection string.");
                (Setting::Computed(expr), text)
            }
            None if names_place || template.holes.is_empty() => {
                let Address { url, to_fill } = address::address(&kind, &pairs)?;
                let is_computed = pairs.any(&HOST).contains(|c| hole(c).is_some());
                let computed =
                    is_computed.then(|| "Its expression must give the server as HOST or HOST:PORT.".to_owned());
                let to_fill = to_fill.map(|text| text.replace(|c| hole(c).is_some(), "..."));
                self.note_path(manager.place(), url.strip_prefix("sqlite:").unwrap_or_default());
                (self.with_holes_filled(&url, &template.holes)?, to_fill.or(computed).unwrap_or_default())
            }
            _ => {
                let example = address::address(&kind, &stored)?.url;
                let parts = template.holes.join(", ");
                (
                    blank(own_kind),
                    format!("Give its URL, such as {example}. SSIS put a connection string together from {parts}."),
                )
            }
        };
        if !comment.is_empty() {
            self.find(Topic::Setting, manager.place(), &comment);
        }
        let is_windows =
            |key| ["sspi", "yes"].contains(&stored.any(&[key]).to_lowercase().as_str()) || is_true(stored.any(&[key]));
        let login = match stored.any(&USER) {
            _ if ["integrated security", "trusted_connection", "usewindowsauthentication"]
                .into_iter()
                .any(is_windows) =>
            {
                Some("It used a Windows login, which Stepwell cannot.".to_owned())
            }
            _ if logins.iter().any(Option::is_some) => Some("Expressions gave its login.".to_owned()),
            "" => None,
            user => Some(format!("It logged in as {user}.")),
        };
        if let Some(login) = login {
            comment += &format!("\n{login} Give a login under `credentials` in a proxy.");
            self.find(Topic::Login, manager.place(), login);
        }
        self.note_password(manager);
        if let Some(options) = stored.options() {
            self.find(Topic::Difference, manager.place(), format!("These options are left out: {options}."));
        }
        self.declare(&manager.name, own_kind, address, comment);
        Ok(())
    }

    pub(super) fn note_password(&mut self, manager: &Manager<'_>) {
        let parts = || manager.element.descendants();
        if parts().any(|part| part.is_encrypted()) {
            self.find(Topic::Secret, manager.place(), "Its password was encrypted.");
        } else if self.context.secrets.are_in(manager.text())
            || parts().any(|part| holds_secret(part) && !part.text().trim().is_empty())
        {
            self.find(Topic::Secret, manager.place(), "Its password was in clear, and is left out.");
        }
    }

    /// Takes apart an expression that joins texts.
    fn fill(&self, formula: &'a str, depth: usize, template: &mut Template<'a>) {
        for term in terms(formula) {
            let variable = crate::import::expression::lone_variable(term).map(|name| (name, self.scope.find(name)));
            let variable = variable.and_then(|(name, index)| Some((name, &self.scope.all[index?])));
            match (variable, constant(term)) {
                (_, Some(text)) => template.text += &text.replace(|c| hole(c).is_some(), ""),
                (Some((name, own)), _) if own.is_address && template.text.is_empty() => template.whole = Some(name),
                (Some((_, own)), _) if own.formula.is_some() && depth < DEEPEST && template.text.len() < 1 << 16 => {
                    self.fill(own.formula.unwrap_or_default(), depth + 1, template);
                }
                _ => {
                    let hole = template.add_hole(term);
                    template.text += &hole;
                }
            }
        }
    }

    fn with_holes_filled(&mut self, url: &str, holes: &[String]) -> Converted<Setting> {
        if holes.len() > MOST_HOLES {
            return Err("its expression has too many parts".into());
        }
        let mut parts = Vec::new();
        for part in url.split_inclusive(|c| hole(c).is_some()) {
            parts
                .extend(Some(part.trim_end_matches(|c| hole(c).is_some())).filter(|text| !text.is_empty()).map(quoted));
            if let Some(formula) = part.chars().last().and_then(hole).and_then(|index| holes.get(index)) {
                parts.push(self.expression(formula, ValueType::String)?.operand());
            }
        }
        Ok(if parts.len() == 1 { Setting::Fixed(url.to_owned()) } else { Setting::Computed(parts.join(" + ")) })
    }
}
