//! Python tasks: one CPython component, made on first use, and for each script the bytecode of its modules.

mod builder;
mod compiler;
mod error;
mod files;
mod installation;
mod modules;
mod script;
mod sources;
mod store;

pub use error::SetupError;
pub use files::ReadFile;
pub use installation::Installation;
pub use script::Scripts;
