//! `judge harden`

use clap::Args;

use super::Exit;
use crate::error::{Error, Result};

#[derive(Args)]
pub struct Harden {}

impl Harden {
    pub fn execute(self, _json: bool) -> Result<Exit> {
        Err(Error::input("`judge harden` is not built yet"))
    }
}
