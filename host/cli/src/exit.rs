//! Exit codes, which are dtexec's, and the errors that end a command.

use std::io::{self, Write};

use stepwell_model::Diagnostic;
use stepwell_runner::Rejection;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    Failure = 1,
    Stopped = 3,
    NotFound = 4,
    Rejected = 5,
    Usage = 6,
}

pub struct Problem {
    pub exit: Exit,
    pub diagnostics: Vec<Diagnostic>,
}

pub type Outcome = Result<Exit, Problem>;

impl Problem {
    pub fn new(exit: Exit, diagnostic: Diagnostic) -> Problem {
        Problem { exit, diagnostics: vec![diagnostic] }
    }

    pub fn rejected(rejection: Rejection) -> Problem {
        let exit = match rejection {
            Rejection::NotFound(_) => Exit::NotFound,
            Rejection::Refused(_) => Exit::Rejected,
            Rejection::Usage(_) => Exit::Usage,
            Rejection::Catalog(_) => Exit::Failure,
        };
        Problem { exit, diagnostics: rejection.into_diagnostics() }
    }
}

impl<E: Into<anyhow::Error>> From<E> for Problem {
    fn from(error: E) -> Problem {
        let diagnostic = error.into().downcast().unwrap_or_else(|error| Diagnostic::new(format!("{error:#}")));
        Problem::new(Exit::Failure, diagnostic)
    }
}

/// Prints errors or warnings on stderr.
pub fn report(diagnostics: &[Diagnostic]) {
    let colour = console::colors_enabled_stderr();
    for (position, diagnostic) in diagnostics.iter().enumerate() {
        let gap = if position > 0 { "\n" } else { "" };
        let _ = writeln!(io::stderr(), "{gap}{}", diagnostic.render(colour));
    }
}
