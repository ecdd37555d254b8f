//! Timing whole commands against each other, and printing the result beside its target.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use tempfile::TempDir;

pub struct Bench {
    folder: TempDir,
    words: Vec<String>,
}

#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
}

impl Bench {
    pub fn new() -> Self {
        let words = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
        Self { folder: tempfile::tempdir().unwrap(), words }
    }

    /// Whether the measurement of this name was asked for. Prints its heading if so.
    pub fn is_selected(&self, name: &str) -> bool {
        let wanted = self.words.is_empty() || self.words.iter().any(|word| name.contains(word));
        if wanted {
            println!("\n{name}");
        }
        wanted
    }

    /// A path in the benchmark's temporary folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// A command that runs in the temporary folder, and keeps its caches and settings there.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.folder).stdin(Stdio::null());
        command.envs(["TMPDIR", "XDG_CONFIG_HOME"].map(|name| (name, self.folder.path())));
        command
    }

    pub fn judge(&self) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_judge"));
        // Work in the background would disturb the next measurement.
        command.env("JUDGE_CACHE", self.path("cache")).env("JUDGE_NO_BACKGROUND", "1");
        command
    }
}

/// A peer that `JUDGE_BENCH_NAME` names, or else on PATH. A missing one is reported as skipped.
pub fn peer(name: &str) -> Option<PathBuf> {
    let variable = format!("JUDGE_BENCH_{}", name.to_uppercase().replace(['-', '+'], "_"));
    if let Some(path) = env::var_os(&variable) {
        return Some(std::path::absolute(path).unwrap());
    }
    let found = env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(|path| path.is_file());
    if found.is_none() {
        println!("  skipped: {name} is not on PATH, and {variable} is not set");
    }
    found
}

/// Compiled as the judge compiles it.
pub fn compile(bench: &Bench, name: &str, source: &str) -> PathBuf {
    let file = bench.write(&format!("{name}.c"), source);
    time(bench.command("gcc").args(["-O2", "-static", "-o", name]).arg(file), 0);
    bench.path(name)
}

/// Seconds from start to exit. A command that exits with another code than `code` has not done the work.
pub fn time(command: &mut Command, code: i32) -> f64 {
    let began = Instant::now();
    let output = command.output().unwrap();
    let seconds = began.elapsed().as_secs_f64();
    let printed = [output.stdout, output.stderr].concat();
    let tail = String::from_utf8_lossy(&printed[printed.len().saturating_sub(2000)..]);
    assert_eq!(output.status.code(), Some(code), "{command:?}\n{tail}");
    seconds
}

/// The median of each candidate. They take turns, so that a noisy moment hits all alike.
pub fn medians<const N: usize>(
    rounds: usize,
    mut candidates: [&mut dyn FnMut() -> f64; N],
) -> [f64; N] {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (samples, candidate) in samples.iter_mut().zip(&mut candidates) {
            samples.push(candidate());
        }
    }
    samples.map(|mut samples| {
        samples.sort_by(f64::total_cmp);
        samples[samples.len() / 2]
    })
}

pub fn show_time(label: &str, seconds: f64) {
    match seconds {
        ..1e-4 => println!("  {label:<44} {:>9.1} µs", seconds * 1e6),
        ..1.0 => println!("  {label:<44} {:>9.2} ms", seconds * 1e3),
        _ => println!("  {label:<44} {seconds:>9.2} s"),
    }
}

/// A figure that has no target, such as a peer's.
pub fn show_figure(label: &str, value: f64, unit: &str) {
    println!("  {label:<44} {value:>9.3} {unit}");
}

pub fn show_result(label: &str, value: f64, unit: &str, target: Target) {
    let (met, words, bound) = match target {
        Target::AtMost(bound) => (value <= bound, "at most", bound),
        Target::AtLeast(bound) => (value >= bound, "at least", bound),
    };
    println!(
        "  {label:<44} {value:>9.3} {unit:<4} {words} {bound}: {}",
        if met { "met" } else { "MISSED" }
    );
}
