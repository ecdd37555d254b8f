//! Finding the real compiler or interpreter behind a name on PATH, and the folders that it needs.

use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::{Language, Languages, Values};
use crate::error::{Error, Result};
use crate::store::{Key, Stamp, Store};
use crate::text;

/// The parts of a toolchain's home that are exposed. Never all of it: it may be ~ or /opt.
const HOME_PARTS: [&str; 5] = ["bin", "include", "lib", "lib64", "libexec"];
/// These stand on PATH under a compiler's name, and would look for it again inside the sandbox.
const WRAPPERS: [&str; 4] = ["ccache", "sccache", "distcc", "icecc"];
/// A version manager that we do not know may change its mind without our seeing it.
const TRUST_A_SHIM_FOR: Duration = Duration::from_secs(3600);

#[derive(Debug)]
pub struct Toolchain {
    pub tool: String,
    pub home: String,
    pub runtime_home: Option<String>,
    /// The flag that picks a quicker linker, if one is installed.
    pub linker: Option<String>,
    pub exposed: Vec<PathBuf>,
    /// Changes when the toolchain is replaced.
    pub identity: Key,
}

/// What a shim answered, kept because asking takes longer than judging.
#[derive(Serialize, Deserialize)]
struct Located {
    tool: PathBuf,
    stamp: Option<Stamp>,
    at: SystemTime,
}

impl Toolchain {
    /// With `afresh`, shims are asked again whatever the cache says.
    pub fn find(
        language: &Language,
        languages: &Languages,
        store: &Store,
        afresh: bool,
    ) -> Result<Self> {
        let mut toolchain = Self::find_own(language, store, afresh)?;
        if let Some(runtime) = &language.runtime {
            let runtime = Self::find_own(languages.by_id(runtime)?, store, afresh)?;
            toolchain.identity = Key::of("toolchain", &(toolchain.identity, runtime.identity));
            toolchain.exposed.extend(runtime.exposed);
            toolchain.runtime_home = Some(runtime.home);
        }
        Ok(toolchain)
    }

    pub fn is_on_path(language: &Language) -> bool {
        candidates(language).next().is_some()
    }

    fn find_own(language: &Language, store: &Store, afresh: bool) -> Result<Self> {
        let mut complaint = None;
        for candidate in candidates(language) {
            match locate(language, &candidate, store, afresh) {
                Ok(tool) => return Self::at(language, &tool),
                Err(words) => {
                    complaint = complaint.or(Some(format!("{}: {words}", text::path(&candidate))))
                }
            }
        }
        let tool = text::escape(language.tool[0].as_bytes());
        let how = language
            .install
            .as_ref()
            .map_or(String::new(), |how| format!(" ({})", text::escape(how.as_bytes())));
        let state = if complaint.is_some() { "does not start" } else { "is not on PATH" };
        Err(Error::machine(format!("{} needs `{tool}`, which {state}", language.name))
            .detail(complaint.unwrap_or_default())
            .remedy(format!("install it{how}, then check it with `judge doctor`")))
    }

    fn at(language: &Language, tool: &Path) -> Result<Self> {
        let home_of = |tool: &Path| tool.ancestors().nth(2).unwrap_or(Path::new("/")).to_owned();
        let under = |home: &Path, patterns: &[String]| -> Vec<PathBuf> {
            let values =
                Values::default().with("home", glob::Pattern::escape(&home.to_string_lossy()));
            patterns
                .iter()
                .flat_map(|pattern| glob::glob(&values.word(pattern)))
                .flatten()
                .flatten()
                .collect()
        };
        let tool =
            under(&home_of(tool), &language.real_tool).into_iter().next().unwrap_or(tool.into());
        let home = home_of(&tool);

        let mut exposed = under(&home, &language.expose);
        let too_wide = [
            Some("/".into()),
            Some("/usr".into()),
            Some("/usr/local".into()),
            std::env::home_dir(),
        ];
        exposed.retain(|path| !too_wide.iter().flatten().any(|wide| wide == path));
        exposed.extend(HOME_PARTS.map(|part| home.join(part)).into_iter().chain([tool.clone()]));

        let linker =
            language.linkers.iter().find(|name| home.join(format!("bin/ld.{name}")).exists());
        let linker = linker.map(|name| format!("-fuse-ld={name}"));
        let stamps: Vec<_> =
            under(&home, &language.parts).iter().chain([&tool]).map(Stamp::of).collect();
        let [Some(tool), Some(home)] = [&tool, &home].map(|path| path.to_str().map(String::from))
        else {
            return Err(Error::machine(format!("the path {} is not UTF-8", text::path(&tool)))
                .remedy("install it elsewhere"));
        };
        Ok(Self {
            identity: Key::of("toolchain", &(&tool, stamps)),
            tool,
            home,
            runtime_home: None,
            linker,
            exposed,
        })
    }
}

fn candidates(language: &Language) -> impl Iterator<Item = PathBuf> {
    let folders: Vec<PathBuf> =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let places = move |name: &String| -> Vec<PathBuf> {
        // A relative folder would make the current one, which may hold hand-ins, a place for compilers.
        let on_path = folders.iter().map(|folder| folder.join(name));
        on_path.chain([name.into()]).filter(|path| path.is_absolute()).collect()
    };
    language.tool.iter().flat_map(places).filter(|path| {
        let is_wrapper = || {
            path.canonicalize().is_ok_and(|real| WRAPPERS.iter().any(|name| real.ends_with(name)))
        };
        path.metadata()
            .is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
            && !is_wrapper()
    })
}

/// The real tool behind `candidate`, or what it said when it failed.
fn locate(
    language: &Language,
    candidate: &Path,
    store: &Store,
    afresh: bool,
) -> std::result::Result<PathBuf, String> {
    if language.locate.is_empty() {
        return Ok(resolve_links(candidate));
    }
    let depends: Vec<_> = language.locate_depends.iter().map(|entry| state_of(entry)).collect();
    let key = Key::of(
        "located",
        &(candidate.as_os_str(), Stamp::of(candidate), &language.locate, depends),
    );
    let known = store
        .read(key)
        .filter(|_| !afresh)
        .and_then(|bytes| serde_json::from_slice::<Located>(&bytes).ok());
    if let Some(known) = known
        && known.stamp == Stamp::of(&known.tool)
        && known.at.elapsed().is_ok_and(|age| age < TRUST_A_SHIM_FOR)
    {
        return Ok(known.tool);
    }

    // From the root folder, so that no rust-toolchain.toml or .python-version beside a submission has a say.
    let answer = Command::new(candidate)
        .args(&language.locate)
        .current_dir("/")
        .stdin(Stdio::null())
        .output();
    let answer = answer.map_err(|cause| crate::error::reason(&cause))?;
    let printed = PathBuf::from(String::from_utf8_lossy(&answer.stdout).trim());
    let named = if printed.is_dir() {
        printed.join("bin").join(candidate.file_name().unwrap_or_default())
    } else {
        printed
    };
    if !answer.status.success() || !named.is_file() {
        return Err(text::excerpt(&answer.stderr, 4, 200));
    }
    let tool = resolve_links(&named);
    let record = Located { stamp: Stamp::of(&tool), tool, at: SystemTime::now() };
    // Failing to remember only costs time.
    _ = serde_json::to_vec(&record).map(|bytes| store.write(key, &bytes));
    Ok(record.tool)
}

/// Follows links, but keeps the name where the real folder has it too: clang++ is a link to clang.
fn resolve_links(path: &Path) -> PathBuf {
    let real = path.canonicalize().unwrap_or(path.into());
    let namesake = real.with_file_name(path.file_name().unwrap_or(OsStr::new("")));
    let beside = |link: PathBuf| link.components().count() == 1;
    if std::fs::read_link(&namesake).is_ok_and(beside)
        && namesake.canonicalize().is_ok_and(|target| target == real)
    {
        namesake
    } else {
        real
    }
}

/// The value of `$NAME`, and the content of the file at `$NAME/rest`.
fn state_of(entry: &str) -> Option<(std::ffi::OsString, Option<Key>)> {
    let (name, rest) = entry
        .trim_start_matches('$')
        .split_once('/')
        .unwrap_or((entry.trim_start_matches('$'), ""));
    let value = std::env::var_os(name)?;
    let content =
        (!rest.is_empty()).then(|| Key::of_file(&Path::new(&value).join(rest)).ok()).flatten();
    Some((value, content))
}
