//! A named set of parameter values and addresses, which stand in for a package's defaults.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use stepwell_access::{Endpoint, check_address};
use stepwell_catalog::{Definition, Kind};
use stepwell_model::plan::Variable;
use stepwell_model::{Diagnostic, Names, Node, Source, Spanned, suggest};

use crate::definitions::{is_file_name, read_definition};
use crate::prepare::Loaded;
use crate::{Rejection, Runner, Sent};

/// No message quotes a line of it, since it may hold secrets.
pub struct Environment {
    pub name: Option<String>,
    /// The numbers by which dtexec's `/EnvReference` knows it.
    pub references: Vec<u64>,
    source: Source,
    base: PathBuf,
    parameters: HashMap<String, Parameter>,
    addresses: Vec<(String, Spanned<String>)>,
}

struct Parameter {
    name: String,
    value: Spanned<Node>,
    sensitive: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    name: Option<String>,
    #[serde(default)]
    references: Vec<u64>,
    #[serde(rename = "description")]
    _description: Option<String>,
    parameters: Option<Names<Spanned<Node>>>,
    connections: Option<Names<Spanned<Node>>>,
}

impl Environment {
    pub fn parse(Definition { source, base }: Definition) -> Result<Self, Diagnostic> {
        let document: Document = source.parse().map_err(Diagnostic::without_excerpt)?;
        let address = |(name, node): (Spanned<String>, Spanned<Node>)| {
            check_name(&name, &source)?;
            let wrong = |cause: String| source.error(&name, cause).without_excerpt();
            let inner = ["folder", "database", "http", "smtp"].iter().find_map(|kind| node.only(kind));
            let address = inner.unwrap_or(&node).text(&source);
            let address = address.ok_or_else(|| wrong(format!("`{}` needs an address, and no more", name.value)))?;
            if address.contains("://") {
                Endpoint::parse(&address).map_err(|refusal| wrong(refusal.to_string()))?;
            }
            Ok((name.value, address))
        };
        let addresses = document.connections.into_iter().flatten().map(address).collect::<Result<_, Diagnostic>>()?;
        let parameters = document.parameters.into_iter().flatten().map(|entry| {
            check_name(&entry.0, &source)?;
            Parameter::new(entry, &source).map(|parameter| (parameter.name.clone(), parameter))
        });
        let parameters = parameters.collect::<Result<_, Diagnostic>>()?;
        Ok(Self { name: document.name, references: document.references, source, base, parameters, addresses })
    }

    /// Gives values to what has none yet. Names that the package lacks are passed over, as packages share it.
    pub(crate) fn fill(&self, loaded: &mut Loaded) -> Result<(), Diagnostic> {
        self.fill_parameters(loaded, |_| true)?;
        let Loaded { plan, inputs, .. } = loaded;
        for (name, address) in &self.addresses {
            if plan.package.connection_named(name).is_some() && !inputs.addresses.contains_key(name) {
                check_address(&inputs.set_address(plan, name, address, self.base.clone())?)
                    .map_err(|refusal| self.source.error(address, refusal.to_string()).without_excerpt())?;
            }
        }
        Ok(())
    }

    pub(crate) fn fill_parameters(&self, loaded: &mut Loaded, wanted: fn(&Variable) -> bool) -> Result<(), Diagnostic> {
        for own in loaded.plan.parameters().filter(|own| wanted(own)) {
            let names = [&own.name, &own.name[1..], own.short_name()];
            let given = names.iter().find_map(|name| self.parameters.get(*name));
            let Some(given) = given.filter(|_| !loaded.inputs.parameters.contains_key(&own.name)) else { continue };
            let wrong = |cause| self.source.error(&given.value, format!("`{}` {cause}", given.name)).without_excerpt();
            if given.sensitive && !own.sensitive {
                let refusal = wrong("is sensitive, but the package would show and record it".into());
                return Err(refusal.hint("give the package's parameter `sensitive: true`"));
            }
            let value = given.value.to_value(Some(own.value_type), &self.source);
            let value = value.map_err(|error| match own.sensitive {
                true => wrong(format!("is not of type {}", own.value_type)),
                false => wrong(format!("is not of type {}: {}", own.value_type, error.message())),
            })?;
            loaded.inputs.parameters.insert(own.name.clone(), value);
        }
        Ok(())
    }
}

/// A name that was mistyped in these ways would fit no package, and be passed over.
fn check_name(name: &Spanned<String>, source: &Source) -> Result<(), Diagnostic> {
    let is_unseen = |c: char| !c.is_ascii() && c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}');
    let is_bare = source.raw(name.span) == name.value;
    let cause = if name.starts_with(is_unseen) || name.ends_with(is_unseen) {
        "a no-break space or an invisible character stands beside the name; type the line anew"
    } else if is_bare && name.replace("::", "").contains([':', '=']) {
        "a name and its value need a colon and a space between them"
    } else {
        return Ok(());
    };
    Err(source.error(name, cause).without_excerpt())
}

impl Parameter {
    /// A value, or `{value, sensitive}`.
    fn new((name, node): (Spanned<String>, Spanned<Node>), source: &Source) -> Result<Self, Diagnostic> {
        let entries = if let Node::Map(entries) = &node.value { entries.iter().collect() } else { Vec::new() };
        let entry = |wanted: &str| entries.iter().find(|(key, _)| key.value == wanted).map(|(_, node)| *node);
        if entries.iter().all(|(key, _)| ["value", "sensitive", "type", "description"].contains(&key.as_str()))
            && let Some(value) = entry("value")
        {
            let sensitive = entry("sensitive").is_some_and(|flag| !matches!(flag.value, Node::Bool(false)));
            return Ok(Self { name: name.value, value: value.clone(), sensitive });
        }
        if looks_sensitive(&node.value) {
            let cause = format!("`{}` has a key other than `value`, `sensitive`, `type` and `description`", name.value);
            let hint =
                "check the spelling, or it would not be kept secret; for JSON with these keys, write {value: {...}}";
            return Err(source.error(&name, cause).hint(hint).without_excerpt());
        }
        Ok(Self { name: name.value, value: node, sensitive: false })
    }
}

/// Whether it is a record with the keys `value` and `sensitive`, or near misses of them.
pub fn looks_sensitive(node: &Node) -> bool {
    let Node::Map(entries) = node else { return false };
    let near = |key: &str, word: &str| {
        key.to_lowercase().ends_with(word) || (key.len().abs_diff(word.len()) <= 2 && suggest(key, [word]).is_some())
    };
    ["value", "sensitive"].iter().all(|word| entries.iter().any(|(key, _)| near(&key.value, word)))
}

pub(crate) fn read_if_a_file(name: &str) -> Result<Option<Definition>, Rejection> {
    let read = is_file_name(Path::new(name)).then(|| read_definition(Kind::Environment, Path::new(name)));
    read.transpose().map_err(|unread| Rejection::Refused(unread.into_diagnostics()))
}

impl Runner {
    /// A file, or a name in the catalog. For a deployed package, its own folder is looked in first.
    pub(crate) fn environment(
        &self,
        name: &str,
        sent: Option<&Sent>,
        loaded: &Loaded,
    ) -> Result<Environment, Rejection> {
        let file = match sent {
            Some(sent) => {
                sent.environment.clone().map(|(text, base)| Definition { source: Source::new(name, text), base })
            }
            None => read_if_a_file(name)?,
        };
        if let Some(file) = file {
            return Ok(Environment::parse(file)?);
        }
        let folder = loaded.tree.stored().and_then(|stored| Some(stored.project.split_once('/')?.0));
        let definition = match folder.map(|folder| self.stored(Kind::Environment, &format!("{folder}/{name}"))) {
            None | Some(Err(Rejection::Refused(_))) => self.stored(Kind::Environment, name),
            Some(near) => near,
        };
        Ok(Environment::parse(definition?)?)
    }
}
