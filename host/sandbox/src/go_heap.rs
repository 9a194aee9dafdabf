//! Keeps a Go program's heap off the preview-1 adapter.
//!
//! The adapter takes two pages by growing the memory. Go assumes that everything from the end of its data upwards
//! is its own, so after a megabyte of heap the two would silently overwrite each other. The module is changed to
//! start its heap two pages later, and to export an allocator that hands those pages to the adapter.

use anyhow::{Context, Result, bail};
use wasm_encoder::{
    CodeSection, ConstExpr, DataSection, Encode, ExportKind, ExportSection, Function, FunctionSection, GlobalSection,
    GlobalType, Module, RawSection, Section, SectionId, TypeSection, ValType,
};
use wasmparser::{BinaryReader, DataKind, Operator, Parser, Payload};

const PAGE: u64 = 64 << 10;
/// The adapter's stack and its state.
const ADAPTER_BYTES: u64 = 2 * PAGE;
/// wit-component gives this export to the adapter, in place of growing the memory.
const ALLOCATOR: &str = "cabi_realloc_adapter";

/// The changed module, or `None` if it is not Go's or brings an allocator of its own.
pub fn make_room_for_adapter(module: &[u8]) -> Result<Option<Vec<u8>>> {
    let payloads: Vec<_> = Parser::new(0).parse_all(module).collect::<Result<_, _>>()?;
    if !payloads.iter().any(names_go_compiler) || payloads.iter().any(exports_allocator) {
        return Ok(None);
    }
    let mut sections = Vec::new();
    for (id, range) in payloads.iter().filter_map(Payload::as_section) {
        sections.push((id, module[range.start as usize..range.end as usize].to_vec()));
    }
    let (end_address, end) = find_end_of_data(&data_image(&payloads)?)
        .context("the memory layout of this version of Go is unknown, so its heap cannot be kept safe")?;
    let reserved = end.next_multiple_of(PAGE);

    // A later segment overwrites an earlier one.
    let (at, new_end) = (ConstExpr::i32_const(end_address as i32), (reserved + ADAPTER_BYTES).to_le_bytes());
    append(&mut sections, DataSection::new().active(0, &at, new_end))?;
    add_allocator(&mut sections, reserved)?;

    let mut changed = Module::new();
    for (id, data) in &sections {
        changed.section(&RawSection { id: *id, data });
    }
    Ok(Some(changed.finish()))
}

fn names_go_compiler(payload: &Payload) -> bool {
    matches!(payload, Payload::CustomSection(section)
        if section.name() == "producers" && String::from_utf8_lossy(section.data()).contains("Go cmd/compile"))
}

fn exports_allocator(payload: &Payload) -> bool {
    matches!(payload, Payload::ExportSection(exports)
        if exports.clone().into_iter().flatten().any(|export| export.name.starts_with("cabi_realloc")))
}

/// Linear memory as the data segments fill it.
fn data_image(payloads: &[Payload]) -> Result<Vec<u8>> {
    let mut image = Vec::new();
    for payload in payloads {
        let Payload::DataSection(segments) = payload else { continue };
        for segment in segments.clone() {
            let segment = segment?;
            let DataKind::Active { offset_expr, .. } = segment.kind else { continue };
            let Operator::I32Const { value } = offset_expr.get_operators_reader().read()? else { continue };
            let (start, length) = (value as u32 as usize, segment.data.len());
            image.resize(image.len().max(start + length), 0);
            image[start..][..length].copy_from_slice(segment.data);
        }
    }
    Ok(image)
}

/// The address and value of `runtime.firstmoduledata.end`, where the heap starts. A stripped module has no symbols,
/// so the field is known by its neighbours: the bounds of four data sections in order, two coverage fields, `end`,
/// and two pointers into the read-only data below them all.
fn find_end_of_data(image: &[u8]) -> Option<(usize, u64)> {
    let words: Vec<_> = image.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)).collect();
    let mut found = words.array_windows().enumerate().filter_map(|(index, fields): (_, &[u64; 13])| {
        let [ref bounds @ .., _, _, end, gc_data, gc_bss] = *fields;
        let ascending = bounds.is_sorted() && bounds[0] < bounds[3] && bounds[3] < bounds[7];
        let is_last = (bounds[7]..bounds[7].saturating_add(PAGE)).contains(&end);
        let spans_the_data = bounds[0] < image.len() as u64 && (image.len() as u64..1 << 31).contains(&end);
        let points_below = [gc_data, gc_bss].iter().all(|pointer| (1..bounds[0]).contains(pointer));
        (ascending && is_last && spans_the_data && points_below).then_some(((index + 10) * 8, end))
    });
    found.next().filter(|_| found.next().is_none())
}

/// Adds `fn(old, old_size, align, size)`, which returns `start` and then each further page.
fn add_allocator(sections: &mut [(u8, Vec<u8>)], start: u64) -> Result<()> {
    let mut types = TypeSection::new();
    types.ty().function([ValType::I32; 4], [ValType::I32]);
    let signature = append(sections, &types)?;
    let counter = GlobalType { val_type: ValType::I32, mutable: true, shared: false };
    let next = append(sections, GlobalSection::new().global(counter, &ConstExpr::i32_const(start as i32)))?;

    let mut body = Function::new([]);
    body.instructions().global_get(next).global_get(next).i32_const(PAGE as i32).i32_add().global_set(next).end();
    append(sections, CodeSection::new().function(&body))?;
    // Go imports nothing but functions.
    let imports = split(section(sections, SectionId::Import.into())?)?.0;
    let function = imports + append(sections, FunctionSection::new().function(signature))?;
    append(sections, ExportSection::new().export(ALLOCATOR, ExportKind::Func, function))?;
    Ok(())
}

/// Adds the one item of `more` to the section of its kind, and returns its position there.
fn append(sections: &mut [(u8, Vec<u8>)], more: &impl Section) -> Result<u32> {
    let mut encoded = Vec::new();
    more.encode(&mut encoded);
    let (_size, content) = split(&encoded)?;
    let section = section(sections, more.id())?;
    let (count, items) = split(section)?;
    let mut longer = Vec::new();
    (count + 1).encode(&mut longer);
    *section = [&longer, items, split(content)?.1].concat();
    Ok(count)
}

fn section(sections: &mut [(u8, Vec<u8>)], id: u8) -> Result<&mut Vec<u8>> {
    match sections.iter_mut().find(|(found, _)| *found == id) {
        Some((_, content)) => Ok(content),
        None => bail!("it lacks section {id}, which Go always writes"),
    }
}

/// A leading number, and the rest.
fn split(bytes: &[u8]) -> Result<(u32, &[u8])> {
    let mut reader = BinaryReader::new(bytes, 0);
    Ok((reader.read_var_u32()?, &bytes[reader.current_position()..]))
}
