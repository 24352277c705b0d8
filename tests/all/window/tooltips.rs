//! The studio's tooltips, and its layout with long names and numbers.

use super::harness::Viewer;
use super::widgets::open;
use crate::support::{Folder, glsl};

/// Rests the pointer on each widget, and waits for a tooltip that starts with the text beside its label.
fn expect_tooltips(viewer: &Viewer, tooltips: &[(&str, &str)]) {
    for (label, tooltip) in tooltips {
        let (x, y) = viewer.middle_of(label);
        viewer.hover(x as i32, y as i32);
        viewer.wait_until(&format!("the tooltip of {label}"), || viewer.has(tooltip));
    }
}

#[test]
fn each_kind_of_control_has_a_tooltip() {
    let folder = Folder::new();
    let declarations = "#define X 0.5 // [0, 2]\n#define TINT vec3(0, 1, 0) // [color]\n";
    folder.write(
        "a.glsl",
        format!("{declarations}{}", glsl("O = vec4(X * TINT + sin(P.x) / 9., 1);")),
    );
    let viewer = open(&folder, "--paused");
    let tweak_tab = [
        ("GPU", "See how long each frame"),
        ("X value", "Drag sideways"),
        ("X slider", "Drag between 0 and 2"),
        ("TINT hex", "Type a colour"),
        ("Color", "Open the colour picker"),
        // This button is disabled.
        ("Write", "Put these values"),
    ];
    expect_tooltips(&viewer, &tweak_tab);
    viewer.click("Passes");
    let passes_tab = [
        ("loops", "Show how many loop iterations"),
        ("exposure slider", "Brighten or darken"),
        ("pass a", "Show a in the picture"),
    ];
    expect_tooltips(&viewer, &passes_tab);
    viewer.click("Work");
    expect_tooltips(&viewer, &[("mainImage, line 3", "Click to show where")]);
}

#[test]
fn a_long_name_is_shown_whole_above_its_widgets() {
    let folder = Folder::new();
    let name = "ATMOSPHERIC_SCATTERING_DENSITY_AT_SEA_LEVEL_IN_THE_MORNING";
    let body = format!("O = vec4({name});");
    folder.write("a.glsl", format!("#define {name} 0.5 // [0, 2]\n{}", glsl(&body)));
    let viewer = open(&folder, "--paused");
    let [_, top, right, bottom] = viewer.find(name);
    let [_, field_top, field_right, _] = viewer.find(&format!("{name} value"));
    assert!(bottom - top > 20, "the name has one line");
    assert!(right <= field_right && bottom <= field_top);
}

#[test]
fn long_numbers_stay_inside_the_panel_and_keep_their_digits() {
    let folder = Folder::new();
    let numbers = "0.12345678,-1234.5678,0.00001234,0.70710678";
    let declarations = format!("#iUniform vec4 plane = vec4({numbers})\n#iUniform float below = 1.0 in {{ 0, 2 }}\n");
    folder.write("a.glsl", declarations + &glsl("O = abs(plane) * below;"));
    let viewer = open(&folder, "--paused");
    let panel_right = viewer.find("GPU")[2];
    assert!(viewer.find("below slider")[2] <= panel_right + 1);

    // Return takes the text of the field as it stands, which must not be the rounded one.
    viewer.click("plane value");
    viewer.press("Return");
    viewer.click("Copy");
    let copied = viewer.display.clipboard();
    assert!(copied.starts_with("--set plane=0.12345678,"), "{copied}");
}

#[test]
fn the_work_tab_says_so_if_there_is_nothing_to_count() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl("O = vec4(1);"));
    let viewer = open(&folder, "--paused");
    viewer.click("Work");
    viewer.find("This frame has no work to count.");
}
