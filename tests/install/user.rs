//! Someone who is not root, has no checkout, and has nothing in the environment.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::support::{Outcome, Process};

const NOBODY: u32 = 65534;

pub struct User {
    folder: TempDir,
    environment: Vec<(&'static str, String)>,
}

fn other_identity() -> Option<u32> {
    rustix::process::geteuid().is_root().then_some(NOBODY)
}

/// A temporary folder that the user can enter. TMPDIR may lie in root's home, which is why it is not used.
pub fn public_folder() -> TempDir {
    tempfile::Builder::new().permissions(Permissions::from_mode(0o755)).tempdir_in("/tmp").unwrap()
}

impl User {
    /// The working directory is the user's own, and is not `HOME`.
    pub fn new(programs: &Path) -> User {
        let folder = public_folder();
        chown(folder.path(), other_identity(), other_identity()).unwrap();
        let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
        User { folder, environment: vec![("PATH", path)] }
    }

    /// Sets a variable to a path in the working directory.
    pub fn with_path(mut self, variable: &'static str, name: &str) -> User {
        self.environment.push((variable, self.path(name).display().to_string()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
        chown(self.path(name), other_identity(), other_identity()).unwrap();
    }

    pub fn start(&self, line: &str) -> Process {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("exec {line}")]).current_dir(self.path(""));
        if let Some(identity) = other_identity() {
            shell.uid(identity).gid(identity);
        }
        Process::spawn(shell.env_clear().envs(self.environment.iter().cloned()))
    }

    pub fn enter(&self, line: &str) -> Outcome {
        self.start(line).finish()
    }
}
