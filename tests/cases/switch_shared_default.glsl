// default may share its code with a case, and be fallen into.
int pick(int n) {
    int sum = 0;
    switch (n) { case 1: sum += 1; case 2: default: sum += 10; break; case 3: sum += 100; }
    switch (n) { case 3: sum += 1000; default: sum += 10000; }
    return sum;
}

void mainImage(out vec4 O, in vec2 P) {
    int z = min(iFrame, 0);
    bool ok = ivec4(pick(1 + z), pick(2 + z), pick(3 + z), pick(z)) == ivec4(10011, 10010, 11100, 10010);
    O = ok ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
