//! What a job's step is granted: this process's grants, or a proxy that it names.

use stepwell_access::{Access, Grants, Proxy};
use stepwell_model::Diagnostic;
use stepwell_runner::{Rejection, Runner};

use crate::job::Job;

pub(crate) struct JobGrants {
    grants: Grants,
    /// The job's name, if it is a stored one.
    stored: Option<String>,
}

impl JobGrants {
    /// Reads a stored job's bindings and proxies as they are now.
    pub fn gather(runner: &Runner, own: &Grants, job: &Job, is_stored: bool) -> Result<Self, Rejection> {
        let mut grants = own.clone();
        let bound = if is_stored { runner.catalog()?.bound_proxies(&job.name)? } else { Vec::new() };
        if grants.proxies.is_empty() && !bound.is_empty() {
            // The first is the process's own.
            grants.proxies.push(Proxy::default());
        }
        for name in bound.iter().filter(|name| own.proxies.iter().all(|given| given.name() != name.as_str())) {
            grants.proxies.push(runner.stored_proxy(name)?);
        }
        Ok(Self { grants, stored: is_stored.then(|| job.name.clone()) })
    }

    /// For a package: that proxy is its run's, without the process's flags.
    pub fn running_as(&self, run_as: Option<&str>) -> Result<Grants, Diagnostic> {
        let Some(name) = run_as else { return Ok(self.grants.clone()) };
        match self.position(name)? {
            0 => Ok(self.grants.clone()),
            position => {
                let mut proxies = self.grants.proxies.clone();
                proxies.swap(0, position);
                Ok(Grants { proxies, ..Grants::default() })
            }
        }
    }

    /// For SQL, with each of `names` in it.
    pub fn access<'a>(&self, runner: &Runner, names: impl IntoIterator<Item = &'a str>) -> Result<Access, Diagnostic> {
        names.into_iter().try_for_each(|name| self.position(name).map(drop))?;
        open(runner, self.grants.clone())
    }

    fn position(&self, name: &str) -> Result<usize, Diagnostic> {
        let found = self.grants.proxies.iter().position(|proxy| proxy.name() == name && !name.is_empty());
        found.ok_or_else(|| match &self.stored {
            Some(job) => Diagnostic::new(format!("the proxy `{name}` is not bound to the job `{job}`"))
                .hint("an administrator binds it with `stepwell proxy bind PROXY JOB`"),
            None => Diagnostic::new(format!("`run_as` names the proxy `{name}`, which this job was not given"))
                .hint("pass it with --proxy"),
        })
    }
}

pub(crate) fn open(runner: &Runner, grants: Grants) -> Result<Access, Diagnostic> {
    Access::new(grants, runner.own_folders()).map_err(|error| Diagnostic::new(error.to_string()))
}
