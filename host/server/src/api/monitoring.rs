//! `/healthz`, `/metrics` and `/api/workers`

use std::time::Duration;

use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use serde::Serialize;
use stepwell_catalog::{Status, WorkerState};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Routes, Server, Who};
use crate::operations::{Answer, Failure};
use crate::views::WorkerView;

pub(crate) const HEALTH: &str = "/healthz";
pub(crate) const METRICS: &str = "/metrics";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels<const COUNT: usize> = [(&'static str, String); COUNT];

/// This server's requests. Labels are routes, never paths, so no caller can make them grow.
#[derive(Clone)]
pub(crate) struct Traffic {
    requests: Family<Labels<2>, Counter>,
    seconds: Family<Labels<1>, Histogram>,
}

#[derive(Serialize, ToSchema)]
struct Health {
    /// Always `ok`.
    status: &'static str,
}

#[derive(Serialize, ToSchema)]
struct Workers {
    workers: Vec<WorkerView>,
}

impl Default for Traffic {
    fn default() -> Self {
        let seconds = Family::<_, _>::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 7)));
        Self { requests: Family::default(), seconds }
    }
}

impl Traffic {
    pub fn record(&self, route: Option<&str>, status: StatusCode, took: Duration) {
        let route = ("route", route.unwrap_or("unknown").to_owned());
        self.requests.get_or_create(&[route.clone(), ("status", status.as_str().to_owned())]).inc();
        self.seconds.get_or_create(&[route]).observe(took.as_secs_f64());
    }
}

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(check_health)).routes(routes!(show_metrics)).routes(routes!(list_workers))
}

/// Whether the server and its catalog answer
#[utoipa::path(get, path = HEALTH, tag = "server", security(()), responses((status = OK, body = Health)))]
async fn check_health(app: Server) -> Answer<Json<Health>> {
    app.check_health().await?;
    Ok(Json(Health { status: "ok" }))
}

/// The workers of a shared catalog
#[utoipa::path(get, path = "/api/workers", tag = "server", responses((status = OK, body = Workers)))]
async fn list_workers(app: Server, who: Who) -> Answer<Json<Workers>> {
    Ok(Json(Workers { workers: app.workers(&who).await? }))
}

/// Figures for Prometheus
#[utoipa::path(get, path = METRICS, tag = "server",
    responses((status = OK, description = "OpenMetrics", body = String, content_type = "application/openmetrics-text")))]
async fn show_metrics(app: Server, who: Who, Extension(traffic): Extension<Traffic>) -> Answer<impl IntoResponse> {
    let (totals, (enabled, disabled)) = (app.totals(&who).await?, app.count_jobs(&who).await?);
    let mut registry = Registry::with_prefix("stepwell");
    let runs = Status::ALL.map(|status| (status.name(), totals.counts.of(status)));
    registry.register("runs", "The runs that the catalog holds", gauges("status", runs));
    registry.register("runs_started", "The runs ever started", ConstCounter::new(totals.last_run));
    registry.register("jobs", "The stored jobs", gauges("enabled", [("true", enabled), ("false", disabled)]));
    let failures = ConstGauge::new(app.count_job_failures(&who).await? as i64);
    registry.register("job_failures_last_day", "The job runs that failed or were interrupted in 24 hours", failures);
    let workers = app.workers(&who).await?;
    let count = |state| (state, workers.iter().filter(|worker| worker.state == state).count() as u64);
    let states = [WorkerState::Ready, WorkerState::Draining, WorkerState::Lost].map(WorkerState::name);
    registry.register("workers", "The workers of a shared catalog", gauges("state", states.map(count)));
    registry.register("http_requests", "The requests that this server answered", traffic.requests);
    registry.register("http_request_seconds", "The time until an answer began", traffic.seconds);
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry).map_err(|e| Failure::Internal(e.to_string()))?;
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], text))
}

fn gauges(label: &'static str, values: impl IntoIterator<Item = (&'static str, u64)>) -> Family<Labels<1>, Gauge> {
    let family = Family::<_, Gauge>::default();
    for (name, value) in values {
        family.get_or_create(&[(label, name.to_owned())]).set(value.cast_signed());
    }
    family
}
