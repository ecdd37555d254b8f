//! A source's brackets and directives: enough structure to find the statement around a token.

use std::ops::Range;

use judge_engine::lexer::{Syntax, Token, tokenize, tokenize_without_imports};

use crate::harden::mutate::code::Code;

/// The tokens that a schema repeats, once for each mutant that changes them.
pub enum Site {
    Statement(Range<usize>),
    Expression(Range<usize>),
}

pub struct Outline<'s> {
    /// Without directives.
    pub code: Code<'s>,
    /// For each bracket, the other one of its pair. For any other token, itself.
    partners: Vec<usize>,
    /// For each token, the bracket that is open before it.
    parents: Vec<Option<usize>>,
    /// The byte at which each directive starts.
    directives: Vec<usize>,
    /// The byte after the leading directives, outside any `#if`.
    pub code_start: usize,
}

impl<'s> Outline<'s> {
    /// `None` if the brackets do not pair up, as the branches of an `#if` may cause.
    pub fn new(source: &'s str, syntax: Syntax) -> Option<Self> {
        let (tokens, directives, code_start) = match syntax {
            Syntax::C => split_directives(source),
            _ => (tokenize_without_imports(source, syntax), Vec::new(), 0),
        };
        let mut partners = Vec::from_iter(0..tokens.len());
        let (mut parents, mut open) = (Vec::new(), Vec::new());
        for (index, token) in tokens.iter().enumerate() {
            parents.push(open.last().copied());
            match token.text {
                "(" | "[" | "{" => open.push(index),
                ")" | "]" | "}" => partners.swap(open.pop()?, index),
                _ => {}
            }
        }
        let code = Code::from_tokens(source, syntax, tokens);
        open.is_empty().then_some(Self { code, partners, parents, directives, code_start })
    }

    /// The tokens that these bytes are, unless they are in a directive.
    pub fn tokens_of(&self, bytes: &Range<usize>) -> Option<Range<usize>> {
        let tokens = &self.code.tokens;
        let first = tokens.binary_search_by_key(&bytes.start, |token| token.start).ok()?;
        Some(first..tokens.binary_search_by_key(&bytes.end, Token::end).ok()? + 1)
    }

    pub fn has_directive(&self, bytes: &Range<usize>) -> bool {
        self.directives.iter().any(|start| bytes.contains(start))
    }

    /// The index after a token, or after all that a bracket opens.
    pub fn after(&self, index: usize) -> usize {
        self.partners.get(index).map_or(index, |&partner| partner.max(index)) + 1
    }

    pub fn inside(&self, open: usize) -> Range<usize> {
        open + 1..self.partners[open]
    }

    /// These tokens, with only the opening bracket standing for each pair and what it holds.
    pub fn top_level(&self, tokens: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(tokens.start), |&index| Some(self.after(index)))
            .take_while(move |&index| index < tokens.end)
    }

    /// The first of these texts outside brackets.
    pub fn find(&self, tokens: Range<usize>, texts: &[&str]) -> Option<usize> {
        self.top_level(tokens).find(|&index| texts.contains(&self.code.text(index)))
    }

    /// The part that holds the token `at`, between commas or semicolons outside brackets and
    /// type arguments.
    pub fn item_around(&self, tokens: Range<usize>, at: usize) -> Range<usize> {
        let (mut start, mut angles) = (tokens.start, 0usize);
        for index in self.top_level(tokens.clone()) {
            match self.code.text(index) {
                "<" if self.code.is_angle(index) => angles += 1,
                text if self.code.is_angle(index) => angles = angles.saturating_sub(text.len()),
                "," | ";" if angles == 0 && index > at => return start..index,
                "," | ";" if angles == 0 => start = index + 1,
                _ => {}
            }
        }
        start..tokens.end
    }

    /// The opening braces around a token, from the inside out.
    pub fn braces_around(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parents[index], |&open| self.parents[open])
            .filter(|&open| self.code.text(open) == "{")
    }

    /// What stands before a brace in its statement, such as a function's signature.
    pub fn head(&self, brace: usize) -> Range<usize> {
        let mut start = brace;
        while !["", ";", "{", "}", "(", "["].contains(&self.code.before(start)) {
            start = self.partners[start - 1];
        }
        start..brace
    }
}

/// The tokens outside directives, where each directive starts, and [`Outline::code_start`].
fn split_directives(source: &str) -> (Vec<Token<'_>>, Vec<usize>, usize) {
    let all = Code::from_tokens(source, Syntax::C, tokenize(source, Syntax::C).collect());
    let (mut tokens, mut directives, mut code_start) = (Vec::new(), Vec::new(), 0);
    let (mut is_in_directive, mut open_conditions) = (false, 0usize);
    for (index, token) in all.tokens.iter().enumerate() {
        if index == 0 || (all.gap(index).contains('\n') && all.before(index) != "\\") {
            if tokens.is_empty() && open_conditions == 0 {
                code_start = token.start;
            }
            is_in_directive = token.text == "#";
            if is_in_directive {
                directives.push(token.start);
                match all.text(index + 1) {
                    "if" | "ifdef" | "ifndef" => open_conditions += 1,
                    "endif" => open_conditions = open_conditions.saturating_sub(1),
                    _ => {}
                }
            }
        }
        if !is_in_directive {
            tokens.push(*token);
        }
    }
    (tokens, directives, code_start)
}
