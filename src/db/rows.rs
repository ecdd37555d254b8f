//! Records as rows, and back.

use rusqlite::types::Type;
use rusqlite::{Connection, Params, Result, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::contest::ledger::{Change, Ledger};
use crate::contest::records::{
    Account, Clarification, Judging, Outcome, Rejudge, Session, SourceFile, Submission,
};
use crate::units::Score;

pub fn save(connection: &Connection, change: &Change) -> Result<()> {
    let run = |sql: &str, values: &[&dyn rusqlite::ToSql]| {
        connection.prepare_cached(sql)?.execute(values).map(drop)
    };
    match change {
        Change::Contest(contest) => run("REPLACE INTO contest VALUES (1, ?)", params![json(contest)?]),
        Change::Account(Account { id, username, name, role, password_hash, disqualified, extra_penalty, is_guest, details }) => run(
            "INSERT INTO accounts VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (id) DO UPDATE
             SET name = ?3, role = ?4, password_hash = ?5, disqualified = ?6, extra_penalty = ?7, is_guest = ?8, details = ?9",
            params![id, username, name, word(role)?, password_hash, disqualified, extra_penalty, is_guest, json(details)?],
        ),
        Change::Session(Session { key, account, expires }) => {
            run("INSERT INTO sessions VALUES (?, ?, ?)", params![key, account, expires])
        }
        Change::EndSession(key) => run("DELETE FROM sessions WHERE key = ?", params![key]),
        Change::Submission(Submission { id, account, problem, language, time, purpose, judging, ignored, balloon_delivered, entry_point }) => run(
            "INSERT INTO submissions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) ON CONFLICT (id) DO UPDATE
             SET judging = ?7, ignored = ?8, balloon_delivered = ?9",
            params![id, account, problem, language, time, word(purpose)?, judging, ignored, balloon_delivered, entry_point],
        ),
        Change::Judging(Judging { id, submission, rejudge, outcome: None }) => run(
            "INSERT INTO judgings (id, submission, rejudge) VALUES (?, ?, ?)",
            params![id, submission, rejudge],
        ),
        Change::Judging(Judging { id, outcome: Some(outcome), .. }) => {
            let Outcome { verdict, score, max_score, subtasks, started, ended, worker } = outcome;
            run(
                "UPDATE judgings SET (verdict, score, max_score, subtasks, started, ended, worker)
                 = (?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
                params![word(verdict)?, score.points(), max_score.points(), json(subtasks)?, started, ended, worker, id],
            )
        }
        Change::Rejudge(Rejudge { id, description, time, state }) => run(
            "INSERT INTO rejudges VALUES (?1, ?2, ?3, ?4) ON CONFLICT (id) DO UPDATE SET state = ?4",
            params![id, description, time, word(state)?],
        ),
        Change::Clarification(Clarification { id, from, to, reply_to, problem, text, time }) => run(
            "INSERT INTO clarifications VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![id, from, to, reply_to, problem, text, time],
        ),
        Change::Source { submission, file } => {
            run("INSERT INTO sources VALUES (?, ?, ?)", params![submission, file.name, file.content])
        }
        Change::Report { judging, report } => {
            run("INSERT INTO reports VALUES (?, ?)", params![judging, json(report)?])
        }
        Change::Log(entry) => run(
            "INSERT INTO log (time, actor, action) VALUES (?, ?, ?)",
            params![entry.time, entry.actor, entry.action],
        ),
    }
}

pub fn load(connection: &Connection) -> Result<Ledger> {
    // One snapshot, even while a server is writing.
    let snapshot = connection.unchecked_transaction()?;
    let mut ledger = Ledger::default();
    let mut table = |name: &str, read: fn(&Row) -> Result<Change>| {
        let mut statement = snapshot.prepare(&format!("SELECT * FROM {name} ORDER BY rowid"))?;
        statement
            .query_map([], read)?
            .try_for_each(|change| change.map(|change| ledger.apply(change)))
    };
    table("contest", |row| from_json(row, "document").map(Change::Contest))?;
    table("accounts", |row| {
        Ok(Change::Account(Account {
            id: row.get("id")?,
            username: row.get("username")?,
            name: row.get("name")?,
            role: from_word(row, "role")?,
            password_hash: row.get("password_hash")?,
            disqualified: row.get("disqualified")?,
            extra_penalty: row.get("extra_penalty")?,
            is_guest: row.get("is_guest")?,
            details: from_json(row, "details")?,
        }))
    })?;
    table("sessions", |row| {
        let (key, account, expires) = row.try_into()?;
        Ok(Change::Session(Session { key, account, expires }))
    })?;
    table("submissions", |row| {
        Ok(Change::Submission(Submission {
            id: row.get("id")?,
            account: row.get("account")?,
            problem: row.get("problem")?,
            language: row.get("language")?,
            time: row.get("time")?,
            purpose: from_word(row, "purpose")?,
            judging: row.get("judging")?,
            ignored: row.get("ignored")?,
            balloon_delivered: row.get("balloon_delivered")?,
            entry_point: row.get("entry_point")?,
        }))
    })?;
    table("rejudges", |row| {
        let (id, description, time) = row.try_into()?;
        Ok(Change::Rejudge(Rejudge { id, description, time, state: from_word(row, "state")? }))
    })?;
    table("judgings", |row| {
        let (id, submission, rejudge) = row.try_into()?;
        let is_judged = row.get_ref("verdict")?.data_type() != Type::Null;
        let outcome = is_judged.then(|| outcome(row)).transpose()?;
        Ok(Change::Judging(Judging { id, submission, rejudge, outcome }))
    })?;
    table("reports", |row| {
        Ok(Change::Report { judging: row.get("judging")?, report: from_json(row, "document")? })
    })?;
    table("clarifications", |row| {
        let (id, from, to, reply_to, problem, text, time) = row.try_into()?;
        Ok(Change::Clarification(Clarification { id, from, to, reply_to, problem, text, time }))
    })?;
    ledger.journal = Vec::new();
    Ok(ledger)
}

pub fn sources(connection: &Connection, submission: u64) -> Result<Vec<SourceFile>> {
    let sql = "SELECT name, content FROM sources WHERE submission = ? ORDER BY rowid";
    select(connection, sql, [submission], |row| {
        Ok(SourceFile { name: row.get(0)?, content: row.get(1)? })
    })
}

fn outcome(row: &Row) -> Result<Outcome> {
    Ok(Outcome {
        verdict: from_word(row, "verdict")?,
        score: Score::from_points(row.get("score")?),
        max_score: Score::from_points(row.get("max_score")?),
        subtasks: from_json(row, "subtasks")?,
        started: row.get("started")?,
        ended: row.get("ended")?,
        worker: row.get("worker")?,
    })
}

pub fn select<T>(
    connection: &Connection,
    sql: &str,
    values: impl Params,
    read: fn(&Row) -> Result<T>,
) -> Result<Vec<T>> {
    connection.prepare_cached(sql)?.query_map(values, read)?.collect()
}

fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value)
        .map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))
}

/// The serialised name of an enum's variant.
fn word(value: &impl Serialize) -> Result<String> {
    Ok(json(value)?.trim_matches('"').into())
}

pub fn from_json<T: DeserializeOwned>(row: &Row, column: &str) -> Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?).map_err(malformed)
}

fn from_word<T: DeserializeOwned>(row: &Row, column: &str) -> Result<T> {
    serde_json::from_value(row.get::<_, String>(column)?.into()).map_err(malformed)
}

fn malformed(cause: serde_json::Error) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(0, Type::Text, cause.into())
}
