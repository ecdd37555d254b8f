//! GCC's precompiled header, used only where it cannot change what a source means.
//!
//! It is loaded before the source, which stays as it is: its pragmas then take effect again, and its
//! own include finds every guard defined.

use memchr::memmem;

use super::preamble::{HeaderOptions, Preamble};
use crate::lexer::{Syntax, tokenize};
use crate::program::source::Source;
use crate::program::source_file::SourceFile;

const PLACEHOLDER: &str = "{precompiled}";
/// The loaded header alone would set off the compiler's garbage collector.
const LARGE_HEAP: &str = "--param=ggc-min-heapsize=400000";
/// The arguments are the header's name, the compiler and its flags. A compiler that refuses the
/// plugin does without.
const SETUP_SCRIPT: &str = r#"
make() { "$@" -x c++-header header.h -o "out/$0.gch"; }
{ "$1" -shared -fPIC instantiate.cpp -o instantiate.so && make "$@" -fplugin=./instantiate.so; } || make "$@"
"#;

/// The options that the source's header needs and the command that uses it, if it can have one.
pub fn compile_command(source: &Source) -> Option<(HeaderOptions, Vec<String>)> {
    let language = &source.language;
    let header = language.precompiled_header.as_deref().filter(|_| language.uses(PLACEHOLDER))?;
    let is_grader = |file: &&SourceFile| {
        source.secrets.as_ref().is_some_and(|secrets| secrets.is_secret(&file.name))
    };
    let read = |file: &SourceFile| Preamble::read(&file.bytes, header);
    let preamble = read(source.compiled_files().find(|file| !is_grader(file))?)?;
    if source.files.iter().any(|file| file.name.ends_with(header) || extends_library(&file.bytes)) {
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

/// What a source adds to the library's namespaces could change the header's own templates, which
/// are instantiated already.
fn extends_library(source: &[u8]) -> bool {
    if memmem::find(source, b"namespace").is_none() {
        return false;
    }
    let source = String::from_utf8_lossy(source);
    let words = Vec::from_iter(tokenize(&source, Syntax::C).map(|token| token.text));
    words.windows(3).any(|words| {
        let is_library = words[2] == "std" || words[2].starts_with("__");
        words[0] != "using" && words[1] == "namespace" && is_library
    })
}

/// The command that makes the header, and its files.
pub fn setup(header: &str, options: &HeaderOptions) -> (Vec<String>, Vec<SourceFile>) {
    let mut body = format!("#include <{header}>\n#pragma judge instantiate\n");
    if !options.pragmas.is_empty() {
        let pragmas =
            String::from_iter(options.pragmas.iter().map(|it| format!("#pragma GCC {it}\n")));
        body = format!("#pragma GCC push_options\n{pragmas}{body}#pragma GCC pop_options\n");
    }
    // Clang does not check that a source's macros leave the header as it is.
    let only_gcc = "#ifdef __clang__\n#error\n#endif\n";
    let quiet =
        "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wunknown-pragmas\"\n";
    let fallback = format!("out/{header}");
    let files = [
        ("header.h", format!("{only_gcc}{quiet}{body}#pragma GCC diagnostic pop\n")),
        ("instantiate.cpp", include_str!("instantiate.cpp").into()),
        // GCC reads this if the precompiled form does not fit, and the compile then ends at once.
        (fallback.as_str(), "#error the precompiled header does not fit\n".into()),
    ];
    let file = |(name, text): (&str, String)| SourceFile {
        name: name.into(),
        bytes: text.into(),
        is_compiled: false,
    };
    let start = ["/bin/sh", "-c", SETUP_SCRIPT, header, "{tool}", "{flags}", LARGE_HEAP];
    let command = start.map(String::from).into_iter().chain(switch_flags(options));
    (command.collect(), files.map(file).into())
}

fn switch_flags(options: &HeaderOptions) -> impl Iterator<Item = String> {
    options.switches.iter().map(|(name, value)| format!("-D{name}={value}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_addition_to_the_library_counts_as_one() {
        let extends = |text: &str| extends_library(format!("int a;\n{text}").as_bytes());
        assert!(extends("namespace std { }") && extends("namespace /**/ __gnu_cxx{"));
        assert!(extends("namespace std::chrono {"));
        assert!(!extends("using namespace std; namespace io {} // namespace std"));
    }
}
