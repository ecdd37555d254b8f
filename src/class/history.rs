//! The grades of the last run, kept to tell whose have changed.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Row;
use crate::error::Result;
use crate::problem::Problem;
use crate::store::{Key, Store};
use crate::units::Score;
use crate::verdict::Verdict;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Grade {
    pub verdict: Verdict,
    pub score: Score,
}

#[derive(Serialize)]
pub struct Change<'a> {
    pub student: &'a str,
    /// Absent for a student who had no grade.
    pub before: Option<Grade>,
    pub after: Grade,
}

pub struct History {
    key: Key,
    /// By name. Absent before the first run.
    grades: Option<BTreeMap<String, Grade>>,
}

impl History {
    pub fn load(store: &Store, problem: &Problem, hand_ins: &Path) -> Self {
        let place = hand_ins.canonicalize().unwrap_or(hand_ins.into());
        let key = Key::of("grades", &(&problem.id, place.as_os_str().as_encoded_bytes()));
        Self { key, grades: store.read(key).and_then(|kept| serde_json::from_slice(&kept).ok()) }
    }

    /// Absent if there is no earlier run to compare with.
    pub fn changes<'a>(&self, rows: &'a [Row]) -> Option<Vec<Change<'a>>> {
        let grades = self.grades.as_ref()?;
        let change = |row: &'a Row| {
            let (student, after) = (row.student.name.as_str(), row.grade()?);
            let before = grades.get(student).copied();
            (before != Some(after)).then_some(Change { student, before, after })
        };
        Some(rows.iter().filter_map(change).collect())
    }

    /// A judge error leaves a student's last grade in place.
    pub fn save(self, store: &Store, rows: &[Row]) -> Result<()> {
        let mut grades = self.grades.unwrap_or_default();
        grades.extend(rows.iter().filter_map(|row| Some((row.student.name.clone(), row.grade()?))));
        if !grades.is_empty() {
            store.write(self.key, &serde_json::to_vec(&grades).unwrap_or_default())?;
        }
        Ok(())
    }
}
