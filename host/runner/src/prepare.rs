//! All that is read and checked before a run's first step.

use std::sync::Arc;

use stepwell_access::{Access, GrantError, Refusal, check_address};
use stepwell_catalog::{Catalog, LogLevel};
use stepwell_engine::Resume;
use stepwell_logs::{Dumper, Logging, Logs};
use stepwell_model::plan::Plan;
use stepwell_model::{Diagnostic, Inputs, Limits, Needs, Override, Source, Supplied};
use stepwell_signing::Demand;
use stepwell_tasks::Library;

use crate::resume::Saved;
use crate::tree::Tree;
use crate::{Rejection, Request, Runner};

/// A run that is ready to start.
pub struct Prepared {
    pub plan: Arc<Plan>,
    /// For the user to see first, such as the code that changed since the run that this one resumes.
    pub notes: Vec<String>,
    pub(crate) inputs: Inputs,
    pub(crate) access: Arc<Access>,
    pub(crate) limits: Arc<Limits>,
    pub(crate) library: Arc<Library>,
    pub(crate) catalog: Catalog,
    pub(crate) log_level: LogLevel,
    pub(crate) logs: Logs,
    pub(crate) dumper: Option<Dumper>,
    pub(crate) saved: Saved,
    pub(crate) resumed: Option<(u64, Resume)>,
}

/// A package with the request's values, before grants and code are looked at.
pub(crate) struct Loaded {
    pub tree: Tree,
    pub supplied: Option<Supplied>,
    pub plan: Plan,
    pub inputs: Inputs,
    /// As they may be recorded.
    pub overrides: Vec<Override>,
    pub demands: Vec<Demand>,
    pub logging: Logging,
    pub access: Access,
    pub limits: Arc<Limits>,
    pub only: Option<String>,
}

impl Runner {
    pub async fn prepare(&self, request: Request) -> Result<Prepared, Rejection> {
        let mut loaded = self.load(&request)?;
        loaded.inputs.check_complete(&loaded.plan)?;
        if !loaded.plan.persistent.is_empty() {
            loaded.inputs.persisted = crate::record::persisted(self.catalog()?, &loaded.plan)?;
        }
        self.make_ready(loaded, request.log_level).await
    }

    /// Reads a package and its children, but not their code.
    pub fn plan(&self, request: &Request) -> Result<Plan, Rejection> {
        Ok(self.load(request)?.plan)
    }

    /// Refuses values that do not fit or are missing, and looks at neither grants nor code.
    pub fn check_values(&self, request: &Request) -> Result<(), Rejection> {
        let Loaded { plan, inputs, .. } = self.load(request)?;
        Ok(inputs.check_complete(&plan)?)
    }

    pub(crate) fn load(&self, request: &Request) -> Result<Loaded, Rejection> {
        let tree = self.tree(request)?;
        let access = Access::new(request.grants.clone(), self.own_folders()).map_err(|error| match error {
            GrantError::Net(_) => Rejection::Usage(Diagnostic::new(error.to_string())),
            _ => Diagnostic::new(error.to_string()).into(),
        })?;
        let limits = access.proxy(None).map_err(|refusal| Diagnostic::new(refusal.to_string()))?.limits().clone();
        let mut plan = stepwell_model::load_with(&tree, tree.package(), &limits, request.supplied.as_ref())?;
        plan.warnings.extend(tree.import_warning());
        let overrides = plan.apply(&request.overrides).map_err(Rejection::Usage)?;
        let (demands, logging) = (request.demands(), request.logging.clone());
        request.only.iter().try_for_each(|path| plan.narrow_to(path)).map_err(Rejection::Usage)?;
        let inputs = inputs(&plan, request).map_err(Rejection::Usage)?;
        let (supplied, only) = (request.supplied.clone(), request.only.clone());
        let mut loaded = Loaded { tree, supplied, plan, inputs, overrides, demands, logging, access, limits, only };
        if let Some(name) = &request.environment {
            self.environment(name, request.sent.as_ref(), &loaded)?.fill(&mut loaded)?;
        }
        Ok(loaded)
    }

    pub(crate) async fn make_ready(&self, loaded: Loaded, log_level: LogLevel) -> Result<Prepared, Rejection> {
        check_ported(&loaded.plan)?;
        check_grants(&loaded.plan.needs(&loaded.inputs), Some(&loaded.access))?;
        // Loading code and opening the catalog each take a few milliseconds of even the shortest run.
        let home = self.home.clone();
        let opening = self.catalog.get().is_none().then(|| tokio::task::spawn_blocking(move || Catalog::open(&home)));
        let library = self.library(&loaded).await;
        if let Some(opening) = opening
            && let Ok(Ok(catalog)) = opening.await
        {
            self.catalog.get_or_init(|| catalog);
        }
        let library = library?;
        let logs = Box::pin(crate::logging::open(&loaded)).await?;
        let dumper = Dumper::new(&loaded.logging.dump, &self.home);
        let saved = Saved::new(&loaded, library.pins());
        let Loaded { tree, plan, inputs, access, limits, .. } = loaded;
        Ok(Prepared {
            plan: Arc::new(plan),
            notes: tree.import_notes(),
            inputs,
            access: Arc::new(access),
            limits,
            library: Arc::new(library),
            catalog: self.catalog()?.clone(),
            log_level,
            logs,
            dumper,
            saved,
            resumed: None,
        })
    }

    pub(crate) async fn library(&self, loaded: &Loaded) -> Result<Library, Diagnostic> {
        let Loaded { plan, tree, limits, .. } = loaded;
        let library = Library::load(plan, tree, limits, &self.cache, || self.sandbox(limits)).await?;
        crate::signature::verify(loaded, &library)?;
        Ok(library)
    }
}

fn inputs(plan: &Plan, request: &Request) -> Result<Inputs, Diagnostic> {
    let mut inputs = Inputs::default();
    for file in &request.parameter_files {
        inputs.set_parameters(plan, &read_parameters(file)?)?;
    }
    for (name, text) in request.sent.iter().flat_map(|sent| &sent.parameter_files) {
        inputs.set_parameters(plan, &Source::new(name, text))?;
    }
    for (name, text) in &request.parameters {
        inputs.set_parameter(plan, name, text)?;
    }
    for (name, text) in &request.variables {
        inputs.set_variable(plan, name, text)?;
    }
    for (name, address) in &request.connections {
        let working = request.base.clone().map_or_else(std::env::current_dir, Ok);
        let working = working.map_err(|error| Diagnostic::new(format!("--connection: {error}")))?;
        // An address is recorded with the run even if no step uses it, so one with a password must not get that far.
        check_address(&inputs.set_address(plan, name, address, working)?)
            .map_err(|refusal| explain(refusal, Diagnostic::new))?;
    }
    Ok(inputs)
}

pub(crate) fn read_parameters(file: &std::path::Path) -> Result<Source, Diagnostic> {
    let name = file.display().to_string();
    let bytes =
        stepwell_model::read_file(file).map_err(|error| Diagnostic::new(format!("cannot read {name}: {error}")))?;
    Source::from_bytes(name, &bytes).map_err(Diagnostic::without_excerpt)
}

fn check_ported(plan: &Plan) -> Result<(), Rejection> {
    let unported = plan.unported();
    if unported.is_empty() { Ok(()) } else { Err(Rejection::Refused(unported)) }
}

pub(crate) fn explain(Refusal { cause, cure }: Refusal, at: impl FnOnce(String) -> Diagnostic) -> Diagnostic {
    at(cause).maybe_hint(cure)
}

/// Gives every refusal at once. Without `access`, only addresses that no grant could permit are refused.
pub(crate) fn check_grants(needs: &Needs, access: Option<&Access>) -> Result<(), Rejection> {
    let mut refusals = Vec::new();
    for (name, place) in &needs.proxies {
        let refusal = access.and_then(|access| access.proxy(Some(name)).err());
        refusals.extend(refusal.map(|refusal| explain(refusal, |cause| place.error(cause))));
    }
    for need in &needs.connections {
        // The line of an address that is refused as such may hold a password.
        let malformed = check_address(&need.request).err();
        let malformed = malformed.map(|refusal| explain(refusal, |cause| need.place.error(cause).without_excerpt()));
        let ungranted = || access?.proxy(need.run_as.as_deref()).ok()?.permit(&need.request).err();
        refusals.extend(malformed.or_else(|| Some(explain(ungranted()?, |cause| need.place.error(cause)))));
    }
    if refusals.is_empty() { Ok(()) } else { Err(Rejection::Refused(refusals)) }
}
