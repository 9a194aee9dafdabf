//! The workers of a shared catalog.

use jiff::Timestamp;
use serde::Serialize;
use stepwell_catalog::{Catalog, Result, Worker};
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct WorkerView {
    pub name: String,
    pub machine: String,
    /// `ready`, `draining` or `lost`.
    pub state: &'static str,
    /// The runs and job steps that it has.
    pub running: u32,
    pub capacity: u32,
    pub labels: Vec<String>,
    #[schema(value_type = String, format = DateTime)]
    pub seen: Timestamp,
}

/// By name. There are none on SQLite.
pub fn workers(catalog: &Catalog) -> Result<Vec<WorkerView>> {
    let view = |Worker { name, machine, labels, capacity, running, state, seen }| WorkerView {
        name,
        machine,
        state: state.name(),
        running,
        capacity,
        labels,
        seen,
    };
    Ok(catalog.workers()?.into_iter().map(view).collect())
}
