//! Goes back to the look of a screenshot, and keeps the studio's thumbnails of them.

use std::path::Path;

use super::App;
use crate::export::FrameSnapshot;
use crate::viewer::{Event, looks};
use crate::{Scene, terminal};

impl App {
    pub(super) fn show_look(&mut self, path: &Path) {
        let keeps_state = self.player.scene.as_ref().is_some_and(Scene::keeps_state);
        match FrameSnapshot::read(path).and_then(|moment| {
            if keeps_state {
                moment.check_past().map(|()| moment)
            } else {
                Ok(moment)
            }
        }) {
            Ok(moment) => {
                self.player.tuning.replace(moment.settings());
                self.scenes.look = Some(moment);
                self.build();
            }
            Err(refusal) => self.refuse(&refusal),
        }
    }

    pub(super) fn refuse(&mut self, refusal: &crate::Error) {
        terminal::notice(refusal);
        self.overlay.notify_of(refusal);
    }

    /// `scene` has been built with the moment's values.
    pub(super) fn arrive_at(&mut self, moment: FrameSnapshot, scene: &Scene) {
        if scene.keeps_state() {
            if let Err(refusal) = moment.check_past() {
                return self.refuse(&refusal);
            }
            // A simulation comes out otherwise on another canvas.
            self.options.size = self.options.size.or(Some(moment.size));
        }
        if moment.shader != scene.project().name() {
            self.overlay.notify(format!("that picture is of \"{}\"", moment.shader));
        }
        self.player.go_to(&moment.resized(self.canvas()));
    }

    /// Looks for them once the studio is shown, and again after each capture and for each shader.
    pub(super) fn follow_looks(&mut self) {
        if let Some(path) = self.studio.chosen_look.take() {
            self.show_look(&path);
        }
        let Some(name) = self
            .player
            .scene
            .as_ref()
            .filter(|_| self.studio.is_shown)
            .map(|scene| scene.project().name())
        else {
            return;
        };
        if self.looks_of.as_deref() != Some(name) {
            let (name, folder, mailbox) = (
                self.looks_of.insert(name.to_owned()).clone(),
                self.loader.folder.reach(&self.options.shots),
                self.mailbox.clone(),
            );
            std::thread::spawn(move || mailbox.post(Event::Looks(looks::find(&folder, &name))));
        }
    }
}
