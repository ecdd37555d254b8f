//! Which system calls a program may make.

use libc::*;

use super::bpf::Action::{Allow, Fail, Ignore, Notify};
use super::bpf::{BpfProgram, Condition};
use super::landlock::SIGNAL_SCOPE_VERSION;

pub struct Policy {
    /// Let the helper count forks and threads.
    pub intercept_clone: bool,
    /// The Landlock version, in the tier that shares the host's files and processes.
    pub landlock: Option<u32>,
}

/// The argument, unused by the calls concerned, in which the spawner passes its secret.
pub const SECRET_ARGUMENT: u32 = 3;
/// The list below was checked against every call up to this one.
const NEWEST_SYSCALL: i64 = SYS_futex_waitv;

#[rustfmt::skip]
const DENIED: &[i64] = &[
    // Reaching other processes.
    SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_kcmp, SYS_pidfd_getfd, SYS_process_madvise,
    SYS_process_mrelease, SYS_migrate_pages, SYS_move_pages, SYS_setpriority, SYS_ioprio_set,
    SYS_sched_setscheduler, SYS_sched_setparam, SYS_sched_setattr,
    // Mounts and namespaces.
    SYS_mount, SYS_umount2, SYS_pivot_root, SYS_chroot, SYS_open_tree, SYS_move_mount, SYS_fsopen, SYS_fsconfig,
    SYS_fsmount, SYS_fspick, SYS_mount_setattr, SYS_unshare, SYS_setns, SYS_name_to_handle_at, SYS_open_by_handle_at,
    // Sockets of every family, passing descriptors, and growing a socket pair's buffers.
    SYS_socket, SYS_connect, SYS_bind, SYS_listen, SYS_sendmsg, SYS_sendmmsg, SYS_setsockopt,
    // Memory that resident size misses, and state that outlives the run.
    SYS_memfd_create, SYS_memfd_secret, SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop,
    SYS_semctl, SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink, SYS_keyctl, SYS_add_key,
    SYS_request_key, SYS_vmsplice,
    // Watching the host's files.
    SYS_inotify_init1, SYS_fanotify_init,
    // The machine itself, and kernel surface that no submission needs.
    SYS_bpf, SYS_perf_event_open, SYS_userfaultfd, SYS_seccomp, SYS_landlock_create_ruleset, SYS_io_setup,
    SYS_quotactl, SYS_quotactl_fd, SYS_swapon, SYS_swapoff, SYS_reboot, SYS_kexec_load, SYS_init_module,
    SYS_finit_module, SYS_delete_module, SYS_acct, SYS_syslog, SYS_settimeofday, SYS_clock_settime, SYS_adjtimex,
    SYS_clock_adjtime, SYS_sethostname, SYS_setdomainname, SYS_vhangup,
];

/// Calls that fail with `ENOSYS`, so that libraries fall back to older ones.
/// A filter cannot read the flags of `clone3` or `openat2`.
const UNIMPLEMENTED: &[i64] = &[
    SYS_clone3,
    SYS_openat2,
    SYS_pidfd_open,
    SYS_pidfd_send_signal,
    SYS_io_uring_setup,
    SYS_io_uring_enter,
    SYS_io_uring_register,
];

/// The run stays one process group on one core, and holds no lock that another run could see.
const IGNORED: &[i64] =
    &[SYS_setsid, SYS_setpgid, SYS_sched_setaffinity, SYS_flock, SYS_sync, SYS_syncfs];

const XATTR_WRITES: &[i64] = &[
    SYS_setxattr,
    SYS_lsetxattr,
    SYS_fsetxattr,
    SYS_removexattr,
    SYS_lremovexattr,
    SYS_fremovexattr,
];

pub const SIGNALLING: &[i64] =
    &[SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];

/// Calls that differ between architectures. Most are older ones that only x86-64 has.
#[cfg(target_arch = "x86_64")]
mod arch {
    use libc::*;
    pub const DENIED: &[i64] =
        &[SYS_iopl, SYS_ioperm, SYS_modify_ldt, SYS_uselib, SYS_inotify_init, SYS_kexec_file_load];
    pub const FORKS: &[i64] = &[SYS_fork, SYS_vfork];
    pub const BROKERED: &[i64] = &[SYS_stat, SYS_lstat, SYS_chmod];
    pub const METADATA: &[i64] = &[SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat];
    /// Each with the position of its flags.
    pub const OPENS: &[(i64, u32)] = &[(SYS_open, 1)];
}

#[cfg(target_arch = "aarch64")]
mod arch {
    /// `kexec_file_load`, which the libc crate does not name for every C library.
    pub const DENIED: &[i64] = &[294];
    pub const FORKS: &[i64] = &[];
    pub const BROKERED: &[i64] = &[];
    pub const METADATA: &[i64] = &[];
    pub const OPENS: &[(i64, u32)] = &[];
}

const F_SETOWN_EX: i32 = 15;

/// `secret` lets the process `spawner` make the calls that start a run.
pub fn compile(policy: &Policy, spawner: i32, secret: u64) -> Vec<sock_filter> {
    let mut program = BpfProgram::new(NEWEST_SYSCALL);
    for call in [SYS_clone, SYS_clone3, SYS_setpgid] {
        program.when(call, &Condition::is_exactly(SECRET_ARGUMENT, secret), Allow);
    }
    // A shared anonymous page that is unmapped again lives on, outside resident size.
    // So does a page from the machine's pool of huge ones.
    program.when(SYS_mmap, &[Condition::has(3, MAP_SHARED | MAP_ANONYMOUS)], Fail(EPERM));
    program.when(SYS_mmap, &[Condition::has(3, MAP_HUGETLB)], Fail(ENOMEM));
    restrict_tasks(&mut program, policy);
    restrict_descriptors(&mut program);
    match policy.landlock {
        Some(version) => close_landlock_gaps(&mut program, version),
        None => protect_spawner(&mut program, spawner),
    }
    program.always(DENIED, Fail(EPERM));
    program.always(arch::DENIED, Fail(EPERM));
    program.always(UNIMPLEMENTED, Fail(ENOSYS));
    program.always(IGNORED, Ignore);
    program.always(XATTR_WRITES, Fail(EOPNOTSUPP));
    // It would fill the disk between two samples of the scratch folder.
    program.always(&[SYS_fallocate], Fail(EOPNOTSUPP));
    program.finish()
}

fn restrict_tasks(program: &mut BpfProgram, policy: &Policy) {
    for namespace in [
        CLONE_NEWUSER,
        CLONE_NEWNS,
        CLONE_NEWPID,
        CLONE_NEWNET,
        CLONE_NEWIPC,
        CLONE_NEWUTS,
        CLONE_NEWCGROUP,
    ] {
        program.when(SYS_clone, &[Condition::has(0, namespace)], Fail(EPERM));
    }
    // A thread with descriptors of its own would multiply the limit on them.
    program.when(
        SYS_clone,
        &[Condition::masked(0, CLONE_THREAD | CLONE_FILES, CLONE_THREAD)],
        Fail(EPERM),
    );
    program.when(SYS_close_range, &[Condition::has(2, CLOSE_RANGE_UNSHARE as i32)], Fail(EINVAL));
    if policy.intercept_clone {
        program.always(&[SYS_clone], Notify);
        program.always(arch::FORKS, Notify);
    }
    program.when(SYS_prlimit64, &[Condition::is(0, 0)], Allow);
    program.always(&[SYS_prlimit64], Fail(EPERM));
    // Its /proc entries must stay readable to the helper.
    program.when(SYS_prctl, &[Condition::is(0, PR_SET_DUMPABLE)], Ignore);
    program.when(SYS_prctl, &[Condition::is(0, PR_SET_SECCOMP)], Fail(EPERM));
}

fn restrict_descriptors(program: &mut BpfProgram) {
    for lock in [F_SETLK, F_SETLKW, F_OFD_SETLK, F_OFD_SETLKW] {
        program.when(SYS_fcntl, &[Condition::is(1, lock)], Ignore);
    }
    for command in [F_SETOWN, F_SETOWN_EX, F_SETLEASE, F_NOTIFY, F_SETPIPE_SZ] {
        program.when(SYS_fcntl, &[Condition::is(1, command)], Fail(EPERM));
    }
    for request in [FIONREAD, FIONBIO, FIOCLEX, FIONCLEX] {
        program.when(SYS_ioctl, &[Condition::is(1, request as i32)], Allow);
    }
    program.always(&[SYS_ioctl], Fail(ENOTTY));
    // Runtimes use connected pairs. A datagram pair could send to any socket by name.
    const SOCKET_TYPE: i32 = 0xf;
    for kind in [SOCK_STREAM, SOCK_SEQPACKET] {
        program.when(
            SYS_socketpair,
            &[Condition::is(0, AF_UNIX), Condition::masked(1, SOCKET_TYPE, kind)],
            Allow,
        );
    }
    program.always(&[SYS_socketpair], Fail(EPERM));
}

/// A PID namespace keeps signals only from its init, which is the helper.
fn protect_spawner(program: &mut BpfProgram, spawner: i32) {
    const EVERY_PROCESS: i32 = -1;
    program.when(SYS_kill, &[Condition::is(0, EVERY_PROCESS)], Fail(EPERM));
    for &call in SIGNALLING {
        program.when(call, &[Condition::is(0, spawner)], Fail(EPERM));
    }
}

/// Landlock guards opening a file, but not asking about it or changing its metadata.
fn close_landlock_gaps(program: &mut BpfProgram, version: u32) {
    program.always(&[SYS_newfstatat, SYS_statx, SYS_fchmod, SYS_fchmodat], Notify);
    program.always(arch::BROKERED, Notify);
    program.always(&[SYS_fchown, SYS_fchownat, SYS_utimensat], Ignore);
    program.always(arch::METADATA, Ignore);
    program.always(&[SYS_truncate], Fail(EACCES));
    program.always(&[SYS_getxattr, SYS_lgetxattr, SYS_listxattr, SYS_llistxattr], Fail(EOPNOTSUPP));
    for &(call, flags) in [(SYS_openat, 2)].iter().chain(arch::OPENS) {
        // Landlock lets through an open that neither reads nor writes, and the result reveals the size.
        program.when(call, &[Condition::masked(flags, O_PATH | O_DIRECTORY, O_PATH)], Fail(EACCES));
        program.when(call, &[Condition::has(flags, O_WRONLY | O_RDWR)], Fail(EACCES));
        // Before version 3 it lets a read-only open truncate.
        program.when(
            call,
            &[Condition::masked(flags, O_TRUNC | O_WRONLY | O_RDWR, O_TRUNC)],
            Fail(EACCES),
        );
        // A file that never had a name would leave the scratch folder looking untouched.
        program.when(call, &[Condition::has(flags, O_TMPFILE)], Fail(EOPNOTSUPP));
    }
    if version < SIGNAL_SCOPE_VERSION {
        program.always(SIGNALLING, Notify);
    }
}
