//! The process that programs are cloned from.
//!
//! The kernel starts a program's peak memory at the size of the process that it came from. So that
//! process is a fork of the helper without the binary and its libraries, about 0.2 MiB in any build.
//! It shares the helper's descriptors, and only makes the system calls that the helper lists for it.

use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::{fs, io, ptr};

use rustix::event::{EventfdFlags, PollFd, PollFlags, eventfd, poll};
use rustix::io::retry_on_intr;
use rustix::mm::{Advice, madvise};
use rustix::process::{self, Pid, Signal, WaitOptions};

use super::call_list::{Call, Shared, SharedMemory, code_pages, decode, make_calls};

pub struct Child {
    pub pid: Pid,
    /// Readable once it has exited.
    pub pidfd: OwnedFd,
}

impl Child {
    /// # Safety
    /// `pidfd` must be where the clone that returned `pid` put its descriptor.
    pub unsafe fn from_clone(pid: i64, pidfd: Shared<i32>) -> io::Result<Self> {
        let pid = Pid::from_raw(decode(pid)? as i32).ok_or(io::ErrorKind::InvalidData)?;
        // SAFETY: the clone succeeded, so the kernel gave us this descriptor.
        Ok(Self { pid, pidfd: unsafe { OwnedFd::from_raw_fd(pidfd.get()) } })
    }

    pub fn kill_and_reap(&self) {
        _ = process::kill_process(self.pid, Signal::KILL);
        _ = process::waitpid(Some(self.pid), WaitOptions::from_bits_retain(libc::__WALL as u32));
    }
}

pub struct SpawnerProcess {
    /// For what the next call points to. It is emptied after each call.
    pub memory: SharedMemory,
    /// The part of the memory that holds the process's own loop.
    loop_bytes: usize,
    child: Child,
    requests: OwnedFd,
    replies: OwnedFd,
    requested_call: Shared<Call>,
    reply: u64,
    exit: u64,
}

impl SpawnerProcess {
    /// The helper must not fork again, since no later child would have its code.
    pub fn start() -> io::Result<Self> {
        let (requests, replies) =
            (eventfd(0, EventfdFlags::CLOEXEC)?, eventfd(0, EventfdFlags::CLOEXEC)?);
        let mut memory = SharedMemory::new()?;
        let count = memory.put(1u64)?.address();
        let transfer = |number, fd: &OwnedFd| {
            Call::new(number, &[fd.as_raw_fd() as u64, count, 8]).expecting(8)
        };
        let exit = memory.put(Call::new(libc::SYS_exit_group, &[127]))?.address();
        let requested_call = memory.put(Call::default())?;
        let mut put = |call: Call, next| memory.put(call.then(next, exit)).map(Shared::address);
        let wait = put(transfer(libc::SYS_read, &requests), requested_call.address())?;
        let reply = put(transfer(libc::SYS_write, &replies), wait)?;
        // The helper may have died before the signal was set.
        let check_parent = Call::new(libc::SYS_getppid, &[]).expecting(std::process::id().into());
        let check_parent = put(check_parent, wait)?;
        let first = put(die_with_parent(), check_parent)?;

        // It has no exit signal, which hides it from the helper's waits for any child.
        let (flags, pidfd) = (libc::CLONE_FILES | libc::CLONE_PIDFD, memory.put(-1)?);
        let fork = Call::new(libc::SYS_clone, &[flags as u64, 0, pidfd.address()]);
        let fork = memory.put(fork.then(first, 0))?.address();
        keep_files_from_forks()?;
        // SAFETY: we only fork and return. The child stays in its loop, in memory that it has.
        let child = unsafe { Child::from_clone(make_calls(fork), pidfd) }?;
        let loop_bytes = memory.used;
        Ok(Self { memory, loop_bytes, child, requests, replies, requested_call, reply, exit })
    }

    pub fn pid(&self) -> i32 {
        self.child.pid.as_raw_pid()
    }

    /// Has the process make `call`. If that is a vfork, its child makes the calls of `in_child`, and
    /// exits at the first that fails. Returns the result of `call`, and the child's calls with theirs.
    ///
    /// # Safety
    /// The calls may point only into `self.memory`, and `call` must close no descriptor.
    pub unsafe fn call(&mut self, call: Call, in_child: &[Call]) -> io::Result<(i64, Vec<Call>)> {
        let mut next = if in_child.is_empty() { self.reply } else { self.exit };
        let mut placed = Vec::with_capacity(in_child.len());
        for call in in_child.iter().rev() {
            let call = self.memory.put(call.then(next, self.exit))?;
            next = call.address();
            placed.push(call);
        }
        self.requested_call.set(call.then(next, self.reply));
        rustix::io::write(&self.requests, &1u64.to_ne_bytes())?;
        let mut watched =
            [&self.replies, &self.child.pidfd].map(|fd| PollFd::new(fd, PollFlags::IN));
        retry_on_intr(|| poll(&mut watched, None))?;
        if watched[0].revents().is_empty() {
            return Err(io::Error::other("the spawner process has ended"));
        }
        rustix::io::read(&self.replies, &mut [0; 8])?;
        self.memory.used = self.loop_bytes;
        let made = placed.into_iter().rev().map(Shared::get).collect();
        Ok((self.requested_call.get().result(), made))
    }
}

impl Drop for SpawnerProcess {
    fn drop(&mut self) {
        self.child.kill_and_reap();
    }
}

pub fn die_with_parent() -> Call {
    Call::new(libc::SYS_prctl, &[libc::PR_SET_PDEATHSIG as u64, libc::SIGKILL as u64])
}

/// The heap and the stack are small, and stay: the kernel writes to the C library's part of them.
fn keep_files_from_forks() -> io::Result<()> {
    let code = code_pages();
    let maps = fs::read("/proc/self/maps")?;
    for (start, end) in String::from_utf8_lossy(&maps).lines().filter_map(private_file_mapping) {
        for part in [start..end.min(code.start), start.max(code.end)..end] {
            if !part.is_empty() {
                let address = ptr::without_provenance_mut(part.start);
                // SAFETY: this changes only what a forked child gets.
                unsafe { madvise(address, part.len(), Advice::LinuxDontFork) }?;
            }
        }
    }
    Ok(())
}

fn private_file_mapping(line: &str) -> Option<(usize, usize)> {
    let [range, access, _, _, inode, ..] = *line.split_whitespace().collect::<Vec<_>>() else {
        return None;
    };
    let (start, end) = range.split_once('-').filter(|_| inode != "0" && access.ends_with('p'))?;
    Some((usize::from_str_radix(start, 16).ok()?, usize::from_str_radix(end, 16).ok()?))
}
