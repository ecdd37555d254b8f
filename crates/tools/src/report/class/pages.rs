//! The teacher's page and the students', in a folder or in a zip for the platform.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use askama::Template;
use judge_core::error::{Error, Result};
use judge_core::files::entries;
use judge_core::problem::{Checker, Problem};
use judge_core::written::{Content, Job, Writer};
use judge_core::{archive, text, written};

use super::feedback::Feedback;
use super::overview::Overview;
use super::view::ClassView;
use crate::explain::Explanation;

const STUDENTS_FOLDER: &str = "students";
const MAX_FILE_STEM_LEN: usize = 50;

pub struct PageOptions<'a> {
    pub folder: &'a Path,
    pub reveal_hidden: bool,
    /// These two, as the command named them, tell this job's pages from another's.
    pub problem: &'a Path,
    pub hand_ins: &'a Path,
}

pub struct WrittenPages {
    pub overview: PathBuf,
    pub warnings: Vec<String>,
}

impl ClassView<'_> {
    /// One student's page.
    fn feedback_page(&self, member: usize, reveal_hidden: bool) -> Result<String> {
        render(&Feedback::new(self, member, reveal_hidden))
    }

    /// A zip with a page for each student who handed in, and the students whose page has no name
    /// that a platform takes back. It never shows hidden tests.
    pub fn feedback_zip(&self) -> Result<(Vec<u8>, Vec<&str>)> {
        let (mut stems, mut pages, mut unnamed) = (HashSet::new(), BTreeMap::new(), Vec::new());
        for (index, member) in self.results.members().iter().enumerate() {
            let student = &member.work.student;
            if member.work.attempts.is_empty() {
                continue;
            }
            let name = student.feedback_name.clone().unwrap_or_else(|| {
                unnamed.push(student.name.as_str());
                file_stem(&student.name, &mut stems) + ".html"
            });
            // Moodle gives a group's one file to all its members.
            pages.entry(name).or_insert(self.feedback_page(index, false)?);
        }
        let zip = archive::zip(pages.iter().map(|(name, page)| (name.as_str(), page.as_bytes())))?;
        Ok((zip, unnamed))
    }

    /// What [`Self::write_pages`] puts into an empty folder, by path. It never shows hidden tests.
    pub fn pages(&self) -> Result<BTreeMap<String, String>> {
        let mut stems = HashSet::new();
        let links = Vec::from_iter(self.results.members().iter().map(|member| {
            format!("{STUDENTS_FOLDER}/{}.html", file_stem(&member.work.student.name, &mut stems))
        }));
        let overview = ("index.html".to_owned(), render(&Overview::new(self, &links, false))?);
        let pages = links.iter().enumerate();
        let pages =
            pages.map(|(index, link)| Ok((link.clone(), self.feedback_page(index, false)?)));
        pages.chain([Ok(overview)]).collect()
    }

    /// Writes `index.html`, and a page for each student under `students/`.
    pub fn write_pages(&self, options: &PageOptions) -> Result<WrittenPages> {
        let mut writer = Writer::new(options.folder, "--html")?;
        let (problem, students) =
            (writer.identify(options.problem), options.folder.join(STUDENTS_FOLDER));
        let (mut stems, mut pages) = (HashSet::new(), Vec::new());
        let class = self.results.members().iter().map(|member| &member.work.student);
        for (index, student) in class.clone().enumerate() {
            let path = students.join(file_stem(&student.name, &mut stems) + ".html");
            let page = self.feedback_page(index, options.reveal_hidden)?;
            // Work that is handed in again replaces the student's page, whichever export it is in.
            let job = Job::new("feedback", &(&problem, &student.name, &student.id));
            pages.push(writer.write(&job, &path, Content::Page(&page))?);
        }

        let link = |page: &PathBuf| {
            format!("{STUDENTS_FOLDER}/{}", page.file_name().unwrap_or_default().to_string_lossy())
        };
        let links = Vec::from_iter(pages.iter().map(link));
        let page = render(&Overview::new(self, &links, options.reveal_hidden))?;
        let listed = class.map(|student| (&problem, &student.name, &student.id));
        let job =
            Job::new("overview", &(&problem, writer.identify(options.hand_ins))).covering(listed);
        let overview =
            writer.write(&job, &options.folder.join("index.html"), Content::Page(&page))?;

        let mut warnings = writer.warnings();
        let mut others = other_pages(&students, &pages);
        let revealing = Vec::from_iter(others.iter().filter(|path| reveals_hidden(path)).cloned());
        others.retain(|path| !writer.has_kept(path));
        if !others.is_empty() {
            warnings.push(format!(
                "kept {} that this run did not write, and that may be out of date: {}",
                text::count(others.len(), "page"),
                written::list(&others)
            ));
        }
        if !revealing.is_empty() {
            warnings.push(format!("hidden tests are still shown in {}", written::list(&revealing)));
        }
        Ok(WrittenPages { overview, warnings })
    }
}

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"{% if let Some(explanation) = explanation %}{% include "class/explanation.html" %}{% endif %}"#
)]
struct ExplanationSection<'a> {
    explanation: Option<&'a Explanation>,
    has_many_answers: bool,
}

/// The part of a student's page that shows a small failing input.
pub fn explanation_html(explanation: &Explanation, problem: &Problem) -> Result<String> {
    let has_many_answers = matches!(problem.checker, Checker::Program(_));
    render(&ExplanationSection { explanation: Some(explanation), has_many_answers })
}

fn render(page: &impl Template) -> Result<String> {
    page.render().map_err(|cause| Error::machine(format!("cannot make a page: {cause}")))
}

fn reveals_hidden(page: &Path) -> bool {
    page.is_file() && fs::read_to_string(page).is_ok_and(|it| it.contains(Feedback::REVEALS_HIDDEN))
}

fn other_pages(folder: &Path, written: &[PathBuf]) -> Vec<PathBuf> {
    let written: HashSet<&PathBuf> = written.iter().collect();
    let pages = entries(folder)
        .filter(|path| path.extension().is_some_and(|extension| extension == "html"));
    let mut others = Vec::from_iter(pages.filter(|path| !written.contains(path)));
    others.sort();
    others
}

/// Only letters, digits and hyphens, which are safe in a path and a link.
fn file_stem(name: &str, taken: &mut HashSet<String>) -> String {
    let name = name.to_lowercase();
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem: String = Vec::from_iter(words).join("-").chars().take(MAX_FILE_STEM_LEN).collect();
    let stem = if stem.is_empty() { "student".into() } else { stem };
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    let free = [stem.clone()].into_iter().chain(numbered).find(|stem| taken.insert(stem.clone()));
    free.unwrap_or_default()
}
