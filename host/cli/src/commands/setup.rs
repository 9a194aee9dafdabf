//! `stepwell setup`

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use stepwell_model::{Diagnostic, Limits};
use stepwell_python::{Installation, SetupError};
use stepwell_sandbox::Sandbox;

use crate::exit::Outcome;
use crate::folders;

#[derive(clap::Subcommand)]
pub enum Setup {
    /// Build the Python interpreter now, rather than at the first Python step
    Python(Python),
}

#[derive(clap::Args)]
pub struct Python {
    /// Take the interpreter from a file that --export wrote; this needs neither python3 nor a network
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Also write the interpreter to a file, for other machines with this version of Stepwell
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
}

impl Setup {
    pub fn execute(self) -> Outcome {
        let Self::Python(python) = self;
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(python.execute())
    }
}

impl Python {
    async fn execute(self) -> Outcome {
        let explain = |error: SetupError| Diagnostic::new(error.to_string()).maybe_hint(error.hint());
        let cache = folders::cache()?;
        let installation = Installation::in_cache(&cache);
        if let Some(file) = &self.from {
            let exported = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
            installation.import(exported).with_context(|| format!("cannot use {}", file.display()))?;
        }
        installation.program(&Sandbox::new(&cache, &Limits::default())?).await.map_err(explain)?;
        if let Some(file) = &self.export {
            let exported = installation.export().await.map_err(explain)?;
            fs::write(file, exported).with_context(|| format!("cannot write {}", file.display()))?;
        }
        super::say(&format!("Python is ready in {}.", cache.display()))
    }
}
