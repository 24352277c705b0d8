//! The quality ladder, which holds the frame rate of a slow shader. Its rungs are every pixel, then adaptive shading
//! with a rising tolerance, and only then a smaller picture.
//!
//! Adaptive shading starts as a trial, whose cost is compared with that of full shading at the same size. If it gains
//! nothing, the ladder skips the adaptive rungs.
//!
//! Three things keep the ladder from oscillating. It decides on the median cost of half a second (`cost_window`), it
//! climbs only with lasting headroom, and it bars a rung after a failed climb (`backoff`).

mod backoff;
mod cost_window;
mod rungs;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use self::backoff::Backoff;
use self::cost_window::CostWindow;
use self::rungs::{ASSUMED_SPEEDUP, CostModel, MAX_TOLERANCE, MIN_SCALE, rungs};
use crate::Shading;
use crate::viewer::render_thread::Quality;

/// Above this frame rate, a sharp picture is worth more than further frames.
const MAX_RATE_TO_HOLD: f64 = 30.0;
/// The ladder descends from a rung that costs more than this many budgets.
const STAY_ALLOWANCE: f64 = 1.15;
/// The ladder climbs to a rung that is predicted to cost at most this many budgets.
const CLIMB_ALLOWANCE: f64 = 0.8;
/// How long the headroom has to last before the ladder climbs.
const CLIMB_DELAY: Duration = Duration::from_millis(750);
/// A picture at rest that costs more than this many budgets gets a preview at the very next change.
const PREVIEW_ALLOWANCE: f64 = 3.0;

/// The speedup that adaptive shading needs to pass its trial.
const SPEEDUP_TO_PASS: f64 = 1.3;
/// If the speedup seems to have fallen below this, every pixel is measured again for another trial.
const SPEEDUP_TO_STAY: f64 = 1.0;
/// A failed trial is repeated after this long, or once the exact frame's cost has changed by [`RETRIAL_FACTOR`].
const RETRIAL_DELAY: Duration = Duration::from_secs(300);
const RETRIAL_FACTOR: f64 = 2.0;

/// A frame that could be drawn smaller is given up after this long, or after two budgets if that is longer.
const MIN_TIME_LIMIT: Duration = Duration::from_millis(250);
/// A frame that was given up is assumed to cost this many times its time limit.
const TIMED_OUT_COST_FACTOR: f64 = 4.0;

/// Whether there is a scene with adaptive shading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Availability {
    /// The scene is being compiled, or will be once the shader has proved slow.
    Pending,
    Ready,
    Unavailable,
}

/// What the ladder has to achieve, and by which means.
#[derive(Clone, Copy, Debug)]
pub struct Constraints {
    pub frame_rate: f64,
    /// Whether the picture may be smaller than the canvas. A simulation would lose its state to a change of size.
    pub can_scale: bool,
    pub adaptive: Availability,
}

impl Constraints {
    /// Returns the seconds that a frame should take.
    fn budget(self) -> f64 {
        self.frame_rate.min(MAX_RATE_TO_HOLD).recip()
    }

    /// Returns the budget for choosing a rung. While adaptive shading is pending, the picture is not blurred to make
    /// up for a speedup that is about to arrive.
    fn rung_budget(self) -> f64 {
        match self.adaptive {
            Availability::Pending => self.budget() * ASSUMED_SPEEDUP,
            Availability::Ready | Availability::Unavailable => self.budget(),
        }
    }

    fn time_limit(self) -> Duration {
        MIN_TIME_LIMIT.max(Duration::from_secs_f64(2.0 * self.budget()))
    }
}

/// The state of the comparison between adaptive shading and every pixel.
#[derive(Clone, Copy, PartialEq)]
enum Trial {
    /// No trial is running, and nothing speaks against another.
    Idle,
    Running,
    Failed {
        baseline: f64,
        at: Instant,
    },
}

pub struct Ladder {
    rung: Quality,
    costs: CostWindow,
    model: CostModel,
    /// The cost of an exact frame in seconds, as the model estimates it from the newest frames.
    load: f64,
    /// The load as it was last measured with every pixel shaded.
    baseline: f64,
    trial: Trial,
    backoff: Backoff,
    /// Since when a higher rung has been predicted to fit.
    headroom_since: Option<Instant>,
    needs_adaptive: bool,
}

impl Default for Ladder {
    fn default() -> Self {
        Self {
            rung: Quality::EXACT,
            costs: CostWindow::default(),
            model: CostModel::default(),
            load: 0.0,
            baseline: 0.0,
            trial: Trial::Idle,
            backoff: Backoff::default(),
            headroom_since: None,
            needs_adaptive: false,
        }
    }
}

impl Ladder {
    /// Returns the rung for the next frame, after leaving one that `constraints` no longer allow.
    pub fn choose(&mut self, constraints: Constraints) -> Quality {
        let lacks_scene = self.rung.is_adaptive() && constraints.adaptive != Availability::Ready;
        if lacks_scene || (self.rung.is_scaled() && !constraints.can_scale) {
            self.move_to(self.best_rung(Shading::Full, constraints));
        }
        self.rung
    }

    /// Returns how long a frame on the current rung may take, or None if there is no smaller picture to fall back on.
    pub fn time_limit(&self, constraints: Constraints) -> Option<Duration> {
        let can_shrink = constraints.can_scale && self.rung.scale > MIN_SCALE;
        can_shrink.then(|| constraints.time_limit())
    }

    /// Returns whether the scene has proved slow enough to be worth compiling with adaptive shading.
    pub fn needs_adaptive(&self) -> bool {
        self.needs_adaptive
    }

    /// Forgets what was measured of the last scene, except for its load, which is the best guess at the new one's.
    pub fn on_scene_changed(&mut self) {
        *self = Self {
            rung: self.rung,
            load: self.load,
            baseline: self.baseline,
            ..Self::default()
        };
    }

    /// Takes the cost of a frame that was drawn on `rung`, and moves if the last frames call for that.
    pub fn record(&mut self, rung: Quality, cost: Duration, constraints: Constraints, now: Instant) {
        if rung != self.rung {
            return;
        }
        let Some(cost) = self.costs.push(cost.as_secs_f64(), constraints.budget()) else {
            return;
        };
        if !rung.is_adaptive() {
            self.baseline = cost / rung.scale.powi(2);
        } else if self.trial == Trial::Running && !self.judge_trial(cost, constraints, now) {
            return;
        }
        self.load = cost / self.model.relative_cost(rung);
        self.needs_adaptive |= self.load > constraints.budget() * STAY_ALLOWANCE;

        if let Some(higher) = self.rung_to_climb_to(constraints, now) {
            if now - *self.headroom_since.get_or_insert(now) >= CLIMB_DELAY {
                self.backoff.note_climb(self.load, now);
                self.move_to(higher);
            }
            return;
        }
        self.headroom_since = None;

        let is_too_slow = cost > constraints.rung_budget() * STAY_ALLOWANCE;
        if is_too_slow {
            self.backoff.note_descent(self.model.relative_cost(rung), now);
        }
        if !rung.is_adaptive() && (is_too_slow || rung.is_scaled()) && self.may_try_adaptive(constraints, now) {
            self.start_trial(constraints);
        } else if is_too_slow && let Some(lower) = self.rung_to_descend_to(constraints) {
            self.move_to(lower);
        } else if rung.is_adaptive() && self.speedup(cost) < SPEEDUP_TO_STAY {
            // Either adaptive shading has stopped gaining, or the load has risen since the baseline was measured.
            self.backoff.end_probation();
            self.move_to(Quality {
                tolerance: None,
                ..rung
            });
        }
    }

    /// Takes the cost of an exact picture at rest, and chooses the rung of the next preview. That cannot wait for
    /// further frames, because there will be none until the user acts.
    pub fn record_at_rest(&mut self, cost: Duration, constraints: Constraints, now: Instant) {
        let cost = cost.as_secs_f64();
        let budget = constraints.budget();
        self.load = cost;
        self.baseline = cost;
        let is_quick_enough = self.rung.is_exact() && cost <= budget * PREVIEW_ALLOWANCE;
        let keeps_adaptive_rung = self.rung.is_adaptive() && cost > budget * STAY_ALLOWANCE;
        if is_quick_enough || keeps_adaptive_rung {
            return;
        }
        // Without a smaller picture, only adaptive shading can make a preview.
        self.needs_adaptive |= !constraints.can_scale;
        let shading = if self.may_try_adaptive(constraints, now) {
            Shading::Adaptive
        } else {
            Shading::Full
        };
        self.move_to(self.best_rung(shading, constraints));
        if self.rung.is_adaptive() {
            self.trial = Trial::Running;
        }
    }

    /// Descends several rungs at once, after a frame that has reached its time limit.
    pub fn record_timeout(&mut self, constraints: Constraints, now: Instant) {
        let relative_cost = self.model.relative_cost(self.rung);
        self.backoff.note_descent(relative_cost, now);
        self.load = constraints.time_limit().as_secs_f64() * TIMED_OUT_COST_FACTOR / relative_cost;
        let trial = self.trial;
        self.move_to(self.best_rung(self.rung.shading(), constraints));
        // A running trial continues on the new rung.
        self.trial = trial;
    }

    /// Moves to another rung, which ends a running trial.
    fn move_to(&mut self, rung: Quality) {
        if rung == self.rung {
            return;
        }
        self.rung = rung;
        self.costs.clear();
        self.headroom_since = None;
        if self.trial == Trial::Running {
            self.trial = Trial::Idle;
        }
    }

    fn predicted_cost(&self, rung: Quality) -> f64 {
        self.load * self.model.relative_cost(rung)
    }

    /// Returns the highest rung that is predicted to hold the frame rate, or else the lowest.
    fn best_rung(&self, shading: Shading, constraints: Constraints) -> Quality {
        let rungs = rungs(shading, constraints.can_scale);
        let fits = |rung: &Quality| self.predicted_cost(*rung) <= constraints.rung_budget() * STAY_ALLOWANCE;
        rungs.iter().copied().find(fits).unwrap_or(rungs[rungs.len() - 1])
    }

    fn rung_to_climb_to(&self, constraints: Constraints, now: Instant) -> Option<Quality> {
        let rungs = rungs(self.rung.shading(), constraints.can_scale);
        let mut higher = rungs.into_iter().take_while(|&rung| rung != self.rung);
        higher.find(|&rung| {
            let has_headroom = self.predicted_cost(rung) <= constraints.rung_budget() * CLIMB_ALLOWANCE;
            let relative_cost = self.model.relative_cost(rung);
            has_headroom && self.backoff.allows_climb(relative_cost, self.load, now)
        })
    }

    /// Returns the rung to take because the current one is too slow, or None on the lowest.
    fn rung_to_descend_to(&self, constraints: Constraints) -> Option<Quality> {
        let mut lower = self.best_rung(self.rung.shading(), constraints);
        // The highest tolerance may gain more than predicted, so it is measured before the picture shrinks.
        if self.rung.tolerance.is_some_and(|tolerance| tolerance < MAX_TOLERANCE) {
            lower.scale = self.rung.scale;
        }
        (lower != self.rung).then_some(lower)
    }

    fn may_try_adaptive(&self, constraints: Constraints, now: Instant) -> bool {
        if constraints.adaptive != Availability::Ready {
            return false;
        }
        let Trial::Failed { baseline, at } = self.trial else {
            return true;
        };
        let change = (self.baseline / baseline).max(baseline / self.baseline);
        change > RETRIAL_FACTOR || now - at > RETRIAL_DELAY
    }

    /// Turns adaptive shading on at the current size, so that its cost can be compared with the baseline.
    fn start_trial(&mut self, constraints: Constraints) {
        let mut tolerance = Some(MAX_TOLERANCE);
        if !self.rung.is_scaled() {
            tolerance = self.best_rung(Shading::Adaptive, constraints).tolerance.or(tolerance);
        }
        self.move_to(Quality { tolerance, ..self.rung });
        self.trial = Trial::Running;
    }

    /// Returns whether the running trial has passed at this cost. Otherwise the ladder moves on to the highest
    /// tolerance or, from there, back to every pixel.
    fn judge_trial(&mut self, cost: f64, constraints: Constraints, now: Instant) -> bool {
        let speedup = self.speedup(cost);
        if speedup >= SPEEDUP_TO_PASS {
            self.model.calibrate(self.rung, speedup);
            self.trial = Trial::Idle;
            return true;
        }
        let tolerance = Some(MAX_TOLERANCE);
        if self.rung.tolerance == tolerance {
            self.load = self.baseline;
            self.move_to(self.best_rung(Shading::Full, constraints));
            self.trial = Trial::Failed {
                baseline: self.baseline,
                at: now,
            };
        } else {
            self.move_to(Quality { tolerance, ..self.rung });
            self.trial = Trial::Running;
        }
        false
    }

    /// Returns how many times as fast as the baseline a frame of this cost is, at the current size.
    fn speedup(&self, cost: f64) -> f64 {
        self.baseline * self.rung.scale.powi(2) / cost
    }
}
