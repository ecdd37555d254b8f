//! A precompiled header, used only where it cannot change what a source means.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use super::build::{Job, support_key};
use super::source::SourceFile;
use super::{Engine, Source, Worker};
use crate::store::Key;

const PLACEHOLDER: &str = "{precompiled}";
/// Making the header costs about as much as it saves on two compiles.
const COMPILES_THAT_REPAY_IT: usize = 4;

impl Engine {
    /// Tells of sources that are about to be built, so that a batch gets its header at once.
    pub fn foresee(&self, sources: &[Source]) {
        let slow = sources.iter().filter(|source| usable_header(source).is_some()).count();
        if slow >= COMPILES_THAT_REPAY_IT {
            self.slow_compiles.fetch_add(slow, Ordering::Relaxed);
        }
    }
}

fn usable_header(source: &Source) -> Option<&str> {
    let language = &source.language;
    let header = language.precompiled_header.as_deref().filter(|_| language.uses(PLACEHOLDER))?;
    let mut units = source.compiled();
    (opens_with(&units.next()?.bytes, header) && units.next().is_none()).then_some(header)
}

/// The folder with the header, if the source can use it and it is there or now worth making.
pub fn for_source(worker: &mut Worker, job: Job, source: &Source) -> Option<PathBuf> {
    let header = usable_header(source)?;
    // A path that is already there gets its folder made.
    let made = format!("out/{header}.gch");
    let files =
        [("header.h".into(), format!("#include <{header}>\n")), (made.clone(), String::new())]
            .map(|(name, text)| SourceFile { name, bytes: text.into(), compiled: false });
    let words =
        ["{tool}", "{flags}", "-x", "c++-header", "header.h", "-o", &made].map(String::from);
    let job = Job { words: &words, files: &files, ..job };

    let (engine, key) = (worker.engine, support_key(&job));
    let (wanted, failed) = (Key::of("wanted", &key), Key::of("failed", &key));
    let store = &engine.store;
    let is_a_batch =
        engine.slow_compiles.fetch_add(1, Ordering::Relaxed) + 1 >= COMPILES_THAT_REPAY_IT;
    // The first run only leaves a note, so that a one-off never waits.
    if !store.exists(key) && !store.predates_us(wanted) && !is_a_batch {
        _ = store.write(wanted, b"");
        return None;
    }
    // While another worker makes it, compiling without it is better than waiting.
    if store.exists(failed) || (!store.exists(key) && engine.making_support.try_lock().is_err()) {
        return None;
    }
    worker.support(job).inspect_err(|_| _ = store.write(failed, b"")).ok()
}

pub fn with_header(words: &[String]) -> Vec<String> {
    // The loaded header alone would set off the compiler's garbage collector.
    let flags = ["-I{support}", "--param=ggc-min-heapsize=400000"].map(String::from);
    let expand =
        |word: &String| if word == PLACEHOLDER { flags.to_vec() } else { vec![word.clone()] };
    words.iter().flat_map(expand).collect()
}

/// Whether the include comes before anything but comments, so that no macro or pragma can affect it.
fn opens_with(source: &[u8], header: &str) -> bool {
    let mut rest = source.trim_ascii_start();
    while let Some(end) = [("//", "\n"), ("/*", "*/")]
        .iter()
        .find(|(start, _)| rest.starts_with(start.as_bytes()))
        .map(|(_, end)| end)
    {
        let Some(length) = memchr::memmem::find(&rest[2..], end.as_bytes()) else { return false };
        let (comment, after) = rest.split_at(2 + length + end.len());
        if hides_a_line_break(comment) {
            return false;
        }
        rest = after.trim_ascii_start();
    }
    let line = rest.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let directive =
        line.strip_prefix(b"#").and_then(|rest| rest.trim_ascii_start().strip_prefix(b"include"));
    directive
        .is_some_and(|rest| rest.trim_ascii_start().starts_with(format!("<{header}>").as_bytes()))
}

/// A backslash that joins lines, or a lone CR, makes a comment end elsewhere than it seems to.
fn hides_a_line_break(comment: &[u8]) -> bool {
    comment
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii_end)
        .any(|line| line.ends_with(b"\\") || line.ends_with(b"??/") || line.contains(&b'\r'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_comments_may_come_first() {
        let usable = |before: &str| {
            opens_with(format!("{before}#include <bits/stdc++.h>\r\n").as_bytes(), "bits/stdc++.h")
        };
        for before in ["", "\r\n  ", "// a\r\n/* b\n c */ "] {
            assert!(usable(before), "{before:?}");
        }
        for before in [
            "#define NDEBUG\n",
            "#pragma GCC optimize(3)\n",
            "// a \\\n",
            "// a\r#define A\n",
            "/*/",
            "//",
            "int a;\n",
        ] {
            assert!(!usable(before), "{before:?}");
        }
    }
}
