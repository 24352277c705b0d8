// iBeat is none of the site's names, so a shader may declare it.
const iBeat = 7.0;

fn mainImage(P: vec2f) -> vec4f { return select(vec4f(1, 0, 0, 1), vec4f(0, 1, 0, 1), iBeat == 7.0); }
