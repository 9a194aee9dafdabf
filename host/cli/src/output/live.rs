//! A run on a terminal: messages scroll past above a step tree that is redrawn in place.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use stepwell_catalog::Status;
use stepwell_model::Event;

use super::lines::message;
use super::rows::Focus;
use super::screen::Screen;
use super::{Ending, Summary, View};

const FRAME: Duration = Duration::from_millis(60);
const MOST_ROWS: usize = 30;
const MOST_WAITING_BYTES: usize = 32 * 1024;

pub struct Live {
    summary: Summary,
    screen: Screen,
    /// Messages wait for the next frame, so that the tree does not flicker.
    waiting: String,
    has_spoken: bool,
    last_frame: Instant,
}

impl Live {
    pub fn is_possible() -> bool {
        io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
    }

    pub fn new(summary: Summary) -> Live {
        Live {
            summary,
            screen: Screen::default(),
            waiting: String::new(),
            has_spoken: false,
            last_frame: Instant::now(),
        }
    }

    fn print_waiting(&mut self) {
        self.screen.erase();
        self.has_spoken |= !self.waiting.is_empty();
        self.screen.stdout.print(std::mem::take(&mut self.waiting));
    }

    fn draw(&mut self) {
        self.print_waiting();
        let (rows, columns) = Screen::size();
        let most = rows.saturating_sub(2).clamp(1, MOST_ROWS);
        let mut frame = self.summary.steps(Status::Running, Focus::Latest, most, Some(columns));
        if self.has_spoken {
            frame.insert(0, String::new());
        }
        self.screen.draw(&frame, columns);
        self.last_frame = Instant::now();
    }
}

impl View for Live {
    fn event(&mut self, event: &Event) {
        self.summary.event(event);
        if let Some(message) = message(&event.path, &event.kind) {
            self.waiting.extend([&message, "\n"]);
            if self.waiting.len() > MOST_WAITING_BYTES {
                self.draw();
            }
        }
    }

    fn flush(&mut self) {
        if self.last_frame.elapsed() >= FRAME {
            self.draw();
        }
    }

    fn is_animated(&self) -> bool {
        true
    }

    fn finish(&mut self, ending: &Ending) -> anyhow::Result<()> {
        self.print_waiting();
        if self.has_spoken {
            self.screen.stdout.line("");
        }
        self.summary.print(ending, Some(Screen::size().1), &mut self.screen.stdout);
        self.screen.stdout.close()
    }
}
