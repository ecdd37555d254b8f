//! The jury's front page: the clock, the problems and the backup.

use std::io::Read;

use askama::Template;
use axum::body::Body;
use axum::http::header;
use axum::response::IntoResponse;

use crate::contest::clock::{self, Phase};
use crate::contest::ledger::{Change, Ledger};
use crate::contest::problems::Hosted;
use crate::contest::records::{ProblemEntry, RejudgeState};
use crate::contest::refusal::{Granted, Ground, no_such};
use crate::contest::visibility::View;
use crate::error::Doing;
use crate::web::layout::{Label, Moment, sentence};
use crate::web::visit::{Reply, Visit, download};
use crate::{db, package};

const HOME: &str = "/jury";

#[derive(Template)]
#[template(path = "web/jury.html")]
struct Overview<'a> {
    visit: &'a Visit,
    view: View<'a>,
    ledger: &'a Ledger,
}

impl Overview<'_> {
    fn tests(&self, problem: &ProblemEntry) -> usize {
        self.visit
            .app
            .queue
            .problems
            .get(&problem.id)
            .map_or(0, |hosted| hosted.problem.tests.len())
    }
}

pub fn overview(visit: &Visit) -> Reply {
    visit.page(
        "Jury",
        &visit.jury_view(|view, ledger| Ok(Overview { visit, view, ledger }.render()?))?,
    )
}

/// A bare number is minutes.
fn length(typed: &str) -> Granted<clock::Millis> {
    let length = clock::parse_length(typed).or_else(|| clock::parse_length(&format!("{typed}m")));
    length.ok_or_else(|| Ground::Invalid.because("Give a length of time, such as 15m or 1h 30m."))
}

pub fn start(visit: &Visit) -> Reply {
    let delay = visit.fields.given("in").map_or(Ok(0), length)?;
    visit.act(HOME, |edit, actor| edit.start(actor, edit.now + delay))
}

pub fn extend(visit: &Visit) -> Reply {
    let by = length(visit.fields.text("by"))?;
    visit.act(HOME, |edit, actor| edit.extend(actor, by))
}

pub fn end(visit: &Visit) -> Reply {
    visit.act(HOME, |edit, actor| edit.end(actor))
}

pub fn thaw(visit: &Visit) -> Reply {
    // The resolver is on the projector, where the jury's page must not appear.
    let then = if visit.fields.is_yes("on_stage") { "/scoreboard/projector" } else { HOME };
    visit.act(then, |edit, actor| edit.thaw(actor))
}

pub fn finalize(visit: &Visit) -> Reply {
    visit.act(HOME, |edit, actor| edit.finalize(actor))
}

/// If the problem does not load or build, the old version stays.
pub fn reload(visit: &Visit) -> Reply {
    let (id, app) = (visit.path.text("problem"), &visit.app);
    let index = visit.view(|view| view.problems().iter().position(|problem| problem.id == id));
    let index = index.ok_or_else(|| no_such("problem"))?;
    let (path, salt) = (app.config.problems[index].clone(), app.config.seed_salt.clone());
    let (host, own_id) = (app.clone(), id.to_owned());
    let (entry, warnings) = app.crew.pause_for(move |engine| {
        let problem = package::load(&path, &engine.store, &engine.languages, salt.as_deref())?;
        let (hosted, mut warnings) = Hosted::prepare(engine, problem, &|_| ())?;
        let entry = ProblemEntry { id: own_id, ..ProblemEntry::new(index, &hosted.problem) };
        // Within the pause, so that what queued meanwhile is judged by the new version.
        warnings.extend(host.host(&entry.id, hosted)?);
        Ok((entry, warnings))
    })?;
    let title = format!("Problem {} is reloaded", entry.label);
    app.database.edit(|edit| {
        edit.log(&visit.author()?.username, format!("reloaded problem {}", entry.label));
        let mut contest = edit.ledger.contest.clone();
        contest.problems[index] = entry;
        edit.changes.push(Change::Contest(contest));
        Ok(())
    })?;
    let mut paragraphs: Vec<String> =
        warnings.iter().map(|warning| sentence(&format!("Warning: {warning}"))).collect();
    paragraphs.push("New submissions are judged by this version. Earlier verdicts stand until you rejudge them.".into());
    visit.notice(&title, &paragraphs, Some((HOME, "Back to the jury's page")))
}

pub fn backup(visit: &Visit) -> Reply {
    let (database, actor) = (&visit.app.database, &visit.author()?.username);
    let copy = database.backup()?;
    let length = copy.metadata().doing("read the backup")?.len().to_string();
    database.edit(|edit| {
        edit.log(actor, "downloaded a backup");
        Ok(())
    })?;
    let chunks = futures_util::stream::try_unfold(copy, |copy| async move {
        let mut chunk = Vec::new();
        tokio::task::block_in_place(|| (&copy).take(1 << 18).read_to_end(&mut chunk))?;
        std::io::Result::Ok((!chunk.is_empty()).then_some((chunk, copy)))
    });
    let file = download(db::FILE_NAME, "application/vnd.sqlite3", Body::from_stream(chunks))?;
    Ok(([(header::CONTENT_LENGTH, length)], file).into_response())
}
