//! The processes that run jobs. What one leaves open when it dies is known by its number.

use std::sync::atomic::AtomicI64;

use crate::database::postgres::Terms;
use crate::database::{Connection, Fault, Read, params};
use crate::liveness::{Alive, Liveness};
use crate::rows::number;
use crate::{Catalog, CatalogError, Result};

/// The process counts as alive until this is dropped.
pub struct Presence {
    pub(crate) id: i64,
    /// Whether it serves, and no other did when it came.
    pub is_first_server: bool,
    /// The lease under which it last knew that its job runs were its own.
    pub(super) lease: AtomicI64,
    catalog: Catalog,
    _alive: Option<Alive>,
}

impl Catalog {
    pub fn join(&self, serves: bool) -> Result<Presence> {
        let (agents, lease) = (self.agents()?, self.lease()?.map(|lease| lease.id));
        let (id, is_first_server, _alive) = self.database.transaction(|connection| {
            let mut is_first_server = serves;
            let known =
                connection.all("SELECT id, serves FROM agent", [], |row| Ok((number(row, 0)?, row.get::<bool>(1)?)))?;
            for (id, serves) in known {
                if agents.is_there(connection, id)? {
                    is_first_server &= !serves;
                } else {
                    connection.change(LEAVE, [id])?;
                    agents.0.forget(id);
                }
            }
            let insert = "INSERT INTO agent (serves, lease) VALUES (?1, ?2) RETURNING id";
            let id = connection.number(insert, params![serves, lease])?;
            Ok((id.cast_signed(), is_first_server, agents.0.hold(id)?))
        })?;
        if let Some(leases) = &self.leases {
            leases.agents.lock().insert(id, serves);
        }
        Ok(Presence { id, is_first_server, lease: lease.unwrap_or(0).into(), catalog: self.clone(), _alive })
    }

    pub fn has_server(&self) -> Result<bool> {
        let agents = self.agents()?;
        self.database.with(|connection| {
            let servers = connection.all("SELECT id FROM agent WHERE serves", [], |row| number(row, 0))?;
            servers.into_iter().try_fold(false, |found, id| Ok(found || agents.is_there(connection, id)?))
        })
    }

    pub(crate) fn agents(&self) -> Result<&Agents> {
        if let Some(agents) = self.agents.get() {
            return Ok(agents);
        }
        let new = Liveness::new(&self.database, self.location.home.join("agents"), "agent", "true")?;
        Ok(self.agents.get_or_init(|| Agents(new)))
    }
}

const LEAVE: &str = "DELETE FROM agent WHERE id = ?1";

impl Drop for Presence {
    fn drop(&mut self) {
        if let Some(leases) = &self.catalog.leases {
            leases.agents.lock().remove(&self.id);
            let _ = self.catalog.database.with_terms(Terms::BRIEF, |connection| connection.change(LEAVE, [self.id]));
        }
    }
}

pub(crate) struct Agents(Liveness);

impl Agents {
    pub(crate) fn is_there(&self, connection: &Connection, id: u64) -> Read<bool> {
        match self.0.is_alive(connection, id) {
            // In doubt it is, since taking a live process for dead would let a job overlap itself.
            Err(Fault::Catalog(CatalogError::File { .. })) => Ok(true),
            known => known,
        }
    }
}
