//! Starting a step's package, which either its keys or dtexec's arguments describe.

use std::path::Path;

use stepwell_dtexec::{Invocation, holds_password};
use stepwell_model::{Diagnostic, Node, Spanned};
use stepwell_runner::{Prepared, Rejection, Report, Request, Runner};

use super::step::Checker;
use super::{Call, Checked, text};

impl Checker<'_> {
    /// The words are read when the step is checked or run, since they may name files that are missing meanwhile.
    pub(super) fn dtexec(&self, words: &[Spanned<Node>]) -> Checked<Call> {
        let word = |node: &Spanned<Node>| match text(node, self.source)?.value {
            word if holds_password(&word) => {
                let refusal = self.source.error(node, "a job is recorded as it is written, so it may hold no password");
                Err(refusal.hint("logins belong under `credentials` in a proxy").without_excerpt())
            }
            word => Ok(word),
        };
        let request = Request { base: Some(self.base.to_owned()), ..Request::default() };
        Ok(Call { request, dtexec: Some(words.iter().map(word).collect::<Checked<_>>()?) })
    }
}

impl Call {
    pub async fn check(&self, runner: &Runner, request: Request) -> Result<Report, Rejection> {
        match self.invocation()? {
            Some(invocation) => Ok(invocation.validate(runner, request, &mut Vec::new()).await?),
            None => runner.check(request).await,
        }
    }

    /// With `earlier`, a run that continues that one. Also gives the warnings about dtexec's arguments.
    pub async fn prepare(
        &self,
        runner: &Runner,
        request: Request,
        earlier: Option<u64>,
    ) -> Result<(Prepared, Vec<Diagnostic>), Rejection> {
        let mut warnings = Vec::new();
        let prepared = match (self.invocation()?, earlier) {
            (Some(invocation), _) => invocation.prepare(runner, request, earlier, &mut warnings).await?.prepared,
            (None, Some(run)) => runner.prepare_resume(run, None, request).await?,
            (None, None) => runner.prepare(request).await?,
        };
        Ok((prepared, warnings))
    }

    fn invocation(&self) -> Checked<Option<Invocation>> {
        let base = self.request.base.as_deref().unwrap_or(Path::new(""));
        self.dtexec.clone().map(|words| Invocation::for_job(words, base)).transpose()
    }
}
