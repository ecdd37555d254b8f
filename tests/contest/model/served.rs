//! A short sequence against the real server, with real files, judging and restarts.

use std::fs;

use tempfile::TempDir;

use super::{Dice, Trace};
use crate::changes::edit;
use crate::common::have;
use crate::server::{Client, RIGHT, Server, WRONG, contest, field_value, query, serve, write};
use crate::versions::{OTHER_ANSWER, apply_when_done};

const TEAMS: [&str; 2] = ["ada", "bob"];
/// Each is accepted by the answer with the same index.
const PROGRAMS: [&str; 2] = [RIGHT, WRONG];
const ANSWERS: [&str; 2] = ["735191\n", OTHER_ANSWER];
type Step = fn(&mut Model);
const STEPS: [(&str, Step); 9] = [
    ("submit", Model::submit),
    ("submit", Model::submit),
    ("ignore", Model::ignore),
    ("edit the answer", Model::edit_answer),
    ("reload", Model::reload),
    ("reload and rejudge", Model::reload_and_rejudge),
    ("end and extend", Model::end_and_extend),
    ("edit contest.toml and restart", Model::edit_and_restart),
    ("edit the accounts and restart", Model::import_and_restart),
];

struct Sent {
    team: usize,
    program: usize,
    judged_by: usize,
    is_ignored: bool,
    counts: bool,
}

struct Model {
    dice: Dice,
    folder: TempDir,
    server: Option<Server>,
    root: Client,
    teams: [Client; 2],
    /// The judge's, after a reset.
    password: String,
    /// The answer in the folder, and the one on record.
    answer: usize,
    recorded: usize,
    sent: Vec<Sent>,
    rejudges: usize,
    final_board: Option<Vec<String>>,
}

/// Sends the form twice, as a double click does. Returns where it leads, unless it is refused.
fn send_twice(client: &Client, path: &str, fields: &[(&str, &str)]) -> Option<String> {
    let page = client.page("/");
    let fields = [fields, &[("form_token", field_value(&page, "form_token"))]].concat();
    let [first, second] = [(); 2].map(|()| client.post(path, &fields));
    assert_eq!(
        (first.status, first.header("location")),
        (second.status, second.header("location"))
    );
    (first.status == 303).then(|| first.header("location").into())
}

impl Model {
    /// The contest has an hour behind it, and has just frozen.
    fn new(seed: u64) -> Self {
        let start = jiff::Timestamp::now() - jiff::SignedDuration::from_mins(61);
        let folder = contest(&format!("start = '{start:.0}'\nduration = '5h'\nfreeze = '4h'"));
        let mut server = Server::running(&folder);
        let (root, teams) = (server.client("root"), TEAMS.map(|team| server.client(team)));
        drop(server);
        server = Server::start(serve(folder.path()).args(["--reset-password", "jo"]));
        let password = server.startup["passwords"]["jo"].as_str().unwrap().into();
        let mut model = Self {
            dice: Dice::new(seed),
            folder,
            server: None,
            root,
            teams,
            password,
            answer: 0,
            recorded: 0,
            sent: Vec::new(),
            rejudges: 0,
            final_board: None,
        };
        model.connect(server);
        model.submit();
        model
    }

    fn connect(&mut self, server: Server) {
        self.teams.iter_mut().chain([&mut self.root]).for_each(|it| it.url = server.url.clone());
        self.server = Some(server);
    }

    fn submit(&mut self) {
        let (team, program) = (self.dice.below(2), self.dice.below(2));
        let fields = [("problem", "sum"), ("language", "c"), ("source", PROGRAMS[program])];
        self.root.verdict(&send_twice(&self.teams[team], "/submit", &fields).unwrap());
        let counts = self.final_board.is_none();
        self.sent.push(Sent { team, program, judged_by: self.recorded, is_ignored: false, counts });
    }

    fn ignore(&mut self) {
        let index = self.dice.below(self.sent.len());
        let undo = if self.sent[index].is_ignored { "yes" } else { "no" };
        let path = format!("/jury/submissions/{}/ignore", index + 1);
        self.sent[index].is_ignored ^= send_twice(&self.root, &path, &[("undo", undo)]).is_some();
    }

    fn edit_answer(&mut self) {
        self.answer ^= 1;
        write(&self.folder, "sum/large/1.ans", ANSWERS[self.answer]);
    }

    fn reload_with(&mut self, rejudge: &str) {
        let response = self.root.post("/jury/problems/sum/reload", &[("rejudge", rejudge)]);
        assert_eq!(response.status, 200, "{}", response.text);
        self.recorded = self.answer;
    }

    fn reload(&mut self) {
        self.reload_with("no");
    }

    fn stale(&self) -> usize {
        let is_open = self.final_board.is_none();
        self.sent.iter().filter(|sent| is_open && sent.judged_by != self.recorded).count()
    }

    fn reload_and_rejudge(&mut self) {
        self.reload_with("yes");
        if self.stale() > 0 {
            self.rejudges += 1;
            apply_when_done(&self.root, &format!("/jury/rejudges/{}", self.rejudges));
            self.sent.iter_mut().for_each(|sent| sent.judged_by = self.recorded);
        }
    }

    /// What is sent in between counts.
    fn end_and_extend(&mut self) {
        send_twice(&self.root, "/jury/end", &[]);
        self.submit();
        let duration = || -> i64 {
            query(&self.folder, "SELECT document -> '$.clock.schedule.duration' FROM contests")[0]
                .parse()
                .unwrap()
        };
        let before = duration();
        let is_extended = send_twice(&self.root, "/jury/extend", &[("by", "2h")]).is_some();
        assert_eq!(duration() - before, if is_extended { 7_200_000 } else { 0 });
    }

    fn restart(&mut self) {
        self.server = None;
        let server = Server::running(&self.folder);
        self.connect(server);
    }

    fn edit_and_restart(&mut self) {
        let original = fs::read(self.folder.path().join("contest.toml")).unwrap();
        let edits = [
            "duration = '30m'\nfreeze = '1m'",
            "duration = '20h'",
            "freeze = '1m'",
            "problems = ['sum/small']",
        ];
        edit(&self.folder, self.dice.pick(&edits));
        self.restart();
        self.check();
        write(&self.folder, "contest.toml", original);
        self.restart();
    }

    /// The sheet gains a row, and makes a team that has submitted a judge.
    fn import_and_restart(&mut self) {
        let sheet = fs::read_to_string(self.folder.path().join("accounts.csv")).unwrap();
        let rows = sheet.lines().map(|row| match TEAMS[self.sent[0].team] {
            team if row.starts_with(team) => format!("{},judge\n", row.rsplit_once(',').unwrap().0),
            _ => format!("{row}\n"),
        });
        let spare = format!("spare{},spare-password,,judge\n", sheet.lines().count());
        write(&self.folder, "accounts.csv", String::from_iter(rows) + &spare);
        self.restart();
        assert!(self.server.as_ref().unwrap().log_in("jo", &self.password).is_some());
    }

    fn check(&self) {
        assert_eq!(query(&self.folder, "SELECT '' FROM submissions").len(), self.sent.len());
        let solvers = |path: &str| {
            let rows = self.root.board(path);
            TEAMS.map(|team| {
                let row = rows.iter().find(|row| row.split(',').nth(1) == Some(team)).unwrap();
                row.split(',').nth(3) == Some("1")
            })
        };
        let solves =
            |sent: &Sent| sent.counts && !sent.is_ignored && sent.program == sent.judged_by;
        let expected = [0, 1].map(|team| self.sent.iter().any(|it| it.team == team && solves(it)));
        assert_eq!(solvers("/jury/scoreboard.csv"), expected);
        match &self.final_board {
            Some(board) => assert_eq!(self.root.board("/scoreboard.csv"), *board),
            None => assert_eq!(solvers("/scoreboard.csv"), [false; 2], "the board is frozen"),
        }
        let page = self.root.page("/jury");
        let alert =
            page.split_once(" stale, until").map(|(before, _)| before.rsplit("! ").next().unwrap());
        assert_eq!(alert.map_or("0", |it| it.split(' ').next().unwrap()), self.stale().to_string());
    }
}

#[test]
fn no_sequence_of_actions_spoils_a_served_contest() {
    if !have(&["gcc"]) {
        return;
    }
    let (mut model, mut trace) = (Model::new(1), Trace(Vec::new()));
    for round in 0..3 {
        if round == 2 {
            model.reload_and_rejudge();
            for action in ["end", "thaw", "finalize"] {
                model.root.act(&format!("/jury/{action}"), &[]);
            }
            model.final_board = Some(model.root.board("/jury/scoreboard.csv"));
        }
        let mut steps = Vec::from(STEPS);
        while !steps.is_empty() {
            let (name, step) = steps.swap_remove(model.dice.below(steps.len()));
            trace.0.push(name.into());
            step(&mut model);
            model.check();
        }
    }
    assert!(model.rejudges > 0);
}
