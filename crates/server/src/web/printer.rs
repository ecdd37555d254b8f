//! Turning print jobs into pages, and handing those to `print_command`.

use judge_contest::error::{Result, not_found};
use judge_contest::print_job::PrintState::{Failed, Printed, Printing, Waiting};
use judge_contest::records::SERVER_ACTOR;
use judge_contest::state::ContestState;

use super::app::App;

const INTERRUPTED: &str = "the server stopped while printing this, so see whether it has come out";

impl App {
    /// Whether teams are shown the way to printing. That needs a sign that somebody will see to it.
    pub(super) fn offers_printing(&self, state: &ContestState) -> bool {
        let limits = state.contest.print_limits;
        limits.allow_printing()
            && (self.config.print_command.is_some() || !limits.is_default() || state.has_staff())
    }

    /// The text of each page. It is only for staff and the jury.
    pub(super) fn printout(&self, id: u64) -> Result<Vec<String>> {
        let found = {
            let state = self.database.state();
            let job = state.print_jobs.get(&id);
            job.and_then(|job| Some((job.clone(), state.accounts.get(&job.account)?.clone())))
        };
        let (job, owner) = found.ok_or_else(|| not_found("printout"))?;
        Ok(job.lay_out(&owner, &self.database.print_text(id)?))
    }

    /// Prints the oldest job that waits, and says whether there was one. Only one thread may call it.
    pub(super) fn print_next(&self) -> Result<bool> {
        let first = |wanted| {
            let state = self.database.state();
            state.print_jobs.values().find(|job| job.state == wanted).map(|job| job.id)
        };
        let mark = |id, states, failure| {
            self.database.transact(|tx| tx.move_print_job(SERVER_ACTOR, id, states, failure))
        };
        if let Some(id) = first(Printing) {
            return mark(id, [Printing, Failed], INTERRUPTED.to_owned()).map(|()| true);
        }
        let (Some(command), Some(id)) = (&self.config.print_command, first(Waiting)) else {
            return Ok(false);
        };
        let pages = self.printout(id)?;
        // Stored first, so that a crash cannot make it print twice.
        mark(id, [Waiting, Printing], String::new())?;
        match command.print(&pages) {
            Ok(()) => mark(id, [Printing, Printed], String::new())?,
            Err(failure) => {
                (self.shared.queue.alert)(&format!("printout {id} is not printed: {failure}"));
                mark(id, [Printing, Failed], failure)?;
            }
        }
        Ok(true)
    }
}
