//! The GUIDs by which SSIS names packages, their versions, steps and runs.

use crate::plan::{Body, Package};

/// The same for the same parts, in SSIS's spelling.
pub fn guid(parts: &[&str]) -> String {
    let hex = blake3::hash(parts.join("\0").as_bytes()).to_hex().to_uppercase();
    format!("{{{}-{}-{}-{}-{}}}", &hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..32])
}

impl Package {
    /// `System::PackageID`
    pub fn guid(&self) -> String {
        self.id.clone().unwrap_or_else(|| guid(&[&self.step.name]))
    }

    /// `System::VersionGUID`, which any edit of the file changes unless the file states it.
    pub fn version_guid(&self) -> String {
        self.version_id.clone().unwrap_or_else(|| guid(&[self.step.place.source.text()]))
    }

    /// `System::SourceID` for one of its steps, by the path from the package that was started, or else for itself.
    pub fn source_guid(&self, step: Option<&str>) -> String {
        // Handlers compare `SourceID` with `PackageID` to pick out the package's own events.
        step.map_or_else(|| self.guid(), |path| guid(&[&self.step.name, path]))
    }

    /// [`Package::source_guid`] for any path of a run of this package, which may lead into a child.
    pub fn guid_at(&self, path: &str) -> String {
        let (mut package, mut step, mut is_package) = (self, &*self.step, true);
        let (mut names, mut handler) = (path.split('/').filter(|name| !name.is_empty()).peekable(), None);
        while let Some(name) = names.next() {
            is_package = false;
            if let Some(event) = name.strip_prefix('@') {
                handler = step.handlers.iter().find(|(own, _)| own.to_string() == event).map(|(_, graph)| graph);
            } else if let (Body::Child(call), None) = (&step.body, handler) {
                let Some(child) = call.candidates.iter().find(|own| *own.package.step.name == *name) else { break };
                (package, step, is_package) = (&child.package, &child.package.step, true);
            } else {
                // The last name needs no search among what may be thousands of steps.
                let graph = handler.take().or(step.children()).filter(|_| names.peek().is_some());
                let Some(part) = graph.and_then(|graph| graph.parts.iter().find(|own| *own.step.name == *name)) else {
                    break;
                };
                step = &part.step;
            }
        }
        package.source_guid((!is_package).then_some(path))
    }
}
