//! The `namespaces` tier: new namespaces, and a root folder that holds only what was exposed.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use rustix::fs::CWD;
use rustix::mount::{self, MountFlags, MountPropagationFlags, OpenTreeFlags, UnmountFlags};
use rustix::process::{self, Pid, Signal, WaitOptions};
use rustix::thread::{self, UnshareFlags};

use super::{Result, Step, checked};
use crate::sandbox::exposure::Exposure;

pub const SCRATCH: &str = "/scratch";
/// The new root is assembled over this folder, which always exists and is never exposed.
const STAGE: &str = "/proc";
/// /dev/full reads as zeroes too, but cannot be mapped into shared memory that nobody counts.
const DEVICES: [(&str, &str); 4] = [
    ("/dev/null", "/dev/null"),
    ("/dev/full", "/dev/zero"),
    ("/dev/urandom", "/dev/urandom"),
    ("/dev/urandom", "/dev/random"),
];
const LINKS: [(&str, &str); 6] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
    ("/dev/shm", SCRATCH),
    ("/tmp", SCRATCH),
];
/// Far above real accounts and the ranges that containers are given.
const FIRST_SPARE_USER: u32 = 0x7000_0000;
const USER_INSIDE: u32 = 1000;

/// Continues as init of new namespaces. Returns a uid that nothing else uses, if we can change to one.
pub fn enter() -> Result<Option<u32>> {
    let kinds = UnshareFlags::NEWNS
        | UnshareFlags::NEWPID
        | UnshareFlags::NEWNET
        | UnshareFlags::NEWIPC
        | UnshareFlags::NEWUTS;
    let is_root = unshare(kinds)?;
    let user = FIRST_SPARE_USER + std::process::id();
    let can_change =
        is_root && is_mapped("/proc/self/uid_map", user) && is_mapped("/proc/self/gid_map", user);
    // SAFETY: the helper has one thread so far, so the child may go on running any code.
    let child = checked(unsafe { libc::fork() }).step("start the namespace's init")?;
    if let Some(child) = Pid::from_raw(child as i32) {
        // SAFETY: this process only waits from here on, and the judge must see the socket close with init.
        unsafe { libc::close(0) };
        _ = process::waitpid(Some(child), WaitOptions::empty());
        std::process::exit(0);
    }
    process::set_parent_process_death_signal(Some(Signal::KILL)).step("tie init to its parent")?;
    rustix::system::sethostname(b"judge").step("set the host name")?;

    let inert = MountFlags::NOSUID | MountFlags::NODEV;
    mount::mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
        .step("make mounts private")?;
    mount::mount("tmpfs", STAGE, "tmpfs", inert, c"mode=755").step("mount a tmpfs")?;
    fs::create_dir(staged("/proc")).step("make the root folder")?;
    mount::mount(
        "proc",
        staged("/proc"),
        "proc",
        inert | MountFlags::NOEXEC,
        c"hidepid=ptraceable,subset=pid",
    )
    .step("mount /proc")?;
    make_read_only(File::open(staged("/proc")).step("open /proc")?.as_fd())?;
    Ok(can_change.then_some(user))
}

/// Unshares as root if we can, and else inside a new user namespace. Returns whether as root.
fn unshare(kinds: UnshareFlags) -> Result<bool> {
    let (user, group) = (process::geteuid(), process::getegid());
    // SAFETY: the descriptor table is not among the kinds, and there is no other thread.
    let attempt = |kinds| unsafe { thread::unshare_unsafe(kinds) };
    if user.is_root() && attempt(kinds).is_ok() {
        return Ok(true);
    }
    attempt(kinds | UnshareFlags::NEWUSER).step("create a user namespace")?;
    fs::write("/proc/self/setgroups", "deny")
        .and_then(|()| {
            fs::write("/proc/self/uid_map", format!("{USER_INSIDE} {} 1", user.as_raw()))
        })
        .and_then(|()| {
            fs::write("/proc/self/gid_map", format!("{USER_INSIDE} {} 1", group.as_raw()))
        })
        .step("use a user namespace")?;
    Ok(false)
}

fn is_mapped(map: &str, id: u32) -> bool {
    fs::read_to_string(map).unwrap_or_default().lines().any(|line| {
        let numbers: Vec<u64> = line.split_whitespace().flat_map(str::parse).collect();
        matches!(numbers[..], [first, _, count] if (first..first + count).contains(&id.into()))
    })
}

/// A toolchain that root installed under a strict umask is of no use to another uid.
pub fn are_readable_by_all(exposures: &[Exposure]) -> bool {
    exposures.iter().all(|exposure| match exposure {
        Exposure::Path { host, .. } => {
            fs::metadata(host).is_ok_and(|metadata| metadata.mode() & 0o004 != 0)
        }
        Exposure::Link { .. } => true,
    })
}

/// Fills the new root and moves into it.
pub fn furnish(exposures: &[Exposure]) -> Result<()> {
    for (host, inside) in DEVICES {
        bind(host.as_ref(), inside.as_ref())?;
    }
    for exposure in exposures {
        if let Exposure::Path { host, inside } = exposure {
            bind(host.as_ref(), inside.as_ref())?;
        }
    }
    let exposed_links = exposures.iter().filter_map(|exposure| match exposure {
        Exposure::Link { at, target } => Some((Path::new(at), Path::new(target))),
        Exposure::Path { .. } => None,
    });
    for (at, target) in
        exposed_links.chain(LINKS.map(|(at, target)| (Path::new(at), Path::new(target))))
    {
        // Where something exposed already has the name, it stays.
        _ = make_parent(&staged(at)).and_then(|()| symlink(target, staged(at)));
    }
    fs::create_dir(staged(SCRATCH)).step("make the scratch folder")?;
    make_read_only(File::open(STAGE).step("open the new root")?.as_fd())?;

    process::chdir(STAGE).step("enter the new root")?;
    match process::pivot_root(".", ".") {
        Ok(()) => mount::unmount(".", UnmountFlags::DETACH).step("drop the old root")?,
        // An initramfs cannot be pivoted away from, only covered.
        Err(_) => mount::mount_move(".", "/")
            .and_then(|()| process::chroot("."))
            .step("change the root")?,
    }
    process::chdir("/").step("enter the new root")
}

fn staged(inside: impl AsRef<Path>) -> PathBuf {
    let inside = inside.as_ref();
    Path::new(STAGE).join(inside.strip_prefix("/").unwrap_or(inside))
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn bind(host: &Path, inside: &Path) -> Result<()> {
    let point = staged(inside);
    let made = if host.is_dir() {
        fs::create_dir_all(&point)
    } else {
        make_parent(&point).and_then(|()| File::create(&point).map(drop))
    };
    made.and_then(|()| Ok(mount::mount_bind_recursive(host, &point)?))
        .step(&format!("mount {}", host.display()))
}

fn make_read_only(tree: BorrowedFd) -> Result<()> {
    let attributes = libc::mount_attr {
        attr_set: libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID,
        attr_clr: 0,
        propagation: 0,
        userns_fd: 0,
    };
    let flags = libc::AT_EMPTY_PATH | libc::AT_RECURSIVE;
    // SAFETY: the path and the attributes outlive the call, which is given their true size.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            tree.as_raw_fd(),
            c"".as_ptr(),
            flags,
            &raw const attributes,
            size_of_val(&attributes),
        )
    };
    checked(result).map(drop).step("make mounts read-only")
}

/// Opens the file through a read-only mount of it alone, so that its descriptor names no path.
pub fn open_read_only(path: &Path) -> Result<File> {
    unshare(UnshareFlags::NEWNS)?;
    let tree = mount::open_tree(
        CWD,
        path,
        OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::OPEN_TREE_CLOEXEC,
    )
    .step("mount the input")?;
    make_read_only(tree.as_fd())?;
    File::open(format!("/proc/self/fd/{}", tree.as_raw_fd())).step("open the input")
}
