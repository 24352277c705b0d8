//! The entry points of a pass that is shaded adaptively. They shade the pixels in the work list, and store their
//! colours in the pixel buffer.

use super::{Glue, stored_color};
use crate::plan::adaptive::{CHUNK_PIXELS, CHUNK_WORKGROUPS, ShadingUnit, WORK_LIST_WGSL, pixel_buffer_wgsl};

impl Glue<'_> {
    /// Returns the WGSL entry point that shades one listed pixel in each invocation, with the declarations that it
    /// needs.
    pub(super) fn adaptive_entry_point(&self, unit: ShadingUnit) -> String {
        let format = self.target_format;
        let declarations = unit.listed_pixel_wgsl() + WORK_LIST_WGSL + &pixel_buffer_wgsl(format);
        let shade_pixel = self.shade_pixel();
        let color = stored_color(format);
        let shade_and_store = format!(
            "let pixel = vec2f(at) + 0.5;
            {shade_pixel}
            if !discarded && all(at < frame.size) {{ pixels[pixel_index(at, frame.size.x)] = encode_pixel({color}); }}"
        );
        if self.is_compute {
            let lane_count = CHUNK_PIXELS / CHUNK_WORKGROUPS;
            let prologue = self.compute_prologue();
            return format!(
                "{declarations}@compute @workgroup_size({lane_count})
                fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {{
                    let at = listed_pixel(tile_index(group.x) * {CHUNK_PIXELS}u + group.y * {lane_count}u + lane);
                    {prologue}
                    {shade_and_store}
                }}"
            );
        }
        // Each chunk is drawn as a strip of 64x4 fragments on a scratch texture. This order puts a listed quad on one
        // quad of the rasteriser, so the GPU computes derivatives just as it does when it draws the whole target.
        format!(
            "{declarations}@fragment
            fn main(@builtin(position) position: vec4f, @location(0) @interpolate(flat) chunk: u32) -> @location(0) vec4f {{
                let x = u32(position.x);
                let y = u32(position.y) % 4u;
                let index = x / 4u * 16u + y / 2u * 8u + (x & 2u) * 2u + y % 2u * 2u + x % 2u;
                let at = listed_pixel(chunk * {CHUNK_PIXELS}u + index);
                {shade_and_store}
                return vec4f();
            }}"
        )
    }
}
