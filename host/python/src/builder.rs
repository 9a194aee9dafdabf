//! Builds the interpreter, with a tool that is installed for this one build and then removed.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::Path;
use std::process::Stdio;

use stepwell_sandbox::create_private_folder;
use tokio::process::Command;

use crate::SetupError;
use crate::sources::{self, APP, TOOL};

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const OWN_PYTHON: &str = if cfg!(windows) { "venv/Scripts/python" } else { "venv/bin/python" };
const OUTPUT: &str = "interpreter.wasm";
/// How much of a tool's complaint is shown.
const LAST_LINES: usize = 12;

pub fn report(progress: &str) {
    writeln!(io::stderr(), "Setting up Python, once: {progress}").ok();
}

/// Owns `scratch`, and removes what an interrupted build left there.
pub async fn build(scratch: &Path) -> Result<Vec<u8>, SetupError> {
    let unusable = |cause| SetupError::Folder { folder: scratch.to_owned(), cause };
    std::fs::remove_dir_all(scratch).ok();
    // A new name, since the tools of an interrupted build may still be writing.
    let folder = create_private_folder(scratch).and_then(|()| tempfile::tempdir_in(scratch)).map_err(unusable)?;
    let (folder, own_python) = (folder.path(), folder.path().join(OWN_PYTHON));
    sources::write(folder).map_err(unusable)?;

    report(&format!("installing {TOOL} in a private environment"));
    let environment = python(PYTHON, folder, &["-m", "venv", "venv"]).await;
    environment.map_err(SetupError::NoPython)?.map_err(SetupError::NoEnvironment)?;
    let install = ["-m", "pip", "install", "--quiet", "--no-input", "--disable-pip-version-check", "--no-deps"];
    let install = [&install[..], &["--no-user", "--only-binary=:all:", TOOL]].concat();
    python(&own_python, folder, &install).await.map_err(unusable)?.map_err(SetupError::NoTool)?;

    report("building the interpreter");
    let tool = ["-c", "import componentize_py; componentize_py.script()", "--wit-path", "wit"];
    let build = [&tool[..], &["componentize", "--python-path", "src", "--output", OUTPUT, APP]].concat();
    python(&own_python, folder, &build).await.map_err(unusable)?.map_err(SetupError::Build)?;
    std::fs::read(folder.join(OUTPUT)).map_err(unusable)
}

/// The inner error is the end of what a failed program said.
async fn python(program: impl AsRef<OsStr>, folder: &Path, arguments: &[&str]) -> io::Result<Result<(), String>> {
    let output = Command::new(program)
        .arg("-I")
        .args(arguments)
        .current_dir(folder)
        // Otherwise the tool would offer the machine's own packages to the build.
        .env("VIRTUAL_ENV", folder.join("venv"))
        .env("RUST_BACKTRACE", "0")
        .stdin(Stdio::null())
        .kill_on_drop(true)
        .output()
        .await?;
    if output.status.success() {
        return Ok(Ok(()));
    }
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let lines: Vec<_> = said.lines().filter(|line| !line.trim().is_empty()).collect();
    Ok(Err(match lines.len() {
        0 => format!("it ended with {}", output.status),
        count => lines[count.saturating_sub(LAST_LINES)..].join("\n"),
    }))
}
