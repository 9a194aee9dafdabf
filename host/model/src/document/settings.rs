//! A package, a step, and the settings that they share.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    AfterEntry, ChildChoice, ConnectionEntry, FileEntry, FlowEntry, ForEntry, ForeachEntry, Form, Formula, MailEntry,
    Many, Name, Names, Node, ParameterEntry, VariableEntry, Written,
};
use crate::Spanned;
use crate::plan::{AtLimit, Count, Forced, Join, MaxErrors};
use crate::units::{Period, Size};

type Steps = Vec<Spanned<Box<StepEntry>>>;
type Optional<T> = Option<Box<Spanned<T>>>;

/// Gives a struct the shared settings as fields of its own: `#[serde(flatten)]` would lose their places.
macro_rules! with_settings {
    ($(#[$meta:meta])* pub struct $name:ident { $($own:tt)* }) => {
        with_settings!(@define $(#[$meta])* $name { $($own)* }
            description: Option<String>,
            /// An expression. When it is false the step is disabled: not run, and a success for what follows.
            r#if: Option<Formula>,
            /// Not run, and a success for what follows.
            disabled: Option<bool>,
            /// Run in order, unless `parallel` or their `after` says otherwise.
            steps: Option<Steps>,
            /// The steps follow no one unless they say so.
            parallel: Optional<bool>,
            /// The most tasks that run at once beneath this container.
            max_concurrent: Option<Written<Count>>,
            /// The step fails when this many errors have been fired at or beneath it. Default: 1.
            max_errors: Option<Written<MaxErrors>>,
            /// With `halt`, a container at its limit starts nothing more.
            on_max_errors: Option<Written<AtLimit>>,
            /// With false, errors count here and go no higher.
            propagate_errors: Option<Written<bool>>,
            /// If this step fails, so does its container.
            fail_parent: Option<Written<bool>>,
            /// If this step fails, its package fails and starts nothing more.
            fail_package: Option<Written<bool>>,
            /// Replaces a result of success or failure.
            force_result: Option<Written<Forced>>,
            /// Repeats the step from its start when it fails.
            retry: Optional<RetryEntry>,
            /// Wall clock over all attempts. Default: 12h for a task, none for a container.
            timeout: Option<Written<Period>>,
            /// An expression, checked ten times a second, or a query that is polled.
            stop_when: Optional<Form<ControlEntry>>,
            /// A child's stop does not make this container stopped.
            absorb_stops: Option<Written<bool>>,
            /// A database connection. All beneath share one transaction, committed if the container succeeds.
            transaction: Optional<String>,
            /// The proxy whose grants apply here and below.
            run_as: Optional<String>,
            /// Visible here and below, and initialised at each start and attempt.
            variables: Option<Box<Names<VariableEntry>>>,
            /// Steps by event: error, warning, information, progress, pre_execute, post_execute, task_failed,
            /// variable_changed or custom:NAME.
            handlers: Option<Box<Names<Steps>>>,
            /// Steps that run as this one ends, even after a halt, a timeout or a stop.
            finally: Option<Steps>,
        );
    };
    (@define $(#[$meta:meta])* $name:ident {} $($(#[$about:meta])* $field:ident: $type:ty,)*) => {
        $(#[$meta])*
        pub struct $name { $(pub $field: $type,)* }
    };
    (@define $(#[$meta:meta])* $name:ident { $($own:tt)* } $($(#[$about:meta])* $field:ident: $type:ty,)*) => {
        #[derive(Debug, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        $(#[$meta])*
        pub struct $name {
            $($own)*
            $($(#[$about])* $field: $type,)*
        }

        impl $name {
            pub fn take_settings(&mut self) -> Settings {
                Settings { $($field: self.$field.take(),)* }
            }
        }
    };
}

with_settings! {
    pub struct Settings {}
}

with_settings! {
    pub struct PackageFile {
        /// Default: the file's name without its ending.
        pub name: Option<Name>,
        pub id: Option<String>,
        /// Up to three numbers, such as 1.2.3.
        #[schemars(with = "Option<Node>")]
        pub version: Option<Name>,
        /// `System::VersionGUID`. Default: one that any edit of the file changes.
        pub version_id: Option<String>,
        /// The version of the file format: 1.
        pub format: Option<Spanned<u32>>,
        /// Values that a run may give, read as $Package::Name.
        pub parameters: Option<Names<ParameterEntry>>,
        /// All that the package may reach, once the operator grants it.
        pub connections: Option<Names<ConnectionEntry>>,
    }
}

with_settings! {
    #[schemars(rename = "Step")]
    pub struct StepEntry {
        /// Unique among its siblings, and without a slash.
        pub name: Name,
        /// The siblings that this step follows. Default: the step above, on success.
        pub after: Option<Many<Form<AfterEntry>>>,
        /// Whether all of `after` must hold, or any one.
        pub join: Option<Join>,

        /// A .wasm, .js or .py file to run in the sandbox.
        pub script: Optional<String>,
        /// JavaScript to run in the sandbox.
        pub js: Optional<String>,
        /// Python to run in the sandbox.
        pub python: Optional<String>,
        /// The script's arguments.
        pub args: Optional<Vec<Written<String>>>,
        /// The script's whole environment.
        pub env: Optional<Names<Written<String>>>,
        /// The variables and parameters that the script may read.
        pub read: Option<Many<Node>>,
        /// The variables that the script may read and write.
        pub write: Option<Many<Node>>,
        /// The connections that the script gets.
        pub uses: Option<Many<Node>>,
        /// Roughly, the most WebAssembly instructions for one attempt.
        pub fuel: Option<Written<Count>>,
        /// The most memory for the script. Default: 512MiB.
        pub memory: Option<Written<Size>>,
        /// How long a script that has called fireQueryCancel may go on after a stop. Default: 5s.
        pub grace: Option<Written<Period>>,
        /// Lines of stdout that start with `::` report progress, warn, set variables and so on.
        pub line_protocol: Optional<bool>,
        /// The variable that receives the task's execution value.
        pub value_into: Optional<String>,

        /// An assignment such as '@n = @n + 1', or a list of them.
        pub set: Option<Many<Node>>,

        /// SQL to run on `connection`. Lines of GO split batches.
        pub sql: Option<Written<String>>,
        /// The database of a `sql` step, or the server of a `mail` step.
        pub connection: Optional<String>,
        /// One for each `?`: a value, {expr: ...} or {out: Variable}.
        pub params: Optional<Vec<Spanned<Node>>>,
        /// For `sql`: {Variable: column} from the first row, or a json variable for all rows.
        /// For `package`: {ParentVariable: ChildVariable}.
        pub into: Optional<Form<Names<Spanned<Node>>>>,

        /// Streams rows from a source to a destination.
        pub flow: Optional<FlowEntry>,
        /// Copies, moves, zips, unzips or deletes files, or makes a folder.
        pub file: Optional<FileEntry>,
        /// Sends mail through `connection`.
        pub mail: Optional<MailEntry>,

        /// Work that is still to be done. The package cannot run until this is replaced, or the step is disabled.
        pub port: Optional<String>,

        /// A child package's file, or {expr, among} to pick one at run time.
        pub package: Optional<Form<ChildChoice>>,
        /// The child's parameters: values or {expr: ...}.
        pub with: Optional<Names<Spanned<Node>>>,
        /// {ChildName: ParentName}: connections of this package that stand in for the child's.
        pub connections: Optional<Names<Name>>,

        /// Repeats `steps` while an expression is true.
        pub r#for: Optional<ForEntry>,
        /// Repeats `steps` for each item of a collection.
        pub foreach: Optional<ForeachEntry>,
    }
}

/// `project.yaml`: what all the packages beneath it share.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProjectFile {
    #[serde(rename = "name")]
    _name: Option<String>,
    #[serde(rename = "description")]
    _description: Option<String>,
    pub parameters: Option<Names<ParameterEntry>>,
    pub connections: Option<Names<ConnectionEntry>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename = "Retry")]
pub struct RetryEntry {
    /// Further attempts. Default: 10.
    pub times: Option<Written<u32>>,
    /// The wait before the first retry. Default: 1s.
    pub initial: Option<Written<Period>>,
    /// Each wait is this many times the one before. Default: 2.
    pub multiplier: Option<Written<f64>>,
    /// The longest wait. Default: 2m.
    pub max: Option<Written<Period>>,
    /// Ends one attempt, which may then be retried.
    pub attempt_timeout: Option<Written<Period>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename = "StopWhen")]
pub struct ControlEntry {
    /// The step is stopped when the first value that this query returns is true.
    pub sql: Option<Written<String>>,
    /// One for each `?`: a value or {expr: ...}.
    pub params: Option<Vec<Spanned<Node>>>,
    pub connection: Option<Name>,
    /// The time between queries. Default: 1s.
    pub every: Option<Written<Period>>,
    /// An expression, in place of a query.
    pub expr: Option<Formula>,
}
