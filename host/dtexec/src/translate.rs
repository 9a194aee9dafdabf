//! From an invocation to a run that is ready to start.

use std::path::PathBuf;

use stepwell_logs::Target;
use stepwell_model::plan::Plan;
use stepwell_model::{ConnectionKind, Diagnostic};
use stepwell_runner::{Prepared, Rejection, Report, Request, Runner, Translation};

use crate::assign::{Assigner, connection_named};
use crate::{Checkpoint, Invocation, address, reference};

pub enum Error {
    Rejected(Rejection),
    /// The package is valid, but fails a check that the command line asks for.
    Failed(Diagnostic),
}

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        Self::Rejected(rejection)
    }
}

impl From<Error> for Rejection {
    fn from(error: Error) -> Self {
        match error {
            Error::Rejected(rejection) => rejection,
            Error::Failed(cause) => cause.into(),
        }
    }
}

pub struct Ready {
    pub prepared: Prepared,
    pub checkpoint: Option<Checkpoint>,
}

impl Invocation {
    /// Checks the package without running it. `request` has the grants and whatever else dtexec has no option for.
    /// `warnings` is added to even on failure.
    pub async fn validate(
        &self,
        runner: &Runner,
        request: Request,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Report, Error> {
        let (request, _) = self.translate(runner, request, warnings)?;
        let report = runner.check(request).await?;
        self.checks.verify(&report.plan.package).map_err(Error::Failed)?;
        let unported = report.plan.unported();
        if unported.is_empty() { Ok(report) } else { Err(Rejection::Refused(unported).into()) }
    }

    /// Like [`Invocation::validate`], for a run. It continues the run `earlier`, or else that of its checkpoint.
    pub async fn prepare(
        &self,
        runner: &Runner,
        request: Request,
        mut earlier: Option<u64>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Ready, Error> {
        let ((request, file), mut checkpoint) = (self.translate(runner, request, warnings)?, None);
        if self.checkpointing.is_used() {
            let catalog = runner.catalog().map_err(Rejection::from)?;
            let (opened, named) = self.checkpointing.open(catalog, &file).map_err(Error::Failed)?;
            (checkpoint, earlier) = (Some(opened), earlier.or(named));
        }
        let mut prepared = match earlier {
            Some(run) => runner.prepare_resume(run, None, request).await?,
            None => runner.prepare(request).await?,
        };
        // The file may have changed since it was first read.
        self.checks.verify(&prepared.plan.package).map_err(Error::Failed)?;
        prepared.notes.retain(|note| warnings.iter().all(|given| given.message() != note.as_str()));
        warnings.extend(prepared.notes.drain(..).map(Diagnostic::new));
        Ok(Ready { prepared, checkpoint })
    }

    /// Also gives the package's file, as the catalog knows it.
    fn translate(
        &self,
        runner: &Runner,
        mut request: Request,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<(Request, PathBuf), Error> {
        warnings.extend_from_slice(&self.notes);
        request.root = self.source.root().or(request.root);
        let environment = self.environment.as_deref().map(|given| reference::environment(runner, given));
        request.environment = environment.transpose()?.or(request.environment);
        request.translation = Some(Translation::default());
        request.log_level = self.log_level.unwrap_or(request.log_level);
        request.logging.dump.on_error |= self.dump.on_error;
        request.logging.dump.codes.extend(&self.dump.codes);
        let plan = self.find(runner, &mut request)?;
        self.checks.verify(&plan.package).map_err(Error::Failed)?;
        if self.checks.signed && request.demands().is_empty() {
            let refusal = Diagnostic::new("/VerifySigned: no signer is trusted, so no signature can be");
            return Err(Error::Failed(refusal.hint("give a public key with --trust, or under `signers` in a proxy")));
        }
        for target in &self.loggers {
            request.logging.targets.push(
                self.logger(target, &plan)
                    .map_err(|cause| Rejection::Usage(Diagnostic::new(format!("/Logger: {cause}"))))?,
            );
        }
        let (file, found) = (plan.package.file.clone(), plan.warnings.clone());
        let has_environment = request.environment.is_some();
        let mut assigner = Assigner { plan, request: &mut request, base: &self.base, has_environment, warnings: found };
        let assigned = self.assignments.iter().try_for_each(|assignment| assigner.assign(assignment));
        let is_clean = assigner.warnings.is_empty();
        warnings.append(&mut assigner.warnings);
        assigned.map_err(Rejection::Usage)?;
        if self.checks.no_warnings && !is_clean {
            return Err(Error::Failed(Diagnostic::new("/WarnAsError: checking the package gave a warning")));
        }
        Ok((request, file))
    }

    fn find(&self, runner: &Runner, request: &mut Request) -> Result<Plan, Rejection> {
        if let Some(root) = self.source.root().filter(|root| !root.is_dir()) {
            return Err(Rejection::NotFound(Diagnostic::new(format!("there is no project {}", root.display()))));
        }
        let mut missing = None;
        for candidate in self.source.candidates() {
            request.package = candidate;
            match runner.plan(request) {
                Err(Rejection::NotFound(cause)) => missing = missing.or(Some(cause)),
                found => return found,
            }
        }
        Err(Rejection::NotFound(missing.unwrap_or_else(|| Diagnostic::new("no package is named"))))
    }

    /// SSIS also lets a provider name one of the package's connections.
    fn logger(&self, target: &Target, plan: &Plan) -> Result<Target, &'static str> {
        Ok(match target {
            Target::Table(database) => Target::Table(match connection_named(plan, database) {
                Ok(connection) => connection.name.clone(),
                Err(_) => address::translate(ConnectionKind::Database, "", database)?.text,
            }),
            Target::Text(file) | Target::Xml(file)
                if plan.package.connections.iter().any(|own| self.base.join(&own.name) == *file) =>
            {
                return Err("that is a connection, and a package may not choose a log's file; give the file's path");
            }
            other => other.clone(),
        })
    }
}
