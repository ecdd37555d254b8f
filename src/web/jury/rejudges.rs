//! Rejudging, with a look at what would change before anything does.

use askama::Template;

use crate::contest::Scope;
use crate::contest::records::{Rejudge, RejudgeState, Submission};
use crate::contest::refusal::{Ground, no_such};
use crate::contest::visibility::View;
use crate::web::layout::{Label, Pager};
use crate::web::submissions::Badge;
use crate::web::visit::{Reply, Visit, redirect};

pub fn begin(visit: &Visit) -> Reply {
    let fields = &visit.fields;
    let scope = match (fields.number("submission"), fields.given("problem"), fields.text("scope")) {
        (Some(submission), ..) => Scope::Submission(submission),
        (_, Some(problem), _) => Scope::Problem(problem),
        (.., "errors") => Scope::JudgeErrors,
        (.., "all") => Scope::All,
        _ => return Err(Ground::Invalid.because("Choose what to rejudge.")),
    };
    let actor = &visit.author()?.username;
    let id = visit.app.database.edit(|edit| edit.rejudge(actor, scope))?;
    redirect(&format!("/jury/rejudges/{id}"))
}

struct Difference<'a> {
    submission: &'a Submission,
    judging: u64,
    before: Badge,
    after: Badge,
}

#[derive(Template)]
#[template(path = "web/rejudge.html")]
struct Preview<'a> {
    visit: &'a Visit,
    view: View<'a>,
    rejudge: &'a Rejudge,
    total: usize,
    done: usize,
    changed: usize,
    differences: Vec<Difference<'a>>,
    pager: Pager,
}

pub fn preview(visit: &Visit) -> Reply {
    let id = visit.id()?;
    let content = visit.jury_view(|view, ledger| {
        let rejudge = ledger.rejudges.get(&id).ok_or_else(|| no_such("rejudge"))?;
        // What counted before this rejudge: the newest earlier judging that ever counted.
        let counted = |rejudge: &u64| {
            *rejudge < id && ledger.rejudges[rejudge].state == RejudgeState::Applied
        };
        let earlier =
            ledger.judgings.values().filter(|judging| judging.rejudge.as_ref().is_none_or(counted));
        let earlier: std::collections::HashMap<_, _> =
            earlier.map(|judging| (judging.submission, judging.outcome.as_ref())).collect();
        let done: Vec<_> =
            ledger.judgings_in(id).filter(|judging| judging.outcome.is_some()).collect();
        let differences = done.iter().filter_map(|judging| {
            let (old, new) = (*earlier.get(&judging.submission)?, judging.outcome.as_ref());
            let [before, after] = [old, new].map(|outcome| Badge::of(outcome, view.is_ioi()));
            let differs =
                before != after || old.map(|old| &old.subtasks) != new.map(|new| &new.subtasks);
            let submission = ledger.submissions.get(&judging.submission)?;
            differs.then_some(Difference { submission, judging: judging.id, before, after })
        });
        let differences: Vec<_> = differences.collect();
        let (total, done, changed) =
            (ledger.judgings_in(id).count(), done.len(), differences.len());
        let (differences, pager) = Pager::of(visit, differences.into_iter())?;
        Ok(Preview { visit, view, rejudge, total, done, changed, differences, pager }.render()?)
    })?;
    visit.page(&format!("Rejudge {id}"), &content)
}

pub fn apply(visit: &Visit) -> Reply {
    let id = visit.id()?;
    visit.act(&format!("/jury/rejudges/{id}"), |edit, actor| edit.apply_rejudge(actor, id))
}

pub fn cancel(visit: &Visit) -> Reply {
    let id = visit.id()?;
    visit.act(&format!("/jury/rejudges/{id}"), |edit, actor| edit.cancel_rejudge(actor, id))
}
