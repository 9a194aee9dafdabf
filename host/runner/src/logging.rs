//! Opening a run's log providers. A table is reached like any connection, so it needs a grant.

use stepwell_access::{DatabasePermit, Permit};
use stepwell_logs::Logs;
use stepwell_model::{ConnectionKind, ConnectionRequest, Diagnostic};

use crate::prepare::{Loaded, explain};

pub(crate) async fn open(loaded: &Loaded) -> Result<Logs, Diagnostic> {
    Logs::open(&loaded.logging.targets, &loaded.limits, |database| permit(loaded, database)).await
}

/// `database` is an address, or the name of one of the package's connections.
fn permit(Loaded { plan, inputs, access, .. }: &Loaded, database: &str) -> Result<DatabasePermit, Diagnostic> {
    let request = match plan.package.connection_named(database) {
        Some(id) => inputs.request(plan, plan.package.connection(id)).ok_or_else(|| {
            Diagnostic::new(format!("cannot log to `{database}`, since an expression gives its address"))
        })?,
        None => ConnectionRequest {
            name: "sysssislog".into(),
            kind: ConnectionKind::Database,
            address: database.to_owned(),
            write: true,
            base: std::env::current_dir().unwrap_or_default(),
        },
    };
    let permit = access.proxy(None).and_then(|own| own.permit(&ConnectionRequest { write: true, ..request }));
    match permit.map_err(|refusal| explain(refusal, Diagnostic::new))? {
        Permit::Database(permit) => Ok(permit),
        _ => Err(Diagnostic::new(format!("cannot log to `{database}`, which is not a database"))),
    }
}
