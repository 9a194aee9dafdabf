//! Grants for what a test case puts in place of a package's connections.

use std::path::Path;

use crate::net::NetPattern;
use crate::{Grants, Proxy, Refusal};

impl Grants {
    /// Lets every proxy reach `folder` and `servers`. Each name in `run_as` that no proxy has gets one with no more.
    pub fn with_stand_ins<'a>(
        mut self,
        folder: &Path,
        servers: &[String],
        run_as: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self, Refusal> {
        let servers = servers.iter().map(|server| NetPattern::parse(server)).collect::<Result<Vec<_>, _>>()?;
        if self.proxies.is_empty() {
            self.proxies.push(Proxy::default());
        }
        for name in run_as {
            if self.proxies.iter().all(|proxy| proxy.name != name) {
                let limits = self.proxies[0].limits.clone();
                self.proxies.push(Proxy { name: name.to_owned(), limits, ..Proxy::default() });
            }
        }
        for proxy in &mut self.proxies {
            proxy.write.push(folder.to_owned());
            proxy.net.extend(servers.iter().cloned());
        }
        Ok(self)
    }
}
