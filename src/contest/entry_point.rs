//! The file or class that an author says a program starts at. The judge finds the start by itself,
//! so this only has to make sure that it finds that one.

use std::path::Path;

use memchr::memmem;

use super::edit::Draft;
use super::records::SourceFile;
use super::refusal::{Granted, Ground};
use crate::language::Language;
use crate::text;

const LONGEST: usize = 200;

fn is_called_main(file: &SourceFile) -> bool {
    let stem = Path::new(&file.name).file_stem().unwrap_or_default();
    stem.eq_ignore_ascii_case("main") || stem == "__main__"
}

impl Draft {
    /// Drops an entry point that means nothing in the language, and refuses one that would not be kept to.
    pub fn settle_entry_point(&mut self, language: &Language) -> Granted<()> {
        let is_class = language.uses("{main_class}");
        let named = self.entry_point.take().filter(|named| !named.is_empty());
        let Some(named) = named.filter(|_| is_class || language.uses("{entry}")) else {
            return Ok(());
        };
        Ground::Invalid.unless(
            text::clip(named.as_bytes(), LONGEST) == named,
            format!("An entry point has at most {LONGEST} characters, and no invisible ones."),
        )?;
        let sources = self.files.iter().filter(|file| language.claims(file.name.as_ref()));
        match Vec::from_iter(sources) {
            sources if sources.len() < 2 => {}
            sources if is_class => check_class(&sources, &named)?,
            sources => self.files.extend(main_file(&sources, &named, &language.extensions[0])?),
        }
        self.entry_point = Some(named);
        Ok(())
    }
}

/// Of several classes with a main method, `Main` starts.
fn check_class(sources: &[&SourceFile], named: &str) -> Granted<()> {
    let startable = sources.iter().filter(|file| memmem::find(&file.content, b" main(").is_some());
    let is_main = matches!(named.rsplit('.').next(), Some("Main" | "MainKt"));
    Ground::Invalid.unless(
        startable.count() < 2 || is_main,
        format!("Several files have a main method. Keep only that of {named}, or call it Main."),
    )
}

/// A file called `main` starts. It is a copy, since the others may import the named one.
fn main_file(sources: &[&SourceFile], named: &str, extension: &str) -> Granted<Option<SourceFile>> {
    let start = sources.iter().find(|file| file.name == named).ok_or_else(|| {
        Ground::Invalid.because(format!("The entry point {named} is not one of the source files."))
    })?;
    match sources.iter().find(|file| is_called_main(file) && file.name != named) {
        Some(other) => Err(Ground::Invalid.because(format!(
            "The file {} would start instead of {named}. Rename it, or leave it out.",
            text::clip(other.name.as_bytes(), 40)
        ))),
        None if is_called_main(start) => Ok(None),
        None => Ok(Some(SourceFile {
            name: format!("main.{extension}"),
            content: start.content.clone(),
        })),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The entry point that is kept and the files' names, or the refusal.
    fn settled(start: &str, files: &[(&str, &str)], named: &str) -> String {
        let extension = files[0].0.split_once('.').unwrap().1;
        let (extensions, run) = (vec![extension.into()], vec![start.into()]);
        let language = Language { extensions, run, ..Language::default() };
        let files = files
            .iter()
            .map(|&(name, text)| SourceFile { name: name.into(), content: text.into() });
        let mut draft =
            Draft { files: files.collect(), entry_point: Some(named.into()), ..Draft::default() };
        match draft.settle_entry_point(&language) {
            Err(refusal) => refusal.message,
            Ok(()) => {
                let names = Vec::from_iter(draft.files.iter().map(|file| &*file.name));
                format!("{}: {}", draft.entry_point.unwrap_or_default(), names.join(" "))
            }
        }
    }

    #[test]
    fn an_entry_point_is_kept_to_or_refused() {
        let (script, class) = ("{entry}", "{main_class}");
        let two = [("a.py", ""), ("b.py", "")];
        assert_eq!(settled("a.out", &[("a.c", "")], "a.c"), ": a.c");
        assert_eq!(settled(script, &two[..1], "any"), "any: a.py");
        assert_eq!(settled(script, &two, "b.py"), "b.py: a.py b.py main.py");
        assert!(settled(script, &two, "c.py").contains("not one of the source files"));
        let with_main = [("a.py", ""), ("main.py", "")];
        assert_eq!(settled(script, &with_main, "main.py"), "main.py: a.py main.py");
        assert!(settled(script, &with_main, "a.py").contains("would start instead"));
        let main = "void main(";
        assert_eq!(settled(class, &[("A.java", ""), ("B.java", main)], "B"), "B: A.java B.java");
        assert!(settled(class, &[("A.java", main), ("B.java", main)], "B").contains("Several"));
    }
}
