//! Where state and compiled code are kept.

use std::path::{self, PathBuf};

use anyhow::Context;
use etcetera::BaseStrategy;
use etcetera::base_strategy::choose_native_strategy;

pub fn home() -> anyhow::Result<PathBuf> {
    folder("STEPWELL_HOME", || Ok(choose_native_strategy()?.data_dir()))
}

pub fn cache() -> anyhow::Result<PathBuf> {
    folder("STEPWELL_CACHE", || Ok(choose_native_strategy()?.cache_dir()))
}

fn folder(variable: &str, usual: impl FnOnce() -> anyhow::Result<PathBuf>) -> anyhow::Result<PathBuf> {
    match std::env::var_os(variable).filter(|path| !path.is_empty()) {
        Some(path) => Ok(path::absolute(path)?),
        None => Ok(usual().with_context(|| format!("set {variable}"))?.join("stepwell")),
    }
}
