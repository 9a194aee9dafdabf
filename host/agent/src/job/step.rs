//! A job's step as it is written, and as it is run.

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use stepwell_catalog::LogLevel;
use stepwell_expr::ValueType;
use stepwell_model::units::Period;
use stepwell_model::{Diagnostic, Form, Names, Node, Source, Span, Spanned, resolve, suggest};
use stepwell_runner::{Request, is_file_name, is_stored};

use super::{Checked, Records, Retry, RetryEntry, Text, Values, hints, text, values};
use crate::dispatch::Labels;
use crate::targets::{Group, GroupEntry, Output, OutputEntry};

const TARGETS_TIMEOUT: Period = Period::seconds(12 * 60 * 60);
const USUAL_PARALLELISM: usize = 16;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Step")]
pub(super) struct StepEntry {
    pub name: Text,
    #[serde(rename = "description")]
    _description: Option<String>,
    package: Option<Text>,
    dtexec: Option<Spanned<Vec<Spanned<Node>>>>,
    root: Option<Text>,
    with: Option<Spanned<Names<Spanned<Node>>>>,
    variables: Option<Spanned<Names<Spanned<Node>>>>,
    connections: Option<Spanned<Names<String>>>,
    environment: Option<Text>,
    log_level: Option<Text>,
    sql: Option<Text>,
    targets: Option<Spanned<Form<GroupEntry>>>,
    max_parallelism: Option<Spanned<NonZeroU16>>,
    output: Option<Spanned<OutputEntry>>,
    run_as: Option<Text>,
    labels: Option<Spanned<Vec<String>>>,
    retry: Option<RetryEntry>,
    timeout: Option<Period>,
    on_success: Option<Spanned<Node>>,
    on_failure: Option<Spanned<Node>>,
}

pub(crate) struct Step {
    pub name: Text,
    pub work: Work,
    pub targets: Option<Targets>,
    pub records: Records,
    pub max_parallelism: usize,
    pub output: Option<Output>,
    pub run_as: Option<Text>,
    /// What a worker must have to take its attempts.
    pub labels: Labels,
    pub retry: Retry,
    pub timeout: Option<Duration>,
    pub on_success: Action,
    pub on_failure: Action,
}

pub(crate) enum Work {
    Package(Box<Call>),
    /// It has targets.
    Sql(String),
}

/// A package with the step's values for it.
pub(crate) struct Call {
    pub(super) request: Request,
    /// They name the package and give the values, if the step has them.
    pub(super) dtexec: Option<Vec<String>>,
}

pub(crate) enum Targets {
    Named(Text),
    Listed(Group),
}

#[derive(Clone, Copy)]
pub(crate) enum Action {
    Next,
    Succeed,
    Fail,
    Goto(usize),
}

impl Call {
    /// Without grants.
    pub fn request(&self, values: &Values) -> Request {
        let mut request = self.request.clone();
        request.parameters.iter_mut().chain(&mut request.variables).for_each(|(_, text)| *text = values.fill(text));
        request
    }
}

pub(super) struct Checker<'a> {
    pub source: &'a Source,
    pub base: &'a Path,
    pub names: &'a Names<()>,
    /// The job's own, for steps that name none.
    pub run_as: Option<Text>,
    pub warnings: Vec<Diagnostic>,
}

impl Checker<'_> {
    pub fn step(&mut self, entry: StepEntry) -> Checked<Step> {
        let source = self.source;
        self.refuse_strays(&entry)?;
        let work = match (&entry.package, &entry.sql, &entry.dtexec) {
            (None, None, Some(words)) => Work::Package(Box::new(self.dtexec(words)?)),
            (Some(package), None, None) => Work::Package(Box::new(self.call(package, &entry)?)),
            (None, Some(sql), None) if entry.targets.is_none() => {
                return Err(source.error(sql, "a `sql` step needs `targets`: the databases to run it on"));
            }
            (None, Some(sql), None) => {
                source.check_comments(sql.span, sql, "--")?;
                values::check(sql, source, &mut self.warnings).map(|()| Work::Sql(sql.value.clone()))?
            }
            _ => return Err(source.error(&entry.name, "a job's step has exactly one of `package`, `dtexec` and `sql`")),
        };
        let targets = entry.targets.map(|Spanned { value, span }| match value {
            Form::Short(value) => {
                text(&Spanned { value, span }, source).map(Targets::Named).map_err(|error| hints::add(error, source))
            }
            Form::Long(group) => Group::check(Spanned { value: *group, span }, source, self.base).map(Targets::Listed),
        });
        let targets = targets.transpose()?;
        let labels = entry.labels.map(|list| Labels::new(list.to_vec()).map_err(|cause| source.error(&list, cause)));
        Ok(Step {
            work,
            labels: labels.transpose()?.unwrap_or_default(),
            timeout: entry.timeout.or(targets.as_ref().map(|_| TARGETS_TIMEOUT)).map(|limit| limit.0),
            targets,
            records: Records::find(&entry.with, &entry.variables, source, &mut self.warnings),
            max_parallelism: entry.max_parallelism.map_or(USUAL_PARALLELISM, |most| most.get().into()),
            output: entry.output.map(|output| Output::check(output.value, source, self.base)).transpose()?,
            run_as: entry.run_as.or_else(|| self.run_as.clone()),
            retry: Retry::check(entry.retry, source)?,
            on_success: self.action(entry.on_success, Action::Next)?,
            on_failure: self.action(entry.on_failure, Action::Fail)?,
            name: entry.name,
        })
    }

    pub fn position(&self, name: &Text) -> Checked<usize> {
        self.names.get_index_of(name).ok_or_else(|| {
            let hint = suggest(name, self.names.keys().map(|own| own.as_str()));
            self.source.error(name, format!("the job has no step `{}`", name.value)).maybe_hint(hint)
        })
    }

    /// Keys that would have no effect on this kind of step.
    fn refuse_strays(&self, entry: &StepEntry) -> Checked<()> {
        fn place<T>(key: &Option<Spanned<T>>) -> Option<Span> {
            key.as_ref().map(Span::from)
        }
        let (package, sql, targets) =
            (("package", place(&entry.package)), ("sql", place(&entry.sql)), ("targets", place(&entry.targets)));
        let keys = [
            ("root", place(&entry.root), package),
            ("with", place(&entry.with), package),
            ("variables", place(&entry.variables), package),
            ("connections", place(&entry.connections), package),
            ("environment", place(&entry.environment), package),
            ("log_level", place(&entry.log_level), package),
            (
                "resume",
                entry.retry.as_ref().and_then(|retry| place(&retry.resume)),
                ("package", package.1.or(place(&entry.dtexec))),
            ),
            ("output", place(&entry.output), sql),
            ("max_parallelism", place(&entry.max_parallelism), targets),
        ];
        match keys.into_iter().find(|(_, given, (_, needed))| given.is_some() && needed.is_none()) {
            Some((key, Some(at), (needs, _))) => {
                Err(self.source.error(at, format!("`{key}` needs a step with `{needs}`")))
            }
            _ => Ok(()),
        }
    }

    fn call(&self, package: &Text, entry: &StepEntry) -> Checked<Call> {
        let path = |written: &str| resolve(self.base, written);
        let level = entry.log_level.as_ref().map(|name| {
            let unknown = || self.source.error(name, "the log level is none, basic, performance or verbose");
            LogLevel::from_name(name).ok_or_else(unknown)
        });
        let environment = entry.environment.as_ref().map(|name| match path(name) {
            file if file.extension().is_some() && is_file_name(Path::new(&name.value)) => file.display().to_string(),
            _ => name.value.clone(),
        });
        let connections = entry.connections.iter().flat_map(|names| &names.value);
        Ok(Call {
            dtexec: None,
            request: Request {
                package: if is_stored(Path::new(&package.value)) {
                    PathBuf::from(&package.value)
                } else {
                    path(package)
                },
                root: entry.root.as_ref().map(|root| path(root)),
                parameters: self.pairs(&entry.with)?,
                variables: self.pairs(&entry.variables)?,
                connections: connections.map(|(name, address)| (name.value.clone(), address.clone())).collect(),
                base: Some(self.base.to_owned()),
                environment,
                log_level: level.transpose()?.unwrap_or_default(),
                ..Request::default()
            },
        })
    }

    /// Each value as the command line would give it.
    fn pairs(&self, names: &Option<Spanned<Names<Spanned<Node>>>>) -> Checked<Vec<(String, String)>> {
        let pair = |(name, node): (&Text, &Spanned<Node>)| {
            self.source.check_backslashes(node.span)?;
            let text = match (&node.value, node.text(self.source)) {
                (_, Some(text)) => text.value,
                (Node::Null, _) => "null".into(),
                _ => node.to_value(Some(ValueType::Json), self.source)?.to_string(),
            };
            Ok((name.value.clone(), text))
        };
        names.iter().flat_map(|names| &names.value).map(pair).collect()
    }

    fn action(&self, node: Option<Spanned<Node>>, usual: Action) -> Checked<Action> {
        let Some(node) = node else { return Ok(usual) };
        if let Some(name) = node.only("goto") {
            return self.position(&text(name, self.source)?).map(Action::Goto);
        }
        match node.text(self.source).as_ref().map(|word| word.as_str()) {
            Some("next") => Ok(Action::Next),
            Some("succeed") => Ok(Action::Succeed),
            Some("fail") => Ok(Action::Fail),
            _ => Err(self.source.error(&node, "expected next, succeed, fail or {goto: STEP}")),
        }
    }
}
