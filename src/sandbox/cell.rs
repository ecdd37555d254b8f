//! A warm helper with a fixed view of the machine.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use super::exposure::{Exposure, expose};
use super::facts::{Command, Progress, Stop, Usage};
use super::link::{Link, failure};
use super::scratch::Scratch;
use super::wire::{Furnishing, Reply, Request};
use super::{Sandbox, Tier, input};
use crate::error::{Doing, Result};
use crate::text;

/// What a cell's programs can read, besides the system's own programs and libraries.
#[derive(Default)]
pub struct View {
    /// Toolchains, seen at their own paths.
    pub paths: Vec<PathBuf>,
    /// Folders of the cache, each seen at [`Cell::folder`] of its name.
    pub folders: Vec<(&'static str, PathBuf)>,
    /// Makes a fork or a thread past the cap fail. Otherwise the whole run is stopped there.
    /// Refusing means pausing each fork, which a signal can interrupt; shells take that badly.
    pub refuse_excess_tasks: bool,
    /// Lets a program read its own /proc folder even in the `landlock` tier.
    pub reads_proc: bool,
}

pub enum News {
    Progress(Progress),
    Finished(Usage),
}

pub struct Cell {
    link: Link,
    /// Where large inputs are copied to, in the tier that cannot mount them.
    copies: Option<PathBuf>,
    folders: Vec<(&'static str, String)>,
    scratch: String,
}

impl Cell {
    pub(super) fn open(mut link: Link, sandbox: &Sandbox, view: &View) -> Result<Self> {
        let (tier, delegation) = (sandbox.tier, sandbox.delegation.as_ref().ok());
        let mut exposures = expose(&view.paths, &sandbox.hidden);
        let copies = (tier == Tier::Landlock).then(|| sandbox.vacant.clone());
        exposures.extend(
            copies
                .iter()
                .map(|folder| Exposure::Path { host: folder.into(), inside: folder.into() }),
        );
        let mut folders = Vec::new();
        for (name, host) in &view.folders {
            let inside = match (tier, host.to_str()) {
                (Tier::Namespaces, _) => format!("/{name}"),
                (_, Some(host)) => host.into(),
                (_, None) => return Err(failure(&format!("{} is not UTF-8", text::path(host)))),
            };
            exposures.push(Exposure::Path { host: host.into(), inside: inside.clone().into() });
            folders.push((*name, inside));
        }
        let furnishing = Furnishing {
            exposures,
            refuse_excess_tasks: view.refuse_excess_tasks,
            reads_proc: view.reads_proc,
            core: rustix::thread::sched_getcpu(),
        };
        link.send(&Request::Furnish(furnishing), delegation.map(AsFd::as_fd).as_slice())?;
        match link.receive()? {
            (Reply::Furnished { scratch }, _) => Ok(Self { link, copies, folders, scratch }),
            _ => Err(out_of_turn()),
        }
    }

    /// Where programs see the view's folder of this name.
    pub fn folder(&self, name: &str) -> Option<&str> {
        self.folders.iter().find(|(known, _)| *known == name).map(|(_, inside)| inside.as_str())
    }

    /// Where programs see their scratch folder, which is also where they start.
    pub fn scratch_path(&self) -> &str {
        &self.scratch
    }

    /// The next run's scratch folder: to fill before the run, and to collect from after it.
    pub fn scratch(&mut self) -> Result<Scratch> {
        self.link.send(&Request::Scratch, &[])?;
        let (_, mut descriptors) = self.link.receive()?;
        descriptors.pop().map(Scratch::new).ok_or_else(out_of_turn)
    }

    /// The file's content as a stdin that cannot be changed and does not lead back to it.
    pub fn input(&self, path: &Path) -> Result<OwnedFd> {
        input::protect(path, self.copies.as_deref())
    }

    /// Content that `fill` writes, as a stdin that cannot be changed.
    pub fn input_from(
        &self,
        fill: impl FnOnce(&mut std::fs::File) -> std::io::Result<()>,
    ) -> Result<OwnedFd> {
        input::sealed(fill).doing("prepare a program's input")
    }

    /// Starts a run with these as stdin, stdout and stderr. [`Self::news`] then tells of its end.
    pub fn start(&mut self, command: Command, streams: [BorrowedFd; 3]) -> Result<()> {
        self.link.send(&Request::Run(command), &streams)
    }

    /// Asks for [`News::Progress`]. A run that has ended meanwhile gives [`News::Finished`] alone.
    pub fn probe(&mut self) -> Result<()> {
        self.link.send(&Request::Probe, &[])
    }

    pub fn stop(&mut self, reason: Stop) -> Result<()> {
        self.link.send(&Request::Stop(reason), &[])
    }

    /// Blocks until there is news; the cell's descriptor is readable when there is.
    pub fn news(&mut self) -> Result<News> {
        match self.link.receive()?.0 {
            Reply::Progress(progress) => Ok(News::Progress(progress)),
            Reply::Finished(usage) => Ok(News::Finished(usage)),
            _ => Err(out_of_turn()),
        }
    }
}

impl AsFd for Cell {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.link.socket.fd.as_fd()
    }
}

fn out_of_turn() -> crate::error::Error {
    failure("the helper answered out of turn")
}
