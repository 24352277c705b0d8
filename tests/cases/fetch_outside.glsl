// texelFetch() outside the texture gives zero.

void mainImage(out vec4 O, in vec2 P) {
    bool ok = texelFetch(iChannel0, ivec2(-P - 1.), 0) == vec4(0) && texelFetch(iChannel0, ivec2(0), 0).a == 1.;
    O = ok ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
