//! The library's `text` module: its character macros, its number formatting and its font.

use std::collections::BTreeSet;

use super::files::read;
use super::harness::{LANGUAGES, SIDE, run};
use crate::support::{floats, repository};

/// The number of printable ASCII characters, not counting the space.
const GLYPH_COUNT: usize = 94;

/// Runs `statements`, which print text, and returns the lines that are not empty, once for each language. The text is
/// laid out with one character per pixel, and each pixel outputs its character's code.
fn printed_lines(statements: &str) -> [Vec<String>; 2] {
    let body = format!(
        "hsTextAt(vec2(0.5 * pixel.x, -pixel.y), O.xy, 1.0);\n{statements}\nresult = vec4(float(hsCharHere()));"
    );
    LANGUAGES.map(|language| {
        let mut lines = Vec::new();
        for row in run(language, "text", "", &body).chunks(SIDE) {
            let characters: String = row.iter().map(|pixel| char::from(pixel[0] as u8)).collect();
            let line = characters.trim_end();
            if !line.is_empty() {
                lines.push(line.to_owned());
            }
        }
        lines
    })
}

#[test]
fn the_character_macros_cover_printable_ascii_and_are_documented() {
    let module = read(&repository("shaders/lib/text.glsl"));
    let names: Vec<_> = module
        .lines()
        .filter_map(|line| line.strip_prefix("#define ")?.split(' ').next())
        .collect();
    let rows: Vec<_> = names.chunks(SIDE).map(|row| row.join(" ")).collect();
    for lines in printed_lines(&rows.join(" _NEWLINE ")) {
        assert_eq!(lines.concat(), (' '..='~').collect::<String>());
    }
    let reference = read(&repository("docs/library.md"));
    for name in names.iter().filter(|name| name.len() > 2) {
        assert!(reference.contains(&format!("`{name}`")), "docs/library.md lacks {name}");
    }
}

#[test]
fn numbers_are_formatted_like_printf() {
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
    for lines in printed_lines(&cases.map(|(statements, _)| statements).join(" _NEWLINE\n")) {
        assert_eq!(lines, cases.map(|(_, text)| text));
    }
}

#[test]
fn glyphs_are_distinct_and_stay_in_their_cells() {
    const CELL_WIDTH: usize = 12;
    const CELL_HEIGHT: usize = 24;
    const WIDTH: usize = GLYPH_COUNT * CELL_WIDTH;

    // The glyphs are drawn in one row of cells. Each pixel is the signed distance to its cell's glyph.
    let source = "#include <halfshade/text>
    void mainImage(out vec4 result, in vec2 pixel) {
        result = vec4(hsGlyph(vec2(mod(pixel.x, 12.0), pixel.y) / 24.0, 33 + int(pixel.x) / 12));
    }";
    let pixels = floats("glyphs.glsl", source, [WIDTH as u32, CELL_HEIGHT as u32], 0.0);

    let mut earlier_glyphs = BTreeSet::new();
    for (index, character) in ('!'..='~').enumerate() {
        let mut covered = Vec::new();
        for y in 0..CELL_HEIGHT {
            for x in 0..CELL_WIDTH {
                if pixels[WIDTH * y + CELL_WIDTH * index + x][0] < 0.0 {
                    covered.push((x, y));
                }
            }
        }
        assert!(!covered.is_empty(), "{character} is blank");
        let has_margins = covered.iter().all(|(x, _)| (1..CELL_WIDTH - 1).contains(x));
        assert!(has_margins, "{character} touches its neighbours");
        assert!(
            earlier_glyphs.insert(covered),
            "{character} looks like an earlier character"
        );
    }
}

#[test]
fn both_languages_have_the_same_font() {
    let [glsl, wgsl] = LANGUAGES.map(|language| {
        let module = read(&repository(&format!("shaders/lib/text.{language}")));
        let rows = module.lines().filter_map(|line| line.split_once("(0x"));
        rows.map(|(_, strokes)| strokes.to_owned()).collect::<Vec<_>>()
    });
    assert_eq!(glsl.len(), GLYPH_COUNT);
    assert_eq!(glsl, wgsl);
}
