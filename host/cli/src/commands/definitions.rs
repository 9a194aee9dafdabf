//! `stepwell env`, `proxy`, `operator`, `alert`, `schedule` and `targets`: files that the catalog keeps by name.

use std::path::PathBuf;

use serde_json::json;
use stepwell_agent::Stored;
use stepwell_catalog::Kind;
use stepwell_runner::read_definition;

use super::listing::Listing;
use super::{history, launch, say};
use crate::exit::{self, Exit, Outcome, Problem};
use crate::output::text::one_line;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Definitions {
    /// Check files and store them, each in place of the one with its name
    Apply {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// List those in the catalog
    List(Listing),
    /// Remove one from the catalog
    Remove { name: String },
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Proxy {
    #[command(flatten)]
    Stored(Definitions),
    /// Let a stored job use a proxy
    Bind { proxy: String, job: String },
    /// Take a proxy from a job, from its next step on
    Unbind { proxy: String, job: String },
}

impl Definitions {
    pub fn execute(self, kind: Kind) -> Outcome {
        match self {
            Self::Apply { files } => {
                let runner = launch::runner()?;
                for file in files {
                    let definition = read_definition(kind, &file).map_err(Problem::rejected)?;
                    let name = file.file_stem().unwrap_or_default().to_string_lossy();
                    announce(
                        kind,
                        &stepwell_agent::apply(&runner, kind, &definition, &name).map_err(Problem::rejected)?,
                    )?;
                }
                Ok(Exit::Success)
            }
            Self::List(listing) => {
                let all = history::catalog()?.definitions(kind)?.into_iter();
                let rows = all.map(|one| json!({"name": one.name, "version": one.version, "applied": one.applied}));
                listing.print(&["name", "version", "applied"], rows)
            }
            Self::Remove { name } => remove(kind, &name),
        }
    }
}

impl Proxy {
    pub fn execute(self) -> Outcome {
        match self {
            Self::Stored(command) => command.execute(Kind::Proxy),
            Self::Bind { proxy, job } => {
                history::catalog()?.bind_proxy(&job, &proxy)?;
                say(&format!("The job {job} may use the proxy {proxy}."))
            }
            Self::Unbind { proxy, job } => {
                history::catalog()?.unbind_proxy(&job, &proxy)?;
                say(&format!("The job {job} may no longer use the proxy {proxy}."))
            }
        }
    }
}

pub fn announce(kind: Kind, Stored { name, applied, bound, warnings }: &Stored) -> Outcome {
    exit::report(warnings);
    let verb = if applied.changed { "Stored" } else { "Nothing has changed in" };
    let bound = if bound.is_empty() { String::new() } else { format!(" It may now use: {}.", bound.join(", ")) };
    say(&one_line(&format!("{verb} the {} {name}, version {}.{bound}", kind.name(), applied.version)))
}

pub fn remove(kind: Kind, name: &str) -> Outcome {
    let runner = launch::runner()?;
    stepwell_agent::check_unused(&runner, kind, name).map_err(Problem::rejected)?;
    runner.catalog()?.remove_definition(kind, name)?;
    say(&format!("Removed the {} {name}.", kind.name()))
}
