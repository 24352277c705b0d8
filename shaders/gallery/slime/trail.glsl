// Each cell sniffs the trail ahead, turns toward the most, and adds to it. The trail spreads and fades.
#include <halfshade/noise>
#iChannel0 "self"
// The dish has one size on any canvas, so the same network grows in it.
#iSize 960x540

const vec2 DISH = vec2(960.0, 540.0);
const int CELLS = 200000;
const float REACH = 14.0; // [2, 40]
const float TURN = 0.45; // [0.05, 1.5]
const float FADE = 0.07; // [0.005, 0.3]

struct Cell { vec2 position; float heading; };
#iStorage Cell cells[CELLS]
#iStorage uint visits[960 * 540] cleared
#iCompute sow CELLS once
#iCompute crawl CELLS

float trail(vec2 pixel) {
    return textureLod(iChannel0, pixel / DISH, 0.0).r;
}

void sow(int id) {
    float angle = 6.2831853 * hsRandom(3 * id);
    vec2 position = 0.5 * DISH + 240.0 * sqrt(hsRandom(3 * id + 1)) * vec2(cos(angle), sin(angle));
    cells[id] = Cell(position, 6.2831853 * hsRandom(3 * id + 2));
}

float sniff(Cell cell, float aside) {
    vec2 ahead = cell.position + REACH * vec2(cos(cell.heading + aside), sin(cell.heading + aside));
    // A trail that is crowded smells no better, which keeps the veins thin.
    return min(trail(ahead), 30.0);
}

void crawl(int id) {
    Cell cell = cells[id];
    float left = sniff(cell, 0.5);
    float right = sniff(cell, -0.5);
    if (sniff(cell, 0.0) < max(left, right)) cell.heading += TURN * sign(left - right);
    cell.heading += 0.3 * (hsRandom(id + CELLS * (iFrame % 10000)) - 0.5);
    cell.position = fract((cell.position + 1.5 * vec2(cos(cell.heading), sin(cell.heading))) / DISH) * DISH;
    cells[id] = cell;
    atomicAdd(visits[int(cell.position.y) * 960 + int(cell.position.x)], 1u);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    // Two filtered reads between pixels make a small blur.
    float spread = trail(fragCoord + 0.3) + trail(fragCoord - 0.3);
    float fresh = float(visits[int(fragCoord.y) * 960 + int(fragCoord.x)]);
    fragColor = vec4(0.5 * spread * (1.0 - FADE) + fresh, 0.0, 0.0, 1.0);
}
