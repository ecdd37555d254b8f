//! Reading a TOML file so that every error shows its line and a remedy.

use std::ops::Range;
use std::path::Path;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, Deserializer};

use crate::error::{Error, Result};
use crate::units::MIB;
use crate::{error, text};

const MAX_FILE_BYTES: u64 = 4 * MIB;
const EXCERPT_WIDTH: usize = 100;

pub struct TomlFile {
    name: String,
    text: String,
    /// For one that no user has seen: each key, with the offset at which it starts.
    keys: Option<Vec<(usize, String)>>,
}

impl TomlFile {
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.into(), keys: None }
    }

    /// For values that come from a form. An error names the key, and no line.
    pub fn from_table(table: &toml::Table) -> Self {
        let (mut text, mut keys) = (String::new(), Vec::new());
        for (key, value) in table {
            keys.push((text.len(), text::clip(key.as_bytes(), 60)));
            text += &format!("{} = {value}\n", toml::Value::from(key.as_str()));
        }
        Self { name: String::new(), text, keys: Some(keys) }
    }

    pub fn is_from_table(&self) -> bool {
        self.keys.is_some()
    }

    pub fn read(path: &Path) -> Result<Self> {
        let bytes = error::read_limited(path, MAX_FILE_BYTES)?;
        Ok(Self::new(&text::path(path), &text::decode(&bytes)))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        self.deserialize(self.table()?)
    }

    /// The first half of [`Self::parse`], for a caller that edits the keys. They keep their places.
    pub fn table(&self) -> Result<Spanned<DeTable<'_>>> {
        DeTable::parse(&self.text).map_err(|cause| self.reworded(&cause))
    }

    /// The second half.
    pub fn deserialize<T: DeserializeOwned>(&self, table: Spanned<DeTable<'_>>) -> Result<T> {
        T::deserialize(Deserializer::from(table)).map_err(|cause| self.reworded(&cause))
    }

    fn reworded(&self, cause: &toml::de::Error) -> Error {
        let span = cause.span().unwrap_or(0..0);
        let (message, remedy) = explain(cause.message(), self.line_at(span.start).2);
        self.error_at(span, &message).remedy(remedy)
    }

    /// An error about a value; the caller adds the remedy.
    pub fn error<T>(&self, value: &Spanned<T>, message: &str) -> Error {
        self.error_at(value.span(), message)
    }

    pub fn error_at(&self, span: Range<usize>, message: &str) -> Error {
        if let Some((_, key)) = self.keys.iter().flatten().rfind(|(at, _)| *at <= span.start) {
            return Error::at(format!("`{key}`"), message);
        }
        let (number, start, line) = self.line_at(span.start);
        let before = line.get(..span.start.saturating_sub(start)).unwrap_or(line);
        let column = before.chars().count() + 1;
        let excerpt = |part: &str| text::excerpt(part.as_bytes(), 1, EXCERPT_WIDTH);
        let mut detail = format!("{number} | {}", excerpt(line));
        // The bar keeps the spaces before the mark from being trimmed.
        let indent = excerpt(&format!("{before}|")).chars().count() - 1;
        if indent < EXCERPT_WIDTH {
            let marked = line
                .get(before.len()..(before.len() + span.len()).min(line.len()))
                .unwrap_or_default();
            let marks = "^".repeat(marked.chars().count().clamp(1, EXCERPT_WIDTH - indent));
            detail += &format!(
                "\n{} | {}{marks}",
                " ".repeat(number.to_string().len()),
                " ".repeat(indent)
            );
        }
        Error::input(format!(
            "{}:{number}:{column}: {}",
            self.name,
            text::clip(message.as_bytes(), 300)
        ))
        .detail(detail)
    }

    /// The number, start and text of the line that holds this offset.
    fn line_at(&self, offset: usize) -> (usize, usize, &str) {
        let before = &self.text.as_bytes()[..offset.min(self.text.len())];
        let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        (
            memchr::memchr_iter(b'\n', before).count() + 1,
            start,
            self.text[start..].lines().next().unwrap_or_default(),
        )
    }
}

/// Rewords the TOML parser's message for users, and adds a remedy.
fn explain(message: &str, line: &str) -> (String, String) {
    let (subject, choices) = message.rsplit_once(", expected ").unwrap_or((message, ""));
    let quoted = |text| str::split(text, '`').skip(1).step_by(2).collect::<Vec<&str>>();
    let first = quoted(subject).first().copied().unwrap_or_default();
    if let Some(kind) = [("unknown field", "key"), ("unknown variant", "value")]
        .iter()
        .find(|(start, _)| message.starts_with(start))
    {
        let known = quoted(choices);
        let list = format!("the {}s here are {}", kind.1, known.join(", "));
        let remedy = text::closest_match(first, known)
            .map_or(list.clone(), |closest| format!("did you mean `{closest}`? ({list})"));
        return (format!("unknown {} `{first}`", kind.1), remedy);
    }
    if message.starts_with("missing field") {
        return (format!("the key `{first}` is missing"), format!("add `{first} = ...`"));
    }
    if message.starts_with("invalid type") || message.starts_with("invalid value") {
        let (wanted, remedy) = match choices {
            "f64" => ("a number", "write a plain number, without quotes or a unit"),
            "i64" | "u32" | "u64" => {
                ("a whole number", "write a plain whole number, without quotes or a unit")
            }
            "a string" => (choices, "put it in double quotes"),
            "a boolean" => ("true or false", "write true or false, without quotes"),
            "a sequence" if line.trim_start().starts_with('[') => {
                ("a list of tables", "write the heading with double brackets")
            }
            "a sequence" => ("a list", "put it in square brackets, such as [\"a\", \"b\"]"),
            _ if choices.starts_with("struct") => {
                ("a table", "write it as a [heading] with its keys on the lines below")
            }
            _ => (choices, "change the value"),
        };
        return (format!("expected {wanted} here"), remedy.into());
    }
    let remedy = if let Some(remedy) = text::pasted_line_remedy(line) {
        remedy
    } else if line.contains('\\') {
        "write paths with /, and a real backslash as \\\\"
    } else if message.contains("duplicate") {
        "keep only one of the two"
    } else {
        "a line is `key = \"text\"`, `key = 1.5` (a decimal point, no unit) or a `[heading]`"
    };
    (message.into(), remedy.into())
}
