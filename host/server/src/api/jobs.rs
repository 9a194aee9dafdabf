//! `/api/jobs` and `/api/job-runs`

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::response::IntoResponse;
use utoipa_axum::routes;

use super::json::Body;
use super::{Routes, Server, Who};
use crate::operations::{Answer, StartJob};
use crate::views::{JobDetail, JobPage, JobQuery, JobRunDetail, JobRunPage, JobRunQuery, JobRunView};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_jobs))
        .routes(routes!(show_job))
        .routes(routes!(start_job))
        .routes(routes!(stop_job))
        .routes(routes!(enable_job))
        .routes(routes!(disable_job))
        .routes(routes!(list_job_runs))
        .routes(routes!(show_job_run))
}

/// Stored jobs, by name
#[utoipa::path(get, path = "/api/jobs", tag = "jobs", params(JobQuery), responses((status = OK, body = JobPage)))]
async fn list_jobs(app: Server, who: Who, Query(query): Query<JobQuery>) -> Answer<Json<JobPage>> {
    app.jobs(&who, query).await.map(Json)
}

/// A job with its steps and next firings
#[utoipa::path(get, path = "/api/jobs/{name}", tag = "jobs", params(("name" = String, Path)),
    responses((status = OK, body = JobDetail)))]
async fn show_job(app: Server, who: Who, Path(name): Path<String>) -> Answer<Json<JobDetail>> {
    app.job(&who, &name).await.map(Json)
}

/// Run a job now, enabled or not, with the proxies that are bound to it (operator)
#[utoipa::path(post, path = "/api/jobs/{name}/start", tag = "jobs", params(("name" = String, Path)),
    request_body = Option<StartJob>, responses((status = CREATED, body = JobRunView)))]
async fn start_job(
    app: Server,
    who: Who,
    Path(name): Path<String>,
    Body(start): Body<StartJob>,
) -> Answer<impl IntoResponse> {
    let run = app.start_job(&who, &name, start).await?;
    Ok((StatusCode::CREATED, [(LOCATION, format!("/api/job-runs/{}", run.job_run))], Json(run)))
}

/// Stop a job, in whichever process it runs (operator)
#[utoipa::path(post, path = "/api/jobs/{name}/stop", tag = "jobs", params(("name" = String, Path)),
    responses((status = NO_CONTENT, description = "It is stopping")))]
async fn stop_job(app: Server, who: Who, Path(name): Path<String>) -> Answer<StatusCode> {
    app.stop_job(&who, &name).await.map(|()| StatusCode::NO_CONTENT)
}

/// Let a job's schedules fire (administrator)
#[utoipa::path(post, path = "/api/jobs/{name}/enable", tag = "jobs", params(("name" = String, Path)),
    responses((status = NO_CONTENT, description = "It is enabled")))]
async fn enable_job(app: Server, who: Who, Path(name): Path<String>) -> Answer<StatusCode> {
    app.enable_job(&who, &name, true).await.map(|()| StatusCode::NO_CONTENT)
}

/// Keep a job's schedules from firing (administrator)
#[utoipa::path(post, path = "/api/jobs/{name}/disable", tag = "jobs", params(("name" = String, Path)),
    responses((status = NO_CONTENT, description = "It is disabled")))]
async fn disable_job(app: Server, who: Who, Path(name): Path<String>) -> Answer<StatusCode> {
    app.enable_job(&who, &name, false).await.map(|()| StatusCode::NO_CONTENT)
}

/// The history of one job or of all, newest first
#[utoipa::path(get, path = "/api/job-runs", tag = "jobs", params(JobRunQuery),
    responses((status = OK, body = JobRunPage)))]
async fn list_job_runs(app: Server, who: Who, Query(query): Query<JobRunQuery>) -> Answer<Json<JobRunPage>> {
    app.job_runs(&who, query).await.map(Json)
}

/// A job's run with its attempts, targets and notifications
#[utoipa::path(get, path = "/api/job-runs/{id}", tag = "jobs", params(("id" = u64, Path)),
    responses((status = OK, body = JobRunDetail)))]
async fn show_job_run(app: Server, who: Who, Path(id): Path<u64>) -> Answer<Json<JobRunDetail>> {
    app.job_run(&who, id).await.map(Json)
}
