//! A request as it goes to another machine. It has no room for a grant, nor for a file of that machine.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use stepwell_access::Grants;
use stepwell_catalog::LogLevel;
use stepwell_logs::{Logging, Target};
use stepwell_model::{CodeTree, Diagnostic, Limits, Override, Source};
use stepwell_signing::Signer;

use crate::environment::read_if_a_file;
use crate::prepare::read_parameters;
use crate::stored_tree::StoredTree;
use crate::{Prepared, Rejection, Request, Runner, is_stored};

/// It may hold secrets.
#[derive(Serialize, Deserialize)]
pub struct Order {
    /// The package's own name, as far as that can be told without checking it.
    pub name: String,
    pub package: PathBuf,
    /// The run to continue, and the step to start at.
    pub resume: Option<(u64, Option<String>)>,
    version: u64,
    parameters: Vec<(String, String)>,
    variables: Vec<(String, String)>,
    connections: Vec<(String, String)>,
    base: Option<PathBuf>,
    environment: Option<String>,
    overrides: Vec<Override>,
    /// Names in the catalog.
    proxies: Vec<String>,
    signers: Vec<String>,
    log_tables: Vec<String>,
    log_level: String,
    only: Option<String>,
    sent: Sent,
}

/// Files as the sender read them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sent {
    /// Names with texts.
    pub(crate) parameter_files: Vec<(String, String)>,
    /// Its text and its folder.
    pub(crate) environment: Option<(String, PathBuf)>,
}

impl std::fmt::Debug for Sent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sent").finish_non_exhaustive()
    }
}

impl Order {
    /// Reads the request's files, and fixes the project's version. With `resume`, the request's package is not used.
    pub fn new(runner: &Runner, request: Request, resume: Option<(u64, Option<String>)>) -> Result<Order, Rejection> {
        let proxies = proxy_names(&request.grants).map_err(Rejection::Usage)?;
        let log_tables = log_tables(request.logging).map_err(Rejection::Usage)?;
        let (package, resume) = match resume {
            Some((run, from)) => runner.resumable(run).map(|(run, saved)| (saved.package, Some((run, from))))?,
            None => (request.package, None),
        };
        if !is_stored(&package) {
            let refusal =
                Diagnostic::new(format!("workers run deployed packages, and {} is a file", package.display()));
            let hint = "`stepwell deploy DIR FOLDER/PROJECT`, and then run catalog:FOLDER/PROJECT/FILE";
            return Err(Rejection::Usage(refusal.hint(hint)));
        }
        let tree = StoredTree::open(runner, &package, request.version)?;
        let read = |file: &PathBuf| read_parameters(file).map(|source| (source.name().into(), source.text().into()));
        let parameter_files = request.parameter_files.iter().map(read).collect::<Result<_, _>>();
        let environment = request.environment.as_deref().map(read_if_a_file).transpose()?.flatten();
        Ok(Order {
            name: name(&tree).unwrap_or_else(|| package.file_stem().unwrap_or_default().to_string_lossy().into()),
            package: tree.package,
            resume,
            version: tree.version.version,
            parameters: request.parameters,
            variables: request.variables,
            connections: request.connections,
            base: request.base.or_else(|| std::env::current_dir().ok()),
            environment: request.environment,
            overrides: request.overrides,
            proxies,
            signers: request.signers.iter().map(Signer::to_string).collect(),
            log_tables,
            log_level: request.log_level.name().into(),
            only: request.only,
            sent: Sent {
                parameter_files: parameter_files.map_err(Rejection::Usage)?,
                environment: environment.map(|file| (file.source.text().into(), file.base)),
            },
        })
    }

    pub fn log_level(&self) -> LogLevel {
        LogLevel::from_name(&self.log_level).unwrap_or_default()
    }

    /// Looks the proxies up as they are now. `lost` is a run of this order whose worker was lost.
    pub async fn prepare(&self, runner: &Runner, lost: Option<u64>) -> Result<Prepared, Rejection> {
        // A first one without a name leaves the run itself with no grant.
        let proxy = |name: &String| if name.is_empty() { Ok(Default::default()) } else { runner.stored_proxy(name) };
        let proxies = self.proxies.iter().map(proxy).collect::<Result<_, _>>()?;
        let signers = self.signers.iter().map(|key| Signer::parse(key).map_err(Diagnostic::new));
        let targets = self.log_tables.iter().cloned().map(Target::Table).collect();
        let request = Request {
            package: self.package.clone(),
            version: Some(self.version),
            parameters: self.parameters.clone(),
            variables: self.variables.clone(),
            connections: self.connections.clone(),
            base: self.base.clone(),
            environment: self.environment.clone(),
            overrides: self.overrides.clone(),
            grants: Grants { proxies, ..Grants::default() },
            signers: signers.collect::<Result<_, _>>()?,
            logging: Logging { targets, ..Logging::default() },
            log_level: self.log_level(),
            only: self.only.clone(),
            sent: Some(self.sent.clone()),
            ..Request::default()
        };
        match (lost, &self.resume) {
            (Some(run), _) => runner.prepare_resume(run, None, runner.taking_over(run, request)?).await,
            (None, Some((run, from))) => runner.prepare_continuation(*run, from.as_deref(), request).await,
            (None, None) => runner.prepare(request).await,
        }
    }
}

fn name(tree: &StoredTree) -> Option<String> {
    #[derive(Deserialize)]
    struct Head {
        name: String,
    }
    let bytes = tree.read(&tree.package, Limits::default().package.bytes()).ok()?;
    Some(Source::from_bytes("", &bytes).ok()?.parse::<Head>().ok()?.name)
}

fn proxy_names(grants: &Grants) -> Result<Vec<String>, Diagnostic> {
    let flags = Grants { proxies: Vec::new(), ..grants.clone() };
    let cause = if !flags.is_empty() {
        "a worker takes no --allow-* option from the sender"
    } else if grants.proxies.iter().any(|proxy| proxy.is_from_a_file()) {
        "a worker takes no proxy file from the sender"
    } else {
        return Ok(grants.proxies.iter().map(|proxy| proxy.name().to_owned()).collect());
    };
    Err(Diagnostic::new(cause).hint("store the grants with `stepwell proxy apply FILE`, and pass --proxy NAME"))
}

fn log_tables(Logging { targets, dump }: Logging) -> Result<Vec<String>, Diagnostic> {
    if dump.on_error || !dump.codes.is_empty() || dump.folder.is_some() {
        return Err(Diagnostic::new("a worker writes no dump for the sender").hint("run the package here to get one"));
    }
    let table = |target| match target {
        Target::Table(database) => Ok(database),
        _ => Err(Diagnostic::new("a worker logs only to the catalog, and to a table that it is granted")
            .hint("`stepwell logs RUN --json` prints a run's events on any machine")),
    };
    targets.into_iter().map(table).collect()
}
