//! `stepwell eval`

use stepwell_expr::{ExprError, StandaloneError, evaluate_standalone};
use stepwell_model::Diagnostic;

use crate::arguments::pairs;
use crate::exit::{Exit, Outcome, Problem};
use crate::output::text::one_line;

#[derive(clap::Args)]
pub struct Eval {
    /// An expression, such as 'DATEADD("day", -1, GETDATE())'
    #[arg(allow_hyphen_values = true)]
    expression: String,
    /// A variable that it may read, with its value in JSON
    #[arg(long = "var", value_name = "NAME=JSON")]
    variables: Vec<String>,
    /// Print {"type": ..., "value": ...}
    #[arg(long)]
    json: bool,
}

impl Eval {
    pub fn execute(self) -> Outcome {
        match evaluate_standalone(&self.expression, &pairs("--var", self.variables)?) {
            Ok(result) if self.json => super::say_json(&serde_json::to_string(&result)?),
            Ok(result) => super::say(&one_line(&result.to_string())),
            Err(StandaloneError::Expression(ExprError { span, message, hint, .. })) => {
                Err(Diagnostic::at("expression", &self.expression, span, message).maybe_hint(hint).into())
            }
            Err(error) => Err(Problem::new(Exit::Usage, Diagnostic::new(error.to_string()))),
        }
    }
}
