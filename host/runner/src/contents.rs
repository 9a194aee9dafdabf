//! Deployed files by digest. They stay in memory, since the catalog keeps them encrypted and a disk would not.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use stepwell_catalog::Catalog;

const GENERATION_BYTES: usize = 64 << 20;

/// When the newer generation is full the older is dropped, and with it all that was not used meanwhile.
#[derive(Default)]
pub(crate) struct Contents(Mutex<Generations>);

#[derive(Default)]
struct Generations {
    newer: HashMap<String, Arc<[u8]>>,
    newer_bytes: usize,
    older: HashMap<String, Arc<[u8]>>,
}

impl Contents {
    pub fn fetch(&self, catalog: &Catalog, digest: &str) -> stepwell_catalog::Result<Vec<u8>> {
        let newer = self.0.lock().newer.get(digest).cloned();
        if let Some(bytes) = newer {
            return Ok(bytes.to_vec());
        }
        let older = self.0.lock().older.remove(digest);
        let bytes = older.map_or_else(|| catalog.content(digest).map(Arc::from), Ok)?;
        let mut kept = self.0.lock();
        if kept.newer_bytes + bytes.len() > GENERATION_BYTES {
            *kept = Generations { older: std::mem::take(&mut kept.newer), ..Generations::default() };
        }
        kept.newer_bytes += bytes.len();
        kept.newer.insert(digest.to_owned(), bytes.clone());
        drop(kept);
        Ok(bytes.to_vec())
    }
}
