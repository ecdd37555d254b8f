//! `judge grade`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Args;

use super::options::{Machine, PROBLEM_HELP, Setting};
use super::run::LimitFlags;
use super::{Exit, output};
use crate::class::{self, HandIn, History, Row, Rules};
use crate::error::{Error, Result};
use crate::grade::{Options, Reuse};
use crate::problem::Problem;
use crate::report::class::ClassView;
use crate::report::progress::Progress;
use crate::report::run::RunView;
use crate::report::style;
use crate::{spreadsheet, text};

const LISTED: usize = 10;

#[derive(Args)]
pub struct Grade {
    #[arg(help = PROBLEM_HELP)]
    problem: PathBuf,
    /// A folder or zip with a file, folder or archive for each student
    #[arg(value_name = "HANDINS")]
    hand_ins: PathBuf,
    /// Write a row for each student to this file, or with - to stdout
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write an overview as DIR/index.html, and a feedback page for each student under DIR/students
    #[arg(long, value_name = "DIR")]
    html: Option<PathBuf>,
    /// Let the feedback pages show hidden tests as they show samples
    #[arg(long, requires = "html")]
    reveal_hidden: bool,
    /// The name of the file that starts each student's program, where they hand in several
    #[arg(long, value_name = "GLOB")]
    file: Option<glob::Pattern>,
    /// Grade only programs in this language
    #[arg(long, value_name = "ID")]
    language: Option<String>,
    /// Take each file's or folder's name as a student's, without looking for a platform's marks
    #[arg(long)]
    plain_names: bool,
    /// Skip the tests that can no longer change a student's grade
    #[arg(long)]
    quick: bool,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    machine: Machine,
}

impl Grade {
    pub fn execute(self, json: bool) -> Result<Exit> {
        let prints_csv = self.csv.as_deref() == Some(Path::new("-"));
        if json && prints_csv {
            return Err(Error::input("--json and `--csv -` cannot both have stdout")
                .remedy("give --csv a file"));
        }
        let is_text = !json && !prints_csv;
        let setting = Setting::load()?;
        let mut problem = self.limits.apply(setting.problem(&self.problem)?);
        let hand_ins = self.collect(&setting, &problem)?;
        let hidden = [Some(&self.hand_ins), self.html.as_ref()].into_iter().flatten();
        let hidden: Vec<PathBuf> = hidden.filter(|path| path.exists()).cloned().collect();
        let engine = self.machine.start_for(setting, &mut problem, &hidden)?;
        if is_text {
            let view = RunView { problem: &problem, partial: false, transcripts: false };
            output::print(&view.heading(problem.tests.len(), engine.sandbox.tier()))?;
        }

        let options = Options {
            all: !self.quick,
            reuse: Reuse::unless_fresh(self.machine.fresh),
            explain: self.html.is_some(),
            ..Options::default()
        };
        let progress = Progress::new();
        let rows = class::grade(&engine, &problem, hand_ins, options, &|activity| {
            progress.observe(activity)
        });
        drop(progress);

        let history = History::load(&engine.store, &problem, &self.hand_ins);
        let changes = history.changes(&rows);
        let view = ClassView::new(&problem, &rows, changes.as_deref());
        if is_text {
            output::print(&(view.table() + &view.summary()))?;
        } else {
            output::warn(&view.summary());
        }
        report_judge_errors(&rows);
        if let Some(path) = &self.csv {
            let (header, cells) = view.sheet();
            spreadsheet::write(path, &header, cells, output::print)?;
        }
        if let Some(folder) = &self.html {
            view.write_pages(folder, self.reveal_hidden)?;
            output::warn(&format!("The overview is {}\n", text::path(&folder.join("index.html"))));
        }
        // Only now, so that a run which could not write its grades does not swallow their changes.
        history.save(&engine.store, &rows)?;
        if json {
            output::print_json(&view.json(&engine.sandbox)?)?;
        }
        let is_graded = rows.iter().all(|row| row.grade().is_some());
        Ok(if is_graded { Exit::Success } else { Exit::JudgeError })
    }

    fn collect(&self, setting: &Setting, problem: &Problem) -> Result<Vec<HandIn>> {
        let languages = &setting.languages;
        let rules = Rules {
            languages,
            language: self.language.as_ref().map(|id| languages.by_id(id)).transpose()?,
            file: self.file.as_ref(),
            problem: &problem.id,
            plain_names: self.plain_names,
        };
        let ours = [Some(&self.problem), self.csv.as_ref(), self.html.as_ref()];
        let mut ours: Vec<&Path> = ours.into_iter().flatten().map(PathBuf::as_path).collect();
        let real = |path: &Path| path.canonicalize().ok();
        if self.html.as_deref().and_then(real).is_some_and(|it| Some(it) == real(&self.hand_ins)) {
            return Err(Error::input("--html names the hand-ins, which its pages would mix with")
                .remedy("give --html a folder of its own"));
        }
        ours.extend(setting.store.root().parent());
        let (hand_ins, strays) = class::collect(&self.hand_ins, &ours, &rules, &setting.store)?;
        if !strays.is_empty() {
            let strays = class::listed(strays.iter().map(String::as_str), LISTED);
            output::warn(&style::warning(&format!("ignored as no student's: {strays}")));
        }
        Ok(hand_ins)
    }
}

/// Each cause once, with the students that it left without a grade.
fn report_judge_errors(rows: &[Row]) {
    let mut causes: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for (cause, row) in rows.iter().filter_map(|row| Some((row.judge_error()?, row))) {
        causes.entry(cause).or_default().push(&row.student.name);
    }
    for (cause, students) in causes {
        let message = format!("no grade for {}", class::listed(students.into_iter(), LISTED));
        output::warn(&style::error(&Error::machine(message).detail(cause)));
    }
}
