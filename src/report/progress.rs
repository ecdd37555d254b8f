//! A progress bar on stderr, drawn only on a terminal and erased when the work is done.

use std::io::IsTerminal;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::testset::Activity;

pub struct Progress(Option<ProgressBar>);

impl Progress {
    pub fn new() -> Self {
        Self(std::io::stderr().is_terminal().then(|| {
            let style = ProgressStyle::with_template(
                "{spinner} {prefix} [{bar:24}] {pos}/{len} {wide_msg}",
            );
            let bar = ProgressBar::new(0)
                .with_style(style.unwrap_or(ProgressStyle::default_bar()).progress_chars("=> "));
            bar.enable_steady_tick(Duration::from_millis(100));
            bar
        }))
    }

    pub fn observe(&self, activity: Activity) {
        let Some(bar) = &self.0 else { return };
        match activity {
            Activity::Stage(name, steps) => {
                bar.set_position(0);
                bar.set_length(steps as u64);
                bar.set_prefix(name.to_owned());
                bar.set_message("");
            }
            Activity::Step(name) => {
                bar.inc(1);
                bar.set_message(name.to_owned());
            }
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}
