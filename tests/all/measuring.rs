//! Tests of the NaN view and the profiler.

use serde_json::{Value, json};

use crate::support::{Folder, glsl, wgsl};

/// Runs `command` on a 16x16 canvas, and returns its JSON output.
#[track_caller]
fn report(folder: &Folder, command: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("{command} --size 16x16 --json")).succeeded().stdout).unwrap()
}

/// Renders the NaN view, and returns `[line, pixel count, operation]` for each line on which a NaN starts.
#[track_caller]
fn origins(folder: &Folder, arguments: &str) -> Value {
    let report = report(folder, &format!("render {arguments} --view nan"));
    report["origins"]
        .as_array()
        .unwrap()
        .iter()
        .map(|origin| json!([origin["line"], origin["pixels"], origin["example"]["operation"]]))
        .collect()
}

#[test]
fn an_undefined_operation_is_reported_even_if_a_clamp_hides_it() {
    let folder = Folder::new();
    // In a quarter of the pixels x is -2, and elsewhere it is 1.
    for (expression, operation) in [
        ("pow(x, 2.)", "pow(-2, 2)"),
        ("sqrt(vec3(1., 1., x)).x", "sqrt(-2)"),
        ("log(x + 2.)", "log(0)"),
        ("acos(x)", "acos(-2)"),
        ("3. / (x + 2.)", "3 / 0"),
        ("normalize(vec2(x + 2.)).x", "normalize of a length of 0"),
        ("exp(-50. * x)", "exp(100)"),
        ("(x - 1.) * 2e38", "-3 * 2e38"),
        ("smoothstep(x, -2., 0.)", "smoothstep(-2, -2, 0)"),
    ] {
        let value = format!("\ny = clamp({expression}, 0., 1.);\n");
        folder.write(
            "a.glsl",
            glsl(&format!("float y, x = P.x < 4. ? -2. : 1.;{value}O.r = y;")),
        );
        folder.write(
            "a.wgsl",
            wgsl(&format!(
                "var y: f32; let x = select(1., -2., P.x < 4.);{value}return vec4f(y);"
            )),
        );
        for arguments in ["a.glsl --path fragment", "a.wgsl --path compute"] {
            assert_eq!(origins(&folder, arguments), json!([[2, 64, operation]]), "{arguments}");
        }
    }
}

#[test]
fn a_pixel_counts_once_for_its_first_error_and_is_marked() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        glsl("\nfloat a = sqrt(P.x - 2.);\nfloat b = log(P.x - 8.) + a;\nO.r = b < 0. ? .5 : .5;"),
    );
    let lines = |found: Value| {
        found
            .as_array()
            .unwrap()
            .iter()
            .map(|origin| json!([origin[0], origin[1]]))
            .collect::<Value>()
    };
    assert_eq!(lines(origins(&folder, "a.glsl")), json!([[3, 96], [2, 32]]));
    let marks = folder.render("a.glsl --view nan");
    assert!(marks[(7, 0)].0 == [255, 0, 255] && marks[(8, 0)].0 == [marks[(8, 0)][0]; 3]);

    folder.write(
        "a.glsl",
        glsl("float far = 1. / 0.; O.r = min(far * P.x, 1.);\nif (P.x < 1.) O.g = 0. / 0.;"),
    );
    assert_eq!(origins(&folder, "a.glsl"), json!([[2, 16, "a constant that is NaN"]]));
    folder.write("a.glsl", glsl("if (P.x < 8.) discard; O.r = sqrt(P.x - 8.);"));
    assert_eq!(origins(&folder, "a.glsl"), json!([]));
}

#[test]
fn the_pass_that_produces_a_nan_is_reported_unless_it_is_from_an_earlier_frame() {
    let folder = Folder::new();
    let body = "\nO = texelFetch(iChannel0, ivec2(P), 0);\nif (iFrame == 0) O.r = 1. / floor(P.x);";
    folder.write("b.glsl", format!("#iChannel0 \"self\"\n{}", glsl(body)));
    folder.write(
        "a.glsl",
        format!(
            "#iChannel0 \"b.glsl\"\n{}",
            glsl("O = texture(iChannel0, vec2(.5) / iResolution.xy);")
        ),
    );
    assert_eq!(origins(&folder, "a.glsl"), json!([[4, 16, "1 / 0"]]));
    assert_eq!(
        origins(&folder, "a.glsl --time 1 --fps 1 --pass b"),
        json!([[3, 16, "a NaN or infinity read from a texture"]])
    );
}

#[test]
fn a_function_with_no_loop_can_cost_more_than_a_cheap_loop() {
    let folder = Folder::new();
    let waves = "x = sin(x) + pow(x, x) + atan(x); x = sin(x) + pow(x, x) + atan(x);";
    let main = "cheap(P.x) + expensive(P.y) + same_everywhere(iTime)";
    folder.write(
        "a.glsl",
        format!(
            "float cheap(float x) {{ for (int i = 0; i < 4; i++) x += 1.; return x; }}
        float expensive(float x) {{\n{waves}\nreturn x; }}
        float same_everywhere(float x) {{ return atan(atan(atan(atan(atan(x))))); }}\n{}",
            glsl(&format!("O.r = {main};"))
        ),
    );
    folder.write(
        "a.wgsl",
        format!(
            "fn cheap(p: f32) -> f32 {{ var x = p; for (var i = 0; i < 4; i++) {{ x += 1.; }} return x; }}
        fn expensive(p: f32) -> f32 {{ var x = p;\n{waves}\nreturn x; }}
        fn same_everywhere(x: f32) -> f32 {{ return atan(atan(atan(atan(atan(x))))); }}\n{}",
            wgsl(&format!("return vec4f({main});"))
        ),
    );
    for (file, path) in [("a.glsl", "fragment"), ("a.wgsl", "compute")] {
        let profile = report(&folder, &format!("profile {file} --path {path}"));
        let functions = profile["functions"].as_array().unwrap();
        let share = |function: &Value| function["share"].as_f64().unwrap();
        assert_eq!(
            functions
                .iter()
                .map(|function| function["name"].clone())
                .collect::<Value>(),
            json!(["expensive", "cheap", "same_everywhere", "mainImage"])
        );
        assert_eq!(
            [
                &functions[0]["file"],
                &functions[0]["line"],
                &profile["lines"][1]["line"]
            ],
            [&json!(file), &json!(2), &json!(3)]
        );
        assert!(
            share(&functions[0]) > 0.6 && (functions.iter().map(share).sum::<f64>() - 1.0).abs() < 1e-6,
            "{profile}"
        );
        assert!(
            folder
                .run(&format!("profile {file}"))
                .succeeded()
                .stdout
                .contains(&format!("%  {file}:2  expensive\n"))
        );
    }
}

#[test]
fn the_profile_and_a_functions_heat_map_count_only_code_that_runs() {
    let folder = Folder::new();
    let shader = |name: &str, share: &str| {
        format!("float {name}(float x) {{ return sin(x); }}\n")
            + &glsl(&format!(
                "if (P.x > {share} * iResolution.x) return; O.r = {name}(P.y);"
            ))
    };
    folder.write("b.glsl", shader("whole", "1.")).write(
        "a.glsl",
        "#iChannel0 \"b.glsl\"\n".to_owned() + &shader("quarter", ".25"),
    );
    let profile: Value = serde_json::from_str(&folder.run("profile a.glsl --json").succeeded().stdout).unwrap();
    let share = |name: &str| function_figure(&profile, name, "share");
    assert!((share("whole") / share("quarter") - 4.0).abs() < 0.2, "{profile}");
    let work = |x: u32| {
        report(&folder, &format!("render a.glsl --function quarter --pixel {x},0"))["value"]
            .as_u64()
            .unwrap()
    };
    assert!(work(3) > 0 && work(4) == 0);
    folder
        .run("render a.glsl --function quater -o a.png")
        .failed(1, "did you mean `quarter`?");
}

#[test]
fn with_no_output_the_lines_that_make_a_nan_are_listed() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl("O = vec4(sqrt(P.x - 1.));"));
    let listed = folder.run("render a.glsl --view nan --size 4x1").succeeded().stdout;
    assert_eq!(listed, "a.glsl:1: sqrt(-0.5) at 0,0; pixels in all: 1\n");
    assert!(
        folder
            .run("render gallery:first-light --view nan --size 4x4")
            .succeeded()
            .stderr
            .contains("no NaN")
    );
    folder.run("render a.glsl --view work").failed(2, "needs -o");
}

#[test]
fn every_way_to_make_a_nan_or_an_infinity_gives_its_line() {
    let folder = Folder::new();
    // `one` is 1, and `big` is 3e38, but no compiler knows that.
    let in_glsl = [
        (
            "inverse(mat2(one, one, one, one))[0].x",
            "the inverse of a singular matrix",
        ),
        ("inverse(mat4(one - 1.))[0].x", "the inverse of a singular matrix"),
        ("(mat2(big) * mat2(big))[0].x", "a product with a matrix"),
        ("determinant(mat3(big))", "an overflow in determinant"),
        ("outerProduct(vec2(big), vec2(big))[0].x", "3e38 * 3e38"),
        ("reflect(vec2(big), vec2(2. * one)).x", "an overflow in reflect"),
        ("degrees(big)", "degrees(3e38)"),
        (
            "unpackHalf2x16(0x7e00u * uint(one)).x",
            "an unpacked half float that is not finite",
        ),
        ("uintBitsToFloat(0x7fc00000u * uint(one))", "a float made from bits"),
        ("1. / 0.", "a constant that is infinite"),
        ("sin(one + 1. / 0.)", "sin(inf)"),
    ];
    for (expression, operation) in in_glsl {
        let body = format!("float one = step(0., P.x), big = 3e38 * one;\nfloat y = {expression};\nO.r = y;");
        folder.write("a.glsl", glsl(&body));
        assert_eq!(origins(&folder, "a.glsl"), json!([[2, 256, operation]]), "{expression}");
    }
    let in_wgsl = [
        ("(m + m)[0].x", "a sum of matrices"),
        ("(m * 2.)[0].x", "a product with a matrix"),
        ("determinant(m)", "an overflow in determinant"),
        ("ldexp(big, i32(one))", "an overflow in ldexp"),
        ("bitcast<f32>(0x7f800000u * u32(one))", "a float made from bits"),
    ];
    for (expression, operation) in in_wgsl {
        let head = "let one = step(0., P.x); let big = 3e38 * one; let m = mat2x2f(big, 0, 0, big);";
        folder.write(
            "a.wgsl",
            wgsl(&format!("{head}\nlet y = {expression};\nreturn vec4f(y);")),
        );
        assert_eq!(origins(&folder, "a.wgsl"), json!([[2, 256, operation]]), "{expression}");
    }
}

#[test]
fn half_floats_are_checked_and_probed() {
    let folder = Folder::new();
    let body = "let h = f16(300. * step(0., P.x));\nlet y = h * h;\nreturn vec4f(f32(y));";
    folder.write("a.wgsl", format!("enable f16; {}", wgsl(body)));
    assert_eq!(origins(&folder, "a.wgsl"), json!([[2, 256, "300 * 300"]]));
    assert_eq!(
        report(&folder, "render a.wgsl --probe a.wgsl:1 --pixel 0,0")["value"],
        300.0
    );
}

#[test]
fn a_nan_that_an_earlier_frame_left_in_storage_is_named_where_it_is_read_and_where_it_was_made() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        "#iStorage float s[4]\n#iCompute f 4 once\nvoid f(int i) { s[i] = sqrt(float(i) - 9.); }\n".to_owned()
            + &glsl("O = vec4(clamp(s[1], 0., 1.));"),
    );
    folder.write(
        "a.wgsl",
        "struct S { n: u32, at: vec2f }\n#iStorage S s[4]\n#iCompute f 4 once
        fn f(i: u32) { s[i].at.y = log(f32(i)); }\n"
            .to_owned()
            + &wgsl("let first = s[0]; return vec4f(f32(first.n));"),
    );
    let read = "a NaN or infinity read from storage";
    assert_eq!(origins(&folder, "a.glsl --time 0.1"), json!([[4, 256, read]]));
    assert_eq!(origins(&folder, "a.wgsl --time 0.1"), json!([[5, 256, read]]));
    assert_eq!(origins(&folder, "a.wgsl"), json!([[4, 1, "log(0)"]]));

    let earlier = &report(&folder, "render a.glsl --view nan --time 0.1")["earlier"];
    assert_eq!([&earlier["frame"], &earlier["origins"][0]["line"]], [0, 3]);
    let listed = folder.run("render a.wgsl --view nan --time 0.1 --size 1x1").succeeded();
    let producer = "a.wgsl:4: log(0) in invocation 0,0,0; invocations in all: 1; in frame 0";
    assert_eq!(
        listed.stdout,
        format!("{producer}\na.wgsl:5: {read} at 0,0; pixels in all: 1\n")
    );
}

#[test]
fn an_invocation_beyond_the_canvas_is_checked() {
    let folder = Folder::new();
    let head = "#iStorage float s[5000]\n#iCompute f 5000\nvoid f(int i) { s[i] = 1. / float(i - 4321); }\n";
    folder.write("a.glsl", head.to_owned() + &glsl("O = vec4(s[0]);"));
    let listed = folder.run("render a.glsl --view nan --size 4x4").succeeded().stdout;
    assert_eq!(
        listed,
        "a.glsl:3: 1 / 0 in invocation 4321,0,0; invocations in all: 1\n"
    );
}

/// Returns the `figure`, which is "share" or "total", of the function `name` in the JSON output of `profile`.
#[track_caller]
fn function_figure(profile: &Value, name: &str, figure: &str) -> f64 {
    let mut functions = profile["functions"].as_array().unwrap().iter();
    let function = functions.find(|function| function["name"] == name);
    function.unwrap_or_else(|| panic!("no {name} in {profile}"))[figure]
        .as_f64()
        .unwrap()
}

#[test]
fn the_users_lines_are_ranked_by_the_work_of_their_own_calls() {
    let folder = Folder::new();
    let include = "#include <halfshade/noise>\n".to_owned();
    folder.write(
        "a.glsl",
        include.clone()
            + &glsl("\nfloat a = hsFractal3(vec3(P, 0), 1);\nfloat b = hsFractal3(vec3(P, 1), 12);\nO.r = a + b;"),
    );
    folder.write(
        "a.wgsl",
        include
            + &wgsl(
                "\nlet a = hsFractal3(vec3f(P, 0), 1);\nlet b = hsFractal3(vec3f(P, 1), 12);\nreturn vec4f(a + b);",
            ),
    );
    for file in ["a.glsl", "a.wgsl"] {
        let profile = report(&folder, &format!("profile {file}"));
        let lines = profile["lines"].as_array().unwrap();
        let locations: Value = lines[..3]
            .iter()
            .map(|line| json!([line["file"], line["line"]]))
            .collect();
        assert_eq!(locations, json!([[file, 4], [file, 3], [file, 5]]));
        let total = |rank: usize| lines[rank]["total"].as_f64().unwrap();
        assert!((10.0..12.1).contains(&(total(0) / total(1))), "{profile}");
        assert!((total(0) + total(1) + total(2) - 1.0).abs() < 1e-6, "{profile}");
        assert!((function_figure(&profile, "mainImage", "total") - 1.0).abs() < 1e-6);
        assert!(function_figure(&profile, "mainImage", "share") < 0.01);

        let table = folder.run(&format!("profile {file} --size 16x16")).succeeded().stdout;
        assert!(table.lines().nth(1).unwrap().contains(&format!("{file}:4")), "{table}");
    }
}

#[test]
fn a_line_that_holds_both_a_call_and_its_callee_counts_the_work_once() {
    let folder = Folder::new();
    let text = "float g(float x) { return sin(x); } float f(float x) { return g(x) + g(2. * x); }\n".to_owned();
    folder.write("a.glsl", text + &glsl("O.r = f(P.x);\nO.g = sin(P.x) + sin(2. * P.y);"));
    let profile = report(&folder, "profile a.glsl");
    for line in profile["lines"].as_array().unwrap() {
        assert!((line["total"].as_f64().unwrap() - 0.5).abs() < 1e-6, "{profile}");
    }
}

#[test]
fn a_loop_counter_is_not_charged_for_each_iteration() {
    let folder = Folder::new();
    let waves = "x = sin(x * 1.7) + pow(abs(x) + 1., .3) * cos(x);\n".repeat(60);
    folder.write(
        "a.glsl",
        format!(
            "float heavy(float x) {{ {waves} return x; }}
            float light(float x) {{ for (int i = 0; i < 20 + iFrame; i++) x += .5; return x; }}\n{}",
            glsl("O = vec4(heavy(P.x) + light(P.y));")
        ),
    );
    folder.write(
        "a.wgsl",
        format!(
            "fn heavy(p: f32) -> f32 {{ var x = p; {waves} return x; }}
            fn light(p: f32) -> f32 {{ var x = p; var i = 0; while i < 20 + iFrame {{ x += .5; i++; }} return x; }}\n{}",
            wgsl("return vec4f(heavy(P.x) + light(P.y));")
        ),
    );
    for file in ["a.glsl", "a.wgsl"] {
        let share = function_figure(&report(&folder, &format!("profile {file}")), "heavy", "share");
        assert!((0.92..0.97).contains(&share), "{file}: {share}");
    }
}

#[test]
fn a_compute_pass_is_profiled_by_its_invocations_whatever_the_canvas() {
    let folder = Folder::new();
    let head =
        "#iStorage float s[1024]\n#iCompute fill 1024\nvoid fill(int i) {\ns[i] = atan(uintBitsToFloat(uint(i))); }\n";
    folder.write("a.glsl", head.to_owned() + &glsl("O.r = atan(P.x); O.g = s[1];"));
    // There are four invocations for each pixel.
    let profile = report(&folder, "profile a.glsl");
    assert!(
        (function_figure(&profile, "fill", "total") - 0.8).abs() < 0.02,
        "{profile}"
    );
    assert_eq!(profile["lines"][0]["line"], 4);
}
