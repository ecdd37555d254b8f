//! BAPCtools' `generators/generators.yaml`, for a package that ships no secret tests.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;
use sha2::{Digest, Sha512};

use super::Package;
use super::data::{self, Case, DataFolder, Entry, Making};
use super::programs::Programs;
use crate::error::Result;
use crate::package::data_files::safe_name;
use crate::package::yaml::Yaml;
use crate::problem::{Generation, Input, MOST_TESTS, NamedFile};
use crate::store::{Key, Store};

const CASE_KEYS: &str = "copy generate count match in ans out yaml interaction hint desc \
    in.statement ans.statement in.download ans.download";
const SHARED_KEYS: &str = "solution random_salt retries";
const FOLDER_KEYS: &str = "data include test_group.yaml testdata.yaml generators version type";
/// Later folders may include the cases of earlier ones.
const TOP_FOLDERS: [&str; 6] =
    ["sample", "secret", "invalid_output", "invalid_answer", "invalid_input", "valid_output"];
const MOST_COPIES: i64 = 1000;
static SEED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{seed(:[0-9]+)?\}").expect("it is valid"));

struct Reader<'a, 'p> {
    package: &'a Package<'a>,
    programs: &'a mut Programs<'p>,
    store: &'a Store,
    salt: Option<&'a str>,
    root: Yaml,
    /// Cases in lists are numbered through the whole file, to one width.
    numbered: usize,
    width: usize,
    made: usize,
    /// What each key stands for in an `include`. Absent where the key is used twice.
    known: HashMap<String, Option<Vec<Case>>>,
}

/// The keys that a folder hands down.
#[derive(Clone, Default)]
struct Inherited {
    solution: Option<PathBuf>,
    salt: String,
    retries: u32,
}

/// The data on disk or else, if that has no secret tests, the data that the file describes.
pub fn complete(
    package: &Package,
    shipped: DataFolder,
    programs: &mut Programs,
    store: &Store,
    salt: Option<&str>,
) -> Result<DataFolder> {
    let count =
        |data: &DataFolder, name| data.folder(name).map_or(0, |folder| folder.cases().len());
    let mut read = || {
        let Some(path) = package.folder.find("generators/generators.yaml")? else {
            return Ok(None);
        };
        let root = Yaml::read(&path)?;
        let width = count_numbered(&root)?.to_string().len();
        let known = HashMap::new();
        let mut reader = Reader {
            package,
            programs,
            store,
            salt,
            root: root.clone(),
            numbered: 0,
            width,
            made: 0,
            known,
        };
        reader.folder("", String::new(), &root, &Inherited::default()).map(Some)
    };
    let (described, on_disk): (Result<Option<DataFolder>>, _) = (read(), count(&shipped, "secret"));
    if on_disk > 0 {
        let listed = described.ok().flatten().map_or(0, |described| count(&described, "secret"));
        if listed > on_disk {
            package.folder.warn(format!(
                "generators.yaml lists {listed} secret tests, but only the {on_disk} in data/secret are judged; run `bt generate`, or remove them"
            ));
        }
        return Ok(shipped);
    }
    let Some(mut described) = described? else { return Ok(shipped) };
    described.config = described.config.or(shipped.config);
    for entry in shipped.entries {
        if described.folder(entry.name()).is_none_or(|own| own.cases().is_empty()) {
            described.entries.retain(|own| own.name() != entry.name());
            described.entries.push(entry);
        }
    }
    described.sort();
    Ok(described)
}

fn is_case(rule: &Yaml) -> bool {
    !rule.is_map() || CASE_KEYS.split_whitespace().any(|key| rule.has(key))
}

/// A folder's keys and rules, in the order in which they are read.
fn children(folder: &Yaml) -> Vec<(String, Yaml)> {
    let of_map = |map: &Yaml| {
        let mut children: Vec<_> =
            map.entries().map(|(key, rule)| (key.to_string(), rule)).collect();
        children.sort_by(|(a, _), (b, _)| a.cmp(b));
        children
    };
    folder.get("data").items().iter().flat_map(of_map).collect()
}

fn count_numbered(folder: &Yaml) -> Result<usize> {
    let of_child = |(_, rule): &(String, Yaml)| match is_case(rule) {
        true if folder.get("data").is_list() => Ok(counts(rule)?.len()),
        true => Ok(0),
        false => count_numbered(rule),
    };
    children(folder).iter().map(of_child).sum()
}

/// The values of `{count}`.
fn counts(rule: &Yaml) -> Result<Vec<i64>> {
    let count = rule.get("count");
    let whole = |text: &str| text.parse::<i32>().ok().map(i64::from);
    let span = |low: i64, high: i64| (high - low < MOST_COPIES).then(|| (low..=high).collect());
    let values: Option<Vec<i64>> = match count.as_text().map(|text| (text, text.split_once("..=")))
    {
        _ if count.is_null() => Some(vec![1]),
        Some((_, Some((low, high)))) => {
            whole(low).zip(whole(high)).and_then(|(low, high)| span(low, high))
        }
        Some((text, None)) => whole(text).and_then(|high| span(1, high)),
        None => count.items().iter().map(|item| whole(item.as_text()?)).collect(),
    };
    values.filter(|values| !values.is_empty()).ok_or_else(|| {
        count
            .error("this is no count")
            .remedy(format!("give a number up to {MOST_COPIES}, a list, or a range such as 1..=5"))
    })
}

fn numbered(number: usize, width: usize, key: &str) -> String {
    format!("{number:0width$}{}{key}", if key.is_empty() { "" } else { "-" })
}

impl Reader<'_, '_> {
    fn folder(
        &mut self,
        key: &str,
        name: String,
        rule: &Yaml,
        above: &Inherited,
    ) -> Result<DataFolder> {
        self.warn_of_unknown(rule, FOLDER_KEYS);
        let inherited = self.inherit(rule, above)?;
        let config = rule.get("test_group.yaml").or(rule.get("testdata.yaml"));
        let config = config.with_texts(&|text| self.with_constants(text))?;
        let mut folder = DataFolder { name, config, entries: Vec::new() };
        let included = rule
            .get("include")
            .items()
            .iter()
            .map(|key| self.included(key))
            .collect::<Result<Vec<_>>>()?;

        let (mut children, is_list) = (children(rule), rule.get("data").is_list());
        if folder.name.is_empty() {
            children.sort_by_key(|(key, _)| {
                TOP_FOLDERS.iter().position(|top| top == key).unwrap_or(usize::MAX)
            });
        }
        let width = children.iter().filter(|(_, rule)| !is_case(rule)).count().to_string().len();
        let mut folders = 0;
        for (key, rule) in &children {
            if key.contains('/') || key.starts_with('.') || (key.is_empty() && !is_list) {
                return Err(rule
                    .error("this cannot name a test or a group")
                    .remedy("use letters, digits, - and _"));
            }
            let own = safe_name(key.as_ref());
            if is_case(rule) {
                let cases = self.cases(&own, is_list, rule, &inherited)?;
                self.remember(key, cases.clone());
                folder.entries.extend(cases.into_iter().map(|case| Entry::Case(case.into())));
            } else {
                folders += 1;
                let name = if is_list { numbered(folders, width, &own) } else { own };
                folder.entries.push(Entry::Folder(self.folder(key, name, rule, &inherited)?));
            }
        }
        let mut names: std::collections::HashSet<String> =
            folder.entries.iter().map(|it| it.name().into()).collect();
        let new = included.into_iter().flatten().filter(|case| names.insert(case.name.clone()));
        folder.entries.extend(new.map(|case| Entry::Case(case.into())));
        folder.sort();
        self.remember(key, folder.cases().into_iter().cloned().collect());
        Ok(folder)
    }

    fn with_constants(&self, text: &str) -> Result<String> {
        let filled = self.package.config.building.substitute(text.as_bytes())?;
        Ok(String::from_utf8_lossy(&filled).into_owned())
    }

    fn warn_of_unknown(&self, rule: &Yaml, known: &str) {
        rule.unknown_keys(&format!("{known} {SHARED_KEYS}"))
            .into_iter()
            .for_each(|it| self.package.folder.warn(it));
    }

    fn remember(&mut self, key: &str, cases: Vec<Case>) {
        self.known.entry(key.into()).and_modify(|twice| *twice = None).or_insert(Some(cases));
    }

    fn included(&mut self, key: &Yaml) -> Result<Vec<Case>> {
        let cases = self.known.get(key.text()?.unwrap_or_default()).cloned().flatten().ok_or_else(
            || {
                key.error("this is not the key of exactly one earlier test or group")
                    .remedy("name one that is defined above")
            },
        )?;
        self.count(key, cases.len())?;
        Ok(cases)
    }

    fn count(&mut self, place: &Yaml, more: usize) -> Result<()> {
        self.made += more;
        if self.made > MOST_TESTS {
            return Err(place
                .error("too many tests")
                .remedy(format!("a problem may have at most {MOST_TESTS}")));
        }
        Ok(())
    }

    fn inherit(&mut self, rule: &Yaml, above: &Inherited) -> Result<Inherited> {
        let (solution, mut inherited) = (rule.get("solution"), above.clone());
        if let Some(named) = solution.text()? {
            inherited.solution = Some(self.program(&solution, named.trim())?);
        }
        inherited.salt = rule.get("random_salt").text()?.map_or(inherited.salt, String::from);
        let tries = rule.get("retries").number(1.0..=10_000.0)?;
        inherited.retries = tries.map_or(inherited.retries, |tries| tries as u32 - 1);
        Ok(inherited)
    }

    /// A path starts at the package's root if it has a leading slash, and else in `generators/`.
    fn locate(&self, place: &Yaml, written: &str) -> Result<PathBuf> {
        let relative =
            written.strip_prefix('/').map_or(Path::new("generators").join(written), PathBuf::from);
        self.package.folder.find(relative)?.ok_or_else(|| {
            place
                .error(&format!("there is no file `{written}`"))
                .remedy("name a file in generators/, or one from the root with a leading /")
        })
    }

    fn program(&mut self, place: &Yaml, written: &str) -> Result<PathBuf> {
        let listed = self.root.get("generators").get(written);
        if listed.is_null() {
            let path = self.locate(place, written)?;
            return self.programs.add_jury(&path).map(|()| path);
        }
        let file = |item: &Yaml| {
            let path = self.locate(item, item.text()?.unwrap_or_default())?;
            Ok(NamedFile {
                name: path.file_name().unwrap_or_default().to_string_lossy().into(),
                path,
            })
        };
        let files: Vec<NamedFile> = listed.items().iter().map(file).collect::<Result<_>>()?;
        let (path, entry) = (
            self.package.folder.root.join("generators").join(written),
            files.first().map(|it| it.name.clone()),
        );
        self.programs.add_files(&path, files).entry = entry;
        Ok(path)
    }

    fn cases(
        &mut self,
        key: &str,
        is_numbered: bool,
        rule: &Yaml,
        above: &Inherited,
    ) -> Result<Vec<Case>> {
        self.warn_of_unknown(rule, CASE_KEYS);
        let (inherited, counts) = (self.inherit(rule, above)?, counts(rule)?);
        self.count(rule, counts.len())?;
        let spread = counts.iter().max().zip(counts.iter().min()).map(|(high, low)| high - low);
        let is_consecutive = spread == Some(counts.len() as i64 - 1);
        let padding = counts
            .iter()
            .filter(|_| is_consecutive)
            .map(|it| it.to_string().len())
            .max()
            .unwrap_or(0);
        let mut cases = Vec::new();
        for count in counts {
            self.numbered += usize::from(is_numbered);
            let mut name =
                if is_numbered { numbered(self.numbered, self.width, key) } else { key.into() };
            if rule.has("count") {
                name += &format!("-{count:0padding$}");
            }
            cases.extend(self.case(name, count, rule, &inherited)?);
        }
        Ok(cases)
    }

    /// Absent for a sample that is only shown in the statement.
    fn case(
        &mut self,
        name: String,
        count: i64,
        rule: &Yaml,
        inherited: &Inherited,
    ) -> Result<Option<Case>> {
        let (command, copy) =
            (if rule.is_map() { rule.get("generate") } else { rule.clone() }, rule.get("copy"));
        let mut copied = None;
        if let Some(stem) = copy.text()? {
            let is_shown_only = ["in.statement", "interaction"]
                .iter()
                .any(|end| self.locate(&copy, &format!("{stem}.{end}")).is_ok());
            match self.locate(&copy, &format!("{stem}.in")) {
                Ok(input) => copied = Some(data::read_case(self.package, &input)?),
                Err(_) if is_shown_only => {}
                Err(error) => return Err(error),
            }
        }
        let mut making = Making { reference: inherited.solution.clone(), ..Making::default() };
        let input = match (self.literal(&rule.get("in"))?, &copied, command.text()?) {
            (Some(literal), ..) => Input::File(literal),
            (_, Some(copied), _) => copied.input.clone(),
            (.., Some(_)) => {
                let [input_file, answer_file] =
                    ["testcase.in", "testcase.ans"].map(|name| Some(name.into()));
                making.generation =
                    Generation { input_file, answer_file, retries: inherited.retries };
                self.generated(&command, count, inherited)?
            }
            _ if ["copy", "in.statement", "in.download", "interaction"]
                .iter()
                .any(|key| rule.has(key)) =>
            {
                return Ok(None);
            }
            _ => {
                return Err(rule
                    .error("this test has no input")
                    .remedy("give it `generate`, `copy` or `in`"));
            }
        };
        let own = rule.get("yaml");
        let own = own.as_text().map_or(Ok(own.clone()), |text| Yaml::parse(&own.place(), text))?;
        let (answer, output, config, files) =
            copied.map(|it| (it.answer, it.output, it.config, it.files)).unwrap_or_default();
        Ok(Some(Case {
            name,
            input,
            answer: self.literal(&rule.get("ans"))?.or(answer),
            output: self.literal(&rule.get("out"))?.or(output),
            config: own.or(config),
            files,
            making: Some(making),
        }))
    }

    /// Written-out content, as a file in the cache.
    fn literal(&self, value: &Yaml) -> Result<Option<PathBuf>> {
        let Some(text) = value.text()? else { return Ok(None) };
        let ending = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        // A case's settings are found by its input's path, so cases do not share one.
        let key = Key::of("written test", &(text, value.place()));
        self.store
            .find(key)
            .map_or_else(|| self.store.write(key, [text, ending].concat().as_bytes()), Ok)
            .map(Some)
    }

    fn generated(&mut self, place: &Yaml, count: i64, inherited: &Inherited) -> Result<Input> {
        let command = self
            .with_constants(place.as_text().unwrap_or_default())?
            .replace("{count}", &count.to_string());
        let seed =
            seed(&[self.salt.unwrap_or_default(), &inherited.salt].concat(), count, &command);
        let words = shlex::split(&command).unwrap_or_default();
        place.require_passable(&words)?;
        let Some((program, arguments)) = words.split_first() else {
            return Err(place
                .error("this is no command")
                .remedy("write the generator, then its arguments, with any quotes closed"));
        };
        let fill =
            |word: &String| SEED.replace_all(word, seed.to_string()).replace("{name}", "testcase");
        Ok(Input::Generated {
            generator: self.program(place, program)?,
            arguments: arguments.iter().map(fill).collect(),
            seed: SEED.is_match(&command).then_some(seed),
        })
    }
}

fn seed(salt: &str, count: i64, command: &str) -> u32 {
    let copy = if count == 1 { String::new() } else { format!(":{}", count - 1) };
    let hash = Sha512::digest([salt, &copy, command.trim()].concat());
    hash.last_chunk().map_or(0, |last| u32::from_be_bytes(*last) % (1 << 31))
}
