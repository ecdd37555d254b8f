//! The helper process: this binary started again, to start, monitor and kill a container's programs.
//!
//! Programs are cloned from its spawner process. That has the seccomp filter, so that they inherit it
//! and none has to load it. The helper has no filter, and answers the system calls that it intercepts.

mod bpf;
mod broker;
mod call_list;
mod cgroup;
mod child_step;
mod filter;
mod joint_memory;
mod landlock;
mod meter;
mod monitor;
mod namespaces;
mod notify;
mod spawn;
mod spawner_process;
mod step;
mod supervisor;
mod tree;
mod workdir;

use std::ffi::OsString;
use std::io;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::path::Path;

pub use landlock::version as landlock_version;
use rustix::process::{self, Resource};
use step::{Result, StepContext, StepError, checked, log_step};
use supervisor::Supervisor;

use crate::protocol::{HELPER_NAME, OPEN_READ_ONLY, Reply, Request, Socket};
use crate::tier::Tier;

/// If this process was started as a helper, serves the judge and exits. Call it before anything else.
pub fn run_if_helper() {
    let mut arguments = std::env::args_os();
    if arguments.next().is_none_or(|name| name != HELPER_NAME) {
        return;
    }
    step::init_logging();
    // SAFETY: descriptor 0 is the socket from the judge, and nothing else in this process reads or closes it.
    let mut socket = Socket::new(unsafe { OwnedFd::from_raw_fd(0) });
    if let Err(StepError { step, errno }) = serve(&mut socket, &arguments.collect::<Vec<_>>()) {
        _ = socket.send(&Reply::Failed { step, errno }, &[]);
    }
    std::process::exit(0);
}

fn serve(socket: &mut Socket, arguments: &[OsString]) -> Result<()> {
    if let [task, path] = arguments
        && task == OPEN_READ_ONLY
    {
        let file = namespaces::open_read_only(Path::new(path))?;
        return socket.send(&Reply::Started, &[file.as_fd()]).step("send a reply");
    }
    let tier = [Tier::Namespaces, Tier::Landlock, Tier::None]
        .into_iter()
        .find(|tier| arguments.first().is_some_and(|name| *name == *tier.to_string()))
        .ok_or(io::ErrorKind::InvalidInput)
        .step("read the helper's arguments")?;
    reset_inherited_state()?;
    let unused_uid = match tier {
        Tier::Namespaces => namespaces::enter()?,
        Tier::Landlock => landlock::require().map(|()| None)?,
        Tier::None => None,
    };
    // Orphans become our children, so that we can count and kill them.
    log_step!("become a subreaper");
    process::set_child_subreaper(Some(process::getpid())).step("become a subreaper")?;
    socket.send(&Reply::Started, &[]).step("send a reply")?;

    let (Request::Prepare(config), mut cgroup) = socket.receive().step("receive a request")? else {
        return Ok(());
    };
    let mut supervisor = Supervisor::new(tier, &config, unused_uid, cgroup.pop())?;
    let scratch = supervisor.workdir.path().to_string_lossy().into_owned();
    socket.send(&Reply::Prepared { scratch }, &[]).step("send a reply")?;
    serve_runs(&mut supervisor, socket)
}

fn serve_runs(supervisor: &mut Supervisor, socket: &mut Socket) -> Result<()> {
    let mut staged = false;
    loop {
        let (request, descriptors) = socket.receive().step("receive a request")?;
        match request {
            Request::Scratch => {
                supervisor.workdir.reset()?;
                staged = true;
                socket
                    .send(&Reply::Scratch, &[supervisor.workdir.for_staging()?])
                    .step("send a reply")?;
            }
            Request::Run(command) => {
                if !std::mem::take(&mut staged) {
                    supervisor.workdir.reset()?;
                }
                let streams = descriptors
                    .try_into()
                    .map_err(|_| rustix::io::Errno::MFILE)
                    .step("receive pipes")?;
                let usage = monitor::run(supervisor, socket, command, streams)?;
                socket.send(&Reply::Finished(usage), &[]).step("send a reply")?;
            }
            // These were sent just as their run ended.
            Request::Progress | Request::Kill(_) | Request::Prepare(_) => {}
        }
    }
}

/// Programs inherit the helper's state, so none of it may come from whoever started the judge.
fn reset_inherited_state() -> Result<()> {
    log_step!("start a session, and reset descriptors, signals, umask and resource limits");
    // In a session of its own the helper gets no Ctrl-C from the terminal, so it can clean up after one.
    process::setsid().step("start a session")?;
    process::umask(0o022.into());
    // SAFETY: no descriptor above 2 is in use yet, and the default disposition needs no handler.
    // The raw call reaches the two signals that libc reserves.
    unsafe {
        checked(libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0))
            .step("close inherited descriptors")?;
        let zeroes = [0u64; 4];
        for signal in 1..=64 {
            libc::syscall(libc::SYS_rt_sigaction, signal, zeroes.as_ptr(), 0, 8);
        }
        libc::syscall(libc::SYS_rt_sigprocmask, libc::SIG_SETMASK, zeroes.as_ptr(), 0, 8);
    }
    // Huge pages would make a sparse array's size depend on the host's settings.
    _ = rustix::thread::disable_transparent_huge_pages(true);
    // A core limit of one byte, unlike zero, also stops dumps to a crash reporter.
    for (resource, value) in [
        (Resource::Core, 1),
        (Resource::Sigpending, 1024),
        (Resource::As, u64::MAX),
        (Resource::Data, u64::MAX),
    ] {
        process::setrlimit(resource, spawn::fixed_limit(resource, value))
            .step("set resource limits")?;
    }
    Ok(())
}
