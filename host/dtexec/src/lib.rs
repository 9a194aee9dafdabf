//! dtexec's command line, command files and configurations, translated to a request to the runner.

mod address;
mod assign;
mod checkpoint;
mod configuration;
mod invocation;
mod options;
mod parse;
mod property;
mod reference;
mod reporting;
mod source;
mod translate;
mod verify;
mod words;

pub use address::holds_password;
pub use checkpoint::Checkpoint;
pub use invocation::Invocation;
pub use options::help;
pub use reporting::Reporting;
pub use translate::{Error, Ready};
