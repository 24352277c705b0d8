//! Keeps the newest picture from the system's first camera.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::diagnostic::{Error, Result};
use crate::media::ffmpeg::{self, NO_ANSWER, Process};
use crate::media::{SampleType, Texture};

/// The system may first ask the user for leave.
const OPENING_TIME: Duration = Duration::from_secs(30);
/// What the site asks for, and then less for a camera that refuses it.
const MODES: [&[&str]; 3] = [
    &["-video_size", "1280x720", "-framerate", "30"],
    &["-framerate", "30"],
    &[],
];

type Newest = Option<Result<Arc<Texture>, String>>;

pub struct Camera {
    pub size: [u32; 2],
    newest: Arc<(Mutex<Newest>, Condvar)>,
    _process: Process,
}

impl Camera {
    pub fn open() -> Result<Self> {
        let [first, others @ ..] = MODES;
        let opened = others
            .iter()
            .fold(Self::start(first), |opened, mode| opened.or_else(|_| Self::start(mode)));
        opened.map_err(|cause| Error::new(format!("cannot open the camera: {cause}")))
    }

    fn start(mode: &[&str]) -> Result<Self, String> {
        let (format, device) = first_device();
        let mut command = ffmpeg::command();
        command
            .args(["-f", format])
            .args(mode)
            .args(["-i", &device, "-r", "30"]);
        let newest = Arc::new((Mutex::new(None), Condvar::new()));
        let shared = Arc::clone(&newest);
        let process = Process::pictures(&mut command, SampleType::U8, move |picture| {
            *shared.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(picture.map(Arc::new));
            shared.1.notify_all();
            true
        })?;
        let [width, height, _] = wait_for_picture(&newest)?.size;
        Ok(Self {
            size: [width, height],
            newest,
            _process: process,
        })
    }

    pub fn picture(&self) -> Result<Arc<Texture>> {
        wait_for_picture(&self.newest).map_err(|cause| Error::new(format!("the camera has stopped: {cause}")))
    }
}

fn wait_for_picture((newest, arrival): &(Mutex<Newest>, Condvar)) -> Result<Arc<Texture>, String> {
    let newest = newest.lock().unwrap_or_else(PoisonError::into_inner);
    let waited = arrival.wait_timeout_while(newest, OPENING_TIME, |newest| newest.is_none());
    waited
        .unwrap_or_else(PoisonError::into_inner)
        .0
        .clone()
        .ok_or(NO_ANSWER)?
}

/// ffmpeg's format for this system's cameras, and its name for the first.
fn first_device() -> (&'static str, String) {
    if cfg!(target_os = "macos") {
        ("avfoundation", "default:none".into())
    } else if cfg!(windows) {
        // DirectShow has no default.
        let list = [
            "-loglevel",
            "info",
            "-list_devices",
            "true",
            "-f",
            "dshow",
            "-i",
            "none",
        ];
        let listed = ffmpeg::log_of(ffmpeg::command().args(list)).unwrap_or_default();
        (
            "dshow",
            format!("video={}", first_dshow_camera(&listed).unwrap_or_default()),
        )
    } else {
        ("v4l2", "/dev/video0".into())
    }
}

/// ffmpeg marks each camera in its list or, before version 5, has them under a heading.
fn first_dshow_camera(listed: &str) -> Option<&str> {
    let mut under_heading = listed
        .lines()
        .skip_while(|line| !line.contains("DirectShow video devices"))
        .skip(1);
    let marked = listed.lines().find(|line| line.contains("\" (video"));
    marked.or_else(|| under_heading.next())?.split('"').nth(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_camera_is_found_in_both_forms_of_the_list() {
        let marked = "[dshow @ 01] \"Mic\" (audio)\n[dshow @ 01] \"Front (HD)\" (video)\n[dshow @ 01] \"Rear\" (video)";
        let heading = "[dshow @ 01] DirectShow video devices (some may be both video and audio devices)\n";
        let sound = "[dshow @ 01] DirectShow audio devices\n[dshow @ 01]  \"Mic\"\n";
        let with_camera =
            format!("{heading}[dshow @ 01]  \"Front (HD)\"\n[dshow @ 01]     Alternative name \"@pnp\"\n{sound}");
        assert_eq!(first_dshow_camera(marked), Some("Front (HD)"));
        assert_eq!(first_dshow_camera(&with_camera), Some("Front (HD)"));
        assert_eq!(first_dshow_camera(&format!("{heading}{sound}")), None);
    }
}
