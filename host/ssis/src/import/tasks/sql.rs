//! The Execute SQL Task.

use stepwell_expr::ValueType;

use super::{execution_variable, sql_text};
use crate::import::expression::Setting;
use crate::import::translator::{Converted, Overrides, Translator};
use crate::import::xml::Element;
use crate::import::yaml::{Map, Yaml, map};

fn parameter_name(binding: Element<'_>) -> &str {
    binding.get("ParameterName").trim().trim_start_matches('@')
}

fn is_output(binding: Element<'_>) -> bool {
    ["Output", "ReturnValue"].contains(&binding.get("ParameterDirection"))
}

impl<'a> Translator<'a> {
    pub(super) fn sql(
        &mut self,
        task: Element<'a>,
        data: Element<'a>,
        overrides: &mut Overrides<'a>,
    ) -> Converted<Map> {
        let reference = data.get("Connection");
        let mut step = map! {"connection" => self.database(reference, "")?};
        let (stored, formula) = (data.get("SqlStatementSource"), overrides.take("SqlStatementSource"));
        let mut sql = match data.get("SqlStmtSourceType") {
            "FileConnection" => return Err("its SQL is in a file; paste that into a `sql` step".into()),
            // An expression that is just a variable is what authors mean, though SSIS would take its value for a name.
            "Variable" if formula.is_none() => Setting::Computed(self.read(stored)?),
            _ => self.query(reference, formula, stored)?,
        };
        let bindings = self.bound(data, &mut sql)?;
        step.set("sql", sql);
        let mut params = Vec::new();
        for binding in bindings {
            let name = binding.get("DtsVariableName");
            params.push(if is_output(binding) {
                map! {"out" => self.target(name)?}
            } else {
                map! {"expr" => self.read(name)?}
            });
        }
        step.maybe("params", Some(params));
        step.maybe("into", self.results(data)?);
        if !execution_variable(task).is_empty() {
            step.set("value_into", self.target(execution_variable(task))?);
        }
        let timeout = match overrides.take("TimeOut") {
            Some(formula) => {
                let seconds = self.expression(formula, ValueType::Int32)?.operand();
                Some(Setting::Computed(format!(r#"{seconds} > 0 ? (DT_WSTR,10){seconds} + "s" : "12h""#)))
            }
            None => data
                .integer("TimeOut")
                .filter(|seconds| *seconds > 0)
                .map(|seconds| Setting::Fixed(format!("{seconds}s"))),
        };
        step.maybe("timeout", timeout);
        Ok(step)
    }

    /// SQL for the connection manager with this reference.
    pub fn query(&mut self, reference: &str, formula: Option<&str>, stored: &str) -> Converted<Setting> {
        let stored = sql_text::tidy(stored);
        if formula.is_none() && stored.is_empty() {
            return Err("it has no SQL".into());
        }
        if let Some(manager) = self.manager(reference).ok().filter(|manager| manager.settings().flag("Retain")) {
            if let Some(state) = sql_text::shared_state(&stored) {
                return Err(format!("it shares {state} with other tasks by RetainSameConnection; put them in a container with `transaction`").into());
            }
            let text = "It had RetainSameConnection. Each task now has its own session, unless a `transaction` is around them.";
            self.find(crate::import::Topic::Difference, manager.place(), text);
        }
        match sql_text::foreign_syntax(&stored) {
            Some(cause) => Err(cause.into()),
            None => self.setting(formula, &stored),
        }
    }

    /// The binding for each `?`, which is put into the SQL where it has names.
    fn bound(&mut self, data: Element<'a>, sql: &mut Setting) -> Converted<Vec<Element<'a>>> {
        let mut bindings = data.items("ParameterBinding");
        let is_numbered = bindings.iter().all(|binding| parameter_name(*binding).parse::<u32>().is_ok());
        if is_numbered {
            bindings.sort_by_key(|binding| parameter_name(*binding).parse::<u32>().ok());
        }
        if data.flag("IsStoredProc") {
            bindings.sort_by_key(|binding| binding.get("ParameterDirection") != "ReturnValue");
            let returns = bindings.first().is_some_and(|first| first.get("ParameterDirection") == "ReturnValue");
            let arguments = bindings[usize::from(returns)..].iter().map(|binding| {
                let name = if is_numbered { String::new() } else { format!("@{} = ", parameter_name(*binding)) };
                format!(" {name}?{}", if is_output(*binding) { " OUTPUT" } else { "" })
            });
            let (head, tail) = (if returns { "EXEC ? = " } else { "EXEC " }, arguments.collect::<Vec<_>>().join(","));
            *sql = match &*sql {
                Setting::Fixed(name) => Setting::Fixed(format!("{head}{name}{tail}")),
                Setting::Computed(name) => Setting::Computed(format!("\"{head}\" + ({name})")).followed_by(&tail),
            };
            return Ok(bindings);
        }
        let has_names =
            self.manager(data.get("Connection")).map_or(!is_numbered, |manager| manager.kind().starts_with("ADO.NET"));
        match sql {
            Setting::Computed(_) if has_names && !is_numbered => {
                Err("its SQL is computed, and has parameters by name; write each as `?`".into())
            }
            Setting::Computed(_) => Ok(bindings),
            Setting::Fixed(text) if has_names && !bindings.is_empty() && sql_text::markers(text) == 0 => {
                let (marked, uses) =
                    sql_text::with_markers(text, &bindings.iter().map(|one| parameter_name(*one)).collect::<Vec<_>>());
                let times = |position| uses.iter().filter(|own| **own == position).count();
                if let Some((_, output)) =
                    bindings.iter().enumerate().find(|(position, one)| is_output(**one) && times(*position) != 1)
                {
                    return Err(format!("the output @{} must appear just once, as `?`", parameter_name(*output)).into());
                }
                *text = marked;
                Ok(uses.into_iter().map(|position| bindings[position]).collect())
            }
            Setting::Fixed(text) => {
                self.fit_parameters(text, &mut bindings)?;
                Ok(bindings)
            }
        }
    }

    /// Leaves one for each `?`.
    pub fn fit_parameters<T>(&mut self, sql: &str, parameters: &mut Vec<T>) -> Converted<()> {
        let markers = sql_text::markers(sql);
        if markers > parameters.len() {
            return Err(format!("its SQL has {markers} `?`, but {} parameters are mapped", parameters.len()).into());
        }
        if markers < parameters.len() {
            self.differs("Parameters that no `?` stands for are left out.");
        }
        parameters.truncate(markers);
        Ok(())
    }

    fn results(&mut self, data: Element<'a>) -> Converted<Option<Yaml>> {
        let mut bindings = data.items("ResultBinding");
        bindings.retain(|binding| !self.ignores_writes(binding.get("DtsVariableName")));
        match (data.get("ResultType").trim_start_matches("ResultSetType_"), &bindings[..]) {
            ("SingleRow" | "2", _) => {
                let mut columns = Map::default();
                for binding in bindings {
                    let column = binding.get("ResultName").trim();
                    columns.set(
                        &self.target(binding.get("DtsVariableName"))?,
                        column.parse::<i64>().map_or_else(|_| column.into(), Yaml::from),
                    );
                }
                Ok(Some(columns.into()))
            }
            ("Rowset" | "3", [only]) => Ok(Some(self.target(only.get("DtsVariableName"))?.into())),
            ("Rowset" | "3", [_, _, ..]) => Err("it takes several result sets".into()),
            ("XML" | "4", [_, ..]) => Err("it takes its result as XML; select that as one value".into()),
            _ => Ok(None),
        }
    }
}
