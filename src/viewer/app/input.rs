//! What the windows' events do: the mouse, the keys, and a dropped file.

use std::path::PathBuf;
use std::time::Instant;

use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::window::{Fullscreen, WindowId};

use super::App;
use crate::diagnostic::Result;
use crate::formats::gallery_name;
use crate::plan::measurements::short_number;
use crate::project::inspection::Line;
use crate::viewer::keys::{self, Action};
use crate::viewer::mouse::Fit;
use crate::viewer::painter::ScreenshotSize;
use crate::viewer::playlist::Direction;
use crate::viewer::screen::window_level;
use crate::viewer::{EditorState, pasting};

impl App {
    pub fn on_window_event(&mut self, window: WindowId, event: &WindowEvent) -> Result<()> {
        let is_desk = window != self.screen.window.id();
        if self.is_quitting || is_desk && window != self.panels().window.id() {
            return Ok(());
        }
        let has_panels = is_desk || !self.options.show;
        let has_studio = has_panels && self.studio.is_shown;
        let is_for_overlay = match event {
            WindowEvent::ScaleFactorChanged { .. } | WindowEvent::ModifiersChanged(_) => true,
            WindowEvent::RedrawRequested | WindowEvent::DroppedFile(_) => false,
            // Otherwise Tab and Space, which are the shader's, would work the buttons.
            WindowEvent::KeyboardInput { .. } => self.is_typing(),
            _ => self.studio.is_shown,
        };
        if has_panels && is_for_overlay && self.panels_mut().offer(event).repaint && has_studio {
            self.panels().window.request_redraw();
        }
        match event {
            WindowEvent::RedrawRequested => self.redraw(has_panels)?,
            WindowEvent::CloseRequested | WindowEvent::Destroyed if is_desk => self.show_studio(false),
            WindowEvent::Resized(_) | WindowEvent::Occluded(_) if is_desk => self.request_redraw(),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.quit(),
            WindowEvent::Resized(size) => {
                (self.window_size, self.resizing_to) = ((*size).into(), None);
                self.screen.window.request_redraw();
            }
            WindowEvent::ScaleFactorChanged {
                scale_factor,
                inner_size_writer,
            } if !is_desk => self
                .screen
                .keep_own_size(*scale_factor, inner_size_writer.clone(), self.options.size),
            WindowEvent::Occluded(is_occluded) => {
                self.is_occluded = *is_occluded;
                self.screen.window.request_redraw();
            }
            WindowEvent::Focused(false) => (0..=u8::MAX).for_each(|key| self.player.set_key(key, false)),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::KeyboardInput {
                event,
                is_synthetic: false,
                ..
            } => self.on_key(event, is_desk),
            WindowEvent::CursorMoved { position, .. } => {
                let [x, y] = std::mem::replace(&mut self.cursor, (*position).into());
                if self.player.mouse.is_dragging() && self.player.flies() {
                    let drag = [position.x - x, y - position.y];
                    self.player
                        .pilot
                        .turn(drag.map(|pixels| pixels as f32 / self.room[1] as f32));
                }
                if self.is_on_picture(has_studio) {
                    self.studio.hovered = Some(self.under_cursor(has_studio).map(|at| at as u32));
                    self.wipe = self
                        .wipe
                        .map(|_| self.under_cursor(has_studio)[0] / self.canvas()[0] as f32);
                }
                if self.is_on_picture(has_studio) || self.player.mouse.is_dragging() {
                    self.player.mouse.move_to(self.under_cursor(has_studio));
                }
            }
            WindowEvent::MouseInput { state, button, .. } if state.is_pressed() => match button {
                _ if !self.is_on_picture(has_studio) => {}
                MouseButton::Right if has_studio => self.studio.pin(),
                _ => self.player.mouse.press(self.under_cursor(has_studio)),
            },
            WindowEvent::MouseInput { .. } => self.player.mouse.release(),
            WindowEvent::MouseWheel { delta, .. } if self.player.flies() && self.is_on_picture(has_studio) => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => *lines,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 50.0,
                };
                self.player.pilot.speed = (self.player.pilot.speed * (notches / 2.0).exp2()).clamp(1e-4, 1e6);
                self.overlay.notify(format!(
                    "flying at {} units a second",
                    short_number(self.player.pilot.speed)
                ));
                self.request_redraw();
            }
            WindowEvent::DroppedFile(path) if crate::disk::extension(path) == "png" => self.show_look(path),
            WindowEvent::DroppedFile(path) => self.switch_to(path.clone()),
            _ => {}
        }
        // egui goes by the cursor's last place in a frame, so a click gets a frame before the cursor can move on.
        if has_studio && matches!(event, WindowEvent::MouseInput { .. }) {
            self.redraw(has_panels)?;
        }
        Ok(())
    }

    fn under_cursor(&self, has_studio: bool) -> [f32; 2] {
        Fit::new(self.canvas(), if has_studio { self.room } else { self.window_size }).pixel_under(self.cursor)
    }

    /// Whether the mouse is the shader's. A click beside an open menu only closes that.
    fn is_on_picture(&self, has_studio: bool) -> bool {
        let context = self.panels().context();
        let is_in_room = [0, 1]
            .iter()
            .all(|&axis| self.cursor[axis] < f64::from(self.room[axis]));
        !has_studio || is_in_room && !context.any_popup_open() && !context.egui_is_using_pointer()
    }

    fn is_typing(&self) -> bool {
        self.studio.is_shown && self.panels().context().egui_wants_keyboard_input()
    }

    fn on_key(&mut self, event: &KeyEvent, is_desk: bool) {
        let Some(code) = keys::key_code(event).filter(|_| !event.repeat) else {
            return;
        };
        let action = match code {
            keys::ESCAPE if self.overlay.shows_help => Some(Action::Help),
            keys::ESCAPE if !is_desk && self.screen.window.fullscreen().is_some() => Some(Action::Fullscreen),
            _ => keys::action(code, self.modifiers),
        };
        match action.filter(|_| event.state.is_pressed()) {
            Some(Action::PreviousScene | Action::NextScene | Action::Paste) | None if self.is_typing() => {
                self.player.set_key(code, false)
            }
            Some(action) => self.act(action),
            None => self.player.set_key(code, event.state.is_pressed()),
        }
    }

    pub(super) fn act(&mut self, action: Action) {
        self.request_redraw();
        let window = &self.screen.window;
        match action {
            Action::Screenshot => self.captures.wanted.push(ScreenshotSize::AsShown),
            Action::LargeScreenshot => {
                self.captures.wanted.push(ScreenshotSize::Large);
                self.overlay.notify("drawing a large screenshot...");
            }
            Action::Record => self.toggle_recording(),
            Action::Studio => self.show_studio(!self.studio.is_shown),
            Action::Compare if self.wipe.is_some() => self.wipe = None,
            Action::Compare
                if self
                    .player
                    .scene
                    .as_ref()
                    .is_some_and(|scene| scene.project.filtered.original.is_some()) =>
            {
                self.wipe = Some(0.5);
            }
            Action::Compare => self
                .overlay
                .notify("there is nothing to compare with; give the shader an --input"),
            Action::Mute => {
                self.options.mute ^= true;
                self.playback.set_muted(self.options.mute);
                self.overlay
                    .notify(if self.options.mute { "muted" } else { "sound on" });
            }
            Action::Pause => self.player.toggle_pause(),
            Action::Restart => self.restart(),
            Action::Fullscreen => {
                window.set_fullscreen(window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)))
            }
            Action::OnTop => {
                self.options.on_top ^= true;
                window.set_window_level(window_level(self.options.on_top));
                self.overlay.notify(if self.options.on_top {
                    "staying on top"
                } else {
                    "no longer on top"
                });
            }
            Action::PreviousScene => self.step(Direction::Backwards),
            Action::NextScene => self.step(Direction::Forwards),
            Action::Tap => self.tap(Instant::now()),
            Action::Paste => self.paste(),
            Action::Help => {
                self.overlay.shows_help ^= true;
                // A show has nowhere else for it.
                self.studio.is_shown |= self.options.show && self.overlay.shows_help;
            }
            Action::Quit => self.quit(),
        }
    }

    fn paste(&mut self) {
        let text = self.panels_mut().clipboard_text().unwrap_or_default();
        match pasting::save(&text, &self.loader.folder.reach("".as_ref())) {
            Ok(path) => {
                crate::terminal::written(&path);
                self.overlay.notify(format!("saved {}", path.display()));
                self.switch_to(path);
            }
            Err(refusal) => self.refuse(&refusal),
        }
    }

    fn restart(&mut self) {
        self.painter.abandon();
        self.player.restart();
        if self.player.scene.is_none() {
            self.build();
        }
    }

    /// The user's own shader is one stop on the round, so that a stray key does not lose it.
    pub(super) fn step_through_gallery(&mut self, forwards: bool) {
        let own = Some(self.options.shader.clone()).filter(|shader| gallery_name(shader).is_none());
        let scenes = crate::gallery()
            .into_iter()
            .map(|scene| (format!("gallery:{}", scene.name).into(), scene.description));
        let round: Vec<(PathBuf, _)> = own
            .map(|shader| (shader, String::new()))
            .into_iter()
            .chain(scenes)
            .collect();
        let is_shown =
            |shader: &PathBuf| *shader == self.loader.shader || *shader == self.loader.shader.with_extension("");
        let current = round.iter().position(|(shader, _)| is_shown(shader)).unwrap_or(0);
        let Some((shader, description)) = round
            .iter()
            .cycle()
            .nth(current + if forwards { 1 } else { round.len().max(1) - 1 })
        else {
            return;
        };
        self.overlay.notify(format!("{}  {description}", shader.display()));
        self.switch_to(shader.clone());
    }

    pub(super) fn on_edited(
        &mut self,
        EditorState {
            shader,
            unsaved,
            include_folders,
            probe,
        }: EditorState,
    ) {
        self.options.load.unsaved = unsaved;
        self.options.load.include_folders = include_folders;
        if shader == self.loader.shader {
            self.loader.switch_to(shader, self.options.load.clone());
        } else {
            self.switch_to(shader);
        }
        if let Some((file, number)) = probe {
            self.studio.probe(Line {
                file: file.display().to_string(),
                number,
            });
            self.show_studio(true);
        }
        self.reload();
    }

    fn switch_to(&mut self, shader: PathBuf) {
        if gallery_name(&shader).is_none() && shader != self.options.shader {
            (self.options.shader, self.options.load.pick) = (shader.clone(), None);
            self.options.load.textures.clear();
        }
        (self.scenes.is_switching, self.player.loop_range) = (true, None);
        self.options.load.filtering.drops_unread_inputs = true;
        self.studio.forget_shader();
        self.player.tuning.switch_shader(&self.loader.shader, &shader, &[]);
        let textures = if shader == self.options.shader {
            self.options.load.textures.clone()
        } else {
            Vec::new()
        };
        self.loader.switch_to(
            shader,
            crate::LoadOptions {
                textures,
                ..self.options.load.clone()
            },
        );
        self.reload();
    }
}
