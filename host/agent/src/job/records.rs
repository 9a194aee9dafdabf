//! Lists, records and nulls in a step's `with` and `variables`. They travel as JSON text, which a string would take unnoticed.

use stepwell_expr::ValueType;
use stepwell_model::plan::bare_name;
use stepwell_model::{Diagnostic, Names, Node, Source, Spanned, find_parameter};
use stepwell_runner::{Rejection, Request, Runner, looks_sensitive};

use super::values;

type Given = Option<Spanned<Names<Spanned<Node>>>>;

pub(crate) struct Records(Vec<Record>);

struct Record {
    name: String,
    is_variable: bool,
    /// Written like an environment's secret.
    is_marked: bool,
    is_null: bool,
    /// Its line may hold a secret, and is never shown.
    refusal: Diagnostic,
}

impl Records {
    /// Also warns of placeholders that stay text.
    pub(super) fn find(with: &Given, variables: &Given, source: &Source, warnings: &mut Vec<Diagnostic>) -> Self {
        let mut records = Vec::new();
        for (given, is_variable) in [(with, false), (variables, true)] {
            for (name, node) in given.iter().flat_map(|names| &names.value) {
                warnings.extend(values::unfilled(node, source));
                if matches!(node.value, Node::List(_) | Node::Map(_) | Node::Null) {
                    let hint =
                        "a secret belongs in an environment: see `stepwell env apply` and the step's `environment`";
                    let refusal = source.error(name, "").hint(hint);
                    let is_marked = looks_sensitive(&node.value);
                    let is_null = matches!(node.value, Node::Null);
                    records.push(Record { name: name.value.clone(), is_variable, is_marked, is_null, refusal });
                }
            }
        }
        Self(records)
    }

    /// Comes before the values are read, since the error for one that does not fit would quote it.
    pub fn check(&self, runner: &Runner, request: &Request) -> Result<(), Rejection> {
        if self.0.is_empty() {
            return Ok(());
        }
        let bare = Request { parameters: Vec::new(), variables: Vec::new(), environment: None, ..request.clone() };
        let plan = runner.plan(&bare)?;
        for Record { name, is_variable, is_marked, is_null, refusal } in &self.0 {
            let own = match is_variable {
                true => plan.package.step.variables.named(bare_name(name)),
                false => find_parameter(&plan, name).ok(),
            };
            let cause = match own.map(|own| own.value_type) {
                _ if *is_marked => format!("`{name}` cannot be marked `sensitive` in a job"),
                Some(ValueType::String) if *is_null => {
                    let error = refusal.clone().saying(format!("`{name}` is a string, and a job cannot give it null"));
                    return Err(error.hint("write \"\" for empty text, or leave it out").without_excerpt().into());
                }
                _ if *is_null => continue,
                None | Some(ValueType::Json) => continue,
                Some(other) => format!("`{name}` is of type {other}, and only json takes a list or a record"),
            };
            return Err(refusal.clone().saying(cause).without_excerpt().into());
        }
        Ok(())
    }
}
