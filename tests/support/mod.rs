//! Runs the binary in a temporary folder with a catalog of its own.
//!
//! ```ignore
//! let test = Test::package("steps: [{name: A, script: a.js}]").file("a.js", "console.log('up'); dts.sleep(60000)");
//! test.start(&["--allow-all"]).wait_for("up").signal(Signal::INT).finish().exits(3).ends("/A", "stopped");
//! test.stepwell(&["runs"]).exits(0).mentions("stopped");
//! ```

mod catalog;
mod outcome;
mod process;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use catalog::with_postgres;
pub use outcome::Outcome;
pub use process::Process;
pub use rustix::process::Signal;
pub use serde_json::json;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_stepwell");

/// A path from the top of the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(path)
}

/// A path in the target folder, for what tests build once and share.
pub fn scratch(path: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(path)
}

/// Builds the Rust guests in a folder of the repository, and returns the folder that holds their components.
pub fn build_guests(folder: &str) -> PathBuf {
    let built = Command::new(env!("CARGO"))
        .args(["build", "--release", "--lib", "--examples", "--target", "wasm32-wasip2", "--target-dir"])
        .arg(scratch("guests"))
        .current_dir(repository(folder))
        .output()
        .unwrap();
    assert!(
        built.status.success(),
        "{folder} does not build; see tests/setup\n{}",
        String::from_utf8_lossy(&built.stderr)
    );
    scratch("guests/wasm32-wasip2/release")
}

/// Removes a leading line break and the indentation that all lines share.
pub fn unindent(text: &str) -> String {
    let text = text.strip_prefix('\n').unwrap_or(text).trim_end_matches(' ');
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let shared = text.lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    text.split_inclusive('\n').map(|line| &line[shared.min(indent(line))..]).collect()
}

pub struct Test {
    root: PathBuf,
    env: Vec<(OsString, OsString)>,
    shared: Option<catalog::SharedCatalog>,
    _folder: TempDir,
}

impl Default for Test {
    fn default() -> Test {
        if catalog::is_postgres_wanted() { Test::in_new_folder().on_postgres() } else { Test::in_new_folder() }
    }
}

impl Test {
    fn in_new_folder() -> Test {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir(root.join("work")).unwrap();
        Test { root, env: Vec::new(), shared: None, _folder: folder }
    }

    pub fn new() -> Test {
        Test::default()
    }

    /// Starts with the package `p.yaml`; see [`Test::write_package`].
    pub fn package(yaml: &str) -> Test {
        let test = Test::new();
        test.write_package(yaml);
        test
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Test {
        self.write(name, content);
        self
    }

    pub fn folder(self, name: &str) -> Test {
        fs::create_dir_all(self.path(name)).unwrap();
        self
    }

    pub fn symlink(self, name: &str, target: impl AsRef<Path>) -> Test {
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
        self
    }

    pub fn env(mut self, name: &str, value: impl Into<OsString>) -> Test {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Writes `p.yaml`, unindented. Block YAML without a `name` gets `name: p` as its last line.
    pub fn write_package(&self, yaml: &str) {
        let mut yaml = unindent(yaml);
        if !yaml.starts_with('{') && !yaml.lines().any(|line| line.starts_with("name:")) {
            yaml = format!("{}\nname: p\n", yaml.trim_end());
        }
        self.write("p.yaml", yaml);
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// `None` if there is no such file.
    pub fn read(&self, name: &str) -> Option<String> {
        self.path(name).exists().then(|| fs::read_to_string(self.path(name)).unwrap())
    }

    /// A path in the working directory.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join("work").join(name)
    }

    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// Any program, with this test's working directory and environment.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path("")).env("STEPWELL_HOME", self.home()).env("STEPWELL_CACHE", scratch("cache"));
        command.env_remove("STEPWELL_CATALOG").env_remove("STEPWELL_KEY_FILE");
        command.envs(self.shared.iter().map(|shared| ("STEPWELL_CATALOG", shared.url())));
        command.env("NO_COLOR", "1").envs(self.env.iter().cloned());
        command
    }

    /// Starts `stepwell ARGS`.
    pub fn spawn(&self, args: &[&str]) -> Process {
        Process::spawn(self.command(BINARY).args(args))
    }

    /// Runs `stepwell ARGS` to its end.
    pub fn stepwell(&self, args: &[&str]) -> Outcome {
        self.spawn(args).finish()
    }

    /// Starts `stepwell run p.yaml --json ARGS`.
    pub fn start(&self, args: &[&str]) -> Process {
        self.spawn(&[&["run", "p.yaml", "--json"], args].concat())
    }

    /// Runs `stepwell run p.yaml --json ARGS` to its end.
    pub fn run(&self, args: &[&str]) -> Outcome {
        self.start(args).finish()
    }
}
