//! A contest package's records: everything that the API shows an admin.

use std::collections::BTreeMap;
use std::io::Write;

use judge_contest::clics::{self, ClicsObjects, Endpoint, FeedArchive, awards, scoreboard};
use judge_contest::settings::config_file_name;
use judge_contest::standings::Standings;
use judge_contest::visibility::ContestView;
use judge_core::error::Result;
use judge_core::text;
use judge_core::units::Score;
use judge_formats::export::{FileMode, PackageWriter};
use judge_server::db::Snapshot;
use serde_json::Value;

/// More than a team's totals, or one cell of its row, takes in `scoreboard.json`.
const MAX_CELL_BYTES: usize = 512;

/// `zips` are the problems' packages, by id. Returns notices.
pub fn write(
    package: &mut PackageWriter,
    snapshot: &Snapshot,
    view: ContestView,
    zips: &BTreeMap<String, String>,
) -> Result<Vec<String>> {
    let (api, live) = (ClicsObjects { view }, view.live_standings());
    let (feed, standings) = (FeedArchive::new(&snapshot.state, view.now()), live.standings());
    let objects =
        [("api", clics::api_information()), ("contest", api.contest()), ("state", api.state())];
    for (stem, object) in objects {
        add_json(package, stem, &format!("{object:#}\n"))?;
    }
    let header = scoreboard::Header::new(view, live.last_event());
    let max_size = standings.rows.len() * (standings.problems.len() + 1) * MAX_CELL_BYTES;
    package.add_records("scoreboard.json", max_size as u64, |file| {
        serde_json::to_writer_pretty(&mut *file, &header.with_rows(&standings))?;
        writeln!(file)
    })?;
    for endpoint in Endpoint::collections() {
        if endpoint.is_per_submission() {
            let name = format!("{}.json", endpoint.name());
            package.add_records(&name, feed.max_bytes(), |file| feed.write_list(endpoint, file))?;
            continue;
        }
        let mut objects = match endpoint {
            Endpoint::Awards => awards::list(view, &standings),
            _ => api.list(endpoint, feed.admin()),
        };
        for problem in objects.iter_mut().filter(|_| endpoint == Endpoint::Problems) {
            let id = problem["id"].as_str().unwrap_or_default();
            if let Some(zip) = zips.get(id) {
                problem["package"] = clics::file_reference(zip.clone(), &format!("{id}.zip"));
            }
        }
        add_json(package, endpoint.name(), &one_to_a_line(&objects))?;
    }
    package.add_records(clics::EVENT_FEED_FILE_NAME, feed.max_bytes(), |it| feed.write_feed(it))?;
    snapshot.read_sources(view.scored_submissions(0).map(|it| it.id), |id, files| {
        let name = format!("submissions/{id}/{}", clics::FILES_ZIP_NAME);
        package.add_zip(&name, files.iter().map(|file| (&*file.name, &*file.content)))
    })?;
    Ok(icpc_tools_notices(api, &standings))
}

fn add_json(package: &mut PackageWriter, stem: &str, json: &str) -> Result<()> {
    let (name, size) = (format!("{stem}.json"), json.len() as u64);
    package.add_from(&name, FileMode::Ordinary, size, &mut json.as_bytes())
}

fn one_to_a_line(objects: &[Value]) -> String {
    let lines = Vec::from_iter(objects.iter().map(|object| format!("\n{object}")));
    format!("[{}\n]\n", lines.join(","))
}

/// Where ICPC Tools would give a team a lower score than we do.
fn icpc_tools_notices(api: ClicsObjects, standings: &Standings) -> Vec<String> {
    let (view, mut notices) = (api.view, Vec::new());
    if !view.is_ioi() {
        return notices;
    }
    if !view.presentation().partial_as_accepted
        && view.scored_submissions(0).any(|submission| api.is_scored_rejection(submission))
    {
        let file = config_file_name(view.assignment());
        notices.push(format!("ICPC Tools will count this contest's partial scores as 0; for them, set `partial_as_accepted = true` in {file}, start the server once, and export again"));
    }
    let mut best = BTreeMap::<_, Score>::new();
    for submission in view.scored_submissions(0) {
        let score = best.entry((&submission.account, &submission.problem)).or_default();
        *score =
            view.result(submission).map_or(*score, |it| view.points(submission, it).max(*score));
    }
    let joined = standings.rows.iter().filter(|row| {
        let mut cells = standings.problems.iter().zip(&*row.cells);
        cells.any(|(problem, cell)| {
            best.get(&(&row.team.id, &problem.id)).is_some_and(|best| cell.score > *best)
        })
    });
    let names = text::list_first(joined.map(|row| &row.team.name), 5, 60);
    if !names.is_empty() {
        notices.push(format!("ICPC Tools do not join subtasks from several submissions, and will give a lower score to: {names}"));
    }
    notices
}
