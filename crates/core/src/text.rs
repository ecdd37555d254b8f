//! Decoding bytes as text, and escaping and clipping untrusted text so that it is safe to print.

use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Decodes a file or a file name whose encoding is not declared. A byte-order mark overrides the
/// detected encoding, and is dropped.
pub fn decode(bytes: &[u8]) -> String {
    encoding(bytes).decode(bytes).0.into_owned()
}

pub(crate) fn encoding(bytes: &[u8]) -> &'static Encoding {
    if let Some((marked, _)) = Encoding::for_bom(bytes) {
        return marked;
    }
    match bytes {
        // chardetng never reports UTF-16, which some tools write without a byte-order mark.
        [_, 0, ..] => UTF_16LE,
        [0, _, ..] => UTF_16BE,
        _ => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            // A Western domain makes Windows-1252 the default. Without one, a name as short as
            // "Hélène" is taken for Windows-1250.
            detector.guess(Some(b"de"), Utf8Detection::Allow)
        }
    }
}

/// Drops a byte-order mark, and converts to UTF-8 if the mark says UTF-16. This is for source code,
/// which otherwise keeps its bytes: re-encoding a string literal would change the program's output.
pub fn strip_bom(bytes: Vec<u8>) -> Vec<u8> {
    match Encoding::for_bom(&bytes) {
        Some((encoding, length)) if encoding == UTF_8 => bytes[length..].to_vec(),
        Some(_) => decode(&bytes).into_bytes(),
        None => bytes,
    }
}

/// Old Macs, and Excel there, end lines with CR alone. A text that has an LF stays as it is.
pub fn cr_to_lf(mut text: Vec<u8>) -> Vec<u8> {
    if !text.contains(&b'\n') {
        text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    text
}

/// The remedy for a line that is no valid TOML or YAML because of how it was pasted or saved.
pub fn pasted_line_remedy(line: &str) -> Option<&'static str> {
    if line.contains(['“', '”', '‘', '’']) {
        Some("replace the curly quotes with straight ones (\")")
    } else if line.contains(['\u{a0}', '\u{200b}', '\u{feff}']) {
        Some("retype this line: it holds an invisible character")
    } else if line.contains('\r') {
        Some("the lines end in CR alone; save the file with LF or CRLF line ends")
    } else {
        line.starts_with("```").then_some("remove the ``` lines that were pasted with it")
    }
}

/// The bytes as one line, with control characters and invalid UTF-8 spelled out.
pub fn escape(bytes: &[u8]) -> String {
    let mut escaped = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\n' => escaped.push_str("\\n"),
                '\r' => escaped.push_str("\\r"),
                '\t' => escaped.push_str("\\t"),
                c if c.is_ascii_control() => _ = write!(escaped, "\\x{:02x}", c as u32),
                c if c.is_control() || is_invisible(c) => escaped.extend(c.escape_unicode()),
                c => escaped.push(c),
            }
        }
        for byte in chunk.invalid() {
            _ = write!(escaped, "\\x{byte:02x}");
        }
    }
    escaped
}

/// Characters that are invisible, look like a space, or reorder the text around them.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{a0}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// At most `width` characters of the bytes as one escaped line, ending in `…` if cut.
pub fn clip(bytes: &[u8], width: usize) -> String {
    // No character takes more than four bytes, so this is enough to tell a cut.
    let start = &bytes[..bytes.len().min(width.saturating_mul(4).saturating_add(4))];
    let mut escaped = escape(start);
    if let Some((end, _)) = escaped.char_indices().nth(width) {
        escaped.truncate(end);
        escaped.push('…');
    }
    escaped
}

/// The first `lines` lines, each clipped to `width`, and a last line `…` if there are more.
pub fn excerpt(bytes: &[u8], lines: usize, width: usize) -> String {
    let all = bytes.trim_ascii_end().split(|&byte| byte == b'\n');
    excerpt_of(all.map(|line| line.strip_suffix(b"\r").unwrap_or(line)), lines, width)
}

/// Like [`excerpt`], but a CR at the end of a line is shown.
pub fn excerpt_with_cr(bytes: &[u8], lines: usize, width: usize) -> String {
    let end = bytes.trim_ascii_end().len();
    let end = end + usize::from(bytes.get(end) == Some(&b'\r'));
    excerpt_of(bytes[..end].split(|&byte| byte == b'\n'), lines, width)
}

fn excerpt_of<'a>(mut all: impl Iterator<Item = &'a [u8]>, lines: usize, width: usize) -> String {
    let mut escaped: Vec<String> =
        all.by_ref().take(lines).map(|line| excerpt_line(line, width)).collect();
    if all.next().is_some() {
        escaped.push("…".into());
    }
    escaped.join("\n")
}

/// Clips one line of an excerpt. Tabs become spaces, instead of being escaped.
fn excerpt_line(line: &[u8], width: usize) -> String {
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

/// The first `limit` names, each escaped and clipped to `width`, and how many more there are.
pub fn list_first(
    names: impl IntoIterator<Item: AsRef<str>>,
    limit: usize,
    width: usize,
) -> String {
    let mut names = names.into_iter();
    let first = names.by_ref().take(limit).map(|name| clip(name.as_ref().as_bytes(), width));
    let first = Vec::from_iter(first).join(", ");
    match names.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

/// Whether the word is one of those in a list that is separated by whitespace.
pub fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

/// The known word that `typed` is most likely a typo of.
pub fn closest_match<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let similarity = |word: &str| strsim::jaro_winkler(&typed, &word.to_lowercase());
    known
        .into_iter()
        .max_by(|a, b| similarity(a).total_cmp(&similarity(b)))
        .filter(|word| similarity(word) > 0.7)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decodes_unicode_with_or_without_a_bom() {
        for text in ["", "name\tŁukasz, Zoë, 山田 😀\r\n"] {
            for saved in [text.to_owned(), format!("\u{feff}{text}")] {
                assert_eq!(decode(saved.as_bytes()), text);
                for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
                    let utf16: Vec<u8> = saved.encode_utf16().flat_map(to_bytes).collect();
                    assert_eq!(decode(&utf16), text);
                }
            }
        }
    }

    #[test]
    fn decodes_short_names_in_windows_1252() {
        let names = "Zoë Hélène Anaïs Loïc Müller Groß François Søren Åsa Núñez Conceição Þór Guðrún \
            Forlì Œuvre Šimon O’Brien Jääskeläinen é ø µ £5 €";
        for name in names.split(' ') {
            for text in [name.into(), format!("{name}.c"), format!("username,name\na,{name}\n")] {
                assert_eq!(decode(&encoding_rs::WINDOWS_1252.encode(&text).0), text);
            }
        }
    }

    #[test]
    fn detects_other_scripts() {
        for (encoding, text) in [
            (encoding_rs::WINDOWS_1251, "username,name\nivan,Иван Петров\n"),
            (encoding_rs::WINDOWS_1253, "username,name\ngp,Γιώργος Παπαδόπουλος\n"),
        ] {
            assert_eq!(decode(&encoding.encode(text).0), text);
        }
    }

    #[test]
    fn terminal_escapes_are_not_taken_for_iso_2022_jp() {
        assert_eq!(decode(b"\x1b$B$3$s\x1b(B"), "\x1b$B$3$s\x1b(B");
    }

    #[test]
    fn source_code_keeps_its_bytes() {
        assert_eq!(strip_bom(b"\"Zo\xeb\"".into()), b"\"Zo\xeb\"");
        assert_eq!(strip_bom(b"\xef\xbb\xbf\"Zo\xeb\"".into()), b"\"Zo\xeb\"");
        assert_eq!(strip_bom(b"\xff\xfea\0\xeb\0".into()), "aë".as_bytes());
        assert_eq!(strip_bom(b"\xfe\xff\0a\0\xeb".into()), "aë".as_bytes());
    }

    #[test]
    fn escapes_control_characters_and_invalid_bytes() {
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
