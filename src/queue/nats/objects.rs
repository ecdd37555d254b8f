//! Content that travels by its hash, through the object store, and is checked on arrival.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use async_nats::jetstream::object_store::{Config, ObjectStore};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::AsyncReadExt;

use super::bus::{Bus, failed};
use super::wire;
use crate::error::{Error, Result};
use crate::store::{Key, Store};
use crate::units::MIB;

/// The bucket of the problems' parts, which the server keeps in order.
pub const PROBLEMS: &str = "problems";
/// The bucket of large sources and results, which forgets them by itself.
pub const PARCELS: &str = "parcels";
const PARCEL_LIFE: Duration = Duration::from_secs(24 * 3600);
const LARGEST_PARCEL: u64 = 512 * MIB;
/// A transfer that stands still for this long has failed.
const STALL: Duration = Duration::from_secs(15);

/// A source or a result. One that fits into its message comes along, which saves four round trips.
#[derive(Serialize, Deserialize)]
pub struct Parcel {
    content: Key,
    enclosed: Option<Vec<u8>>,
}

impl Bus {
    pub(super) async fn bucket(&self, kind: &str) -> Result<ObjectStore> {
        self.jetstream
            .get_object_store(self.name(kind))
            .await
            .map_err(failed("open the object store"))
    }

    pub(super) async fn ensure_bucket(&self, kind: &str) -> Result<ObjectStore> {
        if let Ok(bucket) = self.bucket(kind).await {
            return Ok(bucket);
        }
        let max_age = if kind == PARCELS { PARCEL_LIFE } else { Duration::ZERO };
        let config = Config { bucket: self.name(kind), max_age, ..Config::default() };
        self.jetstream.create_object_store(config).await.map_err(failed("make the object store"))
    }

    async fn download(
        &self,
        kind: &str,
        content: Key,
        most: u64,
        sink: &mut impl Write,
    ) -> Result<()> {
        let what = format!("fetch {content} from the object store");
        let object =
            self.bucket(kind).await?.get(content.to_string()).await.map_err(failed(&what))?;
        let (mut object, mut chunk) = (object.take(most), vec![0; 1 << 17]);
        loop {
            let read = tokio::time::timeout(STALL, object.read(&mut chunk)).await;
            match read.map_err(failed(&what))?.map_err(failed(&what))? {
                0 => return Ok(()),
                length => {
                    sink.write_all(&chunk[..length]).map_err(|cause| Error::io(&what, &cause))?
                }
            }
        }
    }

    /// Brings a part of a problem into the cache.
    pub(super) async fn fetch_part(&self, content: Key, store: &Store) -> Result<PathBuf> {
        let mut file = store.new_file()?;
        self.download(PROBLEMS, content, u64::MAX, &mut file).await?;
        store.keep_checked(content, file)?.ok_or_else(|| damaged(content))
    }

    pub(super) async fn wrap(&self, value: &impl Serialize) -> Result<Parcel> {
        let bytes = wire::encode(value)?;
        let content = Key::of_bytes(&bytes);
        if bytes.len() <= self.client.max_payload() / 2 {
            return Ok(Parcel { content, enclosed: Some(bytes) });
        }
        let (bucket, name) = (self.bucket(PARCELS).await?, content.to_string());
        bucket.put(&*name, &mut &bytes[..]).await.map_err(failed("write to the object store"))?;
        Ok(Parcel { content, enclosed: None })
    }

    pub(super) async fn unwrap<T: DeserializeOwned>(&self, parcel: &Parcel) -> Result<T> {
        let mut fetched = Vec::new();
        if parcel.enclosed.is_none() {
            self.download(PARCELS, parcel.content, LARGEST_PARCEL, &mut fetched).await?;
        }
        let bytes = parcel.enclosed.as_ref().unwrap_or(&fetched);
        if Key::of_bytes(bytes) != parcel.content {
            return Err(damaged(parcel.content));
        }
        wire::decode(bytes)
    }
}

fn damaged(content: Key) -> Error {
    Error::machine(format!("what NATS sent for {content} has another hash"))
        .remedy("restart nats-server with an empty store folder; the server fills it again")
}
