//! Collections, their objects, the scoreboard and files.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::{StreamExt, stream};
use judge_contest::clics;
use judge_contest::clics::{ClicsObjects, Endpoint, awards, domjudge};
use judge_contest::clock::{self, Phase};
use judge_contest::error::{ErrorKind, RequestError, Result, not_found};
use judge_contest::records::{Submission, SubmissionFile};
use judge_contest::standings::Standings;
use judge_contest::state::{Change, ContestState};
use judge_contest::visibility::{ContestView, Viewer};
use judge_core::problem::Disclosure;
use serde_json::{Value, json};

use super::request::ApiRequest;
use super::response::json_response;
use crate::web::blocking::blocking;
use crate::web::board_cache::BoardAudience;
use crate::web::response::{HandlerResult, download};

/// A long collection is streamed in chunks, so that it neither fills the memory nor keeps the
/// contest's state locked.
const SUBMISSIONS_PER_CHUNK: usize = 200;

/// A virtual participant is no team of the API, so it gets the real board here.
fn audience(context: &ApiRequest) -> Result<BoardAudience> {
    let (is_jury, is_virtual) =
        context.with_objects(|it| (it.view.is_jury(), it.view.is_virtual()));
    Ok(match context.app.boards.audience(context.account.as_ref().map(|it| &*it.id))? {
        _ if is_jury => BoardAudience::Jury,
        _ if is_virtual => BoardAudience::Public,
        audience => audience,
    })
}

/// It opens none of them.
pub fn contests(context: &ApiRequest) -> Value {
    let contests = context.site.contests().into_iter();
    let contests = contests.filter(|it| it.contest.is_listed_for(context.account.as_ref()));
    let wanted =
        contests.filter(|it| context.only_contest.as_ref().is_none_or(|id| *id == it.contest.id));
    let objects = wanted.map(|entry| {
        let mut state = ContestState::default();
        state.apply(Change::Contest(entry.contest.clone()));
        ClicsObjects { view: ContestView::new(&state, Viewer::Public, clock::now()) }.contest()
    });
    objects.collect()
}

fn for_client(context: &ApiRequest, endpoint: Endpoint, object: Value) -> Option<Value> {
    match endpoint {
        Endpoint::Judgements if context.expects_domjudge => domjudge::judgement(object),
        _ => Some(object),
    }
}

/// The objects that the query asks for. An empty value in it matches null.
fn select(context: &ApiRequest, endpoint: Endpoint, objects: Vec<Value>) -> Vec<Value> {
    let filters = context.query.iter().filter(|(property, _)| endpoint.can_filter_by(property));
    let is_wanted = |object: &Value| {
        (filters.clone()).all(|(key, wanted)| object[key].as_str().unwrap_or_default() == wanted)
    };
    let objects = objects.into_iter().filter_map(|object| for_client(context, endpoint, object));
    objects.filter(is_wanted).collect()
}

async fn awards(context: Arc<ApiRequest>) -> Result<Vec<Value>> {
    if context.with_objects(|it| it.view.phase() != Phase::Ended || !it.view.can_see_board()) {
        return Ok(Vec::new());
    }
    let board = context.app.boards.exact(audience(&context)?).await?;
    blocking(move || {
        Ok(context.with_objects(|objects| awards::list(objects.view, &board.rendered.standings)))
    })
    .await
}

pub async fn collection(context: Arc<ApiRequest>, endpoint: Endpoint) -> HandlerResult {
    let parent = match endpoint {
        Endpoint::Awards => return Ok(json_response(json!(awards(context).await?).to_string())),
        Endpoint::Judgements => context.parameter("submission_id").map(String::from),
        Endpoint::Runs => context.parameter("judgement_id").map(String::from),
        _ => None,
    };
    if endpoint.is_per_submission() && parent.is_none() {
        return Ok(json_response(stream_collection(context, endpoint)));
    }
    blocking(move || {
        let found = context.with_objects(|objects| match &parent {
            None => objects.list(endpoint, context.account.as_ref()),
            Some(id) => {
                let submission = objects.submission_for_id(id);
                submission
                    .map(|submission| objects.submission_objects(submission, endpoint))
                    .unwrap_or_default()
            }
        });
        Ok(json_response(Value::Array(select(&context, endpoint, found)).to_string()))
    })
    .await
}

fn stream_collection(context: Arc<ApiRequest>, endpoint: Endpoint) -> Body {
    let chunks = stream::try_unfold((0, ""), move |(from, mut comma)| {
        let context = context.clone();
        blocking(move || {
            let (last, found) = context.with_objects(|objects| {
                let chunk = Vec::from_iter(
                    objects.view.scored_submissions(from).take(SUBMISSIONS_PER_CHUNK),
                );
                let found = chunk
                    .iter()
                    .flat_map(|submission| objects.submission_objects(submission, endpoint));
                (chunk.last().map(|last| last.id), Vec::from_iter(found))
            });
            let mut text = String::new();
            for object in select(&context, endpoint, found) {
                text += std::mem::replace(&mut comma, ",");
                text += &object.to_string();
            }
            Ok(last.map(|last| (text, (last + 1, comma))))
        })
    });
    let [open, close] = ["[", "]"].map(|bracket| stream::iter([Ok(String::from(bracket))]));
    Body::from_stream(
        open.chain(chunks).chain(close).map(|chunk| chunk.map_err(|error| error.to_string())),
    )
}

pub async fn object(context: Arc<ApiRequest>, endpoint: Endpoint, id: String) -> Result<Value> {
    let found = if endpoint == Endpoint::Awards {
        awards(context).await?.into_iter().find(|award| award["id"] == id)
    } else {
        blocking(move || {
            let found = context
                .with_objects(|objects| objects.find(endpoint, &id, context.account.as_ref()));
            Ok(found.and_then(|object| for_client(&context, endpoint, object)))
        })
        .await?
    };
    found.ok_or_else(|| not_found(&format!("id in {}", endpoint.name())))
}

pub async fn scoreboard(context: Arc<ApiRequest>) -> HandlerResult {
    let board = context.app.boards.current(audience(&context)?).await?;
    blocking(move || {
        // Writing these types to memory cannot fail.
        let text = |standings: &Standings| {
            serde_json::to_string(&board.json_header.with_rows(standings)).unwrap_or_default()
        };
        let Some(group) = context.parameter("group_id") else {
            let whole = board.json.get_or_init(|| Bytes::from(text(&board.rendered.standings)));
            return Ok(json_response(whole.clone()));
        };
        let standings = context.with_objects(|objects| {
            let is_known = objects.find(Endpoint::Groups, group, None).is_some();
            ErrorKind::Invalid.unless(is_known, "There is no such group.")?;
            Ok::<_, RequestError>(
                board
                    .rendered
                    .standings
                    .filter_teams(|team| objects.view.is_in_group(&team.id, group)),
            )
        })?;
        Ok(json_response(text(&standings)))
    })
    .await
}

/// A submission whose source the caller may read.
fn readable_submission<'a>(objects: ClicsObjects<'a>, id: &str) -> Result<&'a Submission> {
    let submission =
        objects.submission_for_id(id).filter(|submission| submission.id.to_string() == id);
    let submission = submission.ok_or_else(|| not_found("submission"))?;
    let error = || ErrorKind::Forbidden.with_message("This is only for its team and the jury.");
    objects.view.readable_submission(submission.id).ok_or_else(error)
}

fn readable_files(context: &ApiRequest, id: &str) -> Result<Vec<SubmissionFile>> {
    context.require_account()?;
    let id = context.with_objects(|objects| readable_submission(objects, id).map(|it| it.id))?;
    Ok(context.app.database.sources(id)?)
}

pub async fn files(context: Arc<ApiRequest>, id: String) -> HandlerResult {
    blocking(move || {
        let zip = clics::zip_files(&readable_files(&context, &id)?)?;
        download(clics::FILES_ZIP_NAME, clics::ZIP_MIME_TYPE, zip)
    })
    .await
}

/// The same files, as DOMjudge gives them.
pub async fn source_code(context: Arc<ApiRequest>, id: String) -> Result<Value> {
    blocking(move || {
        let object = |(file, number): (SubmissionFile, u32)| {
            json!({
                "id": format!("{id}.{number}"), "submission_id": id, "filename": file.name,
                "source": BASE64_STANDARD.encode(file.content),
            })
        };
        Ok(readable_files(&context, &id)?.into_iter().zip(1..).map(object).collect())
    })
    .await
}

pub async fn compiler_message(context: Arc<ApiRequest>, id: String) -> Result<Value> {
    context.require_account()?;
    blocking(move || {
        context.with_objects(|objects| {
            let submission = readable_submission(objects, &id)?;
            let report = context.app.database.report(submission.judging)?;
            Ok(json!({"message": objects.view.filter_report(submission, report, |_| Disclosure::Verdict).message}))
        })
    })
    .await
}
