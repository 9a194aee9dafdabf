//! The connection to a PostgreSQL server: logging in, cancelling and leaving.

use std::error::Error as _;
use std::fmt::Write;
use std::future::poll_fn;
use std::time::Duration;

use rustls::ClientConfig;
use stepwell_model::Fault;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_postgres::config::SslMode;
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::{Client, Config, Connection, Error, NoTls};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::sql::driver::{Allowance, Halt, LOGIN_TIMEOUT, login_timed_out};
use crate::sql::metered::{Meter, Metered};
use crate::{Encryption, Server};

pub(super) struct Link {
    pub(super) client: Client,
    pub(super) meter: Meter,
    server: Server,
    tls: Option<MakeRustlsConnect>,
    /// Dropping it cuts the connection.
    connection: JoinSet<()>,
}

impl Link {
    pub(super) async fn open(server: &Server, allowance: &Allowance) -> Result<Self, Fault> {
        let (route, endpoint) = (server.route().await?, server.endpoint());
        let mut config = Config::new();
        config.application_name("stepwell").ssl_mode(match route.encryption {
            Encryption::Off => SslMode::Disable,
            Encryption::Preferred => SslMode::Prefer,
            Encryption::Required => SslMode::Require,
        });
        if let Some(login) = route.login() {
            config.user(&login.user).password(login.password());
        } else if let Some(user) = &endpoint.user {
            config.user(user);
        }
        if !endpoint.database().is_empty() {
            config.dbname(endpoint.database());
        }
        let tls = match route.encryption {
            Encryption::Off => None,
            _ => Some(MakeRustlsConnect::new(ClientConfig::clone(&*route.tls.client_config()?))),
        };
        let meter = Meter::new(allowance);
        let stream = meter.watch(route.connect().await?);
        let logging_in = async {
            let (client, connection) = match tls.clone() {
                Some(mut tls) => {
                    let Ok(tls) = MakeTlsConnect::<Metered>::make_tls_connect(&mut tls, &endpoint.host());
                    drive(config.connect_raw(stream, tls).await?, &meter)
                }
                None => drive(config.connect_raw(stream, NoTls).await?, &meter),
            };
            // So that the server ends a query even if this process is killed. Before version 14 it cannot.
            let _ = client.batch_execute("SET client_connection_check_interval = '1s'").await;
            Ok((client, connection))
        };
        let logged_in = timeout(LOGIN_TIMEOUT, logging_in).await.map_err(|_| login_timed_out(server))?;
        let (client, connection) = logged_in.map_err(|error: Error| {
            let cause = fault(&error);
            let cure = if route.login().is_none() { "; a login goes under `credentials` in a proxy" } else { "" };
            Fault { code: cause.code, message: server.failed(format_args!("{cause}{cure}")).to_string() }
        })?;
        Ok(Self { client, meter, server: server.clone(), tls, connection })
    }

    pub(super) async fn command(&self, text: &str) -> Result<(), Fault> {
        self.client.batch_execute(text).await.map_err(|error| fault(&error))
    }

    pub(super) fn halt(&self, error: &Error) -> Halt {
        match error.as_db_error() {
            Some(_) => Halt::Server(fault(error)),
            None => Halt::Client(self.meter.explain(fault(error))),
        }
    }

    /// Returns once the server is idle. A cancellation that arrives before its query is lost, so it is repeated.
    pub(super) async fn interrupt(&self) {
        let mut idle = std::pin::pin!(self.client.check_connection());
        let mut wait = Duration::from_millis(1);
        while timeout(wait, &mut idle).await.is_err() {
            self.meter.reset();
            if let Err(fault) = self.cancel().await {
                tracing::warn!("cannot cancel a query: {fault}");
            }
            wait = Duration::from_millis(100);
        }
    }

    async fn cancel(&self) -> Result<(), Fault> {
        let (token, stream) = (self.client.cancel_token(), self.server.route().await?.connect().await?);
        // The server hangs up once it has passed the request on. Without waiting for that on a second handle,
        // the request could hit the next statement.
        let (stream, mut watched) = two_handles(stream).map_err(|error| Fault::new(error.to_string()))?;
        let sent = match self.tls.clone() {
            Some(mut tls) => {
                let Ok(tls) = MakeTlsConnect::<TcpStream>::make_tls_connect(&mut tls, &self.server.endpoint().host());
                token.cancel_query_raw(stream, tls).await
            }
            None => token.cancel_query_raw(stream, NoTls).await,
        };
        while watched.read(&mut [0; 512]).await.is_ok_and(|length| length > 0) {}
        sent.map_err(|error| fault(&error))
    }

    pub(super) async fn close(self) {
        drop(self.client);
        let _ = timeout(Duration::from_secs(1), self.connection.join_all()).await;
    }
}

fn two_handles(stream: TcpStream) -> std::io::Result<(TcpStream, TcpStream)> {
    let stream = stream.into_std()?;
    Ok((TcpStream::from_std(stream.try_clone()?)?, TcpStream::from_std(stream)?))
}

fn drive<T>((client, mut connection): (Client, Connection<Metered, T>), meter: &Meter) -> (Client, JoinSet<()>)
where
    T: AsyncRead + AsyncWrite + Unpin + Send + 'static,
{
    let meter = meter.clone();
    let driving = async move {
        // Notices are passed over.
        while let Some(Ok(_)) = poll_fn(|context| connection.poll_message(context)).await {
            meter.reset();
        }
    };
    (client, JoinSet::from_iter([driving]))
}

/// The code is the SQLSTATE where that is all digits. The message always shows it.
pub(super) fn fault(error: &Error) -> Fault {
    let Some(error) = error.as_db_error() else {
        return Fault::new(error.source().map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}")));
    };
    let state = error.code().code();
    let mut message = format!("{} (SQLSTATE {state})", error.message());
    for more in error.detail().into_iter().chain(error.hint()) {
        let _ = write!(message, "; {more}");
    }
    Fault { code: state.parse().unwrap_or(Fault::GENERAL), message }
}
