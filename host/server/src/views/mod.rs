//! Jobs, projects, tokens and workers as the API, the pages and the commands show them. These read the catalog and block.

mod job_runs;
mod jobs;
mod overview;
mod packages;
mod projects;
mod stops;
mod tokens;
mod workers;

pub use job_runs::{
    AttemptView, JobRunDetail, JobRunPage, JobRunQuery, JobRunView, NotificationView, TargetCell, TargetGrid,
    TargetRow, job_run, job_runs,
};
pub use jobs::{JobDetail, JobPage, JobQuery, JobView, firings, job, jobs};
pub use overview::{Overview, overview};
pub use packages::{ConnectionView, PackageView, ParameterView, package, stored_package};
pub use projects::{PackageEntry, ProjectDetail, ProjectView, project};
pub use stops::{step_path, stop_refusal};
pub use tokens::{CreatedToken, NewToken, RoleName, TokenView, create_token, tokens};
pub use workers::{WorkerView, workers};

use crate::operations::{Answer, Failure};

const USUAL_PAGE: u32 = 50;
const LARGEST_PAGE: u32 = 1000;

pub(crate) fn page_size(asked: Option<u32>) -> Answer<u32> {
    match asked.unwrap_or(USUAL_PAGE) {
        size @ 1..=LARGEST_PAGE => Ok(size),
        _ => Err(Failure::Invalid(format!("`limit` is from 1 to {LARGEST_PAGE}"))),
    }
}
