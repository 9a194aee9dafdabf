//! Which adapter turns a core module into a component.

use wasi_preview1_component_adapter_provider::{
    WASI_SNAPSHOT_PREVIEW1_COMMAND_ADAPTER, WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER,
};
use wasmparser::{Parser, Payload};

/// A module built on wit-bindgen's bindings carries its world, so its author needs no component linker. Unless it
/// has a `main` as well, it is a library of that world's exports.
pub fn for_module(module: &[u8]) -> &'static [u8] {
    let (mut has_world, mut has_start) = (false, false);
    for payload in Parser::new(0).parse_all(module).map_while(Result::ok) {
        match payload {
            Payload::CustomSection(section) => has_world |= section.name().starts_with("component-type"),
            Payload::ExportSection(exports) => {
                has_start = exports.into_iter().map_while(Result::ok).any(|export| export.name == "_start");
            }
            _ => {}
        }
    }
    if has_world && !has_start {
        WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER
    } else {
        WASI_SNAPSHOT_PREVIEW1_COMMAND_ADAPTER
    }
}
