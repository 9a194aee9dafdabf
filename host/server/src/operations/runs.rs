//! Reading runs, and the workers that do them.

use stepwell_history::{Durations, Follower, MessageFilter, MessagePage, RunPage, RunQuery, RunView, Totals};

use super::{Answer, App, Caller};
use crate::views::{self, Overview, WorkerView, page_size};

impl App {
    pub async fn runs(&self, caller: &Caller, query: RunQuery) -> Answer<RunPage> {
        page_size(query.limit)?;
        self.read(caller, move |runner| Ok(stepwell_history::runs(runner.catalog()?, &query)?)).await
    }

    pub async fn run(&self, caller: &Caller, run: u64) -> Answer<RunView> {
        self.read(caller, move |runner| Ok(Follower::open(runner.catalog()?, run)?.view())).await
    }

    pub async fn messages(&self, caller: &Caller, run: u64, filter: MessageFilter) -> Answer<MessagePage> {
        page_size(filter.limit)?;
        self.read(caller, move |runner| Ok(stepwell_history::messages(runner.catalog()?, run, &filter)?)).await
    }

    pub async fn dashboard(&self, caller: &Caller) -> Answer<Overview> {
        self.read(caller, |runner| views::overview(runner.catalog()?)).await
    }

    /// Two files may share a package's name. Without `file`, it is that of the latest run.
    pub async fn durations(&self, caller: &Caller, package: &str, file: Option<&str>) -> Answer<Durations> {
        let (package, file) = (package.to_owned(), file.map(str::to_owned));
        self.read(caller, move |runner| Ok(stepwell_history::durations(runner.catalog()?, &package, file.as_deref())?))
            .await
    }

    pub async fn workers(&self, caller: &Caller) -> Answer<Vec<WorkerView>> {
        self.read(caller, |runner| Ok(views::workers(runner.catalog()?)?)).await
    }

    pub async fn totals(&self, caller: &Caller) -> Answer<Totals> {
        self.read(caller, |runner| Ok(stepwell_history::totals(runner.catalog()?)?)).await
    }
}
