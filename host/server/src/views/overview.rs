//! The last day, of runs and of jobs.

use jiff::Timestamp;
use serde::Serialize;
use stepwell_catalog::Catalog;
use stepwell_history::Dashboard;
use utoipa::ToSchema;

use super::job_runs::{JobRunView, find_job_run};
use crate::operations::Answer;

const MOST_FAILED_JOBS: usize = 10;

#[derive(Serialize, ToSchema)]
pub struct Overview {
    #[serde(flatten)]
    pub runs: Dashboard,
    /// The 10 latest job runs that failed or were interrupted. A job can fail without any run of a package failing.
    pub failed_jobs: Vec<JobRunView>,
}

pub fn overview(catalog: &Catalog) -> Answer<Overview> {
    let runs = stepwell_history::dashboard(catalog, Timestamp::now())?;
    let mut failed_jobs = Vec::new();
    for id in catalog.failed_job_runs(runs.since, MOST_FAILED_JOBS)? {
        failed_jobs.extend(find_job_run(catalog, id)?.map(JobRunView::from));
    }
    Ok(Overview { runs, failed_jobs })
}
