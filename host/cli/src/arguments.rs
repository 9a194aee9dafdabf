//! Options that several commands share.

use std::path::{Path, PathBuf};

use stepwell_access::{Grants, Proxy};
use stepwell_logs::{DumpRule, Logging, Target};
use stepwell_model::Diagnostic;
use stepwell_runner::{Request, Runner, is_file_name};
use stepwell_signing::Signer;

use crate::exit::{Exit, Problem};
use crate::folders;

#[derive(clap::Args)]
pub struct RequestOptions {
    /// A parameter's value
    #[arg(long, value_name = "NAME=VALUE")]
    param: Vec<String>,
    /// Parameters from a YAML or JSON file; use it for secrets
    #[arg(long, value_name = "FILE")]
    param_file: Vec<PathBuf>,
    /// The first value of one of the package's own variables
    #[arg(long, value_name = "VARIABLE=VALUE")]
    set: Vec<String>,
    /// Another address for a connection
    #[arg(long, value_name = "NAME=ADDRESS")]
    connection: Vec<String>,
    /// Parameter values and addresses from the catalog, or from a file
    #[arg(long, value_name = "NAME|FILE")]
    environment: Option<String>,
    /// The folder beneath which all code must lie [default: the package's]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Refuse the package unless this public key, or another one given so, has signed it
    #[arg(long, value_name = "KEY|FILE")]
    trust: Vec<String>,
    #[command(flatten)]
    grants: GrantOptions,
}

impl RequestOptions {
    /// The request, but for its package and its log level.
    pub fn load(self) -> Result<Request, Problem> {
        let signers = self.trust.iter().map(|word| Signer::load(word)).collect::<Result<_, _>>();
        Ok(Request {
            root: self.root,
            environment: self.environment,
            parameter_files: self.param_file,
            parameters: pairs("--param", self.param)?,
            variables: pairs("--set", self.set)?,
            connections: pairs("--connection", self.connection)?,
            signers: signers.map_err(|diagnostic| Problem::new(Exit::Usage, diagnostic))?,
            grants: self.grants.load()?,
            ..Request::default()
        })
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Grants")]
pub struct GrantOptions {
    /// Let the package read this folder
    #[arg(long, value_name = "DIR")]
    allow_read: Vec<PathBuf>,
    /// Let the package read and write this folder
    #[arg(long, value_name = "DIR")]
    allow_write: Vec<PathBuf>,
    /// Let the package reach this server, or URLs with this prefix
    #[arg(long, value_name = "HOST[:PORT]|URL")]
    allow_net: Vec<String>,
    /// Let HTTP go to names that resolve to loopback, private or link-local addresses
    #[arg(long)]
    allow_private: bool,
    /// Grant every connection that the package lists; this trusts its author
    #[arg(long)]
    allow_all: bool,
    /// Grants, credentials and limits from a file or the catalog. The first is the run's; `run_as` may name the others
    #[arg(long, value_name = "FILE|NAME")]
    proxy: Vec<PathBuf>,
}

impl GrantOptions {
    pub fn load(self) -> Result<Grants, Problem> {
        let proxies = self.proxy.iter().map(|word| proxy(word)).collect::<Result<_, _>>();
        Ok(Grants {
            proxies: proxies?,
            read: self.allow_read,
            write: self.allow_write,
            net: self.allow_net,
            private: self.allow_private,
            all: self.allow_all,
        })
    }
}

fn proxy(word: &Path) -> Result<Proxy, Problem> {
    if is_file_name(word) || word.components().nth(1).is_some() {
        return Proxy::load(word).map_err(|diagnostic| Problem::new(Exit::Rejected, diagnostic));
    }
    Runner::open(folders::home()?, folders::cache()?).stored_proxy(&word.to_string_lossy()).map_err(Problem::rejected)
}

#[derive(clap::Args)]
#[command(next_help_heading = "Logs and dumps")]
pub struct LogOptions {
    /// Also log to text:FILE, xml:FILE, jsonl:FILE, table:DATABASE or syslog[:ADDRESS]
    #[arg(long, value_name = "KIND:WHERE")]
    log: Vec<String>,
    /// At each error, write a file with the guest's stack, the variables and the last events
    #[arg(long)]
    dump_on_error: bool,
    /// Write one at each error, warning or information with this code
    #[arg(long, value_name = "CODE", value_parser = DumpRule::parse_code, allow_negative_numbers = true)]
    dump_on: Vec<i32>,
    /// Where dumps go [default: `dumps` in STEPWELL_HOME]
    #[arg(long, value_name = "DIR")]
    dump_dir: Option<PathBuf>,
}

impl LogOptions {
    pub fn load(self) -> Result<Logging, Problem> {
        let targets = self.log.iter().map(|word| Target::parse(word)).collect::<Result<_, _>>();
        Ok(Logging {
            targets: targets.map_err(|cause| Problem::new(Exit::Usage, Diagnostic::new(format!("--log: {cause}"))))?,
            dump: DumpRule { on_error: self.dump_on_error, codes: self.dump_on, folder: self.dump_dir },
        })
    }
}

/// Splits each `NAME=VALUE`. This is not left to clap, whose error would repeat what may be a secret.
pub fn pairs(flag: &str, words: Vec<String>) -> Result<Vec<(String, String)>, Problem> {
    let split = |word: String| word.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned()));
    let pairs: Option<_> = words.into_iter().map(split).collect();
    pairs.ok_or_else(|| {
        Problem::new(Exit::Usage, Diagnostic::new(format!("{flag} takes NAME=VALUE, and one has no `=`")))
    })
}
