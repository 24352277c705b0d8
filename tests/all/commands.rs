//! `render`, `check`, `bench`, `new`, `gallery` and `bundle`, used rightly.

use serde_json::Value;

use crate::support::{Folder, GREEN, Run, assert_flat, glsl, wgsl};

fn json_lines(run: &Run) -> Vec<Value> {
    run.stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn colours_are_not_converted_and_the_picture_is_opaque() {
    let folder = Folder::new();
    let grey = folder.write("a.glsl", glsl("O = vec4(.5);")).render("a.glsl")[(3, 3)].0;
    assert!(grey == [127; 3] || grey == [128; 3], "{grey:?}");
    assert!(!image::open(folder.path("rendered.png")).unwrap().color().has_alpha());
}

#[test]
fn the_origin_is_at_the_bottom_left_in_both_languages() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl("O = vec4(floor(gl_FragCoord.xy) / 255., 0, 1);"));
    folder.write("a.wgsl", wgsl("return vec4f(floor(P) / 255.0, 0, 1);"));
    for arguments in ["a.glsl", "a.wgsl", "a.glsl --path compute", "a.wgsl --path compute"] {
        let image = folder.render(&format!("{arguments} --size 251x201"));
        assert_eq!(image.dimensions(), (251, 201));
        assert!(
            image
                .enumerate_pixels()
                .all(|(x, y, pixel)| pixel.0 == [x as u8, 200 - y as u8, 0]),
            "{arguments}"
        );
    }
}

#[test]
fn wgsl_sees_the_same_uniforms() {
    let test = "iFrame == 5 && iTime == 2.5 && iTimeDelta == 0.5 && iFrameRate == 2.0 && iSampleRate == 44100.0
        && all(iResolution == vec3f(16, 16, 1)) && all(iMouse == vec4f(3, 4, 3, -4))
        && all(iDate == vec4f(2026, 0, 1, 1.5)) && iChannelTime[3] == 0.0 && iChannelResolution[0].x == 0.0";
    let folder = Folder::new();
    folder.write("a.wgsl", wgsl(&format!("return vec4f(0, f32({test}), 0, 1);")));
    assert_flat(
        &folder.render("a.wgsl --time 2.4 --fps 2 --mouse 3,4 --date 2025-12-31T23:59:59"),
        GREEN,
        "uniforms",
    );
}

#[test]
fn includes_are_found_beside_their_file_and_read_once() {
    let folder = Folder::new();
    let includes = |extension| {
        format!(
            "#include \"lib/b.{extension}\"\n#include \"lib/../lib/c.{extension}\"\n// #include \"gone\"\n#if 0\n#include \"gone\"\n#endif\n"
        )
    };
    folder
        .write("s/a.glsl", includes("glsl") + &glsl("O.g = one();"))
        .write("s/lib/b.glsl", "#include \"c.glsl\"");
    folder
        .write("s/lib/c.glsl", "float one() { return 1.; }")
        .write("s/lib/b.wgsl", "#include \"c.wgsl\"");
    folder
        .write("s/a.wgsl", includes("wgsl") + &wgsl("return vec4f(0, ONE, 0, 1);"))
        .write("s/lib/c.wgsl", "#define ONE 1");
    assert_flat(&folder.render("s/a.glsl"), GREEN, "GLSL");
    assert_flat(&folder.render("s/a.wgsl"), GREEN, "WGSL");
}

#[test]
fn a_users_names_never_clash_with_ours() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        "float hs_color = 1., fuel = 0., main = 0.;\n".to_owned() + &glsl("O.g = hs_color + fuel + main;"),
    );
    let body = "while fuel < iFrame + 1 { fuel++; } return vec4f(0, hs_color * f32(fuel), 0, 1);";
    folder.write(
        "a.wgsl",
        "const hs_color = 1.0; var<private> fuel = 0; fn report() {}\n".to_owned() + &wgsl(body),
    );
    assert_flat(&folder.render("a.glsl"), GREEN, "GLSL");
    assert_flat(&folder.render("a.wgsl"), GREEN, "WGSL");
}

#[test]
fn check_prints_a_json_line_for_each_shader_in_order() {
    let folder = Folder::new();
    folder
        .write("good.glsl", glsl(""))
        .write("bad.glsl", "#include \"part.glsl\"\n".to_owned() + &glsl(""));
    folder.write("part.glsl", "\n/* 雾 */ float f() { return fog; }");
    let lines = json_lines(&folder.run("check --json good.glsl bad.glsl gone.glsl").failed(1, ""));
    assert_eq!(
        lines[0],
        serde_json::json!({"file": "good.glsl", "ok": true, "diagnostics": []})
    );
    let fault = &lines[1]["diagnostics"][0];
    assert_eq!([&fault["file"], &fault["severity"]], ["part.glsl", "error"]);
    assert_eq!([&fault["line"], &fault["column"]], [2, 28]);
    assert_eq!((lines.len(), &lines[2]["ok"]), (3, &Value::Bool(false)));
}

#[test]
fn nothing_that_is_printed_can_steer_a_terminal_and_json_keeps_its_meaning() {
    const HOSTILE: &str = "\u{7f}\u{9b}\u{61c}\u{200f}\u{2028}\u{202e}\u{2066}";
    let folder = Folder::new();
    let [good, bad] = ["good", "bad"].map(|name| format!("{name}{HOSTILE}.glsl"));
    folder
        .write(&good, glsl("O = vec4(1);"))
        .write(&bad, format!("#include \"gone{HOSTILE}\"\n"));
    let run = |arguments: &str| {
        let run = Run::of(folder.command().args(arguments.split(' ')));
        let printed = format!("{}{}", run.stdout, run.stderr);
        assert!(
            printed.contains("202e") && !printed.contains(|one| HOSTILE.contains(one)),
            "{printed:?}"
        );
        run
    };
    for command in ["check", "bench --size 2x2"] {
        run(&format!("{command} {good} {bad}"));
        let lines = json_lines(&run(&format!("{command} --json {good} {bad}")));
        assert_eq!([&lines[0]["file"], &lines[1]["file"]], [good.as_str(), bad.as_str()]);
    }
    let pixel = json_lines(&run(&format!(
        "render {good} --size 2x2 --pixel 0,0 --probe {good}:1 --json"
    )));
    assert_eq!(pixel[0]["probe"], format!("{good}:1"));
    run(&format!("render {good} --size 2x2 -o {good}.png")).succeeded();
    run(&format!("check --{HOSTILE}")).failed(2, "unexpected argument");
}

#[test]
fn bench_reports_its_figures() {
    let folder = Folder::new();
    let lines = json_lines(
        &folder
            .write("a.glsl", glsl("O += iTime;"))
            .run("bench a.glsl --json --size 8x8")
            .succeeded(),
    );
    assert_eq!(
        [&lines[0]["file"], &lines[0]["adapter"]],
        ["a.glsl", &crate::support::GPU.name()]
    );
    assert!(
        ["frame_ms", "compile_ms", "pipeline_ms"]
            .iter()
            .all(|figure| lines[0][figure].as_f64() > Some(0.0))
    );
}

#[test]
fn new_writes_starters_that_draw_and_never_overwrites() {
    let folder = Folder::new();
    for (name, option) in [
        ("a.glsl", ""),
        ("a.wgsl", ""),
        ("b.glsl", "--plain"),
        ("b.wgsl", "--plain"),
    ] {
        folder.run(&format!("new {name} {option}")).succeeded();
        assert_eq!(folder.read(name).contains("#include <halfshade/"), option.is_empty());
        let image = folder.render(name);
        assert!(image.pixels().any(|pixel| *pixel != image[(0, 0)]), "{name} is flat");
    }
    folder
        .write("mine.glsl", "precious")
        .run("new mine.glsl")
        .failed(1, "already exists");
    assert_eq!(folder.read("mine.glsl"), "precious");
    folder.run("new a.png").failed(2, ".glsl or .wgsl");
}

#[test]
fn every_scene_is_listed_and_can_be_copied_into_one_folder() {
    let folder = Folder::new();
    let listing = folder.run("gallery").succeeded().stdout;
    assert_eq!(listing.lines().count(), halfshade::gallery().len());
    let mut copies = Vec::new();
    for name in listing
        .lines()
        .map(|line| line.split(' ').next().unwrap().strip_prefix("gallery:").unwrap())
    {
        for language in ["glsl", "wgsl"] {
            let copy = format!("{name}.{language}");
            let written = folder.run(&format!("new {copy} --from {name}")).succeeded().stdout;
            assert!(written.lines().all(|file| file.ends_with(language)), "{written}");
            copies.push(copy);
        }
    }
    folder
        .run(&format!("check {} --target all", copies.join(" ")))
        .succeeded();
    assert_eq!(folder.render("shadow-map.glsl"), folder.render("gallery:shadow-map"));
    assert_eq!(
        folder.render("shadow-map.wgsl"),
        folder.render("gallery:shadow-map.wgsl")
    );
}

#[test]
fn an_extension_picks_a_scenes_language() {
    let folder = Folder::new();
    let bundled = |scene: &str| folder.run(&format!("bundle gallery:{scene} -o {scene}.json"));
    bundled("fog").succeeded();
    bundled("fog.glsl").succeeded();
    bundled("fog.wgsl").failed(1, "is WGSL");
    folder
        .run("check gallery:terain.wgsl")
        .failed(1, "did you mean `terrain`?");
    folder.run("new a.wgsl --from gallery:fog.wgsl").succeeded();
    assert!(folder.read("a.wgsl").contains("fn mainImage"));
    folder
        .run("new b.glsl --from fog.wgsl")
        .failed(2, "copy it to b.wgsl, or use --from fog");
}

#[test]
fn a_bundle_has_no_includes_and_draws_the_same() {
    let folder = Folder::new();
    folder.run("new a.glsl").succeeded();
    folder.run("bundle a.glsl -o flat.glsl").succeeded();
    assert!(!folder.read("flat.glsl").contains("#include"));
    assert_eq!(folder.render("a.glsl"), folder.render("flat.glsl"));
    folder.run("bundle a.glsl -o ./a.glsl").failed(1, "part of the shader");
    folder
        .write("b.wgsl", wgsl("return vec4f();"))
        .run("bundle b.wgsl -o b.json")
        .failed(1, "only GLSL");
}

#[test]
fn doctor_tells_what_is_there_and_what_to_install() {
    let folder = Folder::new();
    let report = folder.run("doctor").succeeded().stdout;
    for subject in [
        "adapter:",
        "float filtering:",
        "drawing:          works",
        "audio:",
        "ffmpeg:           version",
        "MP4:",
    ] {
        assert!(report.contains(subject), "{subject}\n{report}");
    }
    let bare = crate::support::Run::of(folder.command().args(["doctor", "--adapter", "abacus"]).env("PATH", ""));
    assert_eq!(bare.status, Some(1));
    assert!(
        bare.stdout.contains("no adapter is named like") && bare.stdout.contains("install ffmpeg"),
        "{}",
        bare.stdout
    );
}

#[test]
fn completions_and_man_pages_know_the_options() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(
            folder
                .run(&format!("completions {shell}"))
                .succeeded()
                .stdout
                .contains("loop-budget"),
            "{shell}"
        );
    }
    assert!(folder.run("man").succeeded().stdout.contains(".TH halfshade 1"));
    folder.run("man -o pages").succeeded();
    assert!(folder.read("pages/halfshade-render.1").contains("shutter"));
}

#[test]
fn dump_writes_each_pass_and_rust_log_tells_of_it() {
    let folder = Folder::new();
    folder.write("a.glsl", "void mainImage(out vec4 O, vec2 P) { O.g = iTime; }");
    let mut command = folder.command();
    let run = crate::support::Run::of(
        command
            .args("render a.glsl --size 4x4 -o a.png --dump out".split(' '))
            .env("RUST_LOG", "halfshade=info"),
    );
    assert!(run.succeeded().stderr.contains("built \"a\" for the"));
    assert_eq!(
        folder.list("out"),
        ["glsl", "hlsl", "metal", "spv"].map(|extension| format!("0-a.generated.{extension}"))
    );
    assert!(folder.read("out/0-a.generated.metal").contains("iTime"));
}

#[test]
fn the_first_help_fits_one_screen_and_leads_to_the_rest() {
    let folder = Folder::new();
    let welcome = folder.run("--help").succeeded().stdout;
    assert!(
        welcome.lines().count() <= 26 && welcome.contains("halfshade new") && welcome.contains("doctor"),
        "{welcome}"
    );
    for arguments in ["help", "a.glsl --help"] {
        assert!(
            folder.run(arguments).succeeded().stdout.contains("--transition"),
            "{arguments}"
        );
    }
}

#[test]
fn an_output_with_no_command_names_the_commands_that_write() {
    Folder::new()
        .run("gallery:fog -o a.mp4")
        .failed(2, "halfshade render SHADER -o OUT");
}
