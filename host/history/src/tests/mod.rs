//! Seeded random runs, recorded in a real catalog, and read back in each way.

mod messages;
mod random;
mod snapshots;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() }
}
