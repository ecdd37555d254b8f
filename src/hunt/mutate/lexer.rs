//! Just enough of five languages to tell code from comments and strings.

use crate::language::Language;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    /// C and C++.
    C,
    Java,
    Python,
    Rust,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Word,
    Number,
    Text,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'s> {
    pub class: Class,
    pub text: &'s str,
    pub start: usize,
}

const SYMBOLS: [&str; 31] = [
    "<<=", ">>=", ">>>", "<=>", "..=", "...", "//=", "**=", "<<", ">>", "<=", ">=", "==", "!=",
    "&&", "||", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "->", "=>", "::", "..",
    "//",
];

impl Syntax {
    pub fn of(language: &Language) -> Option<Self> {
        language.extensions.iter().find_map(|extension| match extension.as_str() {
            "c" | "cpp" => Some(Self::C),
            "java" => Some(Self::Java),
            "py" => Some(Self::Python),
            "rs" => Some(Self::Rust),
            _ => None,
        })
    }
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// Comments, imports, attributes and directives other than `#define` are left out.
pub fn tokens(source: &str, syntax: Syntax) -> Vec<Token<'_>> {
    let (mut found, mut start) = (Vec::new(), 0);
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        if let Some(length) = ignored(rest, first, syntax) {
            start += length;
            continue;
        }
        let (class, length) = match quoted(rest, syntax) {
            Some(length) => (Class::Text, length),
            None if first.is_ascii_digit() => (Class::Number, number(rest)),
            None if is_wordy(first) || first == '\'' => {
                let after = first.len_utf8();
                (Class::Word, after + span(&rest[after..], is_wordy))
            }
            None if syntax == Syntax::Python && rest.starts_with("**") => (Class::Symbol, 2),
            None => {
                let symbol = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
                (Class::Symbol, symbol.map_or(first.len_utf8(), |symbol| symbol.len()))
            }
        };
        found.push(Token { class, text: &rest[..length], start });
        start += length;
    }
    found
}

fn is_wordy(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

fn span(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

/// The length up to the end of the first `closing` after `opening` bytes, or else of all the text.
fn through(text: &str, opening: usize, closing: &str) -> usize {
    text[opening..].find(closing).map_or(text.len(), |at| opening + at + closing.len())
}

fn ignored(rest: &str, first: char, syntax: Syntax) -> Option<usize> {
    let starts = |openings: &[&str]| openings.iter().any(|opening| rest.starts_with(opening));
    let line = || Some(span(rest, |c| c != '\n'));
    match syntax {
        _ if first.is_whitespace() => Some(first.len_utf8()),
        Syntax::Python if starts(&["#", "import "]) => line(),
        Syntax::Python => None,
        _ if starts(&["//"]) => line(),
        _ if starts(&["/*"]) => Some(through(rest, 2, "*/")),
        Syntax::C if first == '#' && !rest[1..].trim_start().starts_with("define") => line(),
        Syntax::Java if starts(&["import ", "package "]) => Some(through(rest, 0, ";")),
        Syntax::Rust if starts(&["use "]) => Some(through(rest, 0, ";")),
        Syntax::Rust if starts(&["#[", "#!["]) => Some(through(rest, 0, "]")),
        _ => None,
    }
}

/// The length of the string or character that starts here.
fn quoted(rest: &str, syntax: Syntax) -> Option<usize> {
    if syntax == Syntax::C && rest.starts_with("R\"") {
        let mark = &rest[2..rest.find('(')?];
        return Some(through(rest, 2, &format!("){mark}\"")));
    }
    if let Some(raw) = rest.strip_prefix('r').filter(|_| syntax == Syntax::Rust) {
        let marks = span(raw, |c| c == '#');
        let closing = format!("\"{}", &raw[..marks]);
        return raw[marks..].starts_with('"').then(|| through(rest, marks + 2, &closing));
    }
    let has_long = matches!(syntax, Syntax::Python | Syntax::Java);
    let mut quotes =
        ["\"\"\"", "'''", "\"", "'"].into_iter().filter(|quote| has_long || quote.len() == 1);
    let quote = quotes.find(|quote| rest.starts_with(quote))?;
    let body = &rest[quote.len()..];
    let is_lifetime = !body.starts_with('\\') && body.chars().nth(1) != Some('\'');
    if syntax == Syntax::Rust && quote == "'" && is_lifetime {
        return None;
    }
    let mut characters = body.char_indices();
    while let Some((at, character)) = characters.next() {
        if body[at..].starts_with(quote) {
            return Some(at + 2 * quote.len());
        }
        if character == '\\' {
            characters.next();
        }
    }
    Some(rest.len())
}

fn number(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let belongs = |&at: &usize| {
        let next = bytes.get(at + 1).copied().unwrap_or(b' ');
        match bytes[at] {
            b'\'' => next.is_ascii_digit(),
            b'.' => next != b'.' && !next.is_ascii_alphabetic(),
            b'+' | b'-' => matches!(bytes[at - 1], b'e' | b'E') && bytes[at - 2].is_ascii_digit(),
            byte => byte.is_ascii_alphanumeric() || byte == b'_',
        }
    };
    (1..bytes.len()).find(|at| !belongs(at)).unwrap_or(bytes.len())
}
