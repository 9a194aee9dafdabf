//! The GUIDs by which SSIS names packages, their versions, steps and runs.

use crate::plan::Package;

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

    /// `System::VersionGUID`, which any edit of the file changes.
    pub fn version_guid(&self) -> String {
        guid(&[self.step.place.source.text()])
    }
}
