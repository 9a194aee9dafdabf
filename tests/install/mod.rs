//! Installing Stepwell: from the release archive, from Git, and into a shell.

mod archive;
mod from_git;
mod shells;
mod units;
mod user;
