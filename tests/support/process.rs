//! A command that is still running.

use std::io::{BufRead, BufReader, Read, Seek};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::Outcome;

/// Generous, since the first run compiles the JavaScript interpreter beside other tests.
const PATIENCE: Duration = Duration::from_secs(120);

/// It is killed when dropped, so a test that fails leaves nothing running.
pub struct Process {
    child: Child,
    deadline: Instant,
    lines: Receiver<String>,
    stdout: String,
    stderr: std::fs::File,
    events: Vec<Value>,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Process {
        let stderr = tempfile::tempfile().unwrap();
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(stderr.try_clone().unwrap());
        let mut child = command.spawn().unwrap();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            let mut line = String::new();
            while stdout.read_line(&mut line).unwrap() > 0 && sender.send(std::mem::take(&mut line)).is_ok() {}
        });
        Process { child, deadline: Instant::now() + PATIENCE, lines, stdout: String::new(), stderr, events: Vec::new() }
    }

    /// Waits for the next event whose `text` is this, or the next line of other output that contains it.
    #[track_caller]
    pub fn wait_for(self, text: &str) -> Process {
        self.wait_until(text, |line, event| event.map_or_else(|| line.contains(text), |event| event["text"] == text))
    }

    /// Waits for the next event that has all the fields of `wanted`.
    #[track_caller]
    pub fn wait_for_event(self, wanted: Value) -> Process {
        self.wait_until(&wanted.to_string(), |_, event| event.is_some_and(|event| super::outcome::has(event, &wanted)))
    }

    pub fn signal(self, signal: Signal) -> Process {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        self
    }

    /// What has been waited for so far.
    pub fn stdout(&self) -> &str {
        &self.stdout
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// The run's id, as an argument for another command. An event must have been waited for.
    pub fn run_id(&self) -> String {
        self.events[0]["run"].to_string()
    }

    #[track_caller]
    pub fn finish(mut self) -> Outcome {
        while self.next_line().is_some() {}
        let status = self.child.wait().unwrap();
        let mut stderr = String::new();
        self.stderr.rewind().and_then(|()| self.stderr.read_to_string(&mut stderr)).unwrap();
        let code = status.code().unwrap_or_else(|| -status.signal().unwrap());
        Outcome { code, stdout: std::mem::take(&mut self.stdout), stderr, events: std::mem::take(&mut self.events) }
    }

    #[track_caller]
    fn wait_until(mut self, what: &str, found: impl Fn(&str, Option<&Value>) -> bool) -> Process {
        loop {
            let seen = self.events.len();
            match self.next_line() {
                Some(line) if found(&line, self.events.get(seen)) => return self,
                Some(_) => {}
                None => panic!("the command ended without {what:?}\n{}", self.finish()),
            }
        }
    }

    #[track_caller]
    fn next_line(&mut self) -> Option<String> {
        let line = match self.lines.recv_timeout(self.deadline.saturating_duration_since(Instant::now())) {
            Ok(line) => line,
            Err(RecvTimeoutError::Disconnected) => return None,
            Err(RecvTimeoutError::Timeout) => panic!("the command still runs after {PATIENCE:?}\n{}", self.stdout),
        };
        self.stdout.push_str(&line);
        self.events.extend(serde_json::from_str(&line).ok().filter(|value: &Value| value.get("event").is_some()));
        Some(line)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
