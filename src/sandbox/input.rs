//! Test input as a descriptor that can be read, sought and mapped, but that is no way into the host.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{MemfdFlags, SealFlags};

use super::Tier;
use super::helper::READ_ONLY_TASK;
use super::link::Link;
use crate::error::{Doing, Error, Result};

/// Above this size, making a read-only mount is cheaper than making a copy.
const LARGEST_COPY: u64 = 8 << 20;

pub fn protect(path: &Path, tier: Tier) -> Result<OwnedFd> {
    let mut file = File::open(path).map_err(|cause| Error::unreadable(path, &cause))?;
    let metadata = file.metadata().doing("read a test's input")?;
    // The program may have another uid, and must still be able to open /dev/stdin.
    let readable_by_all = metadata.mode() & 0o004 != 0;
    if tier == Tier::Namespaces
        && metadata.len() > LARGEST_COPY
        && readable_by_all
        && let Some(mounted) = from_read_only_mount(path)
    {
        return Ok(mounted);
    }
    sealed(|copy| {
        while rustix::fs::sendfile(&*copy, &mut file, None, 1 << 30)? > 0 {}
        Ok(())
    })
    .doing("copy a test's input")
}

fn from_read_only_mount(path: &Path) -> Option<OwnedFd> {
    Link::spawn(&[READ_ONLY_TASK.as_ref(), path.as_ref()]).ok()?.receive().ok()?.1.pop()
}

pub fn sealed(fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<OwnedFd> {
    let mut file = File::from(rustix::fs::memfd_create(
        c"input",
        MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING,
    )?);
    fill(&mut file)?;
    rustix::fs::fcntl_add_seals(
        &file,
        SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL,
    )?;
    io::Seek::rewind(&mut file)?;
    Ok(file.into())
}
