//! What is known, and what has been made, part of the way through one package.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexMap;
use stepwell_model::Diagnostic;

use super::connections::{Connections, Managers, manager_key};
use super::names::Unique;
use super::package::Child;
use super::project::Project;
use super::report::{Finding, Topic};
use super::scope::Scope;
use super::secrets::Secrets;
use super::xml::Element;
use super::yaml::Map;
use super::{control, names};

/// Why something cannot be converted, as the end of a sentence.
#[derive(Clone, Debug)]
pub struct Obstacle(pub String);

impl<T: Into<String>> From<T> for Obstacle {
    fn from(cause: T) -> Self {
        Self(cause.into())
    }
}

pub type Converted<T> = Result<T, Obstacle>;

pub struct Context<'a> {
    pub root: Element<'a>,
    /// The YAML file's name without its ending.
    pub stem: &'a str,
    pub project: &'a Project<'a>,
    pub managers: Managers<'a>,
    pub secrets: &'a Secrets,
    pub children: &'a HashMap<String, Result<Child, Diagnostic>>,
    /// The steps, variables and connection managers that did not load, with the cause.
    pub rejected: HashMap<u32, String>,
    /// By the `refId` of their container.
    pub annotations: HashMap<String, String>,
    /// How many variables have each bare name, in lower case.
    pub declared: HashMap<String, usize>,
    pub words_in_use: HashSet<&'a str>,
    /// What data flows call the managers that they name by GUID, which is in upper case.
    pub manager_names: HashMap<String, &'a str>,
}

impl<'a> Context<'a> {
    pub fn new(
        root: Element<'a>,
        stem: &'a str,
        project: &'a Project<'a>,
        managers: Managers<'a>,
        secrets: &'a Secrets,
        children: &'a HashMap<String, Result<Child, Diagnostic>>,
    ) -> Self {
        let (mut annotations, mut declared) = (HashMap::<_, String>::new(), HashMap::new());
        for (container, text) in root.annotations() {
            annotations.entry(container).or_default().extend([text.trim(), "\n"]);
        }
        let mut manager_names = HashMap::new();
        for element in root.descendants() {
            match (element.tag(), element.attribute("connectionManagerRefId")) {
                ("Variable", _) => *declared.entry(element.get("ObjectName").to_lowercase()).or_default() += 1,
                ("connection", name) if name.ends_with(']') => {
                    manager_names.insert(manager_key(element.attribute("connectionManagerID")), name);
                }
                _ => {}
            }
        }
        let (rejected, words_in_use) = (HashMap::new(), control::words_in_use(root));
        Self {
            root,
            stem,
            project,
            managers,
            secrets,
            children,
            rejected,
            annotations,
            declared,
            words_in_use,
            manager_names,
        }
    }
}

/// What the steps above mean for the one that is being translated.
#[derive(Clone, Default)]
pub struct Surroundings {
    pub path: String,
    /// The number of the element to give up if what is made now does not load.
    pub origin: Option<u32>,
    pub locale: Option<i64>,
    pub is_disabled: bool,
    /// It may start more than once in a run.
    pub repeats: bool,
    pub in_transaction: bool,
    pub watches_failed_tasks: bool,
}

pub struct Translator<'a> {
    pub context: &'a Context<'a>,
    pub scope: Scope<'a>,
    pub connections: Connections,
    pub around: Surroundings,
    pub findings: Vec<Finding>,
    pub files: IndexMap<String, String>,
    pub file_names: Unique,
    /// `port` steps for settings, which wait for a list of steps to join.
    pub leftovers: Vec<Map>,
    /// The database connection of each use, in order.
    pub databases: Vec<String>,
    pub system_variables: BTreeSet<String>,
    pub uses_project: bool,
    /// Whether a step has `propagate_errors: false`.
    pub keeps_errors: bool,
}

impl<'a> Translator<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self {
            context,
            scope: Scope::new(&context.declared),
            connections: Connections::new(&context.managers),
            around: Surroundings::default(),
            findings: Vec::new(),
            files: IndexMap::new(),
            file_names: Unique::default(),
            leftovers: Vec::new(),
            databases: Vec::new(),
            system_variables: BTreeSet::new(),
            uses_project: false,
            keeps_errors: false,
        }
    }

    pub fn find(&mut self, topic: Topic, place: impl Into<String>, text: impl Into<String>) {
        self.findings.push(Finding { topic, place: place.into(), text: text.into() });
    }

    /// A finding at the current step.
    pub fn note(&mut self, topic: Topic, text: impl Into<String>) {
        let place = if self.around.path.is_empty() { "/".to_owned() } else { self.around.path.clone() };
        self.find(topic, place, text);
    }

    pub fn differs(&mut self, text: impl Into<String>) {
        self.note(Topic::Difference, text);
    }

    pub fn note_path(&mut self, place: String, path: &str) {
        if names::is_windows_path(path) {
            self.find(Topic::Path, place, path);
        }
    }
}

/// An element's property expressions. Each is taken by the code that knows it, so those that remain are known.
pub struct Overrides<'a> {
    waiting: IndexMap<&'a str, &'a str>,
    /// A component may be part of several chains.
    taken: HashMap<&'a str, &'a str>,
}

/// They tune SSIS's engine, or its logs.
const WITHOUT_EFFECT: [&str; 14] = [
    "AutoAdjustBufferSize",
    "BLOBTempStoragePath",
    "BufferTempStoragePath",
    "BypassPrepare",
    "CheckpointFileName",
    "CheckpointUsage",
    "DefaultBufferMaxRows",
    "DefaultBufferSize",
    "DelayValidation",
    "Description",
    "EngineThreads",
    "ExecuteOutOfProcess",
    "LoggingMode",
    "SaveCheckpoints",
];

impl<'a> Overrides<'a> {
    pub fn of(element: Element<'a>) -> Self {
        let all = element.items("PropertyExpression").into_iter().map(|one| (one.attribute("Name"), one.text().trim()));
        let waiting = all.filter(|(name, text)| !text.is_empty() && !WITHOUT_EFFECT.contains(name)).collect();
        Self { waiting, taken: HashMap::new() }
    }

    pub fn take(&mut self, name: &str) -> Option<&'a str> {
        self.taken.extend(self.waiting.swap_remove_entry(name));
        self.taken.get(name).copied()
    }

    /// Fails if one was not taken.
    pub fn finish(&mut self) -> Converted<()> {
        let left: Vec<_> =
            self.waiting.drain(..).map(|(name, text)| format!("{name} is set by the expression `{text}`")).collect();
        if left.is_empty() { Ok(()) } else { Err(left.join("; ").into()) }
    }
}
