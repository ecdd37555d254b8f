//! A lenient YAML reader, whose errors name the file and the key.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use judge_core::error::{Error, Result};
use judge_core::units::MIB;
use judge_core::{error, text};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

const MAX_FILE_BYTES: u64 = 4 * MIB;
const MAX_ARGUMENT_BYTES: usize = 4096;

#[derive(Clone, Debug, Default)]
enum Value {
    #[default]
    Null,
    /// Any scalar. Numbers and booleans stay text, because package tools disagree about which
    /// scalars those are.
    Text(Arc<str>),
    List(Arc<[Value]>),
    Map(Arc<[(Value, Value)]>),
}

/// A value with its file and key path. A missing key gives a null value.
#[derive(Clone, Debug, Default)]
pub struct Yaml {
    value: Value,
    file: Arc<str>,
    key_path: String,
}

fn options() -> serde_saphyr::Options {
    serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
        strict_indentation: false,
        with_snippet: false,
    }
}

fn syntax_error(file: &str, source: &str, cause: serde_saphyr::Error) -> Error {
    let message = text::clip(cause.to_string().as_bytes(), 300);
    let number = cause.location().map_or(0, |place| place.line() as usize);
    // The parser may notice a fault only on the next line.
    let nearby = Vec::from_iter(source.lines().take(number).skip(number.saturating_sub(2)));
    let is_indented_with_tab =
        nearby.last().is_some_and(|line| line.trim_start_matches(' ').starts_with('\t'));
    let mentions = |words: &[&str]| words.iter().any(|word| message.contains(word));
    let remedy = if is_indented_with_tab || mentions(&["tab ", "tabs "]) {
        "replace the tabs with spaces; YAML does not allow them there"
    } else if mentions(&["budget", "limit"]) {
        "nest it less, and repeat less through aliases"
    } else {
        let pasted = nearby.iter().rev().find_map(|line| text::pasted_line_remedy(line));
        pasted.unwrap_or(
            "correct the YAML at that place; text with any of :#[]{}*& in it needs quotes",
        )
    };
    Error::input(format!("{file}: {message}")).remedy(remedy)
}

impl Yaml {
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_with(path, Ok)
    }

    /// `prepare` may change the text before it is parsed.
    pub fn read_with(path: &Path, prepare: impl FnOnce(String) -> Result<String>) -> Result<Self> {
        let source = prepare(text::decode(&error::read_limited(path, MAX_FILE_BYTES)?))?;
        Self::parse(&text::path(path), &source)
    }

    pub fn parse(file: &str, source: &str) -> Result<Self> {
        let value = serde_saphyr::from_str_with_options(source, options())
            .map_err(|cause| syntax_error(file, source, cause))?;
        let yaml = Self { value, file: file.into(), key_path: String::new() };
        if yaml.is_null() || yaml.is_map() {
            return Ok(yaml);
        }
        Err(yaml.error("expected keys and values").remedy("write lines of `key: value`"))
    }

    /// Parses any value, and keeps each scalar exactly as written: a password `1.50` is not `1.5`.
    pub fn parse_verbatim(file: &str, source: &str) -> Result<Self> {
        let options = || {
            let mut options = options();
            options.non_finite_float_policy = serde_saphyr::NonFiniteFloatPolicy::AsString;
            options
        };
        let value = serde_saphyr::from_str_with_options(source, options()).and_then(|shape| {
            serde_saphyr::with_deserializer_from_str_with_options(source, options(), |reader| {
                Verbatim(&shape).deserialize(reader)
            })
        });
        let value = value.map_err(|cause| syntax_error(file, source, cause))?;
        Ok(Self { value, file: file.into(), key_path: String::new() })
    }

    pub fn parse_json(file: &str, source: &str) -> Result<Self> {
        let value = serde_json::from_str(source).map_err(|cause| {
            Error::at(file, cause)
                .remedy("correct the JSON; it allows no comments, and no comma after the last item")
        })?;
        Ok(Self { value, file: file.into(), key_path: String::new() })
    }

    /// A map of scalars, from a file that is not YAML.
    pub fn from_pairs<'a>(
        file: &str,
        pairs: impl Iterator<Item = (impl Into<Arc<str>>, &'a str)>,
    ) -> Self {
        let pairs = pairs.map(|(key, value)| (Value::Text(key.into()), Value::Text(value.into())));
        Self { value: Value::Map(pairs.collect()), file: file.into(), key_path: String::new() }
    }

    /// A copy with `change` applied to every scalar value.
    pub fn map_scalars(&self, change: &dyn Fn(&str) -> Result<String>) -> Result<Self> {
        Ok(Self { value: self.value.map_scalars(change)?, ..self.clone() })
    }

    fn child(&self, key: &str, value: Value) -> Self {
        let separator = if self.key_path.is_empty() { "" } else { "." };
        let key_path = format!("{}{separator}{}", self.key_path, text::clip(key.as_bytes(), 60));
        Self { value, file: self.file.clone(), key_path }
    }

    pub fn location(&self) -> String {
        if self.key_path.is_empty() {
            self.file.to_string()
        } else {
            format!("{}: {}", self.file, self.key_path)
        }
    }

    pub fn error(&self, message: &str) -> Error {
        Error::at(self.location(), message)
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    pub fn get(&self, key: &str) -> Self {
        let found = self.pairs().rfind(|(known, _)| *known == key);
        self.child(key, found.map(|(_, value)| value.clone()).unwrap_or_default())
    }

    pub fn has(&self, key: &str) -> bool {
        self.pairs().any(|(known, _)| known == key)
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_null() { other } else { self }
    }

    fn pairs(&self) -> impl DoubleEndedIterator<Item = (&str, &Value)> {
        let pairs = if let Value::Map(pairs) = &self.value { &pairs[..] } else { &[] };
        pairs
            .iter()
            .map(|(key, value)| (if let Value::Text(key) = key { &**key } else { "" }, value))
    }

    /// A map's keys and values, as written.
    pub fn entries(&self) -> impl Iterator<Item = (&str, Self)> {
        self.pairs().map(|(key, value)| (key, self.child(key, value.clone())))
    }

    /// A list's items. Any other value is a list of one, or of none if it is null.
    pub fn items(&self) -> Vec<Self> {
        match &self.value {
            Value::Null => Vec::new(),
            Value::List(items) => {
                let numbered = items.iter().zip(1..);
                numbered
                    .map(|(item, number): (_, u32)| self.child(&number.to_string(), item.clone()))
                    .collect()
            }
            _ => vec![self.clone()],
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub fn text(&self) -> Result<Option<&str>> {
        if self.is_list() || self.is_map() {
            return Err(self.error("expected a single value").remedy("write a word or a number"));
        }
        Ok(self.as_text())
    }

    pub fn number(&self, range: RangeInclusive<f64>) -> Result<Option<f64>> {
        let parse = |text: &str| {
            text.trim().parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
                self.error(&format!("`{text}` will not do")).remedy(format!(
                    "give a number from {} to {}",
                    range.start(),
                    range.end()
                ))
            })
        };
        self.text()?.map(parse).transpose()
    }

    /// Looks the scalar up in `choices`. Any other word is an error.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<Option<T>> {
        let find = |word: &str| {
            choices
                .iter()
                .find(|(known, _)| *known == word)
                .map(|(_, meaning)| *meaning)
                .ok_or_else(|| {
                    let known: Vec<&str> = choices.iter().map(|(known, _)| *known).collect();
                    self.error(&format!("unknown value `{word}`"))
                        .remedy(format!("use one of: {}", known.join(", ")))
                })
        };
        self.text()?.map(find).transpose()
    }

    /// A list's items or a string's words, checked for use as program arguments.
    pub fn words(&self) -> Result<Vec<String>> {
        let words: Vec<String> = if self.is_list() {
            let word = |item: &Self| Ok(item.text()?.unwrap_or_default().to_string());
            self.items().iter().map(word).collect::<Result<_>>()?
        } else {
            self.text()?.unwrap_or_default().split_whitespace().map(String::from).collect()
        };
        self.check_arguments(&words)?;
        Ok(words)
    }

    pub fn check_arguments(&self, words: &[String]) -> Result<()> {
        if words.iter().map(|word| word.len() + 1).sum::<usize>() > MAX_ARGUMENT_BYTES
            || words.iter().any(|word| word.contains('\0'))
        {
            return Err(self
                .error("this cannot be passed to a program")
                .remedy(format!("use at most {MAX_ARGUMENT_BYTES} bytes, and no NUL")));
        }
        Ok(())
    }

    /// A warning for each key that is not among the words of `known`.
    pub fn unknown_key_warnings(&self, known: &str) -> Vec<String> {
        let warning = |(key, value): (&str, Self)| {
            let suggestion = text::closest_match(key, known.split_whitespace());
            let suggestion =
                suggestion.map_or(String::new(), |closest| format!("; did you mean `{closest}`?"));
            format!("{}: this key is unknown, and ignored{suggestion}", value.location())
        };
        let unknown = self.entries().filter(|(key, _)| !text::is_among(known, key));
        unknown.take(20).map(warning).collect()
    }
}

impl Value {
    fn map_scalars(&self, change: &dyn Fn(&str) -> Result<String>) -> Result<Self> {
        let pair = |(key, value): &(Self, Self)| Ok((key.clone(), value.map_scalars(change)?));
        Ok(match self {
            Self::Null => Self::Null,
            Self::Text(text) => Self::Text(change(text)?.into()),
            Self::List(items) => {
                Self::List(items.iter().map(|it| it.map_scalars(change)).collect::<Result<_>>()?)
            }
            Self::Map(pairs) => Self::Map(pairs.iter().map(pair).collect::<Result<_>>()?),
        })
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

macro_rules! as_text {
    ($($method:ident: $kind:ty => $format:literal),*) => {$(
        fn $method<E>(self, value: $kind) -> std::result::Result<Value, E> {
            Ok(Value::Text(format!($format, value).into()))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a plain value")
    }

    as_text!(visit_bool: bool => "{}", visit_i64: i64 => "{}", visit_u64: u64 => "{}");
    as_text!(visit_i128: i128 => "{}", visit_u128: u128 => "{}");
    as_text!(visit_f64: f64 => "{:?}", visit_str: &str => "{}");

    fn visit_unit<E>(self) -> std::result::Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> std::result::Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> std::result::Result<Value, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.collect::<std::result::Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> std::result::Result<Value, A::Error> {
        let pairs = std::iter::from_fn(|| pairs.next_entry().transpose());
        pairs.collect::<std::result::Result<_, _>>().map(Value::Map)
    }
}

/// The second pass of [`Yaml::parse_verbatim`]. The parser returns a scalar's original text only
/// when asked for a string, and it takes a first pass to learn where the scalars are.
struct Verbatim<'a>(&'a Value);

impl<'de> DeserializeSeed<'de> for Verbatim<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> std::result::Result<Value, D::Error> {
        match self.0 {
            Value::Null => Value::deserialize(reader),
            Value::Text(_) => reader.deserialize_string(AnyValue),
            Value::List(_) | Value::Map(_) => reader.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Verbatim<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list or a map")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> std::result::Result<Value, A::Error> {
        let mut shapes = if let Value::List(shapes) = self.0 { shapes.iter() } else { [].iter() };
        let items = std::iter::from_fn(|| {
            items.next_element_seed(Verbatim(shapes.next().unwrap_or(&Value::Null))).transpose()
        });
        items.collect::<std::result::Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> std::result::Result<Value, A::Error> {
        let mut shapes = if let Value::Map(shapes) = self.0 { shapes.iter() } else { [].iter() };
        let pairs = std::iter::from_fn(|| {
            let shape = shapes.next().map_or(&Value::Null, |(_, shape)| shape);
            pairs.next_entry_seed(std::marker::PhantomData, Verbatim(shape)).transpose()
        });
        pairs.collect::<std::result::Result<_, _>>().map(Value::Map)
    }
}
