//! Every solution gets the verdict that its folder names.

use std::path::PathBuf;

use walkdir::WalkDir;

use crate::common::{have, run};
use crate::problem::{ALL, CARD_PILES, Problem, ROTATING_COINS, SPLAY_THE_SPIRE};

fn grade_solutions(problem: &Problem, extension: &str) {
    let entries = WalkDir::new(problem.folder().join("solutions")).sort_by_file_name();
    let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
    let sources: Vec<PathBuf> =
        paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect();
    assert!(
        sources.iter().any(|source| source.parent().unwrap().ends_with("accepted")),
        "{}",
        problem.id
    );

    for (source, submission) in sources.iter().zip(problem.grade(&sources, &[])) {
        let verdict = submission["verdict"].as_str().unwrap();
        let score = submission["score"].as_f64().unwrap();
        let as_expected = match source.parent().unwrap().file_name().unwrap().to_str().unwrap() {
            "accepted" => verdict == "AC" && score == 100.0,
            "wrong_answer" => verdict == "WA",
            "time_limit_exceeded" => verdict == "TLE",
            "partially_accepted" => matches!(verdict, "TLE" | "MLE") && score == 30.0,
            other => panic!("no verdict is known for the folder {other}"),
        };
        assert!(as_expected, "{}: {submission}", source.display());
    }
}

#[test]
fn rust_on_splay_the_spire() {
    grade_solutions(&SPLAY_THE_SPIRE, "rs");
}

#[test]
fn rust_on_card_piles() {
    grade_solutions(&CARD_PILES, "rs");
}

#[test]
fn rust_on_rotating_coins() {
    grade_solutions(&ROTATING_COINS, "rs");
}

#[test]
fn cpp_on_every_problem() {
    if have(&["g++"]) {
        ALL.iter().for_each(|problem| grade_solutions(problem, "cpp"));
    }
}

#[test]
fn python_on_every_problem() {
    if have(&["python3"]) {
        ALL.iter().for_each(|problem| grade_solutions(problem, "py"));
    }
}

#[test]
fn the_embedded_copies_accept_their_rust_references() {
    for problem in ALL {
        let config: toml::Table = problem.read("problem.toml").parse().unwrap();
        let reference = config["reference"].as_str().unwrap();
        assert!(reference.ends_with(".rs"), "{reference}");
        let finished = run(problem.id, problem.folder().join(reference), &[]);
        assert_eq!(finished.code, 0, "{}\n{}", finished.stdout, finished.stderr);
        assert_eq!(finished.submission()["tests"].as_array().unwrap().len(), problem.tests().len());
    }
}
