//! Scores, sizes and times, and how they are written.

use std::fmt;
use std::iter::Sum;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub const MIB: u64 = 1 << 20;

/// Points in millionths, so that sums are exact and do not depend on their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Score(i64);

impl Score {
    const UNIT: f64 = 1e6;
    /// The smallest difference between two scores, in points.
    pub const STEP: f64 = 1.0 / Self::UNIT;
    pub const ZERO: Self = Self(0);
    pub const HUNDRED: Self = Self(100_000_000);

    pub fn from_points(points: f64) -> Self {
        Self((points * Self::UNIT).round() as i64)
    }

    pub fn points(self) -> f64 {
        self.0 as f64 / Self::UNIT
    }

    pub fn rounded(self, decimals: i32) -> Self {
        Self::from_points(rounded(self.points(), decimals))
    }
}

impl Sum for Score {
    fn sum<I: Iterator<Item = Self>>(scores: I) -> Self {
        Self(scores.fold(0, |sum, score| sum.saturating_add(score.0)))
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.points().to_string())
    }
}

impl Serialize for Score {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.points() {
            _ if !serializer.is_human_readable() => serializer.serialize_i64(self.0),
            whole if whole.fract() == 0.0 => serializer.serialize_i64(whole as i64),
            points => serializer.serialize_f64(points),
        }
    }
}

impl<'de> Deserialize<'de> for Score {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            f64::deserialize(deserializer).map(Self::from_points)
        } else {
            i64::deserialize(deserializer).map(Self)
        }
    }
}

/// `0.4 ms`, `37 ms`, `1.25 s`.
pub fn time(duration: Duration) -> String {
    match duration.as_secs_f64() * 1000.0 {
        ms if ms < 9.95 => format!("{} ms", rounded(ms, 1)),
        ms if ms < 999.5 => format!("{ms:.0} ms"),
        ms => format!("{} s", rounded(ms / 1000.0, 3)),
    }
}

/// `12 bytes`, `64 KiB`, `1.4 MiB`.
pub fn size(bytes: u64) -> String {
    match bytes {
        0..1024 => crate::text::count(bytes as usize, "byte"),
        1024..MIB => format!("{} KiB", rounded(bytes as f64 / 1024.0, 1)),
        _ => format!("{} MiB", rounded(bytes as f64 / MIB as f64, 1)),
    }
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (value * scale).round() / scale
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_add_exactly() {
        let sum: Score = [0.1, 0.2].into_iter().map(Score::from_points).sum();
        assert_eq!(serde_json::to_string(&[sum, Score::HUNDRED]).unwrap(), "[0.3,100]");
    }

    #[test]
    fn times_and_sizes_read_well() {
        let times =
            [440, 37_200, 999_700, 1_250_000].map(|micros| time(Duration::from_micros(micros)));
        assert_eq!(times, ["0.4 ms", "37 ms", "1 s", "1.25 s"]);
        assert_eq!([1, 65536, 256 * MIB].map(size), ["1 byte", "64 KiB", "256 MiB"]);
    }
}
