//! Telling from the files and folders at the top who the students are, and what is whose.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::Rules;
use super::listing::Upload;
use super::platforms::{self, Label};
use crate::archive;

/// A document with one of these names or endings is about the class, not from a student.
const STRAY_STEMS: [&str; 12] = [
    "readme",
    "index",
    "license",
    "notes",
    "grades",
    "roster",
    "instructions",
    "assignment",
    "statement",
    "syllabus",
    "rubric",
    "makefile",
];
const STRAY_EXTENSIONS: [&str; 8] = ["csv", "tsv", "xls", "xlsx", "ods", "json", "yml", "log"];

/// One student's uploads. Never empty.
pub type Uploads = Vec<(Label, Upload)>;

/// Each student's uploads, and the names of those that are nobody's. `folder` is the name of what holds them.
pub fn sort_out(
    mut folder: String,
    mut uploads: Vec<Upload>,
    rules: &Rules,
) -> (Vec<Uploads>, Vec<String>) {
    let mut strays = Vec::new();
    while let Some(position) = wrapper(&uploads, rules) {
        let wrapper = uploads.remove(position);
        strays
            .extend(uploads.extract_if(.., |upload| !upload.is_unsafe()).map(|upload| upload.name));
        uploads.extend(wrapper.children());
        folder = wrapper.name;
    }
    let labels = platform_labels(&uploads, rules);
    let is_export = labels.iter().any(Option::is_some);
    let mut students: BTreeMap<String, Uploads> = BTreeMap::new();
    let (mut plain, mut documents) = (Vec::new(), Vec::new());
    for (label, upload) in labels.into_iter().zip(uploads) {
        match label {
            Some(label) => students.entry(label.owner.clone()).or_default().push((label, upload)),
            None if may_hold_program(&upload, rules) || upload.is_unsafe() => plain.push(upload),
            None => documents.push(upload),
        }
    }

    let stems: Vec<&str> = plain.iter().map(stem).collect();
    let google = platforms::Google::of(&stems).filter(|_| !rules.plain_names);
    let mut owners: BTreeMap<String, String> = BTreeMap::new();
    let programs = plain.len();
    for (position, upload) in plain.into_iter().chain(documents).enumerate() {
        let mut label = plain_label(&folder, &upload, google, rules);
        if position < programs {
            owners.entry(label.name.clone()).or_insert(label.owner.clone());
        } else if let Some(owner) = owners.get(&label.name) {
            label.owner = owner.clone();
        } else if is_export || is_about_the_class(&upload) {
            strays.push(upload.name);
            continue;
        } else {
            owners.insert(label.name.clone(), label.owner.clone());
        }
        students.entry(label.owner.clone()).or_default().push((label, upload));
    }
    (students.into_values().collect(), strays)
}

/// Two programs with one stem stay apart, since they may be two people's.
fn plain_label(
    folder: &str,
    upload: &Upload,
    google: Option<platforms::Google>,
    rules: &Rules,
) -> Label {
    let (stem, whole) = (stem(upload), upload.name.as_str());
    let (owner, name, own) = match google.and_then(|google| google.split(stem)) {
        Some((name, title)) => (name, name, format!("{title}{}", &whole[stem.len()..])),
        None => {
            let user = platforms::github(folder, stem).filter(|_| !rules.plain_names);
            (whole, user.unwrap_or(stem), whole.into())
        }
    };
    let own = if upload.is_folder() { String::new() } else { own };
    Label { owner: owner.into(), name: name.into(), own, ..Label::default() }
}

fn platform_labels(uploads: &[Upload], rules: &Rules) -> Vec<Option<Label>> {
    let names: Vec<&str> = uploads.iter().map(|upload| upload.name.as_str()).collect();
    if rules.plain_names { vec![None; names.len()] } else { platforms::labels(&names) }
}

/// The only folder, if it holds a class rather than one student's program.
fn wrapper(uploads: &[Upload], rules: &Rules) -> Option<usize> {
    let is_candidate = |upload: &Upload| may_hold_program(upload, rules) && !upload.is_unsafe();
    let mut candidates = uploads.iter().enumerate().filter(|(_, upload)| is_candidate(upload));
    let (position, only) = candidates.next().filter(|(_, upload)| upload.is_folder())?;
    if candidates.next().is_some() || platform_labels(uploads, rules).iter().any(Option::is_some) {
        return None;
    }
    let children = only.children();
    let stems: HashSet<String> = (children.iter().filter(|child| is_candidate(child)))
        .map(|child| stem(child).to_lowercase())
        .collect();
    let is_program = stems.len() <= platforms::FILES_OF_A_STUDENT
        && ["main", "src", "solution"].iter().any(|stem| stems.contains(*stem));
    let holds_class = platform_labels(&children, rules).iter().any(Option::is_some)
        || !is_program && (stems.len() > 1 || children.iter().any(Upload::is_folder));
    holds_class.then_some(position)
}

fn may_hold_program(upload: &Upload, rules: &Rules) -> bool {
    upload.is_folder()
        || archive::stem(&upload.name).is_some()
        || rules.languages.of_file(upload.name.as_ref(), b"").is_some()
}

fn is_about_the_class(upload: &Upload) -> bool {
    let extension = Path::new(&upload.name).extension().unwrap_or_default();
    STRAY_STEMS.iter().any(|stray| stem(upload).eq_ignore_ascii_case(stray))
        || STRAY_EXTENSIONS.iter().any(|stray| extension.eq_ignore_ascii_case(stray))
}

fn stem(upload: &Upload) -> &str {
    let name = upload.name.as_str();
    if upload.is_folder() || upload.is_unsafe() {
        return name;
    }
    archive::stem(name).or(name.rsplit_once('.').map(|(stem, _)| stem)).unwrap_or(name)
}
