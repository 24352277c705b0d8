//! Decodes an image with ffmpeg, for the formats that no built-in decoder supports.

use std::path::Path;

use image::ImageFormat;

use super::error::DecodeError;
use super::stored_image::StoredImage;
use super::{generic, heif};
use crate::media::ffmpeg::{self, NOT_INSTALLED_ERROR, UNKNOWN_CONTAINER_ERROR};

/// The image formats that ffmpeg recognises by their contents. None of them can refer to other files. `mov` covers
/// HEIF.
const FORMATS: &str = "mov,gif,ico,bmp_pipe,dds_pipe,dpx_pipe,exr_pipe,gif_pipe,j2k_pipe,jpeg_pipe,jpegls_pipe,\
    jpegxl_pipe,jpegxl_anim,pam_pipe,pcx_pipe,pfm_pipe,psd_pipe,sgi_pipe,sunrast_pipe,svg_pipe,tiff_pipe,webp_pipe,\
    xbm_pipe,xpm_pipe,xwd_pipe";
/// The `-map` value that selects the first video stream.
const FIRST_STREAM: &str = "0:V:0";
/// The `-map` value that selects the image that ffmpeg assembles from the first grid of tiles. Versions before 8.1
/// reject this value, which is better than the single tile that they would otherwise return.
const ASSEMBLED_TILES: &str = "[0:g:0]";

/// Decodes the image at `path`, whose contents are `file`, with ffmpeg. `unsupported_reason` says why no built-in
/// decoder could, and becomes part of the error if ffmpeg fails too.
pub fn decode(path: &Path, file: &[u8], unsupported_reason: &str) -> Result<StoredImage, String> {
    let is_tiled = heif::is_tiled(file);
    let stream = if is_tiled { ASSEMBLED_TILES } else { FIRST_STREAM };
    match convert_to_png(path, stream) {
        Ok(png) => generic::decode(&png, ImageFormat::Png).map_err(DecodeError::into_message),
        Err(cause) if heif::is_heic(file) => Err(newer_ffmpeg_needed("a HEIC photo", &cause)),
        Err(cause) if is_tiled => Err(newer_ffmpeg_needed("stored in tiles", &cause)),
        Err(cause) => Err(format!("{unsupported_reason}, and {cause}")),
    }
}

/// Returns the error for an image that needs ffmpeg 8.1. `description` completes the phrase "it is", and `cause` is the
/// error from running ffmpeg.
fn newer_ffmpeg_needed(description: &str, cause: &str) -> String {
    let problem = if cause == NOT_INSTALLED_ERROR {
        "ffmpeg was not found"
    } else {
        "this ffmpeg cannot read it"
    };
    format!("it is {description}, and {problem}; install ffmpeg 8.1 or later, or save it as JPEG or PNG")
}

/// Has ffmpeg convert the first frame of a `stream` of the file at `path` to PNG, and returns the PNG's bytes. PNG
/// preserves the bit depth, the alpha and the colour profile.
fn convert_to_png(path: &Path, stream: &str) -> Result<Vec<u8>, String> {
    let convert = |formats: &str, options: &[&str]| {
        let mut command = ffmpeg::command_with_input(path, formats, options);
        command.args(["-xerror", "-map", stream, "-frames:v", "1"]);
        command.args(["-c:v", "png", "-compression_level", "1", "-f", "image2pipe", "pipe:1"]);
        ffmpeg::capture_output(&mut command)
    };
    let png = match convert(FORMATS, &[]) {
        // ffmpeg picks the `image2` format for a file that it knows only by its extension, and for any name that looks
        // like a pattern. `image2` needs an option to take the name literally, and the other formats reject that
        // option.
        Err(cause) if cause == UNKNOWN_CONTAINER_ERROR => {
            convert("image2", &["-f", "image2", "-pattern_type", "none"])?
        }
        result => result?,
    };
    if png.is_empty() {
        return Err("ffmpeg finds no image in it".into());
    }
    Ok(png)
}
