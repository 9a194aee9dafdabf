//! Deployed projects, and what their packages ask for.

use axum::Extension;
use axum::extract::{Path, State as Shared};
use maud::{Markup, html};
use stepwell_history::figures::counted;

use super::parts::{card, empty, heading, moment, shortened, table};
use super::shell::Page;
use super::{Server, Visitor, address};
use crate::operations::Answer;
use crate::views::PackageView;

const MOST_VERSIONS: usize = 20;

pub async fn list(Shared(app): Server, Extension(caller): Visitor) -> Answer<Markup> {
    let projects = app.projects(&caller).await?;
    let rows = html! {
        @for project in &projects {
            tr {
                th scope="row" { a href=(address::project(&project.project)) { (project.project) } }
                td { (moment(project.deployed)) }
                td.number { (project.version) }
            }
        }
    };
    let list = match projects.is_empty() {
        true => {
            empty("No projects yet", html! { "Deploy one with " code { "stepwell deploy DIR FOLDER/PROJECT" } "." })
        }
        false => table(&["Project", "Deployed", "#Version"], rows),
    };
    let content = html! {
        (heading("Projects", html! {}))
        (card("projects", counted(projects.len() as u64, "project"), html! {}, list))
    };
    Ok(Page { title: "Projects", section: "Projects", live: None }.served(&caller, content))
}

pub async fn page(
    Shared(app): Server,
    Extension(caller): Visitor,
    Path((folder, name)): Path<(String, String)>,
) -> Answer<Markup> {
    let name = format!("{folder}/{name}");
    let project = app.project(&caller, &name).await?;
    let packages = html! {
        @for entry in &project.packages {
            tr {
                th scope="row" { a href=[address::package(&entry.package)] { (entry.file) } }
                td { code.soft { (entry.package) } }
            }
        }
    };
    let versions = html! {
        @for version in project.versions.iter().take(MOST_VERSIONS) {
            tr {
                th scope="row" { (version.version) @if version.current { " " span.tag { "current" } } }
                td { (moment(version.deployed)) }
            }
        }
    };
    let content = html! {
        (heading(html! { (name) small { "Version " (project.about.version) } }, html! {}))
        div.columns {
            (card("packages", "Packages", html! {}, table(&["File", "Reference"], packages)))
            (card("versions", "Latest versions", html! {}, table(&["Version", "Deployed"], versions)))
        }
    };
    Ok(Page { title: &name, section: "Projects", live: None }.served(&caller, content))
}

pub fn parameters(package: &PackageView) -> Markup {
    let rows = html! {
        @for parameter in &package.parameters {
            tr {
                th scope="row" {
                    (parameter.full_name)
                    @if let Some(description) = &parameter.description { small { (description) } }
                }
                td { (parameter.value_type) }
                td {
                    @if let Some(default) = &parameter.default { code { (shortened(default, 200)) } }
                    @if parameter.required { span.tag { "required" } " " }
                    @if parameter.sensitive { span.tag { "sensitive" } }
                }
            }
        }
    };
    let list = match package.parameters.is_empty() {
        true => empty("It has no parameters", html! {}),
        false => table(&["Name", "Type", "Default"], rows),
    };
    card("parameters", "Parameters", html! {}, list)
}

pub fn connections(package: &PackageView) -> Markup {
    let rows = html! {
        @for connection in &package.connections {
            tr {
                th scope="row" { (connection.name) small { (connection.kind) } }
                td { code { (connection.address) } @if connection.computed { " " span.tag { "expression" } } }
                td.tight {
                    (connection.mode.unwrap_or_default())
                    @if let Some(proxy) = &connection.run_as { " " span.tag { "as " (proxy) } }
                }
            }
        }
    };
    let content = html! {
        @if package.connections.is_empty() {
            (empty("It asks for no connection", html! { "Its tasks can reach no file, database or host." }))
        } @else {
            (table(&["Connection", "Address", "Access"], rows))
        }
        @if !package.proxies.is_empty() { footer { "Its steps name these proxies: " (package.proxies.join(", ")) } }
    };
    card("connections", "What it asks to reach", html! {}, content)
}
