//! Finds `statement.pdf`, which is in the task's primary language, and `english.pdf` and its like.

use judge_core::error::Result;
use judge_core::files::entries;
use judge_core::problem::Statement;

use super::config::TaskConfig;
use crate::folder::Folder;
use crate::statement::files::{self, Candidate, Tag};
use crate::statement::{Kind, language};

/// Only known names are taken: the folder also holds figures, and may hold the editorial.
pub fn find(folder: &Folder, config: &TaskConfig) -> Result<Vec<Statement>> {
    const KINDS: [Kind; 3] = [Kind::Pdf, Kind::Markdown, Kind::Latex];
    let primary = language::parse(&config.primary_language()?).map_or(Tag::None, Tag::Language);
    let mut candidates = Vec::new();
    for parent in ["statement", "testo"].into_iter().filter_map(|it| folder.find(it).ok()?) {
        for path in entries(&parent) {
            let Some((name, _)) = Kind::split(&path).filter(|it| KINDS.contains(&it.1)) else {
                continue;
            };
            // A figure may be called `it.pdf` or `no.pdf`, so a code alone is no language.
            let named =
                language::parse(&name).filter(|_| name.len() > 3 && !name.contains(['-', '_']));
            let named = named.filter(|tag| tag != language::UNKNOWN).map(Tag::Language);
            let tagged = |stem| Some(Candidate::named(path.clone(), stem, &KINDS)?.tag);
            let Some(tag) = named.or_else(|| tagged("statement").or_else(|| tagged("testo")))
            else {
                continue;
            };
            // A link to a PDF that was never built is common, and no fault.
            if let Ok(Some(path)) = folder.find_path(path) {
                candidates.push(Candidate { tag, path: folder.follow_text_link(path) });
            }
        }
    }
    files::name_links(&mut candidates);
    candidates.iter_mut().filter(|it| it.tag == Tag::None).for_each(|it| it.tag = primary.clone());
    files::sort(&mut candidates, &KINDS);
    candidates.sort_by_key(|it| it.tag != primary);
    Ok(files::collect(folder, candidates, |_| None))
}
