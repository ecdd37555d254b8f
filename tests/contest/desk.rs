//! The jury's answers, its list of submissions and its log.

use crate::common::have;
use crate::server::{Client, RIGHT, Server, WRONG, between, contest, field_value, write};

#[test]
fn an_answer_waits_if_a_colleague_was_quicker() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    let server = Server::running(&folder);
    let [ada, jo, root] = ["ada", "jo", "root"].map(|name| server.client(name));
    ada.act("/clarifications", &[("problem", "sum"), ("text", "May a\nbe 0?")]);
    let path = "/jury/clarifications/1/answer";
    root.act(path, &[("seen", "1"), ("text", "It may.")]);
    let refused = jo.post(path, &[("seen", "1"), ("text", "Never."), ("everybody", "yes")]);
    for words in ["answered meanwhile", "It may.", "Never.</textarea>", "to everybody"] {
        refused.assert_error(409, words);
    }
    assert!(!ada.page("/clarifications").contains("Never."));
    let seen = field_value(&refused.text, "seen");
    jo.act(path, &[("seen", seen), ("text", "Never.")]);
    let long = "long ".repeat(1000);
    jo.post(path, &[("text", &long)]).assert_error(413, &long);
    let log = root.page("/jury/log");
    let entry = ") about problem A (Secret Sum), in answer to “May a be 0?”: “It may.”";
    assert!(log.contains(entry), "{log}");
}

#[test]
fn submissions_are_found_by_number_and_counted() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    let accounts = "username,password,name,role\nada,ada-password,Zoe,\nbob,bob-password,émile,\n\
                    jo,jo-password,Jo,judge\n";
    write(&folder, "accounts.csv", accounts);
    let server = Server::running(&folder);
    let [ada, bob, jo] = ["ada", "bob", "jo"].map(|name| server.client(name));
    for (team, source) in [(&ada, WRONG), (&ada, RIGHT), (&bob, RIGHT)] {
        team.verdict(&team.submit(source));
    }
    for (query, counts) in [
        ("", "3 submissions: 2 AC, 1 WA"),
        ("team=ada", "2 of 3 submissions: 1 AC, 1 WA"),
        ("number=+%231", "1 of 3 submissions: 1 WA"),
        ("number=4", "0 of 3 submissions"),
    ] {
        let page = jo.page(&format!("/jury/submissions?{query}"));
        assert_eq!(between(&page, "id=\"counts\" data-live>", "<"), counts);
    }
    jo.get("/jury/submissions?number=one").assert_error(400, "Give a number");
    for path in ["/jury/submissions", "/clarifications"] {
        let page = jo.page(path);
        assert!(page.find(">émile</option>").unwrap() < page.find(">Zoe</option>").unwrap());
    }
}

/// The buttons of the page that change the contest.
fn buttons(client: &Client, path: &str) -> Vec<String> {
    let page = client.page(path);
    let forms = between(&page, "<main", "</main>").split("<form").skip(1);
    let forms = forms.map(|rest| rest.split("</form>").next().unwrap());
    let buttons = forms.filter(|form| form.contains("method=\"post\""));
    let buttons = buttons.flat_map(|form| form.split("<button").skip(1));
    buttons.map(|button| between(button, ">", "<").into()).collect()
}

#[test]
fn only_what_can_be_done_is_offered_and_the_log_says_what_was() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = contest("");
    let server = Server::running(&folder);
    let [bob, jo, root] = ["bob", "jo", "root"].map(|name| server.client(name));
    assert_eq!(buttons(&jo, "/jury"), ["Reload"]);
    let path = bob.submit(WRONG);
    bob.verdict(&path);
    assert_eq!(buttons(&jo, "/jury"), ["Reload", "Rejudge", "Rejudge all"]);
    assert_eq!(buttons(&jo, &path), ["Rejudge", "Ignore"]);

    write(&folder, "sum/large/1.ans", "191\n");
    assert_eq!(jo.post("/jury/problems/sum/reload", &[]).status, 200);
    let rejudge = jo.rejudge("problem", "sum");
    root.act("/jury/end", &[]);
    assert_eq!(buttons(&jo, &path), ["Ignore"]);
    let offered = buttons(&root, "/jury");
    assert!(offered.iter().all(|it| !it.starts_with("Rejudge") && it != "Finalise"), "{offered:?}");
    jo.act(&format!("{rejudge}/apply"), &[]);
    root.act("/jury/accounts/bob/penalty", &[("minutes", "7")]);
    root.act("/jury/finalize", &[]);
    assert!(buttons(&root, &path).is_empty() && !root.page("/jury").contains("/jury/clock\""));
    assert!(!root.page("/jury/clocks").contains("name=\"extra_time\""));
    assert!(buttons(&root, "/jury").iter().all(|it| !it.contains("ejudge")));

    let log = root.page("/jury/log");
    for entry in [
        "began rejudge 1, of problem A: submission 1 by bob (Bob) to problem A (Secret Sum)",
        "applied rejudge 1, of problem A: 1 result changed (#1 WA → AC)",
        "set the extra penalty of bob (Bob) from 0 to 7 minutes",
        "ended the contest early: end ",
    ] {
        assert!(log.contains(entry), "{entry} is not in {log}");
    }
}
