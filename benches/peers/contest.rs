//! A large contest's board under load while judging goes on, and the export of such a contest.
//!
//! `JUDGE_BENCH_SHRINK=10` divides the teams, the submissions, the clients and the seconds by 10.

use std::env;
use std::time::{Duration, Instant};

use rusqlite::Connection;

use crate::harness::{Bench, Target, medians, peer, show_result, show_time, time};
use crate::server::{Server, cpu_seconds};

const PROBLEMS: usize = 15;
const CLIENTS: usize = 200;
/// For each page. The pages take turns, so that a noisy moment hits all alike.
const LOAD: Duration = Duration::from_secs(15);
const TURNS: u32 = 3;
/// In each report of the exported contest.
const TESTS: usize = 10;

fn shrunk(size: usize) -> usize {
    size / env::var("JUDGE_BENCH_SHRINK").map_or(1, |divisor| divisor.parse().unwrap())
}

pub fn measure(bench: &Bench) {
    for (name, folder, teams, submissions, max_wait) in [
        ("contest board, 1,000 teams", "contest", 1000, 50_000, 100.0),
        ("contest board, 10,000 teams", "open-round", 10_000, 100_000, 50.0),
    ] {
        if bench.is_selected(name) && peer("gcc").is_some() {
            measure_board(bench, folder, [teams, submissions].map(shrunk), max_wait);
        }
    }
    if bench.is_selected("contest export") && peer("gcc").is_some() {
        measure_export(bench, [1000, 50_000].map(shrunk));
    }
}

/// A contest that has run for four of its five hours.
fn fill(bench: &Bench, folder: &str, [team_count, submission_count]: [usize; 2]) -> Connection {
    let problems: Vec<String> = (0..PROBLEMS).map(|number| format!("p{number}")).collect();
    for problem in &problems {
        bench.write(&format!("{folder}/{problem}/1.in"), "\n");
        bench.write(&format!("{folder}/{problem}/1.ans"), "1\n");
    }
    let start = jiff::Timestamp::now().as_second() - 4 * 3600;
    let keys = format!(
        "start = {}\nduration = '5h'\nproblems = {problems:?}\nlanguages = ['c']\n\
         accounts = 'accounts.csv'\nsubmissions_per_minute = 100000",
        jiff::Timestamp::from_second(start).unwrap()
    );
    bench.write(&format!("{folder}/contest.toml"), keys);
    bench.write(&format!("{folder}/accounts.csv"), "username,password\nbusy,busy-password\n");
    drop(Server::start(bench, folder, &[]));
    let database =
        Connection::open(bench.path(&format!("{folder}/judge-data/contest.db"))).unwrap();
    let history = submissions(1, submission_count, [team_count, PROBLEMS], start * 1000);
    database.execute_batch(&format!("BEGIN; {} {history} COMMIT", teams(team_count))).unwrap();
    database
}

/// What the server spent on a page's requests, and the seconds that each took.
#[derive(Default)]
struct Load {
    cpu: f64,
    waits: Vec<f64>,
}

fn measure_board(bench: &Bench, folder: &str, [teams, submissions]: [usize; 2], max_wait: f64) {
    let (database, clients) = (fill(bench, folder, [teams, submissions]), shrunk(CLIENTS));
    let server = Server::start(bench, folder, &[]);
    let began = Instant::now();
    server.read_until("/scoreboard", "", began);
    show_time("the first board after the start", began.elapsed().as_secs_f64());
    // A rush of logins, whose hashes count towards the peak of memory.
    std::thread::scope(|scope| {
        (0..clients).for_each(|_| _ = scope.spawn(|| server.session_cookie("busy")))
    });
    let (cookie, csrf) = server.log_in("busy");

    let mut loads = [("/login", Load::default()), ("/scoreboard", Load::default())];
    let turn = Duration::from_millis(shrunk((LOAD / TURNS).as_millis() as usize) as u64);
    for _ in 0..TURNS {
        for (path, load) in &mut loads {
            let (cpu, end) = (server.own_cpu_seconds(), Instant::now() + turn);
            std::thread::scope(|scope| {
                scope.spawn(|| server.submit_until("", PROBLEMS, &cookie, &csrf, end));
                let read = |_| scope.spawn(|| server.read_until(path, &cookie, end).0);
                let clients = Vec::from_iter((0..clients).map(read));
                load.waits.extend(clients.into_iter().flat_map(|client| client.join().unwrap()));
            });
            load.cpu += server.own_cpu_seconds() - cpu;
        }
    }
    let sql = "SELECT count(*) FROM judgings WHERE worker = 'local' AND verdict = 'AC'";
    let judged: usize = database.query_row(sql, [], |row| row.get(0)).unwrap();
    assert!(judged > 0, "nothing was judged meanwhile");
    println!(
        "  {teams} teams, {PROBLEMS} problems, {submissions} submissions, and {judged} more judged \
         meanwhile; {clients} clients that never pause"
    );
    let [(login_cost, _), (cost, slow_wait)] = loads.map(|(path, Load { cpu, mut waits })| {
        waits.sort_by(f64::total_cmp);
        let (cost, slow_wait) = (cpu / waits.len() as f64, waits[waits.len() * 99 / 100]);
        show_time(&format!("{path}: CPU for each of {}", waits.len()), cost);
        show_time(&format!("{path}: median wait"), waits[waits.len() / 2]);
        show_time(&format!("{path}: 99th percentile"), slow_wait);
        (cost, slow_wait)
    });
    show_result(
        "the board's CPU over the login page's",
        cost / login_cost,
        "×",
        Target::AtMost(1.5),
    );
    show_result("the board's 99th percentile", slow_wait * 1000.0, "ms", Target::AtMost(max_wait));
    let kibibytes = server.first_view_bytes(&cookie) as f64 / 1024.0;
    show_result(
        "first view with its assets, uncompressed",
        kibibytes,
        "KiB",
        Target::AtMost(300.0),
    );

    let (_, whole) = server.read_until("/scoreboard?page=all", &cookie, Instant::now());
    assert_eq!(whole.matches("<tr data-team").count(), teams);
    let peak = server.peak_mebibytes();
    show_result("the server's peak resident memory", peak, "MiB", Target::AtMost(300.0));
}

/// Each submission has a source of about 1 KiB, and a report of its tests.
fn measure_export(bench: &Bench, [teams, submissions]: [usize; 2]) {
    let test = |number| {
        format!(
            r#"{{"name":"{number}","ordinal":{number},"verdict":"AC","cpu_ms":' || abs(random() % 900) || ',"memory_kib":1024}}"#
        )
    };
    let tests = Vec::from_iter((1..=TESTS).map(test)).join(",");
    let line =
        "printf('    total += values[%d] * %d; // step', abs(random() % 99), id) || char(10)";
    let source = [line; 24].join(" || ");
    let details = format!(
        "INSERT INTO sources SELECT 1, id, 'main.c', CAST({source} AS BLOB) FROM submissions;
         INSERT INTO reports SELECT 1, id, '{{\"tests\":[{tests}]}}' FROM judgings;"
    );
    fill(bench, "past", [teams, submissions]).execute_batch(&details).unwrap();
    let cpu_of = |arguments: &[&str]| {
        let before = cpu_seconds(std::process::id())[1];
        time(bench.judge().args(arguments), 0);
        cpu_seconds(std::process::id())[1] - before
    };
    let mut export = || {
        _ = std::fs::remove_file(bench.path("past.zip"));
        cpu_of(&["export", "past", "--format", "clics", "--out", "past.zip"])
    };
    let [standings, export] = medians(3, [&mut || cpu_of(&["standings", "past"]), &mut export]);
    let megabytes = bench.path("past.zip").metadata().unwrap().len() / 1_000_000;
    println!(
        "  {teams} teams, {submissions} submissions, {TESTS} runs each; a zip of {megabytes} MB"
    );
    show_time("standings (CPU)", standings);
    show_time("export (CPU)", export);
    show_result("export over standings", export / standings, "×", Target::AtMost(5.0));
}

fn numbers(count: usize) -> String {
    format!("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})")
}

/// SQL that adds all but one of so many teams.
pub fn teams(count: usize) -> String {
    format!(
        "{} INSERT INTO users (id, username, name, role, password_hash, details)
             SELECT 't' || i, 't' || i, 'University team ' || i, 'team', '', '{{}}' FROM n;",
        numbers(count - 1)
    )
}

/// SQL that adds judged submissions, spread evenly but without a pattern over four hours.
pub fn submissions(
    contest: usize,
    count: usize,
    [teams, problems]: [usize; 2],
    start: i64,
) -> String {
    let scattered = |salt: u32| format!("((i * i % 1000003 * {salt} + i) % 999983)");
    let ([team, problem, verdict], numbers) =
        ([7919, 104_729, 15_485_863].map(scattered), numbers(count));
    format!(
        "{numbers} INSERT INTO submissions (contest, id, account, problem, language, time, purpose, judging, ignored, balloon_delivered)
             SELECT {contest}, i, 't' || (1 + {team} % ({teams} - 1)), 'p' || ({problem} % {problems}),
             'c', {start} + i * 14400000 / {count}, 'contest', i, 0, 0 FROM n;
         {numbers} INSERT INTO judgings (contest, id, submission, verdict, score, max_score, subtasks, started, ended, worker)
             SELECT {contest}, i, i, iif({verdict} % 5 = 0, 'AC', 'WA'), 100, 100, '{{}}', 0, 0, '' FROM n;"
    )
}

impl Server {
    /// Each program differs, so each is compiled. `base` is what the contest's paths start with.
    pub fn submit_until(
        &self,
        base: &str,
        problems: usize,
        cookie: &str,
        csrf: &str,
        end: Instant,
    ) {
        let mut connection = self.connect();
        for number in (0..).take_while(|_| Instant::now() < end) {
            let unique = jiff::Timestamp::now().as_nanosecond();
            let source = format!("int+puts(const+char*);int+main(){{puts(\"1\");}}//{unique}");
            let form =
                format!("csrf={csrf}&problem=p{}&language=c&source={source}", number % problems);
            assert!(
                connection
                    .request(&format!("POST {base}/submit"), cookie, &form)
                    .starts_with("HTTP/1.1 303")
            );
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// Of the board's page, and of the files that it names.
    fn first_view_bytes(&self, cookie: &str) -> usize {
        let mut connection = self.connect();
        let mut read = |path: &str| {
            let head = connection.request(&format!("GET {path}"), cookie, "");
            assert!(head.starts_with("HTTP/1.1 200"), "{path}: {head}");
            String::from_utf8(connection.body.clone()).unwrap()
        };
        let page = read("/scoreboard");
        assert!(page.contains("<tr data-team"));
        let assets = page.split('"').filter(|text| text.starts_with("/assets/"));
        page.len() + assets.map(|path| read(path).len()).sum::<usize>()
    }

    /// The seconds that each request took, as a logged-in browser asks for it, and the last page.
    pub fn read_until(&self, path: &str, cookie: &str, end: Instant) -> (Vec<f64>, String) {
        let (request, headers) =
            (format!("GET {path}"), format!("{cookie}accept-encoding: gzip\r\n"));
        let (mut connection, mut waits) = (self.connect(), Vec::new());
        loop {
            let began = Instant::now();
            let head = connection.request(&request, &headers, "");
            waits.push(began.elapsed().as_secs_f64());
            assert!(head.starts_with("HTTP/1.1 200"), "{path}: {head}");
            if Instant::now() >= end {
                let page = match head.contains("content-encoding: gzip") {
                    true => {
                        std::io::read_to_string(flate2::read::GzDecoder::new(&connection.body[..]))
                    }
                    false => std::io::read_to_string(&connection.body[..]),
                };
                return (waits, page.unwrap());
            }
        }
    }
}
