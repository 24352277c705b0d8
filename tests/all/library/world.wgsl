// The functions that a user of the library supplies, chosen so that answers are known in closed form.

// With this, and with inference for vec3(...), one expression reads the same in both languages.
alias float = f32;

const O = vec3f(0.0);
const X = vec3f(1.0, 0.0, 0.0);
const Y = vec3f(0.0, 1.0, 0.0);
const Z = vec3f(0.0, 0.0, 1.0);
// A zero that the compiler cannot see.
#define ZERO iTime

fn hsScene(p: vec3f) -> vec2f {
    let ball = length(p - 3.0 * Y) - 1.0;
    return select(vec2f(p.y, 2.0), vec2f(ball, 7.0), ball < p.y);
}

fn hsPixel(fragCoord: vec2f) -> vec3f {
    return vec3f(step(10.0, fragCoord.x));
}

fn hsHeight(p: vec2f, detail: f32) -> f32 {
    return 0.5 * sin(p.x);
}

fn hsDensity(p: vec3f) -> f32 {
    return 0.5 * step(abs(p.x - 2.0), 1.0);
}

fn hsScatter(p: vec3f, direction: vec3f) -> vec3f {
    return vec3f(1.0, 0.5, 0.0);
}

fn hsRelief(uv: vec2f) -> f32 {
    return clamp(uv.x, 0.0, 1.0);
}
