//! Keeping the problems' current editions, and no others, in the object store.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use futures_util::TryStreamExt;
use tokio::sync::watch;

use super::bus::{BEAT, Bus, Complaint, failed};
use super::objects::{PARCELS, PROBLEMS};
use crate::contest::problems::Problems;
use crate::error::Result;
use crate::store::Key;

/// The edition of each problem that workers can fetch. Absent until the first are there.
pub type Stocked = Option<BTreeMap<String, Key>>;

/// Changes if NATS loses the bucket or any of it.
#[derive(PartialEq)]
struct Mark {
    created: i128,
    messages: u64,
}

pub async fn keep_stocked(bus: Bus, problems: Arc<Problems>, stocked: watch::Sender<Stocked>) {
    let (mut known, mut complaint) = (None, Complaint::default());
    loop {
        let editions = problems.editions();
        let wanted: Stocked = Some(editions.iter().map(|(id, it)| (id.clone(), it.key)).collect());
        let is_as_left = async || known.is_some() && mark(&bus).await.ok() == known;
        if bus.is_connected() && (*stocked.borrow() != wanted || !is_as_left().await) {
            let parts = editions.values().flat_map(|edition| edition.parts.clone()).collect();
            known = complaint.about(&bus, restock(&bus, &parts).await);
            if known.is_some() {
                stocked.send_replace(wanted);
            }
        }
        tokio::time::sleep(BEAT).await;
    }
}

fn stream_name(bus: &Bus) -> String {
    format!("OBJ_{}", bus.name(PROBLEMS))
}

async fn mark(bus: &Bus) -> Result<Mark> {
    let stream = bus.jetstream.get_stream(stream_name(bus)).await;
    let stream = stream.map_err(failed("look at the object store"))?;
    let info = stream.cached_info();
    Ok(Mark { created: info.created.unix_timestamp_nanos(), messages: info.state.messages })
}

/// A crash of NATS may leave an object without all its chunks, or chunks without an object.
async fn restock(bus: &Bus, parts: &BTreeMap<Key, PathBuf>) -> Result<Mark> {
    const WHAT: &str = "put the problems into the object store";
    bus.ensure_bucket(PARCELS).await?;
    let bucket = bus.ensure_bucket(PROBLEMS).await?;
    let stream = bus.jetstream.get_stream(stream_name(bus)).await.map_err(failed(WHAT))?;
    let chunks_of = |nuid: &str| format!("$O.{}.C.{nuid}", bus.name(PROBLEMS));
    let listing = stream.info_with_subjects(chunks_of(">")).await.map_err(failed(WHAT))?;
    let mut unclaimed: HashMap<String, usize> =
        listing.try_collect().await.map_err(failed(WHAT))?;

    let mut missing = Vec::new();
    for (content, path) in parts {
        match bucket.info(content.to_string()).await {
            Ok(info)
                if !info.deleted
                    && unclaimed.get(&chunks_of(&info.nuid)).unwrap_or(&0) == &info.chunks =>
            {
                unclaimed.remove(&chunks_of(&info.nuid));
            }
            _ => missing.push((content.to_string(), path)),
        }
    }
    for subject in unclaimed.into_keys() {
        stream.purge().filter(subject).await.map_err(failed(WHAT))?;
    }
    for (name, path) in missing {
        let mut file = tokio::fs::File::open(path).await.map_err(failed(WHAT))?;
        bucket.put(&*name, &mut file).await.map_err(failed(WHAT))?;
    }
    mark(bus).await
}
