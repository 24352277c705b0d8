// Shows the numbers on iChannel0. hs_display holds the gain, and the channel to show alone or -1.

const NEVER = -3.0e38;
const NAN_COLOR = vec3f(1.0, 0.0, 1.0);
const INFINITE_COLOR = vec3f(0.0, 1.0, 1.0);
const NEGATIVE_COLOR = vec3f(0.0, 0.25, 1.0);
const ABOVE_ONE_COLOR = vec3f(1.0, 0.5, 0.0);

fn stored(pixel: vec2f) -> vec4f {
    return textureLoad(iChannel0, vec2i(pixel), 0);
}

fn chosen(value: vec4f) -> vec4f {
    return select(value, vec4f(vec3f(value[u32(max(hs_display.y, 0.0))]), 1.0), hs_display.y >= 0.0);
}

fn show_plain(pixel: vec2f) -> vec4f {
    let value = stored(pixel);
    return select(chosen(value) * vec4f(vec3f(hs_display.x), 1.0), vec4f(), value.x == NEVER);
}

// Stripes stand where the line did not run.
fn show_probe(pixel: vec2f) -> vec4f {
    let stripes = mix(vec3f(0.09, 0.07, 0.14), vec3f(0.16, 0.12, 0.24), step(0.5, fract((pixel.x + pixel.y) / 16.0)));
    let color = with_faults(show_plain(pixel).rgb, chosen(stored(pixel)));
    return vec4f(select(color, stripes, stored(pixel).x == NEVER), 1.0);
}

// Drivers fold `x != x` away, so the bits decide.
fn with_faults(color: vec3f, value: vec4f) -> vec3f {
    let bits = bitcast<vec4u>(value) & vec4u(0x7fffffffu);
    return select(select(color, INFINITE_COLOR, any(bits == vec4u(0x7f800000u))), NAN_COLOR, any(bits > vec4u(0x7f800000u)));
}

// `arisen` tells whether a NaN arose on the way to the pixel's value, and whether an infinity did.
fn show_faults(pixel: vec2f, arisen: vec4f) -> vec4f {
    let value = chosen(stored(pixel));
    var color = vec3f(0.7 * dot(value.rgb, vec3f(0.3, 0.55, 0.15)));
    color = select(color, ABOVE_ONE_COLOR, any(value.rgb > vec3f(1.0)));
    color = select(color, NEGATIVE_COLOR, any(value.rgb < vec3f(0.0)));
    color = select(select(color, INFINITE_COLOR, arisen.y > 0.0), NAN_COLOR, arisen.x > 0.0);
    color = with_faults(color, vec4f(value.rgb, select(0.0, value.a, HAS_ALPHA)));

    let at = in_legend(pixel);
    if is_in_legend(at) {
        var colors = array(NAN_COLOR, INFINITE_COLOR, NEGATIVE_COLOR, ABOVE_ONE_COLOR);
        var labels = array(vec3i(N, A, N), vec3i(I, N, F), vec3i(LESS, 0, SPACE), vec3i(GREATER, 1, SPACE));
        let entry = clamp(at.x / (LEGEND_WIDTH / 4), 0, 3);
        let inside = at - vec2i(entry * (LEGEND_WIDTH / 4), 0);
        let label = inside - vec2i(1, 0);
        let is_ink = label.x >= 0 && label.x < 12 && glyph_covers(labels[entry][clamp(label.x / 4, 0, 2)], vec2i(label.x % 4, label.y));
        color = select(select(PAPER, INK, is_ink), colors[entry], is_on_bar(at) && inside.x < LEGEND_WIDTH / 4 - 2);
    }
    return vec4f(color, 1.0);
}

// From near black through purple, red and orange to pale yellow. It grows lighter all the way.
fn heat(share: f32) -> vec3f {
    var stops = array(
        vec3f(0.0, 0.0, 0.05), vec3f(0.3, 0.05, 0.45), vec3f(0.72, 0.2, 0.35), vec3f(0.98, 0.55, 0.05), vec3f(1.0, 1.0, 0.7),
    );
    let along = 4.0 * saturate(share);
    let stop = min(i32(along), 3);
    return mix(stops[stop], stops[stop + 1], along - f32(stop));
}

fn show_cost(pixel: vec2f) -> vec4f {
    let top = 4.0 * ceil(textureLoad(iChannel1, vec2i(0), 0).x / hs_display.x / 4.0);
    var color = heat(stored(pixel).x / top);
    let at = in_legend(pixel);
    if is_in_legend(at) {
        let quarter = (at.x + LEGEND_WIDTH / 8) / (LEGEND_WIDTH / 4);
        let is_ink = number_covers(u32(top / 4.0) * u32(quarter), at - vec2i(quarter * (LEGEND_WIDTH / 4), 0));
        color = select(select(PAPER, INK, is_ink), heat(f32(at.x) / f32(LEGEND_WIDTH)), is_on_bar(at));
    }
    return vec4f(color, 1.0);
}
