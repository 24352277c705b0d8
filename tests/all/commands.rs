//! The normal use of each command, and the help pages.

use serde_json::Value;

use crate::support::{Folder, GREEN, Run, assert_flat, glsl, wgsl};

/// Parses each line of a run's stdout as JSON.
fn json_lines(run: &Run) -> Vec<Value> {
    run.stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn colours_are_not_converted_and_the_image_is_opaque() {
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
fn wgsl_gets_the_same_uniforms_as_glsl() {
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
fn includes_are_found_relative_to_their_file_and_read_once() {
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
fn a_shaders_names_never_clash_with_generated_names() {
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
    let error = &lines[1]["diagnostics"][0];
    assert_eq!([&error["file"], &error["severity"]], ["part.glsl", "error"]);
    assert_eq!([&error["line"], &error["column"]], [2, 28]);
    assert_eq!((lines.len(), &lines[2]["ok"]), (3, &Value::Bool(false)));
}

#[test]
fn control_characters_are_escaped_in_all_output_and_json_keeps_its_meaning() {
    const CONTROL_CHARACTERS: &str = "\u{7f}\u{9b}\u{61c}\u{200f}\u{2028}\u{202e}\u{2066}";
    let folder = Folder::new();
    let [good, bad] = ["good", "bad"].map(|name| format!("{name}{CONTROL_CHARACTERS}.glsl"));
    folder
        .write(&good, glsl("O = vec4(1);"))
        .write(&bad, format!("#include \"gone{CONTROL_CHARACTERS}\"\n"));
    let run = |arguments: &str| {
        let run = Run::of(folder.command().args(arguments.split(' ')));
        let printed = format!("{}{}", run.stdout, run.stderr);
        assert!(
            printed.contains("202e") && !printed.contains(|character| CONTROL_CHARACTERS.contains(character)),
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
    run(&format!("check --{CONTROL_CHARACTERS}")).failed(2, "unexpected argument");
}

#[test]
fn bench_reports_frame_compile_and_pipeline_times() {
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
            .all(|key| lines[0][key].as_f64() > Some(0.0))
    );
}

#[test]
fn new_writes_starters_that_render_and_never_overwrites() {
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
fn an_extension_selects_the_language_of_a_gallery_scene() {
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
fn a_bundle_has_no_includes_and_renders_the_same_image() {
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
fn doctor_reports_what_is_available_and_what_to_install() {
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
    let bare = Run::of(folder.command().args(["doctor", "--adapter", "abacus"]).env("PATH", ""));
    assert_eq!(bare.status, Some(1));
    assert!(
        bare.stdout.contains("no adapter is named like") && bare.stdout.contains("install ffmpeg"),
        "{}",
        bare.stdout
    );
}

#[test]
fn completions_and_man_pages_list_the_options() {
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
    let render_page = folder.read("pages/halfshade-render.1");
    assert!(render_page.contains("shutter") && render_page.contains("Add motion blur"));
}

#[test]
fn dump_writes_each_pass_and_rust_log_logs_the_build() {
    let folder = Folder::new();
    folder.write("a.glsl", "void mainImage(out vec4 O, vec2 P) { O.g = iTime; }");
    let mut command = folder.command();
    let run = Run::of(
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

/// Returns the help page that `arguments` print on a terminal of 80 columns.
fn help_page(arguments: &str) -> String {
    let folder = Folder::new();
    let run = Run::of(folder.command().env("COLUMNS", "80").args(arguments.split(' ')));
    run.succeeded().stdout
}

/// Asserts that `page` fits a terminal of 80 columns and 24 lines.
#[track_caller]
fn assert_fits_one_screen(page: &str) {
    assert!(page.lines().count() <= 24, "{page}");
    assert!(page.lines().all(|line| line.chars().count() <= 80), "{page}");
}

/// Returns the example command lines at the end of a help page.
fn examples(page: &str) -> Vec<&str> {
    let after_heading = page.lines().skip_while(|line| *line != "Examples:").skip(1);
    after_heading.filter(|line| line.starts_with("  halfshade ")).collect()
}

/// Returns the long option, such as `--size`, whose entry starts on this line of a help page. Lines of a description
/// are indented further than an option's name, and give `None`.
fn option_on_line(line: &str) -> Option<&str> {
    if !line.starts_with("  -") && !line.starts_with("      --") {
        return None;
    }
    line.split([' ', '[']).find(|word| word.starts_with("--"))
}

#[test]
fn the_overview_fits_one_screen_and_leads_to_the_other_help_pages() {
    let overview = help_page("--help");
    assert_fits_one_screen(&overview);
    assert!(
        overview.contains("halfshade new") && overview.contains("doctor"),
        "{overview}"
    );
    for arguments in ["help", "a.glsl --help"] {
        assert!(help_page(arguments).contains("--transition"), "{arguments}");
    }
}

#[test]
fn the_short_help_of_render_fits_one_screen_with_common_options_and_three_examples() {
    let page = help_page("render -h");
    assert_fits_one_screen(&page);
    let options: Vec<_> = page.lines().filter_map(option_on_line).collect();
    assert_eq!(
        options.join(" "),
        "--output --size --time --fps --duration --loop --samples --set --input --help"
    );
    assert_eq!(examples(&page).len(), 3, "{page}");
}

#[test]
fn the_short_help_of_every_other_command_fits_one_screen_and_has_an_example() {
    // With a shader in the place of a command, the help is that of the window.
    let commands = "a.glsl new gallery bundle import check profile bench history lsp doctor completions man";
    for command in commands.split(' ') {
        let page = help_page(&format!("{command} -h"));
        assert_fits_one_screen(&page);
        assert!(!examples(&page).is_empty(), "{page}");
    }
}

#[test]
fn the_long_help_of_render_lists_every_option_under_a_task_heading() {
    let page = help_page("render --help");
    let mut heading = "";
    let mut grouped_options = Vec::new();
    for line in page.lines() {
        if !line.starts_with(' ') && line.ends_with(':') {
            heading = line;
        } else if let Some(option) = option_on_line(line)
            && option != "--help"
        {
            // clap puts an option that has no heading of its own under "Options".
            assert_ne!(heading, "Options:", "{option} has no task heading");
            grouped_options.push(option);
        }
    }

    // The man page is generated separately, and its synopsis names every option.
    let folder = Folder::new();
    folder.run("man -o pages").succeeded();
    let man_page = folder.read("pages/halfshade-render.1").replace("\\-", "-");
    let synopsis = man_page.split(".SH ").find(|section| section.starts_with("SYNOPSIS"));
    let mut all_options: Vec<_> = synopsis
        .unwrap()
        .split("\\f")
        .filter_map(|bold_text| bold_text.strip_prefix('B'))
        .filter(|word| word.starts_with("--") && *word != "--help")
        .collect();
    all_options.sort_unstable();
    grouped_options.sort_unstable();
    assert_eq!(grouped_options, all_options);
}

#[test]
fn an_output_without_a_command_suggests_render() {
    Folder::new()
        .run("gallery:fog -o a.mp4")
        .failed(2, "halfshade render SHADER -o OUT");
}
