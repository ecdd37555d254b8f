//! Submissions, clarifications and changes to the clock.

use std::sync::Arc;

use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::call::Call;
use super::json_reply;
use crate::archive::{self, Limits};
use crate::contest::clics::{self, Endpoint};
use crate::contest::clock::{self, Millis};
use crate::contest::edit::{Draft, Edit, MOST_FILES};
use crate::contest::records::{Account, Clarification, Role, SourceFile};
use crate::contest::refusal::{Granted, Ground};
use crate::web::form::{self, Fields};
use crate::web::visit::{Reply, SMALL_FORM, blocking};

/// The JSON object in a request, in which null is the same as absent.
struct Sent(Value);

impl Sent {
    async fn read(request: Request, limit: u64) -> Granted<Self> {
        let bytes = form::read_body(request.into_body(), limit).await?;
        let object = serde_json::from_slice(&bytes).map_err(|cause| {
            let cause = crate::text::clip(cause.to_string().as_bytes(), 200);
            Ground::Invalid.because(format!("The request is not a JSON object: {cause}."))
        })?;
        Ok(Self(Value::Object(object)))
    }

    fn text(&self, property: &str) -> Granted<Option<&str>> {
        match &self.0[property] {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text)),
            _ => Err(Ground::Invalid.because(format!("`{property}` must be a string."))),
        }
    }

    fn required(&self, property: &str) -> Granted<&str> {
        let text = self.text(property)?.filter(|text| !text.is_empty());
        text.ok_or_else(|| Ground::Invalid.because(format!("`{property}` is missing.")))
    }

    fn parsed<T>(
        &self,
        property: &str,
        parse: fn(&str) -> Option<T>,
        example: &str,
    ) -> Granted<Option<T>> {
        let refusal = || Ground::Invalid.because(format!("`{property}` must be like {example}."));
        self.text(property)?.map(|text| parse(text).ok_or_else(refusal)).transpose()
    }

    fn moment(&self, property: &str) -> Granted<Option<Millis>> {
        self.parsed(property, clock::parse_abstime, "2027-01-15T17:00:00+01:00")
    }

    fn check_unstamped(&self) -> Granted<()> {
        ["id", "time", "contest_time"].into_iter().try_for_each(|property| {
            let message = format!("Leave out `{property}`: the server sets it.");
            Ground::Invalid.unless(self.0[property].is_null(), message)
        })
    }
}

/// The caller, or the team that an admin acts for.
fn principal(call: &Call, team: Option<&str>) -> Granted<Account> {
    let caller = call.author()?;
    let Some(team) = team.filter(|&team| team != caller.id) else { return Ok(caller.clone()) };
    Ground::Forbidden.unless(caller.role == Role::Admin, "Only an admin may act for a team.")?;
    let team = call.look(|own| own.view.account(team).filter(|team| !team.is_jury()).cloned());
    team.ok_or_else(|| Ground::Invalid.because("There is no such team."))
}

fn created(call: &Call, endpoint: Endpoint, id: u64, object: &Value) -> Reply {
    let place = format!("/api/contests/{}/{}/{id}", call.app.config.id, endpoint.name());
    let headers = [(header::LOCATION, place)];
    Ok((StatusCode::CREATED, headers, json_reply(object.to_string())).into_response())
}

pub async fn submit(call: Arc<Call>, request: Request) -> Reply {
    let limit = call.app.largest_submission_form();
    if form::is_multipart(request.headers()) {
        let fields = Fields::read(request, limit).await?;
        return blocking(move || {
            let (sent, draft) = draft_of_form(&call, fields)?;
            accept(&call, &sent, draft)
        })
        .await;
    }
    let sent = Sent::read(request, limit).await?;
    blocking(move || accept(&call, &sent, draft_of_json(&call, &sent)?)).await
}

fn accept(call: &Call, sent: &Sent, draft: Draft) -> Reply {
    sent.check_unstamped()?;
    let author = principal(call, sent.text("team_id")?)?;
    let draft = Draft { entry_point: sent.text("entry_point")?.map(String::from), ..draft };
    let submission = call.app.submit(call.author()?, &author, draft)?;
    let object = call.look(|catalogue| catalogue.submission(&submission));
    created(call, Endpoint::Submissions, submission.id, &object)
}

/// DOMjudge's form. The problem may go by its label, and the files' names may tell the language.
fn draft_of_form(call: &Call, fields: Fields) -> Granted<(Sent, Draft)> {
    let either = |name: &str| fields.given(name).or(fields.given(&format!("{name}_id")));
    let named =
        either("problem").ok_or_else(|| Ground::Invalid.because("`problem` is missing."))?;
    let labelled = call.look(|catalogue| {
        let mut problems = catalogue.view.problems().iter();
        let labelled = || problems.find(|problem| problem.label.eq_ignore_ascii_case(named));
        catalogue.view.problem(named).or_else(labelled).map(|problem| problem.id.clone())
    });
    let (problem, language) =
        (labelled.unwrap_or(named.into()), either("language").unwrap_or_default().into());
    let sent = Sent(fields.texts.into_iter().filter(|(_, text)| !text.is_empty()).collect());
    Ok((sent, Draft { problem, language, files: fields.files, ..Draft::default() }))
}

fn draft_of_json(call: &Call, sent: &Sent) -> Granted<Draft> {
    let (problem, language) = (sent.required("problem_id")?, sent.required("language_id")?);
    let Some([file]) = sent.0["files"].as_array().map(Vec::as_slice) else {
        return Err(Ground::Invalid.because("`files` must list one zip, as [{\"data\": BASE64}]."));
    };
    let is_zip = file["mime"].is_null() || file["mime"] == clics::ZIP;
    Ground::Invalid.unless(is_zip, format!("`mime` must be {}.", clics::ZIP))?;
    // Most tools break base64 into lines.
    let unbroken = file["data"].as_str().map(|data| data.replace(['\r', '\n'], ""));
    let zip = unbroken.and_then(|data| BASE64_STANDARD.decode(data).ok());
    let zip = zip.ok_or_else(|| Ground::Invalid.because("`data` must be a zip in base64."))?;
    let limits = Limits { entries: MOST_FILES, bytes: call.app.config.source_limit, depth: 1 };
    let files = archive::unzip(&zip, "the submission", limits)?.into_iter();
    let files = files.map(|(name, content)| SourceFile { name, content }).collect();
    Ok(Draft { problem: problem.into(), language: language.into(), files, ..Draft::default() })
}

pub async fn clarify(call: Arc<Call>, request: Request) -> Reply {
    let sent = Sent::read(request, SMALL_FORM).await?;
    blocking(move || {
        sent.check_unstamped()?;
        let (caller, author) = (call.author()?, principal(&call, sent.text("from_team_id")?)?);
        let question = sent.parsed("reply_to_id", |id| id.parse().ok(), "\"7\"")?;
        let is_known = |id| call.look(|catalogue| catalogue.view.clarification(id).is_some());
        Ground::Invalid.unless(question.is_none_or(is_known), "There is no such clarification.")?;
        let message = call.app.database.edit(|edit| {
            edit.log_proxy(caller, &author, "asked a question");
            write_message(edit, &author, &sent, question)
        });
        // What a request refers to is no page that is missing.
        let message = message.map_err(|refusal| match refusal.ground {
            Ground::NotFound => Ground::Invalid.because(refusal.message),
            _ => refusal,
        })?;
        let object = call.look(|catalogue| catalogue.clarification(&message)).unwrap_or_default();
        created(&call, Endpoint::Clarifications, message.id, &object)
    })
    .await
}

fn write_message(
    edit: &mut Edit,
    author: &Account,
    sent: &Sent,
    question: Option<u64>,
) -> Granted<Clarification> {
    let (to, problem) = (sent.text("to_team_id")?, sent.text("problem_id")?);
    let text = sent.required("text")?;
    // A team's follow-up is a question of its own.
    if !author.is_jury() {
        Ground::Forbidden.unless(to.is_none(), "A team can write only to the jury.")?;
        return edit.ask(author, problem, text);
    }
    let asked = question.and_then(|id| edit.ledger.clarifications.get(&id));
    let Some((question, asker)) = asked.and_then(|asked| Some((asked.id, asked.from.as_ref()?)))
    else {
        return edit.announce(author, to, problem, text);
    };
    let advice = "An answer goes to the team that asked or, without `to_team_id`, to everybody.";
    Ground::Invalid.unless(to.is_none_or(|to| to == asker), advice)?;
    edit.answer(author, question, to.is_none(), text)
}

/// Sets the start or the thaw.
pub async fn schedule(call: Arc<Call>, request: Request) -> Reply {
    Ground::Forbidden.unless(call.author()?.role == Role::Admin, "This is only for an admin.")?;
    let sent = Sent::read(request, SMALL_FORM).await?;
    blocking(move || {
        let is_ours = sent.required("id")? == call.app.config.id;
        Ground::Conflict.unless(is_ours, "`id` is not this contest's.")?;
        let (actor, database) = (&call.author()?.username, &call.app.database);
        let (start, thaw) = (sent.moment("start_time")?, sent.moment("scoreboard_thaw_time")?);
        let paused = sent.parsed("countdown_pause_time", clock::parse_length, "0:05:00")?;
        let given = sent.0.as_object().into_iter().flat_map(|object| object.keys());
        let given = Vec::from_iter(given.map(String::as_str).filter(|&property| property != "id"));
        let is_of_start =
            |property: &&str| ["start_time", "countdown_pause_time"].contains(property);
        match thaw {
            Some(moment) if given.len() == 1 => {
                let is_later = database
                    .edit(|edit| edit.plan_thaw(actor, moment).map(|()| moment > edit.now))?;
                if is_later {
                    return Ok(StatusCode::NO_CONTENT.into_response());
                }
            }
            None if given.contains(&"start_time") && given.iter().all(is_of_start) => {
                let advice = "The countdown can pause only if `start_time` is null.";
                Ground::Invalid.unless(start.and(paused).is_none(), advice)?;
                database.edit(|edit| edit.plan_start(actor, start, paused))?;
            }
            _ => {
                return Err(Ground::Invalid
                    .because("Give `id`, and either `start_time` or `scoreboard_thaw_time`."));
            }
        }
        Ok(json_reply(call.look(|catalogue| catalogue.contest()).to_string()))
    })
    .await
}
