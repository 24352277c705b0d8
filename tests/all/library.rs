//! The shader library, run in both languages against answers that are known without it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Folder, floats, repository, shader_floats};

pub const LANGUAGES: [&str; 2] = ["glsl", "wgsl"];
const CASES: &str = include_str!("library/cases.txt");
/// The side of every canvas here, which the cases that read picture.glsl rely on.
const SIDE: usize = 32;

pub fn read(file: &Path) -> String {
    fs::read_to_string(file)
        .unwrap_or_else(|error| panic!("{}: {error}", file.display()))
        .replace('\r', "")
}

/// What a folder holds, in order of name.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    entries.sort();
    entries
}

/// Draws `source` as if it stood in `file`, beside the other files of that folder.
pub fn draw(file: &Path, source: &str, size: [u32; 2], time: f64) -> Vec<[f32; 4]> {
    let name = |file: &Path| file.file_name().unwrap().to_string_lossy().into_owned();
    let copy = Folder::new();
    for sibling in list(file.parent().unwrap()).iter().filter(|sibling| sibling.is_file()) {
        copy.write(&name(sibling), read(sibling));
    }
    shader_floats(copy.write(&name(file), source).path(&name(file)), size, time)
}

/// Runs the statements `body`, which set `result` from the pixel's `index` or its centre `pixel`.
fn run(language: &str, module: &str, directives: &str, body: &str) -> Vec<[f32; 4]> {
    let main = match language {
        "glsl" => format!(
            "void mainImage(out vec4 result, in vec2 pixel) {{
                int index = int(pixel.x) + {SIDE} * int(pixel.y);\n{body}\n}}"
        ),
        _ => format!(
            "fn mainImage(pixel: vec2f) -> vec4f {{
                let index = i32(pixel.x) + {SIDE} * i32(pixel.y);
                var result = vec4f(0.0);\n{body}\nreturn result;\n}}"
        ),
    };
    let source = format!("{directives}\n#include <halfshade/{module}>\n#include \"world.{language}\"\n{main}\n");
    draw(
        &repository(&format!("tests/all/library/{module}.{language}")),
        &source,
        [SIDE as u32; 2],
        0.0,
    )
}

/// An expression of four floats at each pixel, once for each language.
fn plot(module: &str, expression: &str) -> [Vec<[f32; 4]>; 2] {
    LANGUAGES.map(|language| run(language, module, "", &format!("result = vec4({expression});")))
}

struct Case {
    line: usize,
    expression: &'static str,
    answer: Vec<f32>,
    tolerance: f32,
}

/// The cases that share one shader.
struct Section {
    module: &'static str,
    directives: String,
    cases: Vec<Case>,
}

fn sections() -> Vec<Section> {
    let mut sections = Vec::new();
    for (index, line) in CASES
        .lines()
        .enumerate()
        .filter(|(_, line)| !line.is_empty() && !line.starts_with("//"))
    {
        if line.starts_with('[') {
            let module = line.trim_matches(['[', ']']);
            sections.push(Section {
                module,
                directives: String::new(),
                cases: Vec::new(),
            });
            continue;
        }
        let section = sections.last_mut().expect("a case comes before any [module]");
        if line.starts_with('#') {
            section.directives += &format!("{line}\n");
            continue;
        }
        let (expression, rest) = line.split_once(" => ").unwrap_or_else(|| panic!("no answer in {line}"));
        let (answer, tolerance) = rest.split_once(" ~ ").unwrap_or((rest, "0.0002"));
        let answer = answer.split(' ').map(|number| number.parse().unwrap()).collect();
        section.cases.push(Case {
            line: index + 1,
            expression,
            answer,
            tolerance: tolerance.parse().unwrap(),
        });
    }
    sections
}

fn check_cases(language: &str) {
    let mut failures = Vec::new();
    for Section {
        module,
        directives,
        cases,
    } in sections()
    {
        let statement = |(index, case): (usize, &Case)| {
            let padding = ", 0.0".repeat(4 - case.answer.len());
            let (statements, expression) = case
                .expression
                .split_at(case.expression.rfind(';').map_or(0, |end| end + 1));
            format!("if (index == {index}) {{ {statements} result = vec4({expression}{padding}); }}")
        };
        let body = cases.iter().enumerate().map(statement).collect::<Vec<_>>().join("\n");
        for (case, result) in cases.iter().zip(run(language, module, &directives, &body)) {
            let Case {
                line,
                expression,
                answer,
                tolerance,
            } = case;
            if !answer
                .iter()
                .zip(result)
                .all(|(wanted, found)| (wanted - found).abs() <= *tolerance)
            {
                failures.push(format!(
                    "cases.txt:{line}: {expression} is {:?}, not {answer:?}",
                    &result[..answer.len()]
                ));
            }
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn glsl_functions_give_known_answers() {
    check_cases("glsl");
}

#[test]
fn wgsl_functions_give_known_answers() {
    check_cases("wgsl");
}

#[test]
fn penumbrae_widen_with_distance() {
    // Each pixel crosses the edge of the ball's shadow, 1.25, 2.5, 5 and 10 units behind the ball's centre.
    let shadow = |distance: f32| {
        let point = format!("vec3(0.5 + float(index) / 1024.0, 3.0, {distance:?})");
        format!("hsSoftShadow({point}, -Z, hsDirectionalLight(-Z, X), 24.0)")
    };
    let distances = [1.25, 2.5, 5.0, 10.0];
    for pixels in plot("shadow", &distances.map(shadow).join(", ")) {
        for (channel, distance) in distances.into_iter().enumerate() {
            // A disc 1/24 radian in radius goes from 10% to 90% uncovered over 1.374 of its radii.
            let wanted = 1.374 * distance / 24.0;
            let width = pixels
                .iter()
                .filter(|pixel| (0.1..0.9).contains(&pixel[channel]))
                .count() as f32
                / 1024.0;
            assert!(
                (width / wanted - 1.0).abs() < 0.2,
                "at {distance} the penumbra is {width} wide, not {wanted}"
            );
            let banded = pixels
                .windows(2)
                .any(|pair| pair[1][channel] < pair[0][channel] - 0.005);
            assert!(!banded, "at {distance} the penumbra darkens on its way out");
        }
    }
}

#[test]
fn random_numbers_are_even_and_unrelated() {
    let numbers = "hsRandom(index), hsRandom2(pixel - 16.0), hsRandom3(pixel.xxy * (X + Z)), hsNoise2(pixel - 0.5)";
    for pixels in plot("noise", numbers) {
        for channel in 0..4 {
            let values: Vec<_> = pixels.iter().map(|pixel| pixel[channel]).collect();
            // Each bound is about four standard deviations for 1,024 independent numbers.
            for quarter in [0.0, 1.0, 2.0, 3.0] {
                let count = values.iter().filter(|value| (4.0 * **value).floor() == quarter).count();
                assert!(
                    (200..312).contains(&count),
                    "channel {channel} has {count} in quarter {quarter}"
                );
            }
            for gap in [1, SIDE] {
                let products = values.iter().zip(&values[gap..]).map(|(a, b)| (a - 0.5) * (b - 0.5));
                let correlation = 12.0 * products.sum::<f32>() / values.len() as f32;
                assert!(
                    correlation.abs() < 0.125,
                    "channel {channel} has a correlation of {correlation}"
                );
            }
        }
    }
}

#[test]
fn noise_is_continuous_and_in_range() {
    // A line through the origin in steps of 0.01. No octave is steeper than 1.5 along an axis.
    let p = "(vec3(0.48, 0.6, -0.64) * 0.01 * float(index - 512))";
    let noises = format!("hsNoise2({p}.xy), hsNoise3({p}), hsFractal2({p}.xy, 4), hsFractal3({p}, 4)");
    for pixels in plot("noise", &noises) {
        for (channel, steepest) in [0.026, 0.026, 0.052, 0.052].into_iter().enumerate() {
            assert!(pixels.iter().all(|pixel| (0.0..=1.0).contains(&pixel[channel])));
            assert!(
                pixels
                    .windows(2)
                    .all(|pair| (pair[1][channel] - pair[0][channel]).abs() < steepest)
            );
            assert!(
                pixels
                    .iter()
                    .any(|pixel| (pixel[channel] - pixels[0][channel]).abs() > 0.1)
            );
        }
    }
}

#[test]
fn the_slope_of_noise_is_its_derivative() {
    let p = "(0.173 * pixel - 3.0)";
    let rise = |axis| format!("hsNoise2({p} + 0.001 * {axis}.xy) - hsNoise2({p} - 0.001 * {axis}.xy)");
    for pixels in plot(
        "noise",
        &format!("hsNoiseSlope({p}).yz, vec2({}, {}) / 0.002", rise("X"), rise("Y")),
    ) {
        assert!(
            pixels
                .iter()
                .all(|[x, y, along_x, along_y]| (x - along_x).hypot(y - along_y) < 0.01)
        );
    }
}

#[test]
fn the_sky_is_brightest_toward_the_sun() {
    // The pixels cover the upper half of the sky, and the sun stands on one of them in each of four rows.
    let rows = [0, 3, 12, 25];
    let sky = |row: usize| {
        format!("hsSky(hsDirection(0.19 * pixel.x, 0.048 * pixel.y), hsDirection(0.19 * 7.5, 0.048 * {row}.5)).g")
    };
    for pixels in plot("basics", &rows.map(sky).join(", ")) {
        for (channel, row) in rows.into_iter().enumerate() {
            let brightest = (0..pixels.len()).max_by(|&a, &b| pixels[a][channel].total_cmp(&pixels[b][channel]));
            assert_eq!(brightest, Some(7 + SIDE * row));
        }
    }
}

/// What the statements write, read back from a grid of one character a pixel, in each language.
fn written(statements: &str) -> [Vec<String>; 2] {
    let body = format!(
        "hsTextAt(vec2(0.5 * pixel.x, -pixel.y), O.xy, 1.0);\n{statements}\nresult = vec4(float(hsCharHere()));"
    );
    LANGUAGES.map(|language| {
        let line = |row: &[[f32; 4]]| row.iter().map(|pixel| char::from(pixel[0] as u8)).collect::<String>();
        let pixels = run(language, "text", "", &body);
        pixels
            .chunks(SIDE)
            .map(|row| line(row).trim_end().to_owned())
            .filter(|line| !line.is_empty())
            .collect()
    })
}

#[test]
fn the_letters_spell_printable_ascii() {
    let module = read(&repository("shaders/lib/text.glsl"));
    let names: Vec<_> = module
        .lines()
        .filter_map(|line| line.strip_prefix("#define ")?.split(' ').next())
        .collect();
    let rows: Vec<_> = names.chunks(SIDE).map(|row| row.join(" ")).collect();
    for lines in written(&rows.join(" _NEWLINE ")) {
        assert_eq!(lines.concat(), (' '..='~').collect::<String>());
    }
    let reference = read(&repository("docs/library.md"));
    for name in names.iter().filter(|name| name.len() > 2) {
        assert!(reference.contains(&format!("`{name}`")), "docs/library.md lacks {name}");
    }
}

#[test]
fn numbers_are_written_as_printf_writes_them() {
    let cases = [
        (
            "hsInt(0); _SPACE hsInt(9); _SPACE hsInt(10); _SPACE hsInt(-999);",
            "0 9 10 -999",
        ),
        (
            "hsInt(2147483647); _SPACE hsInt(-2147483647 - 1);",
            "2147483647 -2147483648",
        ),
        (
            "hsDigits(7u, 12); _SPACE hsDigits(4294967295u, 2);",
            "000000000007 4294967295",
        ),
        (
            "hsFloat(-3.14159, 3); _SPACE hsFloat(0.05, 2); _SPACE hsFloat(2.6, 0);",
            "-3.142 0.05 3",
        ),
        (
            "hsFloat(9.999, 2); _SPACE hsFloat(-0.001, 1); _SPACE hsFloat(0.1, 99);",
            "10.00 -0.0 0.1000000",
        ),
        ("hsFloat(999999936.0, 1); _SPACE hsFloat(1e9, 2);", "999999936.0 1.00e9"),
        (
            "hsFloat(-9.999e12, 2); _SPACE hsFloat(1.5e38, 4);",
            "-1.00e13 1.5000e38",
        ),
        (
            "hsFloat(1.0 / ZERO, 2); _SPACE hsFloat(-1.0 / ZERO, 2); _SPACE hsFloat(sqrt(ZERO - 1.0), 2);",
            "inf -inf NaN",
        ),
    ];
    for lines in written(&cases.map(|(statements, _)| statements).join(" _NEWLINE\n")) {
        assert_eq!(lines, cases.map(|(_, text)| text));
    }
}

#[test]
fn glyphs_are_distinct_and_stay_in_their_cells() {
    // Each cell is 12 by 24 pixels, and each pixel is a distance.
    let main = "void mainImage(out vec4 result, in vec2 pixel) {
        result = vec4(hsGlyph(vec2(mod(pixel.x, 12.0), pixel.y) / 24.0, 33 + int(pixel.x) / 12));
    }";
    let pixels = floats(
        "glyphs.glsl",
        &format!("#include <halfshade/text>\n{main}"),
        [94 * 12, 24],
        0.0,
    );
    let mut seen = BTreeSet::new();
    for (index, character) in ('!'..='~').enumerate() {
        let cell = (0..24).flat_map(|y| (0..12).map(move |x| (x, y)));
        let inked: Vec<_> = cell
            .filter(|(x, y)| pixels[94 * 12 * y + 12 * index + x][0] < 0.0)
            .collect();
        assert!(!inked.is_empty(), "{character} is blank");
        assert!(
            inked.iter().all(|(x, _)| (1..11).contains(x)),
            "{character} touches its neighbours"
        );
        assert!(seen.insert(inked), "{character} looks like an earlier character");
    }
}

#[test]
fn both_languages_have_the_same_font() {
    let [glsl, wgsl] = LANGUAGES.map(|language| {
        let module = read(&repository(&format!("shaders/lib/text.{language}")));
        let rows = module.lines().filter_map(|line| line.split_once("(0x"));
        rows.map(|(_, strokes)| strokes.to_owned()).collect::<Vec<_>>()
    });
    assert_eq!(glsl.len(), 94);
    assert_eq!(glsl, wgsl);
}

#[test]
fn every_easing_curve_runs_from_0_to_1_without_a_jump() {
    // Each row is a curve, and each pixel looks just before and after one time, from 0 to 1.
    let ease =
        |nudge: &str| format!("hsEase(index / 32 % 11 + HS_IN * (index / 352), (pixel.x - 0.5) / 31.0 + {nudge})");
    for pixels in plot("easing", &["0.0", "-0.00001", "0.00001", "0.0"].map(ease).join(", ")) {
        for (curve, row) in pixels.chunks(SIDE).enumerate() {
            assert!(
                row[0][0].abs() < 1e-6 && (row[SIDE - 1][0] - 1.0).abs() < 0.001,
                "curve {curve} misses an end"
            );
            assert!(
                row.iter().all(|[_, before, after, _]| (after - before).abs() < 0.01),
                "curve {curve} jumps"
            );
        }
    }
}

/// A function or a struct at the top level of a module.
struct Item {
    declaration: String,
    comment: String,
}

impl Item {
    /// Its name, then the names of its parameters, in either language.
    fn names(&self) -> Vec<&str> {
        let (head, parameters) = self.declaration.split_once('(').unwrap_or((&self.declaration, ""));
        let parameters = parameters.split(')').next().unwrap().split(',');
        let parameters = parameters.filter_map(|one| one.split(':').next()?.split_whitespace().last());
        head.split(' ').nth(1).into_iter().chain(parameters).collect()
    }
}

fn items(file: &Path) -> Vec<Item> {
    let source = read(file);
    let lines: Vec<_> = source.lines().collect();
    let item = |pair: &[&str]| {
        let declaration = pair[1]
            .strip_suffix(" {")
            .filter(|line| !line.starts_with(' '))?
            .to_owned();
        let comment = pair[0]
            .strip_prefix("// ")
            .unwrap_or_else(|| panic!("{declaration} has no comment"));
        Some(Item {
            declaration,
            comment: comment.to_owned(),
        })
    };
    lines.windows(2).filter_map(item).collect()
}

/// The GLSL file of each module, whether or not it exists.
fn modules() -> BTreeSet<PathBuf> {
    list(&repository("shaders/lib"))
        .iter()
        .map(|file| file.with_extension("glsl"))
        .collect()
}

#[test]
fn both_languages_have_the_same_functions() {
    for module in modules() {
        let [glsl, wgsl] = LANGUAGES.map(|language| {
            let items = items(&module.with_extension(language));
            items
                .iter()
                .map(|item| format!("{}: {}", item.names().join(" "), item.comment))
                .collect::<Vec<_>>()
        });
        assert_eq!(glsl, wgsl, "in {}", module.display());
    }
}

#[test]
fn every_function_has_the_prefix_and_a_case() {
    let sections = sections();
    for module in modules() {
        let own = sections
            .iter()
            .filter(|section| module.file_stem().unwrap() == section.module);
        let cases: Vec<_> = own
            .flat_map(|section| section.cases.iter().map(move |case| (section, case)))
            .collect();
        assert!(!cases.is_empty(), "{} has no cases", module.display());
        for item in items(&module)
            .iter()
            .filter(|item| !item.declaration.starts_with("struct Hs"))
        {
            let call = format!("{}(", item.names()[0]);
            assert!(
                call.starts_with("hs") && !call.starts_with("hs_"),
                "{call}) has the wrong prefix"
            );
            let calls = |(section, case): &(&Section, &Case)| {
                case.expression.contains(&call) || section.directives.contains(&call)
            };
            assert!(cases.iter().any(calls), "{call}) has no case in cases.txt");
        }
    }
}

#[test]
fn the_reference_lists_every_function_with_its_comment() {
    let reference = read(&repository("docs/library.md")).replace('\\', "");
    let mut count = 0;
    for item in modules().iter().flat_map(|module| items(module)) {
        let listed = |row: &str| row.starts_with(&format!("| `{}", item.declaration)) && row.contains(&item.comment);
        assert!(
            reference.lines().any(listed),
            "docs/library.md lacks | `{}` | {} |",
            item.declaration,
            item.comment
        );
        count += 1;
    }
    let tables = &reference[reference.find("| Declaration |").unwrap()..];
    let rows = tables
        .lines()
        .filter(|row| row.starts_with("| `") && !row.contains("You supply"));
    assert_eq!(
        rows.count(),
        count,
        "docs/library.md lists something that the library lacks"
    );
}
