// Negating an unsigned number wraps round.
void mainImage(out vec4 O, in vec2 P) {
    uvec2 one = uvec2(P.x > 0.);
    bool ok = -one.x == 0xffffffffu && -one == uvec2(0xffffffffu);
    O = vec4(!ok, ok, 0, 1);
}
