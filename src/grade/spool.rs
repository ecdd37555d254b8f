//! A program's output, kept in bounded memory.
//!
//! As long as it equals the answer only its length is kept, so a right answer is never stored.

use std::fs::File;
use std::io::{self, Write};

use crate::compare::Source;
use crate::store::Store;

const MOST_IN_MEMORY: usize = 1 << 20;

pub struct Spool<'a> {
    answer: &'a File,
    store: &'a Store,
    /// The length of the start that equals the answer's.
    agreed: u64,
    /// What follows that start.
    rest: Rest,
    expected: Vec<u8>,
}

enum Rest {
    Memory(Vec<u8>),
    Disk(File),
}

impl<'a> Spool<'a> {
    pub fn new(answer: &'a File, store: &'a Store) -> Self {
        Self { answer, store, agreed: 0, rest: Rest::Memory(Vec::new()), expected: Vec::new() }
    }

    fn agrees(&self) -> bool {
        matches!(&self.rest, Rest::Memory(rest) if rest.is_empty())
    }

    pub fn equals_answer(&self) -> io::Result<bool> {
        Ok(self.agrees() && self.answer.metadata()?.len() == self.agreed)
    }

    pub fn start(&self, length: usize) -> io::Result<Vec<u8>> {
        let mut start = vec![0; length];
        let mut filled = 0;
        while let read @ 1.. = self.read_at(&mut start[filled..], filled as u64)? {
            filled += read;
        }
        start.truncate(filled);
        Ok(start)
    }
}

impl Write for Spool<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.agrees() {
            if self.expected.len() < bytes.len() {
                self.expected.resize(bytes.len(), 0);
            }
            let length = self.answer.read_at(&mut self.expected[..bytes.len()], self.agreed)?;
            if self.expected[..length] == *bytes {
                self.agreed += length as u64;
                return Ok(length);
            }
        }
        match &mut self.rest {
            Rest::Disk(file) => file.write_all(bytes)?,
            Rest::Memory(rest) if rest.len() + bytes.len() <= MOST_IN_MEMORY => rest.extend(bytes),
            Rest::Memory(rest) => {
                let mut file = self.store.spill_file()?;
                file.write_all(rest)?;
                file.write_all(bytes)?;
                self.rest = Rest::Disk(file);
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Source for Spool<'_> {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        match (offset.checked_sub(self.agreed), &self.rest) {
            (None, _) => {
                let length = (self.agreed - offset).min(buffer.len() as u64) as usize;
                self.answer.read_at(&mut buffer[..length], offset)
            }
            (Some(offset), Rest::Memory(rest)) => rest.read_at(buffer, offset),
            (Some(offset), Rest::Disk(file)) => file.read_at(buffer, offset),
        }
    }
}
