//! The headers of For and Foreach loops.

use std::collections::HashSet;

use stepwell_expr::ValueType;

use crate::import::declarations::{literal, type_of_variant};
use crate::import::expression::{Setting, lone_variable, quoted};
use crate::import::names;
use crate::import::translator::{Converted, Overrides, Translator};
use crate::import::xml::Element;
use crate::import::yaml::{Map, Yaml, map};

/// Variables, each with the position of its part of an item.
type Mappings<'a> = Vec<(&'a str, i64)>;

/// The words of all that may name a variable, except where a variable is just handed on as a file's path.
pub fn words_in_use(root: Element<'_>) -> HashSet<&str> {
    let mut words = HashSet::new();
    for element in root.descendants().filter(|element| element.tag() != "ProjectItem") {
        let is_path = element.tag() == "PropertyExpression"
            && element.attribute("Name") == "ConnectionString"
            && lone_variable(element.text()).is_some();
        let is_mapping = element.tag() == "ForEachVariableMapping" || element.attribute("Name") == "VariableName";
        for (key, text) in element.attributes().chain([(element.attribute("name"), element.text())]) {
            let may_name =
                text.contains('@') || text.contains("::") || key.contains("Variable") && !key.starts_with("TaskIs");
            if may_name && !is_path && !is_mapping && key != "TaskSourcePath" {
                words.extend(words_of(text));
            }
        }
        // A data flow's parameters name variables by GUID.
        if element.attribute("name") == "ParameterMapping" {
            words.extend(element.text().split([',', ';']));
        }
    }
    words
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
}

impl<'a> Translator<'a> {
    pub(super) fn for_loop(&mut self, executable: Element<'a>) -> Converted<Map> {
        let mut assignment = |name| {
            let text = Some(executable.get(name).trim()).filter(|text| !text.is_empty());
            text.map(|text| self.assignment(text)).transpose()
        };
        let (init, next) = (assignment("InitExpression")?, assignment("AssignExpression")?);
        let mut header = Map::default();
        header.maybe("init", init);
        header.set("while", self.condition(executable.get("EvalExpression"))?);
        header.maybe("next", next);
        Ok(map! {"for" => header})
    }

    /// Also gives the keys of a step that must start each pass.
    pub(super) fn foreach(&mut self, executable: Element<'a>) -> Converted<(Map, Option<Map>)> {
        let enumerator = executable.child("ForEachEnumerator").ok_or("it has no enumerator")?;
        let settings = enumerator.payload().ok_or("its enumerator has no settings")?;
        let mappings = executable.items("ForEachVariableMapping").into_iter();
        let mut mappings: Mappings =
            mappings.map(|one| (one.get("VariableName"), one.integer("ValueIndex").unwrap_or(0))).collect();
        mappings.retain(|(name, _)| !name.is_empty() && !self.ignores_writes(name));
        let (mut overrides, mut first) = (Overrides::of(enumerator), None);
        let header = match settings.tag() {
            "ForEachFileEnumeratorProperties" => self.files(settings, &mut overrides, &mappings, &mut first)?,
            "FEEADO" if settings.get("EnumType") != "EnumerateTables" => {
                self.rows(settings.get("VarName"), &mappings, true)?
            }
            "FEEFVE" => self.rows(settings.get("VariableName"), &mappings, false)?,
            "FEIEItems" => {
                let value = |one: Element| {
                    literal(type_of_variant(one.get("Type")), one.get("Value")).unwrap_or(Yaml::Bare("null".into()))
                };
                let rows: Vec<Vec<Yaml>> = settings.children().map(|row| row.children().map(value).collect()).collect();
                let has_parts = mappings.len() > 1 || rows.iter().any(|row| row.len() != 1);
                let items: Vec<Yaml> =
                    rows.into_iter().map(|row| if has_parts { row.into() } else { Yaml::one_or_many(row) }).collect();
                let mut header = map! {"items" => items};
                header.maybe("into", self.destinations(&mappings, has_parts)?);
                header
            }
            _ => {
                let kind = enumerator.get("CreationName").split(',').next().unwrap_or_default();
                return Err(format!(
                    "Stepwell has no enumerator like {kind}; fill a json variable in a script, and loop over that"
                )
                .into());
            }
        };
        overrides.finish()?;
        Ok((map! {"foreach" => header}, first))
    }

    fn rows(&mut self, name: &str, mappings: &Mappings, has_parts: bool) -> Converted<Map> {
        let found = self.scope.find(name).map(|index| &self.scope.all[index]);
        let variable = found
            .filter(|own| own.value_type == ValueType::Json)
            .ok_or_else(|| format!("`{name}` is not an Object variable of this package"))?;
        let mut header = map! {"in" => variable.listed_name()};
        header.maybe("into", self.destinations(mappings, has_parts || mappings.len() > 1)?);
        Ok(header)
    }

    fn destinations(&mut self, mappings: &Mappings, has_parts: bool) -> Converted<Option<Yaml>> {
        if let ([(name, _)], false) = (&mappings[..], has_parts) {
            return Ok(Some(self.target(name)?.into()));
        }
        let mut parts = Map::default();
        for (name, position) in mappings {
            parts.set(&self.target(name)?, *position);
        }
        Ok(Some(parts.into()))
    }

    fn files(
        &mut self,
        settings: Element<'a>,
        overrides: &mut Overrides<'a>,
        mappings: &Mappings,
        first: &mut Option<Map>,
    ) -> Converted<Map> {
        let get = |name: &str| {
            settings.children().map(|one| one.attribute(name)).find(|value| !value.is_empty()).unwrap_or_default()
        };
        let (loop_name, retrieval) = (names::leaf(&self.around.path).to_owned(), get("FileNameRetrievalType"));
        let gives_path = !["1", "2"].contains(&retrieval);
        let targets: Vec<usize> = mappings.iter().map(|(name, _)| self.writable(name)).collect::<Converted<_>>()?;
        // Where nothing looks into the path, the variable can hold the loop's own `/connection/name`.
        let is_direct = match targets[..] {
            [] => true,
            [only] => gives_path && !self.is_looked_into(only),
            _ => false,
        };
        let mut formula = overrides.take("Directory").map(str::to_owned);
        if formula.is_none() && gives_path && !is_direct {
            let folder = get("Folder").trim_end_matches(['\\', '/']);
            self.note_path(format!("the folder of {}", self.around.path), get("Folder"));
            formula = Some(self.add_variable(&format!("{loop_name}_folder"), Setting::Fixed(folder.into()), ""));
        }
        let path = self.path_of_formula(&loop_name, formula.as_deref(), get("Folder"))?;
        let (connection, Setting::Fixed(root)) = self.folder(&path, false)? else {
            return Err("its folder has no name".into());
        };

        let depth = if crate::import::xml::is_true(get("Recurse")) { "/**/" } else { "/" };
        let pattern = match overrides.take("FileSpec") {
            Some(formula) => Setting::Computed(format!(
                "{} + {}",
                quoted(&format!("{root}{depth}")),
                self.expression(formula, ValueType::String)?.operand()
            )),
            None => Setting::Fixed(format!("{root}{depth}{}", pattern(get("FileSpec")))),
        };
        self.differs("Letter case matters in a file pattern, and `*.xls` does not match `.xlsx`.");
        self.differs("A missing folder fails the loop, where SSIS only warned.");
        let mut header = map! {"files" => pattern};
        if is_direct {
            for index in targets {
                let variable = &mut self.scope.all[index];
                variable.listed_from = Some(connection);
                header.set("into", variable.listed_name());
            }
            return Ok(header);
        }
        let found = self.add_variable(&format!("{loop_name}_file"), Setting::Fixed(String::new()), "");
        header.set("into", found.trim_start_matches("@[User::").trim_end_matches(']'));
        let leaf = format!("TOKEN({found}, \"/\", TOKENCOUNT({found}, \"/\"))");
        let mut assignments = Vec::new();
        for target in targets.into_iter().map(|index| self.scope.all[index].reference()) {
            let value = match path.expr.as_ref().filter(|_| gives_path).map(|expr| expr.operand()) {
                None => leaf.clone(),
                Some(folder) => {
                    let within =
                        format!(r#"REPLACE(SUBSTRING({found}, {}, 4000), "/", "\\")"#, root.encode_utf16().count() + 2);
                    format!(r#"{folder} + (RIGHT({folder}, 1) == "\\" ? "" : "\\") + {within}"#)
                }
            };
            assignments.push(Yaml::from(format!("{target} = {value}")));
            if retrieval == "2" {
                assignments.push(
                    format!("{target} = LEFT({target}, LEN({target}) - FINDSTRING(REVERSE({target}), \".\", 1))")
                        .into(),
                );
            }
        }
        *first = Some(map! {"set" => Yaml::one_or_many(assignments)});
        Ok(header)
    }

    fn is_looked_into(&self, index: usize) -> bool {
        let (variable, words) = (&self.scope.all[index], &self.context.words_in_use);
        words_of(&variable.name).all(|word| words.contains(word))
            || !variable.id.is_empty() && words.contains(variable.id)
    }
}

/// Windows has only `*` and `?`, and its `*.*` needs no dot.
fn pattern(wildcard: &str) -> String {
    let literal = |c: char| if "[]{}".contains(c) { format!("[{c}]") } else { c.to_string() };
    match wildcard.trim() {
        "" | "*.*" => "*".to_owned(),
        wildcard => wildcard.replace("**", "*").chars().map(literal).collect(),
    }
}
