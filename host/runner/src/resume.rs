//! What a run saves of its request, and continuing it from that.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use stepwell_engine::{Resume, ResumeError};
use stepwell_expr::Value;
use stepwell_model::journal::Stored;
use stepwell_model::plan::{PersistKey, Variable};
use stepwell_model::{Change, CodeTree, Diagnostic, Override, Secrets, Supplied};
use stepwell_tasks::Pins;

use crate::prepare::Loaded;
use crate::{Prepared, Rejection, Request, Runner};

/// Catalogs keep it, so it only ever grows by fields with defaults. Grants are never among them.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Saved {
    pub package: PathBuf,
    root: Option<PathBuf>,
    only: Option<String>,
    /// Of the deployed project.
    pub version: Option<u64>,
    supplied: Option<Supplied>,
    /// None stands for a sensitive value.
    parameters: BTreeMap<String, Option<Stored>>,
    variables: BTreeMap<String, Option<Stored>>,
    /// None stands for one that holds a sensitive value.
    addresses: BTreeMap<String, Option<(String, PathBuf)>>,
    overrides: Vec<Override>,
    /// What the run started from.
    persisted: Vec<(PersistKey, Stored)>,
    pins: Pins,
}

impl Saved {
    pub fn new(Loaded { tree, supplied, plan, inputs, overrides, access, only, .. }: &Loaded, pins: &Pins) -> Self {
        let parameters = || plan.parameters().filter_map(|own| Some((&**own, inputs.parameters.get(&own.name)?)));
        let variables = || inputs.variables.iter().map(|(index, value)| (&*plan.package.step.variables[*index], value));
        let secrets = Secrets::default();
        if inputs.parameters.len() + inputs.variables.len() + inputs.addresses.len() + overrides.len() > 0 {
            let sensitive = parameters().chain(variables()).filter(|(own, _)| own.sensitive);
            sensitive.for_each(|(_, value)| secrets.add(&value.to_string()));
            access.secrets().iter().for_each(|secret| secrets.add(secret));
        }
        let store = |(own, value): (&Variable, &Value)| {
            (own.name.to_string(), (!own.sensitive && !secrets.is_in(&value.to_string())).then(|| Stored::new(value)))
        };
        let addresses =
            inputs.addresses.iter().map(|(name, at)| (name.clone(), (!secrets.is_in(&at.0)).then(|| at.clone())));
        let mut overrides = overrides.clone();
        for Override { change, .. } in &mut overrides {
            if let Change::Variable(_, value) = change {
                value.take_if(|value| secrets.is_in(value));
            }
        }
        Self {
            package: tree.package().to_owned(),
            version: tree.stored().map(|stored| stored.version),
            supplied: supplied.clone(),
            root: tree.given_root().map(Path::to_owned),
            only: only.clone(),
            parameters: parameters().map(store).collect(),
            variables: variables().map(store).collect(),
            addresses: addresses.collect(),
            overrides,
            persisted: inputs.persisted.iter().map(|(key, value)| (key.clone(), Stored::new(value))).collect(),
            pins: pins.clone(),
        }
    }

    pub fn of(run: &stepwell_catalog::Run) -> Result<Self, Diagnostic> {
        serde_json::from_str(&run.request)
            .map_err(|error| Diagnostic::new(format!("the request of run {} cannot be read: {error}", run.id)))
    }

    /// Empty, and so not resumable, if a path is not text.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    /// Fills in what the new request does not give.
    fn restore(&self, Loaded { plan, inputs, .. }: &mut Loaded) -> Result<(), Diagnostic> {
        let again = |what: &str, flag: &str, name: &str| {
            Diagnostic::new(format!("the run's value for `{name}` {what}"))
                .hint(format!("give it again: {flag} {name}=..."))
        };
        let value = |stored: &Option<Stored>, own: &Variable, flag: &str| match stored {
            None => Err(again("is sensitive, so it was not recorded", flag, own.short_name())),
            Some(stored) => {
                stored.value(own.value_type).ok_or_else(|| again("no longer suits its type", flag, own.short_name()))
            }
        };
        for own in plan.parameters() {
            if let Some(stored) = self.parameters.get(&*own.name).filter(|_| !inputs.parameters.contains_key(&own.name))
            {
                inputs.parameters.insert(own.name.clone(), value(stored, own, "--param")?);
            }
        }
        for (index, own) in plan.package.step.variables.iter().enumerate() {
            if let Some(stored) = self.variables.get(&*own.name).filter(|_| !inputs.variables.contains_key(&index)) {
                inputs.variables.insert(index, value(stored, own, "--set")?);
            }
        }
        for (name, address) in &self.addresses {
            if !inputs.addresses.contains_key(name) {
                let address = address
                    .clone()
                    .ok_or_else(|| again("is sensitive, so it was not recorded", "--connection", name))?;
                inputs.addresses.insert(name.clone(), address);
            }
        }
        for (key, stored) in &self.persisted {
            let own = plan.persistent.iter().find(|own| own.persist.as_ref() == Some(key));
            inputs.persisted.extend(own.and_then(|own| Some((key.clone(), stored.value(own.value_type)?))));
        }
        Ok(())
    }
}

impl Runner {
    /// A new run that continues `run`. The request's package is not used; its values replace the run's own, and
    /// its grants are the only ones. `from` is the path of a step to start at.
    pub async fn prepare_resume(&self, run: u64, from: Option<&str>, request: Request) -> Result<Prepared, Rejection> {
        let run = if request.takes_over { run } else { self.resumable(run)?.0 };
        self.prepare_continuation(run, from, request).await
    }

    /// `run` is known to be over.
    pub(crate) async fn prepare_continuation(
        &self,
        run: u64,
        from: Option<&str>,
        request: Request,
    ) -> Result<Prepared, Rejection> {
        let saved = Saved::of(&self.catalog()?.run(run)?)?;
        let request = Request { package: saved.package.clone(), root: request.root.or(saved.root.clone()), ..request };
        let kept = saved.overrides.iter().filter(|old| !request.overrides.iter().any(|new| new.replaces(old)));
        let request = Request { overrides: kept.chain(&request.overrides).cloned().collect(), ..request };
        let mut request = Request { only: saved.only.clone(), supplied: saved.supplied.clone(), ..request };
        // The run's own values beat the environment's, which gives what was too sensitive to record, and what is new.
        let environment = request.environment.take();
        let mut loaded = self.load(&request)?;
        let environment =
            environment.map(|name| self.environment(&name, request.sent.as_ref(), &loaded)).transpose()?;
        environment.iter().try_for_each(|given| given.fill_parameters(&mut loaded, |own| own.sensitive))?;
        saved.restore(&mut loaded)?;
        environment.iter().try_for_each(|given| given.fill(&mut loaded))?;
        loaded.inputs.check_complete(&loaded.plan)?;
        let journal = crate::record::journal(self.catalog()?, run)?;
        let resume = match request.takes_over {
            true => Resume::taking_over(&loaded.plan, journal),
            false => Resume::new(&loaded.plan, journal, from),
        };
        let resume = resume.map_err(|error| {
            let refusal = Diagnostic::new(format!("run {run} cannot be resumed: {error}"));
            match error {
                ResumeError::NoSuchStep(_) => Rejection::Usage(refusal),
                ResumeError::PartlyCommitted(_) => refusal.hint("say where to start, with --from PATH").into(),
                ResumeError::Gone(_) | ResumeError::ChangedType { .. } => {
                    refusal.hint("undo that change, or start a new run").into()
                }
            }
        })?;
        let names: BTreeMap<_, _> = saved.pins.keys().map(|file| (file, loaded.tree.name(Path::new(file)))).collect();
        let mut prepared = self.make_ready(loaded, request.log_level).await?;
        let changed =
            saved.pins.iter().filter(|(file, pin)| prepared.library.pins().get(*file).is_some_and(|now| now != *pin));
        prepared.notes = changed.map(|(file, _)| format!("{} has changed since run {run}", names[file])).collect();
        prepared.resumed = Some((run, resume));
        Ok(prepared)
    }
}
