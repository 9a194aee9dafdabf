//! `stepwell completions`

use clap::CommandFactory;
use clap_complete::Shell;

use super::Command;
use crate::exit::Outcome;

#[derive(clap::Args)]
pub struct Completions {
    /// The shell that will read the script
    shell: Shell,
}

impl Completions {
    pub fn execute(self) -> Outcome {
        // The generator panics when a write fails, so it does not get stdout.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Command::command(), "stepwell", &mut script);
        super::say(String::from_utf8(script)?.trim_end())
    }
}
