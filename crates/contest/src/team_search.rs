//! Finding teams on a scoreboard. The server's `board.js` has the same rules, for the rows of a page.

use crate::standings::{self, Team};

/// No team's name, organisation and groups need more to be told apart.
const MAX_WORDS: usize = 20;

pub struct TeamSearch(Vec<String>);

/// What a search looks at: a team's name, organisation and groups.
pub struct SearchedText(String);

fn fold(text: &str) -> String {
    let folded = standings::fold(text);
    if folded.is_ascii() {
        return folded;
    }
    // Unicode does not split these into a plain letter and an accent.
    let letters = [('ł', "l"), ('ø', "o"), ('đ', "d"), ('ı', "i"), ('ß', "ss")];
    letters.into_iter().fold(folded, |text, (letter, plain)| text.replace(letter, plain))
}

impl SearchedText {
    pub fn of(team: &Team) -> Self {
        let groups = team.groups.iter().map(|group| &group.name);
        let all = [&team.name, &team.organization].into_iter().chain(groups);
        Self(fold(&Vec::from_iter(all.map(String::as_str)).join(" ")))
    }
}

impl TeamSearch {
    /// `None` if there is no word to look for.
    pub fn new(typed: &str) -> Option<Self> {
        let words =
            Vec::from_iter(fold(typed).split_whitespace().take(MAX_WORDS).map(String::from));
        (!words.is_empty()).then_some(Self(words))
    }

    /// Whether the text has all the words, whatever their case and accents.
    pub fn finds(&self, text: &SearchedText) -> bool {
        self.0.iter().all(|word| text.0.contains(word))
    }
}
