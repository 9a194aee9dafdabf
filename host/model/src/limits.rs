//! Every cap on what a task or a package can make the host spend. The operator changes them in a proxy.

use serde::Deserialize;

use crate::units::{Period, Size};

/// Each applies to one attempt of one task, unless it says otherwise.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Ceiling on a step's `fuel`.
    pub fuel: Option<u64>,
    /// Ceiling on a step's `memory`.
    pub memory: Option<Size>,
    /// Ceiling on a task's `timeout`.
    pub timeout: Option<Period>,

    /// Bytes written to folders and SQLite files.
    pub disk: Size,
    /// Files and folders created.
    pub files: u64,
    /// Files and folders open at once.
    pub open_files: u64,
    /// WASI resources of all kinds held at once.
    pub handles: u64,
    /// Entries in one folder listing or file pattern.
    pub listing: u64,
    /// Bytes that one `unzip` writes.
    pub unzipped: Size,

    /// Events recorded. Past it, errors still count and handlers still run.
    pub log: Size,
    /// The text of one event.
    pub message: Size,
    /// One variable's value.
    pub variable: Size,
    /// The arguments of one call to the host.
    pub call: Size,

    pub http_requests: u64,
    /// Bodies sent and received.
    pub http_bytes: Size,
    /// The headers of one request or response.
    pub http_headers: Size,

    pub mail_messages: u64,
    /// One message with its attachments.
    pub mail_size: Size,

    /// One row, statement or list of parameters.
    pub sql_row: Size,
    /// Cursors open at once.
    pub sql_cursors: u64,
    /// What SQLite, or rows set aside, may hold in the host's memory.
    pub sql_memory: Size,

    /// Compiling one component. This and all below come from the run's proxy.
    pub compile_time: Period,
    pub compile_memory: Size,
    /// All the code of a run together.
    pub code: Size,
    /// The folder of compiled code.
    pub cache: Size,
    /// The YAML of a package and all its children, with aliases expanded.
    pub package: Size,
    /// Steps within steps, child packages included.
    pub nesting: usize,

    pub run: RunLimits,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            fuel: None,
            memory: None,
            timeout: None,
            disk: Size::gib(64),
            files: 100_000,
            open_files: 64,
            handles: 1_000,
            listing: 1_000_000,
            unzipped: Size::gib(16),
            log: Size::mib(64),
            message: Size::mib(1),
            variable: Size::mib(64),
            call: Size::mib(128),
            http_requests: 1_000_000,
            http_bytes: Size::gib(64),
            http_headers: Size(64 << 10),
            mail_messages: 1_000,
            mail_size: Size::mib(32),
            sql_row: Size::mib(64),
            sql_cursors: 32,
            sql_memory: Size::mib(512),
            compile_time: Period::seconds(120),
            compile_memory: Size::gib(4),
            code: Size::mib(512),
            cache: Size::gib(2),
            package: Size::mib(16),
            nesting: 40,
            run: RunLimits::default(),
        }
    }
}

/// A run that passes one of these ends and fails, except that `concurrent` holds tasks back and `log` cuts the log.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunLimits {
    pub timeout: Option<Period>,
    pub fuel: Option<u64>,
    /// Steps reached, each attempt and loop pass anew.
    pub steps: u64,
    /// Tasks running at once.
    pub concurrent: usize,
    /// Steps running or waiting for their turn at once.
    pub pending: usize,
    /// The values of all variables together.
    pub variables: Size,
    /// Events recorded for all tasks together.
    pub log: Size,
    /// The starts, ends and variable writes recorded for all steps together.
    pub journal: Size,
}

impl Default for RunLimits {
    fn default() -> Self {
        Self {
            timeout: None,
            fuel: None,
            steps: 10_000_000,
            concurrent: 256,
            pending: 100_000,
            variables: Size::gib(1),
            log: Size::gib(1),
            journal: Size::gib(8),
        }
    }
}
