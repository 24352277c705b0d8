//! Tracks whether a window can be seen, and the refresh rate of the screen that it is on.

use std::time::{Duration, Instant};

use winit::window::Window;

use crate::viewer::timers::{Timer, Timers};

/// How often to ask the window system, which sends no event for either of these.
const CHECK_INTERVAL: Duration = Duration::from_millis(500);
/// Wayland does not say that a window is hidden, and only stops asking for its contents. An image that has waited this
/// long to be presented is taken to mean that.
const MAX_PRESENT_WAIT: Duration = Duration::from_secs(1);
/// A refresh rate outside this range is a virtual screen's made-up number.
const PLAUSIBLE_RATES: std::ops::RangeInclusive<f64> = 20.0..=1000.0;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Visibility {
    #[default]
    Visible,
    /// Other windows cover all of it.
    Occluded,
    Minimised,
}

#[derive(Default)]
pub struct ScreenStatus {
    visibility: Visibility,
    refresh_rate: Option<f64>,
    checked_at: Option<Instant>,
    /// Since when an image has been waiting to be presented.
    waiting_since: Option<Instant>,
}

impl ScreenStatus {
    pub fn is_visible(&self) -> bool {
        self.visibility == Visibility::Visible
    }

    pub fn refresh_rate(&self) -> Option<f64> {
        self.refresh_rate
    }

    /// Returns whether the window system has stopped asking for the window's contents.
    pub fn is_ignored(&self, now: Instant) -> bool {
        self.waiting_since.is_some_and(|since| now - since >= MAX_PRESENT_WAIT)
    }

    pub fn set_occluded(&mut self, is_occluded: bool) {
        self.visibility = match is_occluded {
            true => Visibility::Occluded,
            false => Visibility::Visible,
        };
        self.checked_at = None;
    }

    /// Notes that the window system still takes the window's contents.
    pub fn image_was_presented(&mut self) {
        self.waiting_since = None;
    }

    /// Makes the next update ask again if the window is minimised, since a redraw suggests that it is back.
    pub fn window_was_exposed(&mut self) {
        if self.visibility == Visibility::Minimised {
            self.checked_at = None;
        }
    }

    /// Asks the window system again if it is time. `has_waiting_image` says that the newest image has not been
    /// presented.
    pub fn update(&mut self, window: &Window, has_waiting_image: bool, timers: &mut Timers, now: Instant) {
        if self
            .checked_at
            .is_none_or(|checked_at| now - checked_at >= CHECK_INTERVAL)
        {
            self.checked_at = Some(now);
            if window.is_minimized() == Some(true) {
                self.visibility = Visibility::Minimised;
            } else if self.visibility == Visibility::Minimised {
                self.visibility = Visibility::Visible;
            }
            let millihertz = window
                .current_monitor()
                .and_then(|monitor| monitor.refresh_rate_millihertz());
            let rate = millihertz.map(|millihertz| f64::from(millihertz) / 1000.0);
            self.refresh_rate = rate.filter(|rate| PLAUSIBLE_RATES.contains(rate));
        }
        if self.visibility == Visibility::Minimised {
            timers.set(Timer::Visibility, now + 2 * CHECK_INTERVAL);
        }

        if !has_waiting_image {
            self.waiting_since = None;
            return;
        }
        let deadline = *self.waiting_since.get_or_insert(now) + MAX_PRESENT_WAIT;
        if deadline > now {
            timers.set(Timer::Visibility, deadline);
        }
    }
}
