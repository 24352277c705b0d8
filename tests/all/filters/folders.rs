//! What a folder job replaces, and what it reports.

use std::fs::{self, File};

use image::{DynamicImage, Rgb, RgbImage};
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

use super::{BLUE, RED, folder};
use crate::support::{Folder, assert_flat, glsl};

/// Writes a solid 16x16 image in the format that `name` implies, and creates its parent folders.
fn save(folder: &Folder, name: &str, color: [u8; 3]) {
    let image = DynamicImage::from(RgbImage::from_pixel(16, 16, Rgb(color)));
    folder.write(name, "");
    if name.ends_with(".exr") {
        image.into_rgb32f().save(folder.path(name)).unwrap();
    } else {
        image.save(folder.path(name)).unwrap();
    }
}

/// Writes a TIFF with one red page for each of `subfile_types`. The type 1 marks a page as a thumbnail.
fn save_tiff(folder: &Folder, name: &str, subfile_types: &[u32]) {
    let mut encoder = TiffEncoder::new(File::create(folder.path(name)).unwrap()).unwrap();
    for &subfile_type in subfile_types {
        let mut page = encoder.new_image::<colortype::RGB8>(1, 1).unwrap();
        page.encoder().write_tag(Tag::NewSubfileType, subfile_type).unwrap();
        page.write_data(&RED).unwrap();
    }
}

#[test]
fn only_files_that_halfshade_wrote_are_replaced_unless_overwrite_is_given() {
    let folder = folder();
    let names = ["x.jpg", "x.png", "x.exr"];
    for name in names {
        save(&folder, &format!("P/small/{name}"), RED);
        save(&folder, &format!("P/{name}"), BLUE);
    }
    save(&folder, "P/small/y.png", RED);
    let contents = || names.map(|name| fs::read(folder.path("P").join(name)).unwrap());
    let originals = contents();

    let run = folder.run("render same.glsl --input P/small -o P");
    let run = run.failed(1, "3 of 4 files").failed(1, "--overwrite");
    for name in names {
        assert!(run.stderr.contains(&format!("{name} alone")), "{}", run.stderr);
    }
    assert!(contents() == originals);
    assert_flat(&folder.image("P/y.png"), RED, "the other files are done");

    folder
        .run("render same.glsl --input P/small -o P --overwrite --metadata none")
        .succeeded();
    folder.write("dark.glsl", glsl("O = 0. * texture(iChannel0, P);"));
    folder.run("render dark.glsl --input P/small -o P").succeeded();
    for name in names {
        assert_flat(&folder.image(&format!("P/{name}")), [0; 3], name);
    }
}

#[test]
fn a_gif_is_replaced_only_if_halfshade_wrote_it() {
    let folder = folder();
    for name in ["in/a.gif", "out/a.gif"] {
        let mut file = Vec::new();
        let mut encoder = gif::Encoder::new(&mut file, 1, 1, &[]).unwrap();
        let frame = gif::Frame::from_palette_pixels(1, 1, [0], RED, None);
        encoder.write_frame(&frame).unwrap();
        drop(encoder);
        folder.write(name, file);
    }
    let command = "render same.glsl --input in -o out";
    folder.run(command).failed(1, "a.gif alone");
    folder.run(&format!("{command} --overwrite")).succeeded();
    folder.run(command).succeeded();
}

#[test]
fn skipped_files_are_counted_and_named() {
    let folder = folder();
    folder
        .write("in/raw.dng", "")
        .write("in/notes.txt", "")
        .write("in/.thumb.png", "");
    save(&folder, "in/old/b.png", RED);
    let skipped = "2 files of other kinds (notes.txt, raw.dng), 1 subfolder (old), 1 hidden file (.thumb.png)";
    folder.run("render same.glsl --input in -o out").failed(1, skipped);

    save(&folder, "in/a.png", RED);
    let run = folder.run("render same.glsl --input in -o out").succeeded();
    assert!(
        run.stderr.contains(&format!("skipped in in: {skipped}")),
        "{}",
        run.stderr
    );
    assert_eq!(folder.list("out"), ["a.png"]);

    let run = folder.run("render same.glsl --input in/old -o out").succeeded();
    assert!(!run.stderr.contains("skipped"), "{}", run.stderr);
}

#[test]
fn further_pages_of_a_tiff_are_reported() {
    let folder = folder();
    save(&folder, "in/a.png", RED);
    save_tiff(&folder, "in/pages.tif", &[0, 0, 1, 0]);
    save_tiff(&folder, "in/thumbnail.tif", &[0, 1]);
    for command in [
        "render same.glsl --input in -o out",
        "render same.glsl --input in/pages.tif -o a.png",
        "check same.glsl --texture in/pages.tif",
    ] {
        let run = folder.run(command).succeeded();
        let warning = "pages.tif has 3 pages, and only the first is used";
        assert_eq!(run.stderr.matches(warning).count(), 1, "{command}: {}", run.stderr);
        assert!(!run.stderr.contains("thumbnail.tif"), "{}", run.stderr);
    }
    let run = folder.run("render same.glsl --input in/pages.tif -o a.mp4");
    run.failed(2, "say how long it is").failed(2, "3 pages");
}
