//! `--watch`: running a command again whenever one of its files is saved.
//!
//! Each run is a child process with the same arguments. A save kills the run that is under way, so
//! nothing is reported or cached for files that have changed since they were read.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::path::{Component, Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use clap::Args;
use judge_core::cache::Cache;
use judge_core::error::{Context, Error, Result};
use judge_core::files::entries;
use judge_core::text;
use judge_tools::report::style;
use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use rustix::process::{self, Pid, Signal};

use crate::exit::Exit;
use crate::output;

/// Set for the child process, which has `--watch` among its arguments too.
const CHILD_VARIABLE: &str = "JUDGE_WATCHED_RUN";
/// An editor's save, or a checkout, is several events in a row.
const QUIET_TIME: Duration = Duration::from_millis(100);
const EXIT_CHECK_INTERVAL: Duration = Duration::from_millis(20);
const ERASE_PROGRESS_BAR: &str = "\r\x1b[2K";
const MAX_FOLDERS: usize = 10_000;
const TEMPORARY_ENDINGS: [&str; 8] =
    ["~", ".swp", ".swx", ".tmp", ".kate-swp", "___jb_tmp___", "___jb_old___", "__pycache__"];
/// Vim makes a file of this name to see whether it may write in a folder.
const VIM_PROBE: &str = "4913";

#[derive(Args)]
pub struct WatchFlag {
    /// Run again whenever a file is saved, until Ctrl-C; only what has changed is redone
    #[arg(long)]
    watch: bool,
}

/// What a command reads and writes.
pub struct WatchedPaths {
    /// As `PROBLEM` takes them: a bundled id, or a manifest that stands for its folder.
    pub problems: Vec<PathBuf>,
    /// Other files and folders that it reads.
    pub inputs: Vec<PathBuf>,
    /// Files that it writes, which must not start another run.
    pub outputs: Vec<PathBuf>,
}

impl WatchFlag {
    pub fn is_given(&self) -> bool {
        self.watch
    }

    /// Calls `run_once`; or with `--watch`, has a child process do so after each save. `paths` is
    /// called before each run, since a save may change them.
    pub fn run(
        &self,
        paths: impl Fn() -> WatchedPaths,
        run_once: impl FnOnce() -> Result<Exit>,
    ) -> Result<Exit> {
        if !self.watch {
            return run_once();
        }
        if std::env::var_os(CHILD_VARIABLE).is_some() {
            _ = process::set_parent_process_death_signal(Some(Signal::TERM));
            return run_once();
        }
        let mut scope = Scope::new(paths())?;
        // A mistyped name is no passing state. The command says what is wrong with it.
        if !scope.roots.iter().all(|root| root.exists()) {
            return run_once();
        }
        if scope.roots.is_empty() {
            return Err(Error::input(
                "a bundled problem never changes, so there is nothing to watch",
            )
            .remedy("leave out --watch, or name a problem's folder"));
        }
        loop {
            let (_watcher, saves) = scope.watch()?;
            let first = run_until_saved(&saves)?;
            // The earlier ones may be an editor's temporary files.
            let later = std::iter::from_fn(|| saves.recv_timeout(QUIET_TIME).ok());
            let saved = later.filter(|path| path.exists()).last().unwrap_or(first);
            let here = std::env::current_dir().unwrap_or_default();
            let name = text::path(saved.strip_prefix(here).unwrap_or(&saved));
            status(&format!("── {name} changed ──"));
            scope = Scope::new(paths())?;
        }
    }
}

fn status(line: &str) {
    output::print_stderr(&format!("\n{}\n", style::paint(style::HELP, line)));
}

/// Runs the command, and returns the first file that is saved during or after the run.
fn run_until_saved(saves: &Receiver<PathBuf>) -> Result<PathBuf> {
    let mut child = start_child()?;
    while child.try_wait().context("wait for a run")?.is_none() {
        if let Ok(saved) = saves.recv_timeout(EXIT_CHECK_INTERVAL) {
            _ = process::kill_process(Pid::from_child(&child), Signal::TERM);
            child.wait().context("wait for a run")?;
            if io::stderr().is_terminal() {
                output::print_stderr(ERASE_PROGRESS_BAR);
            }
            return Ok(saved);
        }
    }
    status("watching for changes; Ctrl-C stops");
    saves.recv().map_err(|_| Error::machine("the watching of files has stopped"))
}

fn start_child() -> Result<Child> {
    let mut arguments = std::env::args_os();
    let mut command = Command::new("/proc/self/exe");
    command.arg0(arguments.next().unwrap_or_default()).args(arguments);
    command.env(CHILD_VARIABLE, "1").stdin(Stdio::null()).spawn().context("start a run")
}

/// Which paths count. All are absolute, and in folders whose links are resolved.
#[derive(Clone)]
struct Scope {
    roots: BTreeSet<PathBuf>,
    outputs: Vec<PathBuf>,
    cache: PathBuf,
}

impl Scope {
    fn new(WatchedPaths { problems, inputs, outputs }: WatchedPaths) -> Result<Self> {
        let cache = Cache::open()?;
        let is_bundled = |named: &PathBuf| {
            !named.is_dir() && judge_formats::bundled_ids().any(|id| named.as_os_str() == id)
        };
        let problems = problems.into_iter().filter(|named| !is_bundled(named)).map(|named| {
            let folder = judge_formats::root_of(&named, &cache).ok();
            folder.filter(|folder| !folder.starts_with(cache.root())).unwrap_or(named)
        });
        Ok(Self {
            roots: problems.chain(inputs).map(|path| resolve_folder(&path)).collect(),
            outputs: outputs.iter().map(|path| resolve_folder(path)).collect(),
            cache: resolve_folder(cache.root()),
        })
    }

    /// Watches folders, never files: an editor that saves by renaming replaces the file.
    fn watch(mut self) -> Result<(RecommendedWatcher, Receiver<PathBuf>)> {
        let folders = self.find_folders()?;
        let (sender, saves) = mpsc::channel();
        let on_event = move |event: notify::Result<Event>| {
            let saved = event.into_iter().filter(is_save).flat_map(|event| event.paths);
            saved.filter(|path| self.covers(path)).for_each(|path| _ = sender.send(path));
        };
        let refused = |cause: notify::Error| {
            Error::machine(format!("cannot watch files: {}", output::clip(&cause.to_string())))
                .remedy("raise fs.inotify.max_user_watches and max_user_instances with sysctl")
        };
        let mut watcher = notify::recommended_watcher(on_event).map_err(refused)?;
        for folder in folders {
            // A folder that has gone, or may not be read, is for the run to report.
            if let Err(cause) = watcher.watch(&folder, RecursiveMode::NonRecursive)
                && matches!(cause.kind, notify::ErrorKind::MaxFilesWatch)
            {
                return Err(refused(cause));
            }
        }
        Ok((watcher, saves))
    }

    /// The folders in and just above the roots. What a link leads to becomes a root too.
    fn find_folders(&mut self) -> Result<HashSet<PathBuf>> {
        let (mut pending, mut folders) = (Vec::from_iter(self.roots.clone()), HashSet::new());
        while let Some(path) = pending.pop() {
            if path.is_symlink() {
                pending.extend(path.canonicalize().ok().filter(|it| self.roots.insert(it.clone())));
            } else if path.is_dir() && folders.insert(path.clone()) {
                pending.extend(entries(&path).filter(|it| !self.is_ignored(it)));
            }
            if folders.len() > MAX_FOLDERS {
                return Err(Error::input(format!("--watch takes at most {MAX_FOLDERS} folders"))
                    .remedy("name the problem's own folder"));
            }
        }
        let above =
            |root: &PathBuf| root.ancestors().skip(1).find(|it| it.is_dir()).map(Into::into);
        folders.extend(self.roots.iter().filter_map(above));
        Ok(folders)
    }

    fn is_ignored(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with(['.', '#'])
            || name == VIM_PROBE
            || TEMPORARY_ENDINGS.iter().any(|ending| name.ends_with(ending))
            || path.starts_with(&self.cache)
    }

    fn covers(&self, path: &Path) -> bool {
        let is_inside = || path.ancestors().any(|folder| self.roots.contains(folder));
        let is_output = || self.outputs.iter().any(|output| is_written_for(path, output));
        self.roots.iter().any(|root| root.starts_with(path))
            || (is_inside() && !self.is_ignored(path) && !is_output())
    }
}

/// A write alone is no save: the file may be half written, or a log of this very command.
fn is_save(event: &Event) -> bool {
    matches!(
        event.kind,
        EventKind::Access(AccessKind::Close(AccessMode::Write))
            | EventKind::Create(_)
            | EventKind::Remove(_)
            | EventKind::Modify(ModifyKind::Name(_))
    )
}

/// Whether it is the output, a folder above it, or the numbered file that is written in its place.
fn is_written_for(path: &Path, output: &Path) -> bool {
    let [stem, own] = [path, output].map(|it| it.file_stem().unwrap_or_default().to_string_lossy());
    let number = stem.strip_prefix(&*own).and_then(|rest| rest.strip_prefix('-'));
    output.starts_with(path)
        || (number.is_some_and(|number| number.parse::<u32>().is_ok())
            && (path.parent(), path.extension()) == (output.parent(), output.extension()))
}

/// The absolute path, with the links in its folder resolved as far as that exists.
fn resolve_folder(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or(path.into());
    let has_name = matches!(path.components().next_back(), Some(Component::Normal(_)));
    let resolve = |above: &Path| {
        let rest = path.strip_prefix(above).ok()?;
        Some(PathBuf::from_iter(above.canonicalize().ok()?.iter().chain(rest)))
    };
    path.ancestors().skip(has_name.into()).find_map(resolve).unwrap_or(path.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_users_own_saves_count() {
        let scope = Scope {
            roots: ["/w/p".into(), "/w/.a.in".into()].into(),
            outputs: vec!["/w/p/out/index.html".into(), "/w/p/statement.pdf".into()],
            cache: "/w/p/cache".into(),
        };
        for name in ["", "p", ".a.in", "p/tests/1.in", "p/out/1.in", "p/statement-a.pdf"] {
            assert!(scope.covers(&Path::new("/w").join(name)), "{name}");
        }
        let others = "b.c p/.a.c.swp p/a.c~ p/#a.c# p/4913 p/cache/x p/out p/out/index.html \
            p/out/index-2.html p/statement.pdf";
        for name in others.split_whitespace() {
            assert!(!scope.covers(&Path::new("/w").join(name)), "{name}");
        }
    }
}
