//! `\begin{...}` and `\end{...}`.

use judge_core::text::is_among;

use super::names::{DRAWINGS, PLAIN_ENVIRONMENTS};
use super::{Reader, USE_A_PDF, heading};
use crate::statement::flaws::{escape, gap, quote};
use crate::statement::placeholders::REMAINING_SAMPLES;

impl Reader<'_> {
    pub(super) fn environment(&mut self, name: &str, begins: bool) -> String {
        let (begin, end) = (format!("\\begin{{{name}}}"), format!("\\end{{{name}}}"));
        let either = |open: &str, close: &str| String::from(if begins { open } else { close });
        let name = name.trim_end_matches('*');
        let rows = match name {
            "align" | "eqnarray" | "flalign" => Some("aligned"),
            "gather" | "multline" => Some("gathered"),
            _ => None,
        };
        if begins && (rows.is_some() || ["equation", "displaymath"].contains(&name)) {
            let written = self.take_until(&end);
            let in_rows = rows.map(|it| format!("\\begin{{{it}}}{written}\\end{{{it}}}"));
            return self.math(in_rows.as_deref().unwrap_or(written), written, true);
        }
        if begins && name != "verbatim" {
            self.option();
        }
        let ends = if begins { String::new() } else { self.end_declarations(self.depth) };
        let html = match name {
            // LaTeX reads no further, so authors keep notes there.
            "document" if !begins => {
                self.rest = "";
                String::new()
            }
            "itemize" | "description" | "compactitem" => either("<ul>", "</ul><p>"),
            "enumerate" | "compactenum" => either("<ol>", "</ol><p>"),
            "quote" | "quotation" | "verse" => either("<blockquote><p>", "</blockquote><p>"),
            "tabular" | "tabularx" | "longtable" => {
                self.in_table = begins;
                if begins {
                    self.skip_arguments();
                } else {
                    self.take_back("<tr><td>");
                }
                either("<table><tr><td>", "</table><p>")
            }
            "verbatim" | "Verbatim" | "lstlisting" | "minted" if begins => {
                if name == "minted" {
                    self.argument();
                }
                format!("<pre>{}</pre><p>", escape(self.take_until(&end)))
            }
            // The page shows the samples itself.
            "example" | "examplewide" | "comment" if begins => {
                self.take_until(&end);
                if name == "comment" { String::new() } else { format!("{REMAINING_SAMPLES}<p>") }
            }
            "Input" => either(&heading(self.labels.input), ""),
            "Output" => either(&heading(self.labels.output), ""),
            "Interaction" => either(&heading(self.labels.interaction), ""),
            _ if !begins => "<p>".into(),
            _ if is_among(DRAWINGS, name) => {
                self.take_until(&end);
                let remedy = "save the drawing as an SVG or PNG file, and use \\includegraphics";
                self.flaws.not_shown(
                    &begin,
                    format!("the drawing in `{name}` is not shown"),
                    remedy,
                );
                gap(&format!("A drawing in {name}"))
            }
            // An editorial is often slides.
            "block" | "alertblock" | "exampleblock" => self.wrap("h3") + "<p>",
            "problem" | "tutorial" | "frame" | "column" | "wrapfigure" | "wraptable"
            | "minipage" | "subfigure" | "multicols" => {
                self.skip_arguments();
                "<p>".into()
            }
            _ if is_among(PLAIN_ENVIRONMENTS, name) => "<p>".into(),
            _ => {
                let message = format!("{} is not known, so only its text is shown", quote(&begin));
                self.flaws.not_shown(&begin, message, USE_A_PDF);
                "<p>".into()
            }
        };
        ends + &html
    }

    fn skip_arguments(&mut self) {
        self.argument();
        while self.rest.starts_with('{') {
            self.argument();
        }
    }
}
