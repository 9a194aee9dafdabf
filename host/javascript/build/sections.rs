//! The top-level sections of a component or module.

use anyhow::{Result, bail};
use wasm_encoder::RawSection;
use wasmparser::{Chunk, Parser, Payload};

pub struct Section<'a> {
    pub payload: Payload<'a>,
    pub raw: RawSection<'a>,
}

pub fn sections(wasm: &[u8]) -> Result<Vec<Section<'_>>> {
    let (mut parser, mut at, mut found) = (Parser::new(0), 0, Vec::new());
    while at < wasm.len() {
        let Chunk::Parsed { consumed, payload } = parser.parse(&wasm[at..], true)? else { bail!("truncated wasm") };
        at += consumed;
        if let Payload::CodeSectionStart { .. } = payload {
            parser.skip_section();
        }
        if let Some((id, range)) = payload.as_section() {
            at = range.end;
            found.push(Section { payload, raw: RawSection { id, data: &wasm[range] } });
        }
    }
    Ok(found)
}
