//! `judge worker`

use std::collections::BTreeMap;
use std::sync::Arc;

use clap::Args;
use serde_json::json;

use super::nats::Nats;
use super::options::{Machine, Setting};
use super::service::{self, warn};
use super::{Exit, output};
use crate::error::{Error, Result};
use crate::language::Language;
use crate::program::Engine;
use crate::queue::nats::{Bus, Link, Presence, Reception, Staff, Toolchain};
use crate::queue::{pace, try_languages};
use crate::report::json::SCHEMA;
use crate::text;

#[derive(Args)]
pub struct Worker {
    /// What the jury sees this worker as [default: the machine's name]
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
    /// Take only submissions in this language; may be repeated [default: all that work here]
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    language: Vec<String>,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    nats: Nats,
}

impl Worker {
    pub fn execute(self, json: bool) -> Result<Exit> {
        let address = self.nats.address().ok_or_else(|| {
            Error::input("a worker needs a NATS server")
                .remedy("give --nats URL, the same as `judge serve` has")
        })?;
        let setting = Setting::load()?;
        let named = self.language.iter().map(|id| setting.languages.by_id(id).cloned());
        let named: Vec<_> = named.collect::<Result<_>>()?;
        let runtime = service::runtime()?;
        let bus = runtime.block_on(Bus::connect(&address, Arc::new(warn)))?;
        let engine = self.machine.start(setting, address.secrets())?;
        let toolchains = self_test(&engine, named)?;

        let host = || rustix::system::uname().nodename().to_string_lossy().into_owned();
        let name = text::escape(self.name.unwrap_or_else(host).as_bytes());
        let (tier, slots) = (engine.sandbox.tier(), engine.workers());
        let languages: Vec<String> = toolchains.keys().cloned().collect();
        let link = Arc::new(Link::new(bus, Presence::new(name.clone(), tier, toolchains, pace())?));
        let tell = |reception: &Reception| match reception {
            Reception::Joined(contest) if json => {
                _ = output::print_json(&json!({
                    "schema": SCHEMA, "contest": contest, "name": name, "sandbox": tier,
                    "slots": slots, "languages": languages,
                }));
            }
            Reception::Joined(contest) => {
                _ = output::print(&format!(
                    "{name} judges for `{contest}`: {} at once, sandbox {tier}, {}\n",
                    text::count(slots, "submission"),
                    languages.join(", ")
                ));
            }
            Reception::Unanswered => {
                output::warn(&format!("Waiting for `judge serve --nats {}`…\n", address.shown()))
            }
            Reception::Refused(why) => warn(why),
        };

        let staff = Staff::new(link.clone(), runtime.handle().clone());
        let wait_for_staff = service::in_background(move || staff.run(&engine));
        runtime.block_on(async {
            let interruption = service::interruption()?;
            tokio::select! {
                () = link.attend(tell) => {}
                () = interruption => {}
            }
            link.leave().await;
            Ok(())
        })?;
        wait_for_staff();
        runtime.shutdown_background();
        Ok(Exit::Success)
    }
}

/// The languages that work. One that was named must.
fn self_test(engine: &Engine, named: Vec<Arc<Language>>) -> Result<BTreeMap<String, Toolchain>> {
    let is_strict = !named.is_empty();
    let installed = engine.languages.all().iter().filter(|it| engine.toolchain(it).is_ok());
    let wanted = if is_strict { named } else { installed.cloned().collect() };
    output::warn(&format!("Checking {}…\n", text::count(wanted.len(), "language")));
    let mut toolchains = BTreeMap::new();
    for (language, version) in wanted.iter().zip(try_languages(engine, &wanted)) {
        match version {
            Ok(version) => {
                _ = toolchains.insert(language.id.clone(), Toolchain::new(language, version))
            }
            Err(error) if is_strict => return Err(error),
            Err(error) => warn(&format!("{} is not taken: {}", language.name, error.message)),
        }
    }
    if toolchains.is_empty() {
        return Err(
            Error::machine("no language works on this machine").remedy("run `judge doctor`")
        );
    }
    Ok(toolchains)
}
