//! A whole package, and the project around it.

use std::ops::Range;

use indexmap::IndexMap;
use stepwell_model::Diagnostic;

use super::report::{Finding, Topic};
use super::scope::{PACKAGE, Variable};
use super::translator::{Context, Obstacle, Translator};
use super::xml::Element;
use super::yaml::{self, Map, Yaml, map};
use super::{locale, names};

/// Refuses what is not a package, or is one that is encrypted as a whole.
pub fn recognise<'a>(name: &str, root: Element<'a>) -> Result<Element<'a>, Diagnostic> {
    let is_ciphertext =
        root.tag() == "Executable" && root.children().next().is_none() && !root.text().trim().is_empty();
    if root.tag() == "EncryptedData" || is_ciphertext {
        let error = Diagnostic::new(format!("{name} is encrypted as a whole"));
        return Err(error.hint("open it in the designer, set its ProtectionLevel to DontSaveSensitive, and save it"));
    }
    match root.tag() {
        "Executable" => Ok(root),
        other => Err(Diagnostic::new(format!("{name} is not an SSIS package: its root element is `{other}`"))),
    }
}

/// What a calling package needs to know.
#[derive(Clone)]
pub struct Child {
    pub file: String,
    pub parameters: Vec<ChildParameter>,
    pub databases: Vec<String>,
    pub keeps_errors: bool,
}

#[derive(Clone)]
pub struct ChildParameter {
    pub name: String,
    pub value_type: stepwell_expr::ValueType,
    pub inherits: Option<String>,
    pub is_required: bool,
    /// For a required one: what SSIS would use when a calling package gives nothing.
    pub fallback: Option<Yaml>,
}

pub struct Translated {
    pub child: Child,
    pub files: IndexMap<String, String>,
    pub origins: Vec<(Range<usize>, u32)>,
    pub findings: Vec<Finding>,
    pub uses_project: bool,
}

impl<'a> Translator<'a> {
    pub fn package(mut self) -> Translated {
        let Context { root, stem, secrets, .. } = *self.context;
        let name = Some(root.get("ObjectName")).filter(|name| !name.trim().is_empty()).unwrap_or(stem);
        let mut document = map! {"name" => names::step(name)};
        document.comment(self.annotation("Package", name));
        self.around.locale = locale::of(root);
        match self.context.rejected.get(&root.number()) {
            None => document.extend(self.contents(root)),
            Some(cause) => {
                let mut step = map! {"name" => "Whole package"};
                step.extend(self.port(root, "package", &Obstacle(cause.clone())));
                document.set("steps", vec![step]);
            }
        }
        let parameters = self.parameters_of("$Package").into_iter().map(|index| {
            let Variable { name, value_type, inherits, value, is_required, .. } = self.scope.all[index].clone();
            ChildParameter { name, value_type, inherits, is_required, fallback: value.filter(|_| is_required) }
        });
        let (parameters, file) = (parameters.collect(), format!("{stem}.yaml"));
        let written = yaml::write(&document, secrets);
        self.files.insert_before(0, file.clone(), written.text);
        self.databases.sort();
        self.databases.dedup();
        let Self { files, findings, uses_project, databases, keeps_errors, .. } = self;
        let child = Child { file, parameters, databases, keeps_errors };
        Translated { child, files, origins: written.origins, findings, uses_project }
    }

    fn contents(&mut self, root: Element<'a>) -> Map {
        self.declare_parameters("$Project", &self.context.project.parameters);
        self.findings.clear();
        self.declare_parameters("$Package", &root.items("PackageParameter"));
        self.declare_variables(root);
        let inherited = self.configurations(root);
        let (settings, rest) = self.package_body(root, &inherited);
        self.account_for_connections();
        self.note_what_is_left_out(root);

        let mut document = Map::default();
        document.maybe("description", Some(root.get("Description").trim()).filter(|text| !text.is_empty()));
        document.maybe("id", Some(root.get("DTSID").trim()).filter(|id| !id.is_empty()));
        let parts = [("VersionMajor", 1), ("VersionMinor", 0), ("VersionBuild", 0)];
        let number = |(name, usual)| root.integer(name).filter(|own| (0..1 << 31).contains(own)).unwrap_or(usual);
        let version = parts.map(|part| number(part).to_string()).join(".");
        document.maybe("version", Some(version).filter(|version| version != "1.0.0"));
        document.maybe("version_id", Some(root.get("VersionGUID").trim()).filter(|id| !id.is_empty()));
        document.extend(settings);
        document.maybe("parameters", Some(self.written(&self.parameters_of("$Package"))));
        document.maybe("variables", Some(self.written(&self.scope.members(PACKAGE))));
        document.maybe("connections", Some(self.connections.written()));
        document.extend(rest);
        document
    }

    /// Gives each variable that takes its value from a calling package, with the parameter that now brings it.
    fn configurations(&mut self, root: Element<'a>) -> Vec<(usize, usize)> {
        let mut inherited = Vec::new();
        for configuration in root.items("Configuration").into_iter().filter(|_| root.flag("EnableConfig")) {
            let (from, to) = (configuration.get("ConfigurationString"), configuration.get("ConfigurationVariable"));
            let target =
                to.strip_prefix("\\Package.Variables[").filter(|_| to.ends_with("[Value]") || to.ends_with(".Value"));
            let target = target.and_then(|rest| self.scope.find(rest.split(']').next()?));
            let is_free = |own: &Variable| {
                own.formula.is_none()
                    && !own.is_left_out
                    && self.scope.find(&format!("$Package::{}", own.name)).is_none()
            };
            let target = target.filter(|index| is_free(&self.scope.all[*index]));
            let source = match (configuration.integer("ConfigurationType").unwrap_or(0), target) {
                (0, Some(index)) => {
                    let Variable { name, value_type, value, is_sensitive, origin, .. } = self.scope.all[index].clone();
                    let comment = format!("In SSIS it came from {from} of the calling package.");
                    let parameter = Variable::new("$Package", &name, value_type);
                    let parameter =
                        Variable { value, is_sensitive, origin, comment, inherits: Some(from.into()), ..parameter };
                    inherited.push((index, self.scope.add(0, parameter, "")));
                    continue;
                }
                (0, None) => "the calling package's variable",
                (1, _) => "the file",
                (2, _) => "the environment variable",
                (3, _) => "the registry key",
                (7, _) => "the table",
                _ => "the place named by the environment variable",
            };
            let what = if to.is_empty() { "values" } else { to };
            let text = format!("SSIS took {what} from {source} {from}. Give that with --set or --connection.");
            self.find(Topic::Setting, format!("configuration {}", configuration.get("ObjectName")), text);
        }
        inherited
    }

    fn note_what_is_left_out(&mut self, root: Element<'a>) {
        const OTHERWISE: [&str; 11] = [
            "CreationDate",
            "CreationName",
            "CreatorComputerName",
            "CreatorName",
            "InteractiveMode",
            "LocaleID",
            "ParentContainerGUID",
            "SourceID",
            "SourceParentGUID",
            "TaskID",
            "VersionComments",
        ];
        if !root.items("LogProvider").is_empty() {
            self.differs("Its log providers are left out. Every run is recorded: see `stepwell logs`.");
        }
        if root.flag("SaveCheckpoints") {
            self.differs("No checkpoint file is written or read. `stepwell resume` continues a failed run.");
        }
        for name in OTHERWISE {
            if self.system_variables.contains(name) {
                self.find(
                    Topic::Difference,
                    format!("variable System::{name}"),
                    "Its value is not the one that SSIS gave.",
                );
            }
        }
    }
}
