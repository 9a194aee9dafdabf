//! A job's file, checked as far as it can be by itself.

mod call;
mod hints;
mod records;
mod retry;
mod step;
mod values;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use stepwell_catalog::{Definition, JobStatus, Kind, check_name};
use stepwell_model::{Diagnostic, Extensible, Form, Many, Names, Node, Source, Spanned, suggest};
use stepwell_runner::{Rejection, Runner};

pub(crate) use records::Records;
pub(crate) use retry::{Retry, RetryEntry};
pub(crate) use step::{Action, Call, Step, Targets, Work};
pub(crate) use values::{Occasion, Values};

use crate::schedule::{Schedule, ScheduleEntry, Schedules};
use crate::targets::{Group, GroupEntry};

pub(crate) type Text = Spanned<String>;
pub(crate) type Checked<T> = Result<T, Diagnostic>;

const USUAL_VISITS: u32 = 100;

pub struct Job {
    pub name: String,
    pub description: Option<String>,
    pub owner: Option<String>,
    pub category: Option<String>,
    pub warnings: Vec<Diagnostic>,
    pub(crate) enabled: Option<bool>,
    pub(crate) catch_up: bool,
    pub(crate) schedules: Vec<Schedule>,
    /// The names of those in the catalog.
    pub(crate) shared_schedules: Vec<Text>,
    pub(crate) groups: Vec<(String, Group)>,
    pub(crate) steps: Vec<Step>,
    pub(crate) first_step: usize,
    /// How often one run may come to the same step.
    pub(crate) max_visits: u32,
    pub(crate) notify: Vec<Notify>,
    pub(crate) source: Source,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Document {
    name: Text,
    description: Option<String>,
    owner: Option<String>,
    category: Option<String>,
    enabled: Option<bool>,
    schedules: Option<Many<Form<ScheduleEntry>>>,
    #[serde(default)]
    catch_up: bool,
    target_groups: Option<Names<Spanned<GroupEntry>>>,
    run_as: Option<Text>,
    start_step: Option<Text>,
    max_visits: Option<std::num::NonZeroU32>,
    steps: Spanned<Vec<Extensible<step::StepEntry>>>,
    notify: Option<Vec<Notify>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Notify {
    pub when: When,
    pub operator: Text,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum When {
    Success,
    Failure,
    Completion,
}

impl When {
    pub fn holds(self, status: JobStatus) -> bool {
        match self {
            Self::Success => status == JobStatus::Success,
            Self::Failure => !matches!(status, JobStatus::Success | JobStatus::Stopped),
            Self::Completion => true,
        }
    }
}

impl Job {
    /// The JSON Schema of a job's file.
    pub fn schema() -> serde_json::Value {
        stepwell_model::schema_of::<Extensible<Document>>("job")
    }

    pub fn parse(Definition { source, base }: Definition) -> Checked<Job> {
        let explain = |first| source.with_further_mistakes(hints::add(first, &source), Self::schema);
        let document: Option<Extensible<Document>> = source.parse().map_err(explain)?;
        let Extensible(document) = document.ok_or_else(|| source.error(0..0, "the job's file is empty"))?;
        check_name(&document.name).map_err(|cause| source.error(&document.name, cause))?;
        let (mut schedules, mut shared_schedules) = (Vec::new(), Vec::new());
        for Spanned { value, span } in document.schedules.into_iter().flat_map(|list| list.0) {
            match value {
                Form::Long(entry) => schedules.push(entry.check(&source, span)?),
                Form::Short(value) => shared_schedules.push(text(&Spanned { value, span }, &source)?),
            }
        }
        let groups = document.target_groups.into_iter().flatten();
        let groups = groups.map(|(name, entry)| Ok((name.value, Group::check(entry, &source, &base)?)));
        let groups = groups.collect::<Checked<_>>()?;
        if document.steps.is_empty() {
            return Err(source.error(&document.steps, "a job needs at least one step"));
        }
        let mut names = Names::default();
        if let Some(twice) =
            document.steps.iter().map(|step| &step.0.name).find(|own| names.insert((*own).clone(), ()).is_some())
        {
            return Err(source.error(twice, format!("two steps are named `{}`", twice.value)));
        }
        let mut checker = step::Checker {
            source: &source,
            base: &base,
            names: &names,
            run_as: document.run_as,
            warnings: Vec::new(),
        };
        let first_step = document.start_step.map_or(Ok(0), |name| checker.position(&name))?;
        let steps = document.steps.value.into_iter().map(|step| checker.step(step.0)).collect::<Checked<_>>()?;
        Ok(Job {
            name: document.name.value,
            description: document.description,
            owner: document.owner,
            category: document.category,
            warnings: checker.warnings,
            enabled: document.enabled,
            catch_up: document.catch_up,
            schedules,
            shared_schedules,
            groups,
            steps,
            first_step,
            max_visits: document.max_visits.map_or(USUAL_VISITS, u32::from),
            notify: document.notify.unwrap_or_default(),
            source,
        })
    }

    pub fn is_job(source: &Source) -> bool {
        source.parse::<Extensible<Document>>().is_ok()
    }

    /// Without a version, the newest.
    pub fn stored(runner: &Runner, name: &str, version: Option<u64>) -> Result<(Job, u64), Rejection> {
        let found = runner.catalog()?.definition(Kind::Job, name, version).map_err(|error| match error {
            stepwell_catalog::CatalogError::Missing { .. } => {
                Rejection::NotFound(Diagnostic::new(error.to_string()).hint("`stepwell job list` names them"))
            }
            other => other.into(),
        });
        let (revision, definition) = found?;
        Ok((Job::parse(definition).map_err(Diagnostic::without_excerpt)?, revision.version))
    }

    /// Its own, and those that it names in the catalog.
    pub fn schedules(&self, runner: &Runner) -> Result<Schedules, Rejection> {
        self.gather_schedules(runner, |shared, _| shared)
    }

    /// A shared schedule has missed nothing from before it was applied.
    pub(crate) fn schedules_to_fire(&self, runner: &Runner) -> Result<Schedules, Rejection> {
        self.gather_schedules(runner, Schedule::not_before)
    }

    fn gather_schedules(
        &self,
        runner: &Runner,
        adapt: fn(Schedule, Timestamp) -> Schedule,
    ) -> Result<Schedules, Rejection> {
        let mut all = self.schedules.clone();
        for name in &self.shared_schedules {
            let found = runner.catalog()?.definition(Kind::Schedule, name, None);
            let (revision, Definition { source, .. }) = found.map_err(|error| {
                let hint = "a name stands for a stored schedule; one of the job's own is written {cron: \"0 3 * * *\"}";
                self.source.error(name, error.to_string()).hint(hint)
            })?;
            let schedule = source.parse::<ScheduleEntry>()?.check(&source, Default::default())?;
            all.push(adapt(schedule, revision.applied));
        }
        all.iter_mut().for_each(|schedule| schedule.catch_up |= self.catch_up);
        Ok(Schedules(all))
    }

    /// Its own of that name, or else the catalog's.
    pub(crate) fn group(&self, targets: &Targets, runner: &Runner) -> Result<Group, Rejection> {
        let name = match targets {
            Targets::Listed(group) => return Ok(group.clone()),
            Targets::Named(name) => name,
        };
        if let Some((_, group)) = self.groups.iter().find(|(own, _)| *own == name.value) {
            return Ok(group.clone());
        }
        let Definition { source, base } = runner.stored(Kind::TargetGroup, name).map_err(|error| match error {
            Rejection::Refused(_) => {
                let message = format!("neither the job nor the catalog has a target group `{}`", name.value);
                let hint = suggest(name, self.groups.iter().map(|(own, _)| own.as_str()));
                self.source.error(name, message).maybe_hint(hint).into()
            }
            other => other,
        })?;
        Ok(Group::check(source.parse()?, &source, &base)?)
    }

    pub fn step_names(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().map(|step| step.name.as_str())
    }

    /// Where a run begins.
    pub(crate) fn position(&self, step: Option<&str>) -> Result<usize, Rejection> {
        let Some(wanted) = step else { return Ok(self.first_step) };
        self.steps.iter().position(|step| step.name.value == wanted).ok_or_else(|| {
            let hint = suggest(wanted, self.steps.iter().map(|step| step.name.as_str()));
            Rejection::Usage(Diagnostic::new(format!("the job has no step `{wanted}`")).maybe_hint(hint))
        })
    }
}

pub(crate) fn text(node: &Spanned<Node>, source: &Source) -> Checked<Text> {
    node.text(source).ok_or_else(|| source.error(node, "expected text"))
}
