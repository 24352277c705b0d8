//! `--samples` keeps the brightness of what a compute pass scatters.

use super::with_file;
use crate::support::{Folder, assert_flat, glsl};

/// A fixed number of particles, each of which lights one pixel.
const PARTICLES: &str = "#iStorage uint light[] cleared\n#iStorage uint frames[1]\n#iCompute scatter 64
    void scatter(int id) {
        if (id == 0) frames[0]++;
        ivec2 pixel = ivec2(vec2(id % 8, id / 8) / 8. * iResolution.xy);
        atomicAdd(light[pixel.y * int(iResolution.x) + pixel.x], 100u);
    }
    float lightAt(vec2 p) { return float(light[int(p.y) * int(iResolution.x) + int(p.x)]) / 255.; }\n";

#[test]
fn samples_keep_the_brightness_of_particles_and_smooth_the_images_own_edges() {
    let image = glsl("O = vec4(lightAt(P), P.x > 1.5, float(frames[0]) / 255., 1);");
    let folder = with_file("a.glsl", &format!("{PARTICLES}{image}"));
    for options in ["", "--shutter", "--path compute"] {
        let command = format!("render a.glsl --size 8x8 --frames 2..4 --samples 4 {options} -o %d.png");
        folder.run(&command).succeeded();
        assert_eq!(folder.image("2.png")[(1, 5)].0, [100, 188, 3], "{options}");
        assert_eq!(folder.image("3.png")[(6, 2)].0, [100, 255, 4], "{options}");
    }
    let accumulated = folder.render("a.glsl --size 8x8 --accumulate 5 --samples 4");
    assert_eq!(accumulated[(1, 5)].0, [100, 188, 5]);
}

#[test]
fn the_gallerys_particles_are_as_bright_with_samples() {
    let render = |options: &str| Folder::new().render(&format!("gallery:particles --size 64x36 {options}"));
    assert_eq!(render("--samples 4"), render(""));
}

#[test]
fn particles_that_pass_through_a_texture_keep_their_brightness_with_a_warning() {
    let folder = with_file("b.glsl", &format!("{PARTICLES}{}", glsl("O = vec4(lightAt(P));")));
    let image = glsl("O = texture(iChannel0, P / iResolution.xy);");
    folder.write("a.glsl", format!("#iChannel0 \"b.glsl\"\n{image}"));
    folder.write(
        "toy.wgsl",
        "#workgroup_count scatter 1 1 1
        @compute @workgroup_size(8, 8) fn scatter(@builtin(global_invocation_id) id: vec3u) {
            textureStore(screen, id.xy * textureDimensions(screen) / 8, vec4f(1));
        }",
    );
    for (file_name, brightness) in [("a.glsl", 100), ("toy.wgsl", 255)] {
        let run = folder.run(&format!("render {file_name} --size 8x8 --samples 4 -o a.png"));
        assert!(run.succeeded().stderr.contains("edges are not smoothed: \"scatter\""));
        assert_flat(&folder.image("a.png"), [brightness; 3], file_name);
    }
}

#[test]
fn an_edge_that_a_compute_pass_draws_for_each_pixel_is_smoothed() {
    let source = "#iStorage float shade[]\n#iCompute draw
        void draw(int id) { shade[id] = step(.5, (float(id % int(iResolution.x)) + .5) / iResolution.x); }\n";
    let image = glsl("O = vec4(shade[int(P.y) * int(iResolution.x) + int(P.x)]);");
    let rendered = with_file("a.glsl", &format!("{source}{image}")).render("a.glsl --size 3x3 --samples 4");
    assert_eq!(rendered[(1, 1)].0, [188; 3]);
}
