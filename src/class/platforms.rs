//! How learning platforms name what they export.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

/// What the name of a file or folder says about it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Label {
    /// The same for all of one student's uploads, and for nobody else's.
    pub owner: String,
    pub name: String,
    pub id: String,
    /// Sorts a student's attempts by time.
    pub attempt: Vec<u32>,
    /// What the student called the file. Empty for a folder or receipt that the platform made.
    pub own: String,
    pub is_late: bool,
    /// Blackboard's text file about an attempt, which has the student's name.
    pub is_receipt: bool,
    /// Canvas's rising number for the file. It adds `-1` to a name that was used before.
    pub serial: Option<u64>,
}

/// More files than this, with nobody else's beside them, are taken for a class's.
pub const FILES_OF_A_STUDENT: usize = 5;

type Reading = fn(&Captures) -> Label;

static PLATFORMS: LazyLock<[(Regex, Reading); 4]> = LazyLock::new(|| {
    let platforms: [(&str, Reading); 4] = [
        // Moodle: `Ann Lee_123_assignsubmission_file_`, as a folder or before a file's own name.
        (r"^(?<name>.+?)_+(?:(?<id>\d+)_)?assignsubmission_[a-z]+_?(?<own>.*)$", common),
        (
            r"^(?<owner>.+_(?<id>[^_]+))_[^_\d]+_(?<date>\d{4}(?:-\d\d){5})(?:_(?<own>.+)|\.txt)$",
            blackboard,
        ),
        (
            r"^(?<id>\d+)-\d+ - (?<name>.+?) ?- (?<date>[^-]*\d{4}.*?)(?: - (?<own>.+))?$",
            brightspace,
        ),
        (
            r"^(?<name>[^_]*)_(?<late>(?i:late)_)?(?<id>\d\d+)_(?:(?<serial>\d\d+)_(?<own>.+)|(?:text|link)\.html)$",
            canvas,
        ),
    ];
    platforms.map(|(pattern, reading)| (Regex::new(pattern).expect("a valid pattern"), reading))
});

/// A label for each name that a platform gave.
pub fn labels(names: &[&str]) -> Vec<Option<Label>> {
    let read = |name: &&str| {
        PLATFORMS.iter().find_map(|(pattern, reading)| Some(reading(&pattern.captures(name)?)))
    };
    let mut labels: Vec<Option<Label>> = names.iter().map(read).collect();
    // `cs_101_2027_ann.py` only looks like Canvas's work: it would make a class, or each section, one student.
    let numbered: Vec<&Label> =
        labels.iter().flatten().filter(|one| one.serial.is_some()).collect();
    let serials: HashSet<_> = numbered.iter().map(|label| label.serial).collect();
    let is_one_name = numbered.iter().all(|label| label.name == numbered[0].name);
    if is_one_name && (serials.len() < numbered.len() || numbered.len() > FILES_OF_A_STUDENT) {
        labels.iter_mut().for_each(|label| _ = label.take_if(|label| label.serial.is_some()));
    }
    labels
}

fn part<'a>(found: &Captures<'a>, name: &str) -> &'a str {
    found.name(name).map_or("", |part| part.as_str())
}

fn common(found: &Captures) -> Label {
    let [name, id, own] = ["name", "id", "own"].map(|name| part(found, name).to_owned());
    Label { owner: format!("{name}/{id}"), name, id, own, ..Label::default() }
}

/// `Lab 1_alee_attempt_2027-01-15-23-59-00_sum.py`, where `attempt` is in the course's language.
fn blackboard(found: &Captures) -> Label {
    let label = common(found);
    Label {
        owner: part(found, "owner").into(),
        name: label.id.clone(),
        attempt: numbers(part(found, "date")).collect(),
        is_receipt: label.own.is_empty(),
        ..label
    }
}

/// The name and the user name in a receipt that starts `Name: Ann Lee (alee)`.
pub fn receipt_names(receipt: &str) -> Option<(&str, &str)> {
    let (_, named) = receipt.lines().next()?.split_once(':')?;
    let (name, id) = named.trim().strip_suffix(')')?.rsplit_once('(')?;
    Some((name.trim(), id))
}

/// `123-456 - Ann Lee - Jan 15, 2027 1159 PM`, as a folder or before a file's own name.
fn brightspace(found: &Captures) -> Label {
    let (label, date) = (common(found), part(found, "date"));
    match moment(date) {
        Some(attempt) => Label { attempt, ..label },
        // Attempts that cannot be put in order each get a row.
        None => Label { owner: format!("{}/{date}", label.owner), ..label },
    }
}

/// From the year down to the minute, for a date whose month is named in English.
fn moment(date: &str) -> Option<Vec<u32>> {
    const MONTHS: [&str; 12] =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let date = date.to_lowercase();
    let month = MONTHS.iter().position(|month| date.contains(month))? as u32;
    let (day, year, time) = match numbers(&date).collect::<Vec<_>>()[..] {
        [day, year, time] => (day, year, time),
        [day, year, hour @ ..24, minute @ ..60] => (day, year, hour * 100 + minute),
        _ => return None,
    };
    let time = match () {
        () if date.contains("pm") => time % 1200 + 1200,
        () if date.contains("am") => time % 1200,
        () => time,
    };
    Some(vec![year, month, day, time])
}

fn numbers(text: &str) -> impl Iterator<Item = u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok())
}

/// `leeann_LATE_123_4567_sum-1.py`
fn canvas(found: &Captures) -> Label {
    let label = common(found);
    Label {
        name: if label.name.is_empty() { label.id.clone() } else { label.name.clone() },
        is_late: !part(found, "late").is_empty(),
        serial: part(found, "serial").parse().ok(),
        ..label
    }
}

/// A file's name without the `-1` that Canvas adds.
pub fn before_canvas(own: &str) -> String {
    static ADDED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(.+)-\d{1,2}(\.\w+)$").expect("a valid pattern"));
    ADDED.replace(own, "$1$2").into()
}

/// Google Classroom and Forms join a student's name to a title: `Ann Lee - sum`, `sum - Ann Lee`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Google {
    NameFirst,
    NameLast,
}

impl Google {
    /// The order that all these stems agree on.
    pub fn of(stems: &[&str]) -> Option<Self> {
        let is_name = |words: &&str| {
            words.contains(' ') && !words.contains(|c: char| c.is_ascii_digit() || c == '_')
        };
        [Self::NameFirst, Self::NameLast].into_iter().find(|order| {
            let sides: Option<(HashSet<_>, HashSet<_>)> =
                stems.iter().map(|stem| order.split(stem)).collect();
            sides.is_some_and(|(names, titles)| {
                let is_clear = names.iter().all(is_name) && !titles.iter().all(is_name);
                names.len() > 1 && (titles.len() == 1 || is_clear)
            })
        })
    }

    /// The name and the title.
    pub fn split(self, stem: &str) -> Option<(&str, &str)> {
        match self {
            Self::NameFirst => stem.split_once(" - "),
            Self::NameLast => stem.rsplit_once(" - ").map(|(title, name)| (name, title)),
        }
    }
}

/// GitHub Classroom clones `lab-1-alee` into `lab-1-submissions`.
pub fn github<'a>(folder: &str, name: &'a str) -> Option<&'a str> {
    let assignment = folder.strip_suffix("-submissions")?;
    name.strip_prefix(assignment)?.strip_prefix('-').filter(|user| !user.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_platform() {
        let cases = [
            ("Ann Lee_12_assignsubmission_file_", ["Ann Lee", "12", ""]),
            ("Ann Lee_12_assignsubmission_onlinetext", ["Ann Lee", "12", ""]),
            ("Ann Lee_12_assignsubmission_file_a_b.py", ["Ann Lee", "12", "a_b.py"]),
            ("leeann_LATE_12_345_a_1_2_b.py", ["leeann", "12", "a_1_2_b.py"]),
            ("leeann_12_text.html", ["leeann", "12", ""]),
            ("Lab_1_alee_poging_2027-01-15-23-59-00_a.py", ["alee", "alee", "a.py"]),
            (
                "12-34 - Ann Lee-Roy - Jan 5, 2027 959 PM - a - b.py",
                ["Ann Lee-Roy", "12", "a - b.py"],
            ),
            ("12-34 - Ann Lee - 5 January, 2027 2159", ["Ann Lee", "12", ""]),
        ];
        for (name, expected) in cases {
            let label = labels(&[name]).remove(0).unwrap();
            assert_eq!([label.name, label.id, label.own], expected, "{name}");
        }
        assert_eq!(labels(&["cs_10_2027_ann.py", "cs_10_2027_bo.py", "a.py"]), [None, None, None]);
        assert_eq!(labels(&["cs_10_2027_ann.py", "cs_11_2027_bo.py"]), [None, None]);
    }

    #[test]
    fn orders_brightspace_dates() {
        let dates = [
            "Dec 9, 2026 1159 PM",
            "Jan 5, 2027 1205 AM",
            "5 Jan 2027 9:30",
            "Jan 5, 2027 1201 PM",
        ];
        assert!(dates.map(|date| moment(date).unwrap()).is_sorted());
    }

    #[test]
    fn finds_the_side_that_names_the_student() {
        assert_eq!(Google::of(&["Ann - My sum", "Bo - My sum"]), Some(Google::NameFirst));
        assert_eq!(Google::of(&["a - Ann Lee", "b - Bo Ek"]), Some(Google::NameLast));
        assert_eq!(Google::of(&["ann - a", "bo - b"]), None);
    }
}
