//! How long one package has taken, run by run.

use jiff::Timestamp;
use serde::Serialize;
use stepwell_catalog::{Catalog, RunSearch, Status};
use utoipa::ToSchema;

use super::list::summaries;
use crate::{Result, RunSummary, words};

const MOST_POINTS: usize = 500;
const MOST_FILES: usize = 50;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Durations {
    pub package: String,
    /// The file that the points are of. Null if no package of this name has run.
    pub file: Option<String>,
    /// Up to 50 files that have run under this name.
    pub files: Vec<String>,
    /// The latest 500 runs that ended, oldest first.
    pub points: Vec<DurationPoint>,
    /// Of the points that succeeded and resumed no other run, as is `p95_ms`.
    pub median_ms: Option<u64>,
    pub p95_ms: Option<u64>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct DurationPoint {
    pub run: u64,
    #[schema(value_type = String, format = DateTime)]
    pub started: Timestamp,
    pub duration_ms: u64,
    #[serde(serialize_with = "words::status")]
    #[schema(schema_with = words::status_schema)]
    pub status: Status,
    /// It resumed another run, and so did only a part of the work.
    pub resumed: bool,
}

/// Two files may share a name. Without `file`, it is that of the latest run.
pub fn durations(catalog: &Catalog, package: &str, file: Option<&str>) -> Result<Durations> {
    let named = RunSearch { package: Some(package), ..RunSearch::default() };
    let file = match file {
        Some(file) => Some(file.to_owned()),
        None => summaries(catalog, &catalog.search_runs(&named, 1, |_| true)?)?.pop().map(|latest| latest.file),
    };
    let (mut points, mut files) = (Vec::new(), Vec::new());
    if let Some(file) = &file {
        let statuses = &[Status::Success, Status::Failure, Status::Stopped];
        let ended = catalog.search_runs(&RunSearch { file: Some(file), statuses, ..named }, MOST_POINTS, |_| true)?;
        points.extend(summaries(catalog, &ended)?.iter().rev().map(point));
        files = catalog.package_files(package, MOST_FILES)?;
    }
    let whole = points.iter().filter(|point| point.status == Status::Success && !point.resumed);
    let mut sorted: Vec<u64> = whole.map(|point| point.duration_ms).collect();
    sorted.sort_unstable();
    let percentile = |percent: usize| sorted.get((sorted.len() * percent).div_ceil(100).saturating_sub(1)).copied();
    Ok(Durations { package: package.into(), file, files, median_ms: percentile(50), p95_ms: percentile(95), points })
}

fn point(run: &RunSummary) -> DurationPoint {
    DurationPoint {
        run: run.run,
        started: run.started,
        duration_ms: (run.seconds().unwrap_or(0.0) * 1e3).round() as u64,
        status: run.status,
        resumed: run.resumed_from.is_some(),
    }
}
