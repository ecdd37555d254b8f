//! Where a Rust program can choose between an edit and the original while it runs.

use std::ops::Range;

use super::outline::{Outline, Site};

const ITEM_WORDS: [&str; 10] =
    ["fn", "struct", "enum", "impl", "trait", "mod", "const", "static", "type", "pub"];
const BLOCK_WORDS: [&str; 6] = ["if", "while", "for", "match", "loop", "{"];

pub fn site(outline: &Outline, edit: Range<usize>) -> Option<Site> {
    let code = &outline.code;
    // Constants are computed at compile time, and a macro's braces may hold anything.
    let is_fixed = |brace| {
        let words = ["const", "static", "enum", "struct", "macro_rules"];
        outline.find(outline.head(brace), &words).is_some() || code.before(brace) == "!"
    };
    if outline.braces_around(edit.start).any(is_fixed) {
        return None;
    }
    let holds_fields =
        |brace| code.is_word(brace + 1) && [":", ","].contains(&code.text(brace + 2));
    let is_label = |index| code.text(index).starts_with('\'');
    let mut braces = outline.braces_around(edit.start);
    let block = outline.inside(braces.find(|&it| !holds_fields(it) || is_label(it + 1))?);
    if outline.find(block.clone(), &["=>"]).is_some() {
        return in_arms(outline, block, &edit);
    }
    let mut start = block.start;
    loop {
        let first = if is_label(start) { start + 2 } else { start };
        let (word, end) = (code.text(first), statement_end(outline, first..block.end));
        if end <= edit.start {
            start = end;
        } else if ITEM_WORDS.contains(&word) {
            return None;
        } else if word == "let" {
            return in_let(outline, first..end - 1, &edit);
        } else if BLOCK_WORDS.contains(&word) && !code.text(edit.start).starts_with("..") {
            return in_head(outline, first..end, &edit);
        } else {
            // Also a loop whose range becomes one of another type.
            return (edit.end <= end).then_some(Site::Statement(start..end));
        }
    }
}

/// The end of the statement that these tokens start with.
fn statement_end(outline: &Outline, tokens: Range<usize>) -> usize {
    let (code, word) = (&outline.code, outline.code.text(tokens.start));
    let ends_with_block = BLOCK_WORDS.contains(&word)
        || (ITEM_WORDS.contains(&word) && word != "const")
        || (code.text(tokens.start + 1) == "!" && code.text(tokens.start + 2) != "(");
    let is_last = |&index: &usize| match code.text(index) {
        "{" => ends_with_block && !["else", ".", "?"].contains(&code.text(outline.after(index))),
        text => text == ";",
    };
    outline.top_level(tokens.clone()).find(is_last).map_or(tokens.end, |it| outline.after(it))
}

/// The value, or the body of a closure: two closures never have one type.
fn in_let(outline: &Outline, statement: Range<usize>, edit: &Range<usize>) -> Option<Site> {
    let mut value = outline.find(statement.clone(), &["="])? + 1..statement.end;
    value.start += usize::from(outline.code.text(value.start) == "move");
    match outline.code.text(value.start) {
        "||" => value.start += 1,
        "|" => value.start = outline.find(value.start + 1..value.end, &["|"])? + 1,
        _ => {}
    }
    let otherwise = outline.find(value.clone(), &["if", "else"]);
    value.end = otherwise.filter(|&it| outline.code.text(it) == "else").unwrap_or(value.end);
    expression(outline, value, edit)
}

/// The condition, or what is matched or looped over.
fn in_head(outline: &Outline, statement: Range<usize>, edit: &Range<usize>) -> Option<Site> {
    let opens = |&index: &usize| {
        ["if", "while", "in", "match", "=", "{"].contains(&outline.code.text(index))
    };
    let before = outline.top_level(statement.start..edit.start).filter(opens).last()?;
    let end = outline.find(before..statement.end, &["{"])?;
    expression(outline, before + 1..end, edit)
}

/// The guard or the body of the arm. Patterns are fixed.
fn in_arms(outline: &Outline, mut arms: Range<usize>, edit: &Range<usize>) -> Option<Site> {
    loop {
        let arrow = outline.find(arms.clone(), &["=>"])?;
        if edit.start < arrow {
            return expression(outline, outline.find(arms.start..arrow, &["if"])? + 1..arrow, edit);
        }
        let mut body = outline.item_around(arrow + 1..arms.end, arrow + 1);
        if BLOCK_WORDS.contains(&outline.code.text(body.start)) {
            body.end = statement_end(outline, body.clone());
        }
        if edit.start < body.end {
            return expression(outline, body, edit);
        }
        arms.start = body.end;
    }
}

fn expression(outline: &Outline, tokens: Range<usize>, edit: &Range<usize>) -> Option<Site> {
    let holds_edit = tokens.start <= edit.start && edit.end <= tokens.end;
    let binds_names = outline.find(tokens.clone(), &["let"]).is_some();
    (holds_edit && !binds_names).then_some(Site::Expression(tokens))
}

/// The path from a token's module to the file's own.
pub fn path_to_file(outline: &Outline, index: usize) -> String {
    let is_module = |&brace: &usize| outline.code.before(brace.wrapping_sub(1)) == "mod";
    "super::".repeat(outline.braces_around(index).filter(is_module).count())
}
