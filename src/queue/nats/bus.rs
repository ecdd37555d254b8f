//! The connection to NATS, and the names of what lives there.

use std::fmt::Display;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_nats::connection::State;
use async_nats::{Client, Event, jetstream};

use super::Address;
use super::wire::{Place, SERVER};
use crate::error::{Error, Result};
use crate::program::locked;
use crate::queue::Alarm;
use crate::text;

/// How often workers report in, and the server looks at the work queue.
pub(super) const BEAT: Duration = Duration::from_secs(1);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Bus {
    pub(super) client: Client,
    pub(super) jetstream: jetstream::Context,
    pub(super) alarm: Alarm,
    prefix: String,
    shown: String,
}

pub(super) fn failed<E: Display>(what: &str) -> impl Fn(E) -> Error {
    move |cause| {
        Error::machine(format!("cannot {what}: {}", text::clip(cause.to_string().as_bytes(), 300)))
    }
}

/// Raises the alarm for a trouble once, however often it comes back in a row.
#[derive(Default)]
pub(super) struct Complaint(Option<String>);

impl Complaint {
    pub fn about<T>(&mut self, bus: &Bus, result: Result<T>) -> Option<T> {
        match &result {
            Ok(_) => self.0 = None,
            // The loss of the connection has an alarm of its own.
            Err(_) if !bus.is_connected() => {}
            Err(error) => {
                if self.0.replace(error.message.clone()).as_ref() != Some(&error.message) {
                    (bus.alarm)(&error.to_string());
                }
            }
        }
        result.ok()
    }
}

impl Bus {
    /// A server that cannot be reached is waited for; one that refuses us is an error.
    pub async fn connect(address: &Address, alarm: Alarm) -> Result<Self> {
        let (servers, shown) = (address.servers()?, address.shown());
        let last_told = Arc::new(Mutex::new(String::new()));
        let options = || {
            let (alarm, shown, last_told) = (alarm.clone(), shown.clone(), last_told.clone());
            let tell = move |event| {
                let words = match event {
                    Event::Disconnected => {
                        format!("the connection to {shown} is lost; trying again")
                    }
                    Event::ServerError(cause) => {
                        format!("{shown} says: {}", text::clip(cause.to_string().as_bytes(), 300))
                    }
                    Event::Connected => String::new(),
                    _ => return std::future::ready(()),
                };
                let last = std::mem::replace(&mut *locked(&last_told), words.clone());
                if !words.is_empty() && words != last {
                    alarm(&words);
                }
                std::future::ready(())
            };
            Ok(address.options()?.request_timeout(Some(REQUEST_TIMEOUT)).event_callback(tell))
        };
        let client = match options()?.connect(&servers).await {
            Ok(client) => client,
            Err(failure) => {
                address.lasting(&failure).map_or(Ok(()), Err)?;
                alarm(&format!(
                    "{}; trying again",
                    failed(&format!("reach {shown}"))(failure).message
                ));
                let patient: async_nats::ConnectOptions = options()?;
                patient
                    .retry_on_initial_connect()
                    .connect(&servers)
                    .await
                    .map_err(failed("connect"))?
            }
        };
        let jetstream = jetstream::new(client.clone());
        Ok(Self { client, jetstream, alarm, prefix: address.prefix.clone(), shown })
    }

    /// Returns once the work queue has the message.
    pub(super) async fn enqueue(&self, place: &Place, message: Vec<u8>) -> Result<()> {
        const WHAT: &str = "write to the work queue";
        let sent = self.jetstream.publish(self.subject(place), message.into()).await;
        sent.map_err(failed(WHAT))?.await.map(drop).map_err(failed(WHAT))
    }

    pub(super) fn is_connected(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    pub(super) fn subject(&self, rest: impl Display) -> String {
        format!("{}.{rest}", self.prefix)
    }

    /// Of a stream or a bucket.
    pub(super) fn name(&self, rest: &str) -> String {
        format!("{}-{rest}", self.prefix)
    }

    /// Refuses a NATS server that cannot carry a contest, or that carries another under this prefix.
    pub async fn check_vacant(&self) -> Result<()> {
        if !self.is_connected() {
            return Ok(());
        }
        let account = self.jetstream.query_account().await;
        if account.is_err_and(|cause| {
            cause.kind() == jetstream::context::AccountErrorKind::JetStreamUnavailable
        }) {
            return Err(Error::input(format!("{} has no JetStream", self.shown))
                .remedy("start it as `nats-server -js`"));
        }
        let Ok(reply) = self.client.request(self.subject(SERVER), "".into()).await else {
            return Ok(());
        };
        Err(Error::input(format!(
            "the contest `{}` is using {} already",
            text::clip(&reply.payload, 60),
            self.shown
        ))
        .remedy("stop that server, or give this one and its workers another --nats-prefix"))
    }
}
