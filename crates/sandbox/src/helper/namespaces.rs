//! The `namespaces` tier: new namespaces, and a root folder that holds only the visible paths.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use rustix::fs::CWD;
use rustix::mount::{self, MountFlags, MountPropagationFlags, OpenTreeFlags, UnmountFlags};
use rustix::process::{self, Pid, Signal, WaitOptions};
use rustix::thread::{self, UnshareFlags};

use super::step::{Result, StepContext, checked, log_step};
use crate::visibility::VisibleEntry;

pub const SCRATCH: &str = "/scratch";
/// The new root is assembled over this folder, which always exists and is never visible.
const NEW_ROOT: &str = "/proc";
/// /dev/full reads as zeroes too, but cannot be mapped into shared memory, which would not be counted.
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
const FIRST_UNUSED_UID: u32 = 0x7000_0000;
const UID_INSIDE: u32 = 1000;

/// Forks, and returns in the child, which is init of the new namespaces. Returns a uid that nothing
/// else uses, if we may switch to one.
pub fn enter() -> Result<Option<u32>> {
    let kinds = UnshareFlags::NEWNS
        | UnshareFlags::NEWPID
        | UnshareFlags::NEWNET
        | UnshareFlags::NEWIPC
        | UnshareFlags::NEWUTS;
    log_step!("create mount, PID, network, IPC and UTS namespaces");
    let is_root = unshare(kinds)?;
    let uid = FIRST_UNUSED_UID + std::process::id();
    let can_switch_uid =
        is_root && is_mapped("/proc/self/uid_map", uid) && is_mapped("/proc/self/gid_map", uid);
    log_step!("fork the init of the PID namespace");
    // SAFETY: the helper has one thread, so the child may go on running any code.
    let child = checked(unsafe { libc::fork() }).step("start the namespace's init")?;
    if let Some(child) = Pid::from_raw(child as i32) {
        exit_with(child);
    }
    process::set_parent_process_death_signal(Some(Signal::KILL)).step("tie init to its parent")?;
    log_step!("set the host name");
    rustix::system::sethostname(b"judge").step("set the host name")?;

    let flags = MountFlags::NOSUID | MountFlags::NODEV;
    log_step!("make mounts private, and mount a tmpfs as the new root");
    mount::mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
        .step("make mounts private")?;
    mount::mount("tmpfs", NEW_ROOT, "tmpfs", flags, c"mode=755").step("mount a tmpfs")?;
    log_step!("mount /proc");
    fs::create_dir(in_new_root("/proc")).step("make the root folder")?;
    mount::mount(
        "proc",
        in_new_root("/proc"),
        "proc",
        flags | MountFlags::NOEXEC,
        c"hidepid=ptraceable,subset=pid",
    )
    .step("mount /proc")?;
    make_read_only(File::open(in_new_root("/proc")).step("open /proc")?.as_fd())?;
    Ok(can_switch_uid.then_some(uid))
}

/// Waits for init and ends in the same way, since this is the process whose status the judge sees.
fn exit_with(init: Pid) -> ! {
    // SAFETY: this process only waits from here on, and the judge must see the socket close with init.
    unsafe { libc::close(0) };
    let status =
        process::waitpid(Some(init), WaitOptions::empty()).ok().flatten().map(|(_, status)| status);
    if let Some(signal) = status.and_then(|status| status.terminating_signal()) {
        // SAFETY: no pointers are passed, and the signal has its default disposition.
        unsafe { libc::raise(signal) };
    }
    std::process::exit(status.and_then(|status| status.exit_status()).unwrap_or(1))
}

/// Unshares as root if we can, and else inside a new user namespace. Returns whether as root.
fn unshare(kinds: UnshareFlags) -> Result<bool> {
    let (uid, gid) = (process::geteuid(), process::getegid());
    // SAFETY: the descriptor table is not among the kinds, and there is no other thread.
    let attempt = |kinds| unsafe { thread::unshare_unsafe(kinds) };
    if uid.is_root() && attempt(kinds).is_ok() {
        return Ok(true);
    }
    log_step!("create a user namespace, where uid {} is {UID_INSIDE}", uid.as_raw());
    attempt(kinds | UnshareFlags::NEWUSER).step("create a user namespace")?;
    fs::write("/proc/self/setgroups", "deny")
        .and_then(|()| fs::write("/proc/self/uid_map", format!("{UID_INSIDE} {} 1", uid.as_raw())))
        .and_then(|()| fs::write("/proc/self/gid_map", format!("{UID_INSIDE} {} 1", gid.as_raw())))
        .step("use a user namespace")?;
    Ok(false)
}

fn is_mapped(map: &str, id: u32) -> bool {
    fs::read_to_string(map).unwrap_or_default().lines().any(|line| {
        let numbers: Vec<u64> = line.split_whitespace().flat_map(str::parse).collect();
        matches!(numbers[..], [first, _, count] if (first..first + count).contains(&id.into()))
    })
}

/// A toolchain that root installed under a strict umask cannot be read by another uid.
pub fn are_readable_by_all(visible: &[VisibleEntry]) -> bool {
    visible.iter().all(|entry| match entry {
        VisibleEntry::Path { host, .. } => {
            fs::metadata(host).is_ok_and(|metadata| metadata.mode() & 0o004 != 0)
        }
        VisibleEntry::Link { .. } => true,
    })
}

/// Fills the new root and moves into it.
pub fn prepare_root(visible: &[VisibleEntry]) -> Result<()> {
    for (host, inside) in DEVICES {
        bind(host.as_ref(), inside.as_ref())?;
    }
    for entry in visible {
        if let VisibleEntry::Path { host, inside } = entry {
            bind(host.as_ref(), inside.as_ref())?;
        }
    }
    let visible_links = visible.iter().filter_map(|entry| match entry {
        VisibleEntry::Link { at, target } => Some((Path::new(at), Path::new(target))),
        VisibleEntry::Path { .. } => None,
    });
    for (at, target) in
        visible_links.chain(LINKS.map(|(at, target)| (Path::new(at), Path::new(target))))
    {
        log_step!("link {} to {}", at.display(), target.display());
        // Where something visible already has the name, it stays.
        _ = make_parent(&in_new_root(at)).and_then(|()| symlink(target, in_new_root(at)));
    }
    fs::create_dir(in_new_root(SCRATCH)).step("make the scratch folder")?;
    log_step!("make the new root read-only, and enter it");
    make_read_only(File::open(NEW_ROOT).step("open the new root")?.as_fd())?;

    process::chdir(NEW_ROOT).step("enter the new root")?;
    match process::pivot_root(".", ".") {
        Ok(()) => mount::unmount(".", UnmountFlags::DETACH).step("drop the old root")?,
        // An initramfs does not allow `pivot_root`, so mount over it.
        Err(_) => mount::mount_move(".", "/")
            .and_then(|()| process::chroot("."))
            .step("change the root")?,
    }
    process::chdir("/").step("enter the new root")
}

fn in_new_root(inside: impl AsRef<Path>) -> PathBuf {
    let inside = inside.as_ref();
    Path::new(NEW_ROOT).join(inside.strip_prefix("/").unwrap_or(inside))
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn bind(host: &Path, inside: &Path) -> Result<()> {
    log_step!("bind-mount {} at {}", host.display(), inside.display());
    let point = in_new_root(inside);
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
    log_step!("mount {} read-only", path.display());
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
