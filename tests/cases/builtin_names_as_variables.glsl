// A variable or a field may have the name of a built-in function.
struct Rod { float length; };
const float step = 2.;

void mainImage(out vec4 O, in vec2 P) {
    Rod rods[2] = Rod[](Rod(1.), Rod(step));
    bool ok = rods[1].length == 2. && rods.length() == 2 && length(vec2(3, 4)) == 5.;
    O = ok ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
