//! A file that shows a step as it was at an error.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use stepwell_model::{Event, EventKind, Snapshot};

const LAST_EVENTS: usize = 100;
const MOST_DUMPS: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct DumpRule {
    pub on_error: bool,
    /// Of errors, warnings and information.
    pub codes: Vec<i32>,
    /// If not the runner's own.
    pub folder: Option<PathBuf>,
}

impl DumpRule {
    /// Reads a code in decimal, or in hexadecimal after `0x`.
    pub fn parse_code(text: &str) -> Result<i32, &'static str> {
        let text = text.trim().to_ascii_lowercase();
        let code = match text.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16).map(u32::cast_signed),
            None => text.parse().or_else(|_| text.parse().map(u32::cast_signed)),
        };
        code.map_err(|_| "a code is a 32-bit number, such as 547 or 0xC020801C")
    }
}

pub struct Dumper {
    rule: DumpRule,
    folder: PathBuf,
    last: Mutex<VecDeque<Event>>,
    written: AtomicUsize,
}

impl Dumper {
    /// None if the rule asks for no dumps.
    pub fn new(rule: &DumpRule, home: &Path) -> Option<Self> {
        (rule.on_error || !rule.codes.is_empty()).then(|| Self {
            rule: rule.clone(),
            folder: rule.folder.clone().unwrap_or_else(|| usual_folder(home)),
            last: Mutex::default(),
            written: AtomicUsize::new(0),
        })
    }

    pub fn remember(&self, event: &Event) {
        let mut last = self.last.lock();
        if last.len() == LAST_EVENTS {
            last.pop_front();
        }
        last.push_back(event.clone());
    }

    pub fn wants(&self, kind: &EventKind) -> bool {
        let asked = match kind {
            EventKind::Error(said) => self.rule.on_error || self.rule.codes.contains(&said.code),
            EventKind::Warning(said) | EventKind::Information(said) => self.rule.codes.contains(&said.code),
            _ => false,
        };
        asked && self.written.load(Relaxed) < MOST_DUMPS
    }

    /// Says what became of it.
    pub fn write(&self, run: u64, snapshot: &Snapshot) -> Option<String> {
        let number = Some(self.written.fetch_add(1, Relaxed) + 1).filter(|number| *number <= MOST_DUMPS)?;
        let rest = if number == MOST_DUMPS { "; this run writes no more" } else { "" };
        Some(match self.create(run, number, snapshot) {
            Ok(file) => format!("wrote the dump {}{rest}", file.display()),
            Err(error) => format!("cannot write a dump in {}: {error}", self.folder.display()),
        })
    }

    fn create(&self, run: u64, number: usize, snapshot: &Snapshot) -> io::Result<PathBuf> {
        let as_json = |event: &Event| {
            let mut line = Vec::new();
            event.write_json(run, &mut line);
            serde_json::from_slice::<Value>(&line)
        };
        let last: Vec<_> = self.last.lock().iter().map(as_json).collect::<Result<_, _>>()?;
        let variables: Map<_, _> =
            snapshot.variables.iter().map(|(name, value)| (name.to_string(), json!(value))).collect();
        let dump = json!({
            "event": as_json(&snapshot.event)?,
            "stack": stack(snapshot),
            "variables": variables,
            "last_events": last,
        });
        std::fs::create_dir_all(&self.folder)?;
        // That makes a new file, which only its owner may read.
        let prefix = format!("run-{run}-{number}-");
        let (mut file, path) =
            tempfile::Builder::new().prefix(&prefix).suffix(".json").tempfile_in(&self.folder)?.keep()?;
        file.write_all(format!("{dump:#}\n").as_bytes())?;
        Ok(path)
    }
}

/// Where dumps go unless a run says otherwise.
fn usual_folder(home: &Path) -> PathBuf {
    home.join("dumps")
}

/// Each dump in the usual folder, with the number of its run.
pub fn dumps(home: &Path) -> io::Result<Vec<(u64, PathBuf)>> {
    let entries = match usual_folder(home).read_dir() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?.collect::<io::Result<Vec<_>>>()?,
    };
    let run = |name: &str| name.strip_prefix("run-")?.strip_suffix(".json")?.split_once('-')?.0.parse().ok();
    Ok(entries.iter().filter_map(|entry| Some((run(entry.file_name().to_str()?)?, entry.path()))).collect())
}

/// Innermost first. An interpreter puts a script's stack in its error: `a.js:6: ...`, then a `from` line for each caller.
fn stack(Snapshot { event, stack, .. }: &Snapshot) -> Vec<&str> {
    let (EventKind::Error(error), true) = (&event.kind, stack.is_empty()) else {
        return stack.iter().map(String::as_str).collect();
    };
    let is_place = |text: &&str| text.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok());
    let thrower = error.text.split_once(": ").map(|(place, _)| place).filter(is_place);
    thrower.into_iter().chain(error.text.lines().filter_map(|line| line.strip_prefix("  from "))).collect()
}
