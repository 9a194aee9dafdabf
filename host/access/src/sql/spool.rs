//! Rows set aside in a nameless temporary file, so that the connection is free for another statement.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use super::batch::{Batch, Packed};
use super::quota::Share;

pub(super) struct Spool {
    file: File,
    batches: u64,
    pub(super) disk: Share,
}

impl Spool {
    pub(super) fn create(disk: Share) -> io::Result<Self> {
        Ok(Self { file: tempfile::tempfile()?, batches: 0, disk })
    }

    pub(super) fn write(&mut self, batch: &Batch) -> io::Result<()> {
        let Packed { kinds, slots, text, bytes } = &batch.packed;
        let slots: Vec<u8> = slots.iter().flat_map(|slot| slot.to_le_bytes()).collect();
        for part in [kinds, &slots, text.as_bytes(), bytes] {
            self.file.write_all(&(part.len() as u64).to_le_bytes())?;
            self.file.write_all(part)?;
        }
        self.batches += 1;
        Ok(())
    }

    /// Turns from writing to reading.
    pub(super) fn rewind(&mut self) -> io::Result<()> {
        self.file.rewind()
    }

    pub(super) fn read(&mut self, width: usize) -> io::Result<Option<Batch>> {
        if self.batches == 0 {
            return Ok(None);
        }
        self.batches -= 1;
        let packed = Packed {
            kinds: self.read_part()?,
            slots: self.read_part()?.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect(),
            text: String::from_utf8(self.read_part()?).map_err(io::Error::other)?,
            bytes: self.read_part()?,
        };
        Ok(Some(Batch { width, packed }))
    }

    fn read_part(&mut self) -> io::Result<Vec<u8>> {
        let mut length = [0; 8];
        self.file.read_exact(&mut length)?;
        let mut part = vec![0; u64::from_le_bytes(length) as usize];
        self.file.read_exact(&mut part)?;
        Ok(part)
    }
}
