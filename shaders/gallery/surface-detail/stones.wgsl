// One tile of cobblestones, which repeats without a seam.
#include <halfshade/noise>
#include <halfshade/shapes>

const STONES = 6.0; // The number of stones along each side of the tile.

struct Stone {
    inset: f32, // The distance from the joint, in stones.
    tint: f32, // A random number for this stone.
    grain: vec2f, // Where to read noise, so that each stone has its own.
}

// The centre of a stone, scattered within its cell in the same way in every tile.
fn centerOf(cell: vec2f) -> vec2f {
    let wrapped = cell - STONES * floor((cell + 0.5) / STONES);
    return cell + 0.2 + 0.6 * hsCorners(hsCell(vec3f(wrapped, 0.0))).xw;
}

// Each point belongs to the nearest centre, and joints run halfway between centres.
fn stoneAt(uv: vec2f) -> Stone {
    let p = STONES * uv;
    var own = vec2f(1e3);
    for (var i = 0; i < 9; i++) {
        let center = centerOf(floor(p) + vec2f(f32(i % 3 - 1), f32(i / 3 - 1)));
        if dot(center - p, center - p) < dot(own - p, own - p) { own = center; }
    }
    var inset = 1.0;
    for (var i = 0; i < 9; i++) {
        let other = centerOf(floor(own) + vec2f(f32(i % 3 - 1), f32(i / 3 - 1)));
        if i != 4 { inset = hsSmoothMin(inset, dot(0.5 * (own + other) - p, normalize(other - own)), 0.16); }
    }
    let tint = hsRandom2(own - STONES * floor(own / STONES) + 80.0);
    return Stone(max(inset, 0.0), tint, p - own + 50.0 * tint);
}
