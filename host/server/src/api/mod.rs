//! The JSON routes and their OpenAPI description. Each only translates between HTTP and `operations`.

mod events;
mod jobs;
mod json;
mod monitoring;
mod projects;
mod query;
mod runs;
mod tokens;

use std::sync::Arc;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::from_fn_with_state;
use axum::response::IntoResponse;
use axum::{Extension, Router};
pub(crate) use monitoring::{HEALTH, METRICS, Traffic};
use serde::Serialize;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};
use utoipa::{OpenApi, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::operations::{App, Caller};

type Routes = OpenApiRouter<Arc<App>>;
type Server = State<Arc<App>>;
type Who = Extension<Caller>;

#[derive(Serialize, ToSchema)]
#[schema(as = Error)]
pub(crate) struct ErrorBody {
    /// The cause, for people. It may have several lines.
    pub error: String,
}

#[derive(OpenApi)]
#[openapi(
    info(title = "Stepwell", description = "Runs, jobs and projects. Only POST changes anything."),
    components(schemas(ErrorBody)),
    security(("token" = []))
)]
struct Description;

#[derive(Clone)]
struct Described(Arc<utoipa::openapi::OpenApi>);

pub(crate) fn router() -> Router<Arc<App>> {
    let parts =
        [runs::routes(), events::routes(), jobs::routes(), projects::routes(), tokens::routes(), monitoring::routes()];
    let own = Routes::with_openapi(Description::openapi()).routes(routes!(describe));
    let (router, mut description) = parts.into_iter().fold(own, Routes::merge).split_for_parts();
    complete(&mut description);
    let keys = from_fn_with_state(Arc::new(serde_json::to_value(&description).unwrap_or_default()), query::check_keys);
    router.route_layer(keys).layer(Extension(Described(Arc::new(description))))
}

/// Adds what the access layer gives every route.
fn complete(description: &mut utoipa::openapi::OpenApi) {
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    description.components.get_or_insert_default().add_security_scheme("token", bearer);
    let error = ResponseBuilder::new()
        .description(
            "400 malformed, 401 no valid token, 403 not allowed, 404 no such thing, 409 not in its present state, \
             422 the package cannot start, 503 the catalog does not answer or the server is shutting down",
        )
        .content("application/json", Content::new(Some(Ref::from_schema_name("Error"))))
        .build();
    for operation in description.paths.paths.values_mut().flat_map(|path| [&mut path.get, &mut path.post]).flatten() {
        operation.responses.responses.insert("default".into(), error.clone().into());
    }
}

/// This description
#[utoipa::path(get, path = "/api/openapi.json", tag = "server", responses((status = OK, description = "OpenAPI 3.1", body = Object)))]
async fn describe(Extension(Described(description)): Extension<Described>) -> impl IntoResponse {
    ([(CONTENT_TYPE, "application/json")], description.to_pretty_json().unwrap_or_default())
}
