//! Tests of the debug options `--pass`, `--view`, `--probe` and `--pixel`.

use serde_json::{Value, json};

use crate::support::{Folder, GREEN, assert_flat, glsl, wgsl};

const PATHS: [&str; 2] = ["--path fragment", "--path compute"];

/// Runs `render` with `arguments` on a 16x16 canvas, and returns its JSON report for the pixel 3,2.
#[track_caller]
fn pixel(folder: &Folder, arguments: &str) -> Value {
    let run = folder.run(&format!("render {arguments} --size 16x16 --pixel 3,2 --json"));
    serde_json::from_str(&run.succeeded().stdout).unwrap()
}

#[test]
fn a_pixel_is_read_before_it_is_clamped() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl("O = vec4(P, -0.1, 1. / float(iFrame));"));
    assert_eq!(
        pixel(&folder, "a.glsl"),
        json!({ "pixel": [3, 2], "pass": "a", "value": [3.5, 2.5, -0.1, "inf"] })
    );
    assert_eq!(
        folder
            .run("render a.glsl --size 8x8 --pixel 1,0 --time 1 --fps 2")
            .succeeded()
            .stdout,
        "1.5 0.5 -0.1 0.5\n"
    );
    folder
        .run("render a.glsl --size 8x8 --pixel 8,0")
        .failed(2, "outside the canvas of 8x8");
}

#[test]
fn cost_counts_the_iterations_of_every_kind_of_loop() {
    let calls = "float f(float x) { for (int i = 0; i < 9; i++) x = sin(x); return x; }\n".to_owned();
    for (file, text) in [
        ("a.glsl", glsl("for (int i = 0; i < 100; i++) O += P.x;")),
        ("a.glsl", glsl("float i; while (i++ < 100. && P.x > 0.) O += P.x;")),
        ("a.glsl", glsl("int i; do O += P.x; while (++i < 100);")),
        (
            "a.glsl",
            glsl("for (int i = 1; i < 999; i++) { if (i % 2 == 1) continue; if (i == 100) break; }"),
        ),
        ("a.glsl", glsl("int i; for (;;) if (++i == 100) return;")),
        ("a.glsl", glsl("for (int i = 0; i < 999; i++) if (i == 99) discard;")),
        (
            "a.glsl",
            "#iChannel0 \"self\"\n".to_owned() + &glsl("for (int i = 0; i < 100; i++) O += texture(iChannel0, P);"),
        ),
        ("a.glsl", calls + &glsl("for (int i = 0; i < 10; i++) O.r = f(O.r);")),
        (
            "a.wgsl",
            wgsl("var x = P.x; for (var i = 0; i < 100; i++) { x = sin(x); } return vec4f(x);"),
        ),
        (
            "a.wgsl",
            wgsl("var i = 0; loop { i++; if i == 100 { break; } } return vec4f();"),
        ),
    ] {
        let folder = Folder::new();
        folder.write(file, &text);
        for path in PATHS {
            assert_eq!(
                pixel(&folder, &format!("{file} --view cost {path}"))["value"],
                100,
                "{text}"
            );
        }
    }
}

#[test]
fn cost_is_a_heat_map_with_a_legend_and_plain_numbers_in_exr() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl("for (int i = 0; i < int(P.x); i++) O += P.y;"));
    let map = folder.render("a.glsl --view cost --size 200x100");
    let lightness = |x| map[(x, 10)].0.map(u32::from).iter().sum::<u32>();
    assert!((0..19).all(|step| lightness(10 * step) < lightness(10 * step + 10)));
    assert!((80..100).any(|y| map[(30, y)] != map[(30, 10)]), "there is no legend");
    folder
        .run("render a.glsl --view cost --size 200x100 -o a.exr")
        .succeeded();
    assert_eq!(
        image::open(folder.path("a.exr")).unwrap().into_rgb32f()[(30, 90)].0,
        [30.0; 3]
    );
}

#[test]
fn the_nan_view_marks_each_kind_of_bad_value() {
    let folder = Folder::new();
    let values = "float[](intBitsToFloat(0x7fc00000 + iFrame), intBitsToFloat(0x7f800000 + iFrame), -.1, 1.1, 1.)";
    folder.write("a.glsl", glsl(&format!("O = vec4(0, {values}[int(P.x)], 0, -5);")));
    let marks: Vec<_> = folder
        .render("a.glsl --view nan --size 5x1")
        .pixels()
        .map(|pixel| pixel.0)
        .collect();
    assert_eq!(marks[..3], [[255, 0, 255], [0, 255, 255], [0, 64, 255]]);
    assert!(
        marks[3][0] == 255 && marks[3][2] == 0 && marks[4] == [marks[4][0]; 3],
        "{marks:?}"
    );
}

/// The file names and texts of a GLSL and a WGSL shader that march a ray along z towards a wall at 8, in steps of half
/// the remaining gap. Line 2 computes the gap, line 5 is the loop, and line 6 updates the distance travelled.
pub const MARCHERS: [(&str, &str); 2] = [
    (
        "a.glsl",
        "float wall(vec3 p) {
            return p.x = 8., p.x - p.z;
        }
        void mainImage(out vec4 O, vec2 P) { float t;
            for (int i = 0; i < 4; i++)
                t += .5 * wall(vec3(P, t));
            float d = length(P - vec2(.5, -1.5)) - 1.; O = vec4(d);
            if (P.x > 9.)
                O.gb = P * 2.;
        }",
    ),
    (
        "a.wgsl",
        "fn wall(p: vec3f) -> f32 {
            return 8. - p.z;
        }
        fn mainImage(P: vec2f) -> vec4f { var t = 0.; var v: vec2f;
            for (var i = 0; i < 4; i++) {
                t += .5 * wall(vec3f(P, t)); }
            let d = length(P - vec2f(.5, -1.5)) - 1.; let O = vec4f(d);
            if P.x > 9. {
                v = P * 2.; }
            return O; }",
    ),
];

#[test]
fn a_probe_gives_each_value_that_its_line_assigns() {
    for ((file, text), path) in MARCHERS.into_iter().flat_map(|shader| PATHS.map(|path| (shader, path))) {
        let folder = Folder::new();
        folder.write(file, text);
        let probe = |line: u32, more: &str| pixel(&folder, &format!("{file} --probe {file}:{line} {more} {path}"));
        // The pixel's centre is 3 and 4 from the disc's.
        assert!((probe(7, "")["value"].as_f64().unwrap() - 4.0).abs() < 1e-5, "{file}");
        assert_eq!(probe(2, "")["values"], json!([8.0, 4.0, 2.0, 1.0]), "{file}");
        assert_eq!(probe(5, "")["values"], json!([0.0, 1.0, 2.0, 3.0]), "{file}");
        let picked = ["", "--hit first", "--hit 2", "--hit last", "--hit 9"].map(|hit| probe(6, hit)["value"].clone());
        assert_eq!(
            Value::from(picked.to_vec()),
            json!([7.5, 4.0, 6.0, 7.5, null]),
            "{file}"
        );
        assert_eq!(
            [&probe(9, "")["value"], &probe(9, "")["hits"]],
            [&json!(null), &json!(0)],
            "{file}"
        );
        let picture = folder.render(&format!("{file} --probe {file}:9 --exposure -5 {path}"));
        assert_eq!(picture[(15, 0)].0, [247, 247, 0], "{file}");
    }
}

#[test]
fn a_probe_reaches_into_includes_macros_and_buffers_and_leaves_their_state_alone() {
    let folder = Folder::new();
    folder.write(
        "lib/add.glsl",
        "#define BUMP(x) x++;\nfloat add(float old) {\nBUMP(old)\nreturn old; }",
    );
    let head = "#iChannel0 \"self\"\n#include \"lib/add.glsl\"\n".to_owned();
    folder.write(
        "b.glsl",
        head + &glsl("O.r = add(texelFetch(iChannel0, ivec2(P), 0).r);"),
    );
    folder.write("a.glsl", "#iChannel0 \"b.glsl\"\n".to_owned() + &glsl(""));
    let report = pixel(&folder, "a.glsl --probe add.glsl:3 --time 5 --fps 1");
    assert_eq!([&report["pass"], &report["values"]], [&json!("b"), &json!([6.0])]);
}

#[test]
fn a_probe_supports_every_form_of_assignment_and_stops_at_discard() {
    let folder = Folder::new();
    folder.write("lib/a.glsl", "float other(float x) {\nreturn x; }");
    let body = "int k; float a[2];\n++k;\na[k--] += 7.;\nk--;\nif (P.x > 0.) discard;\nk = 9;";
    folder
        .write("b.glsl", "#include \"lib/a.glsl\"\n#include \"a.glsl\"")
        .write("a.glsl", glsl(body));
    let values = [2, 3, 4, 6].map(|line| pixel(&folder, &format!("b.glsl --probe a.glsl:{line}"))["values"].clone());
    assert_eq!(Value::from(values.to_vec()), json!([[1.0], [7.0], [-1.0], []]));
}

#[test]
fn a_pinned_pixel_is_found_in_a_smaller_buffer() {
    let folder = Folder::new();
    folder.write(
        "a.frag",
        "uniform sampler2D u_buffer0; // 0.5\nvoid main() {\n#ifdef BUFFER_0\nvec2 at = gl_FragCoord.xy;\n#endif\n}",
    );
    let report = pixel(&folder, "a.frag --probe a.frag:4");
    assert_eq!([&report["value"], &report["values"][0]], [&json!([1.5, 1.5]); 2]);
}

#[test]
fn an_inspected_image_is_still_supersampled() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl("O = vec4(P.x * .3 > P.y);"));
    assert!(folder.render("a.glsl --samples 16") == folder.render("a.glsl --samples 16 --pass a"));
}

#[test]
fn a_pass_or_a_channel_is_shown_alone() {
    let folder = Folder::new();
    image::RgbImage::from_pixel(2, 2, image::Rgb(GREEN))
        .save(folder.path("wall.png"))
        .unwrap();
    folder.write("depth.wgsl", wgsl("return vec4f(0, 4, -1, 0.8);"));
    let sky =
        "void mainCubemap(out vec4 O, vec2 P, vec3 origin, vec3 direction) {\nO = vec4(0, direction.y > 0., 0, 1); }";
    folder.write("sky.glsl", sky);
    let head = "#iChannel0 \"depth.wgsl\"\n#iChannel1 \"wall.png\"\n#iChannel2 \"sky.glsl\"\n".to_owned();
    folder.write("a.glsl", head + &glsl("O = vec4(1);"));
    assert_flat(&folder.render("a.glsl --pass depth"), GREEN, "a buffer");
    assert_flat(
        &folder.render("a.glsl --pass depth --exposure -2 --channel a"),
        [51; 3],
        "its alpha",
    );
    assert_flat(&folder.render("a.glsl --pass a.iChannel1"), GREEN, "a texture");
    assert_eq!(
        pixel(&folder, "a.glsl --pass DEPTH")["value"],
        json!([0.0, 4.0, -1.0, 0.8])
    );
    for shown in ["--pass sky", "--probe sky.glsl:2"] {
        let panorama = folder.render(&format!("a.glsl {shown}"));
        assert_eq!([panorama[(5, 3)].0, panorama[(5, 12)].0], [GREEN, [0; 3]], "{shown}");
    }
    folder
        .run("render a.glsl -o a.png --pass dept")
        .failed(1, "are: depth, sky, a, a.iChannel1\n");
}

#[test]
fn an_invalid_probe_lists_what_can_be_probed() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl("struct S { float x; };\n\nS s = S(1.);\n\nO.r = s.x;\n"));
    for command in ["render a.glsl -o a.png", "a.glsl"] {
        folder
            .run(&format!("{command} --probe b.glsl:1"))
            .failed(1, "its files are: a.glsl\n");
        for line in [0, 4, 99] {
            folder
                .run(&format!("{command} --probe a.glsl:{line}"))
                .failed(1, "the nearest lines that do are: 1, 3, 5\n");
        }
    }
    folder
        .run("render a.glsl -o a.png --probe a.glsl:3")
        .failed(1, "a.glsl:3:1: error: cannot probe this value");
    folder
        .run("render a.glsl -o a.png --probe 3")
        .failed(2, "give a file and a line");
}

#[test]
fn a_probe_supports_structs_matrices_arrays_conditions_and_arguments() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        "struct Hit { int steps; vec2 at; };
        void twice(inout Hit hit, float by) {
            hit.steps *= int(by); }
        void mainImage(out vec4 O, vec2 P) {
            Hit hit = Hit(3, P);
            mat2 turn = mat2(P, 1, 0);
            float list[] = float[](P.x, 7.);
            if (P.x > 9.) discard;
            if (P.x > 0.)
                twice(hit, 2.);
        }",
    );
    folder.write(
        "a.wgsl",
        "struct Hit { steps: i32, at: vec2f }
        fn twice(hit: ptr<function, Hit>, by: f32) {
            (*hit).steps *= i32(by); }
        fn mainImage(P: vec2f) -> vec4f {
            var hit = Hit(3, P);
            let turn = mat2x2f(P, vec2f(1, 0));
            let list = array(P.x, 7.);
            if P.x > 9. { discard; }
            if P.x > 0. {
                twice(&hit, 2.); }
            return vec4f(); }",
    );
    let hit = |steps: f64| json!({ "steps": steps, "at": [3.5, 2.5] });
    for file in ["a.glsl", "a.wgsl"] {
        let values =
            [2, 5, 6, 7, 8, 10].map(|line| pixel(&folder, &format!("{file} --probe {file}:{line}"))["value"].clone());
        let expected =
            json!([{ "hit": hit(3.0), "by": 2.0 }, hit(3.0), [[3.5, 2.5], [1.0, 0.0]], [3.5, 7.0], 0.0, hit(6.0)]);
        assert_eq!(Value::from(values.to_vec()), expected, "{file}");
        assert_eq!(
            folder.render(&format!("{file} --probe {file}:5 --field at --exposure -4"))[(0, 0)].0,
            [8, 247, 0]
        );
        folder
            .run(&format!("render {file} --probe {file}:5 --field step -o a.png"))
            .failed(1, "did you mean `steps`?");
    }
}

#[test]
fn a_probe_marks_a_nan_in_magenta() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl("O.r = intBitsToFloat(0x7fc00000 + iFrame);"));
    assert_flat(&folder.render("a.glsl --probe a.glsl:1"), [255, 0, 255], "a NaN");
}

#[test]
fn a_screenshot_from_the_first_release_can_still_be_reproduced() {
    let folder = Folder::new();
    let mut encoder = png::Encoder::new(std::fs::File::create(folder.path("old.png")).unwrap(), 1, 1);
    let chunks = [
        ("time", "0.2"),
        ("frame", "2"),
        ("delta,rate", "0.1,10"),
        ("date", "2025,5,15,0"),
        ("mouse", "0,0,0,0"),
        ("pointer", "0,0"),
        ("size", "1,1"),
        ("set", "X=1"),
    ];
    encoder.add_text_chunk("Title".into(), "a".into()).unwrap();
    for (keyword, text) in chunks {
        encoder
            .add_text_chunk(format!("halfshade:{keyword}"), text.into())
            .unwrap();
    }
    encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
    let body = "O = vec4(texelFetch(iChannel0, ivec2(P), 0).r + .2, iTime, X, 1);";
    folder.write(
        "a.glsl",
        format!("#iChannel0 \"self\"\n#define X 0. // [0, 1]\n{}", glsl(body)),
    );
    assert_flat(&folder.render("a.glsl --like old.png"), [153, 51, 255], "frame 2");
}

#[test]
fn a_probe_of_the_librarys_march_shows_the_run_at_the_surface() {
    let folder = Folder::new();
    let march = "hsMarch(hsCameraRay(hsOrbit(vec3(0.), 4., vec2(0.)), 8. + .1 * P, iResolution.xy), 20.)";
    let color = "vec4(hsOcclusion(hit.position, hsNormal(hit.position), .4))";
    let scene = "vec2 hsScene(vec3 p) {\nfloat ball = hsSphere(p, 1.);\nreturn vec2(ball, 1.); }";
    let main = glsl(&format!("HsHit hit = {march};\nO = {color};"));
    folder.write("a.glsl", format!("#include <halfshade/basics>\n{scene}\n{main}"));
    let scene = "fn hsScene(p: vec3f) -> vec2f {\nlet ball = hsSphere(p, 1.);\nreturn vec2f(ball, 1.); } \
        fn hsPixel(P: vec2f) -> vec3f { return vec3f(); }";
    let main = wgsl(&format!("let hit = {march};\nreturn {color};"));
    folder.write("a.wgsl", format!("#include <halfshade/basics>\n{scene}\n{main}"));

    for (file, path) in ["a.glsl", "a.wgsl"].into_iter().zip(PATHS) {
        let probe = |more: &str| pixel(&folder, &format!("{file} --probe {file}:3 {path} {more}"));
        let surface = probe("");
        let last = probe("--hit last");
        assert!(surface["value"].as_f64().unwrap().abs() < 0.01, "{surface}");
        assert_eq!(probe("--hit surface"), surface);
        assert!(last["value"].as_f64().unwrap() > 0.1, "{last}");
        assert_eq!(last["hit"], last["hits"]);
        let listed = folder.run(&format!("render {file} --probe {file}:3 --size 16x16 --pixel 3,2"));
        let last_listed: f64 = listed.succeeded().stdout.lines().last().unwrap().parse().unwrap();
        assert!(last_listed.abs() < 0.01, "{last_listed}");
        // The shading line is not inside a march.
        assert_eq!(pixel(&folder, &format!("{file} --probe {file}:6"))["hit"], 1);
        folder
            .run(&format!("render {file} --probe {file}:6 --hit surface -o a.png"))
            .failed(1, "has no run at a surface");
    }
}

/// GLSL helpers for ray marching tests. Line 2 has the distance to a wall at z = 8. Each march starts at z = 0 and
/// takes four steps of half the gap.
const WALL: &str = "float map(vec3 p) {
    float gap = 8. - p.z; return gap; }
    struct Hit { int id; float d; };
    Hit hitAt(vec3 p) { return Hit(1, map(p)); }
    vec2 withId(vec3 p, float time) { return vec2(map(p), time); }
    void gapAt(vec3 p, out float d) { d = map(p); }
    float shade(vec3 p) { return map(p + 50.); }
    float trace(vec3 o, vec3 d) { float t; for (int i; i < 4; i++) t += .5 * map(o + t * d); return t; }
    #define MAP(p) map(p)
    const vec3 D = vec3(0, 0, 1);\n";

#[test]
fn the_surface_is_the_last_step_of_the_first_march_however_that_is_written() {
    let folder = Folder::new();
    for march in [
        "for (int i; i < 4; i++) p += .5 * D * map(p);",
        "int i; while (i++ < 4) { float d = hitAt(p + t * D).d; t = t + d / 2.; }",
        "int i; do { vec2 r = withId(t * D, t); t += .5 * r.x; } while (++i < 4);",
        "for (int i; i < 4; i++) { float d; gapAt(p, d); p.z += .5 * d; }",
        "for (int i; i < 4; i++, t += .5 * MAP(p)) p = t * D; t = MAP(p - 9.);",
        // It shades inside its loop.
        "for (int i; ; i++) { float d = map(p); if (i == 3) { t = shade(p); break; } p += .5 * d * D; }",
        // A shadow ray follows.
        "t = trace(p, D); for (int i; i < 9; i++) t += map(t * D - 20.);",
        // Reflected rays follow.
        "vec3 d = D; for (int i; i < 3; i++) { p += d * trace(p, d); d = reflect(d, normalize(p)); }",
        // Steps of a fixed size come before it.
        "for (int i; i < 5; i++) if (map(float(i) * D) < 0.) break; t = trace(p, D);",
    ] {
        let body = format!("float t; vec3 p; {march} O.r = t + shade(p);");
        folder.write("a.glsl", WALL.to_owned() + &glsl(&body));
        assert_eq!(pixel(&folder, "a.glsl --probe a.glsl:2")["value"], 1.0, "{march}");
    }

    // A line of the loop itself is shown for the first ray too.
    folder.write(
        "a.glsl",
        WALL.to_owned() + &glsl("O.r = trace(vec3(0), D) + trace(D, D);"),
    );
    assert_eq!(pixel(&folder, "a.glsl --probe a.glsl:8")["hit"], 4);

    let body = "var p = vec3f(); var i = 0;
        loop { p.z += .5 * map(p); continuing { i++; break if i == 4; } } return vec4f(map(p - 9.));";
    folder.write(
        "a.wgsl",
        format!("fn map(p: vec3f) -> f32 {{\nreturn 8. - p.z; }}\n{}", wgsl(body)),
    );
    assert_eq!(pixel(&folder, "a.wgsl --probe a.wgsl:2")["value"], 1.0);
}

#[test]
fn a_loop_that_folds_or_samples_a_point_is_not_a_march() {
    let folder = Folder::new();
    for (function, body) in [
        ("vec3 f(vec3 p) {\nreturn abs(p); }", "p = f(p); p.x -= 1.;"),
        ("void f(inout vec3 p) {\np = abs(p); }", "f(p); p.x -= 1.;"),
        ("float f(vec3 p) {\nreturn sin(p.x); }", "O.r += f(p); p *= 2.;"),
        ("float f(vec2 p) {\nreturn sin(p.x); }", "P.x += f(P);"),
    ] {
        let main = glsl(&format!(
            "vec3 p = P.xyy; for (int i; i < 4; i++) {{ {body} }} O.gba = p;"
        ));
        folder.write("a.glsl", format!("{function}\n{main}"));
        folder
            .run("render a.glsl --probe a.glsl:2 --hit surface --pixel 0,0")
            .failed(1, "has no run at a surface");
    }
}
