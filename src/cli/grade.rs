//! `judge grade`

use clap::Args;

use super::Exit;
use crate::error::{Error, Result};

#[derive(Args)]
pub struct Grade {}

impl Grade {
    pub fn execute(self, _json: bool) -> Result<Exit> {
        Err(Error::input("`judge grade` is not built yet"))
    }
}
