//! The balloons to deliver.

use askama::Template;
use judge_contest::clock;
use judge_contest::deliveries::Delivery;
use judge_contest::visibility::ContestView;

use crate::web::pager::Pager;
use crate::web::render::Render;
use crate::web::request::RequestContext;
use crate::web::response::HandlerResult;
use crate::web::widgets::Label;

#[derive(Template)]
#[template(path = "web/balloons.html")]
struct Balloons<'a> {
    context: &'a RequestContext,
    view: ContestView<'a>,
    rows: Vec<&'a Delivery>,
    pager: Pager,
}

impl Balloons<'_> {
    fn location(&self, team: &str) -> &str {
        self.view.account(team).map_or("", |team| &team.details.location)
    }

    fn has_locations(&self) -> bool {
        self.rows.iter().any(|row| !self.location(&row.submission.account).is_empty())
    }
}

pub fn list(context: &RequestContext) -> HandlerResult {
    let balloons = context.app.balloons.current(&context.app.database);
    let (rows, pager) = Pager::paginate(context, balloons.deliveries.iter())?;
    let content = context
        .with_view(|view| Balloons { context, view: view.as_participants(), rows, pager }.html())?;
    context.page("Balloons", &content)
}

pub fn deliver(context: &RequestContext) -> HandlerResult {
    let id = context.path_id()?;
    context.commit_and_redirect("/jury/balloons", |tx, actor| {
        tx.set_balloon_delivered(actor, id, !context.fields.is_yes("undo"))
    })
}
