//! What the scoreboard's rows and downloads say.

use crate::common::{self, have};
use crate::past_contest::{open_round, past_contest};
use crate::server::{Client, Server, between, data, eventually, serve};

/// The text of a team's row, with `|` after each cell.
pub fn row_in(page: &str, team: &str) -> String {
    let row = between(page, &format!("<tr data-team=\"{team}\">"), "</tr>");
    let row = row.replace("</td>", " | ").replace("</th>", " | ");
    let text = regex_lite::Regex::new("<[^>]*>").unwrap().replace_all(&row, " ");
    Vec::from_iter(text.split_whitespace()).join(" ")
}

fn row(client: &Client, team: &str) -> String {
    row_in(&client.page("/scoreboard"), team)
}

#[test]
fn a_penalty_and_a_rank_follow_from_the_row() {
    if !have(&["gcc"]) {
        return;
    }
    let attempts = [
        ("bob", 0, 10, "CE", 0.0),
        ("bob", 0, 11, "WA", 0.0),
        ("bob", 0, 64, "AC", 100.0),
        ("cy", 0, 94, "AC", 100.0),
        ("cy", 1, 100, "WA", 0.0),
        ("cy", 1, 250, "CE", 0.0),
    ];
    let folder = past_contest("", 2, &[("cy", "Cy")], &attempts);
    let server = Server::start(&mut serve(folder.path()));
    let visitor = server.visitor();
    assert_eq!(row(&visitor, "bob"), "1 | Bob | 1 | 84 | ★ 64 3 tries 1 free | |");
    server.client("root").act("/jury/accounts/bob/penalty", &[("minutes", "10")]);
    assert_eq!(row(&visitor, "bob"), "1 | Bob | 1 | 94 jury +10 last 64 | ★ 64 3 tries 1 free | |");
    assert_eq!(row(&visitor, "cy"), "2 | Cy | 1 | 94 last 94 | ✓ 94 1 try | ? 1 + 1 |");
    let page = visitor.page("/scoreboard.html");
    assert!(page.contains("its minute and 20 for each earlier try") && page.contains("❄ Frozen"));
}

#[test]
fn different_scores_look_different() {
    if !have(&["gcc"]) {
        return;
    }
    let attempts = [
        ("bob", 0, 1, "WA", 33.3334),
        ("cy", 0, 2, "WA", 33.3333),
        ("bob", 1, 3, "WA", 12.345678),
        ("cy", 1, 4, "WA", 12.345678),
        ("dee", 2, 5, "WA", 99.999),
    ];
    let folder = past_contest("scoring = 'ioi'", 3, &[("cy", "Cy"), ("dee", "Dee")], &attempts);
    let server = Server::start(&mut serve(folder.path()));
    assert_eq!(
        ["dee", "bob", "cy"].map(|team| row(&server.visitor(), team)),
        [
            "1 | Dee | 99.999 | | | 99.999 1 try |",
            "2 | Bob | 45.6791 | 33.3334 1 try | 12.35 1 try | |",
            "3 | Cy | 45.679 | 33.3333 1 try | 12.35 1 try | |",
        ]
    );
    assert!(server.visitor().page("/scoreboard").contains("partial\">Some of the points"));
}

#[test]
fn a_frozen_csv_says_so_and_keeps_its_columns() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = past_contest("", 1, &[], &[("bob", 0, 250, "AC", 100.0)]);
    let server = Server::start(&mut serve(folder.path()));
    let root = server.client("root");
    let read = |path: &str| {
        let response = root.get(path);
        let lines = Vec::from_iter(response.text.trim_start_matches('\u{feff}').lines().take(2));
        let name = between(response.header("content-disposition"), "filename=\"", "\"");
        format!("{name} {}", lines.join(" "))
    };
    let header = "rank,team,name,solved,penalty,score";
    assert_eq!(read("/scoreboard.csv"), format!("test-frozen.csv {header} 1,ada,Ada <b>,0,0,0"));
    let link = "/scoreboard.csv?with=frozen";
    assert!(root.page("/scoreboard").contains(link));
    assert_eq!(read(link), format!("test-frozen.csv {header},frozen 1,ada,Ada <b>,0,0,0,yes"));
    let standings = common::finish(
        common::judge().args(["standings", "--public", "--csv", "-"]).arg(data(&folder)),
    );
    assert!(standings.stderr.contains("frozen or missing for 1 submission"));

    let whole = format!("test.csv {header},frozen 1,bob,Bob,1,250,0,no");
    assert_eq!(read(&format!("/jury{link}")), whole);
    root.act("/jury/thaw", &[]);
    assert_eq!(read(link), whole);
}

#[test]
fn the_resolver_has_no_steps_while_a_submission_is_unjudged() {
    if !have(&["gcc"]) {
        return;
    }
    let folder =
        past_contest("", 1, &[], &[("ada", 0, 280, "AC", 100.0), ("bob", 0, 250, "", 0.0)]);
    let server = Server::start(serve(folder.path()).args(["--local-workers", "0"]));
    let page = server.client("jo").page("/jury/resolver");
    assert!(page.contains("1 unjudged submission") && !page.contains("Rank 1"), "{page}");
    drop(server);
    let server = Server::start(&mut serve(folder.path()));
    let jo = server.client("jo");
    assert_eq!(jo.verdict("/submissions/2"), "✓ Accepted");
    assert!(jo.page("/jury/resolver").contains("Rank 1: Bob"));
}

#[test]
fn a_long_board_has_pages_and_every_team_can_be_found() {
    if !have(&["gcc"]) {
        return;
    }
    let folder = open_round();
    let server = Server::start(&mut serve(folder.path()));
    let (visitor, ada, root) = (server.visitor(), server.client("ada"), server.client("root"));
    let teams = |client: &Client, path: &str| {
        let page = client.page(path);
        let rows = page.split("<tr data-team=\"").skip(1);
        Vec::from_iter(rows.map(|row| row.split('"').next().unwrap().to_owned()))
    };
    let all = teams(&visitor, "/scoreboard.html");
    assert_eq!((all.len(), &*all[0], &*all[249]), (620, "t1", "ada"));
    let pages = (1..=7).flat_map(|page| teams(&visitor, &format!("/scoreboard?page={page}")));
    assert_eq!(Vec::from_iter(pages), all);
    for (query, range) in [
        ("", 0..100),
        ("/projector?page=all", 0..100),
        ("?page=0&team=+", 0..100),
        ("?page=-1", 0..100),
        ("?page=mine", 0..100),
        ("?page=99", 600..620),
        ("?page=all", 0..620),
        ("?group=open", 50..150),
    ] {
        assert_eq!(teams(&visitor, &format!("/scoreboard{query}")), all[range], "{query}");
    }
    assert!(!visitor.page("/scoreboard?page=all").contains("data-events"));
    assert_eq!(teams(&ada, "/scoreboard?page=mine"), all[200..300]);
    assert!(ada.page("/scoreboard").contains("My team: rank 250"));

    let page = visitor.page("/scoreboard?group=Open&page=2");
    assert!(row_in(&page, "t151").starts_with("101 |") && page.contains("101–200 of 568"));
    assert!(page.contains("?group=open&#38;page=3\" rel=\"next\""), "{page}");
    let search = "/scoreboard?team=STRASSE+lodz";
    assert_eq!(teams(&visitor, search), ["t7", "t207", "t407", "t607"]);
    assert!(row_in(&visitor.page(search), "t207").starts_with("207 |"));
    assert_eq!(teams(&visitor, "/scoreboard?team=open&page=6").len(), 68);
    let page = visitor.page("/scoreboard?team=%22%3E%3Cscript%3E");
    assert!(page.contains("No team has those words") && !page.contains("<script>"));

    let last = |client: &Client, path| row_in(&client.page(path), "t618");
    let frozen = "251 | Team 618 Open | 0 | 0 | ? 1 try | ? 1 try |";
    assert_eq!(last(&root, "/scoreboard?team=618"), frozen);
    assert!(last(&root, "/jury/scoreboard").starts_with("1 |"));
    root.act("/jury/accounts/t1/disqualify", &[]);
    eventually("the next board", || (teams(&visitor, "/scoreboard")[0] == "t2").then_some(()));
    root.act("/jury/thaw", &[]);
    assert_eq!(teams(&visitor, "/scoreboard")[0], "t618");
}
