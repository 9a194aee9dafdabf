//! Deployed projects, environments, stored proxies, the key, backups, and the catalog on PostgreSQL.

mod copying;
mod environments;
mod projects;
mod secrets;
mod shared;
