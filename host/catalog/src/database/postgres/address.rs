//! The catalog's URL. No message repeats it, since it may hold a password.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, PgConnection};
use url::{ParseError, Url};

use super::Driver;
use crate::{CatalogError, Result};

const TO_CONNECT: Duration = Duration::from_secs(5);

/// sqlx would print any other, with its value, and go on without it.
const PARAMETERS: [&str; 12] = [
    "host",
    "hostaddr",
    "port",
    "dbname",
    "user",
    "password",
    "sslmode",
    "sslrootcert",
    "sslcert",
    "sslkey",
    "application_name",
    "options",
];

const SETTINGS: [(&str, &str); 10] = [
    ("search_path", "stepwell"),
    ("synchronous_commit", "on"),
    ("default_transaction_isolation", "read committed"),
    // A process that is paused or cut off soon loses its locks.
    ("idle_in_transaction_session_timeout", "3s"),
    ("tcp_keepalives_idle", "10"),
    ("tcp_keepalives_interval", "5"),
    ("tcp_keepalives_count", "3"),
    ("tcp_user_timeout", "20s"),
    ("client_min_messages", "error"),
    ("jit", "off"),
];

pub(super) struct Address {
    pub(super) options: PgConnectOptions,
    pub(super) name: String,
}

impl Address {
    pub(super) fn parse(url: &str) -> Result<Address> {
        let escape = "in a password, write / ? # & and % as %2F %3F %23 %26 and %25";
        let url = url.trim();
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(CatalogError::Address("it does not start with postgres:// or postgresql://".into()));
        }
        let url = match Url::parse(url) {
            // libpq lets a parameter stand for the host, and the parameter wins over this one.
            Err(ParseError::EmptyHost) if url.contains("?host=") || url.contains("&host=") => {
                Url::parse(&url.replacen("@/", "@localhost/", 1))
            }
            parsed => parsed,
        };
        let url = url.map_err(|cause| CatalogError::Address(format!("{cause}; {escape}")))?;
        if url.path().contains('@') || url.fragment().is_some() {
            return Err(CatalogError::Address(escape.into()));
        }
        if url.query_pairs().any(|(name, _)| !PARAMETERS.contains(&&*name)) {
            return Err(CatalogError::Address(format!("its parameters can only be {}", PARAMETERS.join(", "))));
        }
        let mut options = PgConnectOptions::from_url(&url).map_err(|cause| CatalogError::Address(cause.to_string()))?;
        if options.get_application_name().is_none() {
            options = options.application_name("stepwell");
        }
        let (user, port) = (options.get_username(), options.get_port());
        let host = options.get_socket().map_or(options.get_host().into(), |folder| folder.to_string_lossy());
        let database = options.get_database().unwrap_or(user);
        let name = format!("postgres://{user}@{}:{port}/{database}", host.replace('/', "%2F"));
        Ok(Address { options: options.options(SETTINGS).disable_statement_logging(), name })
    }

    /// On a task of the driver's: signing in yields to the scheduler, which the caller's thread may be keeping busy.
    pub(super) async fn connect(self: &Arc<Self>, driver: Driver) -> sqlx::Result<PgConnection> {
        let address = self.clone();
        driver
            .spawn(async move { within(TO_CONNECT, address.options.connect()).await })
            .await
            .map_err(io::Error::from)?
    }
}

pub(super) async fn within<T>(limit: Duration, work: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    let silent = |_| io::Error::new(io::ErrorKind::TimedOut, format!("no answer in {} s", limit.as_secs()));
    tokio::time::timeout(limit, work).await.map_err(silent)?
}
