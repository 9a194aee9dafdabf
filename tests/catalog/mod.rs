//! Deployed projects, environments, stored proxies, the key and backups.

mod environments;
mod projects;
mod secrets;
