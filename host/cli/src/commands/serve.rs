//! `stepwell serve`

use std::path::PathBuf;

use jiff::Timestamp;
use stepwell_agent::Server;
use stepwell_model::Diagnostic;
use stepwell_model::units::Period;
use stepwell_server::operations::App;
use stepwell_server::{Address, ListenError, Listener, Origin, Settings, TlsFiles};

use super::agent::{stop_at_signals, with_agent};
use super::say;
use crate::arguments::GrantOptions;
use crate::exit::{self, Exit, Outcome, Problem};
use crate::output::Detail;
use crate::output::text::one_line;

#[derive(clap::Args)]
pub struct Serve {
    /// After Ctrl-C or SIGTERM, how long running jobs and runs may go on before they are stopped
    #[arg(long, value_name = "DURATION", default_value = "5s")]
    grace: Period,
    /// Only fire the schedules: open no port
    #[arg(long, conflicts_with = "Web")]
    no_listen: bool,
    #[command(flatten)]
    web: Web,
    #[command(flatten)]
    grants: GrantOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Pages and API")]
struct Web {
    /// HOST:PORT, or :PORT or PORT for loopback; 0 is any free port [default: 127.0.0.1:7837, or a free port]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<Address>,
    /// Serve HTTPS with this certificate and its chain, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// A proxy in front provides TLS, so plain HTTP may go beyond loopback
    #[arg(long)]
    behind_proxy: bool,
    /// An address by which callers reach the server, such as https://stepwell.example.com
    #[arg(long, value_name = "URL")]
    origin: Vec<Origin>,
}

impl Serve {
    pub fn execute(self) -> Outcome {
        // Nothing fires before it is known that the server can start.
        let listener = if self.no_listen { None } else { Some(self.web.bind()?) };
        with_agent(self.grants.load()?, Detail::Server, async |agent, mut signals| {
            let server = Server::start(agent.clone()).await.map_err(Problem::rejected)?;
            // A server goes on when nobody reads its output.
            let app = App::new(agent.clone(), |deed| _ = say(&format!("{:.3} {}", Timestamp::now(), one_line(deed))));
            let mut greeting = vec![format!("Serving the jobs in {}", agent.runner().catalog()?.place())];
            if let Some(listener) = listener {
                greeting.push(format!("Listening on {}", listener.url()));
                if let Some(token) = agent.runner().catalog()?.create_first_token()? {
                    greeting.push(format!("Sign in as an administrator at {}", listener.sign_in_link(&token)));
                    greeting.push("That link is shown only this once; `stepwell token create` makes others.".into());
                }
                let serving = listener.serve(app.clone());
                tokio::spawn(async {
                    if let Err(error) = serving.await {
                        exit::report(&[Diagnostic::new(format!("the pages and the API have ended: {error}"))]);
                    }
                });
            }
            let _ = say(&greeting.join("\n"));
            server.serve_until(signals.next()).await;
            app.close();
            let _ = say("Shutting down");
            tokio::select! {
                _ = tokio::time::timeout(self.grace.0, app.drained()) => {}
                () = signals.next() => {}
            }
            app.stop_all();
            let stopping = app.clone();
            stop_at_signals(move || stopping.stop_all(), signals, 2);
            app.drained().await;
            Ok(Exit::Success)
        })
    }
}

impl Web {
    fn bind(self) -> Result<Listener, Problem> {
        let Web { listen, tls_cert, tls_key, behind_proxy, origin } = self;
        let tls = tls_cert.zip(tls_key).map(|(certificates, key)| TlsFiles { certificates, key });
        let settings = Settings { address: listen.unwrap_or_default(), tls, behind_proxy, origins: origin };
        Listener::bind(settings).map_err(|error| match error {
            ListenError::Unprotected(_) => {
                let hint = "give --tls-cert and --tls-key, or --behind-proxy if a proxy in front provides TLS";
                Problem::new(Exit::Usage, Diagnostic::new(error.to_string()).hint(hint))
            }
            ListenError::PlainOrigin(_) => Problem::new(Exit::Usage, Diagnostic::new(error.to_string())),
            other => other.into(),
        })
    }
}
