//! The commands for those who write packages.

mod cases;
mod interface;
mod isolation;
mod new;
mod only;
mod stand_ins;
mod watch;

use crate::support::{Test, unindent};

/// `p.yaml`, with its cases in `p.test.yaml`.
fn suite(package: &str, cases: &str) -> Test {
    Test::package(package).file("p.test.yaml", unindent(cases))
}
