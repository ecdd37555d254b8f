//! A worker that runs nothing, so that the benchmark can have a hundred on one machine.

use std::sync::Arc;
use std::time::Duration;

use super::{Address, Bus, Link, Presence, Toolchain};
use crate::error::Error;
use crate::grade::Judgement;
use crate::language::Languages;
use crate::sandbox::Tier;

/// Joins as a real worker for C does, holds each job for `work`, and returns `judgement`, which is
/// JSON. It ends only if it cannot start.
pub async fn simulate_worker(url: &str, work: Duration, judgement: &str) -> Result<(), String> {
    let join = async {
        let address = Address { urls: url.into(), prefix: "judge".into(), ..Address::default() };
        let c = Toolchain::new(Languages::load()?.by_id("c")?, "none".into());
        let presence =
            Presence::new("simulated".into(), Tier::None, [("c".into(), c)].into(), work)?;
        Ok(Link::new(Bus::connect(&address, Arc::new(|_| ())).await?, presence))
    };
    let link = join.await.map_err(|error: Error| error.to_string())?;
    let judgement: Judgement =
        serde_json::from_str(judgement).map_err(|cause| cause.to_string())?;
    link.offer_slot(true);
    let pretend = async {
        loop {
            if let Some(delivery) = link.next().await {
                tokio::time::sleep(work).await;
                delivery.finish(Ok(judgement.clone())).await;
            }
        }
    };
    tokio::join!(link.attend(|_| ()), pretend).1
}
