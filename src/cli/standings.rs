//! `judge standings`

use clap::Args;

use super::Exit;
use crate::error::{Error, Result};

#[derive(Args)]
pub struct Standings {}

impl Standings {
    pub fn execute(self, _json: bool) -> Result<Exit> {
        Err(Error::input("`judge standings` is not built yet"))
    }
}
