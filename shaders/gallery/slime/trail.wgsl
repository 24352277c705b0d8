// Each cell sniffs the trail ahead, turns toward the most, and adds to it. The trail spreads and fades.
#include <halfshade/noise>
#iChannel0 "self"
// The dish has one size on any canvas, so the same network grows in it.
#iSize 960x540

const DISH = vec2f(960.0, 540.0);
const CELLS = 200000;
const REACH = 14.0; // [2, 40]
const TURN = 0.45; // [0.05, 1.5]
const FADE = 0.07; // [0.005, 0.3]

struct Cell { position: vec2f, heading: f32 }
#iStorage Cell cells[CELLS]
#iStorage atomic<u32> visits[960 * 540] cleared
#iCompute sow CELLS once
#iCompute crawl CELLS

fn trail(pixel: vec2f) -> f32 {
    return textureSampleLevel(iChannel0, iChannel0Sampler, pixel / DISH, 0.0).r;
}

fn sow(id: i32) {
    let angle = 6.2831853 * hsRandom(3 * id);
    let position = 0.5 * DISH + 240.0 * sqrt(hsRandom(3 * id + 1)) * vec2f(cos(angle), sin(angle));
    cells[id] = Cell(position, 6.2831853 * hsRandom(3 * id + 2));
}

fn sniff(cell: Cell, aside: f32) -> f32 {
    let ahead = cell.position + REACH * vec2f(cos(cell.heading + aside), sin(cell.heading + aside));
    // A trail that is crowded smells no better, which keeps the veins thin.
    return min(trail(ahead), 30.0);
}

fn crawl(id: i32) {
    var cell = cells[id];
    let left = sniff(cell, 0.5);
    let right = sniff(cell, -0.5);
    if sniff(cell, 0.0) < max(left, right) { cell.heading += TURN * sign(left - right); }
    cell.heading += 0.3 * (hsRandom(id + CELLS * (iFrame % 10000)) - 0.5);
    cell.position = fract((cell.position + 1.5 * vec2f(cos(cell.heading), sin(cell.heading))) / DISH) * DISH;
    cells[id] = cell;
    atomicAdd(&visits[i32(cell.position.y) * 960 + i32(cell.position.x)], 1u);
}

fn mainImage(fragCoord: vec2f) -> vec4f {
    // Two filtered reads between pixels make a small blur.
    let spread = trail(fragCoord + 0.3) + trail(fragCoord - 0.3);
    let fresh = f32(atomicLoad(&visits[i32(fragCoord.y) * 960 + i32(fragCoord.x)]));
    return vec4f(0.5 * spread * (1.0 - FADE) + fresh, 0.0, 0.0, 1.0);
}
