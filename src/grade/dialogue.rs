//! The recorded lines of an interactive run.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::text;

const WIDTH: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    Interactor,
    Solution,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line {
    pub from: Speaker,
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Dialogue {
    /// It comes from a second run, made only to be shown.
    pub is_rerun: bool,
    pub omitted: usize,
    pub lines: VecDeque<Line>,
}

/// Keeps the last lines.
pub struct Recorder {
    most: usize,
    dialogue: Dialogue,
    unfinished: Option<(Speaker, Vec<u8>)>,
}

impl Recorder {
    pub fn new(most: usize) -> Self {
        Self { most, dialogue: Dialogue::default(), unfinished: None }
    }

    pub fn hear(&mut self, speaker: Speaker, bytes: &[u8]) {
        if self.unfinished.as_ref().is_some_and(|(last, _)| *last != speaker) {
            self.end_line();
        }
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let (_, line) = self.unfinished.get_or_insert((speaker, Vec::new()));
            line.extend(
                piece
                    .iter()
                    .take_while(|&&byte| byte != b'\n')
                    .take((4 * WIDTH + 4).saturating_sub(line.len())),
            );
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        let Some((from, line)) = self.unfinished.take() else { return };
        self.dialogue.lines.push_back(Line { from, text: text::clip(&line, WIDTH) });
        if self.dialogue.lines.len() > self.most {
            self.dialogue.lines.pop_front();
            self.dialogue.omitted += 1;
        }
    }

    pub fn finish(mut self) -> Dialogue {
        self.end_line();
        self.dialogue
    }
}
