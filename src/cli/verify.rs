//! `judge verify`

use clap::Args;

use super::Exit;
use crate::error::{Error, Result};

#[derive(Args)]
pub struct Verify {}

impl Verify {
    pub fn execute(self, _json: bool) -> Result<Exit> {
        Err(Error::input("`judge verify` is not built yet"))
    }
}
