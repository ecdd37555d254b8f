//! Whether the interactor copes with a solution that says nothing, or nonsense.
//!
//! The checker of a problem with several passes also sees a whole run, so it counts as one here.

use super::auditor::{Auditor, Case};
use super::specimen::{self, BINARY_JUNK, HUGE_NUMBER, JUNK_WORD, quoted};
use super::{Finding, error, listed, without_help};
use crate::error::{Error, Result};
use crate::grade;
use crate::program::{Built, Engine, Source};
use crate::verdict::Verdict;

const PROBED: usize = 4;

/// A program that prints the numbers in place of BYTES as bytes, in each language that is likely to be there.
const SPEAKERS: [(&str, &str); 4] = [
    ("c", C_SPEAKER),
    ("python3", "import sys\nsys.stdout.buffer.write(bytes([BYTES]))\n"),
    ("cpp", C_SPEAKER),
    ("rust", "fn main() { _ = std::io::Write::write_all(&mut std::io::stdout(), &[BYTES]); }\n"),
];
const C_SPEAKER: &str = "#include <stdio.h>\nint main(void) { unsigned char b[] = {BYTES 0}; fwrite(b, 1, sizeof b - 1, stdout); }\n";

fn speaker(engine: &Engine, speech: &[u8]) -> Option<Source> {
    let numbers: String = speech.iter().map(|byte| format!("{byte},")).collect();
    SPEAKERS.iter().find_map(|(id, template)| {
        let language = engine.languages.by_id(id).ok()?;
        engine.toolchain(language).ok()?;
        Some(Source::single("probe".as_ref(), template.replace("BYTES", &numbers).into(), language))
    })
}

pub fn probe(auditor: &Auditor, cases: &[Case], notices: &mut Vec<String>) -> Result<Vec<Finding>> {
    let line = |word: &[u8]| [word, b"\n"].concat();
    // The code is for accepting it. Any number may be a fair thing to say.
    let speeches = [
        ("nothing", Vec::new(), Some("interactor-accepts-empty")),
        ("junk", line(JUNK_WORD), Some("interactor-accepts-junk")),
        ("bytes that are no text", BINARY_JUNK.to_vec(), Some("interactor-accepts-junk")),
        ("a huge number", line(HUGE_NUMBER), None),
    ];
    let sources = speeches.iter().map(|(_, speech, _)| speaker(auditor.engine, speech));
    let Some(sources) = sources.collect::<Option<Vec<_>>>() else {
        notices.push("the interactor was not probed: that needs C, C++, Python or Rust".into());
        return Ok(Vec::new());
    };
    let cases = specimen::by_size(cases, PROBED, |case| case.input.size);
    // For each speech: the test on which it crashed the interactor, or else whether it always passed.
    let outcomes = auditor.impatiently(|auditor| {
        auditor.stage("probing the interactor", &sources, |worker, source| {
            let program = match worker.build(source, auditor.problem().limits.compile)? {
                Built::Program(program) => program,
                Built::Rejected(message) => {
                    return Err(Error::machine("cannot build a program to probe the interactor")
                        .detail(message)
                        .remedy("check the compiler with `judge doctor`"));
                }
            };
            let mut always_passes = !cases.is_empty();
            for case in &cases {
                let opinion = auditor.opinion(case, program.key, || {
                    grade::run_test(worker, &auditor.jury, &program, case.test, &case.files(), None)
                });
                if opinion.verdict == Verdict::Je {
                    return Ok(Err((case.test, opinion.message)));
                }
                always_passes &= opinion.credit > 0.0;
            }
            Ok(Ok(always_passes))
        })
    })?;

    let (mut findings, mut crashes) = (Vec::<Finding>::new(), Vec::new());
    for ((what, speech, code), outcome) in speeches.iter().zip(outcomes) {
        match (outcome, *code) {
            (Err((test, message)), _) => crashes.push((*what, speech, test, message)),
            (Ok(true), Some(code)) if findings.iter().all(|known| known.code != code) => {
                findings.push(error(
                    code,
                    format!("the interactor accepts a solution that prints {what} and exits"),
                    "make it accept only once the dialogue has reached its proper end",
                ));
            }
            _ => {}
        }
    }
    if let Some((_, speech, test, message)) = crashes.first() {
        let kinds = listed(crashes.iter().map(|(what, ..)| *what));
        let example = format!("on {}: {}\n{}", test.name, quoted(speech), without_help(message));
        findings.push(error(
            "interactor-crashes",
            format!("the interactor fails when a solution prints {kinds}\n{example}"),
            "make it reject whatever it cannot read, and the end of the output; a crash is a judge error, not a wrong answer",
        ));
    }
    Ok(findings)
}
