//! The processes that run jobs. What one leaves open when it dies is known by its number.

use crate::liveness::{Alive, Liveness};
use crate::rows::{Queries, number};
use crate::{Catalog, Result};

/// The process counts as alive until this is dropped.
pub struct Presence {
    pub(super) id: i64,
    /// Whether it serves, and no other did when it came.
    pub is_first_server: bool,
    _alive: Alive,
}

impl Catalog {
    pub fn join(&self, serves: bool) -> Result<Presence> {
        let agents = self.agents()?;
        self.database.transaction(|connection| {
            let mut is_first_server = serves;
            let known = connection
                .all("SELECT id, serves FROM agent", [], |row| Ok((number(row, 0)?, row.get::<_, bool>(1)?)))?;
            for (id, serves) in known {
                if agents.is_there(id) {
                    is_first_server &= !serves;
                } else {
                    connection.change("DELETE FROM agent WHERE id = ?1", [id.cast_signed()])?;
                    agents.0.forget(id);
                }
            }
            let id = connection.number("INSERT INTO agent (serves) VALUES (?1) RETURNING id", [serves])?;
            Ok(agents.0.hold(id).map(|_alive| Presence { id: id.cast_signed(), is_first_server, _alive }))
        })?
    }

    pub fn has_server(&self) -> Result<bool> {
        let query = "SELECT id FROM agent WHERE serves";
        let (agents, servers) = (self.agents()?, self.database.with(|c| c.all(query, [], |row| number(row, 0)))?);
        Ok(servers.into_iter().any(|id| agents.is_there(id)))
    }

    pub(super) fn agents(&self) -> Result<&Agents> {
        match self.agents.get() {
            Some(agents) => Ok(agents),
            None => Liveness::new(self.home.join("agents")).map(|new| self.agents.get_or_init(|| Agents(new))),
        }
    }
}

pub(crate) struct Agents(Liveness);

impl Agents {
    /// In doubt it is, since taking a live process for dead would let a job overlap itself.
    pub(super) fn is_there(&self, id: u64) -> bool {
        self.0.is_alive(id).unwrap_or(true)
    }
}
