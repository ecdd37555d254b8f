//! Language definitions that are made at run time, for a package's `build` and `run` scripts, and
//! Checktestdata.

use std::path::{Path, PathBuf};

use judge_core::error::{Error, Result};
use judge_core::language::Language;
use memchr::memmem;

use super::engine::Engine;
use super::source_file::SourceFile;

pub(super) const ID_PREFIX: &str = "script-";
const BUILD_SCRIPT: &str = r#"
[ ! -f build ] || ./build || exit
[ -f run ] || { echo 'the build script left no file called run' >&2; exit 1; }
for made in *; do [ "$made" = out ] || cp -RL -- "$made" out/ || exit; done
"#;

fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| word.to_string()).collect()
}

fn escape_glob(path: &Path) -> String {
    glob::Pattern::escape(&path.to_string_lossy())
}

/// The scripts see the system's programs, and each toolchain that one of the files names.
pub(super) fn script_language(engine: &Engine, files: &[SourceFile]) -> Language {
    let is_named = |tool: &String| {
        let scripts = files.iter().filter(|file| !file.bytes.contains(&0));
        scripts
            .flat_map(|file| memmem::find_iter(&file.bytes, tool).map(|at| (&file.bytes, at)))
            .any(|(bytes, at)| {
                let mut neighbours =
                    bytes[..at].last().into_iter().chain(bytes.get(at + tool.len()));
                !neighbours.any(u8::is_ascii_alphanumeric)
            })
    };
    let named = engine.languages.all().iter().filter(|language| language.tool.iter().any(is_named));
    let toolchains: Vec<_> = named.filter_map(|language| engine.toolchain(language).ok()).collect();
    let homes = toolchains.iter().flat_map(|it| it.runtime_home.iter().chain([&it.home]));
    let mut path: Vec<String> = homes.map(|home| format!("{home}/bin")).collect();
    path.retain(|folder| folder != "/usr/bin");
    path.push("/usr/local/bin:/usr/bin:/bin".into());
    let fingerprints: Vec<_> = toolchains.iter().map(|toolchain| toolchain.fingerprint).collect();
    Language {
        // Toolchains and compilers' containers are cached by language id.
        id: format!("{ID_PREFIX}{}", judge_core::cache::Key::new("toolchains", &fingerprints)),
        name: "a shell script".into(),
        extensions: strings(&["sh"]),
        tool: strings(&["/bin/sh"]),
        expose: toolchains
            .iter()
            .flat_map(|it| &it.exposed)
            .map(|path| escape_glob(path))
            .collect(),
        compile: strings(&["{tool}", "-c", BUILD_SCRIPT]),
        // Through the shell, which also starts a script that has no #! line.
        run: strings(&["{tool}", "-c", r#"exec "$0" "$@""#, "{program}/run"]),
        environment: [("PATH".into(), path.join(":"))].into(),
        ..Language::default()
    }
}

/// `pyctd` turns the file into a Python program, which needs no library.
pub(super) fn checktestdata_language() -> Result<Language> {
    let folders: Vec<PathBuf> =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let mut places = folders.iter().filter(|it| it.is_absolute()).map(|it| it.join("pyctd"));
    let pyctd = places.find(|path| path.is_file()).and_then(|path| path.canonicalize().ok());
    let pyctd = pyctd.ok_or_else(|| {
        Error::machine("it needs `pyctd`, which is not on PATH (pipx install checktestdata)")
    })?;
    let home_of = |tool: &Path| tool.ancestors().nth(2).unwrap_or(Path::new("/")).to_owned();
    let python = shebang_python(&pyctd);
    let real = python.as_ref().and_then(|python| python.canonicalize().ok());
    // A virtual environment, and the Python that it was made from.
    let homes = [Some(&pyctd), python.as_ref(), real.as_ref()].into_iter().flatten();
    let parts = |home: PathBuf| ["bin", "lib", "lib64", "pyvenv.cfg"].map(|part| home.join(part));
    // Where pyctd is a version manager's shim, that manager's Python has the package.
    let python =
        python.as_ref().map_or("{tool}".into(), |python| python.to_string_lossy().into_owned());
    Ok(Language {
        id: "checktestdata".into(),
        name: "Checktestdata".into(),
        extensions: strings(&["ctd"]),
        tool: vec![if real.is_some() { python.clone() } else { "python3".into() }],
        locate: strings(if real.is_some() {
            &[]
        } else {
            &["-c", "import sys; print(sys.executable)"]
        }),
        expose: homes
            .flat_map(|tool| parts(home_of(tool)))
            .map(|path| escape_glob(&path))
            .collect(),
        compile: strings(&[&python, "-m", "checktestdata", "--convert", "out/main.py", "{entry}"]),
        run: strings(&[&python, "-B", "{program}/main.py"]),
        environment: [("PYTHONUSERBASE".into(), home_of(&pyctd).to_string_lossy().into())].into(),
        ..Language::default()
    })
}

/// The Python that a script's `#!` line names by its path.
fn shebang_python(script: &Path) -> Option<PathBuf> {
    let start = judge_core::files::head(script, 1024);
    let start = String::from_utf8_lossy(&start);
    let path = Path::new(start.strip_prefix("#!")?.split_whitespace().next()?);
    let name = path.file_name()?.to_str()?;
    (path.is_absolute() && name.starts_with("py") && path.is_file()).then(|| path.into())
}
