//! Tests of the ladder with simulated costs, which are given in milliseconds.

use super::*;

const TEN_MINUTES: f64 = 600.0;

struct Simulation {
    ladder: Ladder,
    constraints: Constraints,
    now: Instant,
    /// Each rung that frames were drawn on, in order.
    path: Vec<Quality>,
    /// The standard deviation of the logarithm of a frame's cost.
    noise: f64,
    random_state: u64,
}

impl Simulation {
    fn new(adaptive: Availability) -> Self {
        Self {
            ladder: Ladder::default(),
            constraints: Constraints {
                frame_rate: MAX_RATE_TO_HOLD,
                can_scale: true,
                adaptive,
            },
            now: Instant::now(),
            path: vec![Quality::EXACT],
            noise: 0.0,
            random_state: 1,
        }
    }

    /// Draws frames for `seconds`, and returns the rung of the last one.
    fn play(&mut self, seconds: f64, cost_of: impl Fn(Quality) -> f64) -> Quality {
        let end = self.now + Duration::from_secs_f64(seconds);
        while self.now < end {
            let rung = self.ladder.choose(self.constraints);
            if self.path.last() != Some(&rung) {
                self.path.push(rung);
            }
            let cost = milliseconds(cost_of(rung) * (self.noise * self.normal()).exp());
            match self.ladder.time_limit(self.constraints) {
                Some(limit) if cost > limit => {
                    self.now += limit;
                    self.ladder.record_timeout(self.constraints, self.now);
                }
                _ => {
                    self.now += cost.max(milliseconds(1000.0 / MAX_RATE_TO_HOLD));
                    self.ladder.record(rung, cost, self.constraints, self.now);
                }
            }
        }
        self.path[self.path.len() - 1]
    }

    /// Returns how many times the rung changes in `seconds`.
    fn count_moves(&mut self, seconds: f64, cost_of: impl Fn(Quality) -> f64) -> usize {
        let before = self.path.len();
        self.play(seconds, cost_of);
        self.path.len() - before
    }

    fn preview_after(&mut self, exact_cost: f64) -> Quality {
        self.ladder
            .record_at_rest(milliseconds(exact_cost), self.constraints, self.now);
        self.ladder.choose(self.constraints)
    }

    /// Returns a pseudo-random number with roughly a standard normal distribution.
    fn normal(&mut self) -> f64 {
        let mut sum = 0.0;
        for _ in 0..3 {
            self.random_state = self
                .random_state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            sum += (self.random_state >> 40) as f64 / f64::from(1 << 23) - 1.0;
        }
        sum
    }
}

fn milliseconds(count: f64) -> Duration {
    Duration::from_secs_f64(count / 1000.0)
}

fn scaled(scale: f64) -> Quality {
    Quality { scale, tolerance: None }
}

fn adaptive(scale: f64, tolerance: f32) -> Quality {
    Quality {
        scale,
        tolerance: Some(tolerance),
    }
}

/// Returns the costs of a shader with these speedups at the tolerances 1, 2 and 4.
fn shader(exact_cost: f64, speedups: [f64; 3]) -> impl Fn(Quality) -> f64 + Copy {
    move |rung| {
        let speedup = rung
            .tolerance
            .map_or(1.0, |tolerance| speedups[tolerance.log2() as usize]);
        exact_cost * rung.scale.powi(2) / speedup
    }
}

const SMOOTH: [f64; 3] = [3.0, 3.8, 4.7];
const NOISE: [f64; 3] = [0.93; 3];

#[test]
fn a_fast_shader_stays_exact_and_needs_no_second_compile() {
    let mut simulation = Simulation::new(Availability::Pending);
    assert_eq!(simulation.count_moves(60.0, shader(30.0, SMOOTH)), 0);
    assert!(!simulation.ladder.needs_adaptive());
}

#[test]
fn one_slow_frame_changes_nothing() {
    let mut simulation = Simulation::new(Availability::Unavailable);
    for cost in [5.0, 5.0, 5.0, 900.0, 5.0, 5.0] {
        let ladder = &mut simulation.ladder;
        ladder.record(
            Quality::EXACT,
            milliseconds(cost),
            simulation.constraints,
            simulation.now,
        );
        assert_eq!(ladder.choose(simulation.constraints), Quality::EXACT);
    }
}

#[test]
fn a_growing_load_raises_the_tolerance_before_it_shrinks_the_picture() {
    let mut simulation = Simulation::new(Availability::Ready);
    let rungs = [30.0, 90.0, 130.0, 170.0, 260.0, 600.0].map(|cost| simulation.play(20.0, shader(cost, SMOOTH)));
    let expected = [
        Quality::EXACT,
        adaptive(1.0, 1.0),
        adaptive(1.0, 2.0),
        adaptive(1.0, 4.0),
        adaptive(0.75, 4.0),
        adaptive(0.5, 4.0),
    ];
    assert_eq!(rungs, expected);
    assert_eq!(simulation.play(2.0, shader(20.0, SMOOTH)), Quality::EXACT);
}

#[test]
fn the_picture_stays_sharp_while_adaptive_shading_is_compiled() {
    let mut simulation = Simulation::new(Availability::Pending);
    simulation.play(3.0, shader(90.0, SMOOTH));
    assert!(simulation.ladder.needs_adaptive());
    simulation.constraints.adaptive = Availability::Ready;
    simulation.play(3.0, shader(90.0, SMOOTH));
    assert_eq!(simulation.path, [Quality::EXACT, adaptive(1.0, 1.0)]);
}

#[test]
fn a_very_slow_shader_shrinks_at_once_and_grows_with_adaptive_shading() {
    let mut simulation = Simulation::new(Availability::Pending);
    let costs = shader(450.0, SMOOTH);
    assert!(simulation.play(0.3, costs).is_scaled());
    simulation.play(4.0, costs);
    simulation.constraints.adaptive = Availability::Ready;
    assert_eq!(simulation.play(3.0, costs), adaptive(0.5, 4.0));
}

#[test]
fn noise_is_scaled_with_every_pixel_shaded() {
    let mut simulation = Simulation::new(Availability::Ready);
    simulation.play(200.0, shader(100.0, NOISE));
    let expected = [Quality::EXACT, adaptive(1.0, 1.0), adaptive(1.0, 4.0), scaled(0.5)];
    assert_eq!(simulation.path, expected);
}

#[test]
fn faint_noise_gains_at_the_highest_tolerance() {
    let mut simulation = Simulation::new(Availability::Ready);
    let rung = simulation.play(30.0, shader(90.0, [0.95, 0.95, 3.0]));
    assert_eq!(rung, adaptive(1.0, 4.0));
}

#[test]
fn a_simulation_is_never_scaled_and_is_exact_unless_adaptive_shading_gains() {
    for (speedups, expected) in [(SMOOTH, adaptive(1.0, 4.0)), (NOISE, Quality::EXACT)] {
        let mut simulation = Simulation::new(Availability::Ready);
        simulation.constraints.can_scale = false;
        assert_eq!(simulation.play(60.0, shader(900.0, speedups)), expected);
        assert!(simulation.path.len() <= 3, "{:?}", simulation.path);
    }
}

#[test]
fn a_small_picture_is_adaptive_only_if_that_gains_at_its_size() {
    let mut simulation = Simulation::new(Availability::Ready);
    let costs = |rung: Quality| {
        let speedup = if rung.is_scaled() { 0.9 } else { 1.5 };
        shader(120.0, [speedup; 3])(rung)
    };
    assert_eq!(simulation.play(10.0, costs), scaled(0.5));
}

#[test]
fn the_choice_of_shading_follows_a_picture_that_turns_into_noise_and_back() {
    let mut simulation = Simulation::new(Availability::Ready);
    assert_eq!(simulation.play(10.0, shader(100.0, SMOOTH)), adaptive(1.0, 1.0));
    assert_eq!(simulation.play(10.0, shader(100.0, NOISE)), scaled(0.5));
    assert!(simulation.play(10.0, shader(250.0, SMOOTH)).is_adaptive());
}

#[test]
fn a_short_burst_of_load_does_not_keep_the_ladder_down() {
    let mut simulation = Simulation::new(Availability::Ready);
    for tenths in 3..20 {
        simulation.play(f64::from(tenths) / 10.0, shader(150.0, SMOOTH));
        assert_eq!(simulation.play(20.0, shader(15.0, SMOOTH)), Quality::EXACT);
    }
}

#[test]
fn a_load_that_alternates_settles_on_the_rung_of_its_heavy_phase() {
    let mut simulation = Simulation::new(Availability::Unavailable);
    let mut late_moves = 0;
    for period in 0..60 {
        for cost in [20.0, 100.0] {
            let moves = simulation.count_moves(2.0, shader(cost, NOISE));
            late_moves += if period < 10 { 0 } else { moves };
        }
    }
    assert_eq!(late_moves, 0, "{:?}", simulation.path);
}

/// Plays shaders with costs from 20 ms to 2 s, in steps that are fine enough to land on every boundary between rungs.
/// Returns the most moves that any of them makes in ten minutes, after half a minute to settle.
fn most_moves(noise: f64) -> usize {
    let mut most = 0;
    for speedups in [SMOOTH, NOISE, [SPEEDUP_TO_PASS; 3], [1.4, 2.5, 5.0], [8.0, 10.0, 12.0]] {
        for step in 0..32 {
            let costs = shader(20.0 * 1.15_f64.powi(step), speedups);
            let mut simulation = Simulation::new(Availability::Ready);
            simulation.noise = noise;
            simulation.play(30.0, costs);
            let moves = simulation.count_moves(TEN_MINUTES, costs);
            most = most.max(moves);
        }
    }
    most
}

#[test]
fn steady_costs_do_not_make_it_oscillate() {
    // A bar or a failed trial expires twice in that time, and each retry is a move there and a move back.
    let moves = most_moves(0.0);
    assert!(moves <= 6, "{moves}");
}

#[test]
fn noisy_costs_do_not_make_it_oscillate() {
    let moves = most_moves(0.2);
    assert!(moves <= 12, "{moves}");
}

#[test]
fn a_cost_that_straddles_the_limit_causes_one_move() {
    let mut simulation = Simulation::new(Availability::Unavailable);
    simulation.noise = 0.1;
    let limit = 1000.0 / MAX_RATE_TO_HOLD * STAY_ALLOWANCE;
    simulation.play(TEN_MINUTES, shader(limit, NOISE));
    assert_eq!(simulation.path, [Quality::EXACT, scaled(0.75)]);
}

#[test]
fn one_slow_picture_at_rest_is_enough_for_a_preview() {
    let mut simulation = Simulation::new(Availability::Unavailable);
    assert_eq!(simulation.preview_after(80.0), Quality::EXACT);
    assert_eq!(simulation.preview_after(500.0), scaled(0.25));
    assert_eq!(simulation.preview_after(10.0), Quality::EXACT);
}

#[test]
fn a_new_scene_leaves_the_adaptive_rungs_until_it_has_been_compiled_for_them() {
    let mut simulation = Simulation::new(Availability::Ready);
    simulation.play(5.0, shader(90.0, SMOOTH));
    simulation.ladder.on_scene_changed();
    simulation.constraints.adaptive = Availability::Pending;
    assert_eq!(simulation.ladder.choose(simulation.constraints), Quality::EXACT);
    assert!(!simulation.ladder.needs_adaptive());
}
