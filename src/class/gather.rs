//! Reading one student's source files, out of their folders and archives and within limits.

use std::fs;
use std::path::{Path, PathBuf};

use super::Rules;
use super::listing::{self, Content, Item};
use crate::archive::{self, Archive, Limits, Links, Unpacker};
use crate::error::{Error, Result};
use crate::text;
use crate::units::MIB;

const UNPACKED: Limits = Limits { entries: 100_000, bytes: 64 * MIB, depth: 1 };
const SOURCES: Limits = Limits { entries: 256, bytes: 4 * MIB, depth: 1 };
/// Archives inside archives.
const DEEPEST_NESTING: usize = 3;
const MOST_ARCHIVES: usize = 32;

pub struct File {
    /// Its path in the hand-in, with `/` between the parts.
    pub name: String,
    pub bytes: Vec<u8>,
}

pub struct Gatherer<'a> {
    rules: &'a Rules<'a>,
    scratch: &'a Path,
    unpacker: Unpacker,
    extracted: usize,
    archives: usize,
    /// The entries and bytes that the student's own archives declare.
    declared: (usize, u64),
    source_bytes: u64,
    /// Sources, and the headers that go with them.
    pub files: Vec<File>,
    /// The names of everything else.
    pub others: Vec<String>,
    /// Why archives could not be opened.
    pub unopened: Vec<Error>,
}

impl<'a> Gatherer<'a> {
    pub fn new(rules: &'a Rules, scratch: &'a Path) -> Self {
        Self {
            rules,
            scratch,
            unpacker: Unpacker::new(UNPACKED, Links::Drop),
            extracted: 0,
            archives: 0,
            declared: (0, 0),
            source_bytes: 0,
            files: Vec::new(),
            others: Vec::new(),
            unopened: Vec::new(),
        }
    }

    /// `from` is the archive that listed the item, if one did.
    pub fn add(&mut self, item: &Item, from: Option<&mut Archive>, nesting: usize) -> Result<()> {
        let name = item.parts.join("/");
        let shown = text::clip(name.as_bytes(), 100);
        match &item.content {
            Content::Folder => {}
            Content::Link => self.others.push(format!("{shown} (a link)")),
            Content::Unreadable(error) => return Err(error.clone()),
            Content::Unsafe(entry) => return Err(entry.refusal("the hand-in")),
            _ if self.rules.is_source(name.as_ref()) => {
                let bytes = self.read(item, from)?;
                self.files.push(File { name, bytes });
            }
            _ if archive::stem(&name).is_some() => {
                self.archives += 1;
                if nesting == DEEPEST_NESTING || self.archives > MOST_ARCHIVES {
                    return Err(Error::input(format!(
                        "the hand-in holds too many archives: {shown}"
                    ))
                    .remedy("pack the source files once"));
                }
                let path = self.on_disk(item, from)?;
                match Archive::open(&path, shown, UNPACKED) {
                    Ok(inner) => self.add_archive(item, inner, nesting + 1)?,
                    Err(error) => self.unopened.push(error),
                }
            }
            _ => self.others.push(shown),
        }
        Ok(())
    }

    fn add_archive(&mut self, outer: &Item, mut archive: Archive, nesting: usize) -> Result<()> {
        let items: Vec<Item> = listing::entries(&archive).collect();
        for item in &items {
            if let Content::Packed(entry) = &item.content {
                self.declared = (self.declared.0 + 1, self.declared.1.saturating_add(entry.size));
            }
        }
        UNPACKED.check("the hand-in", self.declared.0, self.declared.1)?;
        items.into_iter().try_for_each(|item| {
            let parts = [&outer.parts[..], &item.parts].concat();
            self.add(&Item { parts, ..item }, Some(&mut archive), nesting)
        })
    }

    /// A text file's content, which counts towards the limit on sources.
    pub fn read(&mut self, item: &Item, from: Option<&mut Archive>) -> Result<Vec<u8>> {
        let path = self.on_disk(item, from)?;
        let unreadable = |cause| listing::unreadable(&text::path(&path), &cause);
        self.source_bytes += fs::metadata(&path).map_err(unreadable)?.len();
        SOURCES.check("the source code", self.files.len() + 1, self.source_bytes)?;
        fs::read(&path).map(text::without_bom).map_err(unreadable)
    }

    fn on_disk(&mut self, item: &Item, from: Option<&mut Archive>) -> Result<PathBuf> {
        match (&item.content, from) {
            (Content::Packed(entry), Some(archive)) => {
                UNPACKED.check("the hand-in", 1, entry.size)?;
                // Under a name of our own, so that no name of the student's reaches the disk.
                self.extracted += 1;
                let entry = entry.renamed(self.extracted.to_string());
                self.unpacker.extract(archive, std::slice::from_ref(&entry), self.scratch)?;
                Ok(self.scratch.join(entry.name))
            }
            (Content::File(path), _) => {
                let unreadable = |cause| listing::unreadable(&text::path(path), &cause);
                fs::File::open(path).map(|_| path.clone()).map_err(unreadable)
            }
            _ => Err(Error::input("the hand-in is not a regular file")),
        }
    }
}
