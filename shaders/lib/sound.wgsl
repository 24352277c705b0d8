// Musical notes and tones for mainSound. Times are in seconds.
#include <halfshade/math>

// The frequency in hertz of a MIDI note: 60 is middle C, and 12 more is an octave higher.
fn hsPitch(note: f32) -> f32 {
    return 440.0 * exp2((note - 69.0) / 12.0);
}

// The loudness, 0 to 1, of a struck note at an age: it rises over `attack` and halves every `halfLife`.
fn hsEnvelope(age: f32, attack: f32, halfLife: f32) -> f32 {
    return smoothstep(0.0, attack, age) * exp2(-max(age - attack, 0.0) / halfLife);
}

// A tone from -1 to 1: a pure sine at brightness 0, and richer as a second sine bends its phase by that many radians.
fn hsTone(frequency: f32, age: f32, brightness: f32) -> f32 {
    let phase = HS_TAU * fract(frequency * age);
    return sin(phase + brightness * sin(phase));
}

// A sample shared between left and right at equal power; `side` runs from -1 (left) to 1 (right).
fn hsPan(value: f32, side: f32) -> vec2f {
    let angle = 0.25 * HS_PI * (side + 1.0);
    return value * vec2f(cos(angle), sin(angle));
}
