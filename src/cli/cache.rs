//! `judge cache`

use clap::{Args, Subcommand};
use serde_json::json;

use super::{Exit, output};
use crate::error::Result;
use crate::report::json::SCHEMA;
use crate::store::Store;
use crate::{text, units};

#[derive(Args)]
pub struct Cache {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Remove everything that no running judge is using
    Clear,
}

impl Cache {
    pub fn execute(self, json: bool) -> Result<Exit> {
        let store = Store::open()?;
        if let Some(Action::Clear) = self.action {
            store.clear()?;
        }
        let contents = store.contents()?;
        if json {
            let path = store.root().to_string_lossy();
            output::print_json(
                &json!({"schema": SCHEMA, "path": path, "entries": contents.entries, "bytes": contents.bytes, "limit_bytes": store.limit()}),
            )?;
        } else {
            output::print(&format!("{}\n", describe(&store)?))?;
        }
        Ok(Exit::Success)
    }
}

pub fn describe(store: &Store) -> Result<String> {
    let (used, limit) = (units::size(store.contents()?.bytes), units::size(store.limit()));
    Ok(format!("{} holds {used} of at most {limit}", text::path(store.root())))
}
