//! Frees the snapshot from what was only needed to take it.

use anyhow::{Context, Result, ensure};
use wasmparser::Payload;

use crate::sections::sections;

/// componentize-qjs wraps the snapshot, the largest nested component, with a stub that makes its module loader
/// trap. Unwrapped, it asks the host for modules, so scripts get QuickJS's own `import`.
pub fn without_loader_stub(composed: &[u8]) -> Result<&[u8]> {
    sections(composed)?
        .into_iter()
        .filter(|section| matches!(section.payload, Payload::ComponentSection { .. }))
        .map(|section| section.raw.data)
        .max_by_key(|component| component.len())
        .context("the snapshot is no longer a nested component")
}

pub fn rename_imports(component: &[u8], from: &str, to: &str) -> Result<Vec<u8>> {
    ensure!(from.len() == to.len(), "imports are renamed in place");
    let mut renamed = component.to_vec();
    for section in sections(component)? {
        if let Payload::ComponentImportSection(imports) = section.payload {
            for at in imports.range().filter(|&at| component[at..].starts_with(from.as_bytes())) {
                renamed[at..][..to.len()].copy_from_slice(to.as_bytes());
            }
        }
    }
    Ok(renamed)
}
