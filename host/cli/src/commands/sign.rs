//! `stepwell sign`

use std::path::PathBuf;

use anyhow::Context;
use stepwell_model::Diagnostic;
use stepwell_runner::Request;
use stepwell_signing::Key;

use super::launch;
use crate::exit::{Exit, Outcome, Problem};
use crate::output::text::one_line;

#[derive(clap::Args)]
pub struct Sign {
    /// The package. Its signature goes beside it, with `.sig` added to the name
    #[arg(required_unless_present = "new_key", requires = "key")]
    file: Option<PathBuf>,
    /// A minisign secret key. Its password is asked for, or read from STEPWELL_KEY_PASSWORD
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// The folder beneath which all code must lie, as for `run`
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Make a secret key in this file, and its public key beside it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["file", "key", "root"])]
    new_key: Option<PathBuf>,
    /// Leave the new key without a password
    #[arg(long, conflicts_with = "file")]
    no_password: bool,
}

impl Sign {
    pub fn execute(self) -> Outcome {
        let (Some(package), Some(key)) = (self.file, self.key) else {
            let file = self.new_key.unwrap_or_default();
            let (signer, public) = stepwell_signing::generate(&file, !self.no_password)?;
            let (file, public) = (file.display(), public.display());
            return super::say(&format!(
                "Wrote {file}, which must stay secret, and {public}. In a proxy:\n\nsigners: [{signer}]"
            ));
        };
        if stepwell_runner::is_stored(&package) {
            return Err(Problem::new(Exit::Usage, Diagnostic::new("sign the package's file, and deploy it again")));
        }
        let request = Request { package, root: self.root, ..Request::default() };
        launch::with_runner(async |runner| {
            let (manifest, file) = runner.manifest(&request).await.map_err(Problem::rejected)?;
            let signature = Key::load(&key)?.sign(&manifest)?;
            std::fs::write(&file, signature).with_context(|| format!("cannot write {}", file.display()))?;
            let files: String = manifest.files().map(|name| format!("  {}\n", one_line(name))).collect();
            super::say(&format!("Signed:\n{files}Wrote {}.", file.display()))
        })
    }
}
