//! The small slips that a programmer makes, applied to a source one at a time.

mod code;
mod lexer;
mod statements;

use std::collections::HashSet;
use std::ops::Range;

use serde::Serialize;

use super::kit::Rng;
use crate::text;
use code::Code;
use lexer::Class;
pub use lexer::Syntax;

const SHOWN_WIDTH: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Width,
    Comparison,
    Constant,
    Statement,
    Operator,
}

/// It stays within one line.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Edit {
    bytes: Range<usize>,
    text: String,
}

#[derive(Clone)]
pub struct Mutation {
    pub kind: Kind,
    /// In order, and apart.
    edits: Vec<Edit>,
}

/// Both texts are safe to print.
#[derive(Serialize)]
pub struct ChangedLine {
    pub line: usize,
    pub before: String,
    pub after: String,
}

impl Edit {
    fn new(bytes: Range<usize>, text: impl Into<String>) -> Self {
        Self { bytes, text: text.into() }
    }
}

impl Mutation {
    pub fn apply(&self, source: &str) -> String {
        let mut mutant = source.to_owned();
        for edit in self.edits.iter().rev() {
            mutant.replace_range(edit.bytes.clone(), &edit.text);
        }
        mutant
    }

    pub fn changed_lines(&self, source: &str) -> Vec<ChangedLine> {
        let shown = |line: &str| text::excerpt(line.trim().as_bytes(), 1, SHOWN_WIDTH);
        let mutant = self.apply(source);
        let pairs = (1..).zip(source.lines().zip(mutant.lines()));
        pairs
            .filter(|(_, (before, after))| before != after)
            .map(|(line, (before, after))| ChangedLine {
                line,
                before: shown(before),
                after: shown(after),
            })
            .collect()
    }
}

/// Kinds take turns, and lines come in no order, so that any first part is a fair sample. The kinds
/// that tests miss most often get more turns.
pub fn mutations(source: &str, syntax: Syntax) -> Vec<Mutation> {
    let code = Code::new(source, syntax);
    let singly = |edits: Vec<Edit>| edits.into_iter().map(|edit| vec![edit]).collect::<Vec<_>>();
    let each = |change: fn(&Code, usize) -> Vec<String>| {
        let edits = (0..code.tokens.len()).flat_map(|index| {
            let bytes = code.bytes(index..index + 1);
            change(&code, index).into_iter().map(move |text| Edit::new(bytes.clone(), text))
        });
        singly(edits.collect())
    };
    let kinds = [
        (Kind::Width, 2, narrowed(&code)),
        (Kind::Comparison, 1, each(comparisons)),
        (Kind::Constant, 1, each(constants)),
        (Kind::Statement, 2, singly(statements::dropped(&code))),
        (Kind::Operator, 2, each(operators)),
    ];
    let (mut rng, mut known, mut ranked) = (Rng::new(0), HashSet::new(), Vec::new());
    for (kind, stride, mut all) in kinds {
        rng.shuffle(&mut all);
        // Narrowing a type everywhere is the likeliest slip of all.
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
        |index: usize| code.tokens.get(index).is_some_and(|token| token.class == Class::Text);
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
    let is_integer = token.class == Class::Number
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

/// Each wide type by itself, and all of a family at once, as typed languages need.
fn narrowed(code: &Code) -> Vec<Vec<Edit>> {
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
                alone.push(vec![Edit::new(code.bytes(tokens), "int")]);
                continue;
            }
            (Syntax::C, "double") if code.before(index) == "long" => continue,
            (Syntax::C | Syntax::Java, "double") => "float".into(),
            (Syntax::Java, "long") => "int".into(),
            (Syntax::Java, "Long") => "Integer".into(),
            (Syntax::Java, "nextLong" | "parseLong") => token.text.replace("Long", "Int"),
            (Syntax::C, text) if token.class == Class::Text => {
                text.replace("%lld", "%d").replace("%llu", "%u").replace("%ld", "%d")
            }
            (Syntax::Rust, text) if token.class == Class::Number => {
                text.replace("i64", "i32").replace("u64", "u32")
            }
            (_, text) if token.class == Class::Number => text.trim_end_matches(['l', 'L']).into(),
            _ => continue,
        };
        let edit = Edit::new(code.bytes(tokens), narrow);
        if edit.text == token.text || code.source[edit.bytes.clone()].contains('\n') {
            continue;
        }
        if token.class != Class::Text && !token.text.ends_with("Long") {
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
    fn made(syntax: Syntax, kind: Kind, source: &str) -> Vec<String> {
        let lines = |mutation: &Mutation| {
            let changed = mutation.changed_lines(source).into_iter();
            changed.map(|line| line.after).collect::<Vec<_>>().join(" / ")
        };
        let all = mutations(source, syntax);
        let mut made: Vec<_> =
            all.iter().filter(|mutation| mutation.kind == kind).map(lines).collect();
        made.sort();
        made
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
        let made_in_c = |kind, source| made(Syntax::C, kind, source);
        assert_eq!(
            made_in_c(Kind::Comparison, "i<n && j>=k"),
            ["i!=n && j>=k", "i<=n && j>=k", "i<n && j==k", "i<n && j>k"]
        );
        assert_eq!(
            made_in_c(Kind::Constant, "#define N 1'000LL"),
            ["#define N 1001LL", "#define N 999LL"]
        );
        assert_eq!(
            made_in_c(Kind::Constant, "a[0] * 1e-9 * 0x10 * 2.5"),
            ["a[1] * 1e-9 * 0x10 * 2.5"]
        );
        assert_eq!(made(Syntax::Rust, Kind::Operator, "0..n"), ["0..=n"]);
    }

    #[test]
    fn types_narrow_alone_and_together() {
        assert_eq!(
            made(Syntax::C, Kind::Width, "long long int s;\nprintf(\"%lld\", s);"),
            ["int s;", "int s; / printf(\"%d\", s);"]
        );
        assert_eq!(
            made(Syntax::Java, Kind::Width, "long s;\ns = in.nextLong();"),
            ["int s;", "int s; / s = in.nextInt();"]
        );
        assert_eq!(made(Syntax::Rust, Kind::Width, "let s: i64;"), ["let s: i32;"]);
    }

    #[test]
    fn statements_are_dropped_but_declarations_stay() {
        let c = "int g;\nint f() {\nstd::vector<int> v;\nfor (a; b; c) s += 1;\nif (a) return 1;\nsort(v); int z;\nreturn s;\n}";
        assert_eq!(
            made(Syntax::C, Kind::Statement, c),
            ["for (a; b; c) {}", "if (a) {}", "int z;"]
        );
        let python = "a = [1,\n 2]\nfor x in a:\n    a.sort()\nb = 1\nb = 2\n";
        assert_eq!(made(Syntax::Python, Kind::Statement, python), ["pass", "pass"]);
        let rust = "fn f() {\nlet (a, b) = c;\nlet v = [0; 3];\nv.sort(); // x\n}";
        assert_eq!(made(Syntax::Rust, Kind::Statement, rust), ["// x"]);
    }

    proptest! {
        #![proptest_config(crate::hunt::same_cases_each_time())]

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
