//! Logging in to SQL Server.

use stepwell_model::Fault;
use tiberius::error::Error;
use tiberius::{AuthMethod, Config, EncryptionLevel};
use tokio_util::compat::{Compat, TokioAsyncWriteCompatExt};

use crate::sql::driver::{LOGIN_TIMEOUT, login_timed_out};
use crate::sql::metered::{Meter, Metered};
use crate::{Encryption, Route, Server};

pub(super) type Client = tiberius::Client<Compat<Metered>>;

pub(super) async fn open(server: &Server, meter: &Meter) -> Result<Client, Fault> {
    let route = server.route().await?;
    let mut config = configure(server, &route)?;
    let mut attempt = log_in(config.clone(), server, &route, meter).await?;
    // Tiberius has no level that means "if the server offers it".
    if route.encryption == Encryption::Preferred && attempt.as_ref().is_err_and(declines_tls) {
        config.encryption(EncryptionLevel::NotSupported);
        attempt = log_in(config, server, &route, meter).await?;
    }
    attempt.map_err(|error| {
        let cause = fault(&error);
        Fault { code: cause.code, message: server.failed(&cause).to_string() }
    })
}

fn configure(server: &Server, route: &Route<'_>) -> Result<Config, Fault> {
    let endpoint = server.endpoint();
    let login =
        route.login().ok_or_else(|| server.failed("SQL Server needs a login, under `credentials` in a proxy"))?;
    let mut config = Config::new();
    config.host(endpoint.host());
    config.port(endpoint.port);
    config.application_name("stepwell");
    config.authentication(AuthMethod::sql_server(&login.user, login.password()));
    // A step's own timeout governs its statements.
    config.command_timeout(None);
    config.handshake_timeout(None);
    if !endpoint.database().is_empty() {
        config.database(endpoint.database());
    }
    config.encryption(match route.encryption {
        Encryption::Off => EncryptionLevel::NotSupported,
        Encryption::Preferred | Encryption::Required => EncryptionLevel::Required,
    });
    if !route.tls.verifies() {
        config.trust_cert();
    } else if let Some(file) = route.tls.ca_file() {
        config.trust_cert_ca(file.display());
    }
    Ok(config)
}

async fn log_in(
    config: Config,
    server: &Server,
    route: &Route<'_>,
    meter: &Meter,
) -> Result<Result<Client, Error>, Fault> {
    let stream = meter.watch(route.connect().await?).compat_write();
    tokio::time::timeout(LOGIN_TIMEOUT, Client::connect(config, stream)).await.map_err(|_| login_timed_out(server))
}

fn declines_tls(error: &Error) -> bool {
    matches!(error, Error::Protocol(text) if text.contains("does not allow the requested encryption"))
}

pub(super) fn fault(error: &Error) -> Fault {
    match error {
        Error::Server(error) => Fault {
            code: error.code().cast_signed(),
            message: format!("{} (error {}, line {})", error.message(), error.code(), error.line()),
        },
        // That address was never granted.
        Error::Routing { host, port } => {
            Fault::new(format!("the server redirects to {host}:{port}; name that address in the connection"))
        }
        // Tiberius goes on to advise the programmer.
        Error::Tls(text) if let Some((cause, _)) = text.split_once(". To connect anyway") => {
            Fault::new(format!("{cause}; a proxy names the certificate to trust under `tls`, as `ca`"))
        }
        other => Fault::new(other.to_string()),
    }
}
