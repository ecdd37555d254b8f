//! GCC's precompiled header, used only where it cannot change what a source means.
//!
//! It is loaded before the source, which stays as it is: its pragmas then take effect again, and its
//! own include finds every guard defined.
//!
//! The object code must be that of an ordinary compile, byte for byte, or a program with undefined
//! behaviour could get a verdict that depends on the cache. That rules out reordering includes, and
//! instantiating the header's templates in advance: both change what GCC inlines.

use super::preamble::{HeaderOptions, Preamble};
use crate::program::source::Source;
use crate::program::source_file::SourceFile;

const PLACEHOLDER: &str = "{precompiled}";
/// The loaded header alone would set off the compiler's garbage collector.
const LARGE_HEAP: &str = "--param=ggc-min-heapsize=400000";

/// The options that the source's header needs and the command that uses it, if it can have one.
pub fn compile_command(source: &Source) -> Option<(HeaderOptions, Vec<String>)> {
    let language = &source.language;
    let header = language.precompiled_header.as_deref().filter(|_| language.uses(PLACEHOLDER))?;
    let is_grader = |file: &&SourceFile| {
        source.secrets.as_ref().is_some_and(|secrets| secrets.is_secret(&file.name))
    };
    let read = |file: &SourceFile| Preamble::read(&file.bytes, header);
    let preamble = read(source.compiled_files().find(|file| !is_grader(file))?)?;
    if source.files.iter().any(|file| file.name.ends_with(header)) {
        return None;
    }

    let mut flags = vec!["-Wfatal-errors".to_string(), LARGE_HEAP.into()];
    if source.compiled_files().all(|file| read(file).as_ref() == Some(&preamble)) {
        flags.extend(["-include".into(), format!("{{support}}/{header}")]);
        flags.extend(switch_flags(&preamble.options));
        // GCC refuses the header if it has any of these names. The source then defines them anew.
        flags.extend(preamble.macros.iter().map(|name| format!("-D{name}=defined_by_the_source")));
    } else if preamble.options == HeaderOptions::default() {
        // The other files, such as a grader, must get the header only if they include it.
        flags.push("-I{support}".into());
    } else {
        return None;
    }
    let expand =
        |word: &String| if word == PLACEHOLDER { flags.clone() } else { vec![word.clone()] };
    Some((preamble.options, language.compile.iter().flat_map(expand).collect()))
}

/// The command that makes the header, and its files.
pub fn setup(header: &str, options: &HeaderOptions) -> (Vec<String>, Vec<SourceFile>) {
    let mut body = format!("#include <{header}>\n");
    if !options.pragmas.is_empty() {
        let pragmas =
            String::from_iter(options.pragmas.iter().map(|it| format!("#pragma GCC {it}\n")));
        body = format!("#pragma GCC push_options\n{pragmas}{body}#pragma GCC pop_options\n");
    }
    let files = [
        // Clang does not check that a source's macros leave the header as it is.
        ("header.h".into(), format!("#ifdef __clang__\n#error\n#endif\n{body}")),
        // GCC reads this if the precompiled form does not fit, and the compile then ends at once.
        (format!("out/{header}"), "#error the precompiled header does not fit\n".into()),
    ];
    let output = format!("out/{header}.gch");
    let command = ["{tool}", "{flags}", LARGE_HEAP, "-x", "c++-header", "header.h", "-o", &output];
    (
        command.map(String::from).into_iter().chain(switch_flags(options)).collect(),
        files
            .map(|(name, text)| SourceFile { name, bytes: text.into(), is_compiled: false })
            .into(),
    )
}

fn switch_flags(options: &HeaderOptions) -> impl Iterator<Item = String> {
    options.switches.iter().map(|(name, value)| format!("-D{name}={value}"))
}
