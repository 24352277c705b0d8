//! One shader goes while the next comes. The one that goes plays on, alone until the next has a picture.

use std::time::{Duration, Instant};

use super::App;
use crate::diagnostic::Result;
use crate::viewer::painter::{Mix, Mixer, Painted, RenderThread, RenderThreadId};
use crate::viewer::player::Player;
use crate::viewer::{EventSender, Options};
use crate::{Frame, Gpu};

pub struct Leaving {
    pub player: Player,
    pub painter: RenderThread,
}

pub struct Fade {
    /// None if what goes is another fade, which stands still where it was cut short.
    leaving: Option<Leaving>,
    picture: wgpu::Texture,
    /// None until the shader that comes has a picture.
    began: Option<Instant>,
    mixed: Option<wgpu::Texture>,
    frames: u32,
    due: Instant,
}

pub fn start_mixer(screen: &Gpu, options: &Options, mailbox: &EventSender) -> Option<Mixer> {
    options
        .transition
        .clone()
        .map(|transition| Mixer::start(screen, transition, &options.scene, mailbox.clone()))
}

impl App {
    pub(super) fn fade_out(&mut self, leaving: Leaving) {
        let leaving = match &self.fade {
            // That one was never seen.
            Some(Fade { began: None, .. }) => return,
            Some(_) => None,
            None => Some(leaving),
        };
        let fade = |picture| Fade {
            leaving,
            picture,
            began: None,
            mixed: None,
            frames: 0,
            due: Instant::now(),
        };
        self.fade = self.screen.picture().cloned().map(fade);
    }

    pub(super) fn on_other_painted(&mut self, painter: RenderThreadId, outcome: Result<Option<Painted>>) {
        let Some(fade) = &mut self.fade else { return };
        let Some(leaving) = fade.leaving.as_mut().filter(|leaving| leaving.painter.id == painter) else {
            return;
        };
        leaving
            .player
            .finish(outcome.as_ref().map(Option::as_ref).map_err(drop));
        if let Ok(Some(Painted { shown: Some(shown), .. })) = outcome {
            fade.picture = shown.picture.clone();
            if fade.began.is_none() {
                self.present(shown.picture);
            }
        }
    }

    pub(super) fn on_mixed(&mut self, began: Instant, outcome: Result<wgpu::Texture>) {
        if let Some(mixer) = &mut self.mixer {
            mixer.is_busy = false;
        }
        let Some(fade) = self.fade.as_mut().filter(|fade| fade.began == Some(began)) else {
            return;
        };
        match outcome {
            Ok(picture) => {
                fade.mixed = Some(picture.clone());
                self.present(picture);
            }
            Err(error) => {
                self.tell_of("the transition failed, so this is a cut", &error);
                self.end_fade();
            }
        }
    }

    fn end_fade(&mut self) {
        self.fade = None;
        if let Some(shown) = &self.shown {
            self.present(shown.picture.clone());
        }
    }

    /// Returns when to be called again.
    pub(super) fn follow_fade(&mut self, now: Instant) -> Option<Instant> {
        let fade = self.fade.as_mut()?;
        fade.began = fade.began.or(self.shown.is_some().then_some(now));
        let length = if self.mixer.is_some() { self.options.fade } else { 0.0 };
        let end = fade.began.map(|began| began + Duration::from_secs_f64(length));
        if end.is_some_and(|end| now >= end) {
            self.end_fade();
            return Some(now);
        } else if self.awaits_showing() || self.is_hidden() {
            return end;
        }
        [end, self.play_leaving(now), self.mix(now)].into_iter().flatten().min()
    }

    fn play_leaving(&mut self, now: Instant) -> Option<Instant> {
        let canvas = self.canvas();
        let Leaving { player, painter } = self.fade.as_mut()?.leaving.as_mut()?;
        if player.in_flight().is_some() || !player.is_running() {
            return None;
        } else if now < player.due() {
            return Some(player.due());
        }
        painter.draw(player.request(canvas, false)?, Default::default());
        None
    }

    fn mix(&mut self, now: Instant) -> Option<Instant> {
        let size = self.canvas();
        let (fade, shown) = self.fade.as_mut().zip(self.shown.as_ref())?;
        let (began, mixer) = fade.began.zip(self.mixer.as_mut().filter(|mixer| !mixer.is_busy))?;
        if now < fade.due {
            return Some(fade.due);
        }
        let (time, period) = ((now - began).as_secs_f64(), self.options.fps.recip());
        let Frame { delta, rate, date, .. } = shown.frame;
        mixer.mix(Mix {
            fade: began,
            pictures: [fade.picture.clone(), shown.picture.clone()],
            progress: (time / self.options.fade) as f32,
            frame: Frame {
                number: fade.frames,
                time,
                delta,
                rate,
                date,
                ..Frame::default()
            },
            size,
            spare: fade.mixed.clone(),
        });
        fade.frames += 1;
        fade.due = (fade.due + Duration::from_secs_f64(period)).max(now);
        None
    }
}
