//! Mutation operators: typical small mistakes, applied to a source one at a time.

mod code;
mod edit;
mod schema;
mod statements;

use std::collections::HashSet;

use judge_core::text;
use judge_engine::kit::Rng;
use judge_engine::lexer::{Syntax, TokenKind};
use serde::Serialize;

use self::code::Code;
use self::edit::Edit;
pub use self::schema::{MUTANT_VARIABLE, Schema};

const MAX_LINE_WIDTH: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MutationKind {
    Width,
    Comparison,
    Constant,
    Statement,
    Operator,
}

#[derive(Clone)]
pub struct Mutation {
    pub kind: MutationKind,
    /// Sorted, and not overlapping.
    edits: Vec<Edit>,
}

/// Both texts are safe to print.
#[derive(Serialize)]
pub struct ChangedLine {
    pub line: usize,
    pub before: String,
    pub after: String,
}

impl Mutation {
    pub fn apply(&self, source: &str) -> String {
        let mut mutant = source.to_owned();
        for edit in self.edits.iter().rev() {
            mutant.replace_range(edit.bytes.clone(), &edit.text);
        }
        mutant
    }
}

pub fn changed_lines(source: &[u8], mutant: &[u8]) -> Vec<ChangedLine> {
    let display = |line: &[u8]| text::excerpt(line.trim_ascii(), 1, MAX_LINE_WIDTH);
    let [before, after] = [source, mutant].map(|text| text.split(|&byte| byte == b'\n'));
    (1..)
        .zip(before.zip(after))
        .filter(|(_, (before, after))| before != after)
        .map(|(line, (before, after))| ChangedLine {
            line,
            before: display(before),
            after: display(after),
        })
        .collect()
}

/// All mutations of a source. Kinds are interleaved and lines shuffled, so that any prefix is a fair
/// sample. The kinds that tests miss most often come up more often.
pub fn mutations(source: &str, syntax: Syntax) -> Vec<Mutation> {
    let code = Code::new(source, syntax);
    let singly = |edits: Vec<Edit>| edits.into_iter().map(|edit| vec![edit]).collect::<Vec<_>>();
    let each = |change: fn(&Code, usize) -> Vec<String>| {
        let edits = (0..code.tokens.len()).flat_map(|index| {
            let bytes = code.byte_range(index..index + 1);
            change(&code, index).into_iter().map(move |text| Edit::new(bytes.clone(), text))
        });
        singly(edits.collect())
    };
    let kinds = [
        (MutationKind::Width, 2, narrowed_types(&code)),
        (MutationKind::Comparison, 1, each(comparisons)),
        (MutationKind::Constant, 1, each(constants)),
        (MutationKind::Statement, 2, singly(statements::deletions(&code))),
        (MutationKind::Operator, 2, each(operators)),
    ];
    let (mut rng, mut known, mut ranked) = (Rng::new(0), HashSet::new(), Vec::new());
    for (kind, stride, mut all) in kinds {
        rng.shuffle(&mut all);
        // Narrowing a type everywhere is the likeliest mistake, so it goes first.
        all.sort_by_key(|edits| edits.len() == 1);
        all.retain(|edits| !edits.is_empty() && known.insert(edits.clone()));
        ranked.extend(
            (0..).step_by(stride).zip(all).map(|(rank, edits)| (rank, Mutation { kind, edits })),
        );
    }
    ranked.sort_by_key(|&(rank, _): &(usize, _)| rank);
    ranked.into_iter().map(|(_, mutation)| mutation).collect()
}

fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.into()).collect()
}

fn comparisons(code: &Code, index: usize) -> Vec<String> {
    let is_text =
        |index: usize| code.tokens.get(index).is_some_and(|token| token.kind == TokenKind::Literal);
    owned(match code.text(index) {
        _ if code.is_angle(index) || code.before(index) == "operator" => &[],
        "<" => &["<=", "!="],
        ">" => &[">=", "!="],
        "<=" => &["<", "=="],
        ">=" => &[">", "=="],
        "==" if is_text(index + 1) => &["!="],
        "!=" if is_text(index + 1) => &["=="],
        "==" => &["<=", ">=", "!="],
        "!=" => &["<", ">", "=="],
        _ => &[],
    })
}

fn constants(code: &Code, index: usize) -> Vec<String> {
    let token = code.tokens[index];
    let (digits, suffix) = token.text.split_at(
        token
            .text
            .find(|c: char| !c.is_ascii_digit() && !"_'".contains(c))
            .unwrap_or(token.text.len()),
    );
    let is_integer = token.kind == TokenKind::Number
        && (suffix.is_empty() || suffix.starts_with(['l', 'L', 'u', 'U', 'i']))
        && (digits == "0" || !digits.starts_with('0'))
        && code.before(index) != ".";
    let Some(value) = digits.replace(['_', '\''], "").parse::<u64>().ok().filter(|_| is_integer)
    else {
        return Vec::new();
    };
    let less = match value.checked_sub(1) {
        Some(less) => Some(format!("{less}{suffix}")),
        None if code.before(index) == "[" && code.syntax != Syntax::Python => None,
        None if code.before(index) == "-" => None,
        None => Some(format!("-1{suffix}")),
    };
    [format!("{}{suffix}", u128::from(value) + 1)].into_iter().chain(less).collect()
}

fn operators(code: &Code, index: usize) -> Vec<String> {
    let (is_binary, is_python) = (code.follows_value(index), code.syntax == Syntax::Python);
    let ends_type = [">", ">>", ",", ")"].contains(&code.text(index + 1));
    let is_arithmetic = is_binary && !ends_type && code.is_evenly_spaced(index);
    let is_call = code.text(index + 1) == "(";
    owned(match code.text(index) {
        _ if code.before(index) == "operator" => &[],
        "+" if is_binary => &["-"],
        "-" if is_binary => &["+"],
        "-" => &[""],
        "*" if is_arithmetic => &["+"],
        "/" | "//" if is_binary => &["*"],
        "%" if is_python => &["//"],
        "%" => &["/"],
        "&" if is_arithmetic => &["|"],
        "|" if is_arithmetic && (code.syntax != Syntax::Rust || !code.gap(index).is_empty()) => {
            &["&"]
        }
        "^" => &["|"],
        "&&" if is_arithmetic => &["||"],
        "||" if is_binary => &["&&"],
        "and" => &["or"],
        "or" => &["and"],
        "!" if !is_binary => &[""],
        "not" => &[""],
        "+=" => &["-=", "="],
        "-=" => &["+="],
        "*=" => &["+="],
        "|=" => &["="],
        "++" => &["--"],
        "--" => &["++"],
        "..=" => &[".."],
        ".." if is_binary && code.text(index + 1) != "]" => &["..="],
        "min" if is_call => &["max"],
        "max" if is_call => &["min"],
        "min_element" => &["max_element"],
        "max_element" => &["min_element"],
        "lower_bound" => &["upper_bound"],
        "upper_bound" => &["lower_bound"],
        "bisect_left" => &["bisect_right"],
        "bisect_right" => &["bisect_left"],
        "true" => &["false"],
        "false" => &["true"],
        "True" => &["False"],
        "False" => &["True"],
        "break" => &["continue"],
        "continue" => &["break"],
        _ => &[],
    })
}

/// Narrows each wide type by itself, and all integer or all float types at once, since a strictly
/// typed language may not compile otherwise.
fn narrowed_types(code: &Code) -> Vec<Vec<Edit>> {
    let (mut integers, mut floats, mut alone) = (Vec::new(), Vec::new(), Vec::new());
    for (index, token) in code.tokens.iter().enumerate() {
        let mut tokens = index..index + 1;
        let after = code.text(index + 1);
        let narrow: String = match (code.syntax, token.text) {
            (Syntax::Python, _) => continue,
            (Syntax::C, "long") if code.before(index) == "long" || after == "double" => continue,
            (Syntax::C, "long") => {
                tokens.end += usize::from(after == "long");
                tokens.end += usize::from(code.text(tokens.end) == "int");
                "int".into()
            }
            (Syntax::C, "int64_t" | "uint64_t") | (Syntax::Rust, "i64" | "u64" | "f64") => {
                token.text.replace("64", "32")
            }
            (Syntax::Rust, "i128" | "u128") => token.text.replace("128", "64"),
            (Syntax::C, "__int128") => "long long".into(),
            (Syntax::C, "ll" | "LL")
                if code.is_word(index + 1) && code.before(index) != "define" =>
            {
                alone.push(vec![Edit::new(code.byte_range(tokens), "int")]);
                continue;
            }
            (Syntax::C, "double") if code.before(index) == "long" => continue,
            (Syntax::C | Syntax::Java, "double") => "float".into(),
            (Syntax::Java, "long") => "int".into(),
            (Syntax::Java, "Long") => "Integer".into(),
            (Syntax::Java, "nextLong" | "parseLong") => token.text.replace("Long", "Int"),
            (Syntax::C, text) if token.kind == TokenKind::Literal => {
                text.replace("%lld", "%d").replace("%llu", "%u").replace("%ld", "%d")
            }
            (Syntax::Rust, text) if token.kind == TokenKind::Number => {
                text.replace("i64", "i32").replace("u64", "u32")
            }
            (_, text) if token.kind == TokenKind::Number => {
                text.trim_end_matches(['l', 'L']).into()
            }
            _ => continue,
        };
        let edit = Edit::new(code.byte_range(tokens), narrow);
        if edit.text == token.text || code.source[edit.bytes.clone()].contains('\n') {
            continue;
        }
        if token.kind != TokenKind::Literal && !token.text.ends_with("Long") {
            alone.push(vec![edit.clone()]);
        }
        if edit.text.starts_with('f') { floats.push(edit) } else { integers.push(edit) }
    }
    [integers, floats].into_iter().chain(alone).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The changed lines of each mutant of that kind, sorted.
    fn mutated_lines(syntax: Syntax, kind: MutationKind, source: &str) -> Vec<String> {
        let lines = |mutation: &Mutation| {
            let changed =
                changed_lines(source.as_bytes(), mutation.apply(source).as_bytes()).into_iter();
            changed.map(|line| line.after).collect::<Vec<_>>().join(" / ")
        };
        let all = mutations(source, syntax);
        let mut mutated_lines: Vec<_> =
            all.iter().filter(|mutation| mutation.kind == kind).map(lines).collect();
        mutated_lines.sort();
        mutated_lines
    }

    #[test]
    fn comments_strings_and_types_are_left_alone() {
        let sources = [
            (
                Syntax::C,
                "#include <a>\n// 1 < 2\nmap<int, vector<T*>> m; T& r = R\"x(1\"+2)x\"; /* + */ char c = '<';",
            ),
            (
                Syntax::Java,
                "import a.*;\nList<List<int[]>> a = new ArrayList<>(); String s = \"\\\" < 1\";",
            ),
            (Syntax::Python, "from a import *\n'''1 < '2'\n3''' # 4 + 5\nx = \"6\"\n"),
            (
                Syntax::Rust,
                "use a::*;\n#[cfg(a = 1)]\nfn f<'a, T: A>(a: &'a Vec<T>) -> B { m!(r#\"\"1\"#, a.0, |x| '+') }",
            ),
        ];
        for (syntax, source) in sources {
            let all: Vec<_> = mutations(source, syntax).iter().map(|m| m.apply(source)).collect();
            assert!(all.is_empty(), "{all:#?}");
        }
    }

    #[test]
    fn comparisons_and_constants_move_by_one() {
        let mutated_in_c = |kind, source| mutated_lines(Syntax::C, kind, source);
        assert_eq!(
            mutated_in_c(MutationKind::Comparison, "i<n && j>=k"),
            ["i!=n && j>=k", "i<=n && j>=k", "i<n && j==k", "i<n && j>k"]
        );
        assert_eq!(
            mutated_in_c(MutationKind::Constant, "#define N 1'000LL"),
            ["#define N 1001LL", "#define N 999LL"]
        );
        assert_eq!(
            mutated_in_c(MutationKind::Constant, "a[0] * 1e-9 * 0x10 * 2.5"),
            ["a[1] * 1e-9 * 0x10 * 2.5"]
        );
        assert_eq!(mutated_lines(Syntax::Rust, MutationKind::Operator, "0..n"), ["0..=n"]);
    }

    #[test]
    fn types_narrow_alone_and_together() {
        assert_eq!(
            mutated_lines(Syntax::C, MutationKind::Width, "long long int s;\nprintf(\"%lld\", s);"),
            ["int s;", "int s; / printf(\"%d\", s);"]
        );
        assert_eq!(
            mutated_lines(Syntax::Java, MutationKind::Width, "long s;\ns = in.nextLong();"),
            ["int s;", "int s; / s = in.nextInt();"]
        );
        assert_eq!(
            mutated_lines(Syntax::Rust, MutationKind::Width, "let s: i64;"),
            ["let s: i32;"]
        );
    }

    #[test]
    fn statements_are_dropped_but_declarations_stay() {
        let c = "int g;\nint f() {\nstd::vector<int> v;\nfor (a; b; c) s += 1;\nif (a) return 1;\nsort(v); int z;\nreturn s;\n}";
        assert_eq!(
            mutated_lines(Syntax::C, MutationKind::Statement, c),
            ["for (a; b; c) {}", "if (a) {}", "int z;"]
        );
        let python = "a = [1,\n 2]\nfor x in a:\n    a.sort()\nb = 1\nb = 2\n";
        assert_eq!(
            mutated_lines(Syntax::Python, MutationKind::Statement, python),
            ["pass", "pass"]
        );
        let rust = "fn f() {\nlet (a, b) = c;\nlet v = [0; 3];\nv.sort(); // x\n}";
        assert_eq!(mutated_lines(Syntax::Rust, MutationKind::Statement, rust), ["// x"]);
    }

    proptest! {
        #![proptest_config(crate::stress::deterministic_proptest_config())]

        #[test]
        fn any_text_can_be_mutated(source in r#"([-+<>=(){};'"\\#/*.é01erR \n]|long |if|else){0,40}"#) {
            for syntax in [Syntax::C, Syntax::Java, Syntax::Python, Syntax::Rust] {
                for mutation in mutations(&source, syntax) {
                    let mutant = mutation.apply(&source);
                    prop_assert_ne!(&mutant, &source);
                    prop_assert_eq!(mutant.matches('\n').count(), source.matches('\n').count());
                }
            }
        }
    }
}
