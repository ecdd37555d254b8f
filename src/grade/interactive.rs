//! A test where the solution talks to an interactor, and we decide what each sees of the other's end.

use std::fs::File;
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::channel::Channel;
use super::dialogue::{Dialogue, Recorder, Speaker};
use super::passes::Pass;
use super::rules::{self, Conversation, Decision};
use super::{Trial, batch};
use crate::error::{Doing, Result};
use crate::problem::{Checker, JuryProgram};
use crate::program::{Role, Ruling, Session, Worker, Workplace};
use crate::sandbox::{Captured, Cell, Command, News, Progress, StderrPipe, Stop};
use crate::units;
use crate::verdict::Verdict;

const CHECK_EVERY: Duration = Duration::from_millis(20);
const SETTLE_EVERY: Duration = Duration::from_millis(1);
const RELAYING: &str = "pass on a dialogue";

pub fn run(worker: &mut Worker, trial: &Trial, interactor: &JuryProgram) -> Result<Pass> {
    let Ended { ran, mut decision, dialogue, output } = converse(worker, trial, interactor)?;
    if let (Verdict::Ac, Checker::Program(_)) = (decision.verdict, &trial.jury.problem.checker) {
        let nothing = Vec::new();
        let output: &dyn crate::compare::Source = output.as_ref().map_or(&nothing, |file| file);
        let checked = batch::check(worker, trial.jury, trial.setup(), trial.exhibits(), output);
        decision = checked.unwrap_or_else(Decision::from).after(&decision);
    }
    let mut pass = trial.conclude(&ran, decision);
    pass.result.dialogue = dialogue;
    Ok(pass)
}

pub struct Ended {
    ran: Captured,
    pub decision: Decision,
    dialogue: Option<Dialogue>,
    /// What a testlib interactor wrote for the checker.
    pub output: Option<File>,
}

pub fn converse(worker: &mut Worker, trial: &Trial, interactor: &JuryProgram) -> Result<Ended> {
    let (problem, setup) = (trial.jury.problem, trial.setup());
    let limits = &problem.limits;
    let call = trial.jury.call("interactor", interactor, setup)?;
    // We keep both wall clocks ourselves; the sandbox's is only a backstop.
    let backstop = |command: Command| Command {
        limits: crate::sandbox::Limits { wall: limits.wall() + call.limits.wall, ..command.limits },
        ..command
    };
    worker.with_cell(trial.program, Role::Solution, |worker, solution_cell| {
        worker.with_cell(call.program, Role::Jury, |_, judge_cell| {
            let session = Session::open(call, judge_cell, trial.exhibits())?;
            let judge_command =
                Command { converses: true, ..backstop(session.command(judge_cell)) };
            Workplace::of_solution(problem, setup, trial.program).furnish(solution_cell)?;
            let solution_command = backstop(trial.program.command(
                solution_cell,
                &setup.arguments,
                rules::stopping_points(limits),
            ));
            let channel =
                |speaker| Channel::new(speaker, trial.transcript.is_some()).doing("make a pipe");
            let (queries, replies) = (channel(Speaker::Solution)?, channel(Speaker::Interactor)?);
            let mut talk = Talk {
                interactor: Side::start(judge_cell, judge_command, &queries, &replies)?,
                solution: Side::start(solution_cell, solution_command, &replies, &queries)?,
                queries,
                replies,
                recorder: trial.transcript.map(Recorder::new),
                trial,
                session: &session,
                ruled_before_eof: false,
                deadlock: None,
            };
            let (ran, decision) = talk.supervise()?;
            let dialogue = talk.recorder.map(Recorder::finish);
            Ok(Ended { ran, decision, dialogue, output: session.output() })
        })
    })
}

struct Side<'a> {
    cell: &'a mut Cell,
    stderr: StderrPipe,
    stopping: bool,
    ended: Option<Captured>,
}

impl<'a> Side<'a> {
    fn start(
        cell: &'a mut Cell,
        command: Command,
        hears: &Channel,
        speaks: &Channel,
    ) -> Result<Self> {
        let stderr = StderrPipe::new()?;
        cell.start(command, [hears.ear(), speaks.mouth().doing(RELAYING)?, stderr.writer()])?;
        Ok(Self { cell, stderr, stopping: false, ended: None })
    }

    fn listen(&mut self) -> Result<Option<Progress>> {
        match self.cell.news()? {
            News::Progress(progress) => return Ok(Some(progress)),
            News::Finished(usage) => {
                self.ended = Some(Captured { usage, stderr: self.stderr.finish()? })
            }
        }
        Ok(None)
    }

    /// Absent once it has ended or been told to.
    fn progress(&mut self) -> Result<Option<Progress>> {
        if self.ended.is_some() || self.stopping {
            return Ok(None);
        }
        self.cell.probe()?;
        self.listen()
    }

    fn stop(&mut self, reason: Stop) -> Result<()> {
        if self.ended.is_none() && !std::mem::replace(&mut self.stopping, true) {
            self.cell.stop(reason)?;
        }
        Ok(())
    }
}

struct Talk<'a> {
    solution: Side<'a>,
    interactor: Side<'a>,
    queries: Channel,
    replies: Channel,
    recorder: Option<Recorder>,
    trial: &'a Trial<'a>,
    session: &'a Session<'a>,
    ruled_before_eof: bool,
    /// Set when both were blocked at the wall limit: whether the solution had left replies unread.
    deadlock: Option<bool>,
}

impl Talk<'_> {
    /// Returns the solution's run and the decision.
    fn supervise(&mut self) -> Result<(Captured, Decision)> {
        let limits = &self.trial.jury.problem.limits;
        let began = Instant::now();
        let (mut next_check, mut interactor_time) = (CHECK_EVERY, Duration::ZERO);
        let (mut ruling, mut heard_ruling) = (None, false);
        loop {
            let moved = self.pump()?;
            if let Some(ran) = self.interactor.ended.as_ref().filter(|_| !heard_ruling) {
                heard_ruling = true;
                self.ruled_before_eof = !self.queries.has_passed_eof();
                ruling =
                    (ran.usage.stopped != Some(Stop::Cancelled)).then(|| self.session.ruling(ran));
                interactor_time = interactor_time.max(ran.usage.cpu);
                if matches!(ruling, Some(Ok(Ruling::Accepted { .. }))) {
                    self.replies.pass_eof();
                    self.queries.start_draining().doing(RELAYING)?;
                } else {
                    self.solution.stop(Stop::Cancelled)?;
                }
            }
            let mut settling = false;
            if self.solution.ended.is_some()
                && self.interactor.ended.is_none()
                && !self.queries.has_passed_eof()
            {
                settling = !self.settle(moved)?;
            }
            if heard_ruling && let Some(ran) = self.solution.ended.take() {
                while self.pump()? {}
                let conversation = Conversation {
                    ruling,
                    ruled_before_eof: self.ruled_before_eof,
                    solution_failure: self.failure(&ran),
                };
                let mut decision = rules::interactive(conversation);
                if decision.verdict == Verdict::Wa {
                    rules::mention_refusals(&mut decision, &ran.usage, limits);
                }
                return Ok((ran, decision));
            }
            if self.queries.discarded > limits.output {
                self.solution.stop(Stop::Output)?;
            }
            if began.elapsed() >= next_check {
                self.check_clocks(began.elapsed(), &mut interactor_time)?;
                next_check = began.elapsed() + CHECK_EVERY;
                continue;
            }
            self.wait(if settling { SETTLE_EVERY } else { CHECK_EVERY })?;
        }
    }

    fn pump(&mut self) -> Result<bool> {
        let replied = self.replies.pump(self.recorder.as_mut()).doing(RELAYING)?;
        Ok(self.queries.pump(self.recorder.as_mut()).doing(RELAYING)? || replied)
    }

    fn wait(&mut self, timeout: Duration) -> Result<()> {
        let sides = [&self.solution, &self.interactor];
        let cells = sides.map(|side| (side.cell.as_fd(), PollFlags::IN));
        let stderrs = sides.map(|side| (side.stderr.reader(), PollFlags::IN));
        let all = cells
            .into_iter()
            .chain(stderrs)
            .chain(self.queries.interests())
            .chain(self.replies.interests());
        let mut watched: Vec<PollFd> =
            all.map(|(fd, events)| PollFd::from_borrowed_fd(fd, events)).collect();
        match poll(&mut watched, Timespec::try_from(timeout).ok().as_ref()) {
            Err(Errno::INTR) => return Ok(()),
            polled => polled.doing("wait for a program")?,
        };
        let ready: [bool; 4] = std::array::from_fn(|index| !watched[index].revents().is_empty());
        for (index, side) in [&mut self.solution, &mut self.interactor].into_iter().enumerate() {
            if ready[index] {
                side.listen()?;
            } else if ready[2 + index] {
                side.stderr.drain()?;
            }
        }
        Ok(())
    }

    /// The solution has ended first. If it failed, the interactor first finishes with what was
    /// already written, so that a wrong line counts however the two were scheduled.
    /// Returns whether that is over.
    fn settle(&mut self, relay_moved: bool) -> Result<bool> {
        let Some(ran) = &self.solution.ended else { return Ok(true) };
        let (failed, we_stopped_it) = (self.failure(ran).is_some(), ran.usage.stopped.is_some());
        if failed
            && (relay_moved
                || !self.interactor.progress()?.is_some_and(|progress| progress.waiting)
                || self.pump()?)
        {
            return Ok(false);
        }
        if we_stopped_it {
            // Whatever it made of that EOF would be our doing.
            self.interactor.stop(Stop::Cancelled)?;
        } else {
            self.queries.pass_eof();
            self.replies.start_draining().doing(RELAYING)?;
        }
        Ok(true)
    }

    /// The time that the interactor is busy, computing or asleep, is its own and not the solution's.
    fn check_clocks(&mut self, wall: Duration, interactor_time: &mut Duration) -> Result<()> {
        let limits = &self.trial.jury.problem.limits;
        if (self.trial.cancelled)() {
            self.solution.stop(Stop::Cancelled)?;
            return self.interactor.stop(Stop::Cancelled);
        }
        let interactor = self.interactor.progress()?;
        *interactor_time = interactor.map_or(*interactor_time, |progress| progress.busy);
        if *interactor_time > limits.jury.time {
            self.interactor.stop(Stop::Wall)?;
        }
        // An interactor may close its output to end the solution's input. Only our own copy hides that.
        if !self.replies.has_passed_eof()
            && interactor.is_some_and(|progress| progress.waiting)
            && self.solution.progress()?.is_some_and(|progress| progress.waiting)
        {
            self.replies.pass_eof();
        }
        let allowed = limits.wall() + *interactor_time;
        if wall > allowed
            && let Some(solution) =
                self.solution.progress()?.filter(|progress| progress.elapsed > allowed)
        {
            let both_wait = solution.waiting && interactor.is_some_and(|progress| progress.waiting);
            self.deadlock = both_wait.then(|| self.replies.has_unread());
            self.solution.stop(Stop::Wall)?;
        }
        Ok(())
    }

    fn failure(&self, ran: &Captured) -> Option<Decision> {
        let failure =
            rules::failure(ran, &self.trial.jury.problem.limits, &self.trial.program.language)?;
        let Some(left_unread) = self.deadlock.filter(|_| ran.usage.stopped == Some(Stop::Wall))
        else {
            return Some(failure);
        };
        let (cpu, wall) = (units::time(ran.usage.cpu), units::time(ran.usage.wall));
        let remedy = if left_unread {
            "read the interactor's replies"
        } else {
            "flush the output after each line"
        };
        let message = format!(
            "both sides were waiting for each other, idle with {cpu} of CPU time in {wall}; {remedy}"
        );
        let how = "fflush(stdout) in C, std::endl in C++, print(..., flush=True) in Python, flush() in Java and Rust";
        Some(Decision::new(Verdict::Tle, message).hint((!left_unread).then_some(how)))
    }
}
