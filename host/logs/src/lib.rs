//! Log providers and dumps. All that reaches them is masked already.

mod dump;
mod entry;
mod files;
mod logs;
mod syslog;
mod table;
mod target;

pub use dump::{DumpRule, Dumper, dumps};
pub use entry::{Entry, Origin, local_time};
pub use logs::Logs;
pub use target::{Logging, Target};
