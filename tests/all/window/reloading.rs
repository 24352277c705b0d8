//! Hot reloading, for every way in which a file can be saved.

use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;

use image::{Rgb, RgbImage};

use super::harness::*;
use crate::support::{Folder, glsl};

#[test]
fn saving_in_place_by_rename_and_by_delete_reloads_every_time() {
    let folder = Folder::new();
    folder.write("a.glsl", flat_shader(RED));
    let viewer = Viewer::open_small(&folder, "");
    for round in 1..=4 {
        folder.write("a.glsl", flat_shader([round, 0, 1]));
        viewer.wait_for_color([round, 0, 1]);
        folder.write("a.tmp", flat_shader([round, 0, 2]));
        fs::rename(folder.path("a.tmp"), folder.path("a.glsl")).unwrap();
        viewer.wait_for_color([round, 0, 2]);
        fs::remove_file(folder.path("a.glsl")).unwrap();
        folder.write("a.glsl", flat_shader([round, 0, 3]));
        viewer.wait_for_color([round, 0, 3]);
    }
    viewer.wait_for_no_error();
}

#[test]
fn includes_are_watched_even_before_they_exist() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        format!(
            "// #include \"gone.glsl\"\n#include \"lib/deep/b.glsl\"\n{}",
            glsl("O = C;")
        ),
    );
    let viewer = Viewer::open_small(&folder, "");
    viewer.wait_for_error("lib/deep/b.glsl");
    folder.write("lib/deep/b.glsl", "#define C vec4(1, 0, 0, 1)");
    viewer.wait_for_color(RED);
    folder.write("lib/deep/b.glsl", "#define C vec4(0, 1, 0, 1)");
    viewer.wait_for_color(GREEN);
}

#[test]
fn an_image_on_a_channel_reloads() {
    let folder = Folder::new();
    let write_texture = |color| {
        RgbImage::from_pixel(4, 4, Rgb(color))
            .save(folder.path("wall.png"))
            .unwrap()
    };
    write_texture(RED);
    folder.write(
        "a.glsl",
        format!("#iChannel0 \"wall.png\"\n{}", glsl("O = texture(iChannel0, vec2(.5));")),
    );
    let viewer = Viewer::open_small(&folder, "");
    viewer.wait_for_color(RED);
    folder.write("wall.png", "no picture");
    viewer.wait_for_error("wall.png");
    write_texture(BLUE);
    viewer.wait_for_color(BLUE);
    viewer.wait_for_no_error();
}

#[test]
fn a_save_while_paused_shows_the_new_code_at_the_same_time() {
    let folder = Folder::new();
    folder.write("a.glsl", numbers_shader(&["round(iTime * 20.)", "1"]));
    let viewer = Viewer::open_small(&folder, "");
    viewer.wait_for_numbers(|[ticks, _]| ticks > 2);
    let ticks = (viewer.pause() * 20.0).round() as i32;
    folder.write("a.glsl", numbers_shader(&["round(iTime * 20.)", "2"]));
    viewer.expect_numbers([ticks, 2]);
    assert!(viewer.title().contains("paused"));
}

#[test]
fn rendering_continues_during_a_compile_and_the_last_edit_wins() {
    let folder = Folder::with_own_compiler();
    folder.write("a.glsl", numbers_shader(&["iFrame", "1"]));
    let viewer = Viewer::open_small(&folder, "");
    viewer.wait_for_numbers(|[_, version]| version == 1);
    // Stopping the compiler simulates a very slow compile.
    viewer.signal_compilers("STOP");
    folder.write("a.glsl", numbers_shader(&["iFrame", "2"]));
    wait_grace_period();
    let [before, _] = viewer.numbers();
    assert_eq!(viewer.wait_for_numbers(|[frame, _]| frame > before + 3)[1], 1);
    folder.write("a.glsl", numbers_shader(&["iFrame", "3"]));
    viewer.wait_for_numbers(|[_, version]| version == 3);
    viewer.signal_compilers("CONT");
    wait_grace_period();
    assert_eq!(viewer.numbers::<2>()[1], 3);
}

#[test]
fn a_burst_of_saves_ends_with_the_last_version() {
    let folder = Folder::new();
    folder.write("a.glsl", flat_shader(RED));
    let viewer = Viewer::open_small(&folder, "");
    viewer.wait_for_color(RED);
    for round in 0..=200 {
        folder.write(
            "a.glsl",
            if round % 7 == 3 {
                "broken".into()
            } else {
                flat_shader([0, round, 9])
            },
        );
        std::thread::sleep(std::time::Duration::from_millis((round % 6).into()));
    }
    viewer.wait_for_color([0, 200, 9]);
    viewer.wait_for_no_error();
}

#[test]
fn a_half_written_file_keeps_the_old_shader_until_the_write_completes() {
    let folder = Folder::new();
    folder.write("a.glsl", flat_shader(RED));
    let viewer = Viewer::open_small(&folder, "");
    viewer.wait_for_color(RED);
    let text = flat_shader(GREEN);
    let mut file = fs::File::create(folder.path("a.glsl")).unwrap();
    file.write_all(&text.as_bytes()[..50]).unwrap();
    viewer.wait_for_error("a.glsl");
    viewer.wait_for_color(RED);
    file.write_all(&text.as_bytes()[50..]).unwrap();
    viewer.wait_for_color(GREEN);
    viewer.wait_for_no_error();
}

#[test]
fn the_shaders_folder_can_be_deleted_and_recreated_even_if_it_is_the_working_folder() {
    for (working_folder, shader) in [("", "sub/a.glsl"), ("sub", "a.glsl")] {
        let folder = Folder::new();
        folder.write("sub/a.glsl", flat_shader(RED));
        let arguments = format!("{shader} --size 240x240");
        let viewer = Viewer::open_with(&folder, &arguments, |command| {
            command.current_dir(folder.path(working_folder))
        });
        viewer.wait_for_color(RED);
        fs::remove_dir_all(folder.path("sub")).unwrap();
        viewer.wait_for_error("no such file");
        for color in [GREEN, BLUE] {
            folder.write("sub/a.glsl", flat_shader(color));
            viewer.wait_for_color(color);
        }
    }
}

#[test]
fn a_symbolic_link_is_followed_even_after_it_is_retargeted() {
    let folder = Folder::new();
    folder
        .write("one/real.glsl", flat_shader(RED))
        .write("two/real.glsl", flat_shader(BLUE));
    symlink("one/real.glsl", folder.path("a.glsl")).unwrap();
    let viewer = Viewer::open_small(&folder, "");
    viewer.wait_for_color(RED);
    folder.write("one/real.glsl", flat_shader(GREEN));
    viewer.wait_for_color(GREEN);
    fs::remove_file(folder.path("a.glsl")).unwrap();
    symlink("two/real.glsl", folder.path("a.glsl")).unwrap();
    viewer.wait_for_color(BLUE);
    folder.write("two/real.glsl", flat_shader(RED));
    viewer.wait_for_color(RED);
}

/// A write through a hard link sends no event to the other link's folder, just as on a network drive.
#[test]
fn a_save_that_sends_no_file_system_event_is_detected() {
    let folder = Folder::new();
    folder.write("elsewhere/b.glsl", flat_shader(RED));
    fs::hard_link(folder.path("elsewhere/b.glsl"), folder.path("a.glsl")).unwrap();
    let viewer = Viewer::open_small(&folder, "");
    viewer.wait_for_color(RED);
    folder.write("elsewhere/b.glsl", flat_shader([0, 99, 99]));
    viewer.wait_for_color([0, 99, 99]);
}
