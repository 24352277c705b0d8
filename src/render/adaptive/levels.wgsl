// Selects the pixels of one level that have to be shaded, and interpolates the others.
//
// The picture repeats this pattern of levels, in units of one pixel or, for a shader with derivatives, of 2x2 pixels:
//
//     0 4 2 4
//     4 3 4 3
//     2 4 1 4
//     4 3 4 3
//
// A level's units are its candidates, and listing.wgsl examines them in blocks of 4x4.
//
// A unit of an odd level has known neighbours on its two diagonals, and a unit of an even level has them along its row
// and its column. Each of the two lines gives a prediction from four known pixels, and a measure of how rough the
// picture is along it. The smoother line gets more weight, so a straight edge is interpolated along its direction.

// The layout must match `LevelSettings` in levels.rs.
struct Settings {
    size: vec2u,
    level: u32,
    // The largest estimated error of an interpolated pixel, as a distance between colours.
    max_error: f32,
    channel_weights: vec4f,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read_write> pixels: array<StoredPixel>;

// The weights of the terms of the error estimate. They were tuned for the best PSNR at a given share of shaded pixels.
const ROUGHER_LINE_WEIGHT = 0.05;
const DISAGREEMENT_WEIGHT = 2.0;
const CURVATURE_WEIGHT = 0.3;
// The weight of the spread of the four nearest neighbours, in the test of whether their mean is good enough.
const FLATNESS_WEIGHT = 12.0;
// Squared differences below this are rounding noise, which must not make one line count more than the other.
const NOISE_FLOOR = 4.0 / (255.0 * 255.0);

// The width and height in units of the area that one block of candidates covers at level 1.
const LEVEL_1_BLOCK_SIDE = 16u;

// The prediction of a pixel from the known pixels on one line through it. All fields but `prediction` are squared.
struct Line {
    prediction: vec4f,
    // The difference between the two nearest known pixels.
    slope: f32,
    // The smaller of the second differences on the two sides.
    curvature: f32,
    // The third difference, which is what a parabola through the known pixels does not explain.
    roughness: f32,
}

struct Estimate {
    color: vec4f,
    squared_error: f32,
}

// Returns the distance in units from a unit of this level to its nearest known neighbours, along each axis.
fn neighbour_distance() -> u32 {
    return select(1u, 2u, settings.level <= 2u);
}

fn is_diagonal_level() -> bool {
    return settings.level % 2u == 1u;
}

fn candidate_unit(candidate: vec2u) -> vec2u {
    let distance = neighbour_distance();
    if settings.level == 0u {
        return first_level_unit(candidate);
    }
    if is_diagonal_level() {
        return (candidate * 2u + 1u) * distance;
    }
    return vec2u(candidate.x * 2u + 1u - candidate.y % 2u, candidate.y) * distance;
}

fn is_on_canvas(at: vec2i) -> bool {
    return all(vec2u(at) < settings.size);
}

fn squared_size(difference: vec4f) -> f32 {
    return dot(difference * difference, settings.channel_weights);
}

// Returns whether a squared error in a pixel of this colour is too large. Above white, the limit grows with the colour.
fn exceeds_limit(squared_error: f32, color: vec4f) -> bool {
    let limit = settings.max_error * max(max(color.r, color.g), max(color.b, 1.0));
    // Drivers assume that floats are never NaN. Compared as bits, NaN and infinity exceed every finite limit.
    return bitcast<u32>(squared_error) > min(bitcast<u32>(limit * limit), 0x7f7fffffu);
}

// Predicts the pixel `at` with a cubic through the known pixels that are one and three times `step` away from it.
// `before` and `after` are the nearer two, and stand in for a farther one that is beyond the border.
fn predict_along(at: vec2i, step: vec2i, before: vec4f, after: vec4f) -> Line {
    let far_before = load_pixel(at - step * select(1, 3, is_on_canvas(at - 3 * step)));
    let far_after = load_pixel(at + step * select(1, 3, is_on_canvas(at + 3 * step)));
    let bend_before = far_before - 2.0 * before + after;
    let bend_after = before - 2.0 * after + far_after;

    var line: Line;
    line.prediction = (before + after) / 2.0 - (bend_before + bend_after) / 16.0;
    line.slope = squared_size(after - before);
    line.curvature = min(squared_size(bend_before), squared_size(bend_after));
    line.roughness = squared_size(bend_before - bend_after) / 4.0;
    return line;
}

fn estimate_pixel(at: vec2i) -> Estimate {
    let distance = i32(neighbour_distance() * unit_side);
    let step = vec2i(distance, select(0, distance, is_diagonal_level()));
    let cross_step = vec2i(-step.y, step.x);
    let a = load_pixel(at - step);
    let b = load_pixel(at + step);
    let c = load_pixel(at - cross_step);
    let d = load_pixel(at + cross_step);

    // Most pixels of the last two levels lie between neighbours that hardly differ, and need no further work.
    let mean = (a + b + c + d) / 4.0;
    let spread = squared_size(a - mean) + squared_size(b - mean) + squared_size(c - mean) + squared_size(d - mean);
    if settings.level > 2u && !exceeds_limit(FLATNESS_WEIGHT * spread, mean) {
        return Estimate(mean, 0.0);
    }

    let first = predict_along(at, step, a, b);
    let second = predict_along(at, cross_step, c, d);

    let first_penalty = first.roughness + first.slope + NOISE_FLOOR;
    let second_penalty = second.roughness + second.slope + NOISE_FLOOR;
    let color = mix(first.prediction, second.prediction, first_penalty / (first_penalty + second_penalty));

    let squared_error = min(first.roughness, second.roughness)
        + ROUGHER_LINE_WEIGHT * max(first.roughness, second.roughness)
        + DISAGREEMENT_WEIGHT * squared_size(first.prediction - second.prediction)
        + CURVATURE_WEIGHT * min(first.curvature, second.curvature);
    return Estimate(color, squared_error);
}

// Returns true if the pixels of `unit` have to be shaded, and otherwise interpolates them. Pixels that are to be shaded
// are left as they are, because the shader may discard them.
fn needs_shading(unit: vec2u) -> bool {
    let corner = vec2i(unit * unit_side);
    let distance = i32(neighbour_distance() * unit_side);
    let has_neighbours = is_on_canvas(corner - distance) && is_on_canvas(corner + i32(unit_side) - 1 + distance);
    if settings.level == 0u || !has_neighbours {
        return true;
    }
    let pixel_count = unit_side * unit_side;
    var colors: array<vec4f, 4>;
    var squared_error = 0.0;
    for (var pixel = 0u; pixel < pixel_count; pixel++) {
        let estimate = estimate_pixel(vec2i(pixel_of_unit(unit, pixel)));
        colors[pixel] = estimate.color;
        squared_error += estimate.squared_error;
    }
    if exceeds_limit(squared_error / f32(pixel_count), colors[0]) {
        return true;
    }
    for (var pixel = 0u; pixel < pixel_count; pixel++) {
        pixels[pixel_index(pixel_of_unit(unit, pixel), settings.size.x)] = encode_pixel(colors[pixel]);
    }
    return false;
}

// Returns the width and height in units of the part of a block of level 1 that is on the canvas.
fn level_1_block_size(block: vec2u) -> vec2u {
    let canvas_units = (settings.size + unit_side - 1u) / unit_side;
    let corner = block * LEVEL_1_BLOCK_SIDE;
    return min(corner + LEVEL_1_BLOCK_SIDE, canvas_units) - min(corner, canvas_units);
}

// Writes all units of a block of level 1 into the work list, except those on the grid of level 0. Listing them together
// and in order keeps the shader's branches as coherent as they are when every pixel is shaded.
fn write_rest_of_block(block: vec2u, first_index: u32) {
    let size = level_1_block_size(block);
    var index = first_index;
    for (var cell = 0u; cell < 16u; cell++) {
        for (var member = 1u; member < 16u; member++) {
            let offset = position_in_block(cell) * 4u + position_in_block(member);
            if all(offset < size) {
                write_unit(index, block * LEVEL_1_BLOCK_SIDE + offset);
                index++;
            }
        }
    }
}

@compute @workgroup_size(64)
fn select_units(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) lane: u32) {
    let block = block_of_invocation(workgroup.xy, lane);
    if settings.level == 0u && all(block == vec2u()) {
        atomicStore(&regions.detailed_count, 0u);
    }
    let tests_candidates = settings.level == 0u || !is_shaded_completely(unit_in_block(block, 0u) / REGION_SIDE);
    let lists_whole_block = !tests_candidates && settings.level == 1u;

    var wanted = 0u;
    var unit_count = 0u;
    if tests_candidates {
        wanted = wanted_candidates(block);
        unit_count = countOneBits(wanted);
    } else if lists_whole_block {
        let size = level_1_block_size(block);
        let cells = (size + 3u) / 4u;
        unit_count = size.x * size.y - cells.x * cells.y;
    }
    let first_index = reserve_units(lane, unit_count);
    write_candidates(block, wanted, first_index);
    if lists_whole_block {
        write_rest_of_block(block, first_index);
    }
}
