//! What OSC and MIDI do to the window.

use std::time::Instant;

use super::App;
use crate::diagnostic::unknown;
use crate::viewer::keys::Action;
use crate::viewer::remote::{Messages, Trigger};
use crate::viewer::tempo::Tempo;

impl App {
    /// Returns when to be called again.
    pub(super) fn follow_remote(&mut self, now: Instant) -> Option<Instant> {
        let remote = self.remote.as_mut().filter(|_| !self.is_quitting)?;
        let Some(Messages {
            values,
            knobs,
            triggers,
            tempo,
            beats_a_minute,
            notices,
        }) = remote.take(now)
        else {
            return remote.due();
        };
        notices.iter().for_each(|notice| self.tell(notice));
        if self.studio.is_shown && !(values.is_empty() && knobs.is_empty()) {
            self.panels_mut().redraw_by(now);
        }
        for (name, text) in values {
            if let Err(refusal) = self.set_parameter(&name, &text)
                && self
                    .remote
                    .as_mut()
                    .is_some_and(|remote| remote.is_first_refusal(&name))
            {
                self.tell(&format!("ignoring /set/{name}: {refusal}"));
            }
        }
        if let Some(scene) = &self.player.scene {
            self.player.tuning.learning.take_if(|_| !self.studio.is_shown);
            for (knob, share) in knobs {
                self.player.tuning.turn(scene.project(), knob, share);
            }
        }
        self.player.tempo = tempo.or(self.player.tempo);
        if let Some(rate) = beats_a_minute {
            self.player.tempo = Some(Tempo::new(now, self.player.beat(now), rate));
        }
        triggers.into_iter().for_each(|trigger| self.obey(trigger));
        None
    }

    /// Only what the shader declares can be set: any other name could be that of a file.
    fn set_parameter(&mut self, name: &str, text: &str) -> Result<(), String> {
        let Some(scene) = &self.player.scene else { return Ok(()) };
        let declared = scene
            .project
            .parameters
            .iter()
            .filter(|parameter| parameter.is_declared());
        let Some(parameter) = declared.clone().find(|parameter| parameter.name == name) else {
            return Err(unknown(
                "parameter",
                name,
                declared.map(|parameter| parameter.name.as_str()),
            ));
        };
        let value = self.player.tuning.value(parameter).parse_nearest(text);
        self.player.tuning.set(
            parameter,
            value.ok_or_else(|| format!("it takes {}", parameter.default.describe()))?,
        );
        Ok(())
    }

    fn obey(&mut self, trigger: Trigger) {
        match trigger {
            Trigger::Next => self.act(Action::NextScene),
            Trigger::Previous => self.act(Action::PreviousScene),
            Trigger::Pause(Some(wanted)) if wanted == self.player.is_paused() => {}
            Trigger::Pause(_) => self.act(Action::Pause),
            Trigger::Restart => self.act(Action::Restart),
            Trigger::Screenshot => self.act(Action::Screenshot),
            Trigger::Tap(at) => self.tap(at),
        }
    }

    pub(super) fn tap(&mut self, at: Instant) {
        let tempo = self.taps.tap(at, self.player.beat(at), self.player.tempo);
        self.player.tempo = Some(tempo);
        self.overlay
            .notify(format!("{:.1} beats a minute", tempo.beats_a_minute));
        self.request_redraw();
    }
}
