//! Turns a preview-1 module into a component, so that it goes through the same guarded imports as every guest.
//!
//! The adapter that does so takes two pages of the module's memory, by growing it. Some runtimes take all memory
//! above their data for their heap, and the two would silently overwrite each other. Such a module is changed to
//! leave two pages out, and to export an allocator that hands them to the adapter.

mod adapter;
mod go;
mod libc;
mod sections;

use anyhow::Result;
use wasi_preview1_component_adapter_provider::WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME;
use wasm_encoder::{
    CodeSection, ConstExpr, ExportKind, ExportSection, Function, FunctionSection, GlobalSection, GlobalType, SectionId,
    TypeSection, ValType,
};
use wasmparser::{Parser, Payload};
use wit_component::ComponentEncoder;

use self::sections::Sections;

const PAGE: u64 = 64 << 10;
/// The adapter's stack and its state.
const ADAPTER_PAGES: u64 = 2;
/// wit-component gives this export to the adapter, in place of growing the memory.
const ALLOCATOR: &str = "cabi_realloc_adapter";

pub fn adapt(module: &[u8]) -> Result<Vec<u8>> {
    let changed = make_room_for_adapter(module)?;
    ComponentEncoder::default()
        .module(changed.as_deref().unwrap_or(module))?
        .adapter(WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME, adapter::for_module(module))?
        .encode()
}

fn make_room_for_adapter(module: &[u8]) -> Result<Option<Vec<u8>>> {
    let payloads: Vec<_> = Parser::new(0).parse_all(module).collect::<Result<_, _>>()?;
    let mut sections = Sections::new(module, &payloads);
    if payloads.iter().any(exports_allocator) || sections.count(SectionId::Import)? == 0 {
        return Ok(None);
    }
    let reserved = match go::reserve_pages(&payloads, &mut sections)? {
        Some(start) => Some(start),
        None => libc::reserve_pages(&payloads, &mut sections)?,
    };
    let Some(start) = reserved else { return Ok(None) };
    add_allocator(&mut sections, start)?;
    Ok(Some(sections.finish()))
}

fn exports_allocator(payload: &Payload) -> bool {
    matches!(payload, Payload::ExportSection(exports)
        if exports.clone().into_iter().flatten().any(|export| export.name.starts_with("cabi_realloc")))
}

/// Adds `fn(old, old_size, align, size)`, which returns `start` and then each further page.
fn add_allocator(sections: &mut Sections, start: u64) -> Result<()> {
    let mut types = TypeSection::new();
    types.ty().function([ValType::I32; 4], [ValType::I32]);
    let signature = sections.append(&types)?;
    let counter = GlobalType { val_type: ValType::I32, mutable: true, shared: false };
    let next = sections.append(GlobalSection::new().global(counter, &ConstExpr::i32_const(start as i32)))?;

    let mut body = Function::new([]);
    body.instructions().global_get(next).global_get(next).i32_const(PAGE as i32).i32_add().global_set(next).end();
    sections.append(CodeSection::new().function(&body))?;
    // A module that imports anything but functions is refused afterwards.
    let imports = sections.count(SectionId::Import)?;
    let function = imports + sections.append(FunctionSection::new().function(signature))?;
    sections.append(ExportSection::new().export(ALLOCATOR, ExportKind::Func, function))?;
    Ok(())
}
