//! The parameters and connection managers that a project's packages share.

use std::collections::{HashMap, HashSet};

use super::connections::Managers;
use super::report::{Finding, Section, Topic};
use super::secrets::Secrets;
use super::translator::{Context, Translator};
use super::xml::Element;
use super::yaml::{self, Map};
use super::{PROJECT_FILE, verify};

#[derive(Default)]
pub struct Project<'a> {
    pub roots: Vec<Element<'a>>,
    pub parameters: Vec<Element<'a>>,
    pub managers: Vec<Element<'a>>,
    /// The connections in project.yaml. A package declares the project's others for itself.
    pub shared: HashSet<String>,
}

struct Written {
    /// None if it would be empty.
    text: Option<String>,
    findings: Vec<Finding>,
    connections: HashSet<String>,
}

impl<'a> Project<'a> {
    /// Also gives the text of project.yaml, unless that would be empty. Its packages use the parameters named in
    /// `passwords` as such.
    pub fn new(roots: Vec<Element<'a>>, passwords: &[String]) -> (Self, Option<String>, Section) {
        let parameters = roots.iter().flat_map(|root| root.items("Parameter")).collect();
        let managers = roots.iter().copied().filter(|root| root.tag() == "ConnectionManager").collect();
        let mut project = Self { roots, parameters, managers, shared: HashSet::new() };
        let (secrets, mut left_out) = (Secrets::found_in(project.roots.iter().copied(), passwords), Vec::new());
        // Every package loads project.yaml, so it holds only what loads.
        let written = project.written(&project.parameters, &project.managers, &secrets).or_else(|_| {
            for parameter in std::mem::take(&mut project.parameters) {
                match project.written(&[parameter], &[], &secrets) {
                    Ok(_) => project.parameters.push(parameter),
                    Err(cause) => left_out.push((format!("parameter {}", parameter.get("Name")), cause)),
                }
            }
            let whole = project.written(&project.parameters, &project.managers, &secrets);
            whole.or_else(|_| project.written(&project.parameters, &[], &secrets))
        });
        let Written { text, mut findings, connections } = written.unwrap_or_else(|cause| {
            project.parameters.clear();
            left_out.push(("every parameter".into(), cause));
            Written { text: None, findings: Vec::new(), connections: HashSet::new() }
        });
        let finding =
            |(place, cause)| Finding { topic: Topic::Setting, place, text: format!("It is left out: {cause}.") };
        findings.extend(left_out.into_iter().map(finding));
        project.shared = connections;
        (project, text, Section::new(format!("The project -> {PROJECT_FILE}"), findings, &secrets))
    }

    /// Fails with the reason why it does not load.
    fn written(
        &self,
        parameters: &[Element<'a>],
        managers: &[Element<'a>],
        secrets: &Secrets,
    ) -> Result<Written, String> {
        let Some(&root) = self.roots.first() else {
            return Ok(Written { text: None, findings: Vec::new(), connections: HashSet::new() });
        };
        let (children, mut document) = (HashMap::new(), Map::default());
        let context = Context::new(root, "", self, Managers::new(&[], managers.to_vec()), secrets, &children);
        let mut translator = Translator::new(&context);
        translator.declare_parameters("$Project", parameters);
        translator.declare_servers();
        document.maybe("parameters", Some(translator.written(&translator.parameters_of("$Project"))));
        document.maybe("connections", Some(translator.connections.written()));
        let text = (!document.is_empty()).then(|| yaml::write(&document, secrets).text);
        text.as_deref().map(verify::project).transpose().map_err(|error| error.message().to_owned())?;
        Ok(Written { text, connections: translator.connections.names().collect(), findings: translator.findings })
    }
}
