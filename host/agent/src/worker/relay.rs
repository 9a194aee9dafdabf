//! Carrying a piece of work's notes to whoever follows it, through the catalog.

use std::sync::Arc;
use std::time::Duration;

use stepwell_catalog::{Catalog, CatalogError, Claim};
use tokio::sync::mpsc;

use crate::dispatch::ask;
use crate::work::{Hold, Note};

/// Notes wait so long for others to share their commit.
const LINGER: Duration = Duration::from_millis(40);
const MOST_BYTES: usize = 256 << 10;
const AFTER_AN_ERROR: Duration = Duration::from_millis(200);

/// Returns when there will be no more, with the last of them, which go with the work's end.
pub(super) async fn relay(hold: &Hold, mut notes: mpsc::Receiver<Note>) -> Vec<u8> {
    let (mut waiting, mut number) = (Vec::new(), 0);
    while let Some(first) = notes.recv().await {
        if !hold.claim.is_followed {
            continue;
        }
        write(&first, &mut waiting);
        let gather = async {
            while waiting.len() < MOST_BYTES {
                write(&notes.recv().await?, &mut waiting);
            }
            Some(())
        };
        if tokio::time::timeout(LINGER, gather).await == Ok(None) {
            break;
        }
        let batch: Arc<[u8]> = std::mem::take(&mut waiting).into();
        number += 1;
        insist(hold, move |catalog, claim| catalog.post_notes(claim, number, &batch)).await;
    }
    waiting
}

fn write(note: &Note, output: &mut Vec<u8>) {
    serde_json::to_writer(&mut *output, note).expect("a note has only text keys, and a Vec takes every write");
    output.push(b'\n');
}

/// Repeats a write that is safe to repeat. Whoever calls it also waits for the hold to be lost.
pub(super) async fn insist<T: Send + 'static>(
    hold: &Hold,
    write: impl Fn(&Catalog, &Claim) -> Result<T, CatalogError> + Clone + Send + 'static,
) -> T {
    loop {
        let (write, claim) = (write.clone(), hold.claim);
        match ask(&hold.catalog, move |catalog| write(catalog, &claim)).await {
            Ok(written) => return written,
            Err(error) if error.may_pass() => tokio::time::sleep(AFTER_AN_ERROR).await,
            Err(_) => hold.give_up().await,
        }
    }
}
