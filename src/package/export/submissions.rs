//! `submissions/`: each of the jury's solutions, in the folder whose rule it meets.

use std::collections::BTreeSet;
use std::path::Path;

use super::programs::{Code, CodeFile};
use super::tree::{is_safe_path, safe_name};
use super::yaml::Yaml;
use super::{Package, Version};
use crate::error::{Error, Result};
use crate::problem::{Expected, Problem, Solution};
use crate::text;
use crate::units::Score;
use crate::verdict::Verdict;

const ACCEPTED: &str = "accepted";
const PARTIAL: &str = "partially_accepted";
const REJECTED: &str = "rejected";

/// How a solution does on the secret tests.
pub struct Outcome {
    pub verdict: Verdict,
    pub score: Score,
    pub passes_a_group: bool,
}

impl Package<'_> {
    pub(super) fn add_submissions(&mut self) -> Result<()> {
        let problem = self.problem;
        let mut folders = BTreeSet::new();
        for solution in &problem.solutions {
            let added = self.folder_for(solution).and_then(|folder| {
                self.add_submission(folder, &solution.path).map_err(|error| error.message)?;
                Ok(folders.insert(folder))
            });
            if let Err(reason) = added {
                self.notices.push(format!("left out the solution {}: {reason}", solution.name));
            }
        }
        let is_listed =
            |path: &&_| problem.solutions.iter().any(|solution| solution.path == **path);
        if let Some(reference) = problem.reference.as_ref().filter(|path| !is_listed(path)) {
            self.add_submission(ACCEPTED, reference)?;
        } else if !folders.remove(ACCEPTED) {
            self.notices.push("there is no accepted solution, which Kattis's tools require".into());
        }
        folders.retain(|folder| ![ACCEPTED, REJECTED].contains(folder));
        if !self.is_legacy() && !folders.is_empty() {
            self.add_expectations(&folders);
        }
        Ok(())
    }

    fn full_score(&self) -> Score {
        self.problem.scoring.nodes[0].most.unwrap_or_default()
    }

    /// The error says why there is none.
    fn folder_for(&self, solution: &Solution) -> std::result::Result<&'static str, String> {
        let no_folder = || Err(format!("{} has no folder for what it should do", self.version));
        let scored = self.problem.has_points();
        let verdict = match solution.expected {
            Some(Expected::Verdict(Verdict::Ac)) => return Ok(ACCEPTED),
            _ if needs_outcome(self.problem, self.version, solution) => {
                let outcome = self.material.outcomes.get(solution.path.as_path());
                match outcome
                    .ok_or("it cannot be run here, and its folder depends on how it does")?
                {
                    Outcome { verdict, .. } if !scored => *verdict,
                    Outcome { score, .. } if *score == self.full_score() => return no_folder(),
                    Outcome { score, .. } if *score > Score::ZERO => return Ok(PARTIAL),
                    Outcome { passes_a_group: true, .. } => return no_folder(),
                    Outcome { verdict, .. } => *verdict,
                }
            }
            Some(Expected::Verdict(verdict)) => verdict,
            Some(Expected::Partial) if scored => return Ok(PARTIAL),
            Some(Expected::Mixed) if !self.is_legacy() && must_fail(solution) => {
                return Ok(REJECTED);
            }
            _ => return no_folder(),
        };
        match verdict {
            Verdict::Wa => Ok("wrong_answer"),
            Verdict::Tle => Ok("time_limit_exceeded"),
            Verdict::Rte | Verdict::Mle => Ok("run_time_error"),
            _ => no_folder(),
        }
    }

    /// Our folders name only the first failure, and the format's forbid other kinds after it.
    fn add_expectations(&mut self, folders: &BTreeSet<&str>) {
        let (mut all, least) = (Yaml::default(), Score::from_points(1e-6));
        for &folder in folders {
            let mut terms = Yaml::default();
            terms.plain("permitted", "[AC, WA, TLE, RTE]");
            if folder == PARTIAL {
                let most = Score::from_points(self.full_score().points() - least.points());
                terms.plain("score", format_args!("[{:.6}, {:.6}]", least.points(), most.points()));
            }
            all.map(folder, &terms);
        }
        self.tree.add_bytes("submissions/submissions.yaml", all.bytes());
    }

    fn add_submission(&mut self, folder: &str, path: &Path) -> Result<()> {
        let folder = format!("submissions/{folder}");
        if self.comes_from_kattis() {
            return self.copy_into(&folder, path);
        }
        let mut code = (self.material.read)(path)?;
        inline_rust_modules(&mut code);
        let stem = safe_name(&path.file_stem().unwrap_or_default().to_string_lossy());
        let has_fixed_name =
            code.language.id == "java" && code.main_class().is_some_and(|class| class != stem);
        if let [only] = code.files.as_slice()
            && !has_fixed_name
        {
            let extension = only.name.rsplit('.').next().unwrap_or_default();
            self.tree.add_bytes(self.unused(&folder, &format!("{stem}.{extension}")), &*only.bytes);
            return Ok(());
        }
        if let Some(file) = code.files.iter().find(|file| !is_safe_path(&file.name)) {
            let name = text::escape(file.name.as_bytes());
            return Err(Error::input(format!("the format does not allow the file name `{name}`")));
        }
        let own = self.unused(&folder, &stem);
        code.files
            .into_iter()
            .for_each(|file| self.tree.add_bytes(format!("{own}/{}", file.name), file.bytes));
        Ok(())
    }
}

/// Legacy has no folder for a solution that may fail in any way, and calls one that passes a subtask accepted.
pub fn needs_outcome(problem: &Problem, version: Version, solution: &Solution) -> bool {
    version == Version::Legacy
        && match solution.expected {
            None | Some(Expected::Verdict(Verdict::Ac)) => false,
            Some(Expected::Mixed) => must_fail(solution),
            Some(_) => problem.has_points(),
        }
}

fn must_fail(solution: &Solution) -> bool {
    let only_failures =
        |verdicts: &Vec<Verdict>| !verdicts.is_empty() && !verdicts.contains(&Verdict::Ac);
    solution
        .demands
        .iter()
        .any(|demand| only_failures(&demand.required) || only_failures(&demand.overall))
}

/// BAPCtools hands `rustc` every file, so a submission's modules go into its main file.
fn inline_rust_modules(code: &mut Code) {
    let Some(main) =
        code.files.iter().position(|file| file.name == code.entry && file.name.ends_with(".rs"))
    else {
        return;
    };
    let main = code.files.remove(main);
    let mut bytes = Vec::new();
    for line in main.bytes.split_inclusive(|&byte| byte == b'\n') {
        let declaration =
            str::from_utf8(line).ok().and_then(|line| line.trim_end().strip_suffix(';'));
        let module =
            declaration.and_then(|line| line.trim_start_matches("pub ").strip_prefix("mod "));
        let file = module
            .and_then(|name| code.files.iter().position(|file| file.name == format!("{name}.rs")));
        match declaration.zip(file) {
            Some((declaration, file)) => {
                let body = code.files.remove(file).bytes;
                bytes.extend([declaration.as_bytes(), b" {\n", &body, b"\n}\n"].concat());
            }
            None => bytes.extend(line),
        }
    }
    code.files.push(CodeFile { bytes, ..main });
}
