//! The WGSL dialect of wgpu-shadertoy, whose entry point is `shader_main` and whose uniforms have names such as
//! `i_time`.

use super::adapter::Adapter;

const CHANNEL_SIZES: &str = "array(vec4f(iChannelResolution[0], 0), vec4f(iChannelResolution[1], 0), \
    vec4f(iChannelResolution[2], 0), vec4f(iChannelResolution[3], 0))";
/// The name, the type and the value of each of wgpu-shadertoy's uniforms.
const UNIFORMS: [(&str, &str, &str); 9] = [
    ("i_time", "f32", "iTime"),
    ("i_time_delta", "f32", "iTimeDelta"),
    ("i_frame", "u32", "u32(iFrame)"),
    ("i_frame_rate", "f32", "iFrameRate"),
    ("i_framerate", "f32", "iFrameRate"),
    ("i_resolution", "vec3f", "iResolution"),
    ("i_mouse", "vec4f", "iMouse"),
    ("i_date", "vec4f", "iDate"),
    ("i_channel_resolution", "array<vec4f, 4>", CHANNEL_SIZES),
];

/// Converts a wgpu-shadertoy pass: renames its textures and samplers to Shadertoy's, declares the uniforms that it
/// uses, and appends a `mainImage` that fills those uniforms and calls `shader_main`.
pub(super) fn adapt(adapter: &mut Adapter) {
    let Some(span) = adapter.first_occurrence("shader_main") else {
        return;
    };
    for index in 0..4 {
        adapter.rename(&format!("i_channel{index}"), &format!("iChannel{index}"));
        adapter.rename(&format!("sampler{index}"), &format!("iChannel{index}Sampler"));
    }

    let mut assignments = String::new();
    for (name, ty, value) in UNIFORMS {
        if adapter.first_occurrence(name).is_some() {
            adapter.append(&format!("var<private> {name}: {ty};"), span);
            assignments += &format!("{name} = {value};");
        }
    }
    adapter.append(
        &format!("fn mainImage(pixel: vec2f) -> vec4f {{ {assignments} return shader_main(pixel); }}"),
        span,
    );
}
