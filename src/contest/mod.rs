//! A contest's facts and rules: what may be done, who may see what, and who leads. Nothing here
//! touches the database or the network.

pub mod balloon;
pub mod clics;
pub mod clock;
pub mod config;
pub mod edit;
pub mod edition;
mod entry_point;
pub mod feed;
mod jury;
pub mod ledger;
pub mod password;
pub mod presentation;
pub mod problems;
pub mod records;
pub mod refusal;
pub mod report;
pub mod resolver;
pub mod roster;
pub mod standings;
mod table;
pub mod visibility;

pub use jury::Scope;

const LONGEST_ID: usize = 36;
const ID_REMEDY: &str =
    "use up to 36 letters, digits, `_`, `-` and `.`, with a letter or digit at each end";

/// Whether CLICS allows this as an id. Such an id is also safe in a URL and as a file name.
pub fn is_valid_id(id: &str) -> bool {
    (1..=LONGEST_ID).contains(&id.len())
        && id.chars().all(is_id_character)
        && !id.starts_with(['-', '.'])
        && !id.ends_with('.')
}

fn is_id_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.-".contains(c)
}

/// The name itself if it is a valid id, else the nearest thing that is.
pub fn id_from(name: &str) -> String {
    if is_valid_id(name) {
        return name.into();
    }
    let plain: String =
        name.chars().map(|c| if is_id_character(c) { c } else { '-' }).take(LONGEST_ID).collect();
    match plain.trim_matches(['-', '.']) {
        "" => blake3::hash(name.as_bytes()).to_hex()[..8].into(),
        id => id.into(),
    }
}

/// Like [`id_from`], but two names never get the same id.
pub fn distinct_id(name: &str) -> String {
    if is_valid_id(name) {
        return name.into();
    }
    let hash = &blake3::hash(name.as_bytes()).to_hex()[..8];
    let mut readable = id_from(name);
    readable.truncate(LONGEST_ID - hash.len() - 1);
    format!("{readable}-{hash}")
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn any_name_gives_a_valid_id(name in proptest::prelude::any::<Vec<char>>()) {
            let name = String::from_iter(name);
            assert!(is_valid_id(&id_from(&name)) && is_valid_id(&distinct_id(&name)));
        }
    }

    #[test]
    fn ids_stay_readable() {
        assert_eq!(["card-piles", "Week 3 (hard)"].map(id_from), ["card-piles", "Week-3--hard"]);
        assert_ne!(distinct_id("Школа 1"), distinct_id("Лицей 1"));
    }
}
