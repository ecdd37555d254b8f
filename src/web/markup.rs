//! Markdown, maths and a setter's own HTML, made into HTML that can run nothing.

use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use pulldown_latex::config::DisplayMode;
use pulldown_latex::{RenderConfig, Storage};

use crate::program::locked;

const MATH_TAGS: [&str; 22] = [
    "math",
    "mrow",
    "mi",
    "mn",
    "mo",
    "ms",
    "mtext",
    "mspace",
    "mfrac",
    "msqrt",
    "mroot",
    "msub",
    "msup",
    "msubsup",
    "munder",
    "mover",
    "munderover",
    "mtable",
    "mtr",
    "mtd",
    "mpadded",
    "mphantom",
];
const MATH_ATTRIBUTES: [&str; 14] = [
    "display",
    "displaystyle",
    "scriptlevel",
    "mathvariant",
    "stretchy",
    "symmetric",
    "largeop",
    "movablelimits",
    "accent",
    "linethickness",
    "lspace",
    "rspace",
    "minsize",
    "maxsize",
];
const LONGEST_FORMULA: usize = 4000;

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// MathML; or, for a formula that cannot be read, its source.
pub fn math(formula: &str, is_display: bool) -> String {
    let render = || {
        let storage = Storage::new();
        let events: Vec<_> =
            pulldown_latex::Parser::new(formula, &storage).collect::<Result<_, _>>().ok()?;
        let display_mode = if is_display { DisplayMode::Block } else { DisplayMode::Inline };
        let (mut html, config) =
            (String::new(), RenderConfig { display_mode, ..RenderConfig::default() });
        let events = events.into_iter().map(Ok::<_, std::convert::Infallible>);
        pulldown_latex::push_mathml(&mut html, events, config).ok().map(|()| html)
    };
    // A macro could expand for ever.
    let defines = |command: &str| {
        let name = command.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
        ["def", "let", "command"].iter().any(|ending| name.ends_with(ending)) && name != "bullet"
    };
    let is_safe = formula.len() <= LONGEST_FORMULA && !formula.split('\\').skip(1).any(defines);
    let rendered = is_safe.then(|| std::panic::catch_unwind(render).ok().flatten()).flatten();
    rendered.unwrap_or_else(|| format!("<code>{}</code>", escape(formula)))
}

/// The page has a title of its own, so one at the top of the text is left out.
pub fn markdown(text: &str) -> String {
    let options = Options::ENABLE_MATH
        | Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_FOOTNOTES;
    let mut events = Parser::new_ext(text, options).peekable();
    if let Some(Event::Start(Tag::Heading { level: HeadingLevel::H1, .. })) = events.peek() {
        events.find(|event| matches!(event, Event::End(TagEnd::Heading(_))));
    }
    let events = events.map(|event| match event {
        Event::InlineMath(formula) => Event::InlineHtml(math(&formula, false).into()),
        Event::DisplayMath(formula) => Event::InlineHtml(math(&formula, true).into()),
        event => event,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    ["left", "center", "right"].iter().fold(html, |html, side| {
        html.replace(&format!(" style=\"text-align: {side}\">"), &format!(" align=\"{side}\">"))
    })
}

/// The safe part of the HTML, and the images that it names. Image N gets the address `{prefix}N`.
pub fn clean(html: &str, prefix: String) -> (String, Vec<String>) {
    let images = Arc::new(Mutex::new(Vec::new()));
    let named = images.clone();
    let mut cleaner = ammonia::Builder::default();
    cleaner
        .add_tags(MATH_TAGS)
        .add_generic_attributes(MATH_ATTRIBUTES)
        .add_tag_attributes("mspace", ["width"]);
    cleaner.add_clean_content_tags(["title"]).attribute_filter(move |element, attribute, value| {
        if (element, attribute) != ("img", "src") {
            return Some(value.into());
        }
        let mut named = locked(&named);
        named.push(value.to_owned());
        Some(Cow::Owned(format!("{prefix}{}", named.len())))
    });
    let html = cleaner.clean(html).to_string();
    (html, locked(&images).clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_keeps_its_maths_and_loses_its_scripts() {
        let text = "# Title\n\nIs $a_i < 2^n$? <script>alert(1)</script> [x](javascript:alert(1)) ![](a.png) $\\nonsense<b>$";
        let (html, images) = clean(&markdown(text), "/image-".into());
        assert!(html.contains("<msub><mi>a</mi><mi>i</mi></msub><mo>&lt;</mo><msup>"), "{html}");
        assert!(
            html.contains("<code>\\nonsense&lt;b&gt;</code>") && html.contains("src=\"/image-1\""),
            "{html}"
        );
        assert!(!html.contains("alert") && !html.contains("Title"), "{html}");
        assert_eq!(images, ["a.png"]);
    }
}
