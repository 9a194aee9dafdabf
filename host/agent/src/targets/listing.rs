//! Finding the databases of a server or a pattern, as they are when the step runs.

use stepwell_access::Scheme;
use stepwell_model::{Diagnostic, Fault};
use stepwell_runner::Rejection;

use super::address::{Address, Reach};
use super::table::Rows;
use crate::run::Again;
use crate::work::{Done, Scene, Station};

const POSTGRES: &str = "SELECT datname::text FROM pg_database \
    WHERE datallowconn AND NOT datistemplate AND datname <> 'postgres' ORDER BY 1";
const SQL_SERVER: &str = "SELECT name FROM sys.databases WHERE database_id > 4 AND state = 0 ORDER BY 1";

pub(crate) async fn list(
    station: &Station,
    address: &Address,
    run_as: Option<&str>,
    scene: &Scene,
) -> Result<Done, Rejection> {
    let databases = station.databases(run_as)?;
    let reach = address.reach(&databases.access, run_as).map_err(|refusal| Diagnostic::new(refusal.to_string()))?;
    let again = if matches!(reach, Reach::Database(_)) { Again::Always } else { Again::IfAsked };
    Ok(match scene.unless_stopped(find(address, reach)).await {
        Some(Ok(found)) => Done::Found(found),
        Some(Err(fault)) => databases.failed((fault, again), None),
        None => Done::Stopped,
    })
}

async fn find(address: &Address, reach: Reach) -> Result<Vec<Address>, Fault> {
    match reach {
        Reach::Folder(folder, most) => {
            let address = address.clone();
            let glob = tokio::task::spawn_blocking(move || {
                let (fixed, rest) = address.pattern().unwrap_or_default();
                let mut files = folder.glob(rest, most)?;
                files.retain(|file| !["-wal", "-shm", "-journal"].iter().any(|ending| file.ends_with(ending)));
                Ok(files
                    .iter()
                    .map(|file| Address::new(format!("sqlite:{fixed}{file}"), address.base.clone()))
                    .collect())
            });
            glob.await.map_err(|error| Fault::new(error.to_string()))?
        }
        Reach::Database(granted) => {
            let is_sql_server = address.endpoint.as_ref().is_some_and(|endpoint| endpoint.scheme == Scheme::Mssql);
            let session = stepwell_access::sql::Session::new(granted.permit, granted.limits.clone());
            let cursor = session.query(if is_sql_server { SQL_SERVER } else { POSTGRES }, Vec::new()).await?;
            let names = Rows::read(cursor, &granted.limits).await?.values;
            Ok(names.iter().map(|name| address.sibling(&name.to_string())).collect())
        }
    }
}
