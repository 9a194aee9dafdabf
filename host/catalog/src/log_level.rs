//! Which events are recorded. The journal never depends on it.

use stepwell_model::EventKind;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LogLevel {
    /// Only the run's status.
    None,
    /// Starts, ends, warnings and errors.
    Performance,
    /// All but custom events and tasks' own log entries.
    #[default]
    Basic,
    Verbose,
}

impl LogLevel {
    pub const ALL: [LogLevel; 4] = [Self::None, Self::Basic, Self::Performance, Self::Verbose];

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Performance => "performance",
            Self::Basic => "basic",
            Self::Verbose => "verbose",
        }
    }

    pub fn from_name(name: &str) -> Option<LogLevel> {
        Self::ALL.into_iter().find(|level| level.name().eq_ignore_ascii_case(name))
    }

    pub fn records(self, event: &EventKind) -> bool {
        use EventKind::{Custom, Denied, Error, Log, PostExecute, PreExecute, Warning};
        match self {
            Self::None => false,
            Self::Performance => {
                matches!(event, PreExecute(_) | PostExecute(_) | Warning(_) | Error(_) | Denied { .. })
            }
            Self::Basic => !matches!(event, Custom { .. } | Log { .. }),
            Self::Verbose => true,
        }
    }
}
