//! `stepwell man`

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Context;
use clap::CommandFactory;
use clap_mangen::roff::{Roff, bold, roman};

use super::Command;
use crate::exit::{Exit, Outcome};
use crate::output::text::one_line;

const DESCRIPTION: &str = "\
A package is a YAML file of steps: scripts, SQL, and flows of rows. Each script runs as WebAssembly in a sandbox of its \
own, and reaches only the folders and servers that the package lists and the operator grants. Each run is recorded, and \
one that failed can be resumed.";

const EXIT_CODES: &[(Exit, &str)] = &[
    (Exit::Success, "Success, perhaps with errors that were tolerated."),
    (Exit::Failure, "Failure."),
    (Exit::Stopped, "The run was stopped."),
    (Exit::NotFound, "The package was not found."),
    (Exit::Rejected, "Rejected before any step ran: invalid, not granted, or a required parameter is missing."),
    (Exit::Usage, "Wrong usage."),
];

const ENVIRONMENT: &[(&str, &str)] = &[
    ("STEPWELL_HOME", "The catalog and its key. Default: stepwell in XDG_DATA_HOME, or ~/.local/share/stepwell."),
    ("STEPWELL_CATALOG", "The postgres:// URL of a catalog that several machines share."),
    ("STEPWELL_KEY_FILE", "The key that encrypts what the catalog stores. Default: catalog.key in STEPWELL_HOME."),
    ("STEPWELL_CACHE", "Compiled code; safe to delete. Default: stepwell in XDG_CACHE_HOME, or ~/.cache/stepwell."),
    ("STEPWELL_KEY_PASSWORD", "The password of a signing key, which is otherwise asked for."),
    ("STEPWELL_TRACE", "Stepwell's own diagnostics on stderr: off, error, warn (the default), info, debug or trace."),
    ("SSL_CERT_FILE, SSL_CERT_DIR", "Certificates to trust in place of the system's."),
    ("TZ", "The time zone of tables, and of schedules that name none."),
    ("NO_COLOR", "Turns colours off."),
    ("TERM", "With the value dumb, a terminal gets plain lines in place of the live view."),
];

#[derive(clap::Args)]
pub struct Man {
    /// Write a page for each command into this folder, such as ~/.local/share/man/man1
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Man {
    pub fn execute(self) -> Outcome {
        let mut stepwell = Command::command().long_about(DESCRIPTION).disable_help_subcommand(true);
        stepwell.build();
        let Some(folder) = self.out else { return super::say(String::from_utf8(page(&stepwell, None)?)?.trim_end()) };
        let name = one_line(&folder.display().to_string()).to_string();
        fs::create_dir_all(&folder)
            .and_then(|()| write_pages(&stepwell, None, &folder))
            .with_context(|| format!("cannot write to {name}"))?;
        super::say(&format!("Wrote the man pages to {name}"))
    }
}

fn write_pages(command: &clap::Command, parent: Option<&str>, folder: &Path) -> io::Result<()> {
    let name = command.get_display_name().unwrap_or(command.get_name());
    fs::write(folder.join(format!("{name}.1")), page(command, parent)?)?;
    let mut children = command.get_subcommands().filter(|child| !child.is_hide_set());
    children.try_for_each(|child| write_pages(child, Some(name), folder))
}

fn page(command: &clap::Command, parent: Option<&str>) -> io::Result<Vec<u8>> {
    let mut ending = Roff::new();
    let mut command = command.clone();
    if let Some(parent) = parent {
        ending.control("SH", ["SEE ALSO"]).text([bold(parent), roman("(1)")]);
    } else {
        // The two sections say the same at more length.
        command = command.after_help(None::<&str>);
        list(&mut ending, "EXIT STATUS", EXIT_CODES.iter().map(|(exit, text)| ((*exit as u8).to_string(), *text)));
        list(&mut ending, "ENVIRONMENT", ENVIRONMENT.iter().copied());
    }
    let mut page = Vec::new();
    clap_mangen::Man::new(command).source(concat!("Stepwell ", env!("CARGO_PKG_VERSION"))).render(&mut page)?;
    page.extend(ending.to_roff().as_bytes());
    Ok(page)
}

fn list<'a>(page: &mut Roff, heading: &str, entries: impl Iterator<Item = (impl Into<String>, &'a str)>) {
    page.control("SH", [heading]);
    for (term, meaning) in entries {
        page.control("TP", []).text([bold(term)]).text([roman(meaning)]);
    }
}
