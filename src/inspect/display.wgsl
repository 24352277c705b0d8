// Turns the values on iChannel0 into the colours of a debug view. Each `show_` function is one view.
// hs_display.x is the exposure gain, and hs_display.y is the colour channel to show alone, or -1.

// The value of a probed line in a pixel where it did not run.
const NOT_REACHED = -3.0e38;
const NAN_COLOR = vec3f(1.0, 0.0, 1.0);
const INFINITE_COLOR = vec3f(0.0, 1.0, 1.0);
const NEGATIVE_COLOR = vec3f(0.0, 0.25, 1.0);
const ABOVE_ONE_COLOR = vec3f(1.0, 0.5, 0.0);

fn load_value(pixel: vec2f) -> vec4f {
    return textureLoad(iChannel0, vec2i(pixel), 0);
}

// Returns the selected colour channel of `value` as grey, or all of `value` if no channel is selected.
fn isolate_channel(value: vec4f) -> vec4f {
    return select(value, vec4f(vec3f(value[u32(max(hs_display.y, 0.0))]), 1.0), hs_display.y >= 0.0);
}

// Shows the value with the exposure applied. It is zero where a probed line did not run.
fn show_plain(pixel: vec2f) -> vec4f {
    let value = load_value(pixel);
    return select(isolate_channel(value) * vec4f(vec3f(hs_display.x), 1.0), vec4f(), value.x == NOT_REACHED);
}

// Shows a probed value, with NaN and infinity marked, and with stripes where the line did not run.
fn show_probe(pixel: vec2f) -> vec4f {
    let stripes = mix(vec3f(0.09, 0.07, 0.14), vec3f(0.16, 0.12, 0.24), step(0.5, fract((pixel.x + pixel.y) / 16.0)));
    let color = mark_non_finite(show_plain(pixel).rgb, isolate_channel(load_value(pixel)));
    return vec4f(select(color, stripes, load_value(pixel).x == NOT_REACHED), 1.0);
}

// Returns the marker colour if `value` has a NaN or an infinity, and otherwise `color`. The bits are tested, because
// drivers optimise `x != x` away.
fn mark_non_finite(color: vec3f, value: vec4f) -> vec3f {
    let bits = bitcast<vec4u>(value) & vec4u(0x7fffffffu);
    let is_infinite = any(bits == vec4u(0x7f800000u));
    let is_nan = any(bits > vec4u(0x7f800000u));
    return select(select(color, INFINITE_COLOR, is_infinite), NAN_COLOR, is_nan);
}

// Shows the image in grey, with colours for NaN, infinity and values outside 0 to 1, and a legend. `occurred.x` is
// positive if a NaN occurred while the pixel was computed, and `occurred.y` if an infinity did.
fn show_nans(pixel: vec2f, occurred: vec4f) -> vec4f {
    let value = isolate_channel(load_value(pixel));
    var color = vec3f(0.7 * dot(value.rgb, vec3f(0.3, 0.55, 0.15)));
    color = select(color, ABOVE_ONE_COLOR, any(value.rgb > vec3f(1.0)));
    color = select(color, NEGATIVE_COLOR, any(value.rgb < vec3f(0.0)));
    color = select(select(color, INFINITE_COLOR, occurred.y > 0.0), NAN_COLOR, occurred.x > 0.0);
    color = mark_non_finite(color, vec4f(value.rgb, select(0.0, value.a, HAS_ALPHA)));

    let at = legend_position(pixel);
    if is_in_legend(at) {
        var colors = array(NAN_COLOR, INFINITE_COLOR, NEGATIVE_COLOR, ABOVE_ONE_COLOR);
        var labels = array(vec3i(N, A, N), vec3i(I, N, F), vec3i(LESS, 0, SPACE), vec3i(GREATER, 1, SPACE));
        let entry = clamp(at.x / (LEGEND_WIDTH / 4), 0, 3);
        let inside = at - vec2i(entry * (LEGEND_WIDTH / 4), 0);
        let label = inside - vec2i(1, 0);
        let glyph = labels[entry][clamp(label.x / 4, 0, 2)];
        let is_text = label.x >= 0 && label.x < 12 && glyph_covers(glyph, vec2i(label.x % 4, label.y));
        let is_swatch = is_on_bar(at) && inside.x < LEGEND_WIDTH / 4 - 2;
        color = select(select(LEGEND_BACKGROUND, LEGEND_TEXT, is_text), colors[entry], is_swatch);
    }
    return vec4f(color, 1.0);
}

// Maps 0 to 1 to a colour from near black through purple, red and orange to pale yellow, with rising lightness.
fn heat_color(fraction: f32) -> vec3f {
    var stops = array(
        vec3f(0.0, 0.0, 0.05), vec3f(0.3, 0.05, 0.45), vec3f(0.72, 0.2, 0.35),
        vec3f(0.98, 0.55, 0.05), vec3f(1.0, 1.0, 0.7),
    );
    let along = 4.0 * saturate(fraction);
    let stop = min(i32(along), 3);
    return mix(stops[stop], stops[stop + 1], along - f32(stop));
}

// Shows a heat map with a legend of five labels. The first pixel of iChannel1 holds the top of the scale.
fn show_cost(pixel: vec2f) -> vec4f {
    let top = 4.0 * ceil(textureLoad(iChannel1, vec2i(0), 0).x / hs_display.x / 4.0);
    var color = heat_color(load_value(pixel).x / top);
    let at = legend_position(pixel);
    if is_in_legend(at) {
        let quarter = (at.x + LEGEND_WIDTH / 8) / (LEGEND_WIDTH / 4);
        let is_text = number_covers(u32(top / 4.0) * u32(quarter), at - vec2i(quarter * (LEGEND_WIDTH / 4), 0));
        let bar_color = heat_color(f32(at.x) / f32(LEGEND_WIDTH));
        color = select(select(LEGEND_BACKGROUND, LEGEND_TEXT, is_text), bar_color, is_on_bar(at));
    }
    return vec4f(color, 1.0);
}
