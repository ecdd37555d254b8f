//! What /proc says about the processes of a run. Any of them may vanish between two reads.

use std::collections::HashSet;
use std::fs;
use std::time::Duration;

use super::step::checked;

const KIB: u64 = 1024;

pub struct Process {
    pub pid: i32,
    pub threads: Vec<i32>,
}

/// The helper's descendants, but for its spawner.
pub fn descendants(spawner: i32) -> Vec<Process> {
    let mut pending = children(&Process::new(std::process::id() as i32));
    let mut seen = HashSet::from([spawner]);
    let mut found = Vec::new();
    while let Some(pid) = pending.pop() {
        if seen.insert(pid) {
            let process = Process::new(pid);
            pending.extend(children(&process));
            found.push(process);
        }
    }
    found
}

/// The calling thread's CPU time. It shares a core with the run, so the clock would make a sample
/// look dearer the busier the run is.
pub fn own_cpu() -> Duration {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn children(process: &Process) -> Vec<i32> {
    let lists = process.threads.iter().map(|&thread| process.read(thread, "children"));
    lists
        .flat_map(|list| list.split_whitespace().flat_map(str::parse).collect::<Vec<i32>>())
        .collect()
}

pub struct Stat {
    pub is_zombie: bool,
    pub parent: i32,
    /// The start time, which distinguishes it from an earlier process with the same id.
    pub started: u64,
    pub page_faults: u64,
    /// CPU time of the children that it has waited for.
    pub reaped_cpu: Duration,
}

#[derive(Clone, Copy, Default)]
pub struct Memory {
    /// A thread that is still alive; the first one may have exited.
    pub thread: i32,
    pub resident: u64,
    /// Swapped pages, and page tables beyond what the resident pages need.
    pub non_resident: u64,
    pub stack: u64,
}

impl Process {
    pub fn new(pid: i32) -> Self {
        let entries = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
        Self {
            pid,
            threads: entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect(),
        }
    }

    /// A program chooses its own name, so the text may be any bytes.
    fn read(&self, thread: i32, file: &str) -> String {
        let bytes =
            fs::read(format!("/proc/{}/task/{thread}/{file}", self.pid)).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub fn stat(&self) -> Option<Stat> {
        let line = self.read(self.pid, "stat");
        let fields: Vec<&str> = line.rsplit_once(") ")?.1.split(' ').collect();
        // Numbered as in proc_pid_stat(5).
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let ticks = field(16)? + field(17)?;
        Some(Stat {
            is_zombie: fields[0] == "Z" && self.threads.len() == 1,
            parent: field(4)? as i32,
            started: field(22)?,
            page_faults: field(10)? + field(12)?,
            reaped_cpu: Duration::from_millis(
                ticks * 1000 / rustix::param::clock_ticks_per_second(),
            ),
        })
    }

    /// CPU time of all its threads, past and present.
    pub fn cpu(&self) -> Option<Duration> {
        let mut clock = 0;
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: each call writes one value through a pointer to a live local.
        let known = unsafe {
            libc::clock_getcpuclockid(self.pid, &mut clock) == 0
                && libc::clock_gettime(clock, &mut time) == 0
        };
        known.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }

    pub fn memory(&self) -> Option<Memory> {
        self.threads.iter().find_map(|&thread| {
            let status = self.read(thread, "status");
            let size = |name| parse_kib_field(&status, name);
            let resident = size("VmRSS:")?;
            let ordinary_tables = resident / 128 + 1024 * KIB;
            let unseen =
                size("VmSwap:").unwrap_or(0) + size("VmPTE:")?.saturating_sub(ordinary_tables);
            Some(Memory { thread, resident, non_resident: unseen, stack: size("VmStk:")? })
        })
    }

    /// Resident memory with each shared page split among its users. Slow: it walks the page tables.
    pub fn pss(&self, thread: i32) -> Option<u64> {
        parse_kib_field(&self.read(thread, "smaps_rollup"), "Pss:")
    }

    /// Whether it has no memory of its own, as between `vfork` and `exec`. `None` if the kernel or
    /// a container's filter will not say.
    pub fn runs_in_parents_memory(&self, thread: i32) -> Option<bool> {
        const KCMP_VM: i32 = 1;
        let parent = self.stat().map(|stat| stat.parent);
        let Some(parent) = parent.filter(|&parent| parent as u32 != std::process::id()) else {
            return Some(false);
        };
        // SAFETY: this kind of comparison takes no pointers.
        match checked(unsafe { libc::syscall(libc::SYS_kcmp, thread, parent, KCMP_VM, 0, 0) }) {
            Ok(order) => Some(order == 0),
            Err(cause) => (cause.raw_os_error() == Some(libc::ESRCH)).then_some(false),
        }
    }

    /// The longest time that one of its threads has spent ready to run but without a core.
    pub fn run_queue_wait(&self) -> Duration {
        let waits = self
            .threads
            .iter()
            .filter_map(|&thread| self.read(thread, "schedstat").split(' ').nth(1)?.parse().ok());
        Duration::from_nanos(waits.max().unwrap_or(0))
    }

    fn activities(&self) -> impl Iterator<Item = Activity> {
        self.threads.iter().map(|&thread| match self.read(thread, "syscall").as_str() {
            // Where the host hides the call, any sleep counts as waiting.
            "" if self
                .read(thread, "stat")
                .rsplit_once(") ")
                .is_some_and(|(_, rest)| rest.starts_with('S')) =>
            {
                Activity::Waiting
            }
            "" | "running\n" => Activity::Running,
            call if waits_on_descriptor(call) => Activity::Waiting,
            _ => Activity::Asleep,
        })
    }
}

#[derive(PartialEq)]
enum Activity {
    Running,
    Waiting,
    Asleep,
}

/// Whether nothing runs, and some thread is blocked on a descriptor.
pub fn is_waiting(processes: &[Process]) -> bool {
    let mut waiting = false;
    for activity in processes.iter().flat_map(Process::activities) {
        if activity == Activity::Running {
            return false;
        }
        waiting |= activity == Activity::Waiting;
    }
    waiting
}

/// Reads a line of /proc/PID/syscall. Polling no descriptors is a way to sleep.
fn waits_on_descriptor(line: &str) -> bool {
    let fields: Vec<&str> = line.split(' ').collect();
    let has_some = |position: usize| fields.get(position).is_some_and(|count| *count != "0x0");
    match fields[0].parse().unwrap_or(-1) {
        libc::SYS_read
        | libc::SYS_readv
        | libc::SYS_write
        | libc::SYS_writev
        | libc::SYS_splice => true,
        libc::SYS_epoll_pwait | libc::SYS_epoll_pwait2 => true,
        libc::SYS_pselect6 => has_some(1),
        libc::SYS_ppoll => has_some(2),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait => true,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_select => has_some(1),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_poll => has_some(2),
        _ => false,
    }
}

fn parse_kib_field(text: &str, name: &str) -> Option<u64> {
    let rest = text.lines().find_map(|line| line.strip_prefix(name))?;
    Some(rest.split_whitespace().next()?.parse::<u64>().ok()? * KIB)
}
