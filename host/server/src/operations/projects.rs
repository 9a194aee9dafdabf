//! Deployed projects, and the names that a start may use.

use stepwell_catalog::Kind;

use super::{Answer, App, Caller};
use crate::views::{self, PackageView, ProjectDetail, ProjectView};

impl App {
    /// The current version of each.
    pub async fn projects(&self, caller: &Caller) -> Answer<Vec<ProjectView>> {
        self.read(caller, |runner| Ok(runner.catalog()?.projects()?.into_iter().map(Into::into).collect())).await
    }

    /// `name` is `FOLDER/PROJECT`.
    pub async fn project(&self, caller: &Caller, name: &str) -> Answer<ProjectDetail> {
        let name = name.to_owned();
        self.read(caller, move |runner| Ok(views::project(runner.catalog()?, &name)?)).await
    }

    /// What a deployed package asks for. `reference` is `FOLDER/PROJECT/FILE`, with or without `catalog:`.
    pub async fn package(&self, caller: &Caller, reference: &str) -> Answer<PackageView> {
        let reference = reference.to_owned();
        self.read(caller, move |runner| Ok(views::package(runner, &reference)?)).await
    }

    /// Only their names: their values never leave the server.
    pub async fn environments(&self, caller: &Caller) -> Answer<Vec<String>> {
        let stored = self.read(caller, |runner| Ok(runner.catalog()?.definitions(Kind::Environment)?)).await?;
        Ok(stored.into_iter().map(|revision| revision.name).collect())
    }
}
