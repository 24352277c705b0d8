//! Has ffmpeg read a picture that no decoder of ours knows.

use std::io::Read;
use std::path::Path;

use image::ImageFormat;

use super::{Fault, Stored, common};
use crate::media::ffmpeg::{self, Piped};

/// None of these is a list of other files. AVIF is in `mov`.
const FORMATS: &str = "image2,mov,gif,ico,bmp_pipe,dds_pipe,dpx_pipe,exr_pipe,gif_pipe,j2k_pipe,jpeg_pipe,jpegls_pipe,\
    jpegxl_pipe,jpegxl_anim,pam_pipe,pcx_pipe,pfm_pipe,psd_pipe,sgi_pipe,sunrast_pipe,svg_pipe,tiff_pipe,webp_pipe,\
    xbm_pipe,xpm_pipe,xwd_pipe";

pub fn read(path: &Path) -> Result<Stored, String> {
    let input = || {
        let mut command = ffmpeg::reading(path, FORMATS, &["-xerror"]);
        command.args(["-map", "0:V:0", "-frames:v", "1"]);
        command
    };
    // A phone's HEIC is a grid of small pictures, of which ffmpeg would give the first.
    if ffmpeg::log(&mut input())?.contains("Tile Grid") {
        return Err("ffmpeg does not join the tiles that it is stored in; save it as JPEG or PNG".into());
    }
    // PNG keeps the depth, the alpha and the profile.
    let as_png = ["-c:v", "png", "-compression_level", "1", "-f", "image2pipe", "pipe:1"];
    let Piped { mut output, ending } = Piped::start(input().args(as_png))?;
    let mut png = Vec::new();
    output.read_to_end(&mut png).map_err(|cause| cause.to_string())?;
    ending.wait()?;
    if png.is_empty() {
        return Err("ffmpeg finds no picture in it".into());
    }
    common::read(&png, ImageFormat::Png).map_err(Fault::cause)
}
