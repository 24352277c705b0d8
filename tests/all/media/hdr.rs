//! HDR and wide-gamut video becomes SDR sRGB.

use super::{assert_near, ffmpeg, first_texel};
use crate::support::{Folder, glsl};

const HLG: &str = "arib-std-b67";
const PQ: &str = "smpte2084";
const SDR: &str = "bt2020-10";

/// Writes `a.mkv`, a flat BT.2020 video of 10 bits whose RGB signal, from 0 to 1, is `[red, green, blue]`.
fn write_video(folder: &Folder, transfer: &str, [red, green, blue]: [f32; 3]) {
    let luma = 0.2627 * red + 0.678 * green + 0.0593 * blue;
    let y = (64.0 + 876.0 * luma).round();
    let cb = (512.0 + 896.0 * (blue - luma) / 1.8814).round();
    let cr = (512.0 + 896.0 * (red - luma) / 1.4746).round();
    let source = format!("color=s=16x16:d=0.04,format=yuv420p10le,geq=lum={y}:cb={cb}:cr={cr}");
    let frame_tags = format!("setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc={transfer}");
    let stream_tags = format!("-colorspace bt2020nc -color_primaries bt2020 -color_trc {transfer}");
    ffmpeg(
        folder,
        &format!("-f lavfi -i {source},{frame_tags} {stream_tags} -c:v ffv1 a.mkv"),
    );
}

/// Returns the colour that a shader reads from `a.mkv`, with `settings` as further lines of the shader.
fn color_on_channel(folder: &Folder, settings: &str) -> [f32; 3] {
    let [red, green, blue, _] = first_texel(folder, "a.mkv", settings);
    [red, green, blue]
}

#[test]
fn hlg_pq_and_bt_2020_become_srgb_on_a_channel_and_as_an_input() {
    let folder = Folder::new();
    folder.write("same.glsl", glsl("O = texture(iChannel0, P / iResolution.xy);"));
    // Each signal is the sRGB colour in BT.2020, with white at BT.2408's reference level.
    for (transfer, signal, expected) in [
        (HLG, [0.6561, 0.2344, 0.1142], [244.0, 0.0, 0.0]),
        (HLG, [0.75, 0.75, 0.75], [244.0; 3]),
        (HLG, [0.3783, 0.3783, 0.3783], [118.0; 3]),
        (HLG, [1.0, 1.0, 1.0], [255.0; 3]),
        (PQ, [0.4682, 0.5719, 0.3473], [0.0, 244.0, 0.0]),
        (PQ, [0.5807, 0.5807, 0.5807], [244.0; 3]),
        (PQ, [1.0, 1.0, 1.0], [255.0; 3]),
        (PQ, [0.0, 0.0, 0.0], [0.0; 3]),
        (SDR, [0.8137, 0.2915, 0.1351], [255.0, 0.0, 0.0]),
        (SDR, [0.5, 0.5, 0.5], [127.5; 3]),
    ] {
        write_video(&folder, transfer, signal);
        let what = format!("{transfer} {signal:?}");
        // Near black, sRGB magnifies the rounding of a saturated colour's other channels.
        let tolerance = if signal[0] == signal[1] { 1.5 } else { 14.0 };
        assert_near(color_on_channel(&folder, ""), expected, tolerance, &what);
        let filtered = folder.render("same.glsl --input a.mkv").get_pixel(0, 0).0;
        assert_near(filtered.map(f32::from), expected, tolerance, &what);
    }
}

#[test]
fn highlights_are_compressed_and_not_clipped() {
    let folder = Folder::new();
    let mut levels = Vec::new();
    for signal in [0.75, 0.82, 0.9, 1.0] {
        write_video(&folder, HLG, [signal; 3]);
        levels.push(color_on_channel(&folder, "")[1]);
    }
    assert!(levels.windows(2).all(|pair| pair[1] > pair[0] + 1.0), "{levels:?}");
}

#[test]
fn raw_keeps_the_stored_values() {
    let folder = Folder::new();
    write_video(&folder, HLG, [0.6, 0.4, 0.2]);
    let raw = color_on_channel(&folder, "#iChannel0::ColorSpace \"Raw\"\n");
    assert_near(raw, [153.0, 102.0, 51.0], 1.0, "raw");
}
