//! Workers: real processes that take work from a real PostgreSQL.

mod aftermath;
mod cluster;
mod grants;
mod jobs;
mod losses;
mod outages;
mod remote;
mod taking;
mod thousand;
