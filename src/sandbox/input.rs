//! Test input as a descriptor that can be read, sought and mapped, but that is no way into the host.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{MemfdFlags, Mode, OFlags, SealFlags};

use super::helper::READ_ONLY_TASK;
use super::link::Link;
use crate::error::{Doing, Error, Result};

/// A larger input is not copied into memory if there is another way.
const LARGEST_IN_MEMORY: u64 = 8 << 20;

/// With `copies`, a folder that programs may read but not write, a large input is copied there.
pub fn protect(path: &Path, copies: Option<&Path>) -> Result<OwnedFd> {
    let file = File::open(path).map_err(|cause| Error::unreadable(path, &cause))?;
    let metadata = file.metadata().doing("read a test's input")?;
    let elsewhere = match copies {
        _ if metadata.len() <= LARGEST_IN_MEMORY => None,
        Some(folder) => nameless_copy(&file, folder).ok(),
        // The program may have another uid, and must still be able to open /dev/stdin.
        None if metadata.mode() & 0o004 != 0 => from_read_only_mount(path),
        None => None,
    };
    elsewhere.map_or_else(|| sealed(|memory| copy(&file, memory)).doing("copy a test's input"), Ok)
}

fn copy(from: &File, to: &File) -> io::Result<()> {
    let mut offset = 0;
    while rustix::fs::sendfile(to, from, Some(&mut offset), 1 << 30)? > 0 {}
    Ok(())
}

fn nameless_copy(file: &File, folder: &Path) -> io::Result<OwnedFd> {
    let writable = File::from(rustix::fs::open(
        folder,
        OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC,
        Mode::RUSR,
    )?);
    io::copy(&mut &*file, &mut &writable)?;
    Ok(File::open(format!("/proc/self/fd/{}", writable.as_raw_fd()))?.into())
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
