//! The bottom lines of a terminal, redrawn in place beneath text that scrolls.

use console::{Term, truncate_str};

use super::Stdout;

#[derive(Default)]
pub struct Screen {
    pub stdout: Stdout,
    drawn: usize,
}

impl Screen {
    /// Rows and columns.
    pub fn size() -> (usize, usize) {
        let (rows, columns) = Term::stdout().size();
        (rows.into(), columns.into())
    }

    /// Takes the last frame away, so that what is printed next takes its place.
    pub fn erase(&mut self) {
        if self.drawn > 0 {
            // Line by line: clearing from the top of the screen at once would push each frame into the scrollback.
            self.stdout.print(format!("\r\x1b[2K{}", "\x1b[A\x1b[2K".repeat(self.drawn)));
            self.drawn = 0;
        }
    }

    pub fn draw(&mut self, frame: &[String], columns: usize) {
        self.erase();
        // Wrapping is off, since a terminal may count a character as wider than we do.
        self.stdout.print("\x1b[?7l");
        for line in frame {
            self.stdout.line(&*truncate_str(line, columns, "…"));
        }
        self.stdout.print("\x1b[?7h");
        self.stdout.flush();
        self.drawn = frame.len();
    }
}
