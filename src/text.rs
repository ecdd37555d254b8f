//! Untrusted bytes made safe to show: bounded, and unable to steer a terminal.

use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// The bytes as one line, with control characters and invalid UTF-8 spelled out.
pub fn escape(bytes: &[u8]) -> String {
    let mut shown = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\n' => shown.push_str("\\n"),
                '\r' => shown.push_str("\\r"),
                '\t' => shown.push_str("\\t"),
                c if c.is_ascii_control() => _ = write!(shown, "\\x{:02x}", c as u32),
                c if c.is_control() || is_invisible(c) => shown.extend(c.escape_unicode()),
                c => shown.push(c),
            }
        }
        for byte in chunk.invalid() {
            _ = write!(shown, "\\x{byte:02x}");
        }
    }
    shown
}

/// Characters that hide, pass for a space, or reorder the text around them.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{a0}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// At most `width` characters of the bytes as one escaped line, ending in `…` if cut.
pub fn clip(bytes: &[u8], width: usize) -> String {
    // No character takes more than four bytes, so this is enough to tell a cut.
    let start = &bytes[..bytes.len().min(width.saturating_mul(4).saturating_add(4))];
    let mut shown = escape(start);
    if let Some((end, _)) = shown.char_indices().nth(width) {
        shown.truncate(end);
        shown.push('…');
    }
    shown
}

/// The first `lines` lines, each clipped to `width`, and a last line `…` if there are more.
pub fn excerpt(bytes: &[u8], lines: usize, width: usize) -> String {
    let mut all = bytes.trim_ascii_end().split(|&byte| byte == b'\n');
    let mut shown: Vec<String> = all.by_ref().take(lines).map(|line| prose(line, width)).collect();
    if all.next().is_some() {
        shown.push("…".into());
    }
    shown.join("\n")
}

/// A line that is read for its meaning, so tabs and a closing CR are only layout.
fn prose(line: &[u8], width: usize) -> String {
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    let spaced = line.iter().map(|&byte| if byte == b'\t' { b' ' } else { byte });
    clip(&spaced.take(width.saturating_mul(4).saturating_add(4)).collect::<Vec<u8>>(), width)
}

pub fn path(path: &Path) -> String {
    escape(path.as_os_str().as_bytes())
}

/// `1 test`, `2 tests`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first `most` names, each safe to print and within `width`, and how many more there are.
pub fn first_few(names: impl IntoIterator<Item: AsRef<str>>, most: usize, width: usize) -> String {
    let mut names = names.into_iter();
    let first = names.by_ref().take(most).map(|name| clip(name.as_ref().as_bytes(), width));
    let first = Vec::from_iter(first).join(", ");
    match names.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

/// Text as editors save it: without a byte-order mark, and in UTF-8 if the mark says UTF-16.
pub fn without_bom(bytes: Vec<u8>) -> Vec<u8> {
    let from_utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = rest.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units).into_bytes()
    };
    match bytes.as_slice() {
        [0xef, 0xbb, 0xbf, rest @ ..] => rest.to_vec(),
        [0xff, 0xfe, rest @ ..] => from_utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => from_utf16(rest, u16::from_be_bytes),
        _ => bytes,
    }
}

/// The known word that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let likeness = |word: &str| strsim::jaro_winkler(&typed, &word.to_lowercase());
    known
        .into_iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        .filter(|word| likeness(word) > 0.7)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_what_could_steer_a_terminal() {
        assert_eq!(escape(b"a\x1b[2J\0\xff\r\n"), "a\\x1b[2J\\x00\\xff\\r\\n");
        assert_eq!(escape("é\u{9b}\u{202e}".as_bytes()), "é\\u{9b}\\u{202e}");
    }

    #[test]
    fn clips_by_characters() {
        assert_eq!(clip("ééé".as_bytes(), 3), "ééé");
        assert_eq!(clip("éééé".as_bytes(), 3), "ééé…");
    }

    #[test]
    fn an_excerpt_marks_what_it_leaves_out() {
        assert_eq!(excerpt(b"a\tb\r\nc\n", 2, 10), "a b\nc");
        assert_eq!(excerpt(b"a\nb\nc\n", 2, 10), "a\nb\n…");
    }
}
