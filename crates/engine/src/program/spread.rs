//! How far the measured time of the same work moves between runs on this machine.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use judge_core::error::{Error, Result};
use judge_core::problem::Limits;
use judge_core::units::{MIB, milliseconds};
use serde::Serialize;

use super::engine::{Engine, Worker};
use super::executable::{Program, ProgramRole};
use super::failure;
use super::limits::run_limits;
use super::source::Source;

/// A CPU-bound C program, whose input is a number of steps.
pub const SPREAD_PROGRAM: &str = include_str!("spread.c");
/// A first run of this many steps shows how many fill `RUN_TIME`.
const TRIAL_STEPS: u64 = 10_000_000;
const RUN_TIME: Duration = Duration::from_millis(50);
/// Each worker starts runs for this long, idle and again busy.
const PHASE_TIME: Duration = Duration::from_millis(750);
const MIN_RUNS: usize = 3;

/// The CPU times of runs that did the same work.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct RunTimes {
    pub runs: usize,
    pub fastest_ms: f64,
    pub median_ms: f64,
    /// The slowest but for a tenth of the runs, so that one interruption does not decide it.
    pub slow_ms: f64,
}

impl RunTimes {
    /// There must be at least one time.
    pub fn new(mut times_ms: Vec<f64>) -> Self {
        times_ms.sort_by(f64::total_cmp);
        let runs = times_ms.len();
        let [fastest_ms, median_ms, slow_ms] =
            [0, runs / 2, runs - 1 - runs / 10].map(|index| times_ms[index]);
        Self { runs, fastest_ms, median_ms, slow_ms }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Spread {
    /// With one worker running.
    pub idle: RunTimes,
    /// With every worker running.
    pub busy: RunTimes,
    /// How much longer the slow idle run took than the fastest.
    pub idle_percent: u32,
    /// How much longer the slow busy run took than the fastest of all. A solution can meet either.
    pub busy_percent: u32,
}

impl Spread {
    pub fn new(idle: RunTimes, busy: RunTimes) -> Self {
        let percent = |slow: f64, fast: f64| ((slow / fast - 1.0) * 100.0).round() as u32;
        Self {
            idle,
            busy,
            idle_percent: percent(idle.slow_ms, idle.fastest_ms),
            busy_percent: percent(busy.slow_ms, idle.fastest_ms.min(busy.fastest_ms)),
        }
    }

    /// Runs a C program in the sandbox for about two seconds.
    pub fn measure(engine: &Engine) -> Result<Self> {
        let language = Arc::new(engine.languages.by_id("c")?.for_submission());
        let source = Source::from_bytes(Path::new("spread.c"), SPREAD_PROGRAM.into(), &language);
        let prepare = |worker: &mut Worker, (): &()| {
            let program =
                worker.build(&source, Limits::default().compile)?.into_program(|message| {
                    Error::machine("the C program does not compile").detail(message)
                })?;
            let trial_ms = cpu_ms(worker, &program, TRIAL_STEPS)?.max(1.0);
            Ok((program, (TRIAL_STEPS as f64 * milliseconds(RUN_TIME) / trial_ms) as u64))
        };
        let (program, steps) = engine.try_map(&[()], prepare)?.remove(0);
        let times_with = |workers| -> Result<RunTimes> {
            let end = Instant::now() + PHASE_TIME;
            let times = engine.try_map(&vec![(); workers], |worker, ()| {
                let mut times = Vec::new();
                while times.len() < MIN_RUNS || Instant::now() < end {
                    times.push(cpu_ms(worker, &program, steps)?);
                }
                Ok(times)
            })?;
            Ok(RunTimes::new(times.concat()))
        };
        Ok(Self::new(times_with(1)?, times_with(engine.worker_count())?))
    }
}

fn cpu_ms(worker: &mut Worker, program: &Program, steps: u64) -> Result<f64> {
    let limits = run_limits(Limits::default().jury, MIB);
    let captured = worker.with_container(program, ProgramRole::Solution, |_, container| {
        let input = container.stdin_from_writer(|file| writeln!(file, "{steps}"))?;
        container.run(program.command(container, &[], limits), input, &mut io::sink(), &|| false)
    })?;
    match failure::describe_failure(&captured.usage, &limits) {
        None => Ok(milliseconds(captured.usage.cpu)),
        Some(failure) => Err(Error::machine(format!("the C program {failure}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_slow_run_in_ten_is_left_out() {
        let times = [vec![500.0, 55.0, 50.0], vec![52.0; 7]].concat();
        let expected = RunTimes { runs: 10, fastest_ms: 50.0, median_ms: 52.0, slow_ms: 55.0 };
        assert_eq!(RunTimes::new(times), expected);
        assert_eq!(RunTimes::new(vec![50.0, 500.0, 52.0]).slow_ms, 500.0);
    }

    #[test]
    fn workers_that_slow_each_other_evenly_widen_the_spread() {
        let spread = Spread::new(RunTimes::new(vec![50.0, 51.0]), RunTimes::new(vec![80.0; 4]));
        assert_eq!((spread.idle_percent, spread.busy_percent), (2, 60));
    }
}
