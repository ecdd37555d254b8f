//! The teacher's page, and the folder that holds it beside the students' pages.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::io;
use std::path::Path;

use askama::Template;

use super::feedback::Feedback;
use super::{ClassView, headline, note, tone, tone_of_row};
use crate::class::{Change, Row};
use crate::error::{self, Error, Result};
use crate::text;

const PAGES: &str = "students";
/// In every page's head, so that a later run knows which files are its own to remove.
const SIGNATURE: &str = r#"<meta name="generator" content="judge grade">"#;
const LONGEST_FILE_STEM: usize = 50;
/// With more tests, a mark for each would crowd the table.
const MOST_MARKS: usize = 100;
const HARDEST: usize = 10;
const NAMED_TESTS: usize = 12;

#[derive(Template)]
#[template(path = "class/overview.html")]
struct Overview<'a> {
    problem: &'a str,
    tests: String,
    figures: Vec<(String, &'static str)>,
    changes: &'a [Change<'a>],
    clusters: Vec<Cluster<'a>>,
    /// Tests, with how many students fail each.
    hardest: Vec<(&'a str, usize)>,
    lines: &'a [Line<'a>],
}

struct Line<'a> {
    row: &'a Row,
    page: String,
    tone: &'a str,
    score: String,
    note: String,
    /// Each test's tone and title.
    marks: Vec<(&'a str, String)>,
}

/// Students who fail the same tests, and so may have made the same mistake.
struct Cluster<'a> {
    title: String,
    tests: Vec<&'a str>,
    more_tests: usize,
    lines: Vec<&'a Line<'a>>,
}

impl ClassView<'_> {
    /// Writes `index.html`, and a page for each student under `students/`.
    pub fn write_pages(&self, folder: &Path, reveal: bool) -> Result<()> {
        self.try_write_pages(folder, reveal).map_err(|cause| {
            Error::input(format!(
                "cannot write to {}: {}",
                text::path(folder),
                error::reason(&cause)
            ))
            .remedy("name a folder that you may write to")
        })
    }

    fn try_write_pages(&self, folder: &Path, reveal: bool) -> io::Result<()> {
        fs::create_dir_all(folder.join(PAGES))?;
        // An old page could show a stale grade, or tests that are hidden now.
        for entry in fs::read_dir(folder.join(PAGES))? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "html")
                && fs::read_to_string(&path).is_ok_and(|page| page.contains(SIGNATURE))
            {
                fs::remove_file(path)?;
            }
        }
        let mut taken = HashSet::new();
        let lines: Vec<Line> = self.rows.iter().map(|row| self.line(row, &mut taken)).collect();
        for line in &lines {
            fs::write(folder.join(&line.page), Feedback::new(self, line.row, reveal).render()?)?;
        }
        let overview = Overview {
            problem: &self.problem.name,
            tests: text::count(self.problem.tests.len(), "test"),
            figures: self.figures(),
            changes: self.changes.unwrap_or_default(),
            clusters: clusters(&lines),
            hardest: self.hardest(),
            lines: &lines,
        };
        fs::write(folder.join("index.html"), overview.render()?)
    }

    fn line<'a>(&self, row: &'a Row, taken: &mut HashSet<String>) -> Line<'a> {
        let marked = row.tests().iter().filter(|_| self.problem.tests.len() <= MOST_MARKS);
        let marks =
            marked.map(|test| (tone(test.verdict), format!("{}: {}", test.name, test.verdict)));
        Line {
            row,
            page: format!("{PAGES}/{}.html", file_stem(&row.student.name, taken)),
            tone: tone_of_row(row),
            score: self.score(row),
            note: note(row),
            marks: marks.collect(),
        }
    }

    fn hardest(&self) -> Vec<(&str, usize)> {
        let mut failures: HashMap<&str, usize> = HashMap::new();
        for test in self.rows.iter().flat_map(Row::failures) {
            *failures.entry(&test.name).or_default() += 1;
        }
        let names = self.problem.tests.iter().map(|test| test.name.as_str());
        let mut hardest: Vec<_> =
            names.filter_map(|name| Some((name, *failures.get(name)?))).collect();
        hardest.sort_by_key(|(_, students)| Reverse(*students));
        hardest.truncate(HARDEST);
        hardest
    }
}

/// The largest groups of failures first, then those who reached no test, then those who fail none.
fn clusters<'a>(lines: &'a [Line]) -> Vec<Cluster<'a>> {
    let mut alike: BTreeMap<(Vec<&str>, &str), Vec<&Line>> = BTreeMap::new();
    for line in lines {
        let failures = line.row.failures().filter(|_| line.row.grade().is_some());
        let tests: Vec<&str> = failures.map(|test| test.name.as_str()).collect();
        let outcome = if tests.is_empty() { headline(line.row) } else { "" };
        alike.entry((tests, outcome)).or_default().push(line);
    }
    let cluster = |((mut tests, outcome), lines): ((Vec<&'a str>, &str), _)| {
        let title = match tests.len() {
            0 => outcome.into(),
            count => format!("{} failed", text::count(count, "test")),
        };
        let more_tests = tests.len().saturating_sub(NAMED_TESTS);
        tests.truncate(NAMED_TESTS);
        Cluster { title, tests, more_tests, lines }
    };
    let mut clusters: Vec<Cluster> = alike.into_iter().map(cluster).collect();
    clusters.sort_by_key(|Cluster { tests, lines, .. }| {
        (tests.is_empty(), lines[0].row.is_perfect(), Reverse(lines.len()))
    });
    clusters
}

/// Only letters, digits and hyphens, which are safe in a path and a link.
fn file_stem(name: &str, taken: &mut HashSet<String>) -> String {
    let name = name.to_lowercase();
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem: String = Vec::from_iter(words).join("-").chars().take(LONGEST_FILE_STEM).collect();
    let stem = if stem.is_empty() { "student".into() } else { stem };
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    let free = [stem.clone()].into_iter().chain(numbered).find(|stem| taken.insert(stem.clone()));
    free.unwrap_or_default()
}
