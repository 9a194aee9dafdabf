//! Signatures are made and verified over the digests of what was loaded, so no file can be swapped in between.

use std::path::PathBuf;

use stepwell_model::{CodeTree, Diagnostic, Source};
use stepwell_signing::{Demand, LARGEST_SIGNATURE, Manifest, signature_file};
use stepwell_tasks::Library;

use crate::prepare::Loaded;
use crate::{Rejection, Request, Runner};

impl Request {
    /// Each must be met, since a step may run as any proxy that the run is given.
    pub fn demands(&self) -> Vec<Demand> {
        let proxies = self.grants.proxies.iter().filter(|proxy| !proxy.signers().is_empty());
        let proxies = proxies
            .map(|proxy| Demand { holder: format!("the proxy `{}`", proxy.name()), signers: proxy.signers().to_vec() });
        let own =
            (!self.signers.is_empty()).then(|| Demand { holder: "--trust".into(), signers: self.signers.clone() });
        proxies.chain(own).collect()
    }
}

impl Runner {
    /// What there is to sign in a valid package, and the file that its signature belongs in.
    pub async fn manifest(&self, request: &Request) -> Result<(Manifest, PathBuf), Rejection> {
        let loaded = self.load(request)?;
        let (package, library) = (&loaded.plan.package.file, self.library(&loaded).await?);
        Ok((Manifest::new(package, library.pins()), signature_file(package)))
    }
}

pub(crate) fn verify(Loaded { plan, tree, demands, .. }: &Loaded, library: &Library) -> Result<(), Diagnostic> {
    let Some(first) = demands.first() else { return Ok(()) };
    let (package, file) = (&plan.package.file, signature_file(&plan.package.file));
    let refuse = |demand: &Demand, cause: String| {
        let (name, holder) = (tree.name(package), &demand.holder);
        Diagnostic::new(format!("{name} must be signed with a key that {holder} names, but {cause}"))
            .hint("whoever holds such a key signs it with `stepwell sign`")
    };
    let bytes = tree.read(&file, LARGEST_SIGNATURE);
    let bytes = bytes.map_err(|error| refuse(first, format!("{} cannot be read: {error}", tree.name(&file))))?;
    let (signature, manifest) = (Source::from_bytes(tree.name(&file), &bytes)?, Manifest::new(package, library.pins()));
    demands.iter().try_for_each(|demand| demand.verify(&signature, &manifest).map_err(|cause| refuse(demand, cause)))
}
