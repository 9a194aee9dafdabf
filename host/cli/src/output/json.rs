//! A JSON object for each event.

use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;

use stepwell_catalog::Status;
use stepwell_model::Event;

use super::text::is_unsafe;
use super::{Ending, Stdout, Summary, View};

/// JSON leaves some of a terminal's commands as they are, so for a terminal those are escaped too.
pub fn write_json_lines(lines: &[u8], stdout: &mut Stdout) {
    static ON_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());
    if !*ON_TERMINAL {
        return stdout.print(lines);
    }
    for c in String::from_utf8_lossy(lines).chars() {
        if c != '\n' && is_unsafe(c) {
            stdout.print(format!("\\u{:04x}", u32::from(c)));
        } else {
            stdout.print(c.encode_utf8(&mut [0; 4]));
        }
    }
}

pub struct Json {
    summary: Summary,
    line: Vec<u8>,
    stdout: Stdout,
}

impl Json {
    pub fn new(summary: Summary) -> Json {
        Json { summary, line: Vec::new(), stdout: Stdout::default() }
    }
}

impl View for Json {
    fn event(&mut self, event: &Event) {
        self.summary.event(event);
        self.line.clear();
        event.write_json(self.summary.run, &mut self.line);
        self.line.push(b'\n');
        write_json_lines(&self.line, &mut self.stdout);
    }

    fn flush(&mut self) {
        self.stdout.flush();
    }

    fn finish(&mut self, ending: &Ending) -> anyhow::Result<()> {
        self.stdout.flush();
        if ending.status == Status::Success && self.summary.has_blemish() {
            let _ = writeln!(io::stderr(), "{}", console::strip_ansi_codes(&self.summary.verdict(ending.status)));
        }
        self.stdout.close()
    }
}
