//! Passes and channels in plain files.

use image::{Rgb, RgbImage, Rgba, Rgba32FImage};

use crate::support::{Folder, GREEN, assert_flat, glsl, wgsl};

/// Returns a GLSL shader that starts with `directives`, and is green if the condition `test` is true and red otherwise.
fn green_if(directives: &str, test: &str) -> String {
    format!(
        "{directives}\n{}",
        glsl(&format!("O.g = float({test}); O.r = 1. - O.g;"))
    )
}

/// Returns a 2x2 image whose top row is red and green, and whose bottom row is blue and white.
fn quadrants() -> RgbImage {
    RgbImage::from_raw(2, 2, vec![255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255]).unwrap()
}

#[test]
fn textures_obey_flip_filter_and_wrap() {
    let folder = Folder::new();
    quadrants().save(folder.path("q.png")).unwrap();
    for (setting, at, color) in [
        ("", ".25, .75", "1, 0, 0"),
        ("Flip \"false\"", ".25, .75", "0, 0, 1"),
        ("", ".5, .75", ".5, .5, 0"),
        ("MagFilter \"Nearest\"", ".45, .75", "1, 0, 0"),
        ("", "1.25, .75", "1, 0, 0"),
        ("WrapMode \"Clamp\"", "1.75, .75", "0, 1, 0"),
        ("WrapMode \"Mirror\"", "1.75, .75", "1, 0, 0"),
    ] {
        let setting = if setting.is_empty() {
            String::new()
        } else {
            format!("#iChannel5::{setting}")
        };
        let test = format!(
            "distance(texture(iChannel5, vec2({at})).rgb, vec3({color})) < .01 && iChannelResolution[5] == vec3(2, 2, 1)"
        );
        folder.write(
            "a.glsl",
            green_if(&format!("#iChannel5 \"file://q.png\"\n{setting}"), &test),
        );
        assert_flat(&folder.render("a.glsl"), GREEN, &test);
    }
}

#[test]
fn mip_levels_are_sampled_only_with_a_mipmap_filter() {
    let folder = Folder::new();
    quadrants().save(folder.path("q.png")).unwrap();
    let directives = "#iChannel0 \"q.png\"\n#iChannel1 \"q.png\"\n#iChannel1::MinFilter \"LinearMipMapLinear\"";
    let test = "textureLod(iChannel0, vec2(.25), 1.).b == 1. && distance(textureLod(iChannel1, vec2(.25), 1.).rgb, vec3(.5)) < .01";
    assert_flat(
        &folder.write("a.glsl", green_if(directives, test)).render("a.glsl"),
        GREEN,
        test,
    );
}

#[test]
fn every_image_format_loads_and_float_ones_keep_their_range() {
    let folder = Folder::new();
    for (name, red) in [
        ("a.png", 1.0),
        ("a.JPG", 1.0),
        ("a.webp", 1.0),
        ("a.hdr", 8.0),
        ("a.exr", 8.0),
    ] {
        let image = image::DynamicImage::from(Rgba32FImage::from_pixel(8, 8, Rgba([red, 0.0, 0.0, 1.0])));
        let saved = if red > 1.0 {
            image.into_rgb32f().save(folder.path(name))
        } else {
            image.into_rgb8().save(folder.path(name))
        };
        saved.unwrap();
        let test = format!("distance(texture(iChannel0, P), vec4({red}, 0, 0, 1)) < .03");
        assert_flat(
            &folder
                .write("a.glsl", green_if(&format!("#iChannel0 \"{name}\""), &test))
                .render("a.glsl"),
            GREEN,
            name,
        );
    }
}

/// Writes the six faces of the cubemap `sky_{}.png`. Their red values count from 1 in the order +X, -X, +Y, -Y, +Z, -Z.
fn write_cubemap_faces(folder: &Folder) {
    for (index, face) in (1..).zip(["px", "nx", "py", "ny", "pz", "nz"]) {
        RgbImage::from_pixel(4, 4, Rgb([index, 0, 0]))
            .save(folder.path(&format!("sky_{face}.png")))
            .unwrap();
    }
}

#[test]
fn a_cubemap_has_its_faces_in_order_and_flipping_swaps_up_and_down() {
    let folder = Folder::new();
    write_cubemap_faces(&folder);
    let directives = "#iChannel0 \"sky_{}.png\"\n#iChannel1 \"sky_{}.png\"\n#iChannel1::Flip \"true\"
        #define F(c, x, y, z) int(texture(c, vec3(x, y, z)).r * 255. + .5)";
    let test = "ivec3(F(iChannel0, 1, 0, 0), F(iChannel0, 0, 1, 0), F(iChannel0, 0, 0, -1)) == ivec3(1, 3, 6)
        && F(iChannel1, 0, 1, 0) == 4 && iChannelResolution[0] == vec3(0)";
    assert_flat(
        &folder.write("a.glsl", green_if(directives, test)).render("a.glsl"),
        GREEN,
        test,
    );
}

#[test]
fn a_volume_loads_with_mipmaps() {
    let folder = Folder::new();
    let header = [b"BIN\0".as_slice(), &[2, 0, 0, 0].repeat(3), &[1, 0, 0, 0]].concat();
    folder.write("v.bin", [header, vec![0, 0, 0, 0, 255, 255, 255, 255]].concat());
    let directives = "#iChannel0 \"v.bin\"\n#iChannel0::MinFilter \"LinearMipMapLinear\"";
    let test = "texelFetch(iChannel0, ivec3(0, 0, 1), 0) == vec4(1, 0, 0, 1) && iChannelResolution[0] == vec3(2)
        && abs(textureLod(iChannel0, vec3(.25), 1.).r - .5) < .01";
    assert_flat(
        &folder.write("a.glsl", green_if(directives, test)).render("a.glsl"),
        GREEN,
        test,
    );
}

#[test]
fn languages_mix_and_a_pass_runs_before_its_reader() {
    let folder = Folder::new();
    folder.write(
        "count.wgsl",
        "#iChannel0 \"self\"\n".to_owned() + &wgsl("return textureLoad(iChannel0, vec2i(P), 0) + 1.0;"),
    );
    folder.write(
        "sky.wgsl",
        "#iChannel0 \"count.wgsl\"\nfn mainCubemap(p: vec2f, o: vec3f, d: vec3f) -> vec4f {
        return vec4f(d, textureSample(iChannel0, iChannel0Sampler, vec2f(0.5)).x); }",
    );
    folder.write(
        "a.glsl",
        green_if(
            "#iChannel0 \"sky.wgsl\"",
            "distance(texture(iChannel0, vec3(0, 0, -1)), vec4(0, 0, -1, 2)) < .01",
        ),
    );
    assert_flat(&folder.render("a.glsl --fps 1 --time 1"), GREEN, "mixed passes");
}

#[test]
fn the_entry_file_can_read_itself_in_floats() {
    let body = "O = texelFetch(iChannel0, ivec2(P), 0); O.a += 100.; O.g = float(O.a == 1100.);";
    let folder = Folder::new();
    assert_flat(
        &folder
            .write("a.glsl", "#iChannel0 \"self\"\n".to_owned() + &glsl(body))
            .render("a.glsl --frames 10..11"),
        GREEN,
        body,
    );
}

#[test]
fn ipass_sets_the_order() {
    let folder = Folder::new();
    folder.write("first.glsl", glsl("O += float(iFrame);"));
    folder.write(
        "second.glsl",
        "#iChannel0 \"first.glsl\"\n".to_owned() + &glsl("O = texture(iChannel0, P);"),
    );
    for (order, seen) in [("", 5), ("#iPass \"second.glsl\"\n#iPass \"first.glsl\"", 4)] {
        folder.write(
            "a.glsl",
            green_if(
                &format!("{order}\n#iChannel0 \"second.glsl\""),
                &format!("texture(iChannel0, P).x == {seen}."),
            ),
        );
        assert_flat(&folder.render("a.glsl --fps 1 --time 5"), GREEN, order);
    }
}

#[test]
fn a_placeholder_is_reported_once_and_the_users_copy_replaces_it() {
    let folder = Folder::new();
    let directives = "#iChannel0 \"stock:bayer\"\n#iChannel1 \"stock:bayer\"";
    folder.write(
        "a.glsl",
        green_if(
            directives,
            "iChannelResolution[0].x == 2. && texture(iChannel0, vec2(.75, .25)) == vec4(1, 0, 0, 1)",
        ),
    );
    let run = folder.run("render a.glsl -o a.png --size 4x4").succeeded();
    assert_eq!(
        run.stderr.matches("placeholder for Shadertoy's \"bayer\"").count(),
        1,
        "{}",
        run.stderr
    );
    let stem = run.stderr.split("/media/a/").nth(1).unwrap().split('.').next().unwrap();
    folder.write("mine/x", "");
    quadrants().save(folder.path(&format!("mine/{stem}.webp"))).unwrap();
    assert_flat(
        &folder.render("a.glsl --media mine"),
        GREEN,
        "the user's copy, read as one channel",
    );
}

#[test]
fn channel_errors_give_the_file_the_location_and_the_cause() {
    let folder = Folder::new();
    write_cubemap_faces(&folder);
    RgbImage::new(4, 5).save(folder.path("sky_ny.png")).unwrap();
    let cut_short = &std::fs::read(folder.path("sky_px.png")).unwrap()[..40];
    folder
        .write("cut.png", cut_short)
        .write("page.png", "<!DOCTYPE html>403")
        .write("v.bin", "BIN\0");
    for (directives, expected) in [
        ("#iChannel0 \"gone.png\"", "1:12: error: cannot read gone.png"),
        ("#iChannel0 \"gone.glsl\"", "1:12: error: cannot read gone.glsl"),
        ("#iChannel0 \"cut.png\"", "1:12: error: cannot decode cut.png"),
        (
            "#iChannel0 \"page.png\"",
            "1:12: error: cannot decode page.png: it is a web page",
        ),
        ("#iChannel0 \"v.bin\"", "1:12: error: cannot decode v.bin"),
        (
            "#iChannel0 \"sky_{}.png\"",
            "1:12: error: cannot use sky_ny.png: it is 4x5",
        ),
        (
            "#iChannel0 \"https://example.com/a.png\"",
            "1:12: error: halfshade never downloads",
        ),
        (
            "#iChannel0 \"stock:wod\"",
            "1:12: error: unknown stock media `wod`; did you mean `wood`?",
        ),
        (
            "#iChanel0 \"self\"",
            "1:2: error: unknown directive `iChanel0`; did you mean `iChannel0`?",
        ),
        ("#iChannel12 \"self\"", "1:2: error: there is no #iChannel12"),
        (
            "#iChannel0 self",
            "1:12: error: #iChannel0 needs its value in double quotes",
        ),
        (
            "#iChannel0::Flip \"true\"",
            "1:2: error: iChannel0 has a setting but no source",
        ),
        (
            "#iChannel0 \"self\"\n#iChannel0::WrapMod \"Clamp\"",
            "2:13: error: unknown channel setting `WrapMod`; did",
        ),
        (
            "#iChannel0 \"self\"\n#iChannel0::WrapMode \"Clmap\"",
            "2:22: error: unknown WrapMode `Clmap`; did you mean `Clamp`?",
        ),
    ] {
        folder
            .write("a.glsl", green_if(directives, "true"))
            .run("check a.glsl")
            .failed(1, &format!("a.glsl:{expected}"));
    }
}
