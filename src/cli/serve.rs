//! `judge serve`

use clap::Args;

use super::Exit;
use crate::error::{Error, Result};

#[derive(Args)]
pub struct Serve {}

impl Serve {
    pub fn execute(self, _json: bool) -> Result<Exit> {
        Err(Error::input("`judge serve` is not built yet"))
    }
}
