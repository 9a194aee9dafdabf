//! `stepwell serve`

use stepwell_agent::Server;
use stepwell_model::units::Period;

use super::agent::{stop_at_signals, with_agent};
use super::say;
use crate::arguments::GrantOptions;
use crate::exit::{Exit, Outcome, Problem};
use crate::output::Detail;

#[derive(clap::Args)]
pub struct Serve {
    /// After Ctrl-C or SIGTERM, how long running jobs may go on before they are stopped
    #[arg(long, value_name = "DURATION", default_value = "5s")]
    grace: Period,
    #[command(flatten)]
    grants: GrantOptions,
}

impl Serve {
    pub fn execute(self) -> Outcome {
        with_agent(self.grants.load()?, Detail::Server, async |agent, mut signals| {
            let server = Server::start(agent.clone()).await.map_err(Problem::rejected)?;
            // A server goes on when nobody reads its output.
            let _ = say(&format!("Serving the jobs in {}", crate::folders::home()?.display()));
            server.serve_until(signals.next()).await;
            let _ = say("Shutting down");
            tokio::select! {
                _ = tokio::time::timeout(self.grace.0, agent.jobs_ended()) => {}
                () = signals.next() => {}
            }
            agent.stop_all();
            stop_at_signals(agent.clone(), signals, 2);
            agent.jobs_ended().await;
            Ok(Exit::Success)
        })
    }
}
