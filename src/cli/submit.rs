//! `judge submit`

mod choice;
mod credentials;
mod server;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use clap::Args;
use serde::Deserialize;
use serde_json::json;
use server::Server;

use super::{Exit, output};
use crate::contest::clics;
use crate::contest::edit::MOST_FILES;
use crate::contest::records::SourceFile;
use crate::error::{Error, Fault, Result, read_limited};
use crate::report::json::SCHEMA;
use crate::report::style::{self, paint};
use crate::text;
use crate::units::{MIB, Score};

const LARGEST_FILE: u64 = 4 * MIB;
const FIRST_PAUSE: Duration = Duration::from_millis(40);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

#[derive(Args)]
#[command(
    after_help = "The password comes from JUDGE_PASSWORD, else from ~/.netrc, else it is asked for."
)]
pub struct Submit {
    /// The files of one program
    #[arg(required = true, value_name = "FILE", num_args = 1..=MOST_FILES)]
    files: Vec<PathBuf>,
    /// The contest's address
    #[arg(
        long,
        env = "JUDGE_URL",
        hide_env_values = true,
        default_value = "http://127.0.0.1:8080"
    )]
    url: String,
    /// Your username [default: from ~/.netrc]
    #[arg(short, long, env = "JUDGE_USER", value_name = "USERNAME")]
    user: Option<String>,
    /// The problem's id or label [default: the first file's name, or its folder's]
    #[arg(short, long)]
    problem: Option<String>,
    /// The language's id [default: by the first file's extension]
    #[arg(short, long, value_name = "ID")]
    language: Option<String>,
    /// The file or class that starts a program of several files
    #[arg(long, value_name = "NAME")]
    entry_point: Option<String>,
    /// The contest's id, on a server that has several
    #[arg(long, env = "JUDGE_CONTEST", value_name = "ID")]
    contest: Option<String>,
    /// How long to wait for the verdict; with 0, only submit
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    wait: u32,
}

#[derive(Deserialize)]
struct Created {
    id: String,
}

#[derive(Deserialize)]
struct Judgement {
    submission_id: String,
    judgement_type_id: Option<String>,
    score: Option<Score>,
    max_score: Option<Score>,
    /// False for one that was rejudged, on servers that keep those.
    #[serde(alias = "valid")]
    current: Option<bool>,
}

#[derive(Deserialize)]
struct JudgementType {
    id: String,
    name: String,
    solved: bool,
}

#[derive(Default, Deserialize)]
struct CompilerMessage {
    message: String,
}

/// What the server said of a submission. Its text is safe to print.
struct Ruling {
    verdict: String,
    words: String,
    score: Option<Score>,
    max_score: Option<Score>,
    message: String,
    exit: Exit,
}

fn shown(text: &str) -> String {
    text::clip(text.as_bytes(), 100)
}

impl Submit {
    pub fn execute(self, json: bool) -> Result<Exit> {
        let files = self.read()?;
        let mut server = Server::new(&self.url, self.user.as_deref())?;
        let contest = choice::contest(server.get("contests")?, self.contest.as_deref())?;
        server.enter(&contest)?;
        let problem =
            choice::problem(server.get("problems")?, self.problem.as_deref(), &self.files[0])?;
        let language =
            choice::language(server.get("languages")?, self.language.as_deref(), &files)?;
        let types: Vec<JudgementType> = server.get("judgement-types")?;
        let request = json!({
            "problem_id": problem.id, "language_id": language.id,
            "entry_point": self.entry_point.clone().or_else(|| language.entry_point(&files[0])),
            "files": [{"data": BASE64_STANDARD.encode(clics::zip_of(&files)?), "mime": clics::ZIP}],
        });
        let Created { id } = server.post("submissions", &request)?;
        let (source, page) = (text::path(&self.files[0]), server.page_of(&id)?);
        output::warn(&format!(
            "Submitted {source} to {} in {}: {page}\n",
            shown(&problem.title()),
            shown(&language.name)
        ));

        let judgement = (self.wait > 0).then(|| self.wait_for(&server, &id)).transpose()?;
        let ruling =
            judgement.map(|judgement| judgement.ruling(&server, &types, problem.max_score));
        if json {
            let ruling = ruling.as_ref();
            output::print_json(&json!({
                "schema": SCHEMA, "contest": contest, "problem": problem.id,
                "submissions": [{
                    "id": id, "url": page, "source": source, "language": language.id,
                    "verdict": ruling.map(|own| &own.verdict), "score": ruling.and_then(|own| own.score),
                    "max_score": ruling.and_then(|own| own.max_score),
                    "message": ruling.map_or("", |own| &own.message),
                }],
            }))?;
        } else if let Some(ruling) = &ruling {
            output::print(&ruling.show())?;
        }
        Ok(ruling.map_or(Exit::Success, |ruling| ruling.exit))
    }

    fn read(&self) -> Result<Vec<SourceFile>> {
        let mut files: Vec<SourceFile> = Vec::new();
        for path in &self.files {
            let content = read_limited(path, LARGEST_FILE)?;
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            if files.iter().any(|earlier| earlier.name == name) {
                return Err(Error::input(format!("two files are called {}", shown(&name)))
                    .remedy("a submission has no folders, so rename one"));
            }
            files.push(SourceFile { name, content });
        }
        Ok(files)
    }

    /// The submission is stored, so this outlasts a server that restarts.
    fn wait_for(&self, server: &Server, id: &str) -> Result<Judgement> {
        let (began, mut pause) = (Instant::now(), FIRST_PAUSE);
        loop {
            std::thread::sleep(pause);
            pause = (pause + pause / 4).min(LONGEST_PAUSE);
            let trouble =
                match server.get::<Vec<Judgement>>(&format!("judgements?submission_id={id}")) {
                    Ok(all) => match all.into_iter().rfind(|own| own.is_final_for(id)) {
                        Some(judgement) => return Ok(judgement),
                        None => String::new(),
                    },
                    Err(error) if error.fault == Fault::Machine => error.message,
                    Err(error) => {
                        return Err(error
                            .remedy(format!("submission {id} was made, so do not send it again")));
                    }
                };
            if began.elapsed().as_secs() >= self.wait.into() {
                return Err(Error::machine(format!(
                    "submission {id} has no verdict after {} s",
                    self.wait
                ))
                .detail(trouble)
                .remedy("it is stored, so do not send it again: look at its page later"));
            }
        }
    }
}

impl Judgement {
    fn is_final_for(&self, submission: &str) -> bool {
        self.submission_id == submission
            && self.judgement_type_id.is_some()
            && self.current != Some(false)
    }

    fn ruling(self, server: &Server, types: &[JudgementType], full: Option<Score>) -> Ruling {
        let verdict = self.judgement_type_id.unwrap_or_default();
        let kind = types.iter().find(|kind| kind.id == verdict);
        let (score, max_score) = (self.score, self.score.and(self.max_score.or(full)));
        let exit = match verdict.as_str() {
            "JE" => Exit::JudgeError,
            _ if kind.is_some_and(|kind| kind.solved) && score >= max_score => Exit::Success,
            _ => Exit::Failure,
        };
        // Other servers do not have this.
        let asked = matches!(verdict.as_str(), "CE" | "JE")
            .then(|| server.get(&format!("submissions/{}/compiler-message", self.submission_id)));
        let CompilerMessage { message } = asked.and_then(Result::ok).unwrap_or_default();
        Ruling {
            verdict: shown(&verdict),
            words: kind.map(|kind| shown(&kind.name.to_lowercase())).unwrap_or_default(),
            message: text::excerpt(message.as_bytes(), 40, 200),
            score,
            max_score,
            exit,
        }
    }
}

impl Ruling {
    fn show(&self) -> String {
        let colour = match self.exit {
            Exit::Success => style::GOOD,
            Exit::JudgeError => style::WARY,
            _ => style::BAD,
        };
        let score = match (self.score, self.max_score) {
            (Some(score), Some(most)) => format!(", {score} of {most} points"),
            (Some(score), None) => format!(", {score} points"),
            _ => String::new(),
        };
        let verdict = paint(colour.bold(), &self.verdict);
        format!("{verdict}  {}{score}\n{}", self.words, style::indent(&self.message, 2))
    }
}
