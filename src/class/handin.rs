//! From a student's uploads to their name and their program.

use std::collections::HashMap;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::gather::Gatherer;
use super::listing::{self, Item, Upload};
use super::platforms::{self, Label};
use super::roster::{self, Uploads};
use super::{Rules, Student, choose};
use crate::archive::{self, Archive};
use crate::error::{Error, Result};
use crate::program::Source;
use crate::store::Store;
use crate::text;

const LONGEST_NAME: usize = 120;

pub struct HandIn {
    pub student: Student,
    /// Or why there is none to grade.
    pub program: Result<Source>,
}

/// A hand-in for each student, in the order of their names, and the names of the files that are nobody's.
/// `skipped` are paths that are no hand-ins, even if they lie among them.
pub fn collect(
    path: &Path,
    skipped: &[&Path],
    rules: &Rules,
    store: &Store,
) -> Result<(Vec<HandIn>, Vec<String>)> {
    let skipped: Vec<_> = skipped.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let (uploads, mut archive) = listing::list(path, &skipped)?;
    let whole = path.canonicalize().unwrap_or_default();
    let folder = whole.file_name().unwrap_or_default().to_string_lossy();
    let folder = archive::stem(&folder).unwrap_or(&folder).into();
    let (students, strays) = roster::sort_out(folder, uploads, rules);
    if students.is_empty() {
        return Err(Error::input(format!("{} holds no hand-ins", text::path(path)))
            .remedy("name a folder or zip with a file, folder or archive for each student"));
    }
    let mut hand_ins = Vec::new();
    for uploads in students {
        hand_ins.push(read(uploads, archive.as_mut(), rules, store.new_folder()?.path()));
    }
    tell_apart(&mut hand_ins, |student| student.id.clone());
    tell_apart(&mut hand_ins, |student| student.source.clone());
    hand_ins.sort_by_cached_key(|hand_in| {
        let plain: String = hand_in.student.name.nfd().filter(|c| !is_combining_mark(*c)).collect();
        plain.to_lowercase()
    });
    Ok((hand_ins, strays.iter().map(|name| tidy(name)).collect()))
}

fn read(
    mut uploads: Uploads,
    mut from: Option<&mut Archive>,
    rules: &Rules,
    scratch: &Path,
) -> HandIn {
    let mut remarks = Vec::new();
    let mut gatherer = Gatherer::new(rules, scratch);
    let (mut name, mut id) = (uploads[0].0.name.clone(), uploads[0].0.id.clone());
    if let Some((_, receipt)) = uploads.iter().find(|(label, _)| label.is_receipt)
        && let Ok(bytes) = gatherer.read(&receipt.items[0], from.as_deref_mut())
        && let Some((full, user)) = platforms::receipt_names(&String::from_utf8_lossy(&bytes))
    {
        (name, id) = (full.into(), user.into());
    }
    remarks.extend(keep_latest_attempt(&mut uploads, rules));
    remarks.extend(keep_latest_copies(&mut uploads, rules));
    remarks.extend(uploads.iter().any(|(label, _)| label.is_late).then(|| "late".into()));

    let main = uploads.iter().find(|upload| holds_code(upload, rules)).unwrap_or(&uploads[0]);
    let source = text::escape(main.1.name.as_bytes());
    let program = (uploads.iter().filter(|(label, _)| !label.is_receipt).flat_map(items))
        .try_for_each(|item| gatherer.add(&item, from.as_deref_mut(), 0))
        .and_then(|()| {
            // Of two copies of a file, the one nearer the top counts.
            gatherer
                .files
                .sort_by_cached_key(|file| (file.name.matches('/').count(), file.name.clone()));
            let chosen = choose::program(&gatherer.files, &gatherer.others, rules, scratch);
            let (program, remark) =
                chosen.map_err(|error| gatherer.unopened.first().cloned().unwrap_or(error))?;
            remarks
                .extend(gatherer.unopened.iter().map(|error| error.message.clone()).chain(remark));
            Ok(program)
        })
        .map(|mut program| {
            program.name = source.clone();
            program
        });
    let name = Some(tidy(&name)).filter(|name| !name.is_empty()).unwrap_or(source.clone());
    HandIn { student: Student { name, id: tidy(&id), source, remarks }, program }
}

/// An upload's items, under the names that the student gave them.
fn items((label, upload): &(Label, Upload)) -> impl Iterator<Item = Item> {
    let is_folder = upload.is_folder();
    upload.items.iter().map(move |item| {
        let mut item = item.clone();
        // An own name such as `..` or `.zip` must not become a path.
        if !label.own.is_empty() && !label.own.starts_with('.') {
            item.parts[0] = label.own.clone();
        } else if is_folder {
            item.parts.remove(0);
        }
        item
    })
}

fn holds_code(upload: &(Label, Upload), rules: &Rules) -> bool {
    let mut names = upload.1.items.iter().filter_map(|item| item.parts.last());
    names.any(|name| rules.is_source(name.as_ref()) || archive::stem(name).is_some())
}

/// An attempt with no code in it, such as a report sent afterwards, does not replace one with code.
fn keep_latest_attempt(uploads: &mut Uploads, rules: &Rules) -> Option<String> {
    let mut attempts: Vec<_> = uploads.iter().map(|(label, _)| label.attempt.clone()).collect();
    attempts.sort();
    attempts.dedup();
    let latest =
        uploads.iter().max_by_key(|upload| (holds_code(upload, rules), &upload.0.attempt))?;
    let kept = attempts.binary_search(&latest.0.attempt).ok()?;
    uploads.retain(|(label, _)| label.attempt == attempts[kept]);
    (attempts.len() > 1).then(|| format!("attempt {} of {}", kept + 1, attempts.len()))
}

/// Undoes Canvas's renaming of a file that is sent again, which would break imports and Java's classes.
fn keep_latest_copies(uploads: &mut Uploads, rules: &Rules) -> Option<String> {
    let mut latest = HashMap::new();
    for (label, _) in uploads.iter_mut().filter(|(label, _)| label.serial.is_some()) {
        // The number in `task-2.py` may be the task's.
        let is_wanted = rules.file.is_some() && rules.allows(&label.own);
        if !is_wanted && !choose::is_called(&label.own, rules.problem) {
            label.own = platforms::before_canvas(&label.own);
        }
        let serial = latest.entry(label.own.clone()).or_insert(label.serial);
        *serial = label.serial.max(*serial);
    }
    let is_replaced = |(label, _): &mut (Label, Upload)| {
        latest.get(&label.own).is_some_and(|serial| *serial > label.serial)
    };
    let replaced = uploads.extract_if(.., is_replaced).count();
    (replaced > 0).then(|| format!("passed over {}", text::count(replaced, "earlier file")))
}

/// Adds a mark to each name that several students have, where their marks differ.
fn tell_apart(hand_ins: &mut [HandIn], mark: impl Fn(&Student) -> String) {
    let mut marks: HashMap<String, Vec<String>> = HashMap::new();
    for HandIn { student, .. } in &*hand_ins {
        marks.entry(student.name.clone()).or_default().push(mark(student));
    }
    for HandIn { student, .. } in hand_ins {
        let own = mark(student);
        if !own.is_empty() && marks[&student.name].iter().any(|other| *other != own) {
            student.name = format!("{} ({own})", student.name);
        }
    }
}

fn tidy(name: &str) -> String {
    let words: Vec<&str> = name.split_whitespace().collect();
    text::clip(words.join(" ").nfc().collect::<String>().as_bytes(), LONGEST_NAME)
}
