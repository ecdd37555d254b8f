//! When the contest runs. Only moments are stored, so the clock is right after any restart.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

/// A length of time, or a moment counted from the Unix epoch.
pub type Millis = i64;

pub const MINUTE: Millis = 60_000;
pub const LONGEST: Millis = 3660 * 24 * 60 * MINUTE;

pub fn now() -> Millis {
    Timestamp::now().as_millisecond()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Schedule {
    /// Absent until the jury starts the contest.
    pub start: Option<Millis>,
    pub duration: Millis,
    /// How long before the end the board freezes; 0 for never.
    pub freeze: Millis,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Clock {
    pub schedule: Schedule,
    pub thawed: Option<Millis>,
    pub finalized: Option<Millis>,
    /// When an admin wants the board to thaw by itself.
    pub thaws: Option<Millis>,
    /// What was left of the countdown when an admin withdrew the start.
    pub paused: Option<Millis>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Phase {
    Waiting,
    Running,
    Over,
}

impl Clock {
    pub fn start(&self) -> Option<Millis> {
        self.schedule.start
    }

    pub fn end(&self) -> Option<Millis> {
        Some(self.start()? + self.schedule.duration)
    }

    /// The moment from which the verdicts of new submissions are kept from the public.
    pub fn freezes(&self) -> Option<Millis> {
        self.end().filter(|_| self.schedule.freeze > 0).map(|end| end - self.schedule.freeze)
    }

    pub fn phase(&self, now: Millis) -> Phase {
        match self.start().zip(self.end()) {
            _ if self.finalized.is_some() => Phase::Over,
            Some((_, end)) if now >= end => Phase::Over,
            Some((start, _)) if now >= start => Phase::Running,
            _ => Phase::Waiting,
        }
    }

    /// Whether the verdict of a submission made at this moment is still kept from the public.
    pub fn is_frozen(&self, moment: Millis) -> bool {
        self.thawed.is_none() && self.freezes().is_some_and(|freezes| moment >= freezes)
    }

    /// When the board will thaw by itself. The plan lapses if the end moves past it.
    pub fn planned_thaw(&self) -> Option<Millis> {
        let end = self.end().filter(|_| self.freezes().is_some() && self.thawed.is_none())?;
        self.thaws.filter(|&moment| moment >= end)
    }

    /// The time from the start to this moment; 0 while there is no start.
    pub fn elapsed(&self, moment: Millis) -> Millis {
        self.start().map_or(0, |start| moment - start)
    }

    /// The next moment at which something changes by itself.
    pub fn next_turn(&self, now: Millis) -> Option<Millis> {
        [self.start(), self.freezes(), self.end()].into_iter().flatten().find(|&turn| turn > now)
    }
}

/// `1:05:09`.
pub fn stopwatch(length: Millis) -> String {
    let (sign, seconds) = (if length < 0 { "-" } else { "" }, length.abs() / 1000);
    format!("{sign}{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// `2h 30m`.
pub fn in_words(length: Millis) -> String {
    format!("{:#}", jiff::SignedDuration::from_millis(length))
}

/// `2027-01-15 17:00 CET`, in this machine's time zone.
pub fn on_the_wall(moment: Millis) -> String {
    let zoned = Timestamp::from_millisecond(moment)
        .unwrap_or_default()
        .to_zoned_datetime(TimeZone::system());
    zoned.strftime("%Y-%m-%d %H:%M %Z").to_string()
}

/// Reads `2h`, `1h 30m`, `90 minutes`, `3 days` or `5:00:00`.
pub fn parse_length(typed: &str) -> Option<Millis> {
    let typed = typed.trim().to_lowercase();
    let of_units = || {
        let span: jiff::Span = typed.parse().ok()?;
        let length = span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?;
        Millis::try_from(length.as_millis()).ok()
    };
    parse_reltime(&typed).or_else(of_units).filter(|length| (0..=LONGEST).contains(length))
}

/// Reads CLICS's `(-)h:mm:ss(.uuu)`.
pub fn parse_reltime(text: &str) -> Option<Millis> {
    let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let number = |digits: &str| digits.parse::<u32>().ok().map(Millis::from);
    let [hours, minutes, seconds] = whole.split(':').collect::<Vec<_>>()[..] else { return None };
    let seconds = (number(hours)? * 60 + number(minutes)?) * 60 + number(seconds)?;
    Some(sign * (seconds * 1000 + number(&format!("{fraction:0<3.3}"))?))
}

/// Writes CLICS's `(-)h:mm:ss.uuu`.
pub fn reltime(length: Millis) -> String {
    format!("{}.{:03}", stopwatch(length), length.abs() % 1000)
}

/// Writes CLICS's `2027-01-15T16:00:00.000+00:00`. Older Pythons cannot read a closing `Z`.
pub fn abstime(moment: Millis) -> String {
    let timestamp = Timestamp::from_millisecond(moment).unwrap_or_default();
    format!("{:.3}", timestamp.display_with_offset(jiff::tz::Offset::UTC))
}

/// Reads a date and time with an offset, in the years that CLICS allows.
pub fn parse_abstime(text: &str) -> Option<Millis> {
    let text = Some(text.trim()).filter(|text| text.starts_with(['1', '2']))?;
    text.parse().ok().map(Timestamp::as_millisecond)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_are_read_as_people_write_them() {
        for typed in ["90m", "1h30m", "1H 30M", "1.5h", "90 minutes", "1:30:00", " 01:30:00.000"] {
            assert_eq!(parse_length(typed), Some(90 * MINUTE), "{typed}");
        }
        assert_eq!(parse_length("2 days"), Some(48 * 60 * MINUTE));
        for typed in ["", "90", "1:30", "-1h", "1 month", "999999h", "soon"] {
            assert_eq!(parse_length(typed), None, "{typed}");
        }
        assert_eq!(parse_reltime("-0:00:01.5"), Some(-1500));
    }

    #[test]
    fn times_are_written_and_read_as_clics_does() {
        assert_eq!([-500, 36_061_007].map(reltime), ["-0:00:00.500", "10:01:01.007"]);
        let moment = parse_abstime("2014-06-25T10:00:00+01").unwrap();
        assert_eq!(abstime(moment), "2014-06-25T09:00:00.000+00:00");
        assert_eq!(["2014-06-25T10:00:00", "9999-01-01T00:00:00Z"].map(parse_abstime), [None; 2]);
    }

    #[test]
    fn each_phase_includes_its_first_moment() {
        let schedule = Schedule { start: Some(100), duration: 50, freeze: 10 };
        let clock = Clock { schedule, ..Clock::default() };
        let phases = [99, 100, 149, 150].map(|now| clock.phase(now));
        assert_eq!(phases, [Phase::Waiting, Phase::Running, Phase::Running, Phase::Over]);
        assert_eq!([139, 140, 999].map(|now| clock.is_frozen(now)), [false, true, true]);
        assert!(!Clock { thawed: Some(160), ..clock }.is_frozen(145));
        assert_eq!([0, 100, 150].map(|now| clock.next_turn(now)), [Some(100), Some(140), None]);
    }
}
