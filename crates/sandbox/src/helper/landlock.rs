//! The `landlock` tier's rules for files. The filter and the broker close what these leave open.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope, path_beneath_rules,
};

use super::call_list::{Call, SharedMemory};
use super::step::{Result, StepContext, checked, log_step};
use crate::visibility::VisibleEntry;

/// The newest version that these rules were written for. An older kernel enforces the rights that it has.
const NEWEST_ABI: ABI = ABI::V6;
/// From this version on, Landlock keeps signals inside the run.
pub const SIGNAL_SCOPE_VERSION: u32 = 6;
pub const WRITABLE_DEVICE: &str = "/dev/null";
pub const READABLE_DEVICES: [&str; 3] = ["/dev/zero", "/dev/random", "/dev/urandom"];

fn query_version() -> io::Result<u32> {
    const VERSION: u32 = 1;
    // SAFETY: with this flag the call takes no attributes, and only returns a number.
    checked(unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, VERSION) })
        .map(|version| version as u32)
}

pub fn version() -> Option<u32> {
    query_version().ok()
}

/// Fails unless the kernel has every feature that the tier needs.
pub fn require() -> Result<()> {
    let version = query_version().step("use Landlock")?;
    log_step!("check that seccomp and Yama allow the tier, with Landlock version {version}");
    let mut action = libc::SECCOMP_RET_USER_NOTIF;
    // SAFETY: the kernel reads one u32 through the pointer.
    checked(unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_GET_ACTION_AVAIL, 0, &raw mut action)
    })
    .step("use seccomp")?;
    // The broker reads a program's memory, which Yama can forbid even to a parent.
    match std::fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default().trim() {
        "2" if rustix::process::geteuid().is_root() => Ok(()),
        "2" | "3" => {
            Err(io::Error::other("kernel.yama.ptrace_scope is above 1")).step("supervise programs")
        }
        _ => Ok(()),
    }
}

pub fn ruleset(visible: &[VisibleEntry], scratch: &Path) -> Result<OwnedFd> {
    let readable = visible.iter().filter_map(|entry| match entry {
        VisibleEntry::Path { host, .. } => Some(host),
        VisibleEntry::Link { .. } => None,
    });
    let readable = readable.inspect(|path| log_step!("Landlock: allow reading {}", path.display()));
    log_step!("Landlock: allow writing {} and {WRITABLE_DEVICE}", scratch.display());
    log_step!("Landlock: allow reading {}", READABLE_DEVICES.join(", "));
    let special =
        AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::MakeSock | AccessFs::IoctlDev;
    let build = || {
        Ruleset::default()
            .handle_access(AccessFs::from_all(NEWEST_ABI))?
            .scope(Scope::from_all(NEWEST_ABI))?
            .create()?
            .add_rules(path_beneath_rules(readable, AccessFs::from_read(NEWEST_ABI)))?
            .add_rules(path_beneath_rules(READABLE_DEVICES, AccessFs::ReadFile))?
            .add_rules(path_beneath_rules(
                [WRITABLE_DEVICE],
                AccessFs::ReadFile | AccessFs::WriteFile,
            ))?
            .add_rules(path_beneath_rules([scratch], AccessFs::from_all(NEWEST_ABI) & !special))
    };
    let created: Option<OwnedFd> =
        build().map_err(io::Error::other).step("make Landlock rules")?.into();
    created.ok_or(io::ErrorKind::Unsupported).step("make Landlock rules")
}

/// The calls by which a child adds its own /proc folder to the ruleset. They leave it open as descriptor 0.
pub fn allow_own_proc(ruleset: &OwnedFd, memory: &mut SharedMemory) -> io::Result<[Call; 3]> {
    #[repr(C, packed)]
    #[derive(Clone, Copy)]
    struct PathBeneath(u64, i32);
    const PATH_BENEATH: u64 = 1;
    let rule = memory.put(PathBeneath((AccessFs::ReadFile | AccessFs::ReadDir).bits(), 0))?;
    let (path, flags) = (memory.put_string("/proc/self")?, libc::O_PATH | libc::O_DIRECTORY);
    let ruleset = ruleset.as_raw_fd() as u64;
    Ok([
        Call::new(libc::SYS_close, &[0]),
        Call::new(libc::SYS_openat, &[libc::AT_FDCWD as u64, path, flags as u64]),
        Call::new(libc::SYS_landlock_add_rule, &[ruleset, PATH_BENEATH, rule.address()]),
    ])
}
