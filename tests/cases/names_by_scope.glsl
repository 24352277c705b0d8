// A name that is declared in one place keeps its usual meaning in another.
uniform sampler2D picture;
struct Lamp { float iGlobalTime, texture2D, length; };

float shadowed(float picture, float iGlobalTime) { return picture + iGlobalTime; }

void mainImage(out vec4 O, in vec2 P) {
    Lamp lamp = Lamp(1., 2., 3.);
    bool ok = shadowed(1., 2.) == lamp.length && iGlobalTime == iTime && texture2D(picture, P).r == 0.;
    { vec4 O = vec4(lamp.iGlobalTime); ok = ok && O.x == 1.; }
    gl_FragColor = vec4(!ok, ok, 0, 1);
}
