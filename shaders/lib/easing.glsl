// Easing curves, and keyframes that move a number or a vector over time. Times are in seconds.
#include <halfshade/math>

// A curve eases both ends of a move. Add HS_IN to ease only its start, or HS_OUT to ease only its end.
const int HS_LINEAR = 0;
const int HS_SINE = 1;
const int HS_QUAD = 2;
const int HS_CUBIC = 3;
const int HS_QUART = 4;
const int HS_QUINT = 5;
const int HS_EXPO = 6;
const int HS_CIRC = 7;
const int HS_BACK = 8;
const int HS_ELASTIC = 9;
const int HS_BOUNCE = 10;
const int HS_IN = 16;
const int HS_OUT = 32;

// The eased progress, 0 to 1, when a fraction t of a move's time has passed, for a curve that eases only the start.
float hsEaseIn(int curve, float t) {
    if (t <= 0.0) return 0.0;
    if (t >= 1.0) return 1.0;
    if (curve == HS_SINE) return 1.0 - cos(0.5 * HS_PI * t);
    if (curve >= HS_QUAD && curve <= HS_QUINT) return pow(t, float(curve));
    if (curve == HS_CIRC) return 1.0 - sqrt(1.0 - t * t);
    // With this constant, the curve first moves a tenth of the way backward.
    if (curve == HS_BACK) return t * t * (t + 1.70158 * (t - 1.0));
    // Ten doublings, lowered to start from exactly 0.
    float growth = (exp2(10.0 * t) - 1.0) / 1023.0;
    if (curve == HS_EXPO) return growth;
    if (curve == HS_ELASTIC) return growth * cos(HS_TAU * (1.0 - t) / 0.3);
    if (curve == HS_BOUNCE) {
        // Three hops, each twice as long as the last, and half of a fourth. Each is a parabola between two landings.
        float x = 11.0 * t + 1.0;
        float landing = exp2(floor(log2(x)));
        return (x - landing) * (2.0 * landing - x) / 16.0;
    }
    return t;
}

// The eased progress, 0 to 1, when a fraction t of a move's time has passed, by a curve such as HS_BOUNCE + HS_OUT.
float hsEase(int curve, float t) {
    int shape = curve % HS_IN;
    if (curve - shape == HS_IN) return hsEaseIn(shape, t);
    if (curve - shape == HS_OUT) return 1.0 - hsEaseIn(shape, 1.0 - t);
    float fromEnd = 0.5 * hsEaseIn(shape, 2.0 * min(t, 1.0 - t));
    return t < 0.5 ? fromEnd : 1.0 - fromEnd;
}

// The eased progress at time t, along CSS's curve `cubic-bezier(a.x, a.y, b.x, b.y)`. Each x is from 0 to 1.
float hsEaseBezier(vec2 a, vec2 b, float t) {
    if (t <= 0.0) return 0.0;
    if (t >= 1.0) return 1.0;
    // x only ever rises along the curve, so halving finds the point where it is t.
    float along = 0.5;
    vec2 point = vec2(0.0);
    for (int i = 0; i < 18; i++) {
        point = 3.0 * along * (1.0 - along) * mix(a, b, along) + along * along * along;
        along += sign(t - point.x) * exp2(-2.0 - float(i));
    }
    return point.y;
}

// The fraction, 0 to 1, of the time from `start` to `end` that has passed. If they are equal, it jumps to 1 there.
float hsProgress(float time, float start, float end) {
    if (end <= start) return step(start, time);
    return clamp((time - start) / (end - start), 0.0, 1.0);
}

// A time that runs from 0 to `period` and starts again.
float hsLoop(float time, float period) {
    return time - period * floor(time / period);
}

// A time that runs from 0 to `duration` and back again, for ever.
float hsPingPong(float time, float duration) {
    return duration - abs(hsLoop(time, 2.0 * duration) - duration);
}

// A keyframe: `value` until `start`, then moved along a curve to be `goal` from `end` on. Chain them in order of time.
float hsKey(float value, float goal, float time, float start, float end, int curve) {
    return mix(value, goal, hsEase(curve, hsProgress(time, start, end)));
}

// A keyframe, as in hsKey, for a 2D vector.
vec2 hsKey2(vec2 value, vec2 goal, float time, float start, float end, int curve) {
    return mix(value, goal, hsEase(curve, hsProgress(time, start, end)));
}

// A keyframe, as in hsKey, for a 3D vector.
vec3 hsKey3(vec3 value, vec3 goal, float time, float start, float end, int curve) {
    return mix(value, goal, hsEase(curve, hsProgress(time, start, end)));
}

// A keyframe, as in hsKey, for a 4D vector.
vec4 hsKey4(vec4 value, vec4 goal, float time, float start, float end, int curve) {
    return mix(value, goal, hsEase(curve, hsProgress(time, start, end)));
}
