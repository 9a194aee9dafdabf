//! `stepwell catalog`

use stepwell_catalog::Location;

use crate::exit::Outcome;
use crate::folders;

#[derive(clap::Subcommand)]
pub enum Catalog {
    /// Copy the catalog in STEPWELL_HOME into an empty PostgreSQL database
    Copy {
        /// As in postgres://USER@HOST/DATABASE. The password may come from PGPASSWORD or ~/.pgpass
        url: String,
    },
}

impl Catalog {
    pub fn execute(self) -> Outcome {
        let (Self::Copy { url }, home) = (self, folders::home()?);
        let copied = stepwell_catalog::Catalog::copy(&home, &url)?;
        let runs = if copied.runs == 1 { "1 run".into() } else { format!("{} runs", copied.runs) };
        let mut said = vec![
            format!("Copied the catalog, with {runs}, to {}", copied.place),
            "To use it, set STEPWELL_CATALOG to its URL on every machine.".into(),
        ];
        let key = Location::from_environment(&home).key_file;
        if key.exists() {
            said.push(format!(
                "The key is not in the database. Copy {} to each other machine, as catalog.key in its STEPWELL_HOME \
                 or as the file that STEPWELL_KEY_FILE names.",
                key.display()
            ));
        }
        if copied.was_in_use {
            said.push(
                "A run or a server is still using the old catalog. What it records from now on is not in the copy."
                    .into(),
            );
        }
        super::say(&said.join("\n"))
    }
}
