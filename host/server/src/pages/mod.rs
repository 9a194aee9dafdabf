//! The pages for people: HTML from the views that the API gives as JSON.

mod address;
mod again;
mod assets;
mod chart;
mod dashboard;
mod durations;
mod graph;
mod job_runs;
mod jobs;
mod launch;
mod launch_form;
mod notices;
mod parts;
mod projects;
mod run;
mod runs;
mod shell;
mod state;
mod workers;

use std::sync::Arc;

use axum::routing::{get, post};
use axum::{Extension, Router, extract};
pub(crate) use notices::{failure, sign_in};
pub use run::export_run;

use crate::operations::{App, Caller};

type Server = extract::State<Arc<App>>;
/// The access layer leaves it in each request. It also turns a `Failure` into the page [`failure`].
type Visitor = Extension<Caller>;

pub(crate) fn router() -> Router<Arc<App>> {
    Router::new()
        .route("/", get(dashboard::page))
        .route("/runs", get(runs::page))
        .route("/runs/last", get(runs::last))
        .route("/runs/{run}", get(run::page))
        .route("/runs/{run}/stop", post(run::stop))
        .route("/runs/{run}/resume", get(launch::resume_form).post(launch::resume))
        .route("/durations", get(durations::page))
        .route("/jobs", get(jobs::list))
        .route("/jobs/{job}", get(jobs::page))
        .route("/jobs/{job}/start", post(jobs::start))
        .route("/jobs/{job}/stop", post(jobs::stop))
        .route("/jobs/{job}/enable", post(jobs::enable::<true>))
        .route("/jobs/{job}/disable", post(jobs::enable::<false>))
        .route("/job-runs", get(job_runs::list))
        .route("/job-runs/{job_run}", get(job_runs::page))
        .route("/projects", get(projects::list))
        .route("/projects/{folder}/{project}", get(projects::page))
        .route("/packages/{*package}", get(launch::start_form).post(launch::start))
        .route("/workers", get(workers::page))
        .merge(assets::router())
}
