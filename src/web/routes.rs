//! Every route, with the least role that it takes.

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderValue, header};
use axum::response::Response;
use axum::routing::{MethodFilter, MethodRouter, on};

use super::visit::{Need, Reply, Visit, blocking};
use super::{App, api, assets, board, clarifications, jury, live, login, problems, submissions};
use crate::contest::refusal::no_such;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'self'";

pub fn router(app: Arc<App>) -> Router {
    use Need::{Account, Admin, Jury, Nobody};
    const GET: MethodFilter = MethodFilter::GET;
    const POST: MethodFilter = MethodFilter::POST;
    let routes = [
        ("/", page(GET, Nobody, problems::home)),
        ("/assets/{name}", page(GET, Nobody, assets::asset)),
        ("/events", waiting(GET, Nobody, live::events)),
        ("/login", page(GET, Nobody, login::login_form)),
        ("/login", waiting(POST, Nobody, login::log_in)),
        ("/register", page(GET, Nobody, login::register_form)),
        ("/register", waiting(POST, Nobody, login::register)),
        ("/logout", page(POST, Account, login::log_out)),
        ("/problems/{problem}", page(GET, Nobody, problems::problem)),
        ("/problems/{problem}/files/{name}", page(GET, Nobody, problems::file)),
        ("/scoreboard", waiting(GET, Nobody, board::public_page)),
        ("/scoreboard/projector", waiting(GET, Nobody, board::projector)),
        ("/scoreboard.csv", waiting(GET, Nobody, board::public_csv)),
        ("/scoreboard.html", waiting(GET, Nobody, board::public_html)),
        ("/clarifications", page(GET, Nobody, clarifications::list)),
        ("/clarifications", page(POST, Account, clarifications::ask)),
        ("/submit", page(GET, Account, submissions::form)),
        ("/submit", page(POST, Account, submissions::submit)),
        ("/submissions", page(GET, Account, submissions::own)),
        ("/submissions/{id}", page(GET, Account, submissions::one)),
        ("/submissions/{id}/files/{number}", page(GET, Account, submissions::file)),
        ("/team/submission/{id}", page(GET, Nobody, submissions::as_in_domjudge)),
        ("/jury", page(GET, Jury, jury::control::overview)),
        ("/jury/announce", page(POST, Jury, clarifications::announce)),
        ("/jury/clarifications/{id}/answer", page(POST, Jury, clarifications::answer)),
        ("/jury/scoreboard", waiting(GET, Jury, board::jury_page)),
        ("/jury/scoreboard.csv", waiting(GET, Jury, board::jury_csv)),
        ("/jury/scoreboard.html", waiting(GET, Jury, board::jury_html)),
        ("/jury/resolver", page(GET, Jury, jury::resolver::show)),
        ("/jury/submissions", page(GET, Jury, jury::lists::submissions)),
        ("/jury/submissions/{id}/ignore", page(POST, Jury, jury::lists::ignore)),
        ("/jury/queue", page(GET, Jury, jury::lists::queue)),
        ("/jury/log", page(GET, Jury, jury::lists::log)),
        ("/jury/balloons", page(GET, Jury, jury::lists::balloons)),
        ("/jury/balloons/{id}", page(POST, Jury, jury::lists::deliver)),
        ("/jury/problems/{problem}/reload", page(POST, Jury, jury::control::reload)),
        ("/jury/rejudges", page(POST, Jury, jury::rejudges::begin)),
        ("/jury/rejudges/{id}", page(GET, Jury, jury::rejudges::preview)),
        ("/jury/rejudges/{id}/apply", page(POST, Jury, jury::rejudges::apply)),
        ("/jury/rejudges/{id}/cancel", page(POST, Jury, jury::rejudges::cancel)),
        ("/jury/start", page(POST, Admin, jury::control::start)),
        ("/jury/extend", page(POST, Admin, jury::control::extend)),
        ("/jury/end", page(POST, Admin, jury::control::end)),
        ("/jury/thaw", page(POST, Admin, jury::control::thaw)),
        ("/jury/finalize", page(POST, Admin, jury::control::finalize)),
        ("/jury/backup", page(POST, Admin, jury::control::backup)),
        ("/jury/accounts", page(GET, Admin, jury::accounts::list)),
        ("/jury/accounts", page(POST, Admin, jury::accounts::add)),
        ("/jury/accounts/{account}/reset", page(POST, Admin, jury::accounts::reset)),
        ("/jury/accounts/{account}/disqualify", page(POST, Admin, jury::accounts::disqualify)),
        ("/jury/accounts/{account}/penalty", page(POST, Admin, jury::accounts::penalise)),
        ("/jury/slips", page(GET, Admin, jury::accounts::slips)),
        ("/jury/slips/forget", page(POST, Admin, jury::accounts::forget_slips)),
    ];
    routes
        .into_iter()
        .chain(api::routes())
        .fold(Router::new(), |router, (path, handler)| router.route(path, handler))
        .fallback(page(GET.or(POST), Nobody, |_| Err(no_such("page"))))
        // Each form has a limit of its own.
        .layer(DefaultBodyLimit::disable())
        .layer(axum::middleware::map_response(protect))
        .with_state(app)
}

/// A handler that may block.
fn page(method: MethodFilter, need: Need, handler: fn(&Visit) -> Reply) -> MethodRouter<Arc<App>> {
    waiting(method, need, move |visit| blocking(move || handler(&visit)))
}

/// A handler is reached only with the role that it needs and, for a POST, from one of our own forms.
fn waiting<F: Future<Output = Reply> + Send>(
    method: MethodFilter,
    need: Need,
    handler: impl Fn(Arc<Visit>) -> F + Clone + Send + Sync + 'static,
) -> MethodRouter<Arc<App>> {
    on(method, move |State(app): State<Arc<App>>, request: Request| async move {
        let (mut visit, request) = Visit::begin(app, request).await;
        if let Err(refusal) = visit.admit(need, request).await {
            return visit.refuse(refusal);
        }
        let visit = Arc::new(visit);
        handler(visit.clone()).await.unwrap_or_else(|refusal| visit.refuse(refusal))
    })
}

async fn protect(mut response: Response) -> Response {
    let defaults = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    for (name, value) in defaults {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
