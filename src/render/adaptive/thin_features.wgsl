// Finds the regions that contain hairlines, small text or stars on a plain background.
//
// Such a feature hits only a few points of the grid of level 0, and the later levels would lose the parts of it that
// lie between those points. One hit shows that the feature is there, so level 1 then shades its whole region.

// The least distance in colour between a thin feature and its background.
const MIN_THIN_CONTRAST = 0.3;
// How much the background may vary, as a share of that distance. A texture varies more, and needs no such care.
const MAX_BACKGROUND_VARIATION = 0.1;

// Returns the pixel at `at`, or the nearest one of the grid of level 0 that is on the canvas.
fn load_grid_pixel(at: vec2i) -> vec4f {
    let cell_side = i32(4u * unit_side);
    let last = (vec2i(settings.size) - 1) / cell_side * cell_side;
    return load_pixel(clamp(at, vec2i(), last));
}

// Returns whether the grid point `at`, which has `color`, stands out from a plain background along `step`.
fn stands_out(at: vec2i, color: vec4f, step: vec2i) -> bool {
    let before = load_grid_pixel(at - step);
    let after = load_grid_pixel(at + step);
    let squared_contrast = squared_size(color - (before + after) / 2.0);
    if squared_contrast <= MIN_THIN_CONTRAST * MIN_THIN_CONTRAST {
        return false;
    }
    let squared_variation = squared_size(after - before)
        + squared_size(load_grid_pixel(at - 2 * step) - before)
        + squared_size(load_grid_pixel(at + 2 * step) - after);
    return squared_variation < MAX_BACKGROUND_VARIATION * MAX_BACKGROUND_VARIATION * squared_contrast;
}

// Examines one point of the grid of level 0. A workgroup covers one region. This runs after `classify_regions`.
@compute @workgroup_size(8, 8)
fn find_thin_features(@builtin(global_invocation_id) cell: vec3u) {
    let cell_side = i32(4u * unit_side);
    let at = vec2i(cell.xy) * cell_side;
    if !is_on_canvas(at) {
        return;
    }
    let color = load_pixel(at);
    if stands_out(at, color, vec2i(cell_side, 0)) || stands_out(at, color, vec2i(0, cell_side)) {
        regions.is_detailed[region_index(cell.xy / REGION_CELLS)] = 1u;
    }
}
