// The functions that a user of the library supplies, chosen so that answers are known in closed form.

const vec3 O = vec3(0.0);
const vec3 X = vec3(1.0, 0.0, 0.0);
const vec3 Y = vec3(0.0, 1.0, 0.0);
const vec3 Z = vec3(0.0, 0.0, 1.0);
// A zero that the compiler cannot see.
#define ZERO iTime

vec2 hsScene(vec3 p) {
    float ball = length(p - 3.0 * Y) - 1.0;
    return ball < p.y ? vec2(ball, 7.0) : vec2(p.y, 2.0);
}

vec3 hsPixel(vec2 fragCoord) {
    return vec3(step(10.0, fragCoord.x));
}

float hsHeight(vec2 p, float detail) {
    return 0.5 * sin(p.x);
}

float hsDensity(vec3 p) {
    return 0.5 * step(abs(p.x - 2.0), 1.0);
}

vec3 hsScatter(vec3 p, vec3 direction) {
    return vec3(1.0, 0.5, 0.0);
}

float hsRelief(vec2 uv) {
    return clamp(uv.x, 0.0, 1.0);
}
