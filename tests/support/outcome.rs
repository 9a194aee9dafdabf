//! What a command did, with assertions that chain and show its whole output when they fail.

use std::fmt::{self, Debug, Display};

use serde_json::{Value, json};

use super::unindent;

pub struct Outcome {
    /// The exit code, or minus the signal that killed it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    pub events: Vec<Value>,
}

/// Whether `event` has all the fields of `wanted`.
pub(super) fn has(event: &Value, wanted: &Value) -> bool {
    wanted.as_object().unwrap().iter().all(|(key, value)| event[key] == *value)
}

impl Outcome {
    /// The run's id, as an argument for another command.
    pub fn run_id(&self) -> String {
        self.events[0]["run"].to_string()
    }

    /// The events that have all the fields of `wanted`.
    pub fn matching(&self, wanted: Value) -> Vec<&Value> {
        self.events.iter().filter(|event| has(event, &wanted)).collect()
    }

    /// The texts of all events of one kind, such as `warning`.
    pub fn texts(&self, kind: &str) -> Vec<&str> {
        self.matching(json!({"event": kind})).into_iter().map(|event| event["text"].as_str().unwrap()).collect()
    }

    /// The last `post_execute` of a path.
    #[track_caller]
    pub fn end(&self, path: &str) -> &Value {
        let Some(end) = self.matching(json!({"event": "post_execute", "path": path})).pop() else {
            panic!("{path} has no end\n{self}")
        };
        end
    }

    /// Each line of stdout as JSON.
    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        self.same("the exit code", self.code, code)
    }

    #[track_caller]
    pub fn ends(&self, path: &str, result: &str) -> &Self {
        self.ends_with(path, json!({"result": result}))
    }

    #[track_caller]
    pub fn fails(&self, path: &str, reason: &str) -> &Self {
        self.ends_with(path, json!({"result": "failure", "reason": reason}))
    }

    /// The path's last `post_execute` has these fields.
    #[track_caller]
    pub fn ends_with(&self, path: &str, fields: Value) -> &Self {
        assert!(has(self.end(path), &fields), "{path} ended as {}, wanted {fields}\n{self}", self.end(path));
        self
    }

    #[track_caller]
    pub fn starts(&self, path: &str, times: usize) -> &Self {
        let starts = self.matching(json!({"event": "pre_execute", "path": path})).len();
        self.same(&format!("starts of {path}"), starts, times)
    }

    /// The final value of one of the package's variables.
    #[track_caller]
    pub fn variable(&self, name: &str, value: impl Into<Value>) -> &Self {
        self.same(name, self.end("/")["variables"].get(name), Some(&value.into()))
    }

    /// All information texts, in order.
    #[track_caller]
    pub fn said(&self, texts: &[&str]) -> &Self {
        self.same("information", &self.texts("information")[..], texts)
    }

    #[track_caller]
    pub fn has_event(&self, wanted: Value) -> &Self {
        assert!(self.events.iter().any(|event| has(event, &wanted)), "no event has {wanted}\n{self}");
        self
    }

    /// Stdout, stderr or an event's text contains this.
    #[track_caller]
    pub fn mentions(&self, text: &str) -> &Self {
        assert!(self.contains(text), "the output lacks {text:?}\n{self}");
        self
    }

    #[track_caller]
    pub fn never_mentions(&self, text: &str) -> &Self {
        assert!(!self.contains(text), "the output has {text:?}\n{self}");
        self
    }

    /// All of stdout; `wanted` is unindented, and `[..]` in it stands for any part of a line.
    #[track_caller]
    pub fn stdout_is(&self, wanted: &str) -> &Self {
        self.whole("stdout", &self.stdout, wanted)
    }

    /// Like [`Outcome::stdout_is`].
    #[track_caller]
    pub fn stderr_is(&self, wanted: &str) -> &Self {
        self.whole("stderr", &self.stderr, wanted)
    }

    fn contains(&self, text: &str) -> bool {
        let texts = self.events.iter().filter_map(|event| event["text"].as_str());
        texts.chain([&*self.stdout, &*self.stderr]).any(|output| output.contains(text))
    }

    #[track_caller]
    fn same<T: PartialEq + Debug>(&self, what: &str, got: T, wanted: T) -> &Self {
        assert!(got == wanted, "{what}: {got:?}, wanted {wanted:?}\n{self}");
        self
    }

    #[track_caller]
    fn whole(&self, what: &str, got: &str, wanted: &str) -> &Self {
        let wanted = unindent(wanted);
        let same = got.lines().count() == wanted.lines().count()
            && got.lines().zip(wanted.lines()).all(|(line, pattern)| fits(line, pattern));
        assert!(same, "{what} differs; wanted:\n{wanted}\n{self}");
        self
    }
}

fn fits(line: &str, pattern: &str) -> bool {
    let Some((start, rest)) = pattern.split_once("[..]") else { return line == pattern };
    line.strip_prefix(start)
        .is_some_and(|line| (0..=line.len()).any(|skip| line.get(skip..).is_some_and(|line| fits(line, rest))))
}

impl Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let stdout = &self.stdout[self.stdout.floor_char_boundary(self.stdout.len().saturating_sub(20_000))..];
        write!(f, "--- exit {}\n--- stdout\n{stdout}--- stderr\n{}", self.code, self.stderr)
    }
}
