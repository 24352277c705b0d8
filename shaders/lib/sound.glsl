// Musical notes and tones for mainSound. Times are in seconds.
#include <halfshade/math>

// The frequency in hertz of a MIDI note: 60 is middle C, and 12 more is an octave higher.
float hsPitch(float note) {
    return 440.0 * exp2((note - 69.0) / 12.0);
}

// The loudness, 0 to 1, of a struck note at an age: it rises over `attack` and halves every `halfLife`.
float hsEnvelope(float age, float attack, float halfLife) {
    return smoothstep(0.0, attack, age) * exp2(-max(age - attack, 0.0) / halfLife);
}

// A tone from -1 to 1: a pure sine at brightness 0, and richer as a second sine bends its phase by that many radians.
float hsTone(float frequency, float age, float brightness) {
    float phase = HS_TAU * fract(frequency * age);
    return sin(phase + brightness * sin(phase));
}

// A sample shared between left and right at equal power; `side` runs from -1 (left) to 1 (right).
vec2 hsPan(float value, float side) {
    float angle = 0.25 * HS_PI * (side + 1.0);
    return value * vec2(cos(angle), sin(angle));
}
