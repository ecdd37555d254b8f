//! One run from start to end: enforcing its limits, and leaving no process behind.

use std::os::fd::{AsFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{self, Pid, Signal};

use super::cgroup::Cgroup;
use super::filter::SIGNALLING;
use super::meter::Meter;
use super::notify::{Listener, Syscall, SyscallResponse};
use super::spawn::SpawnRequest;
use super::spawner_process::Child;
use super::step::{Result, StepContext, is_logging};
use super::supervisor::Supervisor;
use super::tree;
use super::tree::Process;
use crate::protocol::{Reply, Request, Socket};
use crate::run::{Command, KillReason, MAX_THREADS, RunLimits, RunProgress, Termination, Usage};

const SAMPLE_INTERVAL: Duration = Duration::from_millis(5);
/// Sampling a large tree may take about a fifth of the time.
const SAMPLE_BACKOFF: u32 = 4;
/// Compilers and jury programs only have their limits enforced, which needs fewer samples than
/// measuring them.
const TOOL_SAMPLE_BACKOFF: u32 = 50;
const MAX_TOOL_SAMPLE_INTERVAL: Duration = Duration::from_millis(25);
/// However busy the machine, a run ends after this many times its wall limit.
const MAX_WALL_FACTOR: u32 = 10;

pub fn run(
    supervisor: &mut Supervisor,
    socket: &mut Socket,
    command: Command,
    streams: [OwnedFd; 3],
) -> Result<Usage> {
    let Command { limits, interactive, copies, .. } = command;
    let staged_bytes = supervisor.workdir.prepare_run(&limits)?;
    let cgroup = supervisor.cgroups.as_ref().map(|cgroups| cgroups.create(&limits)).transpose()?;
    let started_at = Instant::now();
    let child = supervisor.spawner.spawn(SpawnRequest {
        command,
        streams,
        cgroup: cgroup.as_ref().map(Cgroup::fd),
    })?;
    let mut run = Run {
        supervisor,
        child,
        cgroup,
        limits,
        interactive,
        copies,
        staged_bytes,
        started_at,
        sampled_at: started_at,
        busy: Duration::ZERO,
        meter: Meter::new(limits.memory, supervisor.runs_submissions),
        tasks: Tasks {
            processes: 1,
            threads: 1,
            may_have_forked: !supervisor.intercepts_clone,
            ..Tasks::default()
        },
    };
    let kill_reason = run.supervise(socket);
    // Even if the judge is gone, its programs must be killed.
    let usage = run.finish(kill_reason.as_ref().ok().copied().flatten());
    kill_reason.map(|_| usage)
}

struct Run<'a> {
    supervisor: &'a Supervisor,
    child: Child,
    cgroup: Option<Cgroup<'a>>,
    limits: RunLimits,
    interactive: bool,
    copies: u32,
    /// The size of the files that the judge put in the scratch folder.
    staged_bytes: u64,
    started_at: Instant,
    sampled_at: Instant,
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
    /// Returns when the main process has exited, or with the reason to kill it.
    fn supervise(&mut self, socket: &mut Socket) -> Result<Option<KillReason>> {
        if is_logging() {
            socket.send(&Reply::Spawned, &[]).step("send a reply")?;
        }
        let listener = self.supervisor.listener.as_ref();
        let mut next_sample = self.started_at + SAMPLE_INTERVAL;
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
            let [exited, requested, intercepted] = watched.map(|fd| !fd.revents().is_empty());
            if exited {
                return Ok(None);
            }
            if let Some(listener) = listener.filter(|_| intercepted)
                && let Some(call) = listener.receive()
            {
                listener.respond(&call, self.handle_syscall(listener, &call));
            }
            if requested {
                match socket.receive().step("receive a request")?.0 {
                    Request::Kill(reason) => return Ok(Some(reason)),
                    _ => {
                        socket.send(&Reply::Progress(self.progress()), &[]).step("send a reply")?
                    }
                }
            }
            let now = Instant::now();
            if now >= next_sample {
                let cpu_before = tree::own_cpu();
                let (used_before, since) = (self.meter.cpu, now - self.sampled_at);
                if let Some(reason) = self.sample() {
                    return Ok(Some(reason));
                }
                let used = self.meter.cpu.saturating_sub(used_before).as_nanos().max(1);
                let slowdown = (since.as_nanos() / used / 2).min(self.copies.into()).max(1) as u32;
                next_sample = now + self.sample_interval(tree::own_cpu() - cpu_before) * slowdown;
            }
        }
    }

    fn sample_interval(&self, sampling: Duration) -> Duration {
        let interval = SAMPLE_INTERVAL.max(sampling * (SAMPLE_BACKOFF + 1));
        if self.supervisor.runs_submissions || self.interactive {
            return interval;
        }
        interval.max(MAX_TOOL_SAMPLE_INTERVAL.min(sampling * TOOL_SAMPLE_BACKOFF))
    }

    fn processes(&self) -> Vec<Process> {
        if self.tasks.may_have_forked { self.descendants() } else { vec![Process::new(self.pid())] }
    }

    fn descendants(&self) -> Vec<Process> {
        tree::descendants(self.supervisor.spawner.pid())
    }

    fn pid(&self) -> i32 {
        self.child.pid.as_raw_pid()
    }

    fn scratch_used(&self, threads: &[i32]) -> u64 {
        self.supervisor.workdir.used_bytes(threads, &self.limits).saturating_sub(self.staged_bytes)
    }

    fn measure(&mut self, processes: &[Process], is_last_sample: bool) {
        let mut meter = std::mem::take(&mut self.meter);
        meter.sample_cpu(processes, self.pid());
        meter.sample_memory(processes, is_last_sample, |threads| self.scratch_used(threads));
        if let Some(cgroup) = &self.cgroup {
            meter.cpu = cgroup.cpu();
            meter.record_memory(cgroup.memory());
        }
        self.meter = meter;
    }

    fn sample(&mut self) -> Option<KillReason> {
        let processes = self.processes();
        self.measure(&processes, false);
        let since = std::mem::replace(&mut self.sampled_at, Instant::now()).elapsed();
        if self.interactive && !tree::is_waiting(&processes) {
            self.busy += since;
        }

        let (process_count, thread_count) = count_tasks(&processes);
        if self.meter.peak_memory > self.limits.memory {
            Some(KillReason::Memory)
        } else if self.meter.cpu > self.limits.cpu {
            Some(KillReason::Cpu)
        } else if !self.supervisor.intercepts_clone
            && (process_count > self.limits.processes || thread_count > MAX_THREADS)
        {
            Some(KillReason::Processes)
        } else if self.started_at.elapsed() > self.limits.wall
            && self.elapsed(&processes) > self.limits.wall
        {
            Some(KillReason::Wall)
        } else {
            None
        }
    }

    /// Other work on the machine must not use up a program's wall time.
    fn elapsed(&self, processes: &[Process]) -> Duration {
        let wall = self.started_at.elapsed();
        let queued = processes.iter().map(Process::run_queue_wait).max().unwrap_or_default();
        wall.saturating_sub(queued).max(wall / MAX_WALL_FACTOR)
    }

    fn progress(&self) -> RunProgress {
        let processes = self.processes();
        RunProgress {
            elapsed: self.elapsed(&processes),
            busy: self.busy.max(self.meter.cpu),
            waiting: tree::is_waiting(&processes),
        }
    }

    fn handle_syscall(&mut self, listener: &Listener, call: &Syscall) -> SyscallResponse {
        let first = call.arguments[0] as i32;
        match call.number {
            libc::SYS_clone => self.check_clone(first & libc::CLONE_THREAD != 0),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_fork | libc::SYS_vfork => self.check_clone(false),
            number if SIGNALLING.contains(&number) => self.check_signal(first),
            _ => self
                .supervisor
                .broker
                .as_ref()
                .map_or(SyscallResponse::Fail(Errno::NOSYS), |broker| broker.serve(listener, call)),
        }
    }

    fn check_clone(&mut self, is_thread: bool) -> SyscallResponse {
        let max_processes = self.limits.processes;
        let is_full = |tasks: &Tasks| {
            tasks.threads >= MAX_THREADS || (!is_thread && tasks.processes >= max_processes)
        };
        if is_full(&self.tasks) {
            // Let the last allowed `clone` calls finish before we count.
            std::thread::yield_now();
            (self.tasks.processes, self.tasks.threads) = count_tasks(&self.processes());
        }
        let full = is_full(&self.tasks);
        let tasks = &mut self.tasks;
        if full {
            *(if is_thread { &mut tasks.thread_refused } else { &mut tasks.fork_refused }) = true;
            return SyscallResponse::Fail(Errno::AGAIN);
        }
        tasks.threads += 1;
        tasks.processes += u32::from(!is_thread);
        tasks.may_have_forked |= !is_thread;
        SyscallResponse::Continue
    }

    fn check_signal(&self, target: i32) -> SyscallResponse {
        let within_run = match target {
            // SAFETY: no pointers are passed. rustix's wrapper assumes a group is never 0, which one can be.
            1.. => (unsafe { libc::getpgid(target) }) == self.pid(),
            _ => target == 0 || target == -self.pid(),
        };
        if within_run { SyscallResponse::Continue } else { SyscallResponse::Fail(Errno::PERM) }
    }

    fn finish(mut self, mut kill_reason: Option<KillReason>) -> Usage {
        let wall = self.started_at.elapsed();
        if self.tasks.may_have_forked
            && (self.supervisor.intercepts_clone || wall > SAMPLE_INTERVAL)
        {
            self.measure(&self.descendants(), true);
            // One process has an exact peak of its own; several need the cgroup's.
            self.meter.record_memory(self.cgroup.as_ref().and_then(Cgroup::peak).unwrap_or(0));
        }
        // The main process is not reaped yet, so its id still names the group.
        _ = process::kill_process_group(self.child.pid, Signal::KILL);
        _ = process::kill_process(self.child.pid, Signal::KILL);
        if let Some(cgroup) = &self.cgroup {
            cgroup.kill();
        }
        let termination =
            self.meter.reap(self.pid(), libc::__WALL).unwrap_or(Termination::Signal(libc::SIGKILL));
        self.reap_descendants();

        let scratch = self.scratch_used(&[]);
        self.meter.record_memory(scratch);
        if let Some(cgroup) = &self.cgroup {
            self.meter.cpu = cgroup.cpu();
            if cgroup.ran_out_of_memory() {
                kill_reason = kill_reason.or(Some(KillReason::Memory));
                self.meter.record_memory(self.limits.memory);
            }
        }
        Usage {
            termination,
            kill_reason,
            cpu: self.meter.cpu,
            wall,
            memory: self.meter.peak_memory,
            stack: self.meter.stack,
            fork_refused: self.tasks.fork_refused,
            thread_refused: self.tasks.thread_refused,
        }
    }

    fn reap_descendants(&mut self) {
        use process::{WaitId, WaitIdOptions};
        // Without `__WALL` this finds every child but the spawner: both `exec` and being orphaned set
        // a process's exit signal to SIGCHLD.
        let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        while let Ok(ended) = process::waitid(WaitId::All, peek) {
            if ended.is_none() {
                // Without the filter, a process can have left the group.
                for descendant in
                    self.descendants().iter().filter_map(|process| Pid::from_raw(process.pid))
                {
                    _ = process::kill_process(descendant, Signal::KILL);
                }
            }
            self.meter.reap(-1, 0);
        }
    }
}

fn count_tasks(processes: &[Process]) -> (u32, u32) {
    (processes.len() as u32, processes.iter().map(|process| process.threads.len() as u32).sum())
}
