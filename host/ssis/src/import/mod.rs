//! From .dtsx to YAML.
//!
//! A `translator` walks one package and builds a `yaml` tree. What it cannot convert is an `Obstacle`, and becomes a
//! `port` step. `verify` then loads the result as a run would, and has any step that is rejected made a `port` step too.

mod connections;
mod control;
mod declarations;
mod expression;
mod flow;
mod input;
mod locale;
mod names;
mod package;
mod port;
mod project;
mod references;
mod report;
mod scope;
mod secrets;
mod tasks;
mod translator;
mod verify;
mod xml;
mod yaml;

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexMap;
use stepwell_model::Diagnostic;

pub use self::input::{archive_of, in_archive, is_missing};
pub use self::report::{Finding, Section, Topic};

use self::connections::Managers;
use self::input::Input;
use self::names::Unique;
use self::package::Child;
use self::project::Project;
use self::secrets::Secrets;
use self::translator::Context;
use self::xml::Element;

const PROJECT_FILE: &str = "project.yaml";
const LONGEST_CHAIN: usize = 32;

pub struct Import {
    /// Texts by relative path. No part of a path is `..`, or holds a separator of any system.
    pub files: IndexMap<String, String>,
    /// The file of each package that was asked for, and could be read.
    pub packages: Vec<String>,
    pub sections: Vec<Section>,
}

impl Import {
    pub fn count(&self, topic: Topic) -> usize {
        self.sections.iter().map(|section| section.count(topic)).sum()
    }

    /// Where the report belongs: beside the one package, or beside those of a project.
    pub fn report_file(&self) -> String {
        match &self.packages[..] {
            [only] => format!("{}.report.txt", only.trim_end_matches(".yaml")),
            _ => "project.report.txt".to_owned(),
        }
    }

    pub fn report(&self) -> String {
        let verdict = match self.count(Topic::Port) {
            0 => "Nothing needs porting.".to_owned(),
            1 => "1 item needs porting.".to_owned(),
            count => format!("{count} items need porting."),
        };
        self.sections.iter().map(|section| format!("{section}\n")).collect::<String>() + &verdict + "\n"
    }
}

/// Whether the file's name is that of an SSIS package.
pub fn is_package(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("dtsx"))
}

/// Translates a .dtsx with its children, a project's folder or .dtproj, an .ispac, or [one package](in_archive) of
/// that. It writes nothing.
pub fn import(path: &Path) -> Result<Import, Diagnostic> {
    let input = Input::open(path)?;
    let mut damaged = Vec::new();
    let shared = input.ending_in(".conmgr").chain(input.find("Project.params"));
    let sources: Vec<_> = shared.filter_map(|name| input.source(name).map_err(|e| damaged.push(e)).ok()).collect();
    let documents: Vec<_> =
        sources.iter().filter_map(|one| xml::parse(one).map_err(|e| damaged.push(e)).ok()).collect();
    let passwords = if input.find("Project.params").is_some() { project_passwords(&input) } else { Vec::new() };
    let (project, text, findings) = Project::new(documents.iter().map(Element::root).collect(), &passwords);

    let mut importer = Importer {
        input: &input,
        project: &project,
        import: Import { files: IndexMap::new(), packages: Vec::new(), sections: Vec::new() },
        children: HashMap::new(),
        stems: Unique::default(),
        uses_project: input.is_project,
    };
    let is_unwritten = text.is_none();
    importer.import.files.extend(text.map(|text| (PROJECT_FILE.to_owned(), text)));
    let mut failures = Vec::new();
    for name in &input.wanted {
        match importer.package(name, 0) {
            Ok(child) => importer.import.packages.push(child.file),
            Err(error) => failures.push((name, error)),
        }
    }
    let Importer { mut import, uses_project, .. } = importer;
    if import.packages.is_empty() {
        return Err(failures.remove(0).1);
    }
    let unread = |title: &str, topic, error: &Diagnostic| {
        let finding = Finding { topic, place: "the whole file".into(), text: error.message().into() };
        Section::new(format!("{title} cannot be read"), vec![finding], &Secrets::default())
    };
    import.sections.extend(failures.iter().map(|(name, error)| unread(name, Topic::Port, error)));
    import.sections.extend(damaged.iter().map(|error| unread("A file of the project", Topic::Setting, error)));
    if !uses_project {
        import.files.shift_remove(PROJECT_FILE);
    }
    if uses_project && import.files.contains_key(PROJECT_FILE) || is_unwritten && !findings.findings.is_empty() {
        import.sections.insert(0, findings);
    }
    Ok(import)
}

/// The project's parameters that its packages use as passwords. A file that cannot be read is reported later.
fn project_passwords(input: &Input) -> Vec<String> {
    let mut names = Vec::new();
    let sources = input.wanted.iter().filter_map(|name| input.source(name).ok());
    for source in sources.filter(|own| own.text().contains("$Project::") && secrets::speaks_of_passwords(own.text())) {
        let Ok(document) = xml::parse(&source) else { continue };
        let used = secrets::used_as_passwords(Element::root(&document));
        names.extend(used.into_iter().filter(|name| name.starts_with("$Project::")).map(str::to_owned));
    }
    names
}

struct Importer<'a> {
    input: &'a Input,
    project: &'a Project<'a>,
    import: Import,
    /// Each package that has been started, by its file's name in lower case.
    children: HashMap<String, Result<Child, Diagnostic>>,
    stems: Unique,
    uses_project: bool,
}

impl Importer<'_> {
    fn package(&mut self, name: &str, depth: usize) -> Result<Child, Diagnostic> {
        let key = name.to_lowercase();
        if !self.children.contains_key(&key) {
            self.children.insert(key.clone(), Err(Diagnostic::new(format!("{name} is part of a cycle of packages"))));
            let child = self.translate(name, depth);
            self.children.insert(key.clone(), child);
        }
        self.children[&key].clone()
    }

    fn translate(&mut self, name: &str, depth: usize) -> Result<Child, Diagnostic> {
        let source = self.input.source(name)?;
        let document = xml::parse(&source)?;
        let root = package::recognise(name, Element::root(&document))?;
        let stem = names::stem(names::without(name, ".dtsx").unwrap_or(name));
        let stem = self.stems.take(if stem == "project" { "project package" } else { &stem });

        let (input, managers) = (self.input, Managers::new(&self.project.managers, root.items("ConnectionManager")));
        let called = root.descendants().filter(|element| element.tag() == "ExecutePackageTask");
        for child in called.filter_map(|call| input.find(&tasks::called_file(call, &managers))) {
            // The step that calls it reports a failure.
            _ = (depth < LONGEST_CHAIN).then(|| self.package(child, depth + 1));
        }

        let secrets = Secrets::found_in(self.project.roots.iter().copied().chain([root]), &[]);
        let context = Context::new(root, &stem, self.project, managers, &secrets, &self.children);
        let translated = verify::translate(context, &self.import.files)?;
        self.uses_project |= translated.uses_project;
        self.import.files.extend(translated.files);
        let title = format!("{name} -> {}", translated.child.file);
        self.import.sections.push(Section::new(title, translated.findings, &secrets));
        Ok(translated.child)
    }
}
