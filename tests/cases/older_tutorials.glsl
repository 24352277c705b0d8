// What the site once took still works.
uniform vec3 iResolution;
uniform float iGlobalTime, gain;
uniform sampler2D iChannel0;
float aspect = iResolution.x / iResolution.y;

void paint() { gl_FragColor.g += .5; }

void mainImage(out vec4 O, in vec2 P) {
    bool ok = iGlobalTime == 2.5 && aspect > 1. && gain == 0. && texture2D(iChannel0, P).a == 1.;
    O.g = .5;
    if (ok) paint();
}
