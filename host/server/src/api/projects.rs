//! `/api/projects`, and the names that a start may use.

use axum::Json;
use axum::extract::{Path, Query};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Routes, Server, Who};
use crate::operations::Answer;
use crate::views::{PackageView, ProjectDetail, ProjectView};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct Named {
    folder: String,
    project: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct File {
    /// Its path in the project.
    file: String,
}

#[derive(Serialize, ToSchema)]
struct Projects {
    projects: Vec<ProjectView>,
}

#[derive(Serialize, ToSchema)]
struct Environments {
    environments: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Proxies {
    proxies: Vec<String>,
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_projects))
        .routes(routes!(show_project))
        .routes(routes!(show_package))
        .routes(routes!(list_environments))
        .routes(routes!(list_proxies))
}

/// The current version of each project
#[utoipa::path(get, path = "/api/projects", tag = "projects", responses((status = OK, body = Projects)))]
async fn list_projects(app: Server, who: Who) -> Answer<Json<Projects>> {
    Ok(Json(Projects { projects: app.projects(&who).await? }))
}

/// A project with its versions and packages
#[utoipa::path(get, path = "/api/projects/{folder}/{project}", tag = "projects", params(Named),
    responses((status = OK, body = ProjectDetail)))]
async fn show_project(app: Server, who: Who, Path(named): Path<Named>) -> Answer<Json<ProjectDetail>> {
    app.project(&who, &format!("{}/{}", named.folder, named.project)).await.map(Json)
}

/// What a package asks for
#[utoipa::path(get, path = "/api/projects/{folder}/{project}/package", tag = "projects", params(Named, File),
    responses((status = OK, body = PackageView)))]
async fn show_package(
    app: Server,
    who: Who,
    Path(Named { folder, project }): Path<Named>,
    Query(File { file }): Query<File>,
) -> Answer<Json<PackageView>> {
    app.package(&who, &format!("catalog:{folder}/{project}/{file}")).await.map(Json)
}

/// The names of the stored environments
#[utoipa::path(get, path = "/api/environments", tag = "projects", responses((status = OK, body = Environments)))]
async fn list_environments(app: Server, who: Who) -> Answer<Json<Environments>> {
    Ok(Json(Environments { environments: app.environments(&who).await? }))
}

/// The names of the proxies that the caller may use
#[utoipa::path(get, path = "/api/proxies", tag = "projects", responses((status = OK, body = Proxies)))]
async fn list_proxies(who: Who) -> Json<Proxies> {
    Json(Proxies { proxies: who.0.proxies })
}
