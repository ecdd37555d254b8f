//! Finds a problem's editorial. No format gives these names to anything else, so all are searched
//! in every package. A fault in one never keeps the problem from loading.

use std::path::PathBuf;

use judge_core::files::entries;
use judge_core::problem::Statement;

use crate::file_names;
use crate::folder::Folder;
use crate::statement::files::{self, Candidate, Tag};
use crate::statement::{Kind, language};

/// The easiest to show come first. TPS's `index.html` only loads `index.md`, and loses to that.
const KINDS: [Kind; 5] = [Kind::Markdown, Kind::Pdf, Kind::Latex, Kind::Html, Kind::Text];
const DOCUMENTS: [Kind; 3] = [Kind::Markdown, Kind::Pdf, Kind::Latex];

/// A folder, and the names of the files in it. The first that has any is taken.
const PLACES: [(&str, &[&str]); 6] = [
    ("", &["editorial"]),
    // TPS and CMS.
    ("editorial", &["editorial", "index", "solution"]),
    // Kattis: the format of 2025, and the legacy one.
    ("solution", &["solution"]),
    ("problem_statement", &["solution"]),
    // CMS and task-maker.
    ("statement", &["editorial", "solution"]),
    ("testo", &["editorial", "soluzione"]),
];

pub fn find(folder: &Folder) -> Vec<Statement> {
    let mut found = PLACES.into_iter().map(|(parent, stems)| in_place(folder, parent, stems));
    found.find(|texts| !texts.is_empty()).unwrap_or_default()
}

fn in_place(folder: &Folder, parent: &str, stems: &[&str]) -> Vec<Statement> {
    let is_parent = |path: &PathBuf| file_names::standard_name(path) == parent;
    let parent_path = match parent {
        "" => Some(folder.root.clone()),
        _ => entries(&folder.root).filter(is_parent).min(),
    };
    let is_own_folder = parent == "editorial";
    let candidate = |path: PathBuf| {
        let named = stems.iter().find_map(|stem| Candidate::named(path.clone(), stem, &KINDS));
        // In a folder of its own, it may have any name.
        let other = || {
            let (name, kind) = Kind::split(&path).filter(|_| is_own_folder && path.is_file())?;
            let tag = language::parse(&name).map_or(Tag::Other, Tag::Language);
            let is_document =
                DOCUMENTS.contains(&kind) && name != "readme" && !name.starts_with('.');
            is_document.then(|| Candidate { tag, path: path.clone() })
        };
        named.or_else(other).filter(|it| matches!(folder.find_path(it.path.clone()), Ok(Some(_))))
    };
    let mut candidates =
        Vec::from_iter(parent_path.iter().flat_map(|path| entries(path)).filter_map(candidate));
    if is_own_folder {
        files::sort(&mut candidates, &KINDS);
        files::fall_back_on_other(&mut candidates);
    }
    collect(folder, candidates)
}

/// A text for each language.
pub fn collect(folder: &Folder, mut candidates: Vec<Candidate>) -> Vec<Statement> {
    candidates.retain(|it| it.tag != Tag::Other);
    files::sort(&mut candidates, &KINDS);
    files::collect(folder, candidates, |_| None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_has_its_place() {
        let cases: [(&[&str], &str); 10] = [
            (
                &["Editorial.MD", "editorial.de.pdf", "editorial.old.md"],
                "en Editorial.MD, de editorial.de.pdf",
            ),
            (
                &["solution/solution.en.tex", "solution/solution.en.pdf"],
                "en solution/solution.en.pdf",
            ),
            (
                &["problem_statement/solution.nl.tex", "problem_statement/problem.nl.tex"],
                "nl problem_statement/solution.nl.tex",
            ),
            (
                &["editorial/index.html", "editorial/index.md", "editorial/fa.md"],
                "en editorial/index.md, fa editorial/fa.md",
            ),
            (&["Editorial/books.pdf", "Editorial/README.md"], "en Editorial/books.pdf"),
            (&["editorial/editorial.tex", "editorial/figure.pdf"], "en editorial/editorial.tex"),
            (&["statement/statement.pdf", "statement/editorial.pdf"], "en statement/editorial.pdf"),
            (&["testo/testo.pdf", "testo/soluzione.pdf"], "en testo/soluzione.pdf"),
            (&["solution/solution.cpp", "solution.md", "statement/notes.md"], ""),
            (&["editorial/README.md", "editorial/1.txt"], ""),
        ];
        for (names, expected) in cases {
            let root = tempfile::tempdir().unwrap();
            for path in names.iter().map(|name| root.path().join(name)) {
                std::fs::create_dir_all(path.parent().unwrap()).unwrap();
                std::fs::write(path, "").unwrap();
            }
            let folder = Folder::open(root.path()).unwrap();
            let describe =
                |it: Statement| format!("{} {}", it.language, folder.relative(&it.path).display());
            assert_eq!(
                Vec::from_iter(find(&folder).into_iter().map(describe)).join(", "),
                expected
            );
        }
    }
}
