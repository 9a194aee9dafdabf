//! `stepwell wit`

use std::path::PathBuf;

use stepwell_authoring::{Bundle, Existing, interface_text};

use crate::exit::Outcome;
use crate::output::text::one_line;

#[derive(clap::Args)]
pub struct Wit {
    /// The folder to write the files to [default: print the interface as one document]
    dir: Option<PathBuf>,
    /// Write the C bindings and their header instead
    #[arg(long, requires = "dir")]
    c: bool,
    /// Replace files that differ, as after an upgrade
    #[arg(long, requires = "dir")]
    overwrite: bool,
}

impl Wit {
    pub fn execute(self) -> Outcome {
        let Some(folder) = self.dir else { return super::say(interface_text().trim_end()) };
        let bundle = if self.c { Bundle::c_sdk() } else { Bundle::interface() };
        bundle.write(&folder, if self.overwrite { Existing::Replace } else { Existing::KeepIfSame })?;
        let names = bundle.names().collect::<Vec<_>>().join(", ");
        super::say(&format!("Wrote {names} to {}", one_line(&folder.display().to_string())))
    }
}
