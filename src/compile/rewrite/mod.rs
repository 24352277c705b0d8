//! Rewrites on naga's IR. They work on a shader's meaning, so they serve both languages and every back end.

pub mod compute;
pub mod discard;
pub mod exact;
pub mod fast_math;
pub mod fxc;
pub mod guard;
pub mod rehearsal;
pub mod trip_count;
pub mod values;
