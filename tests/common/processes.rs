//! Finds the processes that a test has caused, from outside any sandbox.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};

#[derive(Debug)]
pub struct Process {
    pub id: u32,
    pub name: String,
    pub parent: u32,
    started: u64,
}

impl Process {
    /// None for a zombie, which holds nothing and which some containers never reap.
    fn read(id: u32) -> Option<Self> {
        let status = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
        let (name, rest) = status.split_once('(')?.1.rsplit_once(") ")?;
        let fields: Vec<_> = rest.split(' ').collect();
        let (parent, started) = (fields[1].parse().ok()?, fields[19].parse().ok()?);
        (!["Z", "X"].contains(&fields[0])).then(|| Self {
            id,
            name: name.to_owned(),
            parent,
            started,
        })
    }

    pub fn is_alive(&self) -> bool {
        Self::read(self.id).is_some_and(|now| now.started == self.started)
    }
}

fn all_processes() -> impl Iterator<Item = Process> {
    fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| Process::read(entry.ok()?.file_name().to_str()?.parse().ok()?))
}

pub fn descendants(ancestor: u32) -> Vec<Process> {
    let mut others: Vec<_> = all_processes().collect();
    let mut found: Vec<Process> = Vec::new();
    while let Some(index) = others.iter().position(|other| {
        other.parent == ancestor || found.iter().any(|known| known.id == other.parent)
    }) {
        found.push(others.swap_remove(index));
    }
    found
}

pub fn pid(id: u32) -> Pid {
    Pid::from_raw(id.try_into().unwrap()).unwrap()
}

/// A random name for a fixture to give its processes. Any that still have it are killed when it is dropped.
pub struct Marker(pub String);

impl Marker {
    pub fn new() -> Self {
        Self(format!("jt{:013x}", RandomState::new().hash_one(()) >> 12))
    }

    pub fn processes(&self) -> Vec<Process> {
        all_processes().filter(|process| process.name == self.0).collect()
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        for process in self.processes() {
            // It may have ended meanwhile.
            let _ = kill_process(pid(process.id), Signal::KILL);
        }
    }
}

/// Whether `condition` comes true within a minute, which is far less than the fixtures linger.
pub fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > Duration::from_secs(60) {
            return false;
        }
        thread::sleep(Duration::from_millis(10));
    }
    true
}
