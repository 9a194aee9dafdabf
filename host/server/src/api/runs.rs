//! `/api/runs`, and the reports over many runs.

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::response::IntoResponse;
use serde::Deserialize;
use stepwell_history::{Durations, MessageFilter, MessagePage, RunPage, RunQuery, RunView};
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::json::Body;
use super::{Routes, Server, Who};
use crate::operations::{Answer, ResumeRun, StartRun, StartedRun, StopRun};
use crate::views::Overview;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct DurationQuery {
    /// The package's name.
    package: String,
    /// Which of the files of that name. Without it, that of the latest run.
    file: Option<String>,
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_runs, start_run))
        .routes(routes!(show_run))
        .routes(routes!(list_messages))
        .routes(routes!(stop_run))
        .routes(routes!(resume_run))
        .routes(routes!(show_dashboard))
        .routes(routes!(show_durations))
}

/// Runs, newest first
#[utoipa::path(get, path = "/api/runs", tag = "runs", params(RunQuery), responses((status = OK, body = RunPage)))]
async fn list_runs(app: Server, who: Who, Query(query): Query<RunQuery>) -> Answer<Json<RunPage>> {
    app.runs(&who, query).await.map(Json)
}

/// Start a deployed package (operator)
#[utoipa::path(post, path = "/api/runs", tag = "runs", request_body = StartRun,
    responses((status = CREATED, body = StartedRun)))]
async fn start_run(app: Server, who: Who, Body(start): Body<StartRun>) -> Answer<impl IntoResponse> {
    app.start_run(&who, start).await.map(created)
}

/// A run with its steps and variables
#[utoipa::path(get, path = "/api/runs/{id}", tag = "runs", params(("id" = u64, Path)),
    responses((status = OK, body = RunView)))]
async fn show_run(app: Server, who: Who, Path(id): Path<u64>) -> Answer<Json<RunView>> {
    app.run(&who, id).await.map(Json)
}

/// Search a run's messages
#[utoipa::path(get, path = "/api/runs/{id}/messages", tag = "runs", params(("id" = u64, Path), MessageFilter),
    responses((status = OK, body = MessagePage)))]
async fn list_messages(
    app: Server,
    who: Who,
    Path(id): Path<u64>,
    Query(filter): Query<MessageFilter>,
) -> Answer<Json<MessagePage>> {
    app.messages(&who, id, filter).await.map(Json)
}

/// Stop a run, or one of its steps (operator)
#[utoipa::path(post, path = "/api/runs/{id}/stop", tag = "runs", params(("id" = u64, Path)),
    request_body = Option<StopRun>, responses((status = NO_CONTENT, description = "It is stopping")))]
async fn stop_run(app: Server, who: Who, Path(id): Path<u64>, Body(stop): Body<StopRun>) -> Answer<StatusCode> {
    app.stop_run(&who, id, stop).await.map(|()| StatusCode::NO_CONTENT)
}

/// Continue a run of a deployed package, as a new run (operator)
#[utoipa::path(post, path = "/api/runs/{id}/resume", tag = "runs", params(("id" = u64, Path)),
    request_body = Option<ResumeRun>, responses((status = CREATED, body = StartedRun)))]
async fn resume_run(
    app: Server,
    who: Who,
    Path(id): Path<u64>,
    Body(resume): Body<ResumeRun>,
) -> Answer<impl IntoResponse> {
    app.resume_run(&who, id, resume).await.map(created)
}

/// The last 24 hours
#[utoipa::path(get, path = "/api/dashboard", tag = "runs", responses((status = OK, body = Overview)))]
async fn show_dashboard(app: Server, who: Who) -> Answer<Json<Overview>> {
    app.dashboard(&who).await.map(Json)
}

/// How long a package has taken, run by run
#[utoipa::path(get, path = "/api/durations", tag = "runs", params(DurationQuery),
    responses((status = OK, body = Durations)))]
async fn show_durations(app: Server, who: Who, Query(query): Query<DurationQuery>) -> Answer<Json<Durations>> {
    app.durations(&who, &query.package, query.file.as_deref()).await.map(Json)
}

fn created(started: StartedRun) -> impl IntoResponse {
    (StatusCode::CREATED, [(LOCATION, format!("/api/runs/{}", started.run))], Json(started))
}
