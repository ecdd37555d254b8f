//! The jury's programs, built, and calls of them that are made once and then remembered.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::solutions::Entry;
use super::{Audit, Options};
use crate::error::{Error, Fault, Result};
use crate::grade::{self, Reuse, TestResult};
use crate::problem::{Problem, Test};
use crate::program::{Credit, Engine, Program, Worker};
use crate::store::Key;
use crate::testset::{Activity, Jury, Needs, Observer, TestFiles};
use crate::verdict::Verdict;

/// A probe is small, and a program that loops on one should not hold up the audit for long.
const PROBE_TIME: Duration = Duration::from_secs(5);
const EVERYTHING: Needs = Needs { answers: true, checking: true, validating: true };

/// A file, and what identifies its content.
#[derive(Clone)]
pub struct Document {
    pub path: PathBuf,
    pub key: Key,
    pub size: u64,
}

impl Document {
    pub fn at(path: PathBuf) -> Result<Self> {
        let read = Key::of_file(&path).and_then(|key| Ok((key, path.metadata()?.len())));
        let (key, size) = read.map_err(|cause| Error::unreadable(&path, &cause))?;
        Ok(Self { path, key, size })
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        std::fs::read(&self.path).map_err(|cause| Error::unreadable(&self.path, &cause))
    }
}

pub struct Case<'a> {
    pub test: &'a Test,
    pub input: Document,
    pub answer: Document,
}

impl Case<'_> {
    pub fn files(&self) -> TestFiles {
        TestFiles { input: self.input.path.clone(), answer: self.answer.path.clone() }
    }
}

/// What a checker or interactor made of an output.
#[derive(Clone, Serialize, Deserialize)]
pub struct Opinion {
    pub verdict: Verdict,
    /// Zero unless it was accepted. Comparable between outputs for the same test.
    pub credit: f64,
    pub message: String,
}

impl From<TestResult> for Opinion {
    fn from(result: TestResult) -> Self {
        let credit = match result.credit {
            _ if !result.verdict.is_accepted() => 0.0,
            Credit::Full => f64::MAX,
            Credit::Fraction(1.0) => f64::MAX,
            Credit::Fraction(value) | Credit::Points(value) => value,
        };
        Self { verdict: result.verdict, credit, message: result.message }
    }
}

pub struct Auditor<'a> {
    pub engine: &'a Engine,
    /// Without the programs that do not compile.
    pub jury: Jury<'a>,
    pub options: Options,
    pub observe: Observer<'a>,
    programs: Vec<(&'a Path, Arc<Program>)>,
    reused: Arc<AtomicUsize>,
}

impl<'a> Auditor<'a> {
    /// The solutions are built alongside, so that no core waits for the slowest jury program.
    pub fn build(
        engine: &'a Engine,
        problem: &'a Problem,
        entries: &[Entry],
        options: Options,
        observe: Observer<'a>,
        audit: &mut Audit,
    ) -> Result<Self> {
        let paths = Jury::sources(problem, &Vec::from_iter(&problem.tests), EVERYTHING);
        let others: Vec<&Entry> =
            entries.iter().filter(|entry| !paths.contains(&&*entry.solution.path)).collect();
        let order = Vec::from_iter(0..paths.len() + others.len());
        observe(Activity::Stage("compiling", order.len()));
        let builds = engine.map(&order, |worker, &index| match paths.get(index) {
            Some(path) => {
                let built = worker.build_jury(problem, path);
                observe(Activity::Step(&problem.describe(path)));
                built.map(|program| Some((*path, program)))
            }
            None => {
                let source = &others[index - paths.len()].source;
                let built = grade::build(worker, problem, source);
                observe(Activity::Step(&source.name));
                built.map(|_| None)
            }
        });
        let mut programs = Vec::new();
        for built in builds {
            programs.extend(audit.unless_jury_fails(built)?.flatten());
        }
        let jury = Jury::new(problem, programs.clone());
        Ok(Self { engine, jury, options, observe, programs, reused: Arc::default() })
    }

    /// Does the job with an auditor that gives the jury's programs little time.
    pub fn impatiently<R>(&self, job: impl FnOnce(&Auditor) -> R) -> R {
        let mut problem = self.problem().clone();
        problem.limits.jury.time = problem.limits.jury.time.min(PROBE_TIME);
        let (programs, reused) = (self.programs.clone(), self.reused.clone());
        job(&Auditor { jury: Jury::new(&problem, programs.clone()), programs, reused, ..*self })
    }

    pub fn problem(&self) -> &'a Problem {
        self.jury.problem
    }

    pub fn reused(&self) -> usize {
        self.reused.load(Ordering::Relaxed)
    }

    pub fn grading(&self, all: bool) -> grade::Options {
        grade::Options { all, reuse: Reuse::unless_fresh(self.options.fresh), ..Default::default() }
    }

    /// Whether the programs for this were all built.
    pub fn can(&self, tests: &[&'a Test], needs: Needs) -> bool {
        let paths = Jury::sources(self.problem(), tests, needs);
        paths.iter().all(|path| self.jury.program(path).is_ok())
    }

    /// A stage of the audit: the job's result for each item, up to the first failure.
    pub fn stage<T: Sync, R: Send>(
        &self,
        name: &str,
        items: &[T],
        job: impl Fn(&mut Worker, &T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        (self.observe)(Activity::Stage(name, items.len()));
        self.engine.try_map(items, |worker, item| {
            job(worker, item).inspect(|_| (self.observe)(Activity::Step("")))
        })
    }

    /// A name for a result that depends on these parts, and on what all results depend on.
    pub fn key(&self, kind: &str, parts: &impl Serialize) -> Key {
        let judge = (env!("CARGO_PKG_VERSION"), self.engine.sandbox.tier());
        let limits = &self.problem().limits;
        Key::of(kind, &(parts, judge, limits.jury, limits.jury_output))
    }

    pub fn recall<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        let store = &self.engine.store;
        let is_old = store.predates_us(key);
        let kept = store.read(key).filter(|_| !self.options.fresh)?;
        let kept = postcard::from_bytes(&kept).ok()?;
        self.reused.fetch_add(is_old.into(), Ordering::Relaxed);
        Some(kept)
    }

    /// A failure is not remembered.
    pub fn once<T: Serialize + DeserializeOwned>(
        &self,
        key: Key,
        find_out: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some(known) = self.recall(key) {
            return Ok(known);
        }
        let found = find_out();
        let bytes = found.as_ref().ok().and_then(|found| postcard::to_stdvec(found).ok());
        if bytes.is_some() || self.engine.store.exists(key) {
            // Failing to keep a result only costs time.
            _ = self.engine.store.write(key, &bytes.unwrap_or_default());
        }
        found
    }

    /// The programs that meet this need, and all that they are told about the test.
    fn setting(&self, needs: Needs, test: &Test) -> (Vec<Key>, String) {
        let problem = self.problem();
        let paths = Jury::sources(problem, &[], needs);
        let keys = paths.iter().flat_map(|path| self.jury.program(path)).map(|program| program.key);
        (keys.collect(), format!("{:?}", problem.setup(test)))
    }

    fn validation_key(&self, test: &Test, input: Key) -> Key {
        let setting = self.setting(Needs { validating: true, ..Needs::default() }, test);
        self.key("validation", &(setting, input))
    }

    /// Why the validator rejects the input, if it does.
    pub fn objection(
        &self,
        worker: &mut Worker,
        test: &Test,
        input: &Document,
    ) -> Result<Option<String>> {
        self.once(self.validation_key(test, input.key), || {
            self.jury.validate_test(worker, test, &input.path)
        })
    }

    /// A validator that crashes or hangs on a made-up input has not accepted it.
    pub fn is_valid(&self, worker: &mut Worker, test: &Test, input: &[u8]) -> Result<bool> {
        let store = &self.engine.store;
        self.once(Key::of("probe", &self.validation_key(test, Key::of_bytes(input))), || {
            let mut file = store.new_file()?;
            file.write_all(input).map_err(|cause| store.failure(&cause))?;
            match self.jury.validate_test(worker, test, file.path()) {
                Err(cause) if cause.fault == Fault::Jury => Ok(false),
                objection => Ok(objection?.is_none()),
            }
        })
    }

    /// The opinion that `ask` gets on the case, about whatever `subject` identifies.
    pub fn opinion(&self, case: &Case, subject: Key, ask: impl FnOnce() -> TestResult) -> Opinion {
        let problem = self.problem();
        let setting = self.setting(Needs { checking: true, ..Needs::default() }, case.test);
        let rules = format!("{:?}", (&problem.checker, &problem.interactor, problem.passes));
        let key = self.key("opinion", &(setting, rules, case.input.key, case.answer.key, subject));
        let found = self.once(key, || match Opinion::from(ask()) {
            Opinion { verdict: Verdict::Je, message, .. } => Err(Error::jury(message)),
            opinion => Ok(opinion),
        });
        found.unwrap_or_else(|cause| Opinion {
            verdict: Verdict::Je,
            credit: 0.0,
            message: cause.message,
        })
    }

    pub fn check(&self, worker: &mut Worker, case: &Case, output: &[u8]) -> Opinion {
        self.opinion(case, Key::of_bytes(output), || {
            grade::check_output(worker, &self.jury, case.test, &case.files(), &output.to_vec())
        })
    }

    pub fn check_file(
        &self,
        worker: &mut Worker,
        case: &Case,
        output: &Document,
    ) -> Result<Opinion> {
        let file = std::fs::File::open(&output.path)
            .map_err(|cause| Error::unreadable(&output.path, &cause))?;
        Ok(self.opinion(case, output.key, || {
            grade::check_output(worker, &self.jury, case.test, &case.files(), &file)
        }))
    }
}
