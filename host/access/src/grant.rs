//! The grant that a request lacks, worded for the operator to copy.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;
use stepwell_model::ConnectionRequest;

use crate::Refusal;
use crate::target::Target;

pub(crate) enum Grant {
    Folder { path: PathBuf, write: bool },
    Net(String),
    Private,
}

/// Where a grant would have to be added. Flags reach only the run's own proxy.
#[derive(Debug)]
pub(crate) enum Holder {
    Run { all: bool },
    Proxy(String),
}

impl Holder {
    pub fn has_all(&self) -> bool {
        matches!(self, Self::Run { all: true })
    }

    pub fn refuse(&self, cause: String, grant: &Grant) -> Refusal {
        let (key, value) = match grant {
            Grant::Folder { path, write } => (if *write { "write" } else { "read" }, Some(path.to_string_lossy())),
            Grant::Net(server) => ("net", Some(server.into())),
            Grant::Private => ("private", None),
        };
        Refusal::new(cause).cure(match (self, value) {
            (Self::Run { .. }, None) => format!("grant it with --allow-{key}"),
            (Self::Run { .. }, Some(value)) => {
                format!("grant it with --allow-{key} {}", shlex::try_quote(&value).unwrap_or_default())
            }
            (Self::Proxy(name), None) => format!("set `{key}: true` in the proxy `{name}`"),
            (Self::Proxy(name), Some(value)) => format!("add {value:?} to `{key}` in the proxy `{name}`"),
        })
    }
}

#[derive(Default, Serialize)]
struct Smallest<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    read: BTreeSet<PathBuf>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    write: BTreeSet<PathBuf>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    net: BTreeSet<String>,
}

/// The YAML of a proxy that grants these requests and nothing more.
pub fn smallest_proxy(name: &str, requests: &[ConnectionRequest]) -> Result<String, Refusal> {
    let (mut read, mut write, mut servers) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for request in requests {
        match Target::of(request).map_err(|refusal| refusal.of(&request.name))? {
            Target::Folder(folder) | Target::Sqlite { folder, .. } => {
                if request.write { &mut write } else { &mut read }.insert(folder);
            }
            Target::Server(endpoint) => servers.push(endpoint),
        }
    }
    let outermost = |folders: &BTreeSet<PathBuf>| -> BTreeSet<PathBuf> {
        let nested = |folder: &PathBuf| folder.ancestors().skip(1).any(|outer| folders.contains(outer));
        folders.iter().filter(|folder| !nested(folder)).cloned().collect()
    };
    read.retain(|folder| !folder.ancestors().any(|outer| write.contains(outer)));
    let net = servers
        .iter()
        .filter(|inner| !servers.iter().any(|outer| outer.path.len() < inner.path.len() && outer.covers(inner)));
    let net = net.map(ToString::to_string).collect();
    serde_saphyr::to_string(&Smallest { name, read: outermost(&read), write: outermost(&write), net })
        .map_err(|error| Refusal::new(format!("cannot write the proxy: {error}")))
}
