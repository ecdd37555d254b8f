//! What every page of the jury says while the files, the record and the verdicts disagree.

use std::sync::Arc;

use judge_contest::clock::Phase;
use judge_contest::combined;
use judge_contest::print_job::PrintState;
use judge_contest::records::SERVER_ACTOR;
use judge_contest::state::ContestState;
use judge_core::text;

use super::accounts_in_memory::PendingImport;
use super::hosting_state::Files;
use super::request::RequestContext;

pub const PLACE: &str = "/jury#problems";

pub fn stale_in_words(count: usize) -> String {
    format!("{} {} stale", text::count(count, "verdict"), if count == 1 { "is" } else { "are" })
}

/// It concerns a whole site, so there only admins are told of it.
pub fn held_accounts_file(context: &RequestContext) -> Option<Arc<PendingImport>> {
    let is_told = context.is_admin() || !context.site.root.is_site();
    context.site.shared.pending_imports.get(SERVER_ACTOR).filter(|_| is_told)
}

/// Contests that are edited on the pages can come to differ from the others in their ranking.
fn ranking_faults(context: &RequestContext, state: &ContestState) -> Vec<String> {
    let catalog = context.site.shared.store.catalog();
    let faults = catalog.rankings_with(&state.contest.id).filter_map(|ranking| {
        let entries = ranking.contests.iter().filter_map(|id| catalog.find(id));
        let rules = entries.map(|entry| (entry.contest.id.as_str(), entry.contest.rules));
        let error = combined::common_rules(rules).err()?;
        Some(format!("The ranking {} cannot be shown: {}.", ranking.name, error.message))
    });
    faults.collect()
}

/// Each warning, with the path that it links to.
pub fn alerts(context: &RequestContext, state: &ContestState) -> Vec<(&'static str, String)> {
    let (app, mut alerts) = (&context.app, Vec::new());
    let file = app.config.settings.file_name();
    let held = app.differences(state).into_iter().filter(|it| !it.is_declined);
    let held = Vec::from_iter(held.map(|difference| difference.subject.title().to_lowercase()));
    if !held.is_empty() {
        let changes = held.join("; ");
        alerts.push(("/jury/changes", format!("Changes in {file} are not applied: {changes}.")));
    }
    alerts.extend(held_accounts_file(context).map(|import| {
        ("/jury/changes", format!("Changes in {} are held for an admin to decide.", import.name))
    }));
    let empty_groups = state.contest.empty_groups_warning(state.accounts.values());
    alerts.extend(
        empty_groups.map(|warning| ("/jury/clocks", format!("In the settings, {warning}."))),
    );
    alerts.extend(ranking_faults(context, state).into_iter().map(|fault| ("/jury", fault)));
    let labels = |is_meant: &dyn Fn(&str) -> bool| {
        let problems = state.contest.problems.iter().filter(|problem| is_meant(&problem.id));
        Some(text::list_first(problems.map(|it| &it.label), 10, 10)).filter(|it| !it.is_empty())
    };
    if let Some(labels) = labels(&|id| app.problems.get(id).is_none()) {
        alerts.push((
            PLACE,
            format!("There are no files to judge problem {labels} by, so those submissions wait."),
        ));
    }
    if let Some(labels) = labels(&|id| state.reservations.contains_key(id)) {
        let effect = match state.contest.clock.phase(context.now) {
            Phase::Ended => "so it is closed to practice here",
            _ => "and this one's teams can read it and submit to it",
        };
        alerts.push((
            PLACE,
            format!("Another contest that is not over has problem {labels} too, {effect}."),
        ));
    }
    let is_open = state.contest.clock.finalized.is_none();
    if let Some(labels) = labels(&|id| is_open && app.files_of(id) == Files::Changed) {
        alerts.push((
            PLACE,
            format!("The files of problem {labels} have changed, and are not used until a reload."),
        ));
    }
    if let Some(labels) = labels(&|id| is_open && app.files_of(id) == Files::ChangedSinceUpload) {
        alerts.push((
            PLACE,
            format!("The folder of problem {labels} has changed, but an upload is used instead."),
        ));
    }
    let failed = state.print_jobs.values().filter(|job| job.state == PrintState::Failed).count();
    if failed > 0 {
        alerts.push((
            "/jury/printouts",
            format!("{} could not be printed.", text::count(failed, "printout")),
        ));
    }
    let stale = Some(state.stale_count()).filter(|&count| count > 0);
    alerts.extend(
        stale.map(|count| {
            (PLACE, format!("{}, until a rejudge is applied.", stale_in_words(count)))
        }),
    );
    alerts
}
