//! A readable rendering of a LaTeX statement. It knows the commands that statements use; of any
//! other, it keeps the arguments. The result still has to be cleaned.

use super::markup::{escape, math};

const DEEPEST: usize = 40;
/// Longer ones come before those that they start with.
const FORMULAS: [(&str, &str, bool); 4] =
    [("$$", "$$", true), ("$", "$", false), ("\\[", "\\]", true), ("\\(", "\\)", false)];
const LIGATURES: [(&str, &str); 7] = [
    ("---", "—"),
    ("--", "–"),
    ("``", "“"),
    ("''", "”"),
    ("<<", "«"),
    (">>", "»"),
    ("~", "\u{a0}"),
];

pub fn to_html(source: &str) -> String {
    let body = source.split_once("\\begin{document}").map_or(source, |(_, body)| body);
    format!("<p>{}", Reader { rest: &body.replace('\r', ""), depth: 0, in_table: false }.convert())
}

struct Reader<'a> {
    rest: &'a str,
    depth: usize,
    in_table: bool,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: &str) -> &'a str {
        let (before, after) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = after;
        before
    }

    /// The text of the next `{...}`, after any `[...]`.
    fn argument(&mut self) -> &'a str {
        if self.eat("[") {
            self.until("]");
        }
        let Some(inner) = self.rest.trim_start().strip_prefix('{') else { return "" };
        let (mut open, mut is_escaped) = (1, false);
        let end = inner.find(|c| {
            open += i32::from(c == '{' && !is_escaped) - i32::from(c == '}' && !is_escaped);
            is_escaped = c == '\\' && !is_escaped;
            open == 0
        });
        self.rest = end.map_or("", |end| &inner[end + 1..]);
        &inner[..end.unwrap_or(inner.len())]
    }

    fn wrap(&mut self, tag: &str) -> String {
        let rest = self.argument();
        let inner = match self.depth {
            DEEPEST => escape(rest),
            depth => Reader { rest, depth: depth + 1, in_table: false }.convert(),
        };
        format!("<{tag}>{inner}</{tag}>")
    }

    fn convert(mut self) -> String {
        let mut html = String::new();
        while let Some(next) = self.rest.chars().next() {
            if let Some((_, end, is_display)) =
                FORMULAS.into_iter().find(|(start, ..)| self.eat(start))
            {
                html += &math(self.until(end), is_display);
                continue;
            }
            if let Some((_, ligature)) = LIGATURES.into_iter().find(|(typed, _)| self.eat(typed)) {
                html += ligature;
                continue;
            }
            self.rest = &self.rest[next.len_utf8()..];
            match next {
                '\\' => html += &self.command(),
                '%' => _ = self.until("\n"),
                '{' | '}' => {}
                '&' if self.in_table => html += "<td>",
                '\n' if self.rest.trim_start_matches([' ', '\t']).starts_with('\n') => {
                    html += "<p>"
                }
                other => html += &escape(other.encode_utf8(&mut [0; 4])),
            }
        }
        html
    }

    fn command(&mut self) -> String {
        let letters = self.rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(self.rest.len());
        let (name, rest) =
            self.rest.split_at(letters.max(self.rest.chars().next().map_or(0, char::len_utf8)));
        self.rest = rest;
        self.eat("*");
        let heading = |text: &str| format!("<h2>{text}</h2><p>");
        match name {
            "begin" | "end" => {
                let environment = self.argument();
                self.environment(environment, name == "begin")
            }
            "section" => self.wrap("h2") + "<p>",
            "subsection" | "subsubsection" | "paragraph" => self.wrap("h3") + "<p>",
            "textbf" => self.wrap("strong"),
            "emph" | "textit" | "underline" => self.wrap("em"),
            "texttt" | "t" | "url" => self.wrap("code"),
            "footnote" | "caption" => format!(" ({})", self.wrap("small")),
            "verb" => {
                let (mark, rest) =
                    self.rest.split_at(self.rest.chars().next().map_or(0, char::len_utf8));
                self.rest = rest;
                format!("<code>{}</code>", escape(self.until(mark)))
            }
            "includegraphics" => image(self.argument()),
            "illustration" => {
                self.argument();
                format!("<figure>{}{}</figure>", image(self.argument()), self.wrap("figcaption"))
            }
            "problemname" | "label" | "vspace" | "hspace" | "cline" | "href" => {
                self.argument();
                String::new()
            }
            "InputFile" => heading("Input"),
            "OutputFile" => heading("Output"),
            "Interaction" | "Scoring" | "Note" | "Notes" => heading(name),
            "item" => "<li>".into(),
            "\\" if self.in_table => "<tr><td>".into(),
            "\\" | "newline" => "<br>".into(),
            "par" => "<p>".into(),
            "ldots" | "dots" => "…".into(),
            "," | ";" | " " | "\n" | "quad" => " ".into(),
            "%" | "$" | "&" | "#" | "_" | "{" | "}" => escape(name),
            "\"" | "'" | "`" | "^" => self.accent(name),
            _ => String::new(),
        }
    }

    fn accent(&mut self, sign: &str) -> String {
        self.eat("{");
        let mut characters = self.rest.chars();
        let Some(letter) = characters.next().filter(|c| c.is_alphabetic()) else {
            return String::new();
        };
        self.rest = characters.as_str();
        let mark = match sign {
            "`" => '\u{300}',
            "'" => '\u{301}',
            "^" => '\u{302}',
            _ => '\u{308}',
        };
        format!("{letter}{mark}")
    }

    fn environment(&mut self, name: &str, begins: bool) -> String {
        let end = format!("\\end{{{name}}}");
        let either = |open: &str, close: &str| String::from(if begins { open } else { close });
        if begins && self.eat("[") {
            self.until("]");
        }
        match name.trim_end_matches('*') {
            "itemize" | "description" => either("<ul>", "</ul><p>"),
            "enumerate" => either("<ol>", "</ol><p>"),
            "tabular" => {
                self.in_table = begins;
                if begins {
                    self.argument();
                }
                either("<table><tr><td>", "</table><p>")
            }
            "verbatim" | "lstlisting" if begins => {
                format!("<pre>{}</pre><p>", escape(self.until(&end)))
            }
            "equation" | "displaymath" if begins => math(self.until(&end), true),
            "align" if begins => {
                math(&format!("\\begin{{aligned}}{}\\end{{aligned}}", self.until(&end)), true)
            }
            // The page shows the samples itself.
            "example" | "comment" if begins => {
                self.until(&end);
                String::new()
            }
            "problem" | "wrapfigure" | "minipage" if begins => {
                while self.rest.starts_with('{') {
                    self.argument();
                }
                String::new()
            }
            "Input" | "Output" | "Interaction" => either(&format!("<h2>{name}</h2><p>"), ""),
            _ => "<p>".into(),
        }
    }
}

fn image(name: &str) -> String {
    format!("<img alt=\"Illustration\" src=\"{}\">", escape(name))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_statement_reads_well_and_keeps_its_comments_to_itself() {
        let html = to_html(
            "\\problemname{Sum}% the answer is 4\nAdd \\emph{two} --- 5\\% of $n$.\n\n\\section*{Input}\n\
             \\begin{itemize}\\item \\texttt{a<b}\\end{itemize}\\unknown{kept}",
        );
        for part in [
            "Add <em>two</em> — 5% of <math",
            "<h2>Input</h2>",
            "<ul><li> <code>a&lt;b</code></ul>",
            "kept",
        ] {
            assert!(html.contains(part), "{part} is not in {html}");
        }
        assert!(!html.contains("answer") && !html.contains("Sum"), "{html}");
    }

    proptest! {
        #[test]
        fn any_text_is_converted_without_its_own_tags(parts in prop::collection::vec(prop::sample::select(vec![
            "\\", "{", "}", "$", "[", "é", "\\emph", "\\verb", "\\begin{", "tabular}", "\\'", "&", "%", "\n", "<script>",
        ]), 0..40)) {
            assert!(!to_html(&parts.concat()).contains("<script"));
        }
    }
}
