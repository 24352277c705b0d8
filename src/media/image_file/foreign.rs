//! Has ffmpeg read an image that no decoder of ours knows.

use std::path::Path;

use image::ImageFormat;

use super::{Fault, Stored, common, heif};
use crate::media::ffmpeg::{self, MISSING, UNKNOWN_CONTAINER};

/// The formats that ffmpeg recognises by their contents. None of these is a list of other files. HEIF is in `mov`.
const FORMATS: &str = "mov,gif,ico,bmp_pipe,dds_pipe,dpx_pipe,exr_pipe,gif_pipe,j2k_pipe,jpeg_pipe,jpegls_pipe,\
    jpegxl_pipe,jpegxl_anim,pam_pipe,pcx_pipe,pfm_pipe,psd_pipe,sgi_pipe,sunrast_pipe,svg_pipe,tiff_pipe,webp_pipe,\
    xbm_pipe,xpm_pipe,xwd_pipe";
/// Selects the first video stream.
const FIRST_STREAM: &str = "0:V:0";
/// Selects the image that ffmpeg joins from the first grid of tiles. A version before 8.1 refuses this, where it would
/// otherwise give one tile.
const JOINED_TILES: &str = "[0:g:0]";

/// Decodes the image at `path`, whose contents are `bytes`. `own_cause` says why halfshade does not decode it itself.
pub fn read(path: &Path, bytes: &[u8], own_cause: &str) -> Result<Stored, String> {
    let is_tiled = heif::is_tiled(bytes);
    let png = to_png(path, if is_tiled { JOINED_TILES } else { FIRST_STREAM }).map_err(|cause| {
        let kind = if heif::is_heic(bytes) {
            "a HEIC photo"
        } else if is_tiled {
            "stored in tiles"
        } else {
            return format!("{own_cause}, and {cause}");
        };
        let detail = if cause == MISSING {
            "ffmpeg was not found"
        } else {
            "this ffmpeg cannot read it"
        };
        format!("it is {kind}, and {detail}; install ffmpeg 8.1 or later, or save it as JPEG or PNG")
    })?;
    common::read(&png, ImageFormat::Png).map_err(Fault::cause)
}

/// Converts the `stream` of the file at `path` to PNG, which keeps the depth, the alpha and the profile.
fn to_png(path: &Path, stream: &str) -> Result<Vec<u8>, String> {
    let convert = |formats: &str, options: &[&str]| {
        let mut command = ffmpeg::command_with_input(path, formats, options);
        command.args(["-xerror", "-map", stream, "-frames:v", "1"]);
        command.args(["-c:v", "png", "-compression_level", "1", "-f", "image2pipe", "pipe:1"]);
        ffmpeg::output_of(&mut command)
    };
    let png = match convert(FORMATS, &[]) {
        // ffmpeg picks `image2` for a file that it knows only by its extension, and for any name that looks like a
        // pattern. That format reads the name as a pattern unless it is told not to, an option that the others refuse.
        Err(cause) if cause == UNKNOWN_CONTAINER => convert("image2", &["-f", "image2", "-pattern_type", "none"])?,
        result => result?,
    };
    if png.is_empty() {
        return Err("ffmpeg finds no picture in it".into());
    }
    Ok(png)
}
