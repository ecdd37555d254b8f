//! A mutant schema: one program that holds many mutants, and is told which to be when it starts.
//!
//! The statement or expression around an edit is written once for each mutant, in a branch of its
//! own. So an operator keeps its precedence, and nothing here needs to know a type. The parsers
//! are rough: what they get wrong, the compiler rejects, and [`Schema::remove_rejected`] takes out.

mod cpp;
mod outline;
mod rust;

use std::cmp::Reverse;
use std::ops::{Range, RangeInclusive};

use judge_engine::lexer::Syntax;

use self::outline::{Outline, Site};
use super::edit::Edit;
use super::{Mutation, MutationKind};

/// The environment variable with the mutant's number. With any other number it is the original.
pub const MUTANT_VARIABLE: &str = "JUDGE_MUTANT";
const MAX_SITE_BYTES: usize = 2000;

/// It names no header's function and no `int`, which a source may have defined as a macro.
/// `volatile` keeps the optimiser from copying whole loops for each value.
const CPP_PRELUDE: &str = r#"extern "C" char *judge_getenv(const char *) __asm__("getenv");
extern "C" signed judge_atoi(const char *) __asm__("atoi");
static volatile signed judge_mutant = judge_atoi(judge_getenv("JUDGE_MUTANT"));
"#;
const RUST_EPILOGUE: &str = r#"
#[inline(never)]
fn judge_mutant() -> usize {
    static NUMBER: ::std::sync::OnceLock<usize> = ::std::sync::OnceLock::new();
    *NUMBER.get_or_init(|| ::std::env::var("JUDGE_MUTANT").unwrap().parse().unwrap())
}
"#;

struct Branch<'s> {
    number: usize,
    edit: &'s Edit,
    is_deletion: bool,
    /// The bytes that it repeats.
    site: Range<usize>,
    is_statement: bool,
    /// The expression that gives the number of the running mutant.
    selector: String,
}

pub struct Schema<'s> {
    source: &'s str,
    syntax: Syntax,
    code_start: usize,
    /// By site, an outer one before those in it.
    branches: Vec<Branch<'s>>,
}

#[derive(Default)]
pub struct SchemaText {
    pub text: String,
    line_breaks: usize,
    /// The lines of each branch and of each whole site, with the numbers of their mutants.
    spans: Vec<(RangeInclusive<usize>, Vec<usize>)>,
}

impl SchemaText {
    fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.line_breaks += text.matches('\n').count();
    }

    fn line(&self) -> usize {
        self.line_breaks + 1
    }
}

impl Mutation {
    /// A type cannot change while a program runs.
    pub fn may_be_in_schema(&self) -> bool {
        self.kind != MutationKind::Width
    }
}

impl<'s> Schema<'s> {
    /// Holds those of the numbered mutations of a C++ or Rust source that it can.
    pub fn new(
        source: &'s str,
        syntax: Syntax,
        mutations: &'s [(usize, Mutation)],
    ) -> Option<Self> {
        let outline = Outline::new(source, syntax)?;
        let branch = |(number, mutation): &'s (usize, Mutation)| {
            let edit = mutation.edits.first().filter(|_| mutation.may_be_in_schema())?;
            let tokens = outline.tokens_of(&edit.bytes)?;
            let (selector, site) = match syntax {
                Syntax::Rust => (
                    rust::path_to_file(&outline, tokens.start) + "judge_mutant()",
                    rust::site(&outline, tokens)?,
                ),
                _ => ("judge_mutant".into(), cpp::site(&outline, tokens)?),
            };
            let is_statement = matches!(site, Site::Statement(_));
            let (Site::Statement(tokens) | Site::Expression(tokens)) = site;
            let site = outline.code.byte_range(tokens);
            let is_deletion = mutation.kind == MutationKind::Statement;
            let fits = site.len() <= MAX_SITE_BYTES
                && edit.bytes.end <= site.end
                && (!is_deletion || site == edit.bytes)
                && !outline.has_directive(&site);
            fits.then_some(Branch {
                number: *number,
                edit,
                is_deletion,
                site,
                is_statement,
                selector,
            })
        };
        let mut branches = Vec::from_iter(mutations.iter().filter_map(branch));
        branches.sort_by_key(|branch| (branch.site.start, Reverse(branch.site.end)));
        Some(Self { source, syntax, code_start: outline.code_start, branches })
    }

    pub fn numbers(&self) -> impl ExactSizeIterator<Item = usize> {
        self.branches.iter().map(|branch| branch.number)
    }

    pub fn text(&self) -> SchemaText {
        let mut out = SchemaText::default();
        let (prelude, epilogue) =
            if self.syntax == Syntax::Rust { ("", RUST_EPILOGUE) } else { (CPP_PRELUDE, "") };
        // After the includes, so that their precompiled header still applies.
        out.push(&self.source[..self.code_start]);
        out.push(prelude);
        self.write(&mut out, self.code_start..self.source.len(), &self.branches);
        out.push(epilogue);
        out
    }

    /// Takes out the mutants on the lines that the compiler rejected. Returns whether any is gone.
    pub fn remove_rejected(&mut self, text: &SchemaText, lines: &[usize]) -> bool {
        let blamed = lines.iter().filter_map(|line| {
            // An inner span ends first, so it comes first.
            text.spans.iter().find(|(lines, _)| lines.contains(line))
        });
        let blamed = Vec::from_iter(blamed.flat_map(|(_, numbers)| numbers));
        // These can cause an error elsewhere: an unset variable, or a constant that no longer is one.
        let suspects: [&dyn Fn(&Branch) -> bool; 3] =
            [&|it| blamed.contains(&&it.number), &|it| it.is_deletion, &|it| !it.is_statement];
        let suspect = suspects.into_iter().find(|suspect| self.branches.iter().any(suspect));
        suspect.map(|suspect| self.branches.retain(|branch| !suspect(branch))).is_some()
    }

    /// Writes these bytes of the source, with the branches that start in them.
    fn write(&self, out: &mut SchemaText, mut bytes: Range<usize>, mut branches: &[Branch]) {
        while let Some(Branch { site, .. }) = branches.first() {
            let (within, rest) =
                branches.split_at(branches.partition_point(|it| it.site.start < site.end));
            if site.end <= bytes.end {
                out.push(&self.source[bytes.start..site.start]);
                let (own, inner) = within.split_at(within.partition_point(|it| it.site == *site));
                self.write_site(out, own, inner);
                bytes.start = site.end;
            }
            branches = rest;
        }
        out.push(&self.source[bytes]);
    }

    /// Each branch has lines of its own, so that an error's line names its mutant.
    fn write_site(&self, out: &mut SchemaText, own: &[Branch], inner: &[Branch]) {
        let Branch { site, is_statement, selector, .. } = &own[0];
        let numbers = Vec::from_iter(own.iter().map(|branch| branch.number));
        let joined =
            |separator: &str| Vec::from_iter(numbers.iter().map(usize::to_string)).join(separator);
        let first_line = out.line();
        // The original comes first: of two branches with different types, the later is blamed.
        let is_rust = self.syntax == Syntax::Rust;
        let is_original = match is_rust {
            true => format!("!matches!({selector}, {})", joined(" | ")),
            false => format!("{selector} != {}", joined(&format!(" && {selector} != "))),
        };
        let (opening, after_original, closing) = match (is_rust, is_statement) {
            (true, true) => (format!("match {selector} {{ _ if {is_original} => {{"), "}", "}"),
            (true, false) => (format!("(match {selector} {{ _ if {is_original} => {{"), "}", "})"),
            (false, true) => (format!("{{ if ({is_original}) {{"), "}", "}"),
            (false, false) => (format!("({is_original} ? ("), ")", ")"),
        };
        out.push(&opening);
        self.write(out, site.clone(), inner);
        out.push(after_original);
        for (index, Branch { number, edit, .. }) in own.iter().enumerate() {
            let (before, after) = (site.start..edit.bytes.start, edit.bytes.end..site.end);
            let code = [&self.source[before], &edit.text, &self.source[after]].concat();
            out.push("\n");
            let start = out.line();
            out.push(&match (is_rust, is_statement, index + 1 == own.len()) {
                (true, _, false) => format!("{number} => {{ {code} }}"),
                (true, _, true) => format!("_ => {{ {code} }}"),
                (false, true, false) => format!("else if ({selector} == {number}) {{ {code} }}"),
                (false, true, true) => format!("else {{ {code} }}"),
                (false, false, false) => format!(": {selector} == {number} ? ({code})"),
                (false, false, true) => format!(": ({code})"),
            });
            out.spans.push((start..=out.line(), vec![*number]));
        }
        out.push("\n");
        out.push(closing);
        out.spans.push((first_line..=out.line(), numbers));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::harden::mutate::mutations;

    fn numbered(source: &str, syntax: Syntax) -> Vec<(usize, Mutation)> {
        (0..).zip(mutations(source, syntax)).collect()
    }

    /// The texts that are repeated, each once.
    fn sites(syntax: Syntax, source: &str) -> Vec<&str> {
        let all = numbered(source, syntax);
        let schema = Schema::new(source, syntax, &all).unwrap();
        let mut sites = Vec::from_iter(schema.branches.iter().map(|it| &source[it.site.clone()]));
        sites.dedup();
        sites
    }

    #[test]
    fn cpp_repeats_statements_conditions_and_values() {
        let source = "int main() {
            vector<pair<int, int>> v(n + 1, {2, 3}); int a = 4, b[] = {5};
            for (int i = 6; i < n; i++) if (a) s += 7; else return 8;
            rep(j, 9, n) { auto f = [&] { g(10); }; }
            switch (a) { case 11: b = 12; }
        }";
        let expected = "n + 1|2|3|4|5|6|i < n|i++|s += 7;|return 8;|9|g(10);|b = 12;".split('|');
        assert_eq!(sites(Syntax::C, source), Vec::from_iter(expected));
    }

    #[test]
    fn rust_repeats_statements_conditions_and_values() {
        let source = "fn main() {
            let f = |x| x + 1; let Some(p) = g(2) else { h() };
            'a: for i in 3..n { if let P(4) = q[5] { s += 6; } else if a < b {} }
            match s { 7 if c > d => e(8), _ => P { x: 9 } }
        }";
        let found = sites(Syntax::Rust, source);
        assert!(found[2].starts_with("'a: for") && found[2].ends_with("{} }"), "{found:?}");
        let expected = "x + 1|g(2)|3..n|q[5]|s += 6;|a < b|c > d|e(8)|P { x: 9 }".split('|');
        assert_eq!([&found[..2], &found[3..]].concat(), Vec::from_iter(expected));
    }

    #[test]
    fn what_is_fixed_at_compile_time_stays_out() {
        let cpp = "#define N \\\n 1\nint g = 2; struct A { int x = 3; };
            constexpr int f() { return 4; }
            int main() { const int n = 5; int a[6]; bitset<7> b; long long c; x = y\n#if A\n+ z\n#endif\n; }";
        assert_eq!(sites(Syntax::C, cpp), [""; 0]);
        let rust = "const N: i64 = 1; const fn f() -> u8 { 2 } enum E { A = 3 }
            fn main() { const M: u8 = 4; let a: [u8; 5] = b; input! { c: [u8; 6] } }";
        assert_eq!(sites(Syntax::Rust, rust), [""; 0]);
    }

    #[test]
    fn the_leading_directives_stay_first() {
        let leading = "// a\n#include <a>\n#ifdef A\n#define B\n#endif\n";
        let source = format!("{leading}#ifdef C\nint c;\n#endif\nint main() {{ f(1); }}");
        let all = numbered(&source, Syntax::C);
        let text = Schema::new(&source, Syntax::C, &all).unwrap().text().text;
        assert!(text.starts_with(&format!("{leading}{CPP_PRELUDE}#ifdef C")), "{text}");
    }

    #[test]
    fn an_error_takes_out_the_mutant_on_its_line_or_else_the_suspects() {
        let source = "int main() {\nf(5);\nint a = 7;\n}";
        let all = numbered(source, Syntax::C);
        let mut schema = Schema::new(source, Syntax::C, &all).unwrap();
        let mut left_after_error_at = |code: &str| {
            let text = schema.text();
            let line = text.text.lines().position(|line| line.contains(code)).unwrap() + 1;
            let is_smaller = schema.remove_rejected(&text, &[line]);
            let mut edits = Vec::from_iter(schema.branches.iter().map(|it| it.edit.text.as_str()));
            edits.sort();
            is_smaller.then(|| edits.join(","))
        };
        assert_eq!(left_after_error_at("f(4)").unwrap(), ",6,6,8");
        assert_eq!(left_after_error_at("main").unwrap(), "6,6,8");
        assert_eq!(left_after_error_at("main").unwrap(), "6");
        assert_eq!(left_after_error_at("main"), None);
    }

    proptest! {
        #![proptest_config(proptest::test_runner::Config {
            cases: 2000,
            ..crate::stress::deterministic_proptest_config()
        })]

        #[test]
        fn any_text_has_a_schema_or_none(
            body in r"(([-+<>=;:,|!?1é\n]|a |'a|=>|\.\.|let |if |else |case |for |\{\}|\(1\)|\{1;\}|\{a<1\}|\n#)){0,16}",
        ) {
            let source = format!("f() {{{body}\n}}");
            for syntax in [Syntax::C, Syntax::Rust] {
                let all = numbered(&source, syntax);
                if let Some(schema) = Schema::new(&source, syntax, &all) {
                    prop_assert!(schema.text().text.len() > source.len());
                }
            }
        }
    }
}
