//! `stepwell new`

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use stepwell_authoring::{LANGUAGES, Language};

use crate::exit::Outcome;
use crate::output::text::one_line;

#[derive(clap::Args)]
pub struct New {
    /// The folder to make; its name is the package's
    name: PathBuf,
    /// The language of its task
    #[arg(long, default_value = "js", ignore_case = true, value_parser = language())]
    lang: &'static Language,
}

fn language() -> impl TypedValueParser<Value = &'static Language> {
    PossibleValuesParser::new(LANGUAGES.iter().map(|language| language.name)).map(|name| {
        LANGUAGES.iter().find(|language| language.name.eq_ignore_ascii_case(&name)).unwrap_or(&LANGUAGES[0])
    })
}

impl New {
    pub fn execute(self) -> Outcome {
        let commands = self.lang.scaffold(&self.name)?;
        let commands: String = commands.iter().map(|command| format!("\n  {}", one_line(command))).collect();
        let folder = self.name.display().to_string();
        super::say(&format!("Made {}. Its task is {}. Next:\n{commands}", one_line(&folder), self.lang.task))
    }
}
