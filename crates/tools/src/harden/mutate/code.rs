//! A source's tokens, with the context checks that keep most mutants compiling.

use std::collections::HashSet;
use std::ops::Range;

use judge_engine::lexer::{Syntax, Token, TokenKind, tokenize_without_imports};

/// Words after which a sign or a star cannot be a binary operator.
const NOT_VALUES: [&str; 26] = [
    "return", "case", "else", "in", "if", "while", "and", "or", "not", "yield", "match", "mut",
    "const", "auto", "void", "int", "long", "short", "char", "double", "float", "bool", "unsigned",
    "operator", "move", "lambda",
];
/// No list of type arguments has more tokens.
const MAX_TYPE_TOKENS: usize = 100;

pub struct Code<'s> {
    pub source: &'s str,
    pub syntax: Syntax,
    pub tokens: Vec<Token<'s>>,
    /// The tokens that open or close type arguments.
    angles: HashSet<usize>,
}

impl<'s> Code<'s> {
    pub fn new(source: &'s str, syntax: Syntax) -> Self {
        Self::from_tokens(source, syntax, tokenize_without_imports(source, syntax))
    }

    pub fn from_tokens(source: &'s str, syntax: Syntax, tokens: Vec<Token<'s>>) -> Self {
        let mut code = Self { source, syntax, tokens, angles: HashSet::new() };
        if syntax != Syntax::Python {
            let pairs =
                (0..code.tokens.len()).filter_map(|open| Some([open, code.closing_angle(open)?]));
            code.angles = pairs.flatten().collect();
        }
        code
    }

    /// The token's text, or "" if `index` is out of range.
    pub fn text(&self, index: usize) -> &'s str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    pub fn before(&self, index: usize) -> &'s str {
        self.text(index.wrapping_sub(1))
    }

    pub fn is_word(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.kind == TokenKind::Word)
    }

    pub fn is_angle(&self, index: usize) -> bool {
        self.angles.contains(&index)
    }

    /// The bytes from the first of these tokens to the last.
    pub fn byte_range(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].start..self.tokens[tokens.end - 1].end()
    }

    /// What stands between a token and the one before it.
    pub fn gap(&self, index: usize) -> &'s str {
        let start = self.tokens.get(index.wrapping_sub(1)).map_or(0, Token::end);
        &self.source[start..self.tokens.get(index).map_or(self.source.len(), |token| token.start)]
    }

    pub fn follows_value(&self, index: usize) -> bool {
        self.tokens.get(index.wrapping_sub(1)).is_some_and(|token| match token.kind {
            TokenKind::Word => !NOT_VALUES.contains(&token.text),
            TokenKind::Symbol => [")", "]", "++", "--"].contains(&token.text),
            TokenKind::Number | TokenKind::Literal => true,
        })
    }

    /// Whether there is space on both sides or on neither, unlike around the `*` of `Node* next`.
    pub fn is_evenly_spaced(&self, index: usize) -> bool {
        self.gap(index).is_empty() == self.gap(index + 1).is_empty()
    }

    fn closing_angle(&self, open: usize) -> Option<usize> {
        if self.text(open) != "<" {
            return None;
        }
        let (mut angles, mut brackets) = (1, 0usize);
        for (index, token) in self.tokens.iter().enumerate().skip(open + 1).take(MAX_TYPE_TOKENS) {
            match token.text {
                "<" => angles += 1,
                ">" | ">>" | ">>>" => angles -= token.text.len() as i32,
                "(" | "[" => brackets += 1,
                ")" | "]" => brackets = brackets.checked_sub(1)?,
                ";" if brackets > 0 => {}
                "::" | "," | "*" | "&" | "." | "?" | "..." => {}
                ":" | "+" | "=" if self.syntax == Syntax::Rust && self.gap(open).is_empty() => {}
                _ if token.kind == TokenKind::Symbol => return None,
                _ => {}
            }
            if angles <= 0 {
                return Some(index);
            }
        }
        None
    }
}
