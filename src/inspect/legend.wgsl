// A legend at the bottom left: a coloured bar with labels under it, on a coarse grid of dots.

const LEGEND_WIDTH = 128;
const LEGEND_BACKGROUND = vec3f(0.07);
const LEGEND_TEXT = vec3f(0.92);
// The indices of the glyphs that follow the ten digits.
const N = 10;
const A = 11;
const I = 12;
const F = 13;
const LESS = 14;
const GREATER = 15;
const SPACE = 16;

// Converts a pixel position to a dot on the legend's grid, whose origin is the left end of the labels' baseline.
fn legend_position(pixel: vec2f) -> vec2i {
    let dot_size = max(floor(min(iResolution.x / 480.0, iResolution.y / 270.0) + 0.67), 1.0);
    return vec2i(floor(pixel / dot_size)) - vec2i(10, 7);
}

// Returns whether a dot is inside the legend. A canvas as small as a thumbnail has no legend.
fn is_in_legend(at: vec2i) -> bool {
    let has_room = all(iResolution.xy >= vec2f(160.0, 90.0));
    return has_room && all(at >= vec2i(-6, -3)) && all(at < vec2i(LEGEND_WIDTH + 14, 15));
}

// Returns whether a dot is on the legend's coloured bar.
fn is_on_bar(at: vec2i) -> bool {
    return all(at >= vec2i(0, 7)) && all(at < vec2i(LEGEND_WIDTH, 12));
}

// Returns whether a dot is set in a glyph. A glyph has five rows of three dots, with its top left dot in the highest
// bit.
fn glyph_covers(glyph: i32, at: vec2i) -> bool {
    var glyphs = array(
        0x7b6f, 0x2c97, 0x73e7, 0x73cf, 0x5bc9, 0x79cf, 0x79ef, 0x7252, 0x7bef, 0x7bcf,
        0x6b6d, 0x2bed, 0x7497, 0x79a4, 0x1511, 0x4454, 0x0,
    );
    return all(at >= vec2i(0)) && all(at < vec2i(3, 5)) && ((glyphs[glyph] >> u32(at.y * 3 + 2 - at.x)) & 1) == 1;
}

// Returns whether a dot is set in the decimal digits of `number`, which are centred on x = 0.
fn number_covers(number: u32, at: vec2i) -> bool {
    var digits = 1;
    for (var power = 1; power < 10; power++) {
        digits += i32(f32(number) + 0.5 >= pow(10.0, f32(power)));
    }
    let x = at.x + 2 * digits;
    let place = digits - 1 - x / 4;
    let digit = number / u32(round(pow(10.0, f32(max(place, 0))))) % 10u;
    return x >= 0 && place >= 0 && glyph_covers(i32(digit), vec2i(x % 4, at.y));
}
