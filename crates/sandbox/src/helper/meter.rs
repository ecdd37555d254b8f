//! A run's CPU time and memory, from samples while it runs and from the kernel's totals at its end.

use std::collections::HashMap;
use std::time::Duration;

use super::joint_memory::JointMemory;
use super::step::checked;
use super::tree::{Memory, Process};
use crate::run::Termination;

#[derive(Default)]
pub struct Meter {
    pub cpu: Duration,
    pub peak_memory: u64,
    pub stack: u64,
    /// Exact CPU time of the processes that we reaped, and of the children that they had reaped.
    reaped_cpu: Duration,
    /// Each process's own CPU time when last seen. It covers children that nobody waits for.
    seen_cpu: HashMap<(i32, u64), Duration>,
    /// The same for its page faults.
    seen_faults: HashMap<(i32, u64), u64>,
    limit: u64,
    /// Whether the peak matters even below the limit.
    reports_memory: bool,
    joint: JointMemory,
}

impl Meter {
    pub fn new(limit: u64, reports_memory: bool) -> Self {
        Self { limit, reports_memory, ..Self::default() }
    }

    /// Also reaps the orphans that have exited.
    pub fn sample_cpu(&mut self, processes: &[Process], main: i32) {
        let mut living = Duration::ZERO;
        let before = self.reaped_cpu;
        for process in processes {
            let (Some(stat), Some(own)) = (process.stat(), process.cpu()) else { continue };
            self.seen_cpu.insert((process.pid, stat.started), own);
            self.seen_faults.insert((process.pid, stat.started), stat.page_faults);
            living += own + stat.reaped_cpu;
            if stat.is_zombie && process.pid != main && stat.parent as u32 == std::process::id() {
                self.reap(process.pid, libc::WNOHANG);
            }
        }
        self.cpu = self.cpu.max(before + living).max(self.seen_cpu.values().sum());
    }

    /// `scratch` gives the size of the scratch files, given a living thread of each process.
    pub fn sample_memory(
        &mut self,
        processes: &[Process],
        is_last_sample: bool,
        scratch: impl FnOnce(&[i32]) -> u64,
    ) {
        let sizes: Vec<(&Process, Memory)> =
            processes.iter().filter_map(|process| Some((process, process.memory()?))).collect();
        let threads: Vec<i32> = sizes.iter().map(|(_, memory)| memory.thread).collect();
        let other =
            scratch(&threads) + sizes.iter().map(|(_, memory)| memory.non_resident).sum::<u64>();
        let residents = || sizes.iter().map(|(_, memory)| memory.resident);
        self.stack = sizes.iter().map(|(_, memory)| memory.stack).max().unwrap_or(self.stack);
        self.record_memory(residents().max().unwrap_or(0) + other);

        // The plain sum is an upper bound, and most often shows that no closer look is needed.
        let of_interest = if self.reports_memory { self.peak_memory } else { self.limit };
        if residents().sum::<u64>() + other <= of_interest || self.peak_memory > self.limit {
            return self.joint.forget();
        }
        let (faults, room) = (self.seen_faults.values().sum(), self.limit.saturating_sub(other));
        let held = self.joint.sample(&sizes, faults, room, is_last_sample);
        self.record_memory(held + other);
    }

    pub fn record_memory(&mut self, memory: u64) {
        self.peak_memory = self.peak_memory.max(memory);
    }

    /// Waits for a child (any, for -1) and adds its totals. `None` if there is none, or none has ended.
    pub fn reap(&mut self, pid: i32, options: i32) -> Option<Termination> {
        let mut status = 0;
        // SAFETY: the structure is plain integers, and both pointers are to live locals.
        let (reaped, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::wait4(pid, &mut status, options, &mut usage), usage)
        };
        checked(reaped).ok().filter(|&pid| pid > 0)?;
        let time =
            |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        self.reaped_cpu += time(usage.ru_utime) + time(usage.ru_stime);
        self.cpu = self.cpu.max(self.reaped_cpu);
        self.record_memory(usage.ru_maxrss as u64 * 1024);
        Some(if libc::WIFEXITED(status) {
            Termination::Exit(libc::WEXITSTATUS(status))
        } else {
            Termination::Signal(libc::WTERMSIG(status))
        })
    }
}
