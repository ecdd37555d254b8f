//! Where a C++ program can choose between an edit and the original while it runs.

use std::ops::Range;

use super::outline::{Outline, Site};
use crate::harden::mutate::statements::is_action;

/// A declaration with one of these may be needed at compile time.
const CONSTANT_WORDS: [&str; 5] = ["const", "constexpr", "static", "typedef", "using"];

/// A block's statements, without the nesting that `if` and loops give them.
enum Part {
    /// `if (...)`, a loop's head, or a macro that stands for one: from its word to its `)`.
    Head(Range<usize>),
    /// Up to and with its semicolon.
    Simple(Range<usize>),
}

pub fn site(outline: &Outline, edit: Range<usize>) -> Option<Site> {
    let has = |brace, words: &[&str]| outline.find(outline.head(brace), words).is_some();
    if outline.braces_around(edit.start).any(|brace| has(brace, &["constexpr", "consteval"])) {
        return None;
    }
    let holds_declarations = |brace| {
        has(brace, &["namespace", "struct", "class", "union", "enum", "extern"])
            && !has(brace, &["("])
    };
    let mut braces = outline.braces_around(edit.start).take_while(|&it| !holds_declarations(it));
    let parts = braces.find_map(|brace| parts(outline, outline.inside(brace)))?;
    parts.into_iter().find_map(|part| match part {
        Part::Head(tokens) | Part::Simple(tokens) if !tokens.contains(&edit.start) => None,
        Part::Head(tokens) | Part::Simple(tokens)
            if tokens.start == edit.start && outline.code.before(edit.end) == ";" =>
        {
            Some(Site::Statement(edit.clone()))
        }
        Part::Head(tokens) => value(outline, tokens.start + 2..tokens.end - 1, &edit),
        Part::Simple(tokens) if is_action(&outline.code, tokens.start..tokens.end - 1) => {
            Some(Site::Statement(tokens))
        }
        Part::Simple(tokens) => initializer(outline, tokens, &edit),
    })
}

/// `None` if the tokens are not statements, but a list of values.
fn parts(outline: &Outline, block: Range<usize>) -> Option<Vec<Part>> {
    let (code, mut at, mut parts) = (&outline.code, block.start, Vec::new());
    while at < block.end {
        let after_brackets = outline.after(at + 1);
        at = match (code.text(at), code.text(at + 1)) {
            ("{" | "else" | "do" | "try" | ";", _) => outline.after(at),
            ("if", "constexpr") => outline.after(at + 2),
            ("case", _) | (_, ":") => outline.find(at..block.end, &[":"])? + 1,
            (word, "(")
                if ["if", "for", "while", "switch"].contains(&word)
                    || (code.is_word(at)
                        && !["return", "throw"].contains(&word)
                        && (code.is_word(after_brackets) || code.text(after_brackets) == "{")) =>
            {
                parts.push(Part::Head(at..after_brackets));
                after_brackets
            }
            _ => {
                let end = outline.find(at..block.end, &[";"])? + 1;
                parts.push(Part::Simple(at..end));
                end
            }
        };
    }
    Some(parts)
}

/// A declaration in a branch would be invisible after it, so only its value is repeated.
fn initializer(outline: &Outline, declaration: Range<usize>, edit: &Range<usize>) -> Option<Site> {
    if outline.find(declaration.clone(), &CONSTANT_WORDS).is_some() {
        return None;
    }
    let declarator = outline.item_around(declaration, edit.start);
    if outline.find(declarator.clone(), &["="]).is_some() {
        return value(outline, declarator, edit);
    }
    let last = outline.top_level(declarator).last()?;
    ["(", "{"].contains(&outline.code.text(last)).then_some(())?;
    value(outline, outline.inside(last), edit)
}

/// The expression in a list that holds the edit, without what it is assigned to.
fn value(outline: &Outline, list: Range<usize>, edit: &Range<usize>) -> Option<Site> {
    let mut item = outline.item_around(list, edit.start);
    loop {
        let assignment = outline.find(item.clone(), &["=", ":", "?"]);
        if let Some(index) = assignment.filter(|&index| outline.code.text(index) != "?") {
            item.start = index + 1;
        }
        if edit.start < item.start || item.end < edit.end {
            return None;
        }
        if outline.code.text(item.start) != "{" {
            return Some(Site::Expression(item));
        }
        item = outline.item_around(outline.inside(item.start), edit.start);
    }
}
