//! A run's CPU time and memory, from samples while it goes and from the kernel's totals at its end.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::checked;
use super::tree::{Memory, Process};
use crate::sandbox::facts::Ending;

/// Splitting shared pages may take about a tenth of the time.
const SPLIT_BACKOFF: u32 = 10;

#[derive(Default)]
pub struct Meter {
    pub cpu: Duration,
    pub peak_memory: u64,
    pub stack: u64,
    /// Exact CPU time of the processes that we reaped, and of those that they had.
    reaped_cpu: Duration,
    /// Each process's own CPU time when last seen. It covers children that nobody waits for.
    seen_cpu: HashMap<(i32, u64), Duration>,
    /// A sum of several processes that stays below this need not be exact.
    exact_above: u64,
    last_shared_total: u64,
    next_split: Option<Instant>,
}

impl Meter {
    pub fn new(exact_above: u64) -> Self {
        Self { exact_above, ..Self::default() }
    }

    /// Also reaps the orphans that have exited.
    pub fn sample_cpu(&mut self, processes: &[Process], main: i32) {
        let mut living = Duration::ZERO;
        let before = self.reaped_cpu;
        for process in processes {
            let (Some(stat), Some(own)) = (process.stat(), process.cpu()) else { continue };
            self.seen_cpu.insert((process.pid, stat.started), own);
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
        is_last_look: bool,
        scratch: impl FnOnce(&[i32]) -> u64,
    ) {
        let sizes: Vec<(&Process, Memory)> =
            processes.iter().filter_map(|process| Some((process, process.memory()?))).collect();
        let threads: Vec<i32> = sizes.iter().map(|(_, memory)| memory.thread).collect();
        let besides =
            scratch(&threads) + sizes.iter().map(|(_, memory)| memory.unseen).sum::<u64>();
        let residents = || sizes.iter().map(|(_, memory)| memory.resident);
        self.stack = sizes.iter().map(|(_, memory)| memory.stack).max().unwrap_or(self.stack);
        self.observe(residents().max().unwrap_or(0) + besides);

        // A forked child shares its parent's pages, so a plain sum would count them twice.
        let began = Instant::now();
        if residents().sum::<u64>() + besides <= self.peak_memory.max(self.exact_above) {
            self.last_shared_total = 0;
        } else if is_last_look || self.next_split.is_none_or(|due| due <= began) {
            let shares = sizes
                .iter()
                .map(|(process, memory)| process.share_of_memory(memory.thread).unwrap_or(0));
            let total = shares.sum::<u64>() + besides;
            // One look can mislead: a vfork child has its parent's whole memory until it execs.
            self.observe(if is_last_look { total } else { total.min(self.last_shared_total) });
            self.last_shared_total = total;
            self.next_split = Some(began + began.elapsed() * SPLIT_BACKOFF);
        }
    }

    pub fn observe(&mut self, memory: u64) {
        self.peak_memory = self.peak_memory.max(memory);
    }

    /// Waits for a child (any, for -1) and adds its totals. `None` if there is none, or none has ended.
    pub fn reap(&mut self, pid: i32, options: i32) -> Option<Ending> {
        let mut status = 0;
        // SAFETY: the structure is plain integers, and both pointers are to live locals.
        let (reaped, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::wait4(pid, &mut status, options | libc::__WALL, &mut usage), usage)
        };
        checked(reaped).ok().filter(|&pid| pid > 0)?;
        let time =
            |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        self.reaped_cpu += time(usage.ru_utime) + time(usage.ru_stime);
        self.cpu = self.cpu.max(self.reaped_cpu);
        self.observe(usage.ru_maxrss as u64 * 1024);
        Some(if libc::WIFEXITED(status) {
            Ending::Exit(libc::WEXITSTATUS(status))
        } else {
            Ending::Signal(libc::WTERMSIG(status))
        })
    }
}
