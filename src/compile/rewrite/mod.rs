//! Rewrites on naga's IR. They work on a shader's meaning, so they serve both languages and every back end.

pub mod compute;
pub mod derivative_prepass;
pub mod discard;
pub mod exact_sampling;
pub mod fast_math;
pub mod fxc;
pub mod guard;
pub mod possible_values;
pub mod trip_count;
