//! The format's language codes, as ids in our table of languages.

use judge_core::language::Languages;
use judge_core::text;

use crate::folder::Folder;

pub const NUMPY: &str = "python3numpy";
/// The codes for a language with a library: the plain language's code, and the library's name.
const VARIANTS: [(&str, &str, &str); 4] = [
    ("cgmp", "c", "GMP"),
    ("cppgmp", "cpp", "GMP"),
    ("javaalgs4", "java", "Algs4"),
    (NUMPY, "python3", "NumPy"),
];
const PLAIN_CODES: &str = "ada algol68 apl bash c cobol cpp crystal csharp d dart elixir erlang \
    forth fortran fsharp gerbil go haskell java javascript julia kotlin lisp lua modula2 nim \
    objectivec ocaml octave odin pascal perl php prolog python2 python3 racket ruby rust scala \
    simula smalltalk snobol swift typescript visualbasic zig";

/// The code itself, unless it is for a language with a library.
pub fn plain_code(code: &str) -> &str {
    VARIANTS.iter().find(|(known, ..)| *known == code).map_or(code, |(_, plain, _)| plain)
}

/// The id of the language that judges this code. The user's table may define any code itself.
pub fn resolve(code: &str, languages: &Languages, folder: &Folder) -> String {
    if let Ok(language) = languages.by_id(code) {
        return language.id.clone();
    }
    if let Some((_, plain, library)) = VARIANTS.iter().find(|(known, ..)| *known == code) {
        folder.warn(format!(
            "`{code}` is judged as `{plain}`; if that lacks {library} here, add [{code}] to languages.toml"
        ));
    } else if !text::is_among(PLAIN_CODES, code) {
        let suggestion = text::closest_match(code, PLAIN_CODES.split_whitespace())
            .map_or(String::new(), |closest| format!("; did you mean `{closest}`?"));
        let code = text::clip(code.as_bytes(), 60);
        folder.warn(format!("`{code}` is not the code of any language{suggestion}"));
    }
    plain_code(code).into()
}
