//! Cuts a stream of bytes into lines of bounded length.

use bytes::{Buf, BytesMut};
use stepwell_model::Secrets;

/// Longer than any one secret. Only an endless chain of overlapping secrets is cut here.
const LONGEST_PIECE: usize = 32 << 20;

pub struct Lines {
    piece: usize,
    /// The length at which a line is cut: `piece`, or more while a secret leaves no place for a cut.
    window: usize,
    buffer: BytesMut,
    /// How much of the buffer is known to hold no line break.
    searched: usize,
}

impl Lines {
    pub fn new(piece: usize) -> Self {
        let piece = piece.clamp(1, LONGEST_PIECE);
        Self { piece, window: piece, buffer: BytesMut::new(), searched: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
    }

    /// The next whole line, or the next piece of an over-long one.
    pub fn next(&mut self, secrets: &Secrets) -> Option<String> {
        loop {
            let reach = self.buffer.len().min(self.window + 1);
            if let Some(found) = self.buffer[self.searched..reach].iter().position(|&byte| byte == b'\n') {
                let mut line = self.take(self.searched + found);
                self.buffer.advance(1);
                if line.ends_with('\r') {
                    line.pop();
                }
                return Some(line);
            }
            self.searched = reach;
            if reach <= self.window {
                return None;
            }
            let safe = &self.buffer[..secrets.safe_cut(&self.buffer[..self.window])];
            let half_character = safe.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
            match safe.len() - half_character {
                // Cutting off less each time would make the search quadratic.
                cut if cut * 2 >= self.window => return Some(self.take(cut)),
                _ if self.window >= LONGEST_PIECE => return Some(self.take(self.window)),
                _ => self.window *= 2,
            }
        }
    }

    /// What is left when the stream ends.
    pub fn rest(&mut self) -> Option<String> {
        (!self.buffer.is_empty()).then(|| self.take(self.buffer.len()))
    }

    fn take(&mut self, length: usize) -> String {
        (self.searched, self.window) = (0, self.piece);
        String::from_utf8_lossy(&self.buffer.split_to(length)).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use stepwell_model::Secrets;

    use super::Lines;

    fn lines(text: &str, write: usize, piece: usize, secrets: &Secrets) -> Vec<String> {
        let (mut lines, mut found) = (Lines::new(piece), Vec::new());
        for bytes in text.as_bytes().chunks(write) {
            lines.push(bytes);
            found.extend(std::iter::from_fn(|| lines.next(secrets)));
        }
        found.extend(lines.rest());
        found
    }

    #[test]
    fn lines_do_not_depend_on_how_they_were_written() {
        for write in 1..20 {
            assert_eq!(lines("één\r\n\ntwo\nrest", write, 100, &Secrets::default()), ["één", "", "two", "rest"]);
        }
    }

    #[test]
    fn no_piece_splits_a_secret_or_a_character() {
        let secrets = Secrets::default();
        secrets.add("hunter2");
        let text = "ü€ hunter2 €€€€ hunter2hunter2 𝄞".repeat(5);
        for (write, piece) in (1..12).flat_map(|write| (1..40).map(move |piece| (write, piece))) {
            let pieces = lines(&text, write, piece, &secrets);
            let masked: String = pieces.iter().map(|piece| secrets.mask(piece)).collect();
            assert_eq!(masked, secrets.mask(&text), "writes of {write}, pieces of {piece}");
            assert!(pieces.len() > 1);
        }
    }
}
