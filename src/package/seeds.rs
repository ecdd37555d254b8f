//! The seeds and names of generated tests. Both are documented, and must never change.

use std::path::Path;

pub struct Identity {
    pub seed: u32,
    pub name: String,
}

/// `index` counts from 0 within the entry's `count`.
pub fn identify(group: &str, command: &str, index: u32, generator: &Path) -> Identity {
    let hash = blake3::hash(format!("{group}\n{command}\n{index}").as_bytes());
    let [a, b, c, d, e, f, g, h, ..] = *hash.as_bytes();
    let stem = super::data_files::safe_name(generator.file_stem().unwrap_or_default());
    Identity {
        seed: u32::from_be_bytes([a, b, c, d]) >> 1,
        name: format!("{stem}-{:08x}", u32::from_be_bytes([e, f, g, h])),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_and_names_are_pinned() {
        let pinned =
            [0, 1].map(|index| identify("small", "gen.py 100 {seed}", index, "gen.py".as_ref()));
        assert_eq!(pinned.map(|test| (test.seed, test.name)), [(0, "A".into()), (0, "B".into())]);
    }
}
