//! Steps for work that a person must do, with the original and a skeleton script saved beside the package.

use std::fmt::Write;

use stepwell_model::MASK;

use super::names;
use super::report::Topic;
use super::secrets::{Secrets, holds_secret, is_secret};
use super::translator::{Obstacle, Translator};
use super::xml::Element;
use super::yaml::{Map, map, needs_escape};

/// They repeat, or serve only the designer.
const NOISE: [&str; 5] = ["TaskContact", "contactInfo", "description", "ThreadHint", "UITypeEditor"];
const LONGEST_CAUSE: usize = 400;

impl<'a> Translator<'a> {
    /// The keys of a step that stands in for this task.
    pub fn port(&mut self, task: Element<'a>, kind: &str, obstacle: &Obstacle) -> Map {
        let folder = self.save_original(task);
        let work = self.work(&format!("Port this {kind}"), obstacle, &folder);
        let (read, write) = self.listed_variables(task);
        let skeleton = format!("{folder}/task.js");
        self.files
            .insert(skeleton.clone(), self.context.secrets.hide(&skeleton_text(&work, &read, &write)).into_owned());
        let mut step = map! {"port" => work};
        step.comment(&format!(
            "The original is in {folder}/\nWhen it is ported, replace `port` with `script: {skeleton}`"
        ));
        step.maybe("read", Some(read));
        step.maybe("write", Some(write));
        step
    }

    /// Adds a step for a setting of the current step, which is otherwise converted.
    pub fn leave(&mut self, element: Element<'a>, what: &str, obstacle: &Obstacle) {
        let folder = self.save_original(element);
        let owner = if self.around.path.is_empty() { "the package" } else { names::leaf(&self.around.path) };
        let work = self.work(&format!("Port {what} of {owner}"), obstacle, &folder);
        let name = self.file_names.take("Left to port");
        let mut step = map! {"name" => name, "after" => Vec::<Map>::new()};
        step.maybe("disabled", self.around.is_disabled.then_some(true));
        step.set("port", work);
        step.comment(&format!("The original is in {folder}/\nWhen it is ported, delete this step."));
        self.leftovers.push(step);
    }

    fn work(&mut self, action: &str, Obstacle(cause): &Obstacle, folder: &str) -> String {
        let cause = self.context.secrets.hide(cause).split_whitespace().collect::<Vec<_>>().join(" ");
        let work = format!("{action}: {}", &cause[..cause.floor_char_boundary(LONGEST_CAUSE)]);
        let state = if self.around.is_disabled { " (disabled, so the package can run without it)" } else { "" };
        self.note(Topic::Port, format!("{work}{state}. See {folder}/"));
        work
    }

    /// Gives the folder.
    fn save_original(&mut self, element: Element<'a>) -> String {
        let secrets = self.context.secrets;
        let name = if self.around.path.is_empty() { "package" } else { names::leaf(&self.around.path) };
        let folder = format!("{}.port/{}", self.context.stem, self.file_names.take(&names::file(&secrets.hide(name))));
        let (mut xml, mut taken) = (String::new(), names::Unique::default());
        write_xml(element, false, 0, secrets, &mut xml);
        self.files.insert(format!("{folder}/original.xml"), xml);
        for (name, text) in element.descendants().flat_map(script_files) {
            let name = names::file(&secrets.hide(names::leaf(name)));
            let (stem, ending) = name.rsplit_once('.').unwrap_or((&name, ""));
            let ending = if ending.eq_ignore_ascii_case("cs") { "cs" } else { "vb" };
            self.files.insert(format!("{folder}/{}.{ending}", taken.take(stem)), secrets.hide(text).into_owned());
            if secrets.are_in(text) {
                self.note(Topic::Secret, format!("A password in {name} is replaced by {MASK}."));
            }
        }
        if element.descendants().any(Element::is_encrypted) {
            self.note(Topic::Secret, "One of its settings was encrypted.");
        }
        folder
    }

    /// Those that its scripts list, and those that its settings name. A name that stands for nothing is passed over.
    fn listed_variables(&mut self, task: Element<'a>) -> (Vec<String>, Vec<String>) {
        let (mut read, mut write) = (indexmap::IndexSet::new(), indexmap::IndexSet::new());
        let parts = task.payload().into_iter().flat_map(Element::descendants);
        for part in parts.chain(task.items("PropertyExpression")) {
            for (key, text) in part.attributes().chain([(part.attribute("name"), part.text())]) {
                let is_output = key == "ReadWriteVariables" || part.tag() == "ResultBinding" || key == "VariableName";
                let is_list = key.ends_with("Variables") || text.contains("::") && !text.contains('\n');
                for name in text
                    .split([',', ';', '[', ']'])
                    .filter(|name| is_list && (key.ends_with("Variables") || name.contains("::")))
                {
                    if let Some(Ok(name)) = is_output.then(|| self.target(name)) {
                        write.insert(name);
                    } else if let Some(index) = self.scope.find(name) {
                        let variable = &self.scope.all[index];
                        self.uses_project |= variable.namespace == "$Project";
                        read.extend((!variable.is_left_out).then(|| variable.listed_name()));
                    } else if let Ok(Some((name, _))) = self.system_variable(name) {
                        read.insert(name);
                    }
                }
            }
        }
        (read.difference(&write).cloned().collect(), write.into_iter().collect())
    }
}

/// The names and texts of the C# and Visual Basic files that an element holds, but for those that the designer made.
fn script_files(element: Element<'_>) -> Vec<(&str, &str)> {
    let is_code = |name: &str| {
        let is_generated =
            ["assemblyinfo.", ".designer.", "wrapper."].iter().any(|part| name.to_lowercase().contains(part));
        !is_generated && [".cs", ".vb", ".vsaitem"].iter().any(|ending| names::without(name, ending).is_some())
    };
    let mut files = Vec::new();
    if element.tag() == "ProjectItem" {
        files.push((element.attribute("Name"), element.text()));
    } else if element.attribute("name") == "SourceCode" {
        // A name, then an encoding in the later formats, then the text.
        let texts: Vec<&str> = element.items("arrayElement").into_iter().map(Element::text).collect();
        let step = if texts.get(1).is_some_and(|text| text.starts_with("UTF") && text.len() < 10) { 3 } else { 2 };
        files.extend(texts.chunks_exact(step).map(|file| (file[0].trim(), file[step - 1])));
    }
    files.retain(|(name, _)| is_code(name));
    files
}

/// For reading: without namespaces, layout, compiled code or secrets.
fn write_xml(element: Element<'_>, is_hidden: bool, depth: usize, secrets: &Secrets, out: &mut String) {
    let shown = |text: &str, is_hidden: bool| {
        if is_hidden { MASK.to_owned() } else { secrets.hide(text).replace('&', "&amp;").replace('<', "&lt;") }
    };
    let (tag, indent) = (element.tag(), "  ".repeat(depth));
    _ = write!(out, "{indent}<{tag}");
    for (name, value) in element.attributes().filter(|(name, _)| !NOISE.contains(name)) {
        _ = write!(out, " {name}=\"{}\"", shown(value, is_secret(name, value)).replace('"', "&quot;"));
    }
    let is_hidden =
        is_hidden || holds_secret(element) || element.is_encrypted() || element.attribute("name") == "BinaryCode";
    if is_hidden || element.children().next().is_none() {
        match element.text().trim() {
            "" if !is_hidden => out.push_str("/>\n"),
            text => _ = writeln!(out, ">{}</{tag}>", shown(text, is_hidden)),
        }
        return;
    }
    out.push_str(">\n");
    let secret = secrets.value_of(element).map(Element::number);
    element.children().for_each(|child| write_xml(child, secret == Some(child.number()), depth + 1, secrets, out));
    _ = writeln!(out, "{indent}</{tag}>");
}

fn skeleton_text(work: &str, read: &[String], write: &[String]) -> String {
    let local = |name: &str| {
        let name = names::identifier(name.rsplit("::").next().unwrap_or(name)).replace(|c: char| !c.is_ascii(), "_");
        // No word that JavaScript reserves starts with a capital.
        name[..1].to_ascii_uppercase() + &name[1..]
    };
    let mut text = format!(
        "// {}\n// docs/ssis-scripts.md maps `Dts.*` to JavaScript and Python.\n\n",
        work.replace(needs_escape, " ")
    );
    let (mut taken, mut writes) = (names::Unique::default(), String::new());
    _ = taken.take("Error");
    for (position, name) in read.iter().chain(write).enumerate() {
        let (local, is_written) = (taken.take(&local(name)), position >= read.len());
        _ = writeln!(text, "{} {local} = dts.variables.get({name:?});", if is_written { "let" } else { "const" });
        if is_written {
            _ = writeln!(writes, "dts.variables.set({name:?}, {local});");
        }
    }
    format!("{text}\nthrow new Error(\"this task is not ported yet\");\n\n{writes}")
        .replace("\n\n\n", "\n\n")
        .trim_end()
        .to_owned()
        + "\n"
}
