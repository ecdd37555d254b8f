//! Opening a contest: opens the record, compares the organiser's files with it, and takes what is harmless.

use judge_contest::clock::{self, Phase};
use judge_contest::error::RequestError;
use judge_contest::records::{ContestLanguage, SERVER_ACTOR};
use judge_contest::settings::config_file_name;
use judge_contest::setup::{Difference, ListedProblem, Setup, Subject};
use judge_contest::state::ContestState;
use judge_core::error::{Error, Result};
use judge_core::problem::Problem;
use judge_core::sync::lock;
use judge_core::text;
use judge_engine::testset::Observer;

use crate::config::{ContestConfig, ProblemSource};
use crate::web::App;

/// Each line is safe to print.
#[derive(Default)]
pub struct StartReport {
    /// What is suspect in the problems.
    pub warnings: Vec<String>,
    /// Where the files and the record differ.
    pub notices: Vec<String>,
}

pub enum Opening {
    /// With each of the configuration's problems, to compare with the record.
    WithFiles(Vec<Result<Problem>>),
    /// Reads only the folders of the problems that the record lacks.
    FromRecord,
}

impl App {
    /// Only a new contest fails for one of its problems: any other comes up on its record.
    pub(in crate::web) fn open_contest(
        &self,
        opening: Opening,
        observe: Observer,
    ) -> Result<StartReport> {
        let (contest, mut report) = (self.database.state().contest.clone(), StartReport::default());
        let is_past = contest.clock.phase(clock::now()) == Phase::Ended;
        // So that no team waits for the compiler. Whoever looks at a past contest must not wait either.
        let builds = !is_past || matches!(opening, Opening::WithFiles(_));
        let mut warnings = Vec::new();
        for problem in &contest.problems {
            let Some(&number) = contest.versions.get(&problem.id) else { continue };
            match self.open_version(&problem.id, number, builds) {
                Ok(found) => warnings.push((problem.id.clone(), found)),
                Err(error) => {
                    let failure = format!("its recorded version cannot be opened: {error}");
                    report.notices.push(self.about(&problem.id, &failure));
                    self.hosting.update(&problem.id, |status| status.reload = (&error).into());
                }
            }
        }
        let sources = self.config.problems.iter();
        let loaded: Vec<_> = match opening {
            Opening::WithFiles(loaded) => sources.zip(loaded).collect(),
            Opening::FromRecord => sources
                .filter(|source| !contest.versions.contains_key(&source.id))
                .map(|source| (source, source.load(&self.engine.cache, &self.engine.languages)))
                .collect(),
        };
        for (source, problem) in loaded {
            let id = &source.id;
            match self.take_files(source, problem, &mut report, observe) {
                Ok(None) => {}
                Ok(Some(found)) => {
                    warnings.retain(|(other, _)| other != id);
                    warnings.push((id.clone(), found));
                }
                Err(error) if contest.problems.is_empty() => {
                    return Err(Error { message: self.about(id, &error.message), ..error });
                }
                Err(error) => {
                    let fate = match self.problems.get(id) {
                        Some(_) => "the recorded version stays in use",
                        None => "it cannot be judged",
                    };
                    report
                        .notices
                        .push(self.about(id, &format!("{fate}, since its files fail: {error}")));
                    self.hosting.update(id, |status| status.reload = (&error).into());
                }
            }
        }
        if !self.config.is_from_record() {
            self.apply_setup()?;
        }
        if contest.problems.is_empty() {
            let refusal =
                self.differences(&self.database.state()).into_iter().find_map(|it| it.refusal);
            refusal.map_or(Ok(()), |refusal| Err(Error::input(refusal)))?;
        }
        self.follow_problem_list(SERVER_ACTOR)?;
        self.database.follow_accounts();
        self.follow_extensions();

        for (id, found) in warnings {
            report.warnings.extend(found.iter().map(|warning| self.about(&id, warning)));
        }
        let state = self.database.state();
        let held = self.differences(&state).into_iter().filter(|it| !it.is_declined);
        report.notices.extend(held.map(|difference| describe(&difference, &state, &self.base)));
        let stale = Some(state.stale_count()).filter(|&count| count > 0);
        report.notices.extend(stale.map(|count| {
            let stale = text::count(count, "stale verdict");
            format!("{stale}: press Reload and rejudge on {}/jury", self.base)
        }));
        Ok(report)
    }

    /// Where `contest.toml`, as it was read when the server started, differs from the record.
    pub(in crate::web) fn differences(&self, state: &ContestState) -> Vec<Difference> {
        self.hosting
            .setup
            .as_ref()
            .map(|it| it.differences(state, clock::now()))
            .unwrap_or_default()
    }

    /// Prepares the files unless they are the recorded ones. Returns warnings if they will be used.
    fn take_files(
        &self,
        source: &ProblemSource,
        problem: Result<Problem>,
        report: &mut StartReport,
        observe: Observer,
    ) -> Result<Option<Vec<String>>> {
        let (id, current) = (&source.id, self.problems.get(&source.id));
        // A damaged record must not keep the folder from replacing it.
        let recorded = self.recorded_manifest(id).ok().flatten();
        let prepared = match recorded.filter(|it| source.is_stored() || it.upload.is_some()) {
            Some(recorded) => {
                if self.has_changed_since_upload(source, &recorded) {
                    let held = format!(
                        "its folder has changed, but the uploaded version stays in use; to go back to the folder, press Use the folder on {}/jury",
                        self.base
                    );
                    report.notices.push(self.about(id, &held));
                }
                if recorded.options == source.options_for(&recorded) {
                    return Ok(None);
                }
                self.prepare_recorded(id, recorded, observe)?
            }
            None if source.is_stored() => {
                return Err(
                    Error::input("they were not stored").remedy("make an upload its new version")
                );
            }
            None => {
                let problem = problem?;
                let scanned = self.scanner().scan(&source.path, &problem)?;
                let manifest = current.as_ref().map(|current| &current.manifest);
                if manifest
                    .is_some_and(|it| it.package == scanned.0 && it.options == source.options)
                {
                    return Ok(None);
                }
                self.prepare(id, source.options.clone(), problem, scanned, observe)?
            }
        };
        let warnings = prepared.warnings.clone();
        if self.database.state().problem(id).is_none() {
            lock(&self.hosting.waiting).insert(id.clone(), prepared);
        } else if current.is_some_and(|current| current.version.key != prepared.hosted.version.key)
            && self.database.state().has_contest_verdicts(id)
        {
            let held = format!(
                "its files have changed, and it has verdicts, so the recorded version stays in use; to use the files, press Reload and rejudge on {}/jury",
                self.base
            );
            report.notices.push(self.about(id, &held));
            return Ok(None);
        } else {
            self.record(id, prepared, SERVER_ACTOR, "recorded the files of")?;
            self.hosting.update(id, |status| *status = Default::default());
        }
        Ok(Some(warnings))
    }

    /// Those that it lists, or else all that work here.
    pub(super) fn offered_languages(&self, config: &ContestConfig) -> Vec<ContestLanguage> {
        let offered = self.engine.languages.all().iter().filter(|it| match &config.languages {
            Some(listed) => listed.contains(&it.id),
            None => lock(&self.shared.working_languages).contains(&it.id),
        });
        offered.map(|language| ContestLanguage::new(language)).collect()
    }

    pub(super) fn setup_of(&self, config: &ContestConfig) -> Setup {
        let listed = config.problems.iter().map(|ProblemSource { id, written, .. }| {
            let waiting = lock(&self.hosting.waiting);
            let prepared = waiting.get(id).map(|it| (it.entry(id), it.judging_key.clone()));
            ListedProblem { id: id.clone(), path: text::escape(written.as_bytes()), prepared }
        });
        Setup { settings: config.settings.clone(), problems: listed.collect() }
    }

    fn apply_setup(&self) -> Result<()> {
        let setup = &self.setup_of(&self.config);
        self.hosting.setup.replace(Some(setup.clone()));
        let apply = || {
            self.database.transact(|tx| {
                tx.configure(setup, self.offered_languages(&self.config), self.config.output_limit);
                Ok(())
            })?;
            self.database.transact(|tx| {
                tx.set_config_text(self.config.text.clone());
                Ok(())
            })?;
            Subject::ALL.into_iter().try_for_each(|subject| {
                self.database.transact(|tx| {
                    tx.apply_if_harmless(setup, subject);
                    Ok(())
                })
            })
        };
        apply().map_err(RequestError::into_error)
    }

    /// `problem A (sum): ...`
    fn about(&self, id: &str, message: &str) -> String {
        let listed = self.config.problems.iter().position(|source| source.id == id);
        let labels = &self.config.settings.presentation.problem_labels;
        let configured =
            listed.map(|index| labels.get(index).cloned().unwrap_or_default().label(index));
        let label = self.database.state().problem(id).map(|it| it.label.clone()).or(configured);
        format!("problem {} ({id}): {message}", label.unwrap_or_default())
    }
}

fn describe(difference: &Difference, state: &ContestState, base: &str) -> String {
    let phrases = difference.effect(state, clock::now()).phrases;
    let effect = (!phrases.is_empty()).then(|| format!("it would {}", phrases.join(", ")));
    let next = match &difference.refusal {
        Some(refusal) => format!("it cannot be applied: {refusal}"),
        None => format!("an admin can apply or decline it on {base}/jury"),
    };
    let file = config_file_name(state.contest.assignment.as_ref());
    let first = format!("a change in {file} is not applied: {}", difference.summary());
    let lines = [first].into_iter().chain(effect).chain(difference.hints.clone()).chain([next]);
    Vec::from_iter(lines).join("\n  ")
}
