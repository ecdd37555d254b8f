//! Carries out `stat` and `chmod` for programs in the `landlock` tier, on what they may see only.
//!
//! The broker opens the file itself and judges the descriptor, so a program gains nothing by
//! changing the path or a link after the check.

use std::ffi::OsStr;
use std::fs;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, FileType, Mode, OFlags, ResolveFlags};
use rustix::io::Errno;

use super::checked;
use super::landlock::{READABLE_DEVICES, WRITABLE_DEVICE};
use super::notify::{Answer, Call, Listener};
use crate::sandbox::exposure::Exposure;

const PAGE: u64 = 4096;

pub struct Broker {
    visible: Vec<PathBuf>,
    scratch: PathBuf,
}

/// The file that a call is about.
struct Subject {
    folder: i32,
    /// The path's address; without one, the subject is `folder` itself.
    path: u64,
    flags: i32,
}

enum Operation {
    Stat { buffer: u64 },
    Statx { mask: u32, buffer: u64 },
    Chmod { mode: u32 },
}

impl Broker {
    pub fn new(exposures: &[Exposure], scratch: &Path) -> Self {
        let exposed = exposures.iter().filter_map(|exposure| match exposure {
            Exposure::Path { host, .. } => Some(PathBuf::from(host)),
            Exposure::Link { .. } => None,
        });
        let devices = READABLE_DEVICES.into_iter().chain([WRITABLE_DEVICE]).map(PathBuf::from);
        Self {
            visible: exposed.chain(devices).chain([scratch.into()]).collect(),
            scratch: scratch.into(),
        }
    }

    pub fn serve(&self, listener: &Listener, call: &Call) -> Answer {
        match self.carry_out(listener, call) {
            Ok(()) => Answer::Done,
            Err(cause) => Answer::Fail(Errno::from_io_error(&cause).unwrap_or(Errno::ACCESS)),
        }
    }

    fn carry_out(&self, listener: &Listener, call: &Call) -> io::Result<()> {
        let (subject, operation) = decode(call).ok_or(Errno::NOSYS)?;
        let file = self.find(call, &subject)?;
        let (buffer, bytes) = match operation {
            Operation::Chmod { mode } => return self.chmod(&file, mode),
            Operation::Stat { buffer } => (buffer, stat(&file, None)?),
            Operation::Statx { mask, buffer } => (buffer, stat(&file, Some(mask))?),
        };
        // An interrupted caller may be using that memory for something else by now.
        if listener.is_pending(call) { call.write(buffer, &bytes) } else { Ok(()) }
    }

    fn find(&self, call: &Call, subject: &Subject) -> io::Result<OwnedFd> {
        let handle = OFlags::PATH | OFlags::CLOEXEC;
        let own = |entry: &str| {
            rustix::fs::open(format!("/proc/{}/{entry}", call.thread), handle, Mode::empty())
        };
        let folder = || match subject.folder {
            libc::AT_FDCWD => own("cwd"),
            number => own(&format!("fd/{number}")).map_err(|_| Errno::BADF),
        };
        let path = if subject.path == 0 { Vec::new() } else { read_path(call, subject.path)? };
        if path.is_empty() {
            return Ok(if subject.flags & libc::AT_EMPTY_PATH != 0 {
                folder()?
            } else {
                Err(Errno::NOENT)?
            });
        }
        if let Some(entry) = own_entry(&path) {
            return Ok(own(&entry)?);
        }
        let follow = if subject.flags & libc::AT_SYMLINK_NOFOLLOW == 0 {
            handle
        } else {
            handle | OFlags::NOFOLLOW
        };
        // Links in /proc would resolve with our rights, not the caller's.
        let open = |base| {
            rustix::fs::openat2(
                base,
                OsStr::from_bytes(&path),
                follow,
                Mode::empty(),
                ResolveFlags::NO_MAGICLINKS,
            )
        };
        let start = if path.starts_with(b"/") { None } else { Some(folder()?) };
        let file = open(start.as_ref().map_or(CWD, std::os::fd::AsFd::as_fd))?;

        let real = location(&file)?;
        let on_the_way =
            self.visible.iter().any(|root| real.starts_with(root) || root.starts_with(&real));
        if on_the_way
            || FileType::from_raw_mode(rustix::fs::fstat(&file)?.st_mode) == FileType::Symlink
        {
            Ok(file)
        } else {
            Err(Errno::NOENT.into())
        }
    }

    fn chmod(&self, file: &OwnedFd, mode: u32) -> io::Result<()> {
        if !location(file)?.parent().is_some_and(|folder| folder.starts_with(&self.scratch)) {
            return Err(Errno::PERM.into());
        }
        Ok(rustix::fs::chmod(link_to(file), Mode::from(mode & 0o777))?)
    }
}

fn decode(call: &Call) -> Option<(Subject, Operation)> {
    let [a, b, c, d, e, _] = call.arguments;
    let at = |folder: u64, path, flags: u64| Subject {
        folder: folder as i32,
        path,
        flags: flags as i32,
    };
    #[cfg(target_arch = "x86_64")]
    let named = |flags: i32| Subject { folder: libc::AT_FDCWD, path: a, flags };
    Some(match call.number {
        libc::SYS_newfstatat => (at(a, b, d), Operation::Stat { buffer: c }),
        libc::SYS_statx => (at(a, b, c), Operation::Statx { mask: d as u32, buffer: e }),
        libc::SYS_fchmod => {
            (at(a, 0, libc::AT_EMPTY_PATH as u64), Operation::Chmod { mode: b as u32 })
        }
        libc::SYS_fchmodat => (at(a, b, 0), Operation::Chmod { mode: c as u32 }),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_stat => (named(0), Operation::Stat { buffer: b }),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_lstat => (named(libc::AT_SYMLINK_NOFOLLOW), Operation::Stat { buffer: b }),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chmod => (named(0), Operation::Chmod { mode: b as u32 }),
        _ => return None,
    })
}

/// Reads page by page, since the string may end just before unmapped memory.
fn read_path(call: &Call, mut address: u64) -> io::Result<Vec<u8>> {
    let mut path = Vec::new();
    let mut page = [0; PAGE as usize];
    while path.len() < libc::PATH_MAX as usize {
        let length = call.read(address, &mut page[..(PAGE - address % PAGE) as usize])?;
        let end = memchr::memchr(0, &page[..length]);
        path.extend(&page[..end.unwrap_or(length)]);
        if end.is_some() {
            return Ok(path);
        }
        address = address.checked_add(length.max(1) as u64).ok_or(Errno::FAULT)?;
    }
    Err(Errno::NAMETOOLONG.into())
}

/// The entry under the caller's own /proc folder that a name such as /dev/stdin stands for.
fn own_entry(path: &[u8]) -> Option<String> {
    let path = str::from_utf8(path).ok()?;
    let number = match path {
        "/proc/self/exe" => return Some("exe".into()),
        "/dev/stdin" => 0,
        "/dev/stdout" => 1,
        "/dev/stderr" => 2,
        _ => path
            .strip_prefix("/dev/fd/")
            .or(path.strip_prefix("/proc/self/fd/"))?
            .parse::<u32>()
            .ok()?,
    };
    Some(format!("fd/{number}"))
}

fn link_to(file: &OwnedFd) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

fn location(file: &OwnedFd) -> io::Result<PathBuf> {
    fs::read_link(link_to(file))
}

/// The kernel's own `stat` structure for the file, or its `statx` one if given a mask.
fn stat(file: &OwnedFd, mask: Option<u32>) -> io::Result<Vec<u8>> {
    const STATX_SIZE: usize = 256;
    let mut bytes = vec![0u8; STATX_SIZE];
    let (fd, buffer) = (file.as_raw_fd(), bytes.as_mut_ptr());
    // SAFETY: the buffer is as large as the larger of the two structures.
    checked(unsafe {
        match mask {
            Some(mask) => {
                libc::syscall(libc::SYS_statx, fd, c"".as_ptr(), libc::AT_EMPTY_PATH, mask, buffer)
            }
            None => libc::syscall(libc::SYS_fstat, fd, buffer),
        }
    })?;
    bytes.truncate(if mask.is_some() { STATX_SIZE } else { size_of::<libc::stat>() });
    Ok(bytes)
}
