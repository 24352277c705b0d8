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
const HS_FONT = array(
    vec4u(0u, 0u, 0u, 0u), // space
    vec4u(0x2A752272u, 0u, 0u, 0u), // exclaim
    vec4u(0x1A683A88u, 0u, 0u, 0u), // quote
    vec4u(0x1A623A82u, 0x08980494u, 0u, 0u), // hash
    vec4u(0x49CAA8C6u, 0x03C2E4C6u, 0x2B710000u, 0u), // dollar
    vec4u(0x09B8C9BAu, 0xA923D2E3u, 0xD4C30498u, 0u), // percent
    vec4u(0x04558889u, 0xCAB96892u, 0x04C2E500u, 0u), // ampersand
    vec4u(0x2A780000u, 0u, 0u, 0u), // apostrophe
    vec4u(0x3BB765D1u, 0u, 0u, 0u), // lparen
    vec4u(0x11D587BBu, 0u, 0u, 0u), // rparen
    vec4u(0x29730894u, 0x04980000u, 0u, 0u), // star
    vec4u(0x28740696u, 0u, 0u, 0u), // plus
    vec4u(0x23726000u, 0u, 0u, 0u), // comma
    vec4u(0x06960000u, 0u, 0u, 0u), // minus
    vec4u(0x22730000u, 0u, 0u, 0u), // dot
    vec4u(0x4A520000u, 0u, 0u, 0u), // slash
    vec4u(0x0854C2E4u, 0x98CAA837u, 0x65000000u, 0u), // 0
    vec4u(0x087A7202u, 0x92000000u, 0u, 0u), // 1
    vec4u(0x42529798u, 0xCAA80000u, 0u, 0u), // 2
    vec4u(0x1676E8CAu, 0xA903C2E4u, 0xC6000000u, 0u), // 3
    vec4u(0x2A549437u, 0x82000000u, 0u, 0u), // 4
    vec4u(0x03C2E495u, 0xC7575A9Au, 0u, 0u), // 5
    vec4u(0x3AA654C2u, 0xE495C7A5u, 0u, 0u), // 6
    vec4u(0x0A9A6200u, 0u, 0u, 0u), // 7
    vec4u(0x26E8CAA8u, 0xC626A4C2u, 0xE4C60000u, 0u), // 8
    vec4u(0x12E698CAu, 0xA857C5E7u, 0u, 0u), // 9
    vec4u(0x22732778u, 0u, 0u, 0u), // colon
    vec4u(0x23726027u, 0x78000000u, 0u, 0u), // semicolon
    vec4u(0x49569300u, 0u, 0u, 0u), // less
    vec4u(0x07970494u, 0u, 0u, 0u), // equals
    vec4u(0x09965300u, 0u, 0u, 0u), // greater
    vec4u(0x2576E8CAu, 0xA8227200u, 0u, 0u), // question
    vec4u(0x4787C675u, 0xD4E598CAu, 0xA854C292u, 0u), // at
    vec4u(0x027A9214u, 0x84000000u, 0u, 0u), // A
    vec4u(0x0676E8CAu, 0x5A520272u, 0xE4C60000u, 0u), // B
    vec4u(0x48CAA854u, 0xC2E40000u, 0u, 0u), // C
    vec4u(0x0262E597u, 0xBA5A5200u, 0u, 0u), // D
    vec4u(0x4A5A5292u, 0x06860000u, 0u, 0u), // E
    vec4u(0x4A5A5206u, 0x86000000u, 0u, 0u), // F
    vec4u(0x48CAA854u, 0xC2E49676u, 0u, 0u), // G
    vec4u(0x0A524A92u, 0x06960000u, 0u, 0u), // H
    vec4u(0x0A9A2A72u, 0x02920000u, 0u, 0u), // I
    vec4u(0x04C2E49Au, 0x6A000000u, 0u, 0u), // J
    vec4u(0x0A524A66u, 0x56169200u, 0u, 0u), // K
    vec4u(0x0A529200u, 0u, 0u, 0u), // L
    vec4u(0x025A759Au, 0x92000000u, 0u, 0u), // M
    vec4u(0x025A929Au, 0u, 0u, 0u), // N
    vec4u(0x0854C2E4u, 0x98CAA800u, 0u, 0u), // O
    vec4u(0x0575E798u, 0xCA5A5200u, 0u, 0u), // P
    vec4u(0x0854C2E4u, 0x98CAA824u, 0x91000000u, 0u), // Q
    vec4u(0x0676E8CAu, 0x5A522692u, 0u, 0u), // R
    vec4u(0x49CAA8C6u, 0x03C2E4C6u, 0u, 0u), // S
    vec4u(0x0A9A2A72u, 0u, 0u, 0u), // T
    vec4u(0x0A54C2E4u, 0x9A000000u, 0u, 0u), // U
    vec4u(0x0A729A00u, 0u, 0u, 0u), // V
    vec4u(0x0A527792u, 0x9A000000u, 0u, 0u), // W
    vec4u(0x0A924A52u, 0u, 0u, 0u), // X
    vec4u(0x0A769A26u, 0x72000000u, 0u, 0u), // Y
    vec4u(0x0A9A5292u, 0u, 0u, 0u), // Z
    vec4u(0x3B6B6181u, 0u, 0u, 0u), // lbracket
    vec4u(0x0A920000u, 0u, 0u, 0u), // backslash
    vec4u(0x1B8B8161u, 0u, 0u, 0u), // rbracket
    vec4u(0x077A9700u, 0u, 0u, 0u), // caret
    vec4u(0x01910000u, 0u, 0u, 0u), // underscore
    vec4u(0x1A880000u, 0u, 0u, 0u), // backtick
    vec4u(0x4296C868u, 0x4676A4C2u, 0xE4000000u, 0u), // a
    vec4u(0x0A520654u, 0xC2E496C8u, 0xA6000000u, 0u), // b
    vec4u(0x47C8A654u, 0xC2E30000u, 0u, 0u), // c
    vec4u(0x4A920654u, 0xC2E496C8u, 0xA6000000u, 0u), // d
    vec4u(0x059596C8u, 0xA654C2E3u, 0u, 0u), // e
    vec4u(0x4A8AB862u, 0x07970000u, 0u, 0u), // f
    vec4u(0x0654C2E4u, 0x96C8A610u, 0x70E29800u, 0u), // g
    vec4u(0x0A524296u, 0xC8A60000u, 0u, 0u), // h
    vec4u(0x18787202u, 0x922A7A00u, 0u, 0u), // i
    vec4u(0x0060D288u, 0x683A8A00u, 0u, 0u), // j
    vec4u(0x0A524865u, 0x55159200u, 0u, 0u), // k
    vec4u(0x0A7A73D2u, 0x92000000u, 0u, 0u), // l
    vec4u(0x4297D858u, 0x52287200u, 0u, 0u), // m
    vec4u(0x08524296u, 0xC8A60000u, 0u, 0u), // n
    vec4u(0x0654C2E4u, 0x96C8A600u, 0u, 0u), // o
    vec4u(0x08500654u, 0xC2E496C8u, 0xA6000000u, 0u), // p
    vec4u(0x48900654u, 0xC2E496C8u, 0xA6000000u, 0u), // q
    vec4u(0x085247C8u, 0xA6000000u, 0u, 0u), // r
    vec4u(0x4868A756u, 0xB5850282u, 0xE394D500u, 0u), // s
    vec4u(0x1A64D292u, 0x08980000u, 0u, 0u), // t
    vec4u(0x0854C2E4u, 0x48920000u, 0u, 0u), // u
    vec4u(0x08729800u, 0u, 0u, 0u), // v
    vec4u(0x08627682u, 0x98000000u, 0u, 0u), // w
    vec4u(0x08924852u, 0u, 0u, 0u), // x
    vec4u(0x08724872u, 0x60500000u, 0u, 0u), // y
    vec4u(0x08985292u, 0u, 0u, 0u), // z
    vec4u(0x4BC97823u, 0x74A6C823u, 0xE1000000u, 0u), // lbrace
    vec4u(0x2B700000u, 0u, 0u, 0u), // bar
    vec4u(0x2879AB28u, 0xE6C47301u, 0xC3000000u, 0u), // rbrace
    vec4u(0x26B7A626u, 0xD5E60000u, 0u, 0u) // tilde
);

// Nothing is stored but the one character whose cell holds this pixel, so text of any length costs one glyph.
var<private> hsPenPixel = vec2f(0.0); // From the text's top left corner, in line heights, with y down.
var<private> hsPenHeight = 1.0;
var<private> hsPenCell = vec2i(0); // The pixel's column and line.
var<private> hsPenCursor = vec2i(0); // The column and line that are written next.
var<private> hsPenColumns = 0; // The length of the longest finished line.
var<private> hsPenCode = 32;
var<private> hsPenNumber = 0u; // If the cell contains a digit: its number, and its position from the end of that number.
var<private> hsPenPlace = 0;

// Starts a text with its top left corner at the pixel `at`. A line is `height` pixels high, a character half as wide.
fn hsTextAt(fragCoord: vec2f, at: vec2f, height: f32) {
    hsPenPixel = vec2f(fragCoord.x - at.x, at.y - fragCoord.y) / height;
    hsPenHeight = height;
    hsPenCell = vec2i(floor(hsPenPixel * vec2f(2.0, 1.0)));
    hsPenCursor = vec2i(0);
    hsPenColumns = 0;
    hsPenCode = 32;
    hsPenNumber = 0u;
}

// A height in whole pixels for labels that grows with the canvas, so that about 27 lines of 96 characters fit.
fn hsLabelHeight(resolution: vec2f) -> f32 {
    return max(round(min(resolution.x / 48.0, resolution.y / 27.0)), 1.0);
}

// Starts a text at the top left of the pixel's panel, in a grid as for hsPanel. A grid of 1 by 1 is the whole canvas.
fn hsCaption(fragCoord: vec2f, resolution: vec2f, grid: vec2f) {
    let size = resolution / grid;
    let corner = (floor(fragCoord / size) + vec2f(0.0, 1.0)) * size;
    let height = hsLabelHeight(resolution);
    hsTextAt(fragCoord, floor(corner + height * vec2f(0.8, -0.6)), height);
}

// Writes the character with an ASCII code from 32 to 126, or else a question mark.
fn hsChar(code: i32) {
    if all(hsPenCursor == hsPenCell) { hsPenCode = code; }
    hsPenCursor.x += 1;
}

// Goes to the start of the next line down.
fn hsNewLine() {
    hsPenColumns = max(hsPenColumns, hsPenCursor.x);
    hsPenCursor = vec2i(0, hsPenCursor.y + 1);
}

// Ten to a power from 0 to 9, exactly.
fn hsPowerOfTen(power: i32) -> u32 {
    let bits = (vec4u(u32(power)) >> vec4u(0u, 1u, 2u, 3u)) & vec4u(1u);
    let factors = 1u + bits * vec4u(9u, 99u, 9999u, 99999999u);
    return factors.x * factors.y * factors.z * factors.w;
}

// Writes a number's digits, with zeros in front to make at least `least` of them.
fn hsDigits(number: u32, least: i32) {
    // Numbers use no loops, since Mesa's software driver can take minutes to compile many short ones in a row.
    let power = min(i32(0.30103 * log2(f32(number) + 1.0) + 0.5), 9); // The nearest power of ten.
    let count = max(select(power, power + 1, number >= hsPowerOfTen(power)), max(least, 1));
    let place = hsPenCursor.x + count - 1 - hsPenCell.x;
    if hsPenCursor.y == hsPenCell.y && place >= 0 && place < count {
        hsPenCode = 48;
        hsPenNumber = number;
        hsPenPlace = place;
    }
    hsPenCursor.x += count;
}

// Writes a whole number.
fn hsInt(number: i32) {
    if number < 0 { _MINUS }
    hsDigits(select(u32(number), 0u - u32(number), number < 0), 1);
}

// Writes a number rounded to 0 to 7 decimals, as `-1.50`, as `2.00e12` from 1e9 up, or as `inf` or `NaN`.
fn hsFloat(number: f32, decimals: i32) {
    // Test the bits, since a compiler may assume that no comparison meets a NaN.
    let bits = bitcast<u32>(number) & 0x7fffffffu;
    if bits > 0x7f800000u {
        _N _a _N
        return;
    }
    if number < 0.0 { _MINUS }
    if bits == 0x7f800000u {
        _i _n _f
        return;
    }

    var size = abs(number);
    var exponent = select(i32(0.30103 * log2(max(size, 1.0)) - 0.0001), 0, size < 1e9);
    let root = f32(hsPowerOfTen(exponent / 4));
    if exponent > 0 { size = size / (root * root) / (root * root * f32(hsPowerOfTen(exponent % 4))); }
    let places = clamp(decimals, 0, 7);
    let scale = hsPowerOfTen(places);
    // The exponent was guessed low, and rounding can also make the digits before it reach 10.
    if exponent > 0 && size + 0.5 / f32(scale) >= 10.0 {
        size = max(size / 10.0, 1.0);
        exponent += 1;
    }
    // Rounding can carry into the whole part, as from 0.999 to 1.00.
    let fraction = u32(round(fract(size) * f32(scale)));
    let carry = select(0u, 1u, fraction >= scale);
    hsDigits(u32(size) + carry, 1);
    if places > 0 { _DOT hsDigits(fraction - carry * scale, places); }
    if exponent > 0 { _e hsDigits(u32(exponent), 1); }
}

// The ASCII code of the character whose cell contains the pixel. Outside the text it is 32, a space.
fn hsCharHere() -> i32 {
    if hsPenPlace > 9 { return hsPenCode; }
    return hsPenCode + i32(hsPenNumber / hsPowerOfTen(hsPenPlace) % 10u);
}

// The width and height in pixels of what has been written. To centre a text, write it, measure it and start again.
fn hsTextSize() -> vec2f {
    return hsPenHeight * vec2f(0.5 * f32(max(hsPenColumns, hsPenCursor.x)), f32(hsPenCursor.y + 1));
}

// The distance to the line from a to b or, if `isCurved`, roughly to the anticlockwise quarter ellipse between them.
fn hsStroke(p: vec2f, a: vec2f, b: vec2f, isCurved: bool) -> f32 {
    let span = b - a;
    if !isCurved { return length(p - a - span * clamp(dot(p - a, span) / max(dot(span, span), 1e-9), 0.0, 1.0)); }
    let center = select(vec2f(a.x, b.y), vec2f(b.x, a.y), span.x * span.y < 0.0);
    let radii = a + b - 2.0 * center;
    let q = (p - center) / radii;
    if min(q.x, q.y) <= 0.0 { return min(length(p - a), length(p - b)); }
    return abs(length(q) - 1.0) * length(q) / length(q / radii);
}

// The signed distance to a character in a cell from (0, 0) to (0.5, 1), for outlines, glows and solids.
fn hsGlyph(p: vec2f, code: i32) -> f32 {
    var steps = HS_FONT[select(31, code - 32, code >= 32 && code <= 126)];
    let onGrid = 12.0 * p - vec2f(1.0, 0.5);
    var pen = vec2f(0.0);
    var nearest = 12.0;
    for (var i = 0; i < 16 && steps.x != 0u; i++) {
        let first = steps.x >> 28u;
        let next = vec2f(f32(first % 5u), f32((steps.x >> 24u) & 15u));
        if first >= 5u { nearest = min(nearest, hsStroke(onGrid, pen, next, first >= 10u)); }
        pen = next;
        steps = (steps << vec4u(8u)) | (vec4u(steps.yzw, 0u) >> vec4u(24u));
    }
    return (nearest - 0.5) / 12.0;
}

// The fraction of the pixel, 0 to 1, that the text covers.
fn hsInk() -> f32 {
    if hsPenCode == 32 { return 0.0; }
    let p = vec2f(hsPenPixel.x - 0.5 * f32(hsPenCell.x), f32(hsPenCell.y + 1) - hsPenPixel.y);
    return clamp(0.5 - hsGlyph(p, hsCharHere()) * hsPenHeight, 0.0, 1.0);
}

// A linear colour with the text over it, white on a dark plate. With nothing written, the colour is unchanged.
fn hsLabel(color: vec3f) -> vec3f {
    let size = hsTextSize();
    let beyond = abs(hsPenPixel * hsPenHeight - 0.5 * size) - 0.5 * size + vec2f(0.0, 0.2 * hsPenHeight);
    var plate = clamp(0.5 + 0.35 * hsPenHeight - length(max(beyond, vec2f(0.0))), 0.0, 1.0);
    if size.x == 0.0 { plate = 0.0; }
    let ink = hsInk();
    // Squaring keeps the strokes from swelling when the colour is encoded for the screen.
    return mix(mix(color, vec3f(0.005), 0.88 * plate), vec3f(0.95), ink * ink);
}
