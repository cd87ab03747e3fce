//! Line numbers for readers that count badly after a blank line or a `\r`, or not at all.

use std::io::BufRead;

/// Hands on one line at a time, and knows its number.
pub struct Lines<R> {
    text: R,
    pub line: usize,
    last: u8,
}

impl<R> Lines<R> {
    pub fn new(text: R) -> Self {
        Self { text, line: 0, last: b'\n' }
    }
}

impl<R: BufRead> std::io::Read for Lines<R> {
    fn read(&mut self, out: &mut [u8]) -> std::io::Result<usize> {
        let ahead = self.text.fill_buf()?;
        let end = memchr::memchr2(b'\r', b'\n', ahead).map_or(ahead.len(), |at| at + 1);
        let mut piece = ahead.split_at(end).0;
        self.line += usize::from(
            !piece.is_empty() && (self.last == b'\n' || self.last == b'\r' && piece != b"\n"),
        );
        let count = piece.read(out)?;
        self.last = out.get(..count).and_then(<[u8]>::last).copied().unwrap_or(self.last);
        self.text.consume(count);
        Ok(count)
    }
}
