//! Go's heap starts at the end of its data and never skips a page.

use anyhow::{Context, Result};
use wasm_encoder::{ConstExpr, DataSection};
use wasmparser::{DataKind, Operator, Payload};

use super::sections::Sections;
use super::{ADAPTER_PAGES, PAGE};

/// Starts the heap later, and returns the address of the gap. `None` if the module is not Go's.
pub fn reserve_pages(payloads: &[Payload], sections: &mut Sections) -> Result<Option<u64>> {
    if !payloads.iter().any(names_go_compiler) {
        return Ok(None);
    }
    let (end_address, end) = find_end_of_data(&data_image(payloads)?)
        .context("the memory layout of this version of Go is unknown, so its heap cannot be kept safe")?;
    let reserved = end.next_multiple_of(PAGE);

    // A later segment overwrites an earlier one.
    let (at, new_end) = (ConstExpr::i32_const(end_address as i32), (reserved + ADAPTER_PAGES * PAGE).to_le_bytes());
    sections.append(DataSection::new().active(0, &at, new_end))?;
    Ok(Some(reserved))
}

fn names_go_compiler(payload: &Payload) -> bool {
    matches!(payload, Payload::CustomSection(section)
        if section.name() == "producers" && String::from_utf8_lossy(section.data()).contains("Go cmd/compile"))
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
