//! Streams a file as blocks of whole lines, in a buffer small enough to stay in the CPU's cache.

use std::io::{self, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use memchr::{memchr, memrchr};

const BLOCK_BYTES: usize = 256 << 10;

/// A longer line is skipped. Real ones reach a few megabytes.
pub const MAX_LINE_BYTES: usize = 64 << 20;

pub struct Blocks<'a, R> {
    source: DecodeReaderBytes<R, Vec<u8>>,
    buffer: &'a mut Vec<u8>,
    /// The buffer holds `..filled`, of which `..handed_out` was in the last block.
    filled: usize,
    handed_out: usize,
    at_end: bool,
    pub oversized_lines: u64,
}

impl<'a, R: Read> Blocks<'a, R> {
    pub fn new(source: R, buffer: &'a mut Vec<u8>) -> io::Result<Self> {
        // Room for a block beside the unfinished line before it, without growing.
        buffer.resize(2 * BLOCK_BYTES, 0);
        buffer.shrink_to(4 * BLOCK_BYTES);
        let source = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        let mut blocks = Self { source, buffer, filled: 0, handed_out: 0, at_end: false, oversized_lines: 0 };
        blocks.fill()?;
        Ok(blocks)
    }

    fn fill(&mut self) -> io::Result<()> {
        let limit = self.buffer.len().min(self.filled + BLOCK_BYTES);
        while self.filled < limit && !self.at_end {
            match self.source.read(&mut self.buffer[self.filled..limit]) {
                Ok(count) => (self.filled, self.at_end) = (self.filled + count, count == 0),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn discard(&mut self, bytes: usize) {
        self.buffer.copy_within(bytes..self.filled, 0);
        self.filled -= bytes;
    }

    /// The next run of whole lines. It comes with whether it is the file's last, whose last line may
    /// lack its newline.
    pub fn next_block(&mut self) -> io::Result<Option<(&[u8], bool)>> {
        if self.handed_out > 0 {
            self.discard(self.handed_out);
            self.fill()?;
        }
        let mut searched = 0;
        self.handed_out = loop {
            if self.at_end {
                break self.filled;
            }
            if let Some(newline) = memrchr(b'\n', &self.buffer[searched..self.filled]) {
                break searched + newline + 1;
            }
            searched = self.filled;
            if self.filled >= MAX_LINE_BYTES {
                self.skip_line()?;
                searched = 0;
            } else if self.filled == self.buffer.len() {
                self.buffer.resize(self.filled + BLOCK_BYTES, 0);
            }
            self.fill()?;
        };
        Ok(Some(&self.buffer[..self.handed_out]).filter(|block| !block.is_empty()).map(|block| (block, self.at_end)))
    }

    fn skip_line(&mut self) -> io::Result<()> {
        self.oversized_lines += 1;
        while !self.at_end {
            self.filled = 0;
            self.fill()?;
            if let Some(newline) = memchr(b'\n', &self.buffer[..self.filled]) {
                self.discard(newline + 1);
                return Ok(());
            }
        }
        self.filled = 0;
        Ok(())
    }
}
