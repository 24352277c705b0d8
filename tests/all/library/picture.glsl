// A buffer for the functions that read one: two depths in red, and a shallow staircase in green.
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = vec4(fragCoord.x < 16.0 ? 0.25 : 1.0, step(fragCoord.y, 8.0 + fragCoord.x / 8.0), 0.0, 1.0);
}
