// Text and numbers with no texture. Start a text, write as in `_t _EQUALS hsFloat(iTime, 2);`, and call hsInk.

// Each of these is a statement that writes one character.
#define _SPACE hsChar(32);
#define _EXCLAIM hsChar(33);
#define _QUOTE hsChar(34);
#define _HASH hsChar(35);
#define _DOLLAR hsChar(36);
#define _PERCENT hsChar(37);
#define _AMPERSAND hsChar(38);
#define _APOSTROPHE hsChar(39);
#define _LPAREN hsChar(40);
#define _RPAREN hsChar(41);
#define _STAR hsChar(42);
#define _PLUS hsChar(43);
#define _COMMA hsChar(44);
#define _MINUS hsChar(45);
#define _DOT hsChar(46);
#define _SLASH hsChar(47);
#define _0 hsChar(48);
#define _1 hsChar(49);
#define _2 hsChar(50);
#define _3 hsChar(51);
#define _4 hsChar(52);
#define _5 hsChar(53);
#define _6 hsChar(54);
#define _7 hsChar(55);
#define _8 hsChar(56);
#define _9 hsChar(57);
#define _COLON hsChar(58);
#define _SEMICOLON hsChar(59);
#define _LESS hsChar(60);
#define _EQUALS hsChar(61);
#define _GREATER hsChar(62);
#define _QUESTION hsChar(63);
#define _AT hsChar(64);
#define _A hsChar(65);
#define _B hsChar(66);
#define _C hsChar(67);
#define _D hsChar(68);
#define _E hsChar(69);
#define _F hsChar(70);
#define _G hsChar(71);
#define _H hsChar(72);
#define _I hsChar(73);
#define _J hsChar(74);
#define _K hsChar(75);
#define _L hsChar(76);
#define _M hsChar(77);
#define _N hsChar(78);
#define _O hsChar(79);
#define _P hsChar(80);
#define _Q hsChar(81);
#define _R hsChar(82);
#define _S hsChar(83);
#define _T hsChar(84);
#define _U hsChar(85);
#define _V hsChar(86);
#define _W hsChar(87);
#define _X hsChar(88);
#define _Y hsChar(89);
#define _Z hsChar(90);
#define _LBRACKET hsChar(91);
#define _BACKSLASH hsChar(92);
#define _RBRACKET hsChar(93);
#define _CARET hsChar(94);
#define _UNDERSCORE hsChar(95);
#define _BACKTICK hsChar(96);
#define _a hsChar(97);
#define _b hsChar(98);
#define _c hsChar(99);
#define _d hsChar(100);
#define _e hsChar(101);
#define _f hsChar(102);
#define _g hsChar(103);
#define _h hsChar(104);
#define _i hsChar(105);
#define _j hsChar(106);
#define _k hsChar(107);
#define _l hsChar(108);
#define _m hsChar(109);
#define _n hsChar(110);
#define _o hsChar(111);
#define _p hsChar(112);
#define _q hsChar(113);
#define _r hsChar(114);
#define _s hsChar(115);
#define _t hsChar(116);
#define _u hsChar(117);
#define _v hsChar(118);
#define _w hsChar(119);
#define _x hsChar(120);
#define _y hsChar(121);
#define _z hsChar(122);
#define _LBRACE hsChar(123);
#define _BAR hsChar(124);
#define _RBRACE hsChar(125);
#define _TILDE hsChar(126);
#define _NEWLINE hsNewLine();

// The strokes of ASCII 32 to 126, on a grid with x from 0 to 4, the baseline at y = 2 and capitals up to y = 10.
// Each pair of hex digits takes the pen to a point. The second is y. The first is x for a jump, x + 5 for a line,
// and x + 10 for a quarter of an ellipse, anticlockwise.
const uvec4 HS_FONT[95] = uvec4[95](
    uvec4(0u, 0u, 0u, 0u), // space
    uvec4(0x2A752272u, 0u, 0u, 0u), // exclaim
    uvec4(0x1A683A88u, 0u, 0u, 0u), // quote
    uvec4(0x1A623A82u, 0x08980494u, 0u, 0u), // hash
    uvec4(0x49CAA8C6u, 0x03C2E4C6u, 0x2B710000u, 0u), // dollar
    uvec4(0x09B8C9BAu, 0xA923D2E3u, 0xD4C30498u, 0u), // percent
    uvec4(0x04558889u, 0xCAB96892u, 0x04C2E500u, 0u), // ampersand
    uvec4(0x2A780000u, 0u, 0u, 0u), // apostrophe
    uvec4(0x3BB765D1u, 0u, 0u, 0u), // lparen
    uvec4(0x11D587BBu, 0u, 0u, 0u), // rparen
    uvec4(0x29730894u, 0x04980000u, 0u, 0u), // star
    uvec4(0x28740696u, 0u, 0u, 0u), // plus
    uvec4(0x23726000u, 0u, 0u, 0u), // comma
    uvec4(0x06960000u, 0u, 0u, 0u), // minus
    uvec4(0x22730000u, 0u, 0u, 0u), // dot
    uvec4(0x4A520000u, 0u, 0u, 0u), // slash
    uvec4(0x0854C2E4u, 0x98CAA837u, 0x65000000u, 0u), // 0
    uvec4(0x087A7202u, 0x92000000u, 0u, 0u), // 1
    uvec4(0x42529798u, 0xCAA80000u, 0u, 0u), // 2
    uvec4(0x1676E8CAu, 0xA903C2E4u, 0xC6000000u, 0u), // 3
    uvec4(0x2A549437u, 0x82000000u, 0u, 0u), // 4
    uvec4(0x03C2E495u, 0xC7575A9Au, 0u, 0u), // 5
    uvec4(0x3AA654C2u, 0xE495C7A5u, 0u, 0u), // 6
    uvec4(0x0A9A6200u, 0u, 0u, 0u), // 7
    uvec4(0x26E8CAA8u, 0xC626A4C2u, 0xE4C60000u, 0u), // 8
    uvec4(0x12E698CAu, 0xA857C5E7u, 0u, 0u), // 9
    uvec4(0x22732778u, 0u, 0u, 0u), // colon
    uvec4(0x23726027u, 0x78000000u, 0u, 0u), // semicolon
    uvec4(0x49569300u, 0u, 0u, 0u), // less
    uvec4(0x07970494u, 0u, 0u, 0u), // equals
    uvec4(0x09965300u, 0u, 0u, 0u), // greater
    uvec4(0x2576E8CAu, 0xA8227200u, 0u, 0u), // question
    uvec4(0x4787C675u, 0xD4E598CAu, 0xA854C292u, 0u), // at
    uvec4(0x027A9214u, 0x84000000u, 0u, 0u), // A
    uvec4(0x0676E8CAu, 0x5A520272u, 0xE4C60000u, 0u), // B
    uvec4(0x48CAA854u, 0xC2E40000u, 0u, 0u), // C
    uvec4(0x0262E597u, 0xBA5A5200u, 0u, 0u), // D
    uvec4(0x4A5A5292u, 0x06860000u, 0u, 0u), // E
    uvec4(0x4A5A5206u, 0x86000000u, 0u, 0u), // F
    uvec4(0x48CAA854u, 0xC2E49676u, 0u, 0u), // G
    uvec4(0x0A524A92u, 0x06960000u, 0u, 0u), // H
    uvec4(0x0A9A2A72u, 0x02920000u, 0u, 0u), // I
    uvec4(0x04C2E49Au, 0x6A000000u, 0u, 0u), // J
    uvec4(0x0A524A66u, 0x56169200u, 0u, 0u), // K
    uvec4(0x0A529200u, 0u, 0u, 0u), // L
    uvec4(0x025A759Au, 0x92000000u, 0u, 0u), // M
    uvec4(0x025A929Au, 0u, 0u, 0u), // N
    uvec4(0x0854C2E4u, 0x98CAA800u, 0u, 0u), // O
    uvec4(0x0575E798u, 0xCA5A5200u, 0u, 0u), // P
    uvec4(0x0854C2E4u, 0x98CAA824u, 0x91000000u, 0u), // Q
    uvec4(0x0676E8CAu, 0x5A522692u, 0u, 0u), // R
    uvec4(0x49CAA8C6u, 0x03C2E4C6u, 0u, 0u), // S
    uvec4(0x0A9A2A72u, 0u, 0u, 0u), // T
    uvec4(0x0A54C2E4u, 0x9A000000u, 0u, 0u), // U
    uvec4(0x0A729A00u, 0u, 0u, 0u), // V
    uvec4(0x0A527792u, 0x9A000000u, 0u, 0u), // W
    uvec4(0x0A924A52u, 0u, 0u, 0u), // X
    uvec4(0x0A769A26u, 0x72000000u, 0u, 0u), // Y
    uvec4(0x0A9A5292u, 0u, 0u, 0u), // Z
    uvec4(0x3B6B6181u, 0u, 0u, 0u), // lbracket
    uvec4(0x0A920000u, 0u, 0u, 0u), // backslash
    uvec4(0x1B8B8161u, 0u, 0u, 0u), // rbracket
    uvec4(0x077A9700u, 0u, 0u, 0u), // caret
    uvec4(0x01910000u, 0u, 0u, 0u), // underscore
    uvec4(0x1A880000u, 0u, 0u, 0u), // backtick
    uvec4(0x4296C868u, 0x4676A4C2u, 0xE4000000u, 0u), // a
    uvec4(0x0A520654u, 0xC2E496C8u, 0xA6000000u, 0u), // b
    uvec4(0x47C8A654u, 0xC2E30000u, 0u, 0u), // c
    uvec4(0x4A920654u, 0xC2E496C8u, 0xA6000000u, 0u), // d
    uvec4(0x059596C8u, 0xA654C2E3u, 0u, 0u), // e
    uvec4(0x4A8AB862u, 0x07970000u, 0u, 0u), // f
    uvec4(0x0654C2E4u, 0x96C8A610u, 0x70E29800u, 0u), // g
    uvec4(0x0A524296u, 0xC8A60000u, 0u, 0u), // h
    uvec4(0x18787202u, 0x922A7A00u, 0u, 0u), // i
    uvec4(0x0060D288u, 0x683A8A00u, 0u, 0u), // j
    uvec4(0x0A524865u, 0x55159200u, 0u, 0u), // k
    uvec4(0x0A7A73D2u, 0x92000000u, 0u, 0u), // l
    uvec4(0x4297D858u, 0x52287200u, 0u, 0u), // m
    uvec4(0x08524296u, 0xC8A60000u, 0u, 0u), // n
    uvec4(0x0654C2E4u, 0x96C8A600u, 0u, 0u), // o
    uvec4(0x08500654u, 0xC2E496C8u, 0xA6000000u, 0u), // p
    uvec4(0x48900654u, 0xC2E496C8u, 0xA6000000u, 0u), // q
    uvec4(0x085247C8u, 0xA6000000u, 0u, 0u), // r
    uvec4(0x4868A756u, 0xB5850282u, 0xE394D500u, 0u), // s
    uvec4(0x1A64D292u, 0x08980000u, 0u, 0u), // t
    uvec4(0x0854C2E4u, 0x48920000u, 0u, 0u), // u
    uvec4(0x08729800u, 0u, 0u, 0u), // v
    uvec4(0x08627682u, 0x98000000u, 0u, 0u), // w
    uvec4(0x08924852u, 0u, 0u, 0u), // x
    uvec4(0x08724872u, 0x60500000u, 0u, 0u), // y
    uvec4(0x08985292u, 0u, 0u, 0u), // z
    uvec4(0x4BC97823u, 0x74A6C823u, 0xE1000000u, 0u), // lbrace
    uvec4(0x2B700000u, 0u, 0u, 0u), // bar
    uvec4(0x2879AB28u, 0xE6C47301u, 0xC3000000u, 0u), // rbrace
    uvec4(0x26B7A626u, 0xD5E60000u, 0u, 0u) // tilde
);

// Nothing is stored but the one character whose cell holds this pixel, so text of any length costs one glyph.
vec2 hsPenPixel = vec2(0.0); // From the text's top left corner, in line heights, with y down.
float hsPenHeight = 1.0;
ivec2 hsPenCell = ivec2(0); // The pixel's column and line.
ivec2 hsPenCursor = ivec2(0); // The column and line that are written next.
int hsPenColumns = 0; // The length of the longest finished line.
int hsPenCode = 32;
uint hsPenNumber = 0u; // If the cell contains a digit: its number, and its position from the end of that number.
int hsPenPlace = 0;

// Starts a text with its top left corner at the pixel `at`. A line is `height` pixels high, a character half as wide.
void hsTextAt(vec2 fragCoord, vec2 at, float height) {
    hsPenPixel = vec2(fragCoord.x - at.x, at.y - fragCoord.y) / height;
    hsPenHeight = height;
    hsPenCell = ivec2(floor(hsPenPixel * vec2(2.0, 1.0)));
    hsPenCursor = ivec2(0);
    hsPenColumns = 0;
    hsPenCode = 32;
    hsPenNumber = 0u;
}

// A height in whole pixels for labels that grows with the canvas, so that about 27 lines of 96 characters fit.
float hsLabelHeight(vec2 resolution) {
    return max(round(min(resolution.x / 48.0, resolution.y / 27.0)), 1.0);
}

// Starts a text at the top left of the pixel's panel, in a grid as for hsPanel. A grid of 1 by 1 is the whole canvas.
void hsCaption(vec2 fragCoord, vec2 resolution, vec2 grid) {
    vec2 size = resolution / grid;
    vec2 corner = (floor(fragCoord / size) + vec2(0.0, 1.0)) * size;
    float height = hsLabelHeight(resolution);
    hsTextAt(fragCoord, floor(corner + height * vec2(0.8, -0.6)), height);
}

// Writes the character with an ASCII code from 32 to 126, or else a question mark.
void hsChar(int code) {
    if (hsPenCursor == hsPenCell) hsPenCode = code;
    hsPenCursor.x += 1;
}

// Goes to the start of the next line down.
void hsNewLine() {
    hsPenColumns = max(hsPenColumns, hsPenCursor.x);
    hsPenCursor = ivec2(0, hsPenCursor.y + 1);
}

// Ten to a power from 0 to 9, exactly.
uint hsPowerOfTen(int power) {
    uvec4 bits = (uvec4(uint(power)) >> uvec4(0u, 1u, 2u, 3u)) & uvec4(1u);
    uvec4 factors = 1u + bits * uvec4(9u, 99u, 9999u, 99999999u);
    return factors.x * factors.y * factors.z * factors.w;
}

// Writes a number's digits, with zeros in front to make at least `least` of them.
void hsDigits(uint number, int least) {
    // Numbers use no loops, since Mesa's software driver can take minutes to compile many short ones in a row.
    int power = min(int(0.30103 * log2(float(number) + 1.0) + 0.5), 9); // The nearest power of ten.
    int count = max(number >= hsPowerOfTen(power) ? power + 1 : power, max(least, 1));
    int place = hsPenCursor.x + count - 1 - hsPenCell.x;
    if (hsPenCursor.y == hsPenCell.y && place >= 0 && place < count) {
        hsPenCode = 48;
        hsPenNumber = number;
        hsPenPlace = place;
    }
    hsPenCursor.x += count;
}

// Writes a whole number.
void hsInt(int number) {
    if (number < 0) { _MINUS }
    hsDigits(number < 0 ? 0u - uint(number) : uint(number), 1);
}

// Writes a number rounded to 0 to 7 decimals, as `-1.50`, as `2.00e12` from 1e9 up, or as `inf` or `NaN`.
void hsFloat(float number, int decimals) {
    // Test the bits, since a compiler may assume that no comparison meets a NaN.
    uint bits = floatBitsToUint(number) & 0x7fffffffu;
    if (bits > 0x7f800000u) {
        _N _a _N
        return;
    }
    if (number < 0.0) { _MINUS }
    if (bits == 0x7f800000u) {
        _i _n _f
        return;
    }

    float size = abs(number);
    int exponent = size < 1e9 ? 0 : int(0.30103 * log2(max(size, 1.0)) - 0.0001);
    float root = float(hsPowerOfTen(exponent / 4));
    if (exponent > 0) size = size / (root * root) / (root * root * float(hsPowerOfTen(exponent % 4)));
    int places = clamp(decimals, 0, 7);
    uint scale = hsPowerOfTen(places);
    // The exponent was guessed low, and rounding can also make the digits before it reach 10.
    if (exponent > 0 && size + 0.5 / float(scale) >= 10.0) {
        size = max(size / 10.0, 1.0);
        exponent += 1;
    }
    // Rounding can carry into the whole part, as from 0.999 to 1.00.
    uint fraction = uint(round(fract(size) * float(scale)));
    uint carry = fraction >= scale ? 1u : 0u;
    hsDigits(uint(size) + carry, 1);
    if (places > 0) { _DOT hsDigits(fraction - carry * scale, places); }
    if (exponent > 0) { _e hsDigits(uint(exponent), 1); }
}

// The ASCII code of the character whose cell contains the pixel. Outside the text it is 32, a space.
int hsCharHere() {
    if (hsPenPlace > 9) return hsPenCode;
    return hsPenCode + int(hsPenNumber / hsPowerOfTen(hsPenPlace) % 10u);
}

// The width and height in pixels of what has been written. To centre a text, write it, measure it and start again.
vec2 hsTextSize() {
    return hsPenHeight * vec2(0.5 * float(max(hsPenColumns, hsPenCursor.x)), float(hsPenCursor.y + 1));
}

// The distance to the line from a to b or, if `isCurved`, roughly to the anticlockwise quarter ellipse between them.
float hsStroke(vec2 p, vec2 a, vec2 b, bool isCurved) {
    vec2 span = b - a;
    if (!isCurved) return length(p - a - span * clamp(dot(p - a, span) / max(dot(span, span), 1e-9), 0.0, 1.0));
    vec2 center = span.x * span.y < 0.0 ? vec2(b.x, a.y) : vec2(a.x, b.y);
    vec2 radii = a + b - 2.0 * center;
    vec2 q = (p - center) / radii;
    if (min(q.x, q.y) <= 0.0) return min(length(p - a), length(p - b));
    return abs(length(q) - 1.0) * length(q) / length(q / radii);
}

// The signed distance to a character in a cell from (0, 0) to (0.5, 1), for outlines, glows and solids.
float hsGlyph(vec2 p, int code) {
    uvec4 steps = HS_FONT[code >= 32 && code <= 126 ? code - 32 : 31];
    vec2 onGrid = 12.0 * p - vec2(1.0, 0.5);
    vec2 pen = vec2(0.0);
    float nearest = 12.0;
    for (int i = 0; i < 16 && steps.x != 0u; i++) {
        uint first = steps.x >> 28u;
        vec2 next = vec2(float(first % 5u), float((steps.x >> 24u) & 15u));
        if (first >= 5u) nearest = min(nearest, hsStroke(onGrid, pen, next, first >= 10u));
        pen = next;
        steps = (steps << 8u) | (uvec4(steps.yzw, 0u) >> 24u);
    }
    return (nearest - 0.5) / 12.0;
}

// The fraction of the pixel, 0 to 1, that the text covers.
float hsInk() {
    if (hsPenCode == 32) return 0.0;
    vec2 p = vec2(hsPenPixel.x - 0.5 * float(hsPenCell.x), float(hsPenCell.y + 1) - hsPenPixel.y);
    return clamp(0.5 - hsGlyph(p, hsCharHere()) * hsPenHeight, 0.0, 1.0);
}

// A linear colour with the text over it, white on a dark plate. With nothing written, the colour is unchanged.
vec3 hsLabel(vec3 color) {
    vec2 size = hsTextSize();
    vec2 beyond = abs(hsPenPixel * hsPenHeight - 0.5 * size) - 0.5 * size + vec2(0.0, 0.2 * hsPenHeight);
    float plate = clamp(0.5 + 0.35 * hsPenHeight - length(max(beyond, vec2(0.0))), 0.0, 1.0);
    if (size.x == 0.0) plate = 0.0;
    float ink = hsInk();
    // Squaring keeps the strokes from swelling when the colour is encoded for the screen.
    return mix(mix(color, vec3(0.005), 0.88 * plate), vec3(0.95), ink * ink);
}
