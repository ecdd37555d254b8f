//! Starting a program: the spawner thread, and the child's steps between `clone` and `exec`.

use std::ffi::{CString, c_char, c_int, c_void};
use std::io;
use std::os::fd::{FromRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr;
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};

use rustix::fs::{FileType, Mode};
use rustix::process::{self, Pid, Resource, Rlimit, Signal};
use rustix::thread::{self, CapabilitySet, CapabilitySets, Gid, Uid};

use super::filter::{self, Policy};
use super::landlock;
use super::notify::Listener;
use super::{Failure, Result, Step, checked};
use crate::sandbox::facts::Command;

const CHILD_STACK: usize = 64 << 10;
/// Lets a deep stack pass the memory limit, so that it is measured as memory and not seen as a crash.
const STACK_MARGIN: u64 = 8 << 20;
/// A child that shares our memory starts its peak at our size, which must not matter to the limit.
const TIGHT_MEMORY: u64 = 64 << 20;
/// Each descriptor can hold a kernel buffer that resident size misses.
const DESCRIPTORS_ALONE: u64 = 128;
const DESCRIPTORS_WITH_CHILDREN: u64 = 1024;

#[derive(Default)]
pub struct Confinement {
    pub policy: Option<Policy>,
    pub ruleset: Option<OwnedFd>,
    /// Add the program's own /proc folder to the ruleset.
    pub reads_proc: bool,
    pub user: Option<u32>,
}

pub struct Order {
    pub command: Command,
    pub streams: [OwnedFd; 3],
    pub cgroup: Option<RawFd>,
}

pub struct Child {
    /// Also the id of the run's process group.
    pub pid: Pid,
    /// Readable once it has exited.
    pub pidfd: OwnedFd,
}

pub struct Spawner {
    orders: Sender<Order>,
    children: Receiver<Result<Child>>,
}

impl Spawner {
    pub fn start(confinement: Confinement, folder: &Path) -> Result<(Self, Option<Listener>)> {
        let (orders, incoming) = mpsc::channel();
        let (outgoing, children) = mpsc::channel();
        let (announce, announced) = mpsc::channel();
        let folder = CString::new(folder.as_os_str().as_bytes()).step("name the scratch folder")?;
        let body = move || match Launcher::new(confinement, folder) {
            Ok((mut launcher, listener)) => {
                _ = announce.send(Ok(listener));
                for order in incoming {
                    _ = outgoing.send(launcher.launch(order));
                }
            }
            Err(failure) => _ = announce.send(Err(failure)),
        };
        std::thread::Builder::new().spawn(body).step("start the spawner")?;
        let listener = announced.recv().map_err(io::Error::other).step("start the spawner")??;
        Ok((Self { orders, children }, listener))
    }

    pub fn spawn(&self, order: Order) -> Result<Child> {
        _ = self.orders.send(order);
        self.children.recv().map_err(io::Error::other).step("hear the spawner")?
    }
}

/// The limit fixed at `value`, or at the hard limit where that is lower.
pub fn fixed_limit(resource: Resource, value: u64) -> Rlimit {
    let value = value.min(process::getrlimit(resource).maximum.unwrap_or(u64::MAX));
    Rlimit { current: Some(value), maximum: Some(value) }
}

/// The spawner thread's state. Under the filter it must make no call that the filter pauses.
struct Launcher {
    confinement: Confinement,
    folder: CString,
    pass: u64,
    stack: Vec<u8>,
    /// Where the child leaves the errno of a failed step; shared even with a child that was forked.
    errno: &'static AtomicI32,
}

/// All that the child needs, prepared beforehand since it may not allocate.
struct Plan<'a> {
    launcher: &'a Launcher,
    streams: &'a [OwnedFd; 3],
    limits: [(Resource, Rlimit); 3],
    arguments: &'a [*const c_char],
    environment: &'a [*const c_char],
}

impl Launcher {
    fn new(confinement: Confinement, folder: CString) -> Result<(Self, Option<Listener>)> {
        let mut secret = [0u8; 8];
        // SAFETY: the buffer's true length is given.
        checked(unsafe { libc::getrandom(secret.as_mut_ptr().cast(), secret.len(), 0) } as i64)
            .step("draw a secret")?;
        let pass = u64::from_ne_bytes(secret);
        // SAFETY: a new mapping is zeroed, aligned and never unmapped, so it can be an atomic for good.
        let errno = unsafe {
            use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous};
            let page = mmap_anonymous(
                ptr::null_mut(),
                size_of::<i32>(),
                ProtFlags::READ | ProtFlags::WRITE,
                MapFlags::SHARED,
            );
            AtomicI32::from_ptr(page.step("map a shared page")?.cast())
        };
        thread::set_no_new_privs(true).step("renounce new privileges")?;
        let listener =
            confinement.policy.as_ref().map(|policy| install(policy, pass)).transpose()?;
        Ok((Self { confinement, folder, pass, stack: vec![0; CHILD_STACK], errno }, listener))
    }

    fn launch(&mut self, order: Order) -> Result<Child> {
        let Order { command, streams, cgroup } = order;
        let starting =
            || format!("start {}", command.arguments.first().map_or("a program", String::as_str));
        let (arguments, environment) =
            (c_strings(&command.arguments)?, c_strings(&command.environment)?);
        if self.confinement.user.is_some() {
            // So that the other user can open /dev/stdout.
            for stream in &streams {
                if FileType::from_raw_mode(rustix::fs::fstat(stream).step("share a pipe")?.st_mode)
                    == FileType::Fifo
                {
                    rustix::fs::fchmod(stream, Mode::from(0o666)).step("share a pipe")?;
                }
            }
        }
        let descriptors = if command.limits.processes > 1 {
            DESCRIPTORS_WITH_CHILDREN
        } else {
            DESCRIPTORS_ALONE
        };
        let limits = [
            (Resource::Stack, command.limits.memory.saturating_add(STACK_MARGIN)),
            (Resource::Fsize, command.limits.file_size),
            (Resource::Nofile, descriptors),
        ];
        let stack_top = self.stack.as_mut_ptr_range().end.map_addr(|address| address & !15);
        let plan = Plan {
            launcher: self,
            streams: &streams,
            limits: limits.map(|(resource, value)| (resource, fixed_limit(resource, value))),
            arguments: &pointers(&arguments),
            environment: &pointers(&environment),
        };
        let child = match cgroup {
            None => plan.spawn(stack_top, command.limits.memory > TIGHT_MEMORY),
            Some(cgroup) => plan.fork_into(cgroup),
        };
        let child = child.step("start a process")?;
        match self.errno.swap(0, Ordering::SeqCst) {
            0 => Ok(child),
            errno => {
                _ = process::waitpid(Some(child.pid), process::WaitOptions::empty());
                Err(Failure { step: starting(), errno: Some(errno) })
            }
        }
    }
}

impl Plan<'_> {
    /// Sharing our memory until `exec` is quicker than copying it.
    fn spawn(&self, stack_top: *mut u8, share_memory: bool) -> io::Result<Child> {
        extern "C" fn entry(plan: *mut c_void) -> c_int {
            // SAFETY: this is the plan passed below, whose owner is suspended until we exec or exit.
            unsafe { &*plan.cast::<Plan>() }.become_program()
        }
        let sharing = if share_memory { libc::CLONE_VM } else { 0 };
        let flags = sharing | libc::CLONE_VFORK | libc::CLONE_PIDFD | libc::SIGCHLD;
        let mut pidfd: c_int = -1;
        // The last two arguments swap places between architectures, and these flags use neither.
        let pass = self.launcher.pass;
        // SAFETY: the child has a stack of its own, makes only system calls, and this thread sleeps
        // until it execs or exits. The helper has no signal handlers that could run in it.
        let pid = unsafe {
            libc::clone(
                entry,
                stack_top.cast(),
                flags,
                ptr::from_ref(self).cast_mut().cast(),
                &raw mut pidfd,
                pass,
                pass,
            )
        };
        adopt(checked(pid)?, pidfd)
    }

    /// Starting inside the cgroup avoids moving there, which takes milliseconds.
    fn fork_into(&self, cgroup: RawFd) -> io::Result<Child> {
        const CLONE_INTO_CGROUP: u64 = 1 << 33;
        let mut pidfd: c_int = -1;
        // SAFETY: the structure is plain integers.
        let mut request: libc::clone_args = unsafe { std::mem::zeroed() };
        request.flags = (libc::CLONE_VFORK | libc::CLONE_PIDFD) as u64 | CLONE_INTO_CGROUP;
        request.pidfd = (&raw mut pidfd).expose_provenance() as u64;
        request.exit_signal = libc::SIGCHLD as u64;
        request.cgroup = cgroup as u64;
        // SAFETY: as after fork, the child has a copy of our memory, and makes only system calls.
        match checked(unsafe {
            libc::syscall(
                libc::SYS_clone3,
                &raw const request,
                size_of_val(&request),
                0,
                self.launcher.pass,
            )
        })? {
            0 => self.become_program(),
            pid => adopt(pid, pidfd),
        }
    }

    fn become_program(&self) -> ! {
        let cause = match self.confine() {
            Ok(()) => {
                // SAFETY: both arrays hold live C strings and end in a null pointer.
                unsafe {
                    libc::execve(
                        self.arguments[0],
                        self.arguments.as_ptr(),
                        self.environment.as_ptr(),
                    )
                };
                io::Error::last_os_error()
            }
            Err(cause) => cause,
        };
        self.launcher.errno.store(cause.raw_os_error().unwrap_or(libc::EINVAL), Ordering::SeqCst);
        // SAFETY: it ends the child without running anything of the helper's.
        unsafe { libc::_exit(127) }
    }

    fn confine(&self) -> io::Result<()> {
        let Launcher { confinement, folder, pass, .. } = self.launcher;
        // SAFETY: no pointers are passed.
        checked(unsafe { libc::syscall(libc::SYS_setpgid, 0, 0, 0, *pass) })?;
        rustix::stdio::dup2_stdin(&self.streams[0])?;
        rustix::stdio::dup2_stdout(&self.streams[1])?;
        rustix::stdio::dup2_stderr(&self.streams[2])?;
        process::chdir(folder.as_c_str())?;
        for (resource, limit) in self.limits {
            process::setrlimit(resource, limit)?;
        }
        if let Some(id) = confinement.user {
            let (user, group) = (Uid::from_raw(id), Gid::from_raw(id));
            thread::set_thread_groups(&[])?;
            thread::set_thread_res_gid(group, group, group)?;
            thread::set_thread_res_uid(user, user, user)?;
        }
        if confinement.policy.is_some() {
            // With no new privileges allowed, not even uid 0 regains these at exec.
            let none = CapabilitySet::empty();
            thread::set_capabilities(
                None,
                CapabilitySets { effective: none, permitted: none, inheritable: none },
            )?;
        }
        if let Some(ruleset) = &confinement.ruleset {
            landlock::enter(ruleset, confinement.reads_proc)?;
        }
        // Last, since a change of user clears it.
        Ok(process::set_parent_process_death_signal(Some(Signal::KILL))?)
    }
}

fn adopt(pid: i64, pidfd: c_int) -> io::Result<Child> {
    let pid = Pid::from_raw(pid as i32).ok_or(io::ErrorKind::InvalidData)?;
    // SAFETY: the clone succeeded, so the kernel gave us this descriptor.
    Ok(Child { pid, pidfd: unsafe { OwnedFd::from_raw_fd(pidfd) } })
}

/// Filters the calling thread alone.
fn install(policy: &Policy, pass: u64) -> Result<Listener> {
    let mut instructions = filter::compile(policy, pass);
    let program =
        libc::sock_fprog { len: instructions.len() as u16, filter: instructions.as_mut_ptr() };
    // Older kernels would otherwise turn on a Spectre mitigation that slows every solution down.
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    let load = |flags: libc::c_ulong| {
        // SAFETY: the program outlives the call, which copies it.
        checked(unsafe {
            libc::syscall(
                libc::SYS_seccomp,
                libc::SECCOMP_SET_MODE_FILTER,
                flags,
                &raw const program,
            )
        })
    };
    let listener =
        load(flags | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| load(flags));
    let listener = listener.step("install the seccomp filter")?;
    // SAFETY: with the listener flag, the call returns a new descriptor.
    Ok(Listener::new(unsafe { OwnedFd::from_raw_fd(listener as RawFd) }))
}

fn c_strings(words: &[String]) -> Result<Vec<CString>> {
    words.iter().map(|word| CString::new(word.as_str()).step("pass an argument")).collect()
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([ptr::null()]).collect()
}
