//! The numbers by which scripts name environments.

use stepwell_catalog::Kind;
use stepwell_model::Diagnostic;
use stepwell_runner::{Environment, Rejection, Runner};

/// The name of the environment that the value of `/EnvReference` stands for.
pub fn environment(runner: &Runner, given: &str) -> Result<String, Rejection> {
    let Ok(number) = given.trim().parse::<u64>() else { return Ok(given.to_owned()) };
    let (mut listing, mut is_name) = (Vec::new(), std::path::Path::new(given).is_file());
    for stored in runner.catalog()?.definitions(Kind::Environment)? {
        is_name |= stored.name.rsplit('/').next() == Some(given);
        if Environment::parse(runner.stored(Kind::Environment, &stored.name)?)?.references.contains(&number) {
            listing.push(stored.name);
        }
    }
    let refusal = match listing.len() {
        1 => return Ok(listing.remove(0)),
        0 if is_name => return Ok(given.to_owned()),
        0 => Diagnostic::new(format!("no environment has the reference {number}"))
            .hint(format!("add `references: [{number}]` to an environment's file, and `stepwell env apply` it")),
        _ => Diagnostic::new(format!("several environments have the reference {number}: {}", listing.join(", "))),
    };
    Err(refusal.into())
}
