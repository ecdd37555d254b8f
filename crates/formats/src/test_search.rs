//! Finds the test files of plain folders and of `problem.toml`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use judge_core::error::{Error, Result};
use judge_core::files::entries;
use judge_core::problem::{Answer, Input, Test};
use judge_core::text;

use crate::context::LoadContext;
use crate::file_names;
use crate::folder::Folder;
use crate::limits::MAX_DEPTH;
use crate::pairing::{self, is_copy};
use crate::walk::{self, Links};

/// A folder with one of these in its name is for tests, whatever else it holds.
const TEST_FOLDER_WORDS: &str = "test tests testcase testcases testdata data case cases sample \
    samples example examples secret hidden public private group subtask in input inputs";
const HAND_IN_FOLDER_WORDS: &str = "handin handins submission submissions students solutions";
const OUTPUT_FOLDERS: &str = "out output outputs build target results feedback";
/// Programs that are kept beside tests have names that start like this.
const JURY_PROGRAM_PREFIXES: [&str; 4] = ["gen", "make", "check", "val"];
const AMBIGUITY_REMEDY: &str = "remove or rename the files that do not belong to the test";
/// `judge gen` leaves this file in a folder that it makes inside the problem's own.
pub const OUTPUT_MARKER: &str = ".judge-output";

pub struct TestFile {
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
    /// The input's path without its extension.
    pub name: PathBuf,
}

#[derive(Clone, Copy)]
pub struct TestSearch<'a> {
    pub folder: &'a Folder,
    pub context: LoadContext<'a>,
}

/// The files that one pattern matches.
#[derive(Default)]
pub struct Matches {
    pub exact: Vec<PathBuf>,
    /// In another letter case, or with an added `.txt`.
    pub loose: Vec<PathBuf>,
}

/// The tests under a folder.
#[derive(Default)]
pub struct FoundTests {
    /// `NAME.in` with its answer beside it, or with none.
    pub standard: Vec<TestFile>,
    /// Those in any other layout.
    pub paired: Vec<TestFile>,
}

impl TestSearch<'_> {
    fn files_under(&self, base: &Path, depth: usize) -> Result<Vec<PathBuf>> {
        if !base.is_dir() {
            return Ok(Vec::new());
        }
        Ok(walk::list(base, depth, Links::Follow, self.context).complete()?.files)
    }

    /// Every `.in` file under one of the problem's folders, which need not exist.
    pub fn inputs_in(&self, name: &str) -> Result<Vec<PathBuf>> {
        let Some(base) = self.folder.locate(&self.folder.root.join(name))? else {
            return Ok(Vec::new());
        };
        let mut files = self.files_under(&base, MAX_DEPTH)?;
        files.retain(|path| is_input(path));
        Ok(files)
    }

    /// Every `.in` file under `base`, and every other input that [`pairing`] finds an answer for.
    pub fn tests_under(&self, base: &Path) -> Result<FoundTests> {
        let mut files = self.files_under(base, MAX_DEPTH)?;
        let inputs = Vec::from_iter(files.iter().filter(|file| is_input(file)).cloned());
        let mut beside: HashMap<_, _> =
            inputs.iter().filter_map(|it| Some((it.clone(), self.answer_beside(it)?))).collect();
        // What belongs to such a test is no candidate for another.
        let stem = |file: &PathBuf| file_names::without_extension(file);
        let taken: HashSet<_> = beside.iter().flat_map(|(a, b)| [stem(a), stem(b)]).collect();
        files.retain(|file| !taken.contains(&stem(file)));
        let groups = pairing::group(base, &files);

        // An input that lacks its answer is a test too, if the others of its series have theirs.
        let answered = groups.iter().filter(|group| !group.answers.is_empty());
        let series: HashSet<_> = answered.map(|group| pairing::series(group.inputs[0])).collect();
        let by_input: BTreeMap<_, _> = (groups.iter())
            .flat_map(|group| group.inputs.iter().map(move |&input| (input, group)))
            .filter(|(input, group)| {
                !group.answers.is_empty()
                    || (beside.is_empty() && series.contains(&pairing::series(input)))
            })
            .collect();
        let others = by_input.keys().filter(|input| !is_input(input)).map(|&input| input.clone());
        let inputs = self.without_skipped(base, inputs.into_iter().chain(others).collect());

        let has_standard = inputs.iter().any(|input| beside.contains_key(input));
        let mut found = FoundTests::default();
        for input in inputs {
            let name = pairing::test_name(&input);
            let Some(group) = by_input.get(&input) else {
                found.standard.push(TestFile { answer: beside.remove(&input), input, name });
                continue;
            };
            match group.ambiguity(&self.folder.root) {
                None => {
                    let answer = group.answers.first().map(|&answer| answer.clone());
                    found.paired.push(TestFile { input, answer, name });
                }
                // Beside tests that need no pairing, these files may be anything.
                Some(why) if has_standard && !is_input(&input) => {
                    let files = group.inputs.iter().chain(&group.answers);
                    files.for_each(|file| self.folder.account_for(file));
                    self.folder.warn(format!("skipped a test, as {why}; {AMBIGUITY_REMEDY}"));
                }
                Some(why) => return Err(self.ambiguous(&why)),
            }
        }
        Ok(found)
    }

    /// Gives each test that has no answer file the one that [`pairing`] finds in the problem.
    pub fn find_missing_answers(&self, tests: &mut [Test]) -> Result<()> {
        if tests.iter().all(|test| test.answer != Answer::FromReference) {
            return Ok(());
        }
        let root = &self.folder.root;
        let files = self.files_under(root, MAX_DEPTH)?;
        let groups = pairing::group(root, &files);
        let by_input: HashMap<_, _> = (groups.iter())
            .flat_map(|group| group.inputs.iter().map(move |&input| (input, group)))
            .collect();
        for test in tests.iter_mut().filter(|test| test.answer == Answer::FromReference) {
            if let Input::File(input) = &test.input
                && let Some(group) = by_input.get(input)
                && let Some(&answer) = group.answers.first()
            {
                if let Some(why) = group.ambiguity(root) {
                    return Err(self.ambiguous(&why));
                }
                test.answer = Answer::File(answer.clone());
            }
        }
        Ok(())
    }

    fn ambiguous(&self, why: &str) -> Error {
        Error::input(format!("cannot pair the tests in {}: {why}", text::path(&self.folder.root)))
            .remedy(AMBIGUITY_REMEDY)
    }

    pub fn answer_beside(&self, input: &Path) -> Option<PathBuf> {
        let sibling = |extension| self.folder.locate_sibling(input, extension);
        // Both are looked up, as an `.out` beside an `.ans` is known to be irrelevant.
        ["ans", "out"].map(sibling).into_iter().flatten().find(|it| it != input && it.is_file())
    }

    /// The files that a pattern such as `data/**/*.in` matches.
    pub fn matching(&self, pattern: &glob::Pattern) -> Result<Matches> {
        let parts: Vec<Component> = Path::new(pattern.as_str()).components().collect();
        let is_literal =
            |part: &&Component| !part.as_os_str().to_string_lossy().contains(['*', '?', '[']);
        let (fixed, wildcard) = parts.split_at(parts.iter().take_while(is_literal).count());
        let base = self.folder.root.join(fixed.iter().collect::<PathBuf>());
        let Some(base) = self.folder.locate(&base)? else { return Ok(Matches::default()) };
        if wildcard.is_empty() {
            let exact = Vec::from_iter(base.is_file().then_some(base));
            return Ok(Matches { exact, loose: Vec::new() });
        }
        let wildcard: PathBuf = wildcard.iter().collect();
        let depth =
            if pattern.as_str().contains("**") { MAX_DEPTH } else { wildcard.iter().count() };
        let tail = glob::Pattern::new(&wildcard.to_string_lossy()).unwrap_or_default();
        let fits = |path: &Path, case_sensitive| {
            let options = glob::MatchOptions {
                case_sensitive,
                require_literal_separator: true,
                require_literal_leading_dot: false,
            };
            path.strip_prefix(&base)
                .is_ok_and(|rest| tail.matches_with(&rest.to_string_lossy(), options))
        };
        let mut files = self.files_under(&base, depth)?;
        files.retain(|path| {
            fits(path, false)
                || (!is_copy(path) && fits(file_names::without_added_txt(path), false))
        });
        let files = self.without_skipped(&base, files).into_iter();
        let (exact, loose) = files.partition(|path| fits(path, true));
        Ok(Matches { exact, loose })
    }

    /// Drops, with a warning, the inputs that lie in a folder of hand-ins, of output or of a
    /// program. The last two are only guesses, so they count only if there are other tests.
    fn without_skipped(&self, base: &Path, inputs: Vec<PathBuf>) -> Vec<PathBuf> {
        let mut kinds = HashMap::new();
        let (mut kept, mut skipped) = (Vec::new(), BTreeMap::<_, Vec<PathBuf>>::new());
        for input in inputs {
            let below_base = input.ancestors().skip(1).take_while(|folder| *folder != base);
            let skipped_folder = Vec::from_iter(below_base).into_iter().rev().find_map(|folder| {
                let kind = kinds.entry(folder.to_owned()).or_insert_with(|| self.kind_of(folder));
                Some((folder.to_owned(), (*kind)?))
            });
            match skipped_folder {
                Some(skipped_folder) => skipped.entry(skipped_folder).or_default().push(input),
                None => kept.push(input),
            }
        }
        let is_guess = |kind: &FolderKind| *kind != FolderKind::HandIns;
        if kept.is_empty() {
            let folders = skipped.keys().filter(|(_, kind)| is_guess(kind));
            let folders = Vec::from_iter(folders.map(|(folder, _)| folder));
            if folders.len() > 1 {
                self.folder.warn(format!(
                    "the tests in {} are judged as one problem, though each folder looks like a problem or a program of its own",
                    self.folder.list(folders)
                ));
            }
            skipped.retain(|(_, kind), inputs| {
                if is_guess(kind) {
                    kept.append(inputs);
                }
                !is_guess(kind)
            });
        }
        let mut by_kind = BTreeMap::<_, (Vec<PathBuf>, Vec<PathBuf>)>::new();
        for ((folder, kind), inputs) in skipped {
            self.folder.account_for(&folder);
            let (folders, all_inputs) = by_kind.entry(kind).or_default();
            folders.push(folder);
            all_inputs.extend(inputs);
        }
        for (kind, (folders, inputs)) in by_kind {
            let what = match kind {
                FolderKind::HandIns => "solutions",
                FolderKind::Output => "output",
                FolderKind::Program => "a program",
            };
            self.folder.warn(format!(
                "skipped {} among {what} in {}: {}; move any real test to tests/",
                text::count(inputs.len(), "input"),
                self.folder.list(&folders),
                self.folder.list(&inputs)
            ));
        }
        kept
    }

    fn kind_of(&self, folder: &Path) -> Option<FolderKind> {
        if folder.join(OUTPUT_MARKER).exists() {
            return Some(FolderKind::Output);
        }
        let relative = folder.strip_prefix(&self.folder.root).unwrap_or(folder);
        let name = folder.file_name().unwrap_or_default();
        if relative.parent().is_some_and(is_named_for_tests) {
            // Among tests the name alone is not enough: `tests/students/` may be a group.
            let is_hand_ins = is_hand_in_folder(folder)
                && (self.holds_solution(folder)
                    || entries(folder).any(|inner| self.holds_solution(&inner)));
            is_hand_ins.then_some(FolderKind::HandIns)
        } else if is_hand_in_folder(folder) {
            Some(FolderKind::HandIns)
        } else if is_named_for_tests(name.as_ref()) {
            None
        } else if OUTPUT_FOLDERS.split(' ').any(|it| name.eq_ignore_ascii_case(it)) {
            Some(FolderKind::Output)
        } else {
            self.holds_solution(folder).then_some(FolderKind::Program)
        }
    }

    fn holds_solution(&self, folder: &Path) -> bool {
        entries(folder).any(|path| {
            let name = file_names::standard_name(&path);
            name == "src"
                || (self.context.languages.detect(&path, b"").is_some()
                    && !JURY_PROGRAM_PREFIXES.iter().any(|prefix| name.starts_with(prefix)))
        })
    }
}

/// What a folder that is not for tests holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum FolderKind {
    HandIns,
    Output,
    Program,
}

fn is_test_word(word: &str) -> bool {
    text::is_among(TEST_FOLDER_WORDS, word)
}

pub fn is_named_for_tests(relative: &Path) -> bool {
    file_names::words(relative.as_os_str()).iter().any(|word| is_test_word(word))
}

pub fn is_hand_in_folder(folder: &Path) -> bool {
    let words = file_names::words(folder.file_name().unwrap_or_default());
    // Joined too, for `hand-ins`.
    let names = HashSet::<String>::from_iter([words.concat()].into_iter().chain(words));
    HAND_IN_FOLDER_WORDS.split(' ').any(|it| names.contains(it))
}

pub fn is_input(path: &Path) -> bool {
    file_names::extension(path) == "in" && !is_copy(path)
}

/// Whether the path names an input or an answer in some judge's layout.
pub fn looks_like_test(relative: &Path) -> bool {
    let words = file_names::words(relative.as_os_str());
    pairing::has_role(relative)
        || (pairing::is_data_extension(&file_names::extension(relative))
            && words.iter().any(|word| pairing::is_role_word(word) || is_test_word(word)))
}
