//! Before 2023, wasi-libc's first `malloc` took all memory up to `sbrk(0)`. Debian 12 ships such a version.

use anyhow::Result;
use wasm_encoder::{CodeSection, InstructionSink, MemorySection, MemoryType};
use wasmparser::{FunctionBody, Payload};

use super::sections::Sections;
use super::{ADAPTER_PAGES, PAGE};

const MEMORY_SIZE: [u8; 2] = [0x3f, 0];
/// `sbrk(0)`, which no symbol names in a stripped module: `memory.size`, `i32.const 16`, `i32.shl`.
const SBRK_OF_NOTHING: [u8; 5] = [0x3f, 0, 0x41, 16, 0x74];

/// Adds pages that `sbrk(0)` leaves out until the memory has grown past them, and returns their address. `None` if
/// the module has no `sbrk`. Newer versions of the library do not mind the change.
pub fn reserve_pages(payloads: &[Payload], sections: &mut Sections) -> Result<Option<u64>> {
    let memory = payloads.iter().find_map(|payload| match payload {
        Payload::MemorySection(memories) if memories.count() == 1 => memories.clone().into_iter().next()?.ok(),
        _ => None,
    });
    let Some(memory) = memory.filter(|memory| !memory.memory64 && memory.initial < 1 << 16) else { return Ok(None) };
    let (own_pages, all_pages) = (memory.initial as i32, memory.initial + ADAPTER_PAGES);
    let mut own_size = Vec::new();
    let mut instructions = InstructionSink::new(&mut own_size);
    instructions.i32_const(own_pages).memory_size(0).memory_size(0).i32_const(all_pages as i32).i32_eq().select();

    let (mut code, mut found) = (CodeSection::new(), false);
    for payload in payloads {
        let Payload::CodeSectionEntry(function) = payload else { continue };
        let mut body = function.as_bytes().to_vec();
        for at in find_sbrk(function)?.into_iter().rev() {
            body.splice(at..at + MEMORY_SIZE.len(), own_size.iter().copied());
            found = true;
        }
        code.raw(&body);
    }
    if !found {
        return Ok(None);
    }
    let maximum = memory.maximum.map(|pages| pages.saturating_add(ADAPTER_PAGES).min(1 << 16));
    let (shared, page_size_log2) = (memory.shared, memory.page_size_log2);
    let larger = MemoryType { minimum: all_pages, maximum, memory64: false, shared, page_size_log2 };
    sections.replace(MemorySection::new().memory(larger))?;
    sections.replace(&code)?;
    Ok(Some(memory.initial * PAGE))
}

/// Offsets within the body.
fn find_sbrk(function: &FunctionBody) -> Result<Vec<usize>> {
    let (bytes, mut found) = (function.as_bytes(), Vec::new());
    if bytes.array_windows().any(|window| *window == SBRK_OF_NOTHING) {
        // The same bytes may be part of a constant.
        for operator in function.get_operators_reader()?.into_iter_with_offsets() {
            let at = (operator?.1 - function.range().start) as usize;
            found.extend(bytes[at..].starts_with(&SBRK_OF_NOTHING).then_some(at));
        }
    }
    Ok(found)
}
