//! Accounts and their password slips.

use askama::Template;
use axum::http::header;

use crate::contest::records::Account;
use crate::contest::refusal::{Ground, no_such};
use crate::contest::roster::{self, Enrolment, Entry, Slip};
use crate::contest::visibility::View;
use crate::program::locked;
use crate::text;
use crate::web::layout::{Pager, sentence};
use crate::web::visit::{Reply, Visit, redirect};

const LIST: &str = "/jury/accounts";
const SLIPS: &str = "/jury/slips";

#[derive(Template)]
#[template(path = "web/accounts.html")]
struct Accounts<'a> {
    visit: &'a Visit,
    view: View<'a>,
    accounts: Vec<&'a Account>,
    pager: Pager,
    slips: usize,
}

pub fn list(visit: &Visit) -> Reply {
    let slips = locked(&visit.app.slips).len();
    let wanted = visit.fields.text("find").trim().to_lowercase();
    let content = visit.jury_view(|view, ledger| {
        let found = ledger.accounts.values().filter(|own| {
            [&own.username, &own.name].iter().any(|text| text.to_lowercase().contains(&wanted))
        });
        let (accounts, pager) = Pager::of(visit, found)?;
        Ok(Accounts { visit, view, accounts, pager, slips }.render()?)
    })?;
    visit.page("Accounts", &content)
}

/// From an uploaded file, or one from the form's fields.
pub fn add(visit: &Visit) -> Reply {
    let (fields, database) = (&visit.fields, &visit.app.database);
    let (entries, warnings) = match fields.files.first() {
        Some(file) => roster::read(text::clip(file.name.as_bytes(), 100), &file.content)?,
        None => {
            let [username, name, role] = ["username", "name", "role"].map(|key| fields.text(key));
            Ground::Conflict.unless(
                database.ledger().account_named(username).is_none(),
                "That username is taken.",
            )?;
            (vec![Entry::new(username, "", name, role)?], Vec::new())
        }
    };
    let enrolments = roster::prepare_all(&entries, |username| {
        database.ledger().account_named(username).cloned()
    })?;
    let reply = enrol(visit, enrolments)?;
    if warnings.is_empty() {
        return Ok(reply);
    }
    let warnings: Vec<String> = warnings.iter().map(|warning| sentence(warning)).collect();
    visit.notice("The accounts are imported", &warnings, Some((SLIPS, "Print the password slips")))
}

fn enrol(visit: &Visit, enrolments: Vec<Enrolment>) -> Reply {
    let actor = &visit.author()?.username;
    let slips = visit.app.database.edit(|edit| edit.enrol(actor, enrolments))?;
    let then = if slips.is_empty() { LIST } else { SLIPS };
    visit.app.keep_slips(slips.clone());
    // An admin who has reset their own password is logged out, and must still get to read it.
    if slips.iter().any(|slip| slip.username == *actor) {
        show_slips(visit, slips)
    } else {
        redirect(then)
    }
}

pub fn reset(visit: &Visit) -> Reply {
    let account = visit.app.database.ledger().accounts.get(visit.path.text("account")).cloned();
    enrol(visit, vec![roster::reset(account.ok_or_else(|| no_such("account"))?)?])
}

pub fn disqualify(visit: &Visit) -> Reply {
    visit.act(LIST, |edit, actor| {
        edit.disqualify(actor, visit.path.text("account"), !visit.fields.is_yes("undo"))
    })
}

pub fn penalise(visit: &Visit) -> Reply {
    let minutes = visit
        .fields
        .number("minutes")
        .ok_or_else(|| Ground::Invalid.because("Give a whole number of minutes."))?;
    visit.act(LIST, |edit, actor| edit.penalise(actor, visit.path.text("account"), minutes))
}

#[derive(Template)]
#[template(path = "web/slips.html")]
struct Slips<'a> {
    visit: &'a Visit,
    slips: Vec<Slip>,
    address: String,
}

fn show_slips(visit: &Visit, slips: Vec<Slip>) -> Reply {
    let address = format!(
        "http{}://{}/",
        if visit.is_https() { "s" } else { "" },
        visit.header(header::HOST)
    );
    visit.page("Password slips", &Slips { visit, slips, address }.render()?)
}

pub fn slips(visit: &Visit) -> Reply {
    let slips = locked(&visit.app.slips).clone();
    show_slips(visit, slips)
}

pub fn forget_slips(visit: &Visit) -> Reply {
    locked(&visit.app.slips).clear();
    visit.act(LIST, |edit, actor| {
        edit.log(actor, "had the password slips forgotten");
        Ok(())
    })
}
