// One tile of cobblestones, which repeats without a seam.
#include <halfshade/noise>
#include <halfshade/shapes>

const float STONES = 6.0; // The number of stones along each side of the tile.

struct Stone {
    float inset; // The distance from the joint, in stones.
    float tint; // A random number for this stone.
    vec2 grain; // Where to read noise, so that each stone has its own.
};

// The centre of a stone, scattered within its cell in the same way in every tile.
vec2 centerOf(vec2 cell) {
    vec2 wrapped = cell - STONES * floor((cell + 0.5) / STONES);
    return cell + 0.2 + 0.6 * hsCorners(hsCell(vec3(wrapped, 0.0))).xw;
}

// Each point belongs to the nearest centre, and joints run halfway between centres.
Stone stoneAt(vec2 uv) {
    vec2 p = STONES * uv;
    vec2 own = vec2(1e3);
    for (int i = 0; i < 9; i++) {
        vec2 center = centerOf(floor(p) + vec2(float(i % 3 - 1), float(i / 3 - 1)));
        if (dot(center - p, center - p) < dot(own - p, own - p)) own = center;
    }
    float inset = 1.0;
    for (int i = 0; i < 9; i++) {
        vec2 other = centerOf(floor(own) + vec2(float(i % 3 - 1), float(i / 3 - 1)));
        if (i != 4) inset = hsSmoothMin(inset, dot(0.5 * (own + other) - p, normalize(other - own)), 0.16);
    }
    float tint = hsRandom2(own - STONES * floor(own / STONES) + 80.0);
    return Stone(max(inset, 0.0), tint, p - own + 50.0 * tint);
}
