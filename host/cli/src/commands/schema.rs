//! `stepwell schema`

use clap::{Args, ValueEnum};

use super::say;
use crate::exit::Outcome;

#[derive(Args)]
pub struct Schema {
    /// The kind of file
    #[arg(value_enum, default_value = "package")]
    kind: Kind,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Package,
    Job,
}

impl Schema {
    pub fn execute(self) -> Outcome {
        let schema = match self.kind {
            Kind::Package => stepwell_model::schema(),
            Kind::Job => stepwell_agent::Job::schema(),
        };
        say(&serde_json::to_string_pretty(&schema)?)
    }
}
