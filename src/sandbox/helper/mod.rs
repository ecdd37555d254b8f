//! The helper process: this binary run again, which starts, watches and kills a cell's programs.
//!
//! It has two threads. The spawner carries the seccomp filter, so that programs inherit it for
//! nothing. The main thread has no filter, and answers the system calls that the filter pauses.

mod bpf;
mod broker;
mod cgroup;
mod filter;
mod footprint;
mod jail;
mod landlock;
mod meter;
mod notify;
mod spawn;
mod tree;
mod watch;
mod workdir;

use std::ffi::OsString;
use std::io;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::path::Path;

pub use landlock::version as landlock_version;
use rustix::process::{self, Resource};

use super::Tier;
use super::wire::{Furnishing, Reply, Request, Socket};
use broker::Broker;
use cgroup::Cgroups;
use footprint::Footprint;
use notify::Listener;
use spawn::{Confinement, Spawner};
use workdir::Workdir;

/// The helper's `argv[0]`, which is how the binary knows to be one.
pub const HELPER_NAME: &str = "judge-sandbox-helper";
pub const READ_ONLY_TASK: &str = "open-read-only";

/// A step of the helper's own that failed.
#[derive(Debug)]
struct Failure {
    step: String,
    errno: Option<i32>,
}

type Result<T> = std::result::Result<T, Failure>;

trait Step<T> {
    fn step(self, step: &str) -> Result<T>;
}

impl<T, E: Into<io::Error>> Step<T> for std::result::Result<T, E> {
    fn step(self, step: &str) -> Result<T> {
        self.map_err(|cause| match cause.into() {
            cause if cause.raw_os_error().is_some() => {
                Failure { step: step.into(), errno: cause.raw_os_error() }
            }
            cause => Failure { step: format!("{step}: {cause}"), errno: None },
        })
    }
}

/// The result of a libc call that returns -1 and sets errno.
fn checked(result: impl Into<i64>) -> io::Result<i64> {
    match result.into() {
        -1 => Err(io::Error::last_os_error()),
        value => Ok(value),
    }
}

/// If this process was started as a helper, serves the judge and exits. Call it before anything else.
pub fn run_if_helper() {
    let mut arguments = std::env::args_os();
    if arguments.next().is_none_or(|name| name != HELPER_NAME) {
        return;
    }
    // SAFETY: descriptor 0 is the socket from the judge, and nothing else in this process uses stdin.
    let mut socket = Socket::new(unsafe { OwnedFd::from_raw_fd(0) });
    if let Err(Failure { step, errno }) = serve(&mut socket, &arguments.collect::<Vec<_>>()) {
        _ = socket.send(&Reply::Failed { step, errno }, &[]);
    }
    std::process::exit(0);
}

fn serve(socket: &mut Socket, arguments: &[OsString]) -> Result<()> {
    if let [task, path] = arguments
        && task == READ_ONLY_TASK
    {
        let file = jail::open_read_only(Path::new(path))?;
        return socket.send(&Reply::Started, &[file.as_fd()]).step("answer the judge");
    }
    let tier = [Tier::Namespaces, Tier::Landlock, Tier::None]
        .into_iter()
        .find(|tier| arguments.first().is_some_and(|name| *name == *tier.to_string()))
        .ok_or(io::ErrorKind::InvalidInput)
        .step("read the helper's arguments")?;
    shed_inheritance()?;
    let proc = std::fs::File::open("/proc").step("open /proc")?;
    let spare_user = match tier {
        Tier::Namespaces => jail::enter()?,
        Tier::Landlock => landlock::require().map(|()| None)?,
        Tier::None => None,
    };
    let footprint = Footprint::open(proc);
    // Orphans come to us, to be counted and killed.
    process::set_child_subreaper(Some(process::getpid())).step("become a subreaper")?;
    socket.send(&Reply::Started, &[]).step("answer the judge")?;

    let (Request::Furnish(furnishing), mut cgroup) = socket.receive().step("hear the judge")?
    else {
        return Ok(());
    };
    let mut warden = Warden::new(tier, &furnishing, spare_user, cgroup.pop())?;
    let scratch = warden.workdir.path().to_string_lossy().into_owned();
    socket.send(&Reply::Furnished { scratch }, &[]).step("answer the judge")?;
    footprint.shrink();
    warden.serve(socket)
}

/// Programs inherit the helper's state, so it must owe nothing to whoever started the judge.
fn shed_inheritance() -> Result<()> {
    // A session of our own has no terminal, and outlives a Ctrl-C long enough to clean up.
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

/// Everything that stays warm between the runs of a cell.
struct Warden {
    workdir: Workdir,
    spawner: Spawner,
    listener: Option<Listener>,
    broker: Option<Broker>,
    cgroups: Option<Cgroups>,
    /// Whether the filter tells us of every fork and thread.
    sees_tasks: bool,
    /// Whether its programs are solutions, whose figures are reported.
    is_judged: bool,
}

impl Warden {
    fn new(
        tier: Tier,
        furnishing: &Furnishing,
        spare_user: Option<u32>,
        cgroup: Option<OwnedFd>,
    ) -> Result<Self> {
        super::cores::pin_to(furnishing.core);
        let exposures = &furnishing.exposures;
        let mut confinement = Confinement::default();
        let mut broker = None;
        let workdir = if tier == Tier::Namespaces {
            confinement.user = spare_user.filter(|_| jail::are_readable_by_all(exposures));
            jail::furnish(exposures)?;
            Workdir::mounted(jail::SCRATCH.into())?
        } else {
            Workdir::on_disk()?
        };
        if tier == Tier::Landlock {
            confinement.ruleset = Some(landlock::ruleset(exposures, workdir.path())?);
            confinement.reads_proc = furnishing.reads_proc;
            broker = Some(Broker::new(exposures, workdir.path()));
        }
        let sees_tasks = furnishing.refuse_excess_tasks && tier != Tier::None;
        confinement.policy = (tier != Tier::None).then(|| filter::Policy {
            pause_tasks: sees_tasks,
            landlock: (tier == Tier::Landlock).then(landlock::version).flatten(),
        });
        let (spawner, listener) = Spawner::start(confinement, workdir.path())?;
        Ok(Self {
            workdir,
            spawner,
            listener,
            broker,
            cgroups: cgroup.map(Cgroups::new).transpose()?,
            sees_tasks,
            is_judged: furnishing.refuse_excess_tasks,
        })
    }

    fn serve(&mut self, socket: &mut Socket) -> Result<()> {
        let mut staged = false;
        loop {
            let (request, descriptors) = socket.receive().step("hear the judge")?;
            match request {
                Request::Scratch => {
                    self.workdir.renew()?;
                    staged = true;
                    socket
                        .send(&Reply::Scratch, &[self.workdir.for_staging()?])
                        .step("answer the judge")?;
                }
                Request::Run(command) => {
                    if !std::mem::take(&mut staged) {
                        self.workdir.renew()?;
                    }
                    let streams = descriptors
                        .try_into()
                        .map_err(|_| rustix::io::Errno::MFILE)
                        .step("receive pipes")?;
                    let usage = watch::run(self, socket, command, streams)?;
                    socket.send(&Reply::Finished(usage), &[]).step("answer the judge")?;
                }
                // These crossed with the end of the run that they were meant for.
                Request::Probe | Request::Stop(_) | Request::Furnish(_) => {}
            }
        }
    }
}
