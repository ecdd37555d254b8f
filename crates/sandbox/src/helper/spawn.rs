//! Starting a program: what the spawner process and its child are told to do.

use std::io;
use std::os::fd::{FromRawFd, OwnedFd, RawFd};
use std::path::{Path, PathBuf};

use rustix::fs::{FileType, Mode};
use rustix::process::{self, Resource, Rlimit};
use rustix::rand::{GetRandomFlags, getrandom};
use rustix::thread;

use super::call_list::{Call, Shared, decode};
use super::child_step::ChildStep;
use super::filter;
use super::filter::Policy;
use super::notify::Listener;
use super::spawner_process::{Child, SpawnerProcess};
use super::step::{Result, StepContext, log_step};
use crate::run::{Command, RunLimits};

/// Lets a deep stack pass the memory limit, so that it is measured as memory and not seen as a crash.
const STACK_MARGIN: u64 = 8 << 20;
/// Each descriptor can hold a kernel buffer that resident size misses.
const MAX_FDS_SINGLE_PROCESS: u64 = 128;
const MAX_FDS_MULTI_PROCESS: u64 = 1024;

#[derive(Default)]
pub struct Confinement {
    pub policy: Option<Policy>,
    pub ruleset: Option<OwnedFd>,
    /// Add the program's own /proc folder to the ruleset.
    pub reads_proc: bool,
    pub uid: Option<u32>,
}

pub struct SpawnRequest {
    pub command: Command,
    pub streams: [OwnedFd; 3],
    pub cgroup: Option<RawFd>,
}

/// Its process has the filter, and must make no call that the filter intercepts.
pub struct Spawner {
    process: SpawnerProcess,
    confinement: Confinement,
    folder: PathBuf,
    secret: u64,
}

/// The limit fixed at `value`, or at the hard limit where that is lower.
pub fn fixed_limit(resource: Resource, value: u64) -> Rlimit {
    let value = value.min(process::getrlimit(resource).maximum.unwrap_or(u64::MAX));
    Rlimit { current: Some(value), maximum: Some(value) }
}

impl Spawner {
    pub fn start(confinement: Confinement, folder: &Path) -> Result<(Self, Option<Listener>)> {
        let mut secret = [0u8; 8];
        getrandom(&mut secret, GetRandomFlags::empty()).step("generate a secret")?;
        let secret = u64::from_ne_bytes(secret);
        log_step!("set no_new_privs");
        thread::set_no_new_privs(true).step("set no_new_privs")?;
        log_step!("start the spawner");
        let mut process = SpawnerProcess::start().step("start the spawner")?;
        let install = |policy| install_filter(&mut process, policy, secret);
        let listener = confinement.policy.as_ref().map(install).transpose();
        let listener = listener.step("install the seccomp filter")?;
        Ok((Self { process, confinement, folder: folder.into(), secret }, listener))
    }

    pub fn pid(&self) -> i32 {
        self.process.pid()
    }

    /// The program is the helper's child, and its id is also that of the run's process group.
    pub fn spawn(&mut self, request: SpawnRequest) -> Result<Child> {
        let SpawnRequest { command, streams, cgroup } = request;
        if self.confinement.uid.is_some() {
            // So that the other user can open /dev/stdout.
            for stream in &streams {
                if FileType::from_raw_mode(rustix::fs::fstat(stream).step("share a pipe")?.st_mode)
                    == FileType::Fifo
                {
                    rustix::fs::fchmod(stream, Mode::from(0o666)).step("share a pipe")?;
                }
            }
        }
        let (clone, pidfd) = self.clone_call(cgroup).step("start a process")?;
        let steps = child_steps(&self.confinement, &self.folder, self.secret, &command, &streams);
        let (mut calls, mut step_of_call) = (Vec::new(), Vec::new());
        for step in &steps {
            log_step!("child: {step}");
            step.add_calls(&mut calls, &mut self.process.memory).step("pass an argument")?;
            step_of_call.resize(calls.len(), step);
        }
        // SAFETY: all that the calls point to was put in the shared memory.
        let (pid, calls) = unsafe { self.process.call(clone, &calls) }.step("start a process")?;
        // SAFETY: the two belong to one clone.
        let child = unsafe { Child::from_clone(pid, pidfd) }.step("start a process")?;
        let Some((call, step)) = calls.iter().zip(step_of_call).find(|(call, _)| call.has_failed())
        else {
            return Ok(child);
        };
        child.kill_and_reap();
        let cause = decode(call.result()).err().unwrap_or(io::ErrorKind::InvalidData.into());
        Err(cause).step(&step.action())
    }

    /// Also returns where the kernel will put the child's pidfd.
    fn clone_call(&mut self, cgroup: Option<RawFd>) -> io::Result<(Call, Shared<i32>)> {
        const CLONE_INTO_CGROUP: u64 = 1 << 33;
        let flags =
            (libc::CLONE_VM | libc::CLONE_VFORK | libc::CLONE_PARENT | libc::CLONE_PIDFD) as u64;
        let pidfd = self.process.memory.put(-1)?;
        let Some(cgroup) = cgroup else {
            // The secret's place has a different meaning on each architecture, and these flags use neither.
            let arguments = [flags, 0, pidfd.address(), self.secret];
            return Ok((Call::new(libc::SYS_clone, &arguments), pidfd));
        };
        // Starting inside the cgroup avoids moving there, which takes milliseconds.
        let request = libc::clone_args {
            flags: flags | CLONE_INTO_CGROUP,
            pidfd: pidfd.address(),
            cgroup: cgroup as u64,
            // SAFETY: the structure is plain integers.
            ..unsafe { std::mem::zeroed() }
        };
        let address = self.process.memory.put(request)?.address();
        let arguments = [address, size_of_val(&request) as u64, 0, self.secret];
        Ok((Call::new(libc::SYS_clone3, &arguments), pidfd))
    }
}

fn child_steps<'a>(
    confinement: &'a Confinement,
    folder: &'a Path,
    secret: u64,
    command: &'a Command,
    streams: &'a [OwnedFd; 3],
) -> Vec<ChildStep<'a>> {
    let RunLimits { processes, memory, file_size, is_stack_unlimited, .. } = command.limits;
    let max_fds = if processes > 1 { MAX_FDS_MULTI_PROCESS } else { MAX_FDS_SINGLE_PROCESS };
    let limit = |resource, value| ChildStep::SetLimit(resource, fixed_limit(resource, value));
    let stack = match process::getrlimit(Resource::Stack).maximum {
        None if is_stack_unlimited => Rlimit { current: None, maximum: None },
        _ => fixed_limit(Resource::Stack, memory.saturating_add(STACK_MARGIN)),
    };
    let ruleset = confinement.ruleset.as_ref();
    let mut steps = vec![ChildStep::NewProcessGroup { secret }];
    steps.extend(ruleset.filter(|_| confinement.reads_proc).map(ChildStep::AllowOwnProc));
    steps.extend([
        ChildStep::Redirect(streams),
        ChildStep::EnterFolder(folder),
        ChildStep::SetLimit(Resource::Stack, stack),
        limit(Resource::Fsize, file_size),
        limit(Resource::Nofile, max_fds),
    ]);
    steps.extend(confinement.uid.map(ChildStep::SwitchUser));
    steps.extend(confinement.policy.is_some().then_some(ChildStep::DropCapabilities));
    steps.extend(ruleset.map(ChildStep::EnterLandlock));
    // A change of user would clear the signal, so it is set last.
    steps.extend([ChildStep::SetParentDeathSignal, ChildStep::Exec(command)]);
    steps
}

fn install_filter(
    process: &mut SpawnerProcess,
    policy: &Policy,
    secret: u64,
) -> io::Result<Listener> {
    let instructions = filter::compile(policy, process.pid(), secret);
    log_step!("install a seccomp filter of {} instructions", instructions.len());
    // Older kernels would otherwise turn on a Spectre mitigation that slows every program down.
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    let mut load = |flags: libc::c_ulong| {
        let filter = process.memory.put_slice(&instructions)? as *mut libc::sock_filter;
        let program = libc::sock_fprog { len: instructions.len() as u16, filter };
        let arguments =
            [libc::SECCOMP_SET_MODE_FILTER.into(), flags, process.memory.put(program)?.address()];
        // SAFETY: the program and its instructions are in the shared memory.
        decode(unsafe { process.call(Call::new(libc::SYS_seccomp, &arguments), &[]) }?.0)
    };
    let listener =
        load(flags | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| load(flags))?;
    // SAFETY: with the listener flag, the call returns a new descriptor, in the table that we share.
    Ok(Listener::new(unsafe { OwnedFd::from_raw_fd(listener as RawFd) }))
}
