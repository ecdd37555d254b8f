//! What the jury can do. Each action is logged in the transaction that carries it out.

use std::collections::HashSet;

use super::clock::{self, Clock, Millis, Phase};
use super::edit::Edit;
use super::ledger::{Change, Ledger, next_id};
use super::records::{
    Account, Clarification, Contest, Judging, Purpose, Rejudge, RejudgeState, SERVER, Submission,
};
use super::refusal::{Granted, Ground, no_such};
use crate::text;

const MOST_EXTRA_PENALTY: i64 = 100_000;
/// Other tools count down to the start, so CLICS lets it move only this long before.
const NOTICE_OF_START: Millis = 30_000;

/// What to rejudge.
pub enum Scope<'a> {
    Submission(u64),
    Problem(&'a str),
    JudgeErrors,
    All,
}

impl Ledger {
    /// What keeps the results from being final.
    pub fn loose_ends(&self, now: Millis) -> Vec<String> {
        let unjudged = self.waiting.iter().filter_map(|&judging| self.submission_of(judging));
        let counts = [
            (unjudged.filter(|own| self.counts(own)).count(), "unjudged submission"),
            (self.judge_errors().filter(|own| self.counts(own)).count(), "judge error"),
            (self.unanswered().count(), "unanswered question"),
            (self.rejudges.keys().filter(|&&id| self.is_open(id)).count(), "open rejudge"),
        ];
        let early = (self.contest.clock.phase(now) != Phase::Over)
            .then(|| "the contest is not over".into());
        let open = counts.into_iter().filter(|&(count, _)| count > 0);
        early.into_iter().chain(open.map(|(count, noun)| text::count(count, noun))).collect()
    }
}

impl<'a> Edit<'a> {
    fn clock(&self) -> Clock {
        self.ledger.contest.clock
    }

    fn set_clock(&mut self, clock: Clock, actor: &str, action: String) -> Granted<()> {
        self.changes.push(Change::Contest(Contest { clock, ..self.ledger.contest.clone() }));
        self.log(actor, action);
        Ok(())
    }

    fn check_not_final(&self) -> Granted<()> {
        Ground::Conflict.unless(self.clock().finalized.is_none(), "The results are final.")
    }

    /// Starts the contest at this moment, which is now or later.
    pub fn start(&mut self, actor: &str, moment: Millis) -> Granted<()> {
        let mut clock = self.clock();
        Ground::Conflict
            .unless(clock.phase(self.now) == Phase::Waiting, "The contest has started already.")?;
        (clock.schedule.start, clock.paused) = (Some(moment), None);
        self.set_clock(clock, actor, format!("set the start to {}", clock::on_the_wall(moment)))
    }

    /// Moves the start by CLICS's rules, or withdraws it with `paused` left of the countdown.
    pub fn plan_start(
        &mut self,
        actor: &str,
        moment: Option<Millis>,
        paused: Option<Millis>,
    ) -> Granted<()> {
        let (mut clock, earliest) = (self.clock(), self.now + NOTICE_OF_START);
        Ground::Forbidden.unless(
            clock.phase(earliest) == Phase::Waiting,
            "The contest has started, or starts within 30 seconds.",
        )?;
        if let Some(moment) = moment {
            Ground::Forbidden
                .unless(moment > earliest, "The start must be over 30 seconds from now.")?;
            return self.start(actor, moment);
        }
        (clock.schedule.start, clock.paused) = (None, paused);
        self.set_clock(clock, actor, "withdrew the start".into())
    }

    pub fn extend(&mut self, actor: &str, by: Millis) -> Granted<()> {
        self.check_not_final()?;
        let mut clock = self.clock();
        Ground::Conflict
            .unless(clock.thawed.is_none(), "The board is thawed, so the contest cannot go on.")?;
        let fits = by > 0 && clock.schedule.duration.saturating_add(by) <= clock::LONGEST;
        Ground::Invalid.unless(fits, "Give a length of time, such as 15m.")?;
        // A freeze that has begun stays where it is; moving it would show frozen verdicts.
        if clock.is_frozen(self.now) {
            clock.schedule.freeze += by;
        }
        clock.schedule.duration += by;
        clock.thaws = clock.planned_thaw();
        self.set_clock(clock, actor, format!("extended the contest by {}", clock::in_words(by)))
    }

    /// Ends the contest ahead of time. What was frozen stays so.
    pub fn end(&mut self, actor: &str) -> Granted<()> {
        let mut clock = self.clock();
        Ground::Conflict
            .unless(clock.phase(self.now) == Phase::Running, "The contest is not running.")?;
        // Nothing that was acknowledged as a contest submission may fall after the end.
        let latest =
            self.ledger.submissions.values().rev().find(|own| own.purpose == Purpose::Contest);
        let end = self.now.max(latest.map_or(0, |submission| submission.time + 1));
        clock.schedule.freeze = clock.freezes().map_or(0, |freezes| (end - freezes).max(0));
        clock.schedule.duration = clock.elapsed(end);
        self.set_clock(clock, actor, "ended the contest early".into())
    }

    pub fn thaw(&mut self, actor: &str) -> Granted<()> {
        let clock = self.clock();
        Ground::Conflict.unless(clock.is_frozen(self.now), "The board is not frozen.")?;
        Ground::Conflict.unless(
            clock.phase(self.now) == Phase::Over,
            "The board can be thawed once the contest is over.",
        )?;
        self.set_clock(Clock { thawed: Some(self.now), ..clock }, actor, "thawed the board".into())
    }

    /// Has the board thaw at this moment, or now if that has passed.
    pub fn plan_thaw(&mut self, actor: &str, moment: Millis) -> Granted<()> {
        let clock = Clock { thaws: Some(moment), ..self.clock() };
        Ground::Forbidden.unless(clock.thawed.is_none(), "The board is thawed already.")?;
        Ground::Forbidden.unless(
            clock.planned_thaw().is_some(),
            "Only a board that freezes can thaw, and not before the end of the contest.",
        )?;
        if moment <= self.now {
            return self.thaw(actor);
        }
        self.set_clock(clock, actor, format!("set the thaw to {}", clock::on_the_wall(moment)))
    }

    /// Carries out a planned thaw if its time has come.
    pub fn thaw_as_planned(&mut self) -> Granted<()> {
        let Some(moment) = self.clock().planned_thaw().filter(|&moment| moment <= self.now) else {
            return Ok(());
        };
        let clock = Clock { thawed: Some(moment), ..self.clock() };
        self.set_clock(clock, SERVER, "thawed the board, as planned".into())
    }

    pub fn finalize(&mut self, actor: &str) -> Granted<()> {
        self.check_not_final()?;
        let loose = self.ledger.loose_ends(self.now);
        Ground::Conflict.unless(
            loose.is_empty(),
            format!("The results cannot be final yet: {}.", loose.join(", ")),
        )?;
        let clock = Clock { finalized: Some(self.now), ..self.clock() };
        self.set_clock(clock, actor, "finalised the results".into())
    }

    /// To one team, or to everybody.
    pub fn announce(
        &mut self,
        author: &Account,
        to: Option<&str>,
        problem: Option<&str>,
        text: &str,
    ) -> Granted<Clarification> {
        problem.map_or(Ok(()), |problem| self.check_problem(author, problem))?;
        let to = to.map(|team| self.team(team)).transpose()?.map(|team| team.id.clone());
        let message = Clarification { to, ..self.message(problem, text)? };
        Ok(self.send(author, message))
    }

    /// An answer to everybody quotes the question, but not who asked it.
    pub fn answer(
        &mut self,
        author: &Account,
        question: u64,
        to_all: bool,
        text: &str,
    ) -> Granted<Clarification> {
        let question =
            self.ledger.clarifications.get(&question).filter(|asked| asked.from.is_some());
        let question = question.ok_or_else(|| no_such("question"))?;
        let mut answer = self.message(question.problem.as_deref(), text)?;
        answer.reply_to = Some(question.id);
        if to_all {
            answer.text = format!("> {}\n\n{}", question.text.replace('\n', "\n> "), answer.text);
        } else {
            answer.to = question.from.clone();
        }
        Ok(self.send(author, answer))
    }

    fn send(&mut self, author: &Account, message: Clarification) -> Clarification {
        let to = message.to.as_deref().unwrap_or("everybody");
        self.log(
            &author.username,
            format!(
                "wrote to {to}: {}",
                text::clip(message.text.lines().last().unwrap_or_default().as_bytes(), 100)
            ),
        );
        self.changes.push(Change::Clarification(message.clone()));
        message
    }

    fn submission(&self, id: u64) -> Granted<&'a Submission> {
        self.ledger.submissions.get(&id).ok_or_else(|| no_such("submission"))
    }

    fn team(&self, id: &str) -> Granted<&'a Account> {
        self.ledger.accounts.get(id).filter(|team| !team.is_jury()).ok_or_else(|| no_such("team"))
    }

    pub fn ignore(&mut self, actor: &str, id: u64, ignored: bool) -> Granted<()> {
        self.check_not_final()?;
        self.changes
            .push(Change::Submission(Submission { ignored, ..self.submission(id)?.clone() }));
        self.log(
            actor,
            format!("{} submission {id}", if ignored { "ignored" } else { "restored" }),
        );
        Ok(())
    }

    pub fn deliver_balloon(
        &mut self,
        actor: &str,
        id: u64,
        balloon_delivered: bool,
    ) -> Granted<()> {
        let submission = Submission { balloon_delivered, ..self.submission(id)?.clone() };
        self.changes.push(Change::Submission(submission));
        let state = if balloon_delivered { "delivered" } else { "not delivered" };
        self.log(actor, format!("marked the balloon for submission {id} as {state}"));
        Ok(())
    }

    pub fn disqualify(&mut self, actor: &str, team: &str, disqualified: bool) -> Granted<()> {
        self.check_not_final()?;
        self.changes.push(Change::Account(Account { disqualified, ..self.team(team)?.clone() }));
        self.log(
            actor,
            format!("{} {team}", if disqualified { "disqualified" } else { "readmitted" }),
        );
        Ok(())
    }

    pub fn penalise(&mut self, actor: &str, team: &str, extra_penalty: i64) -> Granted<()> {
        self.check_not_final()?;
        Ground::Invalid.unless(
            (-MOST_EXTRA_PENALTY..=MOST_EXTRA_PENALTY).contains(&extra_penalty),
            format!("An extra penalty is at most {MOST_EXTRA_PENALTY} minutes either way."),
        )?;
        self.changes.push(Change::Account(Account { extra_penalty, ..self.team(team)?.clone() }));
        self.log(actor, format!("set the extra penalty of {team} to {extra_penalty} minutes"));
        Ok(())
    }

    /// Queues new judgings, which change nothing until they are applied. Returns the rejudge's id.
    pub fn rejudge(&mut self, actor: &str, scope: Scope) -> Granted<u64> {
        self.check_not_final()?;
        let ledger = self.ledger;
        let full =
            ledger.submissions.values().filter(|own| own.purpose != Purpose::Trial && !own.ignored);
        let (description, mut chosen): (String, Vec<&Submission>) = match scope {
            Scope::Submission(id) => (format!("submission {id}"), vec![self.submission(id)?]),
            Scope::Problem(id) => {
                let label = &ledger.problem(id).ok_or_else(|| no_such("problem"))?.label;
                (format!("problem {label}"), full.filter(|own| own.problem == id).collect())
            }
            Scope::JudgeErrors => ("judge errors".into(), ledger.judge_errors().collect()),
            Scope::All => ("all submissions".into(), full.collect()),
        };
        chosen.retain(|submission| ledger.problem(&submission.problem).is_some());
        Ground::Conflict.unless(!chosen.is_empty(), "There is nothing to rejudge.")?;
        let ids: HashSet<u64> = chosen.iter().map(|submission| submission.id).collect();
        let mut overlapping =
            ledger.judgings.values().filter(|judging| ids.contains(&judging.submission));
        if let Some(open) =
            overlapping.find_map(|judging| judging.rejudge.filter(|&id| ledger.is_open(id)))
        {
            return Err(Ground::Conflict.because(format!(
                "Rejudge {open} covers some of the same submissions. Apply or cancel it first."
            )));
        }

        let id = next_id(&ledger.rejudges);
        self.log(actor, format!("began rejudge {id}, of {description}"));
        let rejudge = Rejudge { id, description, time: self.now, state: RejudgeState::Open };
        self.changes.push(Change::Rejudge(rejudge));
        for (submission, judging) in chosen.iter().zip(next_id(&ledger.judgings)..) {
            let judging = Judging {
                id: judging,
                submission: submission.id,
                rejudge: Some(id),
                outcome: None,
            };
            self.changes.push(Change::Judging(judging));
        }
        Ok(id)
    }

    /// Makes all its judgings count at once.
    pub fn apply_rejudge(&mut self, actor: &str, id: u64) -> Granted<()> {
        self.close_rejudge(id, RejudgeState::Applied)?;
        for judging in self.ledger.judgings_in(id) {
            Ground::Conflict
                .unless(judging.outcome.is_some(), "The rejudge has not finished yet.")?;
            let submission = self.submission(judging.submission)?.clone();
            self.changes.push(Change::Submission(Submission { judging: judging.id, ..submission }));
        }
        self.log(actor, format!("applied rejudge {id}"));
        Ok(())
    }

    pub fn cancel_rejudge(&mut self, actor: &str, id: u64) -> Granted<()> {
        self.log(actor, format!("cancelled rejudge {id}"));
        self.close_rejudge(id, RejudgeState::Cancelled)
    }

    fn close_rejudge(&mut self, id: u64, state: RejudgeState) -> Granted<()> {
        let rejudge = self.ledger.rejudges.get(&id).ok_or_else(|| no_such("rejudge"))?;
        Ground::Conflict.unless(self.ledger.is_open(id), "This rejudge is closed already.")?;
        self.changes.push(Change::Rejudge(Rejudge { state, ..rejudge.clone() }));
        Ok(())
    }
}
