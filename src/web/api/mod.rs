//! The CLICS Contest API: its routes, and what all its replies have. See `docs/api.md`.

mod call;
mod feed;
mod reading;
mod writing;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, any};
use call::Call;
pub use feed::Feed;
use serde_json::json;

use super::App;
use super::visit::{Reply, status};
use crate::contest::clics::{self, Endpoint};
use crate::contest::refusal::{Granted, Ground, Refusal, no_such};

enum Route {
    Information,
    Contests,
    Contest,
    Access,
    Account,
    State,
    Scoreboard,
    Feed,
    Collection(Endpoint),
    Object(Endpoint, String),
    Files(String),
    CompilerMessage(String),
}

impl Route {
    fn of(path: &str, contest: &str) -> Granted<Self> {
        let parts = Vec::from_iter(path.split('/').filter(|part| !part.is_empty()).skip(1));
        // DOMjudge's own tools put its version first.
        let rest = match parts.strip_prefix(&["v4"]).unwrap_or(&parts) {
            [] => return Ok(Self::Information),
            ["contests"] => return Ok(Self::Contests),
            ["contests", id, rest @ ..] if *id == contest => rest,
            ["contests", ..] => return Err(no_such("contest")),
            _ => return Err(no_such("endpoint")),
        };
        let collection = |name: &str| {
            Endpoint::collections()
                .find(|own| own.name() == name)
                .ok_or_else(|| no_such("endpoint"))
        };
        Ok(match *rest {
            [] => Self::Contest,
            ["access"] => Self::Access,
            ["account"] => Self::Account,
            ["state"] => Self::State,
            ["scoreboard"] => Self::Scoreboard,
            ["event-feed"] => Self::Feed,
            [name] => Self::Collection(collection(name)?),
            [name, id] => Self::Object(collection(name)?, id.into()),
            ["submissions", id, "files"] => Self::Files(id.into()),
            ["submissions", id, "compiler-message"] => Self::CompilerMessage(id.into()),
            _ => return Err(no_such("endpoint")),
        })
    }

    /// The one method beside GET that it takes.
    fn write_method(&self) -> Option<Method> {
        match self {
            Self::Contest => Some(Method::PATCH),
            Self::Collection(Endpoint::Submissions | Endpoint::Clarifications) => {
                Some(Method::POST)
            }
            _ => None,
        }
    }
}

pub fn routes() -> [(&'static str, MethodRouter<Arc<App>>); 3] {
    ["/api", "/api/", "/api/{*rest}"].map(|path| (path, handler()))
}

fn handler() -> MethodRouter<Arc<App>> {
    any(|State(app): State<Arc<App>>, request: Request| async move {
        let mut response = answer(app, request).await.unwrap_or_else(refuse);
        let everybody = HeaderValue::from_static("*");
        response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, everybody);
        response
    })
}

async fn answer(app: Arc<App>, request: Request) -> Reply {
    let method = request.method().clone();
    if method == Method::OPTIONS {
        // Pages on other sites may read, with credentials that they give themselves.
        let allowed = [
            (header::ACCESS_CONTROL_ALLOW_METHODS, "GET"),
            (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization"),
            (header::ACCESS_CONTROL_MAX_AGE, "7200"),
        ];
        return Ok((StatusCode::NO_CONTENT, allowed).into_response());
    }
    let route = Route::of(request.uri().path(), &app.config.id)?;
    let is_read = method == Method::GET || method == Method::HEAD;
    if !is_read && route.write_method() != Some(method) {
        let allowed = route.write_method().map_or("GET".into(), |other| format!("GET, {other}"));
        let body = failure(StatusCode::METHOD_NOT_ALLOWED, &format!("This takes only {allowed}."));
        return Ok(([(header::ALLOW, allowed)], body).into_response());
    }
    let (call, request) = Call::begin(app, request).await?;
    if is_read {
        return read(call, route).await;
    }
    call.admit_writer(request.headers())?;
    match route {
        Route::Collection(Endpoint::Submissions) => writing::submit(call, request).await,
        Route::Collection(_) => writing::clarify(call, request).await,
        _ => writing::schedule(call, request).await,
    }
}

async fn read(call: Arc<Call>, route: Route) -> Reply {
    let document = match route {
        Route::Information => clics::information(),
        Route::Contests => json!([call.look(|catalogue| catalogue.contest())]),
        Route::Contest => call.look(|catalogue| catalogue.contest()),
        Route::Access => clics::access(call.account.as_ref().map(|account| account.role)),
        Route::Account => clics::account(call.account.as_ref().ok_or_else(|| {
            Ground::NotFound.because("There is no account: no username and password were given.")
        })?),
        Route::State => call.look(|catalogue| catalogue.state()),
        Route::Scoreboard => return reading::scoreboard(call).await,
        Route::Feed => return feed::events(call).await,
        Route::Collection(endpoint) => return reading::collection(call, endpoint).await,
        Route::Object(endpoint, id) => reading::object(call, endpoint, id).await?,
        Route::Files(id) => return reading::files(call, id).await,
        Route::CompilerMessage(id) => reading::compiler_message(call, id).await?,
    };
    Ok(json_reply(document.to_string()))
}

fn json_reply(body: impl Into<axum::body::Body>) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], body.into()).into_response()
}

fn failure(status: StatusCode, message: &str) -> Response {
    let body = json!({"code": status.as_u16(), "message": message});
    (status, json_reply(body.to_string())).into_response()
}

fn refuse(refusal: Refusal) -> Response {
    let challenge = (refusal.ground == Ground::NotLoggedIn)
        .then_some([(header::WWW_AUTHENTICATE, "Basic realm=\"judge\", charset=\"UTF-8\"")]);
    (challenge, failure(status(refusal.ground), &refusal.message)).into_response()
}
