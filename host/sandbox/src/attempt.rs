//! All that one run of a program is given.

use std::sync::Arc;

use stepwell_access::Connections;
use stepwell_model::{Limits, TaskContext};

use crate::interpreter::Script;

pub struct Attempt {
    pub context: Arc<dyn TaskContext>,
    /// What the guest sees as its own name, before `args`.
    pub name: String,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub fuel: Option<u64>,
    /// Bytes, over all memories and tables of the instance.
    pub memory: u64,
    pub limits: Arc<Limits>,
    pub connections: Connections,
    pub sessions: stepwell_access::sql::Sessions,
    pub script: Option<Script>,
}
