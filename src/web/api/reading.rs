//! Collections, their objects, the scoreboard and files.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use super::call::Call;
use super::json_reply;
use crate::contest::clics::{self, Catalogue, Endpoint, awards, scoreboard};
use crate::contest::clock::Phase;
use crate::contest::records::Submission;
use crate::contest::refusal::{Granted, Ground, no_such};
use crate::web::board::{self, Audience};
use crate::web::visit::{Reply, blocking, download};

/// A long list goes out in parts, each about this many submissions, so that it neither fills the
/// memory nor keeps the ledger locked.
const PART: usize = 200;

fn audience(call: &Call) -> Audience {
    let is_jury = call.look(|catalogue| catalogue.view.is_jury());
    if is_jury { Audience::Jury } else { Audience::Public }
}

/// An empty filter asks for null.
fn passes(call: &Call, endpoint: Endpoint, object: &Value) -> bool {
    let mut filters = call.query.iter().filter(|(property, _)| endpoint.is_filtered_by(property));
    filters.all(|(property, wanted)| object[property].as_str().unwrap_or_default() == wanted)
}

async fn awards(call: Arc<Call>) -> Granted<Vec<Value>> {
    if call.look(|catalogue| catalogue.view.phase()) != Phase::Over {
        return Ok(Vec::new());
    }
    let board = board::exact(&call.app, audience(&call)).await?;
    blocking(move || Ok(call.look(|catalogue| awards::of(catalogue.view, &board.standings)))).await
}

pub async fn collection(call: Arc<Call>, endpoint: Endpoint) -> Reply {
    let parent = match endpoint {
        Endpoint::Awards => return Ok(json_reply(json!(awards(call).await?).to_string())),
        Endpoint::Judgements => call.parameter("submission_id").map(String::from),
        Endpoint::Runs => call.parameter("judgement_id").map(String::from),
        _ => None,
    };
    if endpoint.is_of_submissions() && parent.is_none() {
        return Ok(json_reply(in_parts(call, endpoint)));
    }
    blocking(move || {
        let mut objects = call.look(|catalogue| match &parent {
            None => catalogue.list(endpoint, call.account.as_ref()),
            Some(id) => {
                let submission = catalogue.submission_behind(id);
                submission.map(|own| catalogue.about(own, endpoint)).unwrap_or_default()
            }
        });
        objects.retain(|object| passes(&call, endpoint, object));
        Ok(json_reply(Value::Array(objects).to_string()))
    })
    .await
}

fn in_parts(call: Arc<Call>, endpoint: Endpoint) -> Body {
    let parts = stream::try_unfold((0, ""), move |(from, mut comma)| {
        let call = call.clone();
        blocking(move || {
            let (last, objects) = call.look(|catalogue| {
                let part = Vec::from_iter(catalogue.view.counting(from).take(PART));
                let objects = part.iter().flat_map(|own| catalogue.about(own, endpoint));
                (part.last().map(|last| last.id), Vec::from_iter(objects))
            });
            let mut text = String::new();
            for object in objects.iter().filter(|object| passes(&call, endpoint, object)) {
                text += std::mem::replace(&mut comma, ",");
                text += &object.to_string();
            }
            Ok(last.map(|last| (text, (last + 1, comma))))
        })
    });
    let [open, close] = ["[", "]"].map(|bracket| stream::iter([Ok(String::from(bracket))]));
    Body::from_stream(open.chain(parts).chain(close).map(|part| part.map_err(|own| own.message)))
}

pub async fn object(call: Arc<Call>, endpoint: Endpoint, id: String) -> Granted<Value> {
    let found = if endpoint == Endpoint::Awards {
        awards(call).await?.into_iter().find(|award| award["id"] == id)
    } else {
        blocking(move || Ok(call.look(|own| own.find(endpoint, &id, call.account.as_ref()))))
            .await?
    };
    found.ok_or_else(|| no_such(&format!("id in {}", endpoint.name())))
}

pub async fn scoreboard(call: Arc<Call>) -> Reply {
    let board = board::current(&call.app, audience(&call)).await?;
    blocking(move || {
        let text = |standings| scoreboard::with_rows(board.heading.clone(), standings).to_string();
        let Some(group) = call.parameter("group_id") else {
            let whole = board.json.get_or_init(|| Bytes::from(text(&board.standings)));
            return Ok(json_reply(whole.clone()));
        };
        let standings = call.look(|catalogue| {
            let is_known = catalogue.find(Endpoint::Groups, group, None).is_some();
            Ground::Invalid.unless(is_known, "There is no such group.")?;
            Granted::Ok(board.standings.among(|team| catalogue.is_member(&team.id, group)))
        })?;
        Ok(json_reply(text(&standings)))
    })
    .await
}

/// A submission whose source the caller may read.
fn opened<'a>(catalogue: Catalogue<'a>, id: &str) -> Granted<&'a Submission> {
    let named = catalogue.submission_behind(id).filter(|own| own.id.to_string() == id);
    let named = named.ok_or_else(|| no_such("submission"))?;
    let refusal = || Ground::Forbidden.because("This is only for its team and the jury.");
    catalogue.view.open(named.id).ok_or_else(refusal)
}

pub async fn files(call: Arc<Call>, id: String) -> Reply {
    call.author()?;
    blocking(move || {
        let id = call.look(|catalogue| opened(catalogue, &id).map(|own| own.id))?;
        download(clics::FILES, clics::ZIP, clics::zip_of(&call.app.database.sources(id)?)?)
    })
    .await
}

pub async fn compiler_message(call: Arc<Call>, id: String) -> Granted<Value> {
    call.author()?;
    blocking(move || {
        call.look(|catalogue| {
            let submission = opened(catalogue, &id)?;
            let report = call.app.database.report(submission.judging)?;
            Ok(json!({"message": catalogue.view.report(submission, report).message}))
        })
    })
    .await
}
