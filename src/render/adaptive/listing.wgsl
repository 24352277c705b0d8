// Appends units to the work list. Each invocation examines a block of 4x4 candidates. The units of a workgroup's blocks
// are listed next to each other, so that the pixels which are shaded together are also close together in the picture.
//
// The including shader defines `settings.size`, and two functions: `candidate_unit` maps a position in the grid of
// candidates to a position in units, and `needs_shading` decides whether a unit is listed.

// The width and height of a unit, in pixels.
override unit_side: u32;

// A work list that is being written. The layout must match `WorkListHeader` in plan/adaptive.rs.
struct GrowingList {
    pixel_count: atomic<u32>,
    dispatch_chunks: atomic<u32>,
    // The constant arguments of the indirect dispatch and draw lie around the two counts of chunks.
    constants_between: array<u32, 3>,
    draw_chunks: atomic<u32>,
    constants_after: array<u32, 2>,
    units: array<u32>,
}

@group(0) @binding(2) var<storage, read_write> new_list: GrowingList;

var<workgroup> workgroup_unit_count: atomic<u32>;
var<workgroup> workgroup_first_index: u32;

// The listed pixels are shaded in chunks of this many. It must match `CHUNK_PIXELS` in plan/adaptive.rs.
const CHUNK_PIXELS = 256u;

// Empties the work list. A kernel does this, because a copy would end the compute pass.
@compute @workgroup_size(1)
fn clear_list() {
    atomicStore(&new_list.pixel_count, 0u);
    atomicStore(&new_list.dispatch_chunks, 0u);
    atomicStore(&new_list.draw_chunks, 0u);
}

// Returns the block that one of the 64 invocations of a workgroup examines. The 8x8 blocks are in Morton order.
fn block_of_invocation(workgroup: vec2u, lane: u32) -> vec2u {
    let bits = vec2u(lane, lane >> 1u);
    return workgroup * 8u + (bits & vec2u(1u)) + ((bits >> vec2u(1u)) & vec2u(2u)) + ((bits >> vec2u(2u)) & vec2u(4u));
}

// Returns the position of one of the members of a square of 4x4.
fn position_in_block(member: u32) -> vec2u {
    return vec2u(member % 4u, member / 4u);
}

// Returns the position in units of one of the 16 candidates of a block.
fn unit_in_block(block: vec2u, candidate: u32) -> vec2u {
    return candidate_unit(block * 4u + position_in_block(candidate));
}

// Returns the position of one of the pixels of `unit`.
fn pixel_of_unit(unit: vec2u, pixel: u32) -> vec2u {
    return unit * unit_side + vec2u(pixel % 2u, pixel / 2u);
}

fn is_unit_on_canvas(unit: vec2u) -> bool {
    return all(unit * unit_side < settings.size);
}

// Returns a mask with a bit for each candidate of `block` that needs shading.
fn wanted_candidates(block: vec2u) -> u32 {
    var wanted = 0u;
    for (var candidate = 0u; candidate < 16u; candidate++) {
        let unit = unit_in_block(block, candidate);
        wanted |= u32(is_unit_on_canvas(unit) && needs_shading(unit)) << candidate;
    }
    return wanted;
}

// Makes room in the work list for `unit_count` units, and returns the index of the first. All invocations of the
// workgroup must call this together.
fn reserve_units(lane: u32, unit_count: u32) -> u32 {
    let offset = atomicAdd(&workgroup_unit_count, unit_count);
    workgroupBarrier();
    let unit_pixels = unit_side * unit_side;
    let pixel_count = atomicLoad(&workgroup_unit_count) * unit_pixels;
    if lane == 0u && pixel_count > 0u {
        let start = atomicAdd(&new_list.pixel_count, pixel_count);
        let chunk_count = (start + pixel_count + CHUNK_PIXELS - 1u) / CHUNK_PIXELS;
        atomicMax(&new_list.dispatch_chunks, chunk_count);
        atomicMax(&new_list.draw_chunks, chunk_count);
        workgroup_first_index = start / unit_pixels;
    }
    workgroupBarrier();
    return workgroup_first_index + offset;
}

fn write_unit(index: u32, unit: vec2u) {
    new_list.units[index] = unit.x | (unit.y << 16u);
}

// Writes the `wanted` candidates of `block` into the room that starts at `first_index`.
fn write_candidates(block: vec2u, wanted: u32, first_index: u32) {
    var remaining = wanted;
    for (var index = first_index; remaining != 0u; index++) {
        write_unit(index, unit_in_block(block, firstTrailingBit(remaining)));
        remaining &= remaining - 1u;
    }
}
