//! Every route with every role, and with none.

use std::collections::BTreeSet;
use std::path::Path;

use super::{PACKAGE, Server, deployed};
use crate::jobs::apply;
use crate::support::{json, repository};

const ROLES: [&str; 4] = ["anyone", "reader", "operator", "administrator"];

/// The method and route, the query or body, the least role, and the status for those who have it.
/// Run 1 and job run 1 have ended, so there is nothing to stop.
const ROUTES: &[(&str, &str, &str, u16)] = &[
    ("GET /healthz", "", "anyone", 200),
    ("GET /metrics", "", "reader", 200),
    ("GET /api/openapi.json", "", "reader", 200),
    ("GET /api/workers", "", "reader", 200),
    ("GET /api/me", "", "reader", 200),
    ("GET /api/dashboard", "", "reader", 200),
    ("GET /api/durations", "?package=p", "reader", 200),
    ("GET /api/runs", "", "reader", 200),
    ("POST /api/runs", r#"{"package": "f/p/p.yaml"}"#, "operator", 201),
    ("GET /api/runs/{id}", "", "reader", 200),
    ("GET /api/runs/{id}/messages", "", "reader", 200),
    ("GET /api/runs/{id}/events", "", "reader", 200),
    ("GET /api/runs/{id}/events/live", "", "reader", 200),
    ("POST /api/runs/{id}/stop", "", "operator", 409),
    ("POST /api/runs/{id}/resume", "", "operator", 201),
    ("GET /api/jobs", "", "reader", 200),
    ("GET /api/jobs/{name}", "", "reader", 200),
    ("POST /api/jobs/{name}/stop", "", "operator", 409),
    ("POST /api/jobs/{name}/start", "", "operator", 201),
    ("POST /api/jobs/{name}/disable", "", "administrator", 204),
    ("POST /api/jobs/{name}/enable", "", "administrator", 204),
    ("GET /api/job-runs", "?job=j", "reader", 200),
    ("GET /api/job-runs/{id}", "", "reader", 200),
    ("GET /api/projects", "", "reader", 200),
    ("GET /api/projects/{folder}/{project}", "", "reader", 200),
    ("GET /api/projects/{folder}/{project}/package", "?file=p.yaml", "reader", 200),
    ("GET /api/environments", "", "reader", 200),
    ("GET /api/proxies", "", "reader", 200),
    ("GET /api/tokens", "", "administrator", 200),
    ("POST /api/tokens", r#"{"name": "j", "role": "reader"}"#, "administrator", 201),
    ("POST /api/tokens/{name}/revoke", "", "administrator", 204),
    ("GET /sign-in", "", "anyone", 200),
    ("POST /sign-in", "token=wrong", "anyone", 401),
    ("POST /sign-out", "", "reader", 303),
    ("GET /", "", "reader", 200),
    ("GET /runs", "", "reader", 200),
    ("GET /runs/last", "", "reader", 303),
    ("GET /runs/{run}", "", "reader", 200),
    ("GET /jobs", "", "reader", 200),
    ("GET /jobs/{job}", "", "reader", 200),
    ("GET /job-runs", "", "reader", 200),
    ("GET /job-runs/{job_run}", "", "reader", 200),
    ("GET /workers", "", "reader", 200),
    ("GET /projects", "", "reader", 200),
    ("GET /projects/{folder}/{project}", "", "reader", 200),
    ("GET /packages/{*package}", "", "reader", 200),
    ("GET /assets/pages.css", "", "reader", 200),
    ("GET /assets/pages.js", "", "reader", 200),
    ("GET /assets/icon.svg", "", "reader", 200),
    ("GET /durations", "?package=p", "reader", 200),
    ("POST /packages/{*package}", "", "operator", 303),
    ("POST /runs/{run}/stop", "", "operator", 409),
    ("GET /runs/{run}/resume", "", "operator", 200),
    ("POST /runs/{run}/resume", "", "operator", 303),
    ("POST /jobs/{job}/stop", "", "operator", 409),
    ("POST /jobs/{job}/start", "", "operator", 303),
    ("POST /jobs/{job}/disable", "", "administrator", 303),
    ("POST /jobs/{job}/enable", "", "administrator", 303),
];

fn served() -> (crate::support::Test, Server) {
    let test = deployed("{variables: {n: 0}, steps: [{name: A, set: '@n = 1 / @n'}]}");
    apply(&test, "job", &format!("{{name: j, steps: [{{name: S, package: '{PACKAGE}'}}]}}")).exits(0);
    test.stepwell(&["job", "start", "j"]).exits(1);
    let server = Server::start(&test, &[]);
    (test, server)
}

fn filled(route: &str) -> String {
    let value = |part| match part {
        "{id}" | "{run}" | "{job_run}" => "1",
        "{name}" | "{job}" => "j",
        "{folder}" => "f",
        "{project}" => "p",
        "{*package}" => "f/p/p.yaml",
        _ => part,
    };
    route.split('/').map(value).collect::<Vec<_>>().join("/")
}

crate::also_on_postgres!(each_route_admits_its_role_and_those_above_and_nobody_else);

#[test]
fn each_route_admits_its_role_and_those_above_and_nobody_else() {
    let (_test, server) = served();
    let callers = ROLES.map(|role| if role == "anyone" { server.stranger() } else { server.caller(role, role, &[]) });
    for (route, extra, least, status) in ROUTES {
        let (method, path) = route.split_once(' ').map(|(method, path)| (method, filled(path))).unwrap();
        let least = ROLES.iter().position(|role| role == least).unwrap();
        for (rank, caller) in callers.iter().enumerate() {
            let reply = match method {
                "GET" => caller.get(&format!("{path}{extra}")),
                _ if path.starts_with("/api/") => {
                    caller.with("content-type", "application/json").send(method, &path, extra)
                }
                _ => caller.post_form(&path, extra),
            };
            let wanted = [401, 403][rank.min(1)];
            assert_eq!(reply.status, if rank >= least { *status } else { wanted }, "{}: {reply:#?}", ROLES[rank]);
            assert_eq!(reply.header("www-authenticate").starts_with("Bearer"), reply.status == 401, "{reply:#?}");
            assert!(reply.header("content-security-policy").contains("default-src 'none'"), "{reply:#?}");
            assert_eq!(reply.header("x-content-type-options"), "nosniff");
            if method == "POST" && route.ends_with("/resume") && reply.status < 400 {
                let newest = &server.administrator.get("/api/runs").json()["runs"][0];
                server.administrator.ended(&format!("/api/runs/{}", newest["run"]));
            }
            if route.ends_with("/start") && reply.status < 400 {
                let newest = &server.administrator.get("/api/job-runs").json()["job_runs"][0];
                server.administrator.ended(&format!("/api/job-runs/{}", newest["job_run"]));
            }
        }
    }
}

/// The first argument of each `.route(` in the sources beneath a folder.
fn routes_in(folder: &Path) -> Vec<String> {
    let in_entry = |path: std::path::PathBuf| match path.is_dir() {
        true => routes_in(&path),
        false => {
            let source = std::fs::read_to_string(&path).unwrap();
            let path = |rest: &str| {
                let defined = source.split_once(&format!("const {}: &str =", rest.split(',').next().unwrap().trim()));
                defined.map_or(rest, |(_, value)| value).split('"').nth(1).unwrap().to_owned()
            };
            source.split(".route(").skip(1).map(path).collect()
        }
    };
    folder.read_dir().unwrap().flat_map(|entry| in_entry(entry.unwrap().path())).collect()
}

#[test]
fn the_table_has_every_route_and_every_page() {
    let (_test, server) = served();
    let description = server.administrator.get("/api/openapi.json").is(200).json();
    let mut wanted = BTreeSet::new();
    for (path, methods) in description["paths"].as_object().unwrap() {
        wanted.extend(methods.as_object().unwrap().keys().map(|method| format!("{} {path}", method.to_uppercase())));
    }
    for page in routes_in(&repository("host/server/src")) {
        let allowed = server.administrator.send("DELETE", &filled(&page), "").is(405).header("allow").to_owned();
        wanted.extend(allowed.split(',').filter(|method| *method != "HEAD").map(|method| format!("{method} {page}")));
    }
    assert_eq!(ROUTES.iter().map(|(route, ..)| route.to_string()).collect::<BTreeSet<_>>(), wanted);
    assert!(wanted.iter().all(|route| route.starts_with("GET ") || route.starts_with("POST ")));

    let text = description.to_string();
    for name in text.split("#/components/schemas/").skip(1).map(|rest| rest.split('"').next().unwrap()) {
        assert!(description["components"]["schemas"][name].is_object(), "the description lacks the schema {name}");
    }
}

#[test]
fn an_unknown_path_tells_a_stranger_nothing() {
    let (_test, server) = served();
    server.stranger().get("/api/nothing").fails(401, "needs a token");
    server.stranger().post("/api/runs/1", json!({})).fails(401, "needs a token");
    server.stranger().get("/nothing").is(401).mentions("action=\"/sign-in\"");
    server.administrator.get("/api/nothing").fails(404, "nothing at this address");
    server.administrator.get("/api/runs/1/stop").fails(405, "method not allowed");
    assert!(server.administrator.get("/nothing").is(404).header("content-type").starts_with("text/html"));
}
