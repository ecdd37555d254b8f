//! `judge export`

use clap::Args;

use super::Exit;
use crate::error::{Error, Result};

#[derive(Args)]
pub struct Export {}

impl Export {
    pub fn execute(self, _json: bool) -> Result<Exit> {
        Err(Error::input("`judge export` is not built yet"))
    }
}
