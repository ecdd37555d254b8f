//! The lines that contest templates put above their `#include <bits/stdc++.h>`.
//!
//! Whatever is not known to be harmless there gives `None`, and so an ordinary compile.

use std::collections::{BTreeMap, BTreeSet};

use memchr::memmem;
use serde::{Deserialize, Serialize};

/// Macros that are meant to change the library, and so get a header of their own.
const SWITCHES: [&str; 4] =
    ["NDEBUG", "_GLIBCXX_ASSERTIONS", "_GLIBCXX_DEBUG", "_GLIBCXX_DEBUG_PEDANTIC"];
/// Pragmas of other compilers and of editors, which GCC passes over.
const FOREIGN_PRAGMAS: [&str; 4] = ["comment", "warning", "region", "endregion"];
const MAX_DIRECTIVES: usize = 100;
/// Of a pragma, or of a macro's name.
const MAX_OPTION_BYTES: usize = 200;

#[derive(Debug, Default, PartialEq)]
pub struct Preamble {
    pub options: HeaderOptions,
    /// The names of the other macros that it defines.
    pub macros: BTreeSet<String>,
}

/// What changes how the header is compiled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HeaderOptions {
    /// Each without its `#pragma GCC`, in order.
    pub pragmas: Vec<String>,
    pub switches: BTreeMap<String, String>,
}

impl Preamble {
    /// Reads pragmas and macros up to the include of `header`.
    pub fn read(mut rest: &[u8], header: &str) -> Option<Self> {
        let mut preamble = Self::default();
        for _ in 0..MAX_DIRECTIVES {
            rest = skip_comments(rest)?;
            let line;
            (line, rest) = rest.split_at(memchr::memchr(b'\n', rest)?);
            let text = String::from_utf8_lossy(line);
            let (directive, argument) = split_word(text.strip_prefix('#')?);
            let included = argument.strip_prefix('<').and_then(|it| it.split_once('>'));
            match (directive, included) {
                ("include", Some((name, _))) if name == header => return Some(preamble),
                _ if hides_a_line_break(line) || text.contains("/*") || text.contains("R\"") => {
                    return None;
                }
                ("define", _) => preamble.add_macro(argument)?,
                ("pragma", _) => preamble.add_pragma(argument)?,
                _ => return None,
            }
        }
        None
    }

    fn add_macro(&mut self, definition: &str) -> Option<()> {
        let (name, value) = split_word(definition);
        if !(1..=MAX_OPTION_BYTES).contains(&name.len())
            || !definition[name.len()..].starts_with([' ', '\t', '(']) && !value.is_empty()
        {
            return None;
        }
        match without_comment(value) {
            value @ ("" | "1") if SWITCHES.contains(&name) => {
                self.options.switches.insert(name.into(), value.into());
            }
            _ => _ = self.macros.insert(name.into()),
        }
        Some(())
    }

    fn add_pragma(&mut self, pragma: &str) -> Option<()> {
        let (space, rest) = split_word(without_comment(pragma));
        match (space, split_word(rest)) {
            _ if FOREIGN_PRAGMAS.contains(&space) => {}
            ("GCC", ("diagnostic", how)) if how.starts_with("ignored") => {}
            ("GCC", (kind @ ("optimize" | "target"), options)) => {
                self.options.pragmas.push(format!("{kind} {}", plain_options(options)?));
            }
            _ => return None,
        }
        Some(())
    }
}

/// A list of numbers and of strings that name options, without the spaces between them.
fn plain_options(options: &str) -> Option<String> {
    let (mut plain, mut is_quoted) = (String::new(), false);
    for c in options.chars() {
        match c {
            '"' => is_quoted = !is_quoted,
            ' ' | '\t' if !is_quoted => continue,
            '(' | ')' if !is_quoted => {}
            ',' | '0'..='9' => {}
            'a'..='z' | 'A'..='Z' | ' ' | '-' | '_' | '=' | '.' | '+' if is_quoted => {}
            _ => return None,
        }
        plain.push(c);
    }
    (!is_quoted && plain.len() <= MAX_OPTION_BYTES).then_some(plain)
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The first word, and what follows it, both trimmed.
fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii();
    let (word, rest) = text.split_at(text.bytes().take_while(|&byte| is_word_byte(byte)).count());
    (word, rest.trim_ascii_start())
}

fn without_comment(text: &str) -> &str {
    text.split("//").next().unwrap_or(text).trim_ascii_end()
}

fn skip_comments(source: &[u8]) -> Option<&[u8]> {
    let mut rest = source.trim_ascii_start();
    while let Some((_, end)) =
        [("//", "\n"), ("/*", "*/")].iter().find(|(start, _)| rest.starts_with(start.as_bytes()))
    {
        let length = memmem::find(&rest[2..], end.as_bytes())?;
        let (comment, after) = rest.split_at(2 + length + end.len());
        if hides_a_line_break(comment) {
            return None;
        }
        rest = after.trim_ascii_start();
    }
    Some(rest)
}

/// A backslash that joins lines, or a lone CR, makes a line end elsewhere than it seems to.
fn hides_a_line_break(text: &[u8]) -> bool {
    text.split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii_end)
        .any(|line| line.ends_with(b"\\") || line.ends_with(b"??/") || line.contains(&b'\r'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(before: &str) -> Option<Preamble> {
        Preamble::read(format!("{before}# include<bits/stdc++.h>\r\n").as_bytes(), "bits/stdc++.h")
    }

    #[test]
    fn harmless_lines_need_no_header_of_their_own() {
        for before in [
            "",
            "\r\n  ",
            "// a\r\n/* b\n c */ ",
            "#pragma comment(linker, \"/STACK:1\")\n#pragma GCC diagnostic ignored \"-Wall\"\n",
        ] {
            assert_eq!(read(before), Some(Preamble::default()), "{before:?}");
        }
    }

    #[test]
    fn options_are_the_same_however_they_are_spaced() {
        let tidy = read("#pragma GCC optimize(\"O3,unroll-loops\",2)\n#define NDEBUG\n").unwrap();
        let loose =
            "#define  NDEBUG // a\r\n # pragma GCC optimize ( \"O3,unroll-loops\", 2 ) // b\r\n";
        assert_eq!(read(loose).as_ref(), Some(&tidy));
        assert_eq!(tidy.options.pragmas, ["optimize (\"O3,unroll-loops\",2)"]);
        assert_eq!(tidy.options.switches, [("NDEBUG".into(), String::new())].into());
    }

    #[test]
    fn other_macros_give_only_their_names() {
        let preamble = read("#define ll long long\n#define F(i) i\n#define NDEBUG 0\n").unwrap();
        assert_eq!(Vec::from_iter(preamble.macros), ["F", "NDEBUG", "ll"]);
        assert_eq!(preamble.options, HeaderOptions::default());
    }

    #[test]
    fn anything_else_rules_the_header_out() {
        for before in [
            "// a \\\n",
            "// a\r#define A\n",
            "/*/",
            "//",
            "int a;\n",
            "#if 0\n",
            "#undef A\n",
            "#define A \\\n",
            "#define A /*\n",
            "#define A R\"(\n",
            "#define a$b 1\n",
            "#define \u{e9} 1\n",
            "#pragma pack(1)\n",
            "#pragma GCC poison printf\n",
            "#pragma GCC optimize(LEVEL)\n",
            "#pragma GCC optimize(\"O3\n",
            "#pragma GCC target(\"{home}\")\n",
            "#include \"a.h\"\n",
            "#include <vector>\n",
        ] {
            assert_eq!(read(before), None, "{before:?}");
        }
    }
}
