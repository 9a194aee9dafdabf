//! A caller's words as the runner's request. It names only what is in the catalog, and has only the caller's proxies.

use std::path::Path;

use serde_json::Value;
use stepwell_access::{Grants, Proxy};
use stepwell_catalog::{Kind, LogLevel};
use stepwell_model::{Inputs, Supplied};
use stepwell_runner::{Request, Runner, is_file_name};

use super::{Answer, Caller, Failure, StartRun};
use crate::views::stored_package;

pub(super) fn request(runner: &Runner, caller: &Caller, start: StartRun) -> Answer<Request> {
    let StartRun { package, parameters, environment, proxy, log_level, .. } = start;
    let log_level = log_level.map_or(Some(LogLevel::default()), |name| LogLevel::from_name(&name));
    let levels = || Failure::Invalid(format!("`log_level` is one of {}", LogLevel::ALL.map(LogLevel::name).join(", ")));
    let granted = |name: &str| -> Answer<Proxy> {
        caller.require_proxy(name)?;
        Ok(runner.stored_proxy(name)?)
    };
    // The first is the run's own, which a proxy for `run_as` must not become.
    let own = proxy.as_deref().map_or_else(|| Ok(Proxy::default()), granted)?;
    let grants = Grants { proxies: vec![own], ..Grants::default() };
    let (package, log_level) = (stored_package(&package), log_level.ok_or_else(levels)?);
    let mut request = Request { package, grants, log_level, ..Request::default() };
    // The run to resume may be one that a job gave a `target`.
    let probe = Request { supplied: Some(Supplied::target(true)), ..request.clone() };
    for (name, _) in with_or_without_grants(probe, |probe| runner.plan(probe))?.needs(&Inputs::default()).proxies {
        if proxy.as_deref() != Some(&name) {
            request.grants.proxies.push(granted(&name)?);
        }
    }
    environment.iter().try_for_each(|name| check_environment(runner, name))?;
    let as_text = |(name, value)| match value {
        Value::Null => None,
        Value::String(text) => Some((name, text)),
        other => Some((name, other.to_string())),
    };
    Ok(Request { parameters: parameters.into_iter().filter_map(as_text).collect(), environment, ..request })
}

/// For reading a package. Its proxy may raise the limits on that, or have folders and credentials that only workers have.
pub(super) fn with_or_without_grants<T, E>(request: Request, read: impl Fn(&Request) -> Result<T, E>) -> Result<T, E> {
    read(&request).or_else(|_| read(&Request { grants: Grants::default(), ..request }))
}

/// The runner would take some names for files. Whether a file exists must not show in the answer.
fn check_environment(runner: &Runner, name: &str) -> Answer<()> {
    let stored = runner.catalog()?.definitions(Kind::Environment)?;
    let is_meant = |stored: &str| stored == name || stored.split_once('/').is_some_and(|(_, own)| own == name);
    if !stored.iter().any(|one| is_meant(&one.name)) {
        return Err(Failure::Refused(format!("the catalog has no environment `{name}`")));
    }
    match is_file_name(Path::new(name)) {
        true => Err(Failure::Refused(format!("`{name}` would be taken for a file; store it under another name"))),
        false => Ok(()),
    }
}
