//! What the JVM must be told that contestants should not have to: a file's name, and the main class.

/// The public top-level type, after which the compiler wants the file named.
pub fn public_type(source: &[u8]) -> Option<String> {
    let source = String::from_utf8_lossy(source);
    let words = top_level_words(&source);
    let public = words.iter().position(|word| *word == "public")?;
    let kind = words[public..]
        .iter()
        .position(|word| ["class", "interface", "enum", "record"].contains(word))?;
    words.get(public + kind + 1).filter(|name| name.len() < 200).map(|name| name.to_string())
}

/// The words outside all braces, comments and literals.
fn top_level_words(mut rest: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let (mut words, mut depth) = (Vec::new(), 0usize);
    while let Some(first) = rest.chars().next() {
        let after = |end: &str, from: usize| {
            rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len())
        };
        let length = match first {
            '/' if rest.starts_with("//") => after("\n", 2),
            '/' if rest.starts_with("/*") => after("*/", 2),
            '"' if rest.starts_with("\"\"\"") => literal_length(rest, "\"\"\""),
            '"' | '\'' => literal_length(rest, &rest[..1]),
            c if is_word(c) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
            c => c.len_utf8(),
        };
        match first {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            c if is_word(c) && depth == 0 => words.push(&rest[..length]),
            _ => {}
        }
        rest = &rest[length..];
    }
    words
}

fn literal_length(text: &str, quote: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = quote.len();
    while at < bytes.len() && !bytes[at..].starts_with(quote.as_bytes()) {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    (at + quote.len()).min(text.len())
}

/// The class to start, among compiled ones given by path and content. One named like `entry` is preferred.
pub fn main_class(classes: &[(String, Vec<u8>)], entry: &str) -> Option<String> {
    let wanted = std::path::Path::new(entry).file_stem()?.to_str()?;
    let startable = classes
        .iter()
        .filter_map(|(path, bytes)| Some((path.strip_suffix(".class")?, main_method(bytes)?)));
    let rank = |(path, is_static): &(&str, bool)| {
        let simple = path.rsplit('/').next().unwrap_or(path);
        let is_named = simple.strip_suffix("Kt").unwrap_or(simple).eq_ignore_ascii_case(wanted);
        (!is_static, !is_named, simple.contains('$'))
    };
    startable.min_by_key(rank).map(|(path, _)| path.replace('/', "."))
}

/// Whether the class file's `main` is static, if it has one. Newer Java also starts one that is not.
fn main_method(class: &[u8]) -> Option<bool> {
    const STATIC: usize = 0x8;
    let mut reader = Reader(class);
    reader.take(8)?;
    let constants = reader.number(2)?;
    let mut texts: Vec<&[u8]> = vec![&[]];
    while texts.len() < constants {
        let tag = reader.number(1)?;
        let length = match tag {
            1 => reader.number(2)?,
            7 | 8 | 16 | 19 | 20 => 2,
            15 => 3,
            5 | 6 => 8,
            _ => 4,
        };
        // Longs and doubles take two slots.
        texts.extend(std::iter::repeat_n(
            reader.take(length)?,
            if tag == 5 || tag == 6 { 2 } else { 1 },
        ));
    }
    reader.take(6)?;
    let interfaces = reader.number(2)?;
    reader.take(2 * interfaces)?;
    let (_fields, methods) = (reader.members()?, reader.members()?);
    let is = |index: usize, text: &str| texts.get(index) == Some(&text.as_bytes());
    let mains = methods.into_iter().filter(|&[_, name, kind]| {
        is(name, "main") && (is(kind, "([Ljava/lang/String;)V") || is(kind, "()V"))
    });
    mains.map(|[flags, _, kind]| flags & STATIC != 0 && !is(kind, "()V")).max()
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    fn number(&mut self, width: usize) -> Option<usize> {
        Some(self.take(width)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    /// The flags, name and type of each field or method.
    fn members(&mut self) -> Option<Vec<[usize; 3]>> {
        (0..self.number(2)?)
            .map(|_| {
                let member = [self.number(2)?, self.number(2)?, self.number(2)?];
                for _ in 0..self.number(2)? {
                    self.take(2)?;
                    let length = self.number(4)?;
                    self.take(length)?;
                }
                Some(member)
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_public_type_is_found_past_decoys() {
        let source = r#"// public class A
            /* public class B */ class C { public class D { String s = "} public class E \" "; char c = '}'; } }
            @SuppressWarnings({"all"}) public final class Größe<T> {}"#;
        assert_eq!(public_type(source.as_bytes()).as_deref(), Some("Größe"));
        assert_eq!(public_type("class A { \"\\é".as_bytes()), None);
    }
}
