//! Taking an upload, and auditing those that wait.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use judge_contest::{clock, id_from_name};
use judge_core::error::{Error, Result};
use judge_core::finding::Finding;
use judge_core::sync::lock;
use judge_core::units::MIB;
use judge_engine::program::in_background;
use judge_formats::UploadedArchive;
use tempfile::TempDir;

use super::audit::{Audit, AuditFinding, audit};
use crate::db::Upload;
use crate::problems::{Package, ProblemOptions, Scanner, VersionStore, require_sandbox};
use crate::queue::{Queue, catch_panic};
use crate::stage_progress;

pub const MAX_UPLOAD_BYTES: u64 = 1024 * MIB;
const MAX_UPLOADS: usize = 2000;
const BACKLOG_PAUSE: Duration = Duration::from_millis(100);

pub struct ReceivedFile {
    /// Safe to print.
    pub name: String,
    /// Holds the file, and what is unpacked from it.
    pub folder: TempDir,
}

impl ReceivedFile {
    pub fn path(&self) -> PathBuf {
        self.folder.path().join("archive")
    }
}

#[derive(Clone)]
pub struct RunningAudit {
    pub upload: u64,
    pub stage: String,
    pub percent: usize,
    pub findings: Vec<AuditFinding>,
    is_cancelled: Arc<AtomicBool>,
}

pub struct Uploads {
    /// With the site's root.
    store: VersionStore,
    queue: Arc<Queue>,
    /// Held by the thread that audits.
    auditing: Mutex<()>,
    running: Mutex<Option<RunningAudit>>,
    is_stopping: AtomicBool,
    revision: AtomicU64,
}

impl Uploads {
    pub(crate) fn new(store: VersionStore, queue: Arc<Queue>) -> Self {
        let (auditing, running, is_stopping, revision) = Default::default();
        Self { store, queue, auditing, running, is_stopping, revision }
    }

    /// Grows whenever an upload or an audit changes.
    pub fn revision(&self) -> u64 {
        self.revision.load(Ordering::SeqCst)
    }

    fn touch(&self) {
        self.revision.fetch_add(1, Ordering::SeqCst);
        self.store.database.notify();
    }

    pub fn running(&self) -> Option<RunningAudit> {
        lock(&self.running).clone()
    }

    /// Returns the upload's id, and whether it is new. It runs no program, and after an error nothing
    /// is stored.
    pub fn add(self: &Arc<Self>, file: &ReceivedFile, uploader: &str) -> Result<(u64, bool)> {
        let VersionStore { engine, database } = &self.store;
        let (cache, languages) = (&engine.cache, &engine.languages);
        require_sandbox(engine)?;
        if database.uploads()?.len() >= MAX_UPLOADS {
            return Err(Error::input(format!("a server keeps at most {MAX_UPLOADS} uploads"))
                .remedy("delete some; the contests that use them keep their problems"));
        }
        // The files are on the disk twice while they are stored.
        let max_unpacked_bytes = database.store.room_for_uploads() / 2;
        let archive = UploadedArchive { path: &file.path(), name: &file.name, max_unpacked_bytes };
        let problem = archive.load(&file.folder.path().join("package"), cache, languages)?;
        let scanner = Scanner { excluded: Vec::new(), cache, languages };
        let (package, files) = scanner.scan(&problem.root, &problem)?;
        let id = id_from_name(&problem.id);
        // A file beside the folder may be named after it.
        let is_named_by_folder = problem.root.ends_with(&problem.id);
        let package = package.into_upload(if is_named_by_folder { problem.id } else { id.clone() });
        let upload = Upload {
            id: 0,
            problem: id,
            name: problem.name,
            file_name: file.name.clone(),
            uploader: uploader.into(),
            time: clock::now(),
            findings: None,
        };
        let added = database.add_upload(&upload, &package, &BTreeMap::from_iter(files))?;
        self.audit_in_background();
        Ok(added)
    }

    pub fn delete(&self, id: u64) -> Result<()> {
        let deleted = self.store.database.delete_upload(id);
        if let Some(running) = self.running().filter(|running| running.upload == id) {
            running.is_cancelled.store(true, Ordering::SeqCst);
        }
        self.touch();
        deleted
    }

    pub fn audit_again(self: &Arc<Self>, id: u64) -> Result<()> {
        self.store.database.forget_upload_audit(id)?;
        self.audit_in_background();
        Ok(())
    }

    /// An audit that is running starts over at the next start.
    pub fn stop(&self) {
        self.is_stopping.store(true, Ordering::SeqCst);
    }

    /// Audits each upload that has no audit, the oldest first.
    pub fn audit_in_background(self: &Arc<Self>) {
        self.touch();
        let uploads = self.clone();
        std::thread::spawn(move || {
            let _auditing = lock(&uploads.auditing);
            if let Err(error) = uploads.audit_all() {
                (uploads.queue.alert)(&format!("an upload is not audited: {error}"));
            }
        });
    }

    fn audit_all(self: &Arc<Self>) -> Result<()> {
        let database = &self.store.database;
        let is_stopping = || self.is_stopping.load(Ordering::SeqCst);
        while let Some(upload) =
            database.uploads()?.iter().rfind(|it| it.findings.is_none()).filter(|_| !is_stopping())
        {
            let audit =
                catch_panic(|| self.audit(upload.id)).unwrap_or_else(|crash| Some(Err(crash)));
            // The signal that stops the server may have killed a program too.
            let audit = audit.filter(|_| !is_stopping()).map(|it| it.unwrap_or_else(Audit::failed));
            let stored = audit.map(|it| database.set_upload_audit(upload.id, it.counts(), &it));
            *lock(&self.running) = None;
            self.touch();
            stored.transpose()?;
        }
        Ok(())
    }

    /// `None` if it was stopped.
    fn audit(self: &Arc<Self>, upload: u64) -> Option<Result<Audit>> {
        let _span = tracing::info_span!("audit", upload).entered();
        let (uploads, is_cancelled) = (self.clone(), Arc::<AtomicBool>::default());
        let (stage, findings) = ("reading the files".into(), Vec::new());
        *lock(&self.running) = Some(RunningAudit {
            upload,
            stage,
            percent: 0,
            findings,
            is_cancelled: is_cancelled.clone(),
        });
        self.touch();
        let may_go_on = move || {
            let is_wanted = || {
                !is_cancelled.load(Ordering::SeqCst) && !uploads.is_stopping.load(Ordering::SeqCst)
            };
            while is_wanted() && uploads.queue.has_live_backlog() {
                std::thread::sleep(BACKLOG_PAUSE);
            }
            is_wanted()
        };
        let update = |change: &dyn Fn(&mut RunningAudit)| {
            lock(&self.running).iter_mut().for_each(change);
            self.touch();
        };
        let observe = stage_progress::observer(|stage, percent| {
            update(&|it| (it.stage, it.percent) = (stage.clone(), percent))
        });
        let show =
            |found: &[Finding]| update(&|it| it.findings = found.iter().map(Into::into).collect());
        in_background(may_go_on, || {
            let package: Option<Package> = self.store.database.upload_package(upload)?;
            let package = package.ok_or_else(|| Error::input("the upload was deleted"))?;
            let mut problem = self.store.load(&package, &ProblemOptions::default())?;
            audit(&self.store.engine, &mut problem, &observe, &show)
        })
    }
}
