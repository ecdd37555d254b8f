//! Finding the one-line statements that a program still compiles without.

use std::ops::Range;

use judge_engine::lexer::{Syntax, TokenKind};

use super::code::Code;
use super::edit::Edit;

pub fn deletions(code: &Code) -> Vec<Edit> {
    let mut edits =
        if code.syntax == Syntax::Python { by_lines(code) } else { by_semicolons(code) };
    edits.retain(|edit| !code.source[edit.bytes.clone()].contains('\n'));
    edits
}

fn by_semicolons(code: &Code) -> Vec<Edit> {
    // The brace depth of a function's body.
    let body = if code.syntax == Syntax::Java { 2 } else { 1 };
    let (mut edits, mut start, mut open) = (Vec::new(), 0, Vec::<(&str, usize)>::new());
    for (index, token) in code.tokens.iter().enumerate() {
        match token.text {
            "(" | "[" => open.push((token.text, index)),
            "{" => {
                open.push((token.text, index));
                start = index + 1;
            }
            ")" | "]" | "}" => {
                let Some((_, opening)) = open.pop() else { continue };
                let ends_condition = code.syntax != Syntax::Rust
                    && ["if", "for", "while"].contains(&code.before(opening));
                if token.text == "}" || ends_condition {
                    start = index + 1;
                }
            }
            "else" | "do" => start = index + 1,
            ";" if open.last().is_none_or(|&(bracket, _)| bracket == "{") => {
                let is_guarded = [")", "else", "do"].contains(&code.before(start));
                let depth = open.len() + usize::from(is_guarded);
                let is_needed = code.text(start) == "return" && depth <= body;
                if depth >= body && !is_needed && is_action(code, start..index) {
                    let text = if is_guarded { "{}" } else { "" };
                    edits.push(Edit::new(code.byte_range(start..index + 1), text));
                }
                start = index + 1;
            }
            _ => {}
        }
    }
    edits
}

/// Whether the tokens do something, and declare nothing.
pub fn is_action(code: &Code, tokens: Range<usize>) -> bool {
    let first = tokens.start;
    if ["return", "break", "continue", "throw"].contains(&code.text(first)) {
        return true;
    }
    let mut name = first;
    while ["::", "."].contains(&code.text(name + 1)) {
        name += 2;
    }
    let declares = code.is_word(name + 1)
        || code.is_angle(name + 1)
        || ["*", "&", ":"].contains(&code.text(name + 1))
        || (code.text(name + 1), code.text(name + 2)) == ("[", "]")
        || ["let", "auto"].contains(&code.text(first));
    tokens.len() > 1
        && (["++", "--", "*"].contains(&code.text(first)) || (code.is_word(first) && !declares))
}

fn by_lines(code: &Code) -> Vec<Edit> {
    const KEPT: [&str; 19] = [
        "def", "class", "if", "elif", "else", "for", "while", "try", "except", "finally", "with",
        "match", "case", "from", "pass", "global", "nonlocal", "assert", "@",
    ];
    let (mut edits, mut start, mut depth) = (Vec::new(), 0, 0usize);
    for (index, token) in code.tokens.iter().enumerate() {
        match token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        let is_last = code.gap(index + 1).contains('\n') || index + 1 == code.tokens.len();
        if depth > 0 || !is_last || token.text == "\\" {
            continue;
        }
        let first = code.tokens[start];
        // Deleting a name's first assignment only makes the program crash, which every test catches.
        let introduces = ["=", ":"].contains(&code.text(start + 1))
            && code.tokens[..start].iter().all(|earlier| earlier.text != first.text);
        if first.kind == TokenKind::Word && !KEPT.contains(&first.text) && !introduces {
            edits.push(Edit::new(code.byte_range(start..index + 1), "pass"));
        }
        start = index + 1;
    }
    edits
}
