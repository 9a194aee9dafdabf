//! A module's sections as bytes, for small changes that keep every index valid.

use anyhow::{Context, Result};
use wasm_encoder::{Encode, Module, RawSection, Section, SectionId};
use wasmparser::{BinaryReader, Payload};

pub struct Sections(Vec<(u8, Vec<u8>)>);

impl Sections {
    pub fn new(module: &[u8], payloads: &[Payload]) -> Self {
        let found = payloads.iter().filter_map(Payload::as_section);
        Self(found.map(|(id, range)| (id, module[range.start as usize..range.end as usize].to_vec())).collect())
    }

    pub fn count(&mut self, id: SectionId) -> Result<u32> {
        self.content(id.into()).map_or(Ok(0), |content| Ok(split(content)?.0))
    }

    pub fn replace(&mut self, section: &impl Section) -> Result<()> {
        *self.content(section.id())? = content_of(section)?;
        Ok(())
    }

    /// Adds the one item of `more` to the section of its kind, and returns its position there.
    pub fn append(&mut self, more: &impl Section) -> Result<u32> {
        let content = self.content(more.id())?;
        let (count, items) = split(content)?;
        let mut new_count = Vec::new();
        count.saturating_add(1).encode(&mut new_count);
        *content = [&new_count, items, split(&content_of(more)?)?.1].concat();
        Ok(count)
    }

    pub fn finish(&self) -> Vec<u8> {
        let mut module = Module::new();
        for (id, data) in &self.0 {
            module.section(&RawSection { id: *id, data });
        }
        module.finish()
    }

    fn content(&mut self, id: u8) -> Result<&mut Vec<u8>> {
        let section = self.0.iter_mut().find(|(found, _)| *found == id);
        Ok(&mut section.with_context(|| format!("it lacks section {id}, which its toolchain always writes"))?.1)
    }
}

fn content_of(section: &impl Section) -> Result<Vec<u8>> {
    let mut sized = Vec::new();
    section.encode(&mut sized);
    Ok(split(&sized)?.1.to_vec())
}

/// A leading number, and the rest.
fn split(bytes: &[u8]) -> Result<(u32, &[u8])> {
    let mut reader = BinaryReader::new(bytes, 0);
    Ok((reader.read_var_u32()?, &bytes[reader.current_position()..]))
}
