//! All that the operator has granted to one run.

use std::path::PathBuf;
use std::sync::Arc;

use crate::folder::Protected;
use crate::grant::Holder;
use crate::net::{NetPattern, SystemResolver};
use crate::{GrantError, Grantor, Proxy, Refusal, Resolver};

/// The `--proxy` files, and the `--allow-*` flags, which add to the first of them.
#[derive(Clone, Debug, Default)]
pub struct Grants {
    pub proxies: Vec<Proxy>,
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    pub net: Vec<String>,
    pub private: bool,
    pub all: bool,
}

impl Grants {
    /// Whether the operator said nothing at all.
    pub fn is_empty(&self) -> bool {
        let Self { proxies, read, write, net, private, all } = self;
        proxies.is_empty() && read.is_empty() && write.is_empty() && net.is_empty() && !private && !all
    }
}

pub struct Access {
    /// The run's own comes first.
    grantors: Vec<Grantor>,
    secrets: Vec<String>,
}

impl Access {
    /// Opens the granted folders and reads the credentials. No connection may contain or lie within a
    /// `protected` path, a proxy's file or a credential's, whether or not it exists yet.
    pub fn new(grants: Grants, protected: Vec<PathBuf>) -> Result<Self, GrantError> {
        Self::with_resolver(grants, protected, Arc::new(SystemResolver))
    }

    pub fn with_resolver(
        grants: Grants,
        protected: Vec<PathBuf>,
        resolver: Arc<dyn Resolver>,
    ) -> Result<Self, GrantError> {
        let Grants { mut proxies, read, write, net, private, all } = grants;
        if proxies.is_empty() {
            proxies.push(Proxy::default());
        }
        let first = &mut proxies[0];
        first.read.extend(read);
        first.write.extend(write);
        first.private |= private;
        for text in &net {
            first.net.push(NetPattern::parse(text).map_err(GrantError::Net)?);
        }

        let protected = Arc::new(protect(&protected, &proxies));
        let mut access = Self { grantors: Vec::new(), secrets: Vec::new() };
        for proxy in proxies {
            if access.grantors.iter().any(|grantor| grantor.name() == proxy.name) {
                return Err(GrantError::SameName(proxy.name));
            }
            let holder =
                if access.grantors.is_empty() { Holder::Run { all } } else { Holder::Proxy(proxy.name.clone()) };
            let grantor = Grantor::new(proxy, holder, protected.clone(), resolver.clone(), &mut access.secrets)?;
            access.grantors.push(grantor);
        }
        access.secrets.retain(|secret| !secret.is_empty());
        Ok(access)
    }

    /// The proxy that a step's `run_as` names, or else the run's.
    pub fn proxy(&self, run_as: Option<&str>) -> Result<&Grantor, Refusal> {
        let Some(name) = run_as else { return Ok(&self.grantors[0]) };
        self.grantors.iter().find(|grantor| !name.is_empty() && grantor.name() == name).ok_or_else(|| {
            Refusal::new(format!("`run_as` names the proxy `{name}`, which this run was not given"))
                .cure("pass its file with --proxy")
        })
    }

    /// The texts of all credentials, to be masked in every output.
    pub fn secrets(&self) -> &[String] {
        &self.secrets
    }
}

fn protect(own: &[PathBuf], proxies: &[Proxy]) -> Protected {
    let mut protected = Protected::new();
    own.iter().for_each(|path| protected.add(path, "Stepwell's own files"));
    for proxy in proxies {
        proxy.file.iter().for_each(|file| protected.add(file, "a proxy in use"));
        for file in proxy.credentials.iter().flat_map(|(_, credential)| credential.files()) {
            protected.add(&proxy.base.join(file), "a credential in use");
        }
        for file in proxy.tls.iter().filter_map(|(_, tls)| tls.ca.as_ref()) {
            protected.add(file, "a CA file in use");
        }
    }
    protected
}
