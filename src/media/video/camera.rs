//! Captures the system's first camera through ffmpeg, and keeps its latest frame.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::diagnostic::{Error, Result};
use crate::media::ffmpeg::{self, Process, TIMEOUT_ERROR};
use crate::media::{SampleType, Texture};

/// How long to wait for the first frame. The system may first ask the user for permission.
const FIRST_FRAME_TIMEOUT: Duration = Duration::from_secs(30);
/// The ffmpeg options for the capture mode that Shadertoy asks for.
const PREFERRED_MODE: &[&str] = &["-video_size", "1280x720", "-framerate", "30"];
/// Less demanding capture modes, which are tried in turn if a camera rejects the preferred one.
const FALLBACK_MODES: [&[&str]; 2] = [&["-framerate", "30"], &[]];

/// A camera that is being captured. Dropping it stops ffmpeg.
pub struct Camera {
    pub size: [u32; 2],
    latest: Arc<LatestFrame>,
    _process: Process,
}

/// The place where the thread that reads ffmpeg's output leaves each new frame.
#[derive(Default)]
struct LatestFrame {
    /// The newest frame, or the error that ended the capture. This is `None` until either arrives.
    frame: Mutex<Option<Result<Arc<Texture>, String>>>,
    changed: Condvar,
}

/// A camera as an input of ffmpeg.
struct CaptureDevice {
    /// ffmpeg's input format for this system's cameras.
    format: &'static str,
    name: String,
}

impl Camera {
    /// Opens the first camera in the best capture mode that it accepts, and waits for its first frame.
    pub fn open() -> Result<Self> {
        let mut result = Self::start(PREFERRED_MODE);
        for mode in FALLBACK_MODES {
            if result.is_err() {
                result = Self::start(mode);
            }
        }
        result.map_err(|cause| Error::new(format!("cannot open the camera: {cause}")))
    }

    /// Starts ffmpeg on the first camera with the input options in `mode`, and waits for the first frame.
    fn start(mode: &[&str]) -> Result<Self, String> {
        let device = first_capture_device();
        let mut command = ffmpeg::command();
        command.args(["-f", device.format]).args(mode);
        command.args(["-i", &device.name, "-r", "30"]);

        let latest = Arc::new(LatestFrame::default());
        let reader_latest = Arc::clone(&latest);
        let process = Process::start_rgba_frames(&mut command, SampleType::U8, move |frame| {
            reader_latest.set(frame);
            true
        })?;
        let [width, height, _] = latest.get()?.size;
        Ok(Self {
            size: [width, height],
            latest,
            _process: process,
        })
    }

    /// Returns the newest frame from the camera. Fails if the capture has ended.
    pub fn latest_frame(&self) -> Result<Arc<Texture>> {
        let frame = self.latest.get();
        frame.map_err(|cause| Error::new(format!("the camera has stopped: {cause}")))
    }
}

impl LatestFrame {
    /// Replaces the stored camera frame or error, and wakes any thread that is waiting for the first one.
    fn set(&self, frame: Result<Texture, String>) {
        *self.frame.lock().unwrap_or_else(PoisonError::into_inner) = Some(frame.map(Arc::new));
        self.changed.notify_all();
    }

    /// Returns the newest camera frame or error. If nothing has arrived yet, waits for up to [`FIRST_FRAME_TIMEOUT`].
    fn get(&self) -> Result<Arc<Texture>, String> {
        let frame = self.frame.lock().unwrap_or_else(PoisonError::into_inner);
        let (frame, _) = self
            .changed
            .wait_timeout_while(frame, FIRST_FRAME_TIMEOUT, |frame| frame.is_none())
            .unwrap_or_else(PoisonError::into_inner);
        match &*frame {
            Some(result) => result.clone(),
            None => Err(TIMEOUT_ERROR.into()),
        }
    }
}

/// Returns the format and the name by which ffmpeg opens the first camera on this operating system.
fn first_capture_device() -> CaptureDevice {
    if cfg!(target_os = "macos") {
        CaptureDevice {
            format: "avfoundation",
            name: "default:none".into(),
        }
    } else if cfg!(windows) {
        // DirectShow has no default device, so the devices have to be listed.
        let mut command = ffmpeg::command();
        command.args(["-loglevel", "info", "-list_devices", "true"]);
        command.args(["-f", "dshow", "-i", "none"]);
        let device_list = ffmpeg::capture_log(&mut command).unwrap_or_default();
        CaptureDevice {
            format: "dshow",
            name: format!("video={}", first_dshow_camera(&device_list).unwrap_or_default()),
        }
    } else {
        CaptureDevice {
            format: "v4l2",
            name: "/dev/video0".into(),
        }
    }
}

/// Returns the name of the first camera in ffmpeg's list of DirectShow devices.
///
/// ffmpeg marks each camera with `(video)`. Before version 5, it listed the cameras under a heading instead.
fn first_dshow_camera(device_list: &str) -> Option<&str> {
    let first_marked = device_list.lines().find(|line| line.contains("\" (video"));
    let first_under_heading = device_list
        .lines()
        .skip_while(|line| !line.contains("DirectShow video devices"))
        .nth(1);
    let line = first_marked.or(first_under_heading)?;
    line.split('"').nth(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_camera_is_found_in_both_forms_of_the_list() {
        let marked = "[dshow @ 01] \"Mic\" (audio)\n[dshow @ 01] \"Front (HD)\" (video)\n[dshow @ 01] \"Rear\" (video)";
        let heading = "[dshow @ 01] DirectShow video devices (some may be both video and audio devices)\n";
        let audio = "[dshow @ 01] DirectShow audio devices\n[dshow @ 01]  \"Mic\"\n";
        let with_camera =
            format!("{heading}[dshow @ 01]  \"Front (HD)\"\n[dshow @ 01]     Alternative name \"@pnp\"\n{audio}");
        assert_eq!(first_dshow_camera(marked), Some("Front (HD)"));
        assert_eq!(first_dshow_camera(&with_camera), Some("Front (HD)"));
        assert_eq!(first_dshow_camera(&format!("{heading}{audio}")), None);
    }
}
