//! One run from start to end: holding it to its limits, and leaving no process behind.

use std::os::fd::{AsFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{self, Pid, Signal};

use super::cgroup::Cgroup;
use super::filter::SIGNALLING;
use super::meter::Meter;
use super::notify::{Answer, Call, Listener};
use super::spawn::{Child, Order};
use super::tree::{self, Process};
use super::{Result, Step, Warden};
use crate::sandbox::facts::{Command, Ending, Limits, Progress, Stop, THREAD_CAP, Usage};
use crate::sandbox::wire::{Reply, Request, Socket};

const SAMPLE_EVERY: Duration = Duration::from_millis(5);
/// Sampling a large tree may take about a fifth of the time.
const SAMPLE_BACKOFF: u32 = 4;
/// Compilers and jury programs are only held to their limits, which takes fewer looks than measuring them.
const UNJUDGED_BACKOFF: u32 = 50;
const UNJUDGED_AT_LEAST_EVERY: Duration = Duration::from_millis(25);
/// However busy the machine, a run ends after this many times its wall limit.
const QUEUEING_ALLOWANCE: u32 = 10;

pub fn run(
    warden: &mut Warden,
    socket: &mut Socket,
    command: Command,
    streams: [OwnedFd; 3],
) -> Result<Usage> {
    let (limits, converses) = (command.limits, command.converses);
    let staged = warden.workdir.admit(&limits)?;
    let warden = &*warden;
    let cgroup = warden.cgroups.as_ref().map(|cgroups| cgroups.create(&limits)).transpose()?;
    let began = Instant::now();
    let child = warden.spawner.spawn(Order {
        command,
        streams,
        cgroup: cgroup.as_ref().map(Cgroup::fd),
    })?;
    let mut run = Run {
        warden,
        child,
        cgroup,
        limits,
        converses,
        staged,
        began,
        sampled: began,
        busy: Duration::ZERO,
        meter: Meter::new(if warden.is_judged { 0 } else { limits.memory }),
        tasks: Tasks {
            processes: 1,
            threads: 1,
            may_have_forked: !warden.sees_tasks,
            ..Tasks::default()
        },
    };
    let stopped = run.supervise(socket);
    // Even if the judge is gone, its programs must go too.
    let usage = run.end(stopped.as_ref().ok().copied().flatten());
    stopped.map(|_| usage)
}

struct Run<'a> {
    warden: &'a Warden,
    child: Child,
    cgroup: Option<Cgroup<'a>>,
    limits: Limits,
    converses: bool,
    /// The size of the files that the judge laid in the scratch folder.
    staged: u64,
    began: Instant,
    sampled: Instant,
    busy: Duration,
    meter: Meter,
    tasks: Tasks,
}

/// The counts are upper bounds: exits show only when we count again.
#[derive(Default)]
struct Tasks {
    processes: u32,
    threads: u32,
    may_have_forked: bool,
    fork_refused: bool,
    thread_refused: bool,
}

impl Run<'_> {
    /// Returns when the main process has exited, or with the reason to stop it.
    fn supervise(&mut self, socket: &mut Socket) -> Result<Option<Stop>> {
        let listener = self.warden.listener.as_ref();
        let mut next_sample = self.began + SAMPLE_EVERY;
        loop {
            let (pidfd, judge) = (self.child.pidfd.as_fd(), socket.fd.as_fd());
            let mut watched = [pidfd, judge, listener.map_or(pidfd, AsFd::as_fd)]
                .map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            let timeout =
                Timespec::try_from(next_sample.saturating_duration_since(Instant::now())).ok();
            match poll(&mut watched, timeout.as_ref()) {
                Err(Errno::INTR) => continue,
                polled => polled.step("wait for a program")?,
            };
            let [exited, addressed, paused] = watched.map(|fd| !fd.revents().is_empty());
            if exited {
                return Ok(None);
            }
            if let Some(listener) = listener.filter(|_| paused)
                && let Some(call) = listener.receive()
            {
                listener.answer(&call, self.decide(listener, &call));
            }
            if addressed {
                match socket.receive().step("hear the judge")?.0 {
                    Request::Stop(reason) => return Ok(Some(reason)),
                    _ => socket
                        .send(&Reply::Progress(self.progress()), &[])
                        .step("answer the judge")?,
                }
            }
            let now = Instant::now();
            if now >= next_sample {
                if let Some(reason) = self.sample() {
                    return Ok(Some(reason));
                }
                next_sample = now + self.pause_after(now.elapsed());
            }
        }
    }

    fn pause_after(&self, sampling: Duration) -> Duration {
        let pause = SAMPLE_EVERY.max(sampling * (SAMPLE_BACKOFF + 1));
        if self.warden.is_judged || self.converses {
            return pause;
        }
        pause.max(UNJUDGED_AT_LEAST_EVERY.min(sampling * UNJUDGED_BACKOFF))
    }

    fn processes(&self) -> Vec<Process> {
        if self.tasks.may_have_forked {
            tree::descendants()
        } else {
            vec![Process::new(self.pid())]
        }
    }

    fn pid(&self) -> i32 {
        self.child.pid.as_raw_pid()
    }

    fn scratch_used(&self, threads: &[i32]) -> u64 {
        self.warden.workdir.used(threads, &self.limits).saturating_sub(self.staged)
    }

    fn measure(&mut self, processes: &[Process], is_last_look: bool) {
        let mut meter = std::mem::take(&mut self.meter);
        meter.sample_cpu(processes, self.pid());
        meter.sample_memory(processes, is_last_look, |threads| self.scratch_used(threads));
        if let Some(cgroup) = &self.cgroup {
            meter.cpu = cgroup.cpu();
            meter.observe(cgroup.memory());
        }
        self.meter = meter;
    }

    fn sample(&mut self) -> Option<Stop> {
        let processes = self.processes();
        self.measure(&processes, false);
        let since = std::mem::replace(&mut self.sampled, Instant::now()).elapsed();
        if self.converses && !tree::is_waiting(&processes) {
            self.busy += since;
        }

        let (process_count, thread_count) = count(&processes);
        if self.meter.peak_memory > self.limits.memory {
            Some(Stop::Memory)
        } else if self.meter.cpu > self.limits.cpu {
            Some(Stop::Cpu)
        } else if !self.warden.sees_tasks
            && (process_count > self.limits.processes || thread_count > THREAD_CAP)
        {
            Some(Stop::Processes)
        } else if self.began.elapsed() > self.limits.wall
            && self.elapsed(&processes) > self.limits.wall
        {
            Some(Stop::Wall)
        } else {
            None
        }
    }

    /// Other work on the machine must not use up a program's wall time.
    fn elapsed(&self, processes: &[Process]) -> Duration {
        let wall = self.began.elapsed();
        let queueing = processes.iter().map(Process::queueing).max().unwrap_or_default();
        wall.saturating_sub(queueing).max(wall / QUEUEING_ALLOWANCE)
    }

    fn progress(&self) -> Progress {
        let processes = self.processes();
        Progress {
            elapsed: self.elapsed(&processes),
            busy: self.busy.max(self.meter.cpu),
            waiting: tree::is_waiting(&processes),
        }
    }

    fn decide(&mut self, listener: &Listener, call: &Call) -> Answer {
        let first = call.arguments[0] as i32;
        match call.number {
            libc::SYS_clone => self.admit_task(first & libc::CLONE_THREAD != 0),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_fork | libc::SYS_vfork => self.admit_task(false),
            number if SIGNALLING.contains(&number) => self.admit_signal(first),
            _ => self
                .warden
                .broker
                .as_ref()
                .map_or(Answer::Fail(Errno::NOSYS), |broker| broker.serve(listener, call)),
        }
    }

    fn admit_task(&mut self, is_thread: bool) -> Answer {
        let most_processes = self.limits.processes;
        let is_full = |tasks: &Tasks| {
            tasks.threads >= THREAD_CAP || (!is_thread && tasks.processes >= most_processes)
        };
        if is_full(&self.tasks) {
            // Let the tasks that we admitted last come into being before we count.
            std::thread::yield_now();
            (self.tasks.processes, self.tasks.threads) = count(&self.processes());
        }
        let full = is_full(&self.tasks);
        let tasks = &mut self.tasks;
        if full {
            *(if is_thread { &mut tasks.thread_refused } else { &mut tasks.fork_refused }) = true;
            return Answer::Fail(Errno::AGAIN);
        }
        tasks.threads += 1;
        tasks.processes += u32::from(!is_thread);
        tasks.may_have_forked |= !is_thread;
        Answer::Proceed
    }

    fn admit_signal(&self, target: i32) -> Answer {
        let within_run = match target {
            // SAFETY: no pointers are passed. rustix's wrapper assumes a group is never 0, which one can be.
            1.. => (unsafe { libc::getpgid(target) }) == self.pid(),
            _ => target == 0 || target == -self.pid(),
        };
        if within_run { Answer::Proceed } else { Answer::Fail(Errno::PERM) }
    }

    fn end(mut self, mut stopped: Option<Stop>) -> Usage {
        let wall = self.began.elapsed();
        if self.tasks.may_have_forked && (self.warden.sees_tasks || wall > SAMPLE_EVERY) {
            self.measure(&tree::descendants(), true);
            // One process has an exact peak of its own; several need the cgroup's.
            self.meter.observe(self.cgroup.as_ref().and_then(Cgroup::peak).unwrap_or(0));
        }
        // The main process is not reaped yet, so its id still names the group.
        _ = process::kill_process_group(self.child.pid, Signal::KILL);
        _ = process::kill_process(self.child.pid, Signal::KILL);
        if let Some(cgroup) = &self.cgroup {
            cgroup.kill();
        }
        let ending = self.meter.reap(self.pid(), 0).unwrap_or(Ending::Signal(libc::SIGKILL));
        self.reap_the_rest();

        let scratch = self.scratch_used(&[]);
        self.meter.observe(scratch);
        if let Some(cgroup) = &self.cgroup {
            self.meter.cpu = cgroup.cpu();
            if cgroup.ran_out_of_memory() {
                stopped = stopped.or(Some(Stop::Memory));
                self.meter.observe(self.limits.memory);
            }
        }
        Usage {
            ending,
            stopped,
            cpu: self.meter.cpu,
            wall,
            memory: self.meter.peak_memory,
            stack: self.meter.stack,
            fork_refused: self.tasks.fork_refused,
            thread_refused: self.tasks.thread_refused,
        }
    }

    fn reap_the_rest(&mut self) {
        use process::{WaitId, WaitIdOptions};
        let any_kind = WaitIdOptions::from_bits_retain(libc::__WALL as u32);
        let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT | any_kind;
        while let Ok(ended) = process::waitid(WaitId::All, peek) {
            if ended.is_none() {
                // Without the filter, a process can have left the group.
                for straggler in
                    tree::descendants().iter().filter_map(|process| Pid::from_raw(process.pid))
                {
                    _ = process::kill_process(straggler, Signal::KILL);
                }
            }
            self.meter.reap(-1, 0);
        }
    }
}

fn count(processes: &[Process]) -> (u32, u32) {
    (processes.len() as u32, processes.iter().map(|process| process.threads.len() as u32).sum())
}
