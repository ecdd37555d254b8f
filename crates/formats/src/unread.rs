//! Reports the files of a problem that its loader did not use, and that may matter.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use judge_core::files::head;
use judge_core::language::Languages;
use judge_core::problem::{Answer, Checker, Input, Problem, SampleOverrides, Statement};
use judge_core::text::is_among;

use crate::context::LoadContext;
use crate::folder::Folder;
use crate::limits::MAX_DEPTH;
use crate::walk::{self, Links};
use crate::{file_names, test_search};

/// Documents, images, build products, backups and scripts.
const IRRELEVANT_EXTENSIONS: &str = "md markdown rst tex sty cls bib typ pdf html htm css doc \
    docx odt rtf ppt pptx xls xlsx ods csv ipynb png jpg jpeg gif svg webp eps ipe asy mp ttf otf \
    interaction statement download desc hint o obj so class jar pyc exe dll pdb lock log aux bak \
    orig swp tmp disabled sh bash bat cmd ps1 mk cmake iml sln vcxproj cbp";
/// By name, or by name without its extension.
const IRRELEVANT_NAMES: &str = "readme license licence copying authors changelog notes todo \
    statement description editorial requirements cmakelists \
    makefile dockerfile thumbs.db desktop.ini cargo.toml rustfmt.toml pyproject.toml package.json \
    package-lock.json compile_commands.json go.mod contest.toml languages.toml";
const IRRELEVANT_FOLDERS: [&str; 2] = ["attachments", "judge-data"];
const CONFIG_EXTENSIONS: &str = "toml yaml xml ini cfg conf config json properties";
const CONFIG_NAMES: &str =
    "config config.txt task problem .timelimit timelimit timelimit.txt limits limits.txt";
const CHECKER_WORDS: &str = "check checkers spj judge compare comparator scorer grader graders \
    manager verifier verify evaluator tester correttore";
/// As in `mychecker`, SIO2's `abcchk` and testlib's `wcmp`.
const CHECKER_ENDINGS: [&str; 4] = ["checker", "interactor", "chk", "cmp"];
/// What a testlib checker or interactor calls first.
const CHECKER_CALLS: [&str; 2] = ["registerTestlibCmd", "registerInteraction"];
const MAX_SEARCHED_BYTES: u64 = 64 * 1024;
const VALIDATOR_WORDS: &str = "validator validators validate";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Config,
    Checker,
    Test,
    Unknown,
}

/// `irrelevant` has the format's own folders and files that never change a result.
pub fn report(folder: &Folder, problem: &Problem, irrelevant: &[&str], context: LoadContext) {
    paths_in(problem).for_each(|path| folder.account_for(path));
    // Deeper than any loader looks, so that what lies too deep is reported.
    let mut listing = walk::list(&folder.root, 4 * MAX_DEPTH, Links::List, context);
    listing.files.extend(Some(folder.root.join(".timelimit")).filter(|path| path.exists()));
    let is_unread = |path: &PathBuf| {
        !folder.is_accounted_for(path) && {
            let top = folder.relative(path).iter().next().unwrap_or_default();
            let mut names = irrelevant.iter().chain(&IRRELEVANT_FOLDERS);
            !names.any(|name| top.eq_ignore_ascii_case(name))
        }
    };
    let classify = |path: PathBuf| {
        Some((kind_of(&path, folder.relative(&path), problem, context.languages)?, path))
    };
    let mut unread =
        Vec::from_iter(listing.files.into_iter().filter(is_unread).filter_map(classify));
    if !unread.is_empty() {
        // A file may have been used through a link, or under a path with `..`, or be our own output.
        let accounted = folder.accounted();
        let used = accounted.iter().chain(context.options.excluded);
        let used: HashSet<_> = used.filter_map(|path| walk::identity(path)).collect();
        let is_used = |path: &Path| {
            walk::identity(path).is_some_and(|it| used.contains(&it))
                || (path.is_dir() && folder.uses_part_of(path))
                || (path.ancestors().skip(1).take_while(|it| *it != folder.root))
                    .any(|it| it.join(test_search::OUTPUT_MARKER).exists())
        };
        unread.retain(|(_, path)| !is_used(path));
    }

    let mut by_kind = BTreeMap::<_, Vec<PathBuf>>::new();
    unread.into_iter().for_each(|(kind, path)| by_kind.entry(kind).or_default().push(path));
    for (kind, paths) in by_kind {
        let names = folder.list(&paths);
        match kind {
            Kind::Config => folder.warn(format!(
                "ignored what looks like configuration: {names}; any limits, subtasks or checker that it sets do not apply"
            )),
            Kind::Checker => folder.warn(format!(
                "ignored what looks like a checker or another jury program: {names}; a program runs only if the problem's configuration names it"
            )),
            Kind::Test => folder.warn(format!(
                "ignored what looks like test data: {names}; a test is NAME.in with NAME.ans, where the problem's format looks for tests"
            )),
            Kind::Unknown => folder.note(format!("ignored files of no known use: {names}")),
        }
    }
    listing.packages.retain(|path| is_unread(path) && !folder.uses_part_of(path));
    if !listing.packages.is_empty() {
        folder.warn(format!("ignored other problems in {}", folder.list(&listing.packages)));
    }
    if let Some(error) = listing.error {
        folder.warn(format!("{}, so other files may have been ignored", error.message));
    }
}

/// `None` for a file that is known to be irrelevant.
fn kind_of(path: &Path, relative: &Path, problem: &Problem, languages: &Languages) -> Option<Kind> {
    let (name, extension) = (file_names::standard_name(path), file_names::extension(path));
    let stem = name.split('.').next().unwrap_or_default();
    let is_source = |path: &Path| languages.detect(path, b"").is_some();
    // The last two are what editors and Windows leave beside a file.
    if is_among(IRRELEVANT_NAMES, &name)
        || languages.all().iter().any(|language| language.is_companion_file(path))
        || (is_among(IRRELEVANT_NAMES, stem) && extension == "txt")
        || name.ends_with('~')
        || name.ends_with("zone.identifier")
    {
        return None;
    }
    let is_binary = ["", "out"].contains(&extension.as_str()) && head(path, 4) == b"\x7fELF";
    let is_program = is_source(path) || is_binary || ["sh", "exe", "jar"].contains(&&*extension);
    // Beside a checker that is used, such a file is more likely a part of it.
    let has_checker = problem.is_interactive() || matches!(problem.checker, Checker::Program(_));
    let is_in_solution = relative.ancestors().skip(1).any(test_search::is_hand_in_folder);
    let is_jury_word = |word: &String| {
        is_among(CHECKER_WORDS, word)
            || CHECKER_ENDINGS.iter().any(|ending| word.ends_with(ending))
            || (is_among(VALIDATOR_WORDS, word) && !problem.has_validator())
    };
    let may_be_checker = !has_checker && !is_in_solution;
    let is_named_for_jury =
        may_be_checker && file_names::words(relative.as_os_str()).iter().any(is_jury_word);
    if is_program {
        (is_named_for_jury || (may_be_checker && calls_testlib(path))).then_some(Kind::Checker)
    } else if is_among(CONFIG_EXTENSIONS, &extension) || is_among(CONFIG_NAMES, &name) {
        (!is_in_solution).then_some(Kind::Config)
    } else if test_search::looks_like_test(relative) {
        Some(Kind::Test)
    } else if is_among(IRRELEVANT_EXTENSIONS, &extension) {
        None
    } else {
        Some(if is_named_for_jury { Kind::Checker } else { Kind::Unknown })
    }
}

fn calls_testlib(source: &Path) -> bool {
    let start = head(source, MAX_SEARCHED_BYTES);
    CHECKER_CALLS.iter().any(|call| memchr::memmem::find(&start, call.as_bytes()).is_some())
}

/// The files and program folders that the problem refers to.
pub fn paths_in(problem: &Problem) -> impl Iterator<Item = &PathBuf> {
    let tests = problem.tests.iter().flat_map(|test| {
        let (Input::File(input) | Input::Generated { generator: input, .. }) = &test.input;
        [Some(input), if let Answer::File(answer) = &test.answer { Some(answer) } else { None }]
    });
    let invalid_outputs = problem.invalid_outputs.iter();
    let invalid_outputs =
        invalid_outputs.flat_map(|it| [Some(&it.input), Some(&it.output), it.answer.as_ref()]);
    let grader = problem.build_config.grader.iter().flat_map(|it| it.files.values()).flatten();
    (tests.chain(invalid_outputs).flatten())
        .chain(problem.checking_programs().map(|program| &program.path))
        .chain(problem.solutions.iter().map(|solution| &solution.path))
        .chain(problem.build_config.programs.keys())
        .chain(grader.map(|file| &file.path))
        .chain(&problem.validators)
        .chain(&problem.reference)
        .chain(problem.statements.iter().flat_map(Statement::files))
        .chain(problem.editorial.texts.iter().flat_map(Statement::files))
        .chain(problem.editorial.attachments.iter().map(|file| &file.path))
        .chain(problem.sample_overrides.values().flat_map(SampleOverrides::files))
        .chain(problem.attachments.iter().map(|file| &file.path))
        .chain(&problem.invalid_inputs)
}
