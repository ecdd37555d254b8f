//! `judge new`

use clap::Args;

use super::Exit;
use crate::error::{Error, Result};

#[derive(Args)]
pub struct New {}

impl New {
    pub fn execute(self, _json: bool) -> Result<Exit> {
        Err(Error::input("`judge new` is not built yet"))
    }
}
