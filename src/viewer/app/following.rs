//! Brings the scene, the sound and the studio's readings into line with what the user has chosen.

use std::time::{Duration, Instant};

use super::App;
use crate::render::DisplaySettings;
use crate::viewer::painter::Query;

/// Thumbnails cost a draw and a copy each, and neither they nor lists of figures need move at the picture's rate.
const THUMBNAIL_PERIOD: Duration = Duration::from_millis(150);

/// A parameter that has not moved for this long is compiled in, so that the picture is the one that `render` draws.
const REST: Duration = Duration::from_millis(250);

/// The last reading that was asked of the painter.
#[derive(Default)]
pub struct Reading {
    pub is_in_flight: bool,
    /// None once a newer frame has been drawn.
    pub query: Option<Query>,
    due: Option<Instant>,
}

impl App {
    /// Returns when to be called again.
    pub(super) fn follow_studio(&mut self, now: Instant) -> Option<Instant> {
        match self.studio.notice.take() {
            Some(Ok(notice)) => self.overlay.notify(notice),
            Some(Err(error)) => self.overlay.notify_of(&error),
            None => {}
        }
        self.playback.follow(
            self.player.time(),
            !self.player.clock.is_paused(),
            self.player.clock.speed(),
        );
        self.follow_looks();
        let next_build = self.follow_parameters(now);
        next_build.into_iter().chain(self.read(now)).min()
    }

    /// Returns when the parameters will have come to rest.
    fn follow_parameters(&mut self, now: Instant) -> Option<Instant> {
        self.player.set_viewing(DisplaySettings {
            wipe: self.wipe.unwrap_or(0.0),
            ..self.studio.viewing
        });
        let has_moved = self.player.follow_tuning();
        let scene = self.player.scene.as_ref()?;
        if has_moved {
            self.scenes.rests_at = Some(now + REST);
            self.playback.set_scene(scene, &self.player.parameters);
        }
        self.scenes.rests_at.take_if(|at| *at <= now);

        let (order, ordered) = (self.order(), &self.loader.order);
        let is_other_kind = (&order.inspection, order.live_parameters, order.compares)
            != (&ordered.inspection, ordered.live_parameters, ordered.compares);
        // In a performance a knob is never at rest for long, and a compile could cost frames.
        let is_at_rest = self.scenes.rests_at.is_none() && self.remote.is_none() && !self.options.show;
        let needs_compile = self.player.tuning.outdates(scene) || !self.player.parameters.0.is_empty() && is_at_rest;
        // A slider that compiles waits for each build, or a long drag would show nothing until it ends.
        let is_free = self.scenes.building_since.is_none();
        if is_other_kind || needs_compile && is_free && order.settings != ordered.settings {
            self.build();
        }
        self.scenes.rests_at
    }

    fn read(&mut self, now: Instant) -> Option<Instant> {
        self.player.scene.as_ref()?;
        let query = self
            .studio
            .query()
            .filter(|query| self.reading.query.as_ref() != Some(query))?;
        if self.reading.is_in_flight {
            return None;
        } else if let Some(due) = self
            .reading
            .due
            .filter(|&due| (query.wants_thumbnails || query.pixel.is_none()) && now < due)
        {
            return Some(due);
        }
        self.painter.read(query.clone());
        self.reading = Reading {
            is_in_flight: true,
            query: Some(query),
            due: Some(now + THUMBNAIL_PERIOD),
        };
        None
    }
}
