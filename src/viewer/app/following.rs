//! Brings the scene, the dials, the sound and the studio's readings into line with what the user has chosen.

use std::time::{Duration, Instant};

use super::App;
use crate::viewer::painter::Query;

/// Thumbnails cost a draw and a copy each, and need not move at the picture's rate.
const THUMBNAIL_PERIOD: Duration = Duration::from_millis(150);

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
        self.studio.notice.take().into_iter().for_each(|notice| self.overlay.notify(notice));
        self.playback.follow(self.player.time(), !self.player.clock.is_paused(), self.player.clock.speed());
        let scene = self.player.scene.as_ref()?;
        let (dials, order) = (self.studio.dials(scene), self.studio.order());
        let ordered = &self.loader.order;
        let is_other_kind =
            (&order.inspection, order.live_parameters) != (&ordered.inspection, ordered.live_parameters);
        // A slider that compiles waits for each build, or a long drag would show nothing until it ends.
        let has_old_values =
            !self.is_building && order.settings != ordered.settings && self.studio.tuning.outdates(scene);
        if is_other_kind || has_old_values {
            self.build();
        }
        if self.player.set_dials(dials) {
            self.player.tuned_scene().iter().for_each(|scene| self.playback.set_scene(scene));
        }
        self.read(now)
    }

    fn read(&mut self, now: Instant) -> Option<Instant> {
        let query = self.studio.query().filter(|query| self.reading.query.as_ref() != Some(query))?;
        if self.reading.is_in_flight {
            return None;
        } else if let Some(due) = self.reading.due.filter(|&due| query.wants_thumbnails && now < due) {
            return Some(due);
        }
        self.painter.read(query.clone());
        self.reading = Reading { is_in_flight: true, query: Some(query), due: Some(now + THUMBNAIL_PERIOD) };
        None
    }
}
