//! Where a NaN starts, and where the work goes.

use serde_json::{Value, json};

use crate::support::{Folder, glsl, wgsl};

#[track_caller]
fn report(folder: &Folder, command: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("{command} --size 16x16 --json")).succeeded().stdout).unwrap()
}

/// Each origin's line, pixels and operation.
#[track_caller]
fn origins(folder: &Folder, arguments: &str) -> Value {
    let report = report(folder, &format!("render {arguments} --view nan"));
    report["origins"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| json!([one["line"], one["pixels"], one["example"]["operation"]]))
        .collect()
}

#[test]
fn what_is_undefined_is_named_although_a_clamp_hides_it() {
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
fn a_pixel_counts_once_for_its_first_fault_and_is_marked() {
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
            .map(|one| json!([one[0], one[1]]))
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
fn a_buffer_is_blamed_and_not_those_who_read_it_unless_it_is_an_old_fault() {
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
        json!([[3, 16, "a lookup that holds one already"]])
    );
}

#[test]
fn a_function_with_no_loop_can_be_dearer_than_a_cheap_loop() {
    let folder = Folder::new();
    let waves = "x = sin(x) + pow(x, x) + atan(x); x = sin(x) + pow(x, x) + atan(x);";
    let main = "cheap(P.x) + dear(P.y) + steady(iTime)";
    folder.write(
        "a.glsl",
        format!(
            "float cheap(float x) {{ for (int i = 0; i < 4; i++) x += 1.; return x; }}
        float dear(float x) {{\n{waves}\nreturn x; }}
        float steady(float x) {{ return atan(atan(atan(atan(atan(x))))); }}\n{}",
            glsl(&format!("O.r = {main};"))
        ),
    );
    folder.write(
        "a.wgsl",
        format!(
            "fn cheap(p: f32) -> f32 {{ var x = p; for (var i = 0; i < 4; i++) {{ x += 1.; }} return x; }}
        fn dear(p: f32) -> f32 {{ var x = p;\n{waves}\nreturn x; }}
        fn steady(x: f32) -> f32 {{ return atan(atan(atan(atan(atan(x))))); }}\n{}",
            wgsl(&format!("return vec4f({main});"))
        ),
    );
    for (file, path) in [("a.glsl", "fragment"), ("a.wgsl", "compute")] {
        let profile = report(&folder, &format!("profile {file} --path {path}"));
        let (functions, share) = (profile["functions"].as_array().unwrap(), |one: &Value| {
            one["share"].as_f64().unwrap()
        });
        assert_eq!(
            functions.iter().map(|one| one["name"].clone()).collect::<Value>(),
            json!(["dear", "cheap", "steady", "mainImage"])
        );
        assert_eq!(
            [
                &functions[0]["file"],
                &functions[0]["line"],
                &profile["lines"][0]["line"]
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
                .contains(&format!("%  {file}:2  dear\n"))
        );
    }
}

#[test]
fn only_what_runs_is_counted_in_all_passes_and_on_a_functions_map() {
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
    let share = |name: &str| {
        profile["functions"]
            .as_array()
            .unwrap()
            .iter()
            .find(|one| one["name"] == name)
            .unwrap()["share"]
            .as_f64()
            .unwrap()
    };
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
    folder.write("a.glsl", crate::support::glsl("O = vec4(sqrt(P.x - 1.));"));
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
