//! A site after a long season: its start-up, and its memory while one contest is live.

use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use crate::contest::{submissions, teams};
use crate::harness::{Bench, Target, medians, peer, show_result, show_time};
use crate::server::Server;

const CONTESTS: usize = 50;
const USERS: usize = 5000;
const PROBLEMS: usize = 10;
const SUBMISSIONS_PER_CONTEST: usize = 10_000;
const CLIENTS: usize = 20;
const LOAD: Duration = Duration::from_secs(10);
const ROUNDS: usize = 5;
/// The first contest is the live one.
const LIVE: &str = "/c/week-0";

pub fn measure(bench: &Bench) {
    if !bench.is_selected("site of many contests") || peer("gcc").is_none() {
        return;
    }
    let now = Timestamp::now();
    write_site(bench, "empty", 1, now);
    write_site(bench, "full", CONTESTS, now);
    add_history(bench, now);
    println!(
        "  {CONTESTS} contests, {USERS} users, {} submissions; the empty site has one contest and one team",
        CONTESTS * SUBMISSIONS_PER_CONTEST
    );
    measure_start(bench);
    measure_memory(bench);
}

fn start_of(week: usize, now: Timestamp) -> Timestamp {
    now - SignedDuration::from_hours(4 + 7 * 24 * week as i64)
}

/// It is served once, so that its problems are on record.
fn write_site(bench: &Bench, site: &str, contests: usize, now: Timestamp) {
    let ids = Vec::from_iter((0..contests).map(|week| format!("week-{week}")));
    let problems = Vec::from_iter((0..PROBLEMS).map(|number| format!("p{number}")));
    for (week, id) in ids.iter().enumerate() {
        for problem in &problems {
            bench.write(&format!("{site}/{id}/{problem}/1.in"), format!("{id} {problem}\n"));
            bench.write(&format!("{site}/{id}/{problem}/1.ans"), "1\n");
        }
        let keys = format!(
            "start = {}\nduration = '5h'\nproblems = {problems:?}\nlanguages = ['c']\nsubmissions_per_minute = 100000",
            start_of(week, now)
        );
        bench.write(&format!("{site}/{id}/contest.toml"), keys);
    }
    bench.write(
        &format!("{site}/site.toml"),
        format!("accounts = 'accounts.csv'\ncontests = {ids:?}"),
    );
    bench.write(&format!("{site}/accounts.csv"), "username,password\nbusy,busy-password\n");
    drop(Server::start(bench, site, &[]));
}

fn add_history(bench: &Bench, now: Timestamp) {
    let history = (0..CONTESTS).map(|week| {
        let start = start_of(week, now).as_millisecond();
        submissions(week + 1, SUBMISSIONS_PER_CONTEST, [USERS, PROBLEMS], start)
    });
    let database = rusqlite::Connection::open(bench.path("full/judge-data/contest.db")).unwrap();
    database
        .execute_batch(&format!("BEGIN; {} {} COMMIT", teams(USERS), String::from_iter(history)))
        .unwrap();
    drop(database);
    let rows = String::from_iter((1..USERS).map(|number| format!("t{number},\n")));
    bench.write("full/accounts.csv", format!("username,password\nbusy,busy-password\n{rows}"));
    drop(Server::start(bench, "full", &[]));
}

fn measure_start(bench: &Bench) {
    let until_answer = |site: &str, path: &str| {
        let began = Instant::now();
        let server = Server::start(bench, site, &[]);
        server.read(path);
        [began.elapsed().as_secs_f64(), server.cpu_seconds()]
    };
    for (index, clock) in ["wall", "CPU"].into_iter().enumerate() {
        let [empty, full] = medians(
            ROUNDS,
            [&mut || until_answer("empty", "/")[index], &mut || until_answer("full", "/")[index]],
        );
        show_time(&format!("empty site, until it answers ({clock})"), empty);
        show_time(&format!("full site, until it answers ({clock})"), full);
        show_result(&format!("full over empty ({clock})"), full / empty, "×", Target::AtMost(3.0));
    }
    let [wall, cpu] = until_answer("full", &format!("{LIVE}/"));
    show_time("until the live contest answers (wall)", wall);
    show_time("until the live contest answers (CPU)", cpu);
}

fn measure_memory(bench: &Bench) {
    let server = Server::start(bench, "full", &[]);
    let log_in_at_once = || {
        std::thread::scope(|scope| {
            (0..CLIENTS).for_each(|_| _ = scope.spawn(|| server.session_cookie("busy")))
        });
    };
    let board = format!("{LIVE}/scoreboard");
    server.read(&board);
    log_in_at_once();
    let ((cookie, csrf), end) = (server.log_in("busy"), Instant::now() + LOAD);
    std::thread::scope(|scope| {
        scope.spawn(|| server.submit_until(LIVE, PROBLEMS, &cookie, &csrf, end));
        (0..CLIENTS).for_each(|_| _ = scope.spawn(|| server.read_until(&board, &cookie, end)));
    });
    let target = Target::AtMost(300.0);
    show_result("peak memory, with one contest live", server.peak_mebibytes(), "MiB", target);
    let began = Instant::now();
    for week in 1..CONTESTS {
        server.read(&format!("/c/week-{week}/scoreboard"));
        if [10, 30, CONTESTS - 1].contains(&week) {
            show_result(
                &format!("memory after {week} past boards"),
                server.resident_mebibytes(),
                "MiB",
                target,
            );
        }
    }
    show_time(
        "opening a past board, on average",
        began.elapsed().as_secs_f64() / (CONTESTS - 1) as f64,
    );
    // Each wrong password is hashed, which takes the most memory at once.
    std::thread::scope(|scope| {
        for number in 0..CLIENTS {
            let (server, form) = (&server, format!("username=t{number}x&password=wrong"));
            scope.spawn(move || server.connect().request("POST /login", "", &form));
        }
    });
    show_result("peak memory, after those and more logins", server.peak_mebibytes(), "MiB", target);
}

impl Server {
    fn read(&self, path: &str) {
        let head = self.connect().request(&format!("GET {path}"), "", "");
        assert!(head.starts_with("HTTP/1.1 200"), "{path}: {head}");
    }
}
