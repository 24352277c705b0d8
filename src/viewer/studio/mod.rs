//! The tools beside the picture. The panels only change the state here; the window then brings the scene, the frames
//! and the readings into line with it.

mod choices;
mod findings;
mod inspector;
mod parameters;
mod passes;
mod source;
mod timeline;
mod timing;
mod widgets;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Weak;

use egui::{Panel, Rect, ScrollArea, Ui};

use self::source::SourceView;
use self::timeline::Timeline;
use self::timing::Timing;
use super::looks::Look;
use super::painter::{Painted, Query, Readings};
use super::player::Player;
use super::{Options, theme};
use crate::diagnostic::{Error, Result};
use crate::plan::measurements::Measurements;
use crate::project::inspection::{Inspection, Line, View};
use crate::project::parameters::Parameter;
use crate::render::DisplaySettings;
use crate::{Pixels, Project, Scene};

pub const WIDTH: f32 = 312.0;
/// The source needs more room than the other panels.
const SOURCE_WIDTH: f32 = 640.0;
/// The width that is left for the picture, if the window can have it.
pub const LEAST_PICTURE: f32 = 320.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tab {
    Parameters,
    Passes,
    Pixel,
    Source,
    Origins,
    Work,
    Timing,
}

const TABS: [(Tab, &str); 7] = [
    (Tab::Parameters, "Tweak"),
    (Tab::Source, "Source"),
    (Tab::Passes, "Passes"),
    (Tab::Pixel, "Pixel"),
    (Tab::Origins, "NaN"),
    (Tab::Work, "Work"),
    (Tab::Timing, "GPU"),
];

pub struct Studio {
    pub is_shown: bool,
    pub viewing: DisplaySettings,
    /// The canvas's pixel that the cursor is on, or was on last.
    pub hovered: Option<[u32; 2]>,
    /// A screenshot for the window to go back to.
    pub chosen_look: Option<PathBuf>,
    /// Why the inspection that was asked for is not shown.
    trouble: Option<Error>,
    /// For the window to say.
    pub notice: Option<Result<String>>,
    has_midi: bool,
    tab: Tab,
    inspection: Inspection,
    readings: Readings,
    thumbnails: HashMap<String, egui::TextureHandle>,
    looks: Vec<(PathBuf, egui::TextureHandle)>,
    /// What the lists show. They keep their order while the pointer is on them.
    listed: Measurements,
    lists_lines: bool,
    /// The element that the tables of storage buffers start at.
    first_row: u64,
    is_pointed_at: bool,
    /// Those with no range, and the project that they are of.
    constants: (Weak<Project>, Vec<Parameter>),
    source: SourceView,
    timeline: Timeline,
    timing: Timing,
}

impl Studio {
    pub fn new(options: &Options) -> Self {
        let mut studio = Self {
            is_shown: options.studio,
            viewing: options.viewing,
            hovered: None,
            trouble: None,
            notice: None,
            tab: match options.inspection.view {
                View::Nan => Tab::Origins,
                View::Work(_) => Tab::Work,
                _ => Tab::Parameters,
            },
            has_midi: options.midi.is_some(),
            chosen_look: None,
            looks: Vec::new(),
            listed: Measurements::default(),
            lists_lines: false,
            first_row: 0,
            is_pointed_at: false,
            constants: Default::default(),
            inspection: options.inspection.clone(),
            readings: Readings::default(),
            thumbnails: HashMap::new(),
            source: SourceView::default(),
            timeline: Timeline::default(),
            timing: Timing::default(),
        };
        if let View::Probe(line) = &options.inspection.view {
            studio.probe(line.clone());
            studio.inspection = options.inspection.clone();
        }
        studio
    }

    pub fn probe(&mut self, line: Line) {
        self.source.show(&line.file, line.number);
        self.inspection = Inspection {
            view: View::Probe(line),
            ..Inspection::default()
        };
        (self.is_shown, self.tab) = (true, Tab::Pixel);
    }

    /// The scene's probe may have followed its line, or with `trouble` have ended.
    pub fn take_scene(&mut self, scene: &Scene, trouble: Option<Error>) {
        let built = scene
            .project
            .inspected
            .as_ref()
            .map(|inspected| inspected.inspection.clone())
            .unwrap_or_default();
        if built != self.readings.inspection {
            (self.readings, self.listed) = Default::default();
        }
        self.inspection = Inspection {
            profiles: false,
            watches: false,
            ..built
        };
        self.trouble = trouble;
    }

    pub fn take_looks(&mut self, context: &egui::Context, looks: Vec<Look>) {
        let load = |look: Look| {
            (
                look.path,
                context.load_texture("look", look.thumbnail, egui::TextureOptions::LINEAR),
            )
        };
        self.looks = looks.into_iter().map(load).collect();
    }

    pub fn forget_shader(&mut self) {
        self.inspection = Inspection::default();
        self.viewing = DisplaySettings::default();
        self.source = SourceView::default();
        self.trouble = None;
        self.thumbnails.clear();
    }

    /// What the picture shows, if that is not the shader's own.
    pub fn caption(&self, scene: &Scene) -> Option<String> {
        let inspected = scene.project.inspected.as_ref().filter(|_| self.is_inspecting())?;
        Some(match &inspected.inspection.view {
            View::Plain => inspected.shown.clone(),
            View::Nan => format!("{}: faulty pixels", inspected.shown),
            View::Cost => format!("{}: loop rounds a pixel", inspected.shown),
            View::Work(None) => format!("{}: operations a pixel", inspected.shown),
            View::Work(Some(function)) => format!("{function}: operations a pixel"),
            View::Probe(line) => format!("probe of {}:{}", widgets::file_name(&line.file), line.number),
        })
    }

    fn is_inspecting(&self) -> bool {
        self.inspection != Inspection::default() || self.viewing.exposure != 0.0 || self.viewing.channel.is_some()
    }

    /// None while the shader's own picture will do.
    pub fn inspection(&self) -> Option<Inspection> {
        let is_open = |tab| self.is_shown && self.tab == tab;
        let profiles = is_open(Tab::Work) || is_open(Tab::Source) && self.source.shows_heat;
        let watches = is_open(Tab::Source) && self.viewing.pinned.is_some();
        (self.is_shown || self.is_inspecting()).then(|| Inspection {
            profiles,
            watches,
            ..self.inspection.clone()
        })
    }

    /// What the open panel needs of each frame.
    pub fn query(&self) -> Option<Query> {
        let pixel = self.viewing.pinned.or(self.hovered);
        match self.tab {
            _ if !self.is_shown => None,
            Tab::Pixel | Tab::Source => Some(Query {
                pixel,
                wants_measurements: true,
                ..Query::default()
            }),
            Tab::Origins | Tab::Work => Some(Query {
                wants_measurements: true,
                ..Query::default()
            }),
            Tab::Passes => Some(Query {
                wants_thumbnails: true,
                first_row: self.first_row,
                ..Query::default()
            }),
            Tab::Parameters | Tab::Timing => None,
        }
    }

    /// Pins the pixel under the cursor or, if that is the pinned one, lets it go.
    pub fn pin(&mut self) {
        self.viewing.pinned = self.hovered.filter(|_| self.hovered != self.viewing.pinned);
        self.tab = if self.tab == Tab::Source {
            Tab::Source
        } else {
            Tab::Pixel
        };
    }

    pub fn take_readings(&mut self, context: &egui::Context, mut readings: Readings, scene: Option<&Scene>) {
        // Those of an older scene would stand under the name of this one's probe.
        if scene
            .and_then(|scene| scene.project.inspected.as_ref())
            .is_none_or(|inspected| inspected.inspection != readings.inspection)
        {
            return;
        }
        for (name, picture) in readings.thumbnails.drain(..) {
            let Pixels::Bytes(bytes) = &picture.pixels else {
                continue;
            };
            let image = egui::ColorImage::from_rgba_premultiplied(picture.size.map(|side| side as usize), bytes);
            let texture = context.load_texture(&name, image, egui::TextureOptions::LINEAR);
            self.thumbnails.insert(name, texture);
        }
        let old = std::mem::replace(&mut self.listed, readings.measured.clone());
        if self.is_pointed_at {
            let Measurements {
                origins,
                functions,
                lines,
                ..
            } = &mut self.listed;
            let last = |found: Option<usize>| found.unwrap_or(usize::MAX);
            origins.sort_by_cached_key(|one| last(old.origins.iter().position(|was| was.spot == one.spot)));
            functions.sort_by_cached_key(|one| last(old.functions.iter().position(|was| was.spot == one.spot)));
            lines.sort_by_cached_key(|one| {
                last(
                    old.lines
                        .iter()
                        .take(findings::MOST_LISTED)
                        .position(|was| was.0 == one.0),
                )
            });
        }
        self.readings = readings;
    }

    pub fn take_note_of(&mut self, painted: &Painted) {
        if self.is_shown {
            self.timing.add(painted);
        }
    }

    /// Returns the room that is left for the picture.
    pub fn show(&mut self, ui: &mut Ui, player: &mut Player) -> Rect {
        if !self.is_shown {
            return ui.max_rect();
        }
        Panel::bottom("timeline")
            .resizable(false)
            .frame(theme::panel(6))
            .show(ui, |ui| self.timeline.show(ui, player));
        let room = ui.available_size();
        let width = if self.tab == Tab::Source {
            SOURCE_WIDTH.min(room.x * 0.55).min(room.x - LEAST_PICTURE).max(WIDTH)
        } else {
            WIDTH
        };
        // A window manager may keep a window narrow.
        let is_below = room.x < WIDTH + LEAST_PICTURE / 2.0 && room.y > room.x;
        let panel = if is_below {
            Panel::bottom("tools below").exact_size(room.y * 0.55)
        } else {
            Panel::right("tools").exact_size(width)
        };
        let shown = panel.resizable(false).frame(theme::panel(10)).show(ui, |ui| {
            self.tabs(ui, if is_below { 0.0 } else { width - WIDTH });
            match player.scene.clone() {
                Some(scene) => self.show_tab(ui, &scene, player),
                None => widgets::note(ui, "There is no shader to show yet."),
            }
        });
        self.is_pointed_at = shown.response.contains_pointer();
        ui.available_rect_before_wrap()
    }

    /// With `indent`, they stay under the cursor when the panel widens.
    fn tabs(&mut self, ui: &mut Ui, indent: f32) {
        let before = self.tab;
        ui.horizontal(|ui| {
            ui.add_space(indent);
            widgets::segments(ui, &mut self.tab, &TABS);
        });
        ui.add_space(4.0);
        if self.tab == Tab::Origins && before != Tab::Origins {
            self.inspection.view = View::Nan;
        }
        self.source.shows_heat |= self.tab == Tab::Work;
        if let Some(trouble) = self.trouble.as_ref().filter(|_| self.tab != Tab::Source) {
            widgets::fault(ui, trouble);
        }
    }

    fn show_tab(&mut self, ui: &mut Ui, scene: &Scene, player: &mut Player) {
        let scrolling = ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false);
        match self.tab {
            Tab::Parameters => {
                let canvas = player.canvas();
                self.parameters(ui, scene, &mut player.tuning, canvas)
            }
            Tab::Passes => drop(scrolling.show(ui, |ui| self.passes(ui, scene))),
            Tab::Pixel => self.inspector(ui, scene),
            Tab::Source => self.source(ui, scene, &mut player.tuning),
            Tab::Origins => {
                if self.origins(ui, scene) {
                    player.return_to(self.readings.time);
                }
            }
            Tab::Work => self.work(ui, scene),
            Tab::Timing => drop(scrolling.show(ui, |ui| self.timing.show(ui, scene))),
        }
    }
}
