//! Tests of the messages for shaders that rely on textures or settings which their own viewer would provide.

use super::{assert_green, folder_with_images, main_green_if, main_image_green_if};
use crate::support::{Folder, GREEN, assert_flat, glsl, wgsl};

#[test]
fn a_missing_cubemap_or_volume_is_an_error_that_suggests_a_working_stock_texture() {
    let by_parameter = "vec4 sky(samplerCube map) { return texture(map, vec3(1)); }\n".to_owned();
    for (file, text, kind, stock) in [
        (
            "a.glsl",
            glsl("O = texture(iChannel0, vec3(P, 1));"),
            "a cubemap",
            "stock:forest",
        ),
        (
            "a.glsl",
            by_parameter + &glsl("O = sky(iChannel0);"),
            "a cubemap",
            "stock:forest",
        ),
        (
            "a.glsl",
            glsl("O = texelFetch(iChannel0, ivec3(1), 0);"),
            "a volume",
            "stock:rgba-noise-3d",
        ),
        (
            "a.wgsl",
            wgsl("return textureSample(iChannel0, iChannel0Sampler, vec3f(P, 1));"),
            "a cubemap",
            "stock:forest",
        ),
    ] {
        let folder = Folder::new();
        folder.write(file, &text);
        folder
            .run(&format!("check {file}"))
            .failed(
                1,
                &format!("this reads iChannel0 as {kind}, but nothing is bound to it"),
            )
            .failed(1, &format!("give {stock} as --texture"));
        let by_option = folder.render(&format!("{file} --texture {stock}"));
        folder.write(file, format!("#iChannel0 \"{stock}\"\n{text}"));
        assert_eq!(by_option, folder.render(file));
    }
    let folder = Folder::new();
    folder.write("a.glsl", glsl("O = texture(iChannel0, P);"));
    folder
        .run("check a.glsl --texture stock:forest")
        .failed(1, "as a 2D texture, but a cubemap is bound to it");
    folder
        .run("check a.glsl --texture stock:forrest")
        .failed(1, "did you mean `forest`?");
}

#[test]
fn shaders_for_other_viewers_accept_stock_textures() {
    let cubemap = "uniform samplerCube sky;".to_owned() + &main_green_if("textureCube(sky, vec3(0, 1, 0)).a > 0.");
    assert_green(&cubemap, "--texture stock:forest");
    let isf = r#"/*{ "INPUTS": [{ "NAME": "inputImage", "TYPE": "image" }, { "NAME": "noise", "TYPE": "image" }] }*/"#;
    let isf = isf.to_owned() + &main_green_if("IMG_SIZE(noise) == vec2(8)");
    assert_green(&isf, "--input red.png --texture stock:bayer");
    let folder = folder_with_images();
    folder.write("a.fs", isf);
    folder
        .run("check a.fs --texture stock:forest")
        .failed(1, "takes no cubemap");
}

#[test]
fn a_veda_header_is_reported() {
    let shader = |header: &str, comment: &str| {
        format!(
            "{header}\nuniform sampler2D lawn; {comment}\nvoid main() {{ gl_FragColor = texture2D(lawn, vec2(.5)); }}"
        )
    };
    let folder = folder_with_images();
    for header in [
        r#"/*{ "IMPORTED": { "lawn": { "PATH": "./green.png" } } }*/"#,
        "/*{ pixelRatio: 2, audio: true }*/",
    ] {
        let run = folder
            .write("a.frag", shader(header, ""))
            .run("check a.frag")
            .succeeded();
        assert!(
            run.stderr
                .contains("a.frag:1:3: warning: halfshade does not read VEDA's header"),
            "{}",
            run.stderr
        );
    }
    folder.write("a.frag", shader("/*{ a remark in braces }*/", "// green.png"));
    assert_eq!(folder.run("check a.frag").succeeded().stderr, "");
    assert_flat(&folder.render("a.frag"), GREEN, "with the file named in a comment");
}

#[test]
fn an_mpv_hook_is_identified_in_the_error() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        "//!DESC Copy\n//!HOOK MAIN\nvec4 hook() { return HOOKED_tex(HOOKED_pos); }",
    );
    for command in ["check a.glsl", "render a.glsl -o a.png"] {
        folder
            .run(command)
            .failed(1, "a.glsl:2:1: error: this is a user shader for mpv")
            .failed(1, "--input");
    }
}

#[test]
fn shader_studio_settings_are_reported_until_the_shader_declares_its_channels() {
    let folder = folder_with_images();
    let settings =
        r#"{ "passes": { "Image": { "inputs": { "iChannel0": { "type": "texture", "path": "green.png" } } } } }"#;
    let shader = main_image_green_if("texture(iChannel0, P).g == 1.");
    folder.write("a.sha.json", settings).write("a.glsl", &shader);
    let stderr = folder.run("render a.glsl -o a.png --size 1x1").succeeded().stderr;
    assert!(stderr.contains("does not read Shader Studio's a.sha.json"), "{stderr}");
    folder.run("check a.sha.json").failed(1, "open the shader beside it");

    folder.write("a.glsl", format!("#iChannel0 \"green.png\"{shader}"));
    assert_eq!(folder.run("check a.glsl").succeeded().stderr, "");
}
