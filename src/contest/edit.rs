//! What anybody with an account can do. An action checks the ledger and lists its changes, which
//! the database then stores all or none of.

use std::collections::HashSet;

use super::clock::{MINUTE, Millis, Phase};
use super::ledger::{Change, Ledger, next_id};
use super::records::{
    Account, Clarification, Judging, LogEntry, Purpose, Session, SourceFile, Submission,
};
use super::refusal::{Granted, Ground};
use super::visibility::{View, Viewer};
use crate::units;

pub const MOST_FILES: usize = 64;
pub const LONGEST_MESSAGE: usize = 4000;
const LONGEST_FILE_NAME: usize = 100;
const MOST_WAITING: usize = 50;
const QUESTIONS_PER_MINUTE: usize = 5;
const MOST_QUESTIONS: usize = 200;
const MOST_SESSIONS: usize = 20;
pub const SESSION_LENGTH: Millis = 14 * 24 * 60 * MINUTE;

/// The ledger shows the contest as it was before this edit.
pub struct Edit<'a> {
    pub ledger: &'a Ledger,
    pub now: Millis,
    pub changes: Vec<Change>,
}

#[derive(Default)]
pub struct Draft {
    pub problem: String,
    pub language: String,
    pub files: Vec<SourceFile>,
    pub entry_point: Option<String>,
    pub is_trial: bool,
}

impl Edit<'_> {
    pub fn log(&mut self, actor: &str, action: impl Into<String>) {
        let entry = LogEntry { time: self.now, actor: actor.into(), action: action.into() };
        self.changes.push(Change::Log(entry));
    }

    /// Records that an admin did something in a team's name, if that is so.
    pub fn log_proxy(&mut self, caller: &Account, author: &Account, deed: &str) {
        if caller.id != author.id {
            self.log(&caller.username, format!("{deed} for {}", author.id));
        }
    }

    pub(super) fn check_problem(&self, author: &Account, problem: &str) -> Granted<()> {
        let view = View::new(self.ledger, Viewer::of(Some(author)), self.now);
        Ground::Forbidden
            .unless(!view.problems().is_empty(), "The contest has not started yet.")?;
        Ground::Invalid.unless(view.problem(problem).is_some(), "Choose one of the problems.")
    }

    /// Stores the submission together with the request to judge it.
    pub fn submit(&mut self, author: &Account, draft: Draft) -> Granted<Submission> {
        let (ledger, contest) = (self.ledger, &self.ledger.contest);
        Ground::Forbidden.unless(!author.disqualified, "Your team is disqualified.")?;
        self.check_problem(author, &draft.problem)?;
        let is_offered = contest.languages.iter().any(|language| language.id == draft.language);
        Ground::Invalid.unless(is_offered, "Choose one of the contest's languages.")?;
        check_files(&draft.files, contest.source_limit)?;
        self.check_pace(author, draft.is_trial)?;

        let is_running = contest.clock.phase(self.now) == Phase::Running;
        let submission = Submission {
            id: next_id(&ledger.submissions),
            account: author.id.clone(),
            problem: draft.problem,
            language: draft.language,
            time: self.now,
            purpose: match draft.is_trial {
                true => Purpose::Trial,
                false if is_running && author.competes() => Purpose::Contest,
                false => Purpose::Practice,
            },
            judging: next_id(&ledger.judgings),
            ignored: false,
            balloon_delivered: false,
            entry_point: draft.entry_point,
        };
        let (id, judging) = (submission.id, submission.judging);
        self.changes.extend([
            Change::Submission(submission.clone()),
            Change::Judging(Judging { id: judging, submission: id, rejudge: None, outcome: None }),
        ]);
        self.changes
            .extend(draft.files.into_iter().map(|file| Change::Source { submission: id, file }));
        Ok(submission)
    }

    /// Trial runs have an allowance of their own, so that they never hold up a real submission.
    fn check_pace(&self, author: &Account, is_trial: bool) -> Granted<()> {
        let most = self.ledger.contest.submissions_per_minute as usize;
        let own = || {
            let all = self.ledger.submissions_of(&author.id).rev();
            all.filter(|own| (own.purpose == Purpose::Trial) == is_trial)
        };
        let recent = own().nth(most.saturating_sub(1)).filter(|own| own.time <= self.now);
        let wait = recent.map_or(0, |own| own.time + MINUTE - self.now);
        Ground::TooOften.unless(
            wait <= 0,
            format!("The limit is {most} a minute. Send this again in {} s.", wait / 1000 + 1),
        )?;
        let waiting = own().filter(|own| self.ledger.is_waiting(own.judging)).count();
        Ground::TooOften.unless(
            waiting < MOST_WAITING.max(most),
            format!("{waiting} of your submissions are in the queue. Wait for a verdict first."),
        )
    }

    pub fn ask(
        &mut self,
        team: &Account,
        problem: Option<&str>,
        text: &str,
    ) -> Granted<Clarification> {
        Ground::Forbidden.unless(!team.is_jury(), "Only teams ask questions.")?;
        problem.map_or(Ok(()), |problem| self.check_problem(team, problem))?;
        let own = || {
            self.ledger.clarifications.values().filter(|old| old.from.as_ref() == Some(&team.id))
        };
        Ground::TooOften.unless(
            own().filter(|old| old.time > self.now - MINUTE).count() < QUESTIONS_PER_MINUTE,
            format!("The limit is {QUESTIONS_PER_MINUTE} questions a minute. Wait a little."),
        )?;
        Ground::TooOften.unless(
            own().count() < MOST_QUESTIONS,
            format!("A team may ask {MOST_QUESTIONS} questions in all."),
        )?;
        let question =
            Clarification { from: Some(team.id.clone()), ..self.message(problem, text)? };
        self.changes.push(Change::Clarification(question.clone()));
        Ok(question)
    }

    /// From the jury to everybody.
    pub(super) fn message(&self, problem: Option<&str>, text: &str) -> Granted<Clarification> {
        let text: String =
            text.trim().chars().filter(|&c| !c.is_control() || "\n\t".contains(c)).collect();
        Ground::Invalid.unless(!text.is_empty(), "The message is empty.")?;
        Ground::TooLarge.unless(
            text.chars().count() <= LONGEST_MESSAGE,
            format!("A message may have {LONGEST_MESSAGE} characters."),
        )?;
        Ok(Clarification {
            id: next_id(&self.ledger.clarifications),
            from: None,
            to: None,
            reply_to: None,
            problem: problem.map(String::from),
            text,
            time: self.now,
        })
    }

    pub fn begin_session(&mut self, account: &str, key: String) {
        self.end_sessions(account, MOST_SESSIONS - 1);
        let session = Session { key, account: account.into(), expires: self.now + SESSION_LENGTH };
        self.changes.push(Change::Session(session));
    }

    /// Ends all but the `kept` newest.
    pub(super) fn end_sessions(&mut self, account: &str, kept: usize) {
        let mut own: Vec<_> =
            self.ledger.sessions.values().filter(|own| own.account == account).collect();
        own.sort_by_key(|session| -session.expires);
        self.changes.extend(own.iter().skip(kept).map(|old| Change::EndSession(old.key.clone())));
    }
}

fn check_files(files: &[SourceFile], limit: u64) -> Granted<()> {
    Ground::Invalid.unless(
        files.iter().any(|file| !file.content.trim_ascii().is_empty()),
        "The source is empty. Choose a file, or paste the program.",
    )?;
    let size: u64 = files.iter().map(|file| file.content.len() as u64).sum();
    Ground::TooLarge.unless(
        size <= limit && files.len() <= MOST_FILES,
        format!("A submission may have {MOST_FILES} files, of {} in all.", units::size(limit)),
    )?;
    let mut seen = HashSet::new();
    for SourceFile { name, .. } in files {
        let is_plain = (1..=LONGEST_FILE_NAME).contains(&name.len())
            && !name.starts_with(['.', '-', '@'])
            && !name.contains(|c: char| c.is_control() || "/\\".contains(c));
        Ground::Invalid.unless(
            is_plain && seen.insert(name),
            format!(
                "Rename the file \"{}\": a name is used once, has no folder, does not start with . - or @, and has at most {LONGEST_FILE_NAME} bytes.",
                crate::text::clip(name.as_bytes(), 40)
            ),
        )?;
    }
    Ok(())
}
