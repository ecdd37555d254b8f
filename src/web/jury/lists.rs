//! All submissions, the queue, the balloons and the log.

use std::collections::{BTreeMap, HashSet};

use askama::Template;

use crate::contest::clock;
use crate::contest::ledger::Ledger;
use crate::contest::records::{LogEntry, Submission};
use crate::contest::visibility::View;
use crate::queue::{Activity, Claim, Profile};
use crate::web::layout::{Label, Moment, Pager};
use crate::web::submissions::Listing;
use crate::web::visit::{Reply, Visit};

const PENDING: &str = "pending";
const VERDICTS: [&str; 9] = [PENDING, "AC", "WA", "TLE", "MLE", "OLE", "RTE", "CE", "JE"];
const KINDS: [&str; 4] = ["contest", "practice", "trial", "ignored"];

#[derive(Template)]
#[template(path = "web/jury_submissions.html")]
struct Submissions<'a> {
    visit: &'a Visit,
    listing: Listing<'a>,
    pager: Pager,
    filters: [Filter<'a>; 5],
}

struct Filter<'a> {
    key: &'static str,
    title: &'static str,
    /// Each value, and what it is called.
    choices: Vec<(&'a str, String)>,
}

pub fn submissions(visit: &Visit) -> Reply {
    let content = visit.jury_view(|view, ledger| {
        let fits = |key: &str, own: &dyn Fn() -> String| {
            visit.fields.given(key).is_none_or(|wanted| wanted == own())
        };
        let chosen = view.submissions().rev().filter(|own| {
            fits("team", &|| own.account.clone())
                && fits("problem", &|| own.problem.clone())
                && fits("language", &|| own.language.clone())
                && fits("verdict", &|| {
                    view.outcome(own).map_or(PENDING.into(), |outcome| outcome.verdict.to_string())
                })
                && fits("kind", &|| {
                    if own.ignored {
                        "ignored".into()
                    } else {
                        format!("{:?}", own.purpose).to_lowercase()
                    }
                })
        });
        let (rows, pager) = Pager::of(visit, chosen)?;
        let filter = |key, title, choices| Filter { key, title, choices };
        let plain =
            |words: &[&'static str]| words.iter().map(|&word| (word, word.into())).collect();
        let filters = [
            filter(
                "team",
                "Team",
                ledger.accounts.values().map(|own| (&*own.id, own.name.clone())).collect(),
            ),
            filter(
                "problem",
                "Problem",
                view.problems()
                    .iter()
                    .map(|own| (&*own.id, format!("{}. {}", own.label, own.name)))
                    .collect(),
            ),
            filter(
                "language",
                "Language",
                view.languages().iter().map(|own| (&*own.id, own.name.clone())).collect(),
            ),
            filter("verdict", "Verdict", plain(&VERDICTS)),
            filter("kind", "Kind", plain(&KINDS)),
        ];
        Ok(Submissions { visit, listing: Listing::of_all(view, rows), pager, filters }.render()?)
    })?;
    visit.page("Submissions", &content)
}

pub fn ignore(visit: &Visit) -> Reply {
    let id = visit.id()?;
    visit.act(&format!("/submissions/{id}"), |edit, actor| {
        edit.ignore(actor, id, !visit.fields.is_yes("undo"))
    })
}

#[derive(Template)]
#[template(path = "web/queue.html")]
struct Queue<'a> {
    view: View<'a>,
    ledger: &'a Ledger,
    activity: Activity,
}

impl Queue<'_> {
    fn busy(&self, id: &str) -> usize {
        self.activity.claims.values().filter(|claim| claim.worker.as_deref() == Some(id)).count()
    }

    /// With their ids: the server first, then by name.
    fn workers(&self) -> Vec<(&String, &Profile)> {
        let mut workers = Vec::from_iter(&self.activity.workers);
        workers.sort_by_key(|(_, worker)| (worker.speed.is_some(), &worker.name));
        workers
    }

    /// Each language's versions, with the workers that have each.
    fn toolchains(&self) -> BTreeMap<&str, BTreeMap<&str, Vec<&str>>> {
        let mut all: BTreeMap<_, BTreeMap<_, Vec<_>>> =
            self.view.languages().iter().map(|language| (&*language.id, BTreeMap::new())).collect();
        for (_, worker) in self.workers() {
            for (language, version) in &worker.toolchains {
                if let Some(versions) = all.get_mut(&**language) {
                    versions.entry(&**version).or_default().push(&*worker.name);
                }
            }
        }
        all
    }

    fn holder(&self, claim: &Claim) -> &str {
        let worker = claim.worker.as_ref().and_then(|id| self.activity.workers.get(id));
        worker.map_or("a worker", |worker| &worker.name)
    }

    /// Those being judged, and then the oldest of the rest.
    fn jobs(&self) -> Vec<(u64, &Submission)> {
        let claims = &self.activity.claims;
        let waiting = self.ledger.waiting.iter().chain(&self.ledger.waiting_again);
        let all =
            claims.keys().chain(waiting.filter(|judging| !claims.contains_key(judging)).take(100));
        all.filter_map(|&judging| Some((judging, self.ledger.submission_of(judging)?))).collect()
    }

    fn is_taken_by_nobody(&self, submission: &Submission) -> bool {
        !self.activity.workers.values().any(|worker| worker.takes(submission))
    }
}

pub fn queue(visit: &Visit) -> Reply {
    let activity = visit.app.queue.activity();
    visit.page(
        "Queue",
        &visit.jury_view(|view, ledger| Ok(Queue { view, ledger, activity }.render()?))?,
    )
}

#[derive(Template)]
#[template(path = "web/balloons.html")]
struct Balloons<'a> {
    visit: &'a Visit,
    view: View<'a>,
    /// With whether each is its problem's first.
    rows: Vec<(&'a Submission, bool)>,
    pager: Pager,
}

/// A balloon is public, so there is none for a frozen solve.
pub fn balloons(visit: &Visit) -> Reply {
    let content = visit.view(|view| {
        let view = view.public();
        let (mut solved, mut opened) = (HashSet::new(), HashSet::new());
        let solves = view.submissions().filter(|own| {
            view.outcome(own).is_some_and(|outcome| outcome.is_solve())
                && solved.insert((&own.account, &own.problem))
        });
        let mut rows: Vec<_> = solves.map(|own| (own, opened.insert(&own.problem))).collect();
        rows.sort_by_key(|(own, _)| own.balloon_delivered);
        Pager::of(visit, rows.into_iter())
            .and_then(|(rows, pager)| Ok(Balloons { visit, view, rows, pager }.render()?))
    })?;
    visit.page("Balloons", &content)
}

pub fn deliver(visit: &Visit) -> Reply {
    let id = visit.id()?;
    visit.act("/jury/balloons", |edit, actor| {
        edit.deliver_balloon(actor, id, !visit.fields.is_yes("undo"))
    })
}

#[derive(Template)]
#[template(path = "web/log.html")]
struct Log {
    entries: Vec<LogEntry>,
    pager: Pager,
}

pub fn log(visit: &Visit) -> Reply {
    let (entries, pager) =
        Pager::fetch(visit, |skipped, most| Ok(visit.app.database.log(skipped, most)?))?;
    visit.page("Log", &Log { entries, pager }.render()?)
}
