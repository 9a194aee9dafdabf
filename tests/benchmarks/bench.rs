//! A folder to work in, and the timing of whole processes.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};
use tempfile::TempDir;

/// `STEPWELL_BINARY`, when this is compiled, names another build to time.
pub const STEPWELL: &str = match option_env!("STEPWELL_BINARY") {
    Some(other) => other,
    None => env!("CARGO_BIN_EXE_stepwell"),
};

/// A program and its arguments.
pub type Words = Vec<String>;

pub fn words(words: &[&str]) -> Words {
    words.iter().map(|word| word.to_string()).collect()
}

/// The task that does nothing, in each language.
#[derive(Clone, Copy)]
pub enum Task {
    Rust,
    JavaScript,
}

impl Task {
    pub fn name(self) -> &'static str {
        match self {
            Task::Rust => "Rust",
            Task::JavaScript => "JavaScript",
        }
    }
}

pub struct Bench {
    folder: TempDir,
}

impl Bench {
    /// In the target folder, since the temporary one may be in memory, where a sync costs nothing.
    pub fn new() -> Bench {
        Bench { folder: TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap() }
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.folder.path().join(name)
    }

    /// Builds a crate of tests/guests into this folder's `target`.
    pub fn build_guest(&self, name: &str) {
        let manifest = format!("{}/../../tests/guests/{name}/Cargo.toml", env!("CARGO_MANIFEST_DIR"));
        let build = [env!("CARGO"), "build", "--release", "--target=wasm32-wasip2", "--target-dir=target"];
        self.seconds(&words(&[&build[..], &["--manifest-path", &manifest]].concat()));
    }

    pub fn write(&self, name: &str, content: &str) {
        std::fs::write(self.folder.path().join(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.folder.path().join(name)).unwrap()
    }

    /// Writes a package, and returns the command that runs it with all defaults.
    pub fn package(&self, name: &str, mut package: Value) -> Words {
        package["name"] = name.into();
        let file = format!("{name}.yaml");
        self.write(&file, &serde_json::to_string_pretty(&package).unwrap());
        words(&[STEPWELL, "run", &file])
    }

    /// So many tasks that do nothing, one after another or all ready at once.
    pub fn steps(&self, task: Task, count: usize, parallel: bool) -> Words {
        let (key, code) = match task {
            Task::Rust => ("script", self.empty_component()),
            Task::JavaScript => ("js", "0"),
        };
        let steps: Vec<Value> = (0..count).map(|step| json!({"name": format!("Step {step}"), key: code})).collect();
        self.package(&format!("{key}-{count}-{parallel}"), json!({"parallel": parallel, "steps": steps}))
    }

    fn empty_component(&self) -> &'static str {
        if !self.folder.path().join("empty.wasm").exists() {
            self.write("empty.rs", "fn main() {}");
            self.seconds(&words(&["rustc", "--target=wasm32-wasip2", "-O", "-Cstrip=symbols", "empty.rs"]));
        }
        "empty.wasm"
    }

    /// The median seconds of each command. All run once unmeasured, then take turns, so that they share any noise.
    pub fn medians(&self, commands: &[Words], rounds: usize) -> Vec<f64> {
        let round = || commands.iter().map(|command| self.seconds(command)).collect::<Vec<_>>();
        round();
        let times: Vec<_> = (0..rounds).map(|_| round()).collect();
        let median = |command: usize| {
            let mut times: Vec<f64> = times.iter().map(|round| round[command]).collect();
            times.sort_by(f64::total_cmp);
            times[rounds / 2]
        };
        (0..commands.len()).map(median).collect()
    }

    /// The peak resident memory, as GNU time reports it.
    pub fn peak_memory(&self, command: &Words) -> String {
        if !Path::new("/usr/bin/time").exists() {
            return "not measured (install GNU time)".into();
        }
        self.seconds(&[words(&["/usr/bin/time", "--format=%M", "--output=peak.txt"]), command.clone()].concat());
        let kib: f64 = std::fs::read_to_string(self.folder.path().join("peak.txt")).unwrap().trim().parse().unwrap();
        format!("{:.1} MB", kib * 1024.0 / 1e6)
    }

    pub fn succeeds(&self, command: &Words) -> bool {
        self.command(command).stderr(Stdio::null()).status().is_ok_and(|status| status.success())
    }

    pub fn seconds(&self, command: &Words) -> f64 {
        let start = Instant::now();
        let output = self.command(command).output().unwrap();
        let seconds = start.elapsed().as_secs_f64();
        assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
        seconds
    }

    pub fn command(&self, words: &Words) -> Command {
        let folder = self.folder.path();
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(folder).stdin(Stdio::null()).stdout(Stdio::null());
        command.env("STEPWELL_HOME", folder.join("home")).env("STEPWELL_CACHE", folder.join("cache"));
        command
    }
}
