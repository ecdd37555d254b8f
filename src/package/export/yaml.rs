//! The little YAML that a package needs. Every string is quoted, so that none is read as anything else.

use std::fmt::{Display, Write};

#[derive(Default)]
pub struct Yaml(String);

impl Yaml {
    /// A number, a boolean or a word of the format's own.
    pub fn plain(&mut self, key: &str, value: impl Display) -> &mut Self {
        _ = writeln!(self.0, "{key}: {value}");
        self
    }

    pub fn text(&mut self, key: &str, value: &str) -> &mut Self {
        self.plain(key, quoted(value))
    }

    pub fn list(&mut self, key: &str, values: &[impl AsRef<str>]) -> &mut Self {
        let values: Vec<String> = values.iter().map(|value| quoted(value.as_ref())).collect();
        self.plain(key, format_args!("[{}]", values.join(", ")))
    }

    pub fn map(&mut self, key: &str, inner: &Yaml) -> &mut Self {
        _ = writeln!(self.0, "{key}:");
        inner.0.lines().for_each(|line| _ = writeln!(self.0, "  {line}"));
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.0.clone().into_bytes()
    }
}

fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => quoted.extend(['\\', letter]),
            // YAML 1.1 takes some of these for line breaks, and refuses the rest.
            '\0'..'\x20'
            | '\x7f'..='\u{9f}'
            | '\u{2028}'
            | '\u{2029}'
            | '\u{fffe}'
            | '\u{ffff}' => {
                _ = write!(quoted, "\\u{:04x}", letter as u32);
            }
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}
