//! What the window says about its own state, in its title and over the picture.

use std::time::Instant;

use crate::diagnostic::printable;
use crate::viewer::active_shader::Supersampling;
use crate::viewer::render_thread::Quality;
use crate::viewer::session::Session;
use crate::viewer::studio;

/// Returns the line that stands over the picture. It is empty while there is nothing to say.
pub fn status_line(session: &Session, now: Instant) -> String {
    let current = session.current();
    let shader = &current.shader;
    if let Some(slow) = current.slow_work(now) {
        return format!("{}, {} s so far; a new save takes over", slow.what, slow.seconds);
    }
    if session.image().is_none() && shader.error().is_none() {
        let activity = if shader.scene().is_none() {
            "compiling..."
        } else {
            "drawing..."
        };
        return activity.into();
    }
    let mut parts = Vec::new();
    parts.extend(session.comparison().map(|comparison| comparison.status(current, now)));
    parts.extend(studio::caption(shader));
    if let Some(progress) = shader.replay_progress() {
        parts.push(format!("replaying {:.0}%", progress * 100.0));
    }
    parts.extend(describe_approximation(shader.quality(), shader.is_animating()));
    if let Some(Supersampling::Running { percent }) = current.supersampling() {
        parts.push(format!("antialiasing {percent}%"));
    }
    printable(&parts.join(" · "))
}

/// Says how a picture of this quality is approximated and why, or returns None if it is exact.
fn describe_approximation(quality: Quality, is_animating: bool) -> Option<String> {
    let resolution = format!("{:.0}% resolution", quality.scale * 100.0);
    let method = match quality.tolerance {
        None if quality.is_scaled() => resolution,
        None => return None,
        Some(_) if quality.is_scaled() => format!("{resolution} with adaptive shading"),
        Some(tolerance) => format!("adaptive shading at tolerance {tolerance}"),
    };
    let purpose = if is_animating {
        "to hold the frame rate"
    } else {
        "as a preview"
    };
    Some(format!("{method}, {purpose}"))
}

/// Returns the window's title, such as "fog.glsl - 960x540 - 60 fps - halfshade".
pub fn title(session: &Session, is_visible: bool, now: Instant) -> String {
    let current = session.current();
    let shader = &current.shader;
    let path = shader.path();
    let mut name = printable(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy());
    let playlist = session.playlist();
    if playlist.has_several_files() {
        name += &format!(" ({}/{})", playlist.current() + 1, playlist.entries().len());
    }

    let [width, height] = session.canvas();
    let mut size = format!("{width}x{height}");
    let quality = shader.quality();
    if quality.is_scaled() {
        size += &format!(" at {:.0}%", quality.scale * 100.0);
    }
    if let Some(tolerance) = quality.tolerance {
        size += &format!(", adaptive {tolerance}");
    }
    if current.supersampling() == Some(Supersampling::Done)
        && let Some(samples) = shader.options().samples
    {
        size += &format!(", {samples} samples");
    }

    let rate = match shader.measured_rate() {
        _ if shader.transport().is_paused() => format!("paused at {:.3} s", shader.time(now)),
        _ if !is_visible || !shader.is_animating() => "0 fps".into(),
        Some(rate) if rate < 10.0 => format!("{rate:.1} fps"),
        Some(rate) => format!("{rate:.0} fps"),
        None => "… fps".into(),
    };

    let mut parts = vec![name.as_str(), &size, &rate];
    let comparison = session.comparison().map(|comparison| printable(&comparison.describe()));
    parts.extend(comparison.as_deref());
    parts.extend(current.slow_work(now).map(|slow| slow.what));
    if session.is_recording() {
        parts.push("recording");
    }
    if session.shown_error().is_some() {
        parts.push("error");
    }
    parts.push("halfshade");
    parts.join(" - ")
}
