//! `judge stress`

use clap::Args;

use super::Exit;
use crate::error::{Error, Result};

#[derive(Args)]
pub struct Stress {}

impl Stress {
    pub fn execute(self, _json: bool) -> Result<Exit> {
        Err(Error::input("`judge stress` is not built yet"))
    }
}
