// A constant that is worked out at run time takes no namesake and no neighbour with it, and an array's length stays fixed.
const int COUNT = 2, SLOW = int(sinh(1.) + .5), AFTER = COUNT + 1;
const float HALF = fract(7.5);

float inner() {
    const int COUNT = int(cosh(0.));
    float HALF = 3.25;
    return float(COUNT) + fract(HALF * 2.);
}

void mainImage(out vec4 O, in vec2 P) {
    float list[AFTER + int(HALF * 2.) + int(fract(.25) * 4.)];
    bool ok = false;
    switch (iFrame * 0 + 2) { case COUNT: ok = true; }
    ok = ok && list.length() == 5 && SLOW == 1 && inner() == 1.5;
    O = vec4(!ok, ok, 0, 1);
}
