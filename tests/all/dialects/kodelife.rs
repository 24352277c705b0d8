//! Tests of KodeLife shaders, and of other shaders whose varyings are in an interface block.

use super::{FRAME_OPTIONS, assert_green, main_green_if};
use crate::support::{Folder, assert_flat};

/// The declarations at the top of KodeLife's default shader.
const TEMPLATE: &str = "#version 150
    uniform float time; uniform vec2 resolution; uniform vec2 mouse; uniform vec3 spectrum;
    uniform sampler2D texture0, texture1, texture2, texture3, prevFrame, prevPass;
    in VertexData { vec4 v_position; vec3 v_normal; vec2 v_texcoord; } inData;
    out vec4 fragColor;\n";

#[test]
fn the_block_contains_the_varyings_of_a_quad() {
    let main = "void main() {
        vec2 v_texcoord = gl_FragCoord.xy / resolution;
        bool ok = inData.v_texcoord == v_texcoord && inData.v_position == vec4(2 * v_texcoord - 1, 0, 1);
        fragColor = vec4(0, ok && inData.v_normal == vec3(0, 0, 1) && time == 2 && spectrum == vec3(0), 0, 1);
    }";
    assert_green(&format!("{TEMPLATE}{main}"), "");
}

#[test]
fn a_block_may_have_qualifiers_and_no_instance() {
    let blocks = "#version 450\nlayout(location = 0) in A { smooth vec2 uv, st; }; in B { flat in float x; } b;";
    let condition = "uv == gl_FragCoord.xy / vec2(16, 8) && st == uv && b.x == uv.x";
    assert_green(&(blocks.to_owned() + &main_green_if(condition)), "");
}

#[test]
fn prev_frame_reads_the_previous_frame() {
    let main = "void main() { fragColor = texture(prevFrame, inData.v_texcoord) + vec4(0, 10. / 255., 0, 1); }";
    let folder = Folder::new();
    folder.write("a.frag", format!("{TEMPLATE}{main}"));
    assert_flat(
        &folder.render(&format!("a.frag {FRAME_OPTIONS}")),
        [0, 50, 0],
        "five frames",
    );
}
