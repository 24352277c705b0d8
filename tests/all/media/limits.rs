//! The limits on media, and running out of memory below them.

use std::fs::File;
use std::io::Write;

use image::GrayImage;

use super::{COPY_CHANNEL, assert_decode_error, ffmpeg, shader_reading};
use crate::support::Folder;

#[test]
fn a_side_may_reach_the_limit_and_not_pass_it() {
    let folder = Folder::new();
    for name in ["a.png", "a.jpg", "a.tif", "a.bmp", "a.tga"] {
        GrayImage::new(16_384, 1).save(folder.path(name)).unwrap();
        folder
            .write("a.glsl", shader_reading(name, COPY_CHANNEL))
            .run("check a.glsl")
            .succeeded();
        GrayImage::new(1, 16_385).save(folder.path(name)).unwrap();
        assert_decode_error(&folder, name, "it is 1x16385, and the image size limit is 16384 a side");
    }
    ffmpeg(&folder, "-i a.png a.sgi -c:v png a.mov");
    for name in ["a.sgi", "a.mov"] {
        assert_decode_error(&folder, name, "").failed(1, "it is 1x16385, and the image size limit is 16384 a side");
    }
}

#[test]
fn an_image_or_a_volume_past_the_file_size_limit_is_rejected() {
    let folder = Folder::new();
    for name in ["a.png", "a.bin"] {
        File::create(folder.path(name))
            .unwrap()
            .set_len((512 << 20) + 1)
            .unwrap();
        folder
            .write("a.glsl", shader_reading(name, COPY_CHANNEL))
            .run("check a.glsl")
            .failed(1, "file size limit of 512 MiB");
    }
}

#[test]
fn audio_past_an_hour_at_48_khz_is_rejected() {
    let folder = Folder::new();
    let length: u32 = 48_000 * 3600 + 1;
    // Mono at 8 bits, in a sparse file that has data only in its header.
    let format = [16, 0x0001_0001, 48_000, 48_000, 0x0008_0001]
        .map(u32::to_le_bytes)
        .concat();
    let header = [
        b"RIFF",
        &(36 + length).to_le_bytes()[..],
        b"WAVEfmt ",
        &format,
        b"data",
        &length.to_le_bytes(),
    ];
    let mut file = File::create(folder.path("long.wav")).unwrap();
    file.write_all(&header.concat()).unwrap();
    file.set_len(44 + u64::from(length)).unwrap();
    assert_decode_error(
        &folder,
        "long.wav",
        "it is longer than the limit, which is an hour at 48 kHz",
    );
}

#[cfg(target_os = "linux")]
#[test]
fn an_image_needs_only_the_memory_of_its_pixels_and_running_out_is_an_error() {
    let folder = Folder::new();
    // 16-bit gray: 128 MiB and 512 MiB.
    for side in [8192_u64, 16_384] {
        let header = format!("P5 {side} {side} 65535\n");
        let mut file = File::create(folder.path(&format!("{side}.pgm"))).unwrap();
        file.write_all(header.as_bytes()).unwrap();
        file.set_len(header.len() as u64 + 2 * 8192 * 8192).unwrap();
    }
    let check = |name: &str| {
        folder.write("a.glsl", shader_reading(name, COPY_CHANNEL));
        let mut command = std::process::Command::new("sh");
        command.args([
            "-c",
            "ulimit -d 600000; exec \"$0\" check a.glsl",
            env!("CARGO_BIN_EXE_halfshade"),
        ]);
        crate::support::Run::of(command.current_dir(folder.path("")))
    };
    check("8192.pgm").succeeded();
    check("16384.pgm").failed(1, "cannot decode 16384.pgm: out of memory: it needs another 512 MiB");
}
