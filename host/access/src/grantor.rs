//! One proxy, ready to answer requests.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use stepwell_model::{ConnectionRequest, Limits};

use crate::folder::{FolderGrant, Protected};
use crate::grant::{Grant, Holder};
use crate::mail::Recipients;
use crate::net::NetPolicy;
use crate::target::Target;
use crate::{
    DatabasePermit, Endpoint, FolderPermit, GrantError, HttpPermit, Permit, Proxy, Refusal, Resolver, Scheme, Server,
    SmtpPermit, Tls,
};

#[derive(Debug)]
pub struct Grantor {
    name: String,
    limits: Arc<Limits>,
    folders: Vec<FolderGrant>,
    protected: Arc<Protected>,
    net: Arc<NetPolicy>,
    recipients: Recipients,
}

impl Grantor {
    pub(crate) fn new(
        proxy: Proxy,
        holder: Holder,
        protected: Arc<Protected>,
        resolver: Arc<dyn Resolver>,
        secrets: &mut Vec<String>,
    ) -> Result<Self, GrantError> {
        let Proxy { name, base, read, write, net, private, recipients, credentials, tls, limits, .. } = proxy;
        let folders = (read.into_iter().map(|path| (path, false)).chain(write.into_iter().map(|path| (path, true))))
            .map(|(path, write)| FolderGrant::open(&path, write).map_err(|cause| GrantError::Folder { path, cause }))
            .collect::<Result<_, _>>()?;
        let unreadable = |cause| Refusal::new(format!("the proxy `{name}` cannot read its credential: {cause}"));
        let credentials = credentials
            .into_iter()
            .map(|(pattern, setting)| (pattern, setting.read(&base, secrets).map_err(unreadable)))
            .collect();
        let tls = tls.into_iter().map(|(pattern, setting)| (pattern, Tls::new(setting))).collect();
        let net = Arc::new(NetPolicy { holder, private, granted: net, credentials, tls, resolver });
        Ok(Self { name, limits: Arc::new(limits), folders, protected, net, recipients })
    }

    /// Empty when the run has flags and no proxy.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn limits(&self) -> &Arc<Limits> {
        &self.limits
    }

    /// Decides without touching the network or creating anything.
    pub fn permit(&self, request: &ConnectionRequest) -> Result<Permit, Refusal> {
        self.decide(request).map_err(|refusal| refusal.of(&request.name))
    }

    fn decide(&self, request: &ConnectionRequest) -> Result<Permit, Refusal> {
        Ok(match Target::of(request)? {
            Target::Folder(path) => {
                self.protected.check(&path)?;
                Permit::Folder(self.folder(request, path)?)
            }
            Target::Sqlite { folder, file } => {
                // Only the file is exposed, so its folder may hold what is protected.
                self.protected.check(&folder.join(&file))?;
                Permit::Database(DatabasePermit::Sqlite { folder: self.folder(request, folder)?, file })
            }
            Target::Server(endpoint) => {
                let server = self.server(request, endpoint)?;
                match server.endpoint().scheme {
                    Scheme::Http | Scheme::Https => Permit::Http(HttpPermit { server }),
                    Scheme::Postgres | Scheme::Mssql => Permit::Database(DatabasePermit::Server(server)),
                    Scheme::Smtp | Scheme::Smtps => {
                        Permit::Smtp(SmtpPermit { server, recipients: self.recipients.clone() })
                    }
                }
            }
        })
    }

    fn folder(&self, request: &ConnectionRequest, path: PathBuf) -> Result<FolderPermit, Refusal> {
        let reached = if self.net.holder.has_all() {
            let root = path.ancestors().last().unwrap_or(Path::new("/"));
            FolderGrant::open(root, true).map_or_else(|error| Some(Err(error)), |all| all.reach(&path, true))
        } else {
            self.folders.iter().find_map(|grant| grant.reach(&path, request.write))
        };
        match reached {
            Some(Ok(place)) => Ok(FolderPermit::new(&request.name, path, request.write, place)),
            Some(Err(error)) => Err(Refusal::new(format!("cannot open the folder {}: {error}", path.display()))),
            None => {
                let verb = if request.write { "writing to" } else { "reading" };
                let cause = format!("{verb} {} is not granted", path.display());
                Err(self.net.holder.refuse(cause, &Grant::Folder { path, write: request.write }))
            }
        }
    }

    fn server(&self, request: &ConnectionRequest, endpoint: Endpoint) -> Result<Server, Refusal> {
        if !self.net.grants(&endpoint) {
            let grant = Grant::Net(endpoint.host_and_port());
            return Err(self.net.holder.refuse(format!("{endpoint} is not granted"), &grant));
        }
        // An unreadable credential is better reported before anything runs.
        self.net.credential(&endpoint)?;
        Ok(Server::new(&request.name, endpoint, self.net.clone()))
    }
}
