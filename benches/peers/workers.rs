//! What it costs to judge through NATS, what idle cores gain, and how many submissions one server
//! can pass on.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::harness::Target::{AtLeast, AtMost};
use crate::harness::{Bench, medians, peer, show_result, show_time};
use crate::server::{Connection, Process, Server, between};

const TESTS: usize = 30;
const TEAMS: usize = 50;
const WORKERS: usize = 100;
const LOAD: Duration = Duration::from_secs(15);
const RATE: u32 = 200;
/// At that rate, this keeps four workers in five busy.
const WORK: Duration = Duration::from_millis(400);

pub fn measure(bench: &Bench) {
    let has_peers = || peer("gcc").and(peer("nats-server")).is_some();
    if bench.is_selected("workers: dispatch") && has_peers() {
        dispatch(bench);
    }
    if bench.is_selected("workers: idle cores") && has_peers() {
        idle_cores(bench);
    }
    if bench.is_selected("workers: 100 simulated") && has_peers() {
        at_a_steady_rate(bench);
        at_full_speed(bench);
    }
}

fn dispatch(bench: &Bench) {
    let local = Contest::start(bench, "local", &["--local-workers", "1"]);
    let (remote, _processes) = Contest::with_worker(bench, "remote", "1");
    let [mut here, mut there] = [&local, &remote].map(|contest| contest.timer(0, 1));
    let [here, there] = medians(301, [&mut here, &mut there]);
    show_time("from submitting to the verdict, locally", here);
    show_time("the same, through NATS", there);
    show_result("the cost of dispatch", (there - here) * 1e3, "ms", AtMost(20.0));
}

/// Two cores against one. `JUDGE_BENCH_TEST_MS` sets the CPU time of a slow test.
fn idle_cores(bench: &Bench) {
    if std::thread::available_parallelism().unwrap().get() < 2 {
        return println!("  skipped: there is one core");
    }
    let slow = std::env::var("JUDGE_BENCH_TEST_MS").map_or(100, |time| time.parse().unwrap());
    let local = ["1", "2"].map(|j| Contest::start(bench, &format!("local-{j}"), &["-j", j]));
    let remote = ["1", "2"].map(|j| Contest::with_worker(bench, &format!("remote-{j}"), j));
    for (place, contests) in
        [("locally", local.each_ref()), ("through NATS", remote.each_ref().map(|it| &it.0))]
    {
        let compare = |work: &str, rounds, test_ms, submissions, target| {
            let [mut one, mut two] = contests.map(|it| it.timer(test_ms, submissions));
            let [one, two] = medians(rounds, [&mut one, &mut two]);
            show_time(&format!("{work}, {place}, -j 1"), one);
            show_time("the same, -j 2", two);
            show_result("times as fast", one / two, "", AtLeast(target));
        };
        compare(&format!("{TESTS} tests of {slow} ms"), 3, slow, 1, 1.7);
        compare(&format!("{TESTS} tiny tests"), slow as usize + 1, 0, 1, 0.95);
        compare("a queue of 10", 3, slow / 10, 10, 1.7);
    }
}

fn at_a_steady_rate(bench: &Bench) {
    let waits = under_load(bench, "steady", WORK, Duration::from_secs(1) * TEAMS as u32 / RATE).1;
    println!(
        "  {} submissions at {RATE} a second, each held by a worker for {WORK:?}",
        waits.len()
    );
    let beyond = |percent: usize| waits[waits.len() * percent / 100] - WORK.as_secs_f64();
    show_time("median wait beyond that", beyond(50));
    show_time("99th percentile", beyond(99));
}

fn at_full_speed(bench: &Bench) {
    let (seconds, waits) = under_load(bench, "flat-out", Duration::ZERO, Duration::ZERO);
    println!(
        "  {} submissions from {TEAMS} teams that never pause, each answered at once",
        waits.len()
    );
    show_result("taken and judged", waits.len() as f64 / seconds, "/s", AtLeast(RATE.into()));
}

/// Each team submits once in each `period`. Returns the seconds until all was judged, and each
/// submission's wait for its verdict, sorted.
fn under_load(bench: &Bench, name: &str, work: Duration, period: Duration) -> (f64, Vec<f64>) {
    let (_nats, url) = start_nats(bench);
    let contest = Contest::start(bench, name, &["--local-workers", "0", "--nats", &url]);
    let (runtime, judgement) = (tokio::runtime::Runtime::new().unwrap(), judgement());
    for _ in 0..WORKERS {
        let (url, judgement) = (url.clone(), judgement.clone());
        runtime.spawn(async move {
            judge_server::queue::nats::simulate_worker(
                &url,
                env!("JUDGE_BUILD_ID"),
                work,
                &judgement,
            )
            .await
            .unwrap()
        });
    }
    let teams: Vec<Team> = (0..TEAMS).map(|number| contest.team(number, 0)).collect();
    // Long enough for every worker to have registered.
    sleep(Duration::from_secs(3));
    let began = Instant::now();
    std::thread::scope(|scope| {
        for (mut team, number) in teams.into_iter().zip(0..) {
            scope.spawn(move || {
                let turns = (0..).map(|round| period * round + period * number / TEAMS as u32);
                for turn in turns.take_while(|&turn| turn.max(began.elapsed()) < LOAD) {
                    sleep(turn.saturating_sub(began.elapsed()));
                    team.submit();
                }
            });
        }
    });
    contest.wait_for_verdicts(Duration::from_micros(300));
    let seconds = began.elapsed().as_secs_f64();
    let sql = "SELECT (ended - time) / 1000.0 AS wait, verdict FROM submissions
               JOIN judgings ON judgings.id = judging ORDER BY wait";
    let mut rows = contest.database.prepare(sql).unwrap();
    let rows =
        rows.query_map([], |row| <(f64, String)>::try_from(row)).unwrap().map(Result::unwrap);
    (
        seconds,
        rows.inspect(|(_, verdict)| assert_eq!(verdict, "AC")).map(|(wait, _)| wait).collect(),
    )
}

/// A judgement as large as a real one.
fn judgement() -> String {
    let time = json!({"secs": 0, "nanos": 1_000_000});
    let test = |number| {
        json!({
            "name": format!("tests/{number}"), "group": 0, "verdict": "AC", "credit": "Full", "cpu": time, "wall": time,
            "memory": 1 << 20, "message": "", "runs": 1, "is_just_over": false, "reused": false, "diff": [],
            "has_no_output": false, "is_missing": false,
        })
    };
    let tests: Vec<_> = (0..TESTS).map(test).collect();
    let judgement = json!({
        "source": "main.c", "language": "c", "verdict": "AC", "score": 100, "max_score": 100,
        "message": "", "groups": [], "tests": tests, "has_costly_failure": false, "notices": [],
    });
    // Workers that could not read it would leave the benchmark waiting for ever.
    serde_json::from_value::<judge_engine::grade::Judgement>(judgement.clone()).unwrap();
    judgement.to_string()
}

fn start_nats(bench: &Bench) -> (Process, String) {
    let mut command = bench.command("nats-server");
    command.args(["-js", "-a", "127.0.0.1", "-p", "-1"]).stderr(Stdio::piped());
    let mut nats = Process(command.spawn().unwrap());
    let mut lines = BufReader::new(nats.0.stderr.take().unwrap()).lines().map_while(Result::ok);
    let listening = lines.find(|line| line.contains("client connections on ")).unwrap();
    std::thread::spawn(move || lines.count());
    (nats, between(&listening, "connections on ", "\n").into())
}

struct Contest {
    server: Server,
    database: rusqlite::Connection,
}

impl Contest {
    fn start(bench: &Bench, name: &str, flags: &[&str]) -> Self {
        for test in 0..TESTS {
            bench.write(&format!("{name}/one/{test}.in"), "\n");
            bench.write(&format!("{name}/one/{test}.ans"), "1\n");
        }
        let keys = "duration = '1h'\nproblems = ['one']\nlanguages = ['c']\n\
                    accounts = 'accounts.csv'\nsubmissions_per_minute = 100000";
        bench.write(&format!("{name}/contest.toml"), keys);
        let accounts: String = (0..TEAMS).map(|team| format!("t{team},busy-password\n")).collect();
        bench.write(&format!("{name}/accounts.csv"), format!("username,password\n{accounts}"));
        let server = Server::start(bench, name, &[flags, &["--start-now"]].concat());
        let database = rusqlite::Connection::open(bench.path(name).join("judge-data/contest.db"));
        Self { server, database: database.unwrap() }
    }

    /// One that leaves all judging to a `judge worker`, with the processes of that and of NATS.
    fn with_worker(bench: &Bench, name: &str, cores: &str) -> (Self, [Process; 2]) {
        let (nats, url) = start_nats(bench);
        let contest = Self::start(bench, name, &["--local-workers", "0", "--nats", &url]);
        let mut worker = bench.judge();
        worker.args(["worker", "-j", cores, "--language", "c", "--nats", &url]);
        let worker = Process(worker.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        (contest, [worker, nats])
    }

    /// Each call gives the seconds from sending so many submissions to the last verdict.
    fn timer(&self, test_ms: u32, submissions: usize) -> impl FnMut() -> f64 {
        let mut team = self.team(0, test_ms);
        move || {
            let began = Instant::now();
            (0..submissions).for_each(|_| team.submit());
            self.wait_for_verdicts(Duration::from_micros(300 + 30 * u64::from(test_ms)));
            let seconds = began.elapsed().as_secs_f64();
            let failed = self.database.prepare("SELECT 1 FROM judgings WHERE verdict != 'AC'");
            assert!(!failed.unwrap().exists([]).unwrap());
            seconds
        }
    }

    /// Its solution uses so much CPU time on each test.
    fn team(&self, number: usize, test_ms: u32) -> Team {
        let (cookie, csrf) = self.server.log_in(&format!("t{number}"));
        let source = format!(
            "int+puts(const+char*);long+clock(void);\
             int+main(){{while(clock()<{test_ms}*1000)for(volatile+int+i=99999;i;)i--;puts(\"1\");}}"
        ) + &"+".repeat(2000);
        let form = format!("csrf={csrf}&problem=one&language=c&source={source}");
        Team { connection: self.server.connect(), cookie, form }
    }

    fn wait_for_verdicts(&self, interval: Duration) {
        let mut waiting =
            self.database.prepare("SELECT 1 FROM judgings WHERE verdict IS NULL").unwrap();
        while waiting.exists([]).unwrap() {
            sleep(interval);
        }
    }
}

struct Team {
    connection: Connection,
    cookie: String,
    form: String,
}

impl Team {
    fn submit(&mut self) {
        let head = self.connection.request("POST /submit", &self.cookie, &self.form);
        assert!(head.starts_with("HTTP/1.1 303"), "{head}");
    }
}
