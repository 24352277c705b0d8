//! What `--timings` prints.

use std::time::{Duration, Instant};

use crate::{Scene, terminal};

#[derive(Default)]
pub struct Timings {
    saved_at: Option<Instant>,
    showings: Vec<Duration>,
    followers: u32,
}

fn milliseconds(time: Duration) -> String {
    format!("{:.2} ms", time.as_secs_f64() * 1000.0)
}

impl Timings {
    pub fn start_reload(&mut self, saved_at: Instant) {
        self.saved_at = Some(saved_at);
    }

    pub fn end_reload(&mut self, scene: &Scene) {
        let Some(whole) = self.saved_at.take().map(|saved_at| saved_at.elapsed()) else {
            return;
        };
        let [own, pipeline] = [
            whole.saturating_sub(scene.build_times.pipeline),
            scene.build_times.pipeline,
        ]
        .map(milliseconds);
        terminal::notice(format!(
            "reload: {own} from the save, and {pipeline} in wgpu and the driver"
        ));
    }

    pub fn add_showing(&mut self, took: Duration) {
        self.showings.push(took);
    }

    pub fn count_follower(&mut self) {
        self.followers += 1;
    }

    pub fn summarise(&mut self) {
        self.showings.sort_unstable();
        if let Some(&median) = self.showings.get(self.showings.len() / 2) {
            terminal::notice(format!(
                "showing: {} on the CPU, the median of {}",
                milliseconds(median),
                self.showings.len()
            ));
            terminal::notice(format!(
                "overlap: {} frames were started before the last had ended",
                self.followers
            ));
        }
    }
}
