//! `stepwell backup`

use std::path::PathBuf;

use super::history;
use crate::exit::Outcome;

#[derive(clap::Args)]
pub struct Backup {
    /// A new file. To restore it, put it in an empty STEPWELL_HOME as catalog.db, with the key beside it
    file: PathBuf,
}

impl Backup {
    pub fn execute(self) -> Outcome {
        let catalog = history::catalog()?;
        catalog.back_up(&self.file)?;
        let (mut said, key) = (format!("Wrote {}", self.file.display()), catalog.key_file());
        if key.exists() {
            said += &format!("\nIts projects and definitions need the key {}; keep a copy elsewhere.", key.display());
        }
        super::say(&said)
    }
}
