// Finds the regions that are full of detail which level 0 cannot see, such as scanlines, dithering or noise.
//
// A pattern that repeats every two or four pixels looks smooth on the grid of level 0. That level therefore also shades
// a few spot checks between its grid points. If several of a region's checks differ from what the grid predicts, level
// 1 shades the whole region. If most regions are like that, it shades the whole picture.

struct Regions {
    detailed_count: atomic<u32>,
    // For each region, 1 if it is full of detail and otherwise 0.
    is_detailed: array<u32>,
}

@group(0) @binding(3) var<storage, read_write> regions: Regions;

// The width and height of a region in units, which must match levels.rs, and in cells of the grid of level 0.
const REGION_SIDE = 32u;
const REGION_CELLS = 8u;
// The share of a region's checks that has to fail.
const MIN_FAILED_SHARE = 3.0 / 8.0;
// With this share of detailed regions, the others could not save as much time as the later levels take.
const MAX_DETAILED_SHARE = 0.75;
// A check's error is measured and not estimated, so it counts for more.
const MEASURED_ERROR_WEIGHT = 2.0;
// The share of the squared differences across a cell that excuses an error there. The levels find such edges anyway.
const EDGE_ALLOWANCE = 0.1;

// Returns the number of columns and rows of regions.
fn region_grid() -> vec2u {
    let region_pixels = REGION_SIDE * unit_side;
    return (settings.size + region_pixels - 1u) / region_pixels;
}

fn region_index(region: vec2u) -> u32 {
    return region.y * region_grid().x + region.x;
}

// Returns whether level 1 shades all of `region`.
fn is_shaded_completely(region: vec2u) -> bool {
    let detailed_share = f32(atomicLoad(&regions.detailed_count)) / f32(region_grid().x * region_grid().y);
    return regions.is_detailed[region_index(region)] != 0u || detailed_share > MAX_DETAILED_SHARE;
}

// Returns the unit of the spot check in one column of cells and one row of regions. A region has one check in each of
// its rows and columns of cells. Most checks are at odd coordinates, where stripes in either direction show.
fn spot_check_unit(cell_column: u32, region_row: u32) -> vec2u {
    let check = cell_column % REGION_CELLS;
    let cell = vec2u(cell_column, region_row * REGION_CELLS + check * 3u % REGION_CELLS);
    // Each hexadecimal digit is the x or the y of one check within its cell.
    let offset = (vec2u(0x13131231u, 0x13213131u) >> vec2u(check * 4u)) & vec2u(3u);
    return cell * 4u + offset;
}

// Returns the unit of a candidate of level 0. After the rows of grid points of each region comes one of spot checks.
fn first_level_unit(candidate: vec2u) -> vec2u {
    let region_row = candidate.y / (REGION_CELLS + 1u);
    let row = candidate.y % (REGION_CELLS + 1u);
    if row == REGION_CELLS {
        return spot_check_unit(candidate.x, region_row);
    }
    return vec2u(candidate.x, region_row * REGION_CELLS + row) * 4u;
}

// Compares the spot checks of one region with a bilinear interpolation of the grid around them.
@compute @workgroup_size(8, 8)
fn classify_regions(@builtin(global_invocation_id) region: vec3u) {
    if any(region.xy >= region_grid()) {
        return;
    }
    let cell_side = i32(4u * unit_side);
    var check_count = 0.0;
    var failed_count = 0.0;
    for (var check = 0u; check < REGION_CELLS; check++) {
        let unit = spot_check_unit(region.x * REGION_CELLS + check, region.y);
        let corner = vec2i(unit / 4u) * cell_side;
        if !is_on_canvas(corner + cell_side) {
            continue;
        }
        let bottom_left = load_pixel(corner);
        let bottom_right = load_pixel(corner + vec2i(cell_side, 0));
        let top_left = load_pixel(corner + vec2i(0, cell_side));
        let top_right = load_pixel(corner + cell_side);
        let position = vec2f(unit % 4u) / 4.0;
        let bottom = mix(bottom_left, bottom_right, position.x);
        let top = mix(top_left, top_right, position.x);
        let predicted = mix(bottom, top, position.y);

        let squared_error = squared_size(load_pixel(vec2i(unit * unit_side)) - predicted);
        let squared_slopes = squared_size(top_right - bottom_left) + squared_size(top_left - bottom_right);
        let excess = max(squared_error - EDGE_ALLOWANCE * squared_slopes, 0.0);
        check_count += 1.0;
        failed_count += f32(exceeds_limit(MEASURED_ERROR_WEIGHT * excess, predicted));
    }
    let is_detailed = failed_count >= MIN_FAILED_SHARE * check_count;
    regions.is_detailed[region_index(region.xy)] = u32(is_detailed);
    // A sliver at the border has no checks. It is shaded to be safe, but does not count as evidence of detail.
    if is_detailed && check_count > 0.0 {
        atomicAdd(&regions.detailed_count, 1u);
    }
}
