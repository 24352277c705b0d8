//! A page under a visitor's hands, in Chromium and in Firefox.

/// Makes two tests of each named function, which takes an [`Engine`].
macro_rules! in_both_browsers {
    ($($test:ident),* $(,)?) => {
        mod chromium {
            $(#[test] fn $test() { super::$test(super::Engine::Chromium); })*
        }
        mod firefox {
            $(#[test] fn $test() { super::$test(super::Engine::Firefox); })*
        }
    };
}

mod address;
mod controls;
mod drawing;
mod input;
mod layout;
mod playing;

use std::ops::{Deref, DerefMut};

use super::browser::{Browser, Engine, Step};
use crate::support::{Folder, glsl};

const CANVAS: &str = "document.querySelector('canvas')";
const COUNT_DRAWS: &str = "window.draws = 0; const draw = WebGL2RenderingContext.prototype.drawArrays;
    WebGL2RenderingContext.prototype.drawArrays = function (...all) { window.draws++; draw.apply(this, all); };";
/// Green counts the frames since the buffer was empty, and red is 1 unless that began with frame 0.
const COUNTER: &str = "#iChannel0 \"self\"
    void mainImage(out vec4 O, vec2 P) {
        O = texelFetch(iChannel0, ivec2(P), 0) + vec4(0, 1. / 255., 0, 0);
        O.a = iFrame == 0 ? 1. : O.a;
        O.r = 1. - O.a;
    }";
/// The mouse paints green, and the C key makes everything blue.
const PAINT: &str = "#iChannel0 \"self\"
    #iChannel1 \"keyboard\"
    void mainImage(out vec4 O, vec2 P) {
        O = texelFetch(iChannel0, ivec2(P), 0);
        if (iMouse.z > 0. && distance(P, iMouse.xy) < 12.) O = vec4(0, 1, 0, 1);
        if (texelFetch(iChannel1, ivec2(67, 0), 0).x > .5) O = vec4(0, 0, 1, 1);
    }";

/// A shader with a parameter of each kind. Its colour is (GAIN, RINGS / 255, INVERT).
fn with_parameters() -> String {
    let head = "const float GAIN = 0.2; // [0, 1]
        const int RINGS = 6; // [1, 20]
        const vec3 TINT = vec3(1.0, 0.5, 0.2); // [color]
        const bool INVERT = false; // [false, true]\n";
    head.to_owned() + &glsl("O = vec4(GAIN, float(RINGS) / 255., INVERT, TINT.r);")
}

/// A browser, and the folder with the page that it shows.
struct Visit {
    browser: Browser,
    folder: Folder,
}

impl Deref for Visit {
    type Target = Browser;

    fn deref(&self) -> &Browser {
        &self.browser
    }
}

impl DerefMut for Visit {
    fn deref_mut(&mut self) -> &mut Browser {
        &mut self.browser
    }
}

impl Visit {
    fn new(mut browser: Browser) -> Self {
        browser.inject(COUNT_DRAWS);
        Self {
            browser,
            folder: Folder::new(),
        }
    }

    fn start(engine: Engine, shader: &str, hash: &str) -> Self {
        let mut visit = Self::new(Browser::start(engine));
        visit.load(shader, hash);
        visit
    }

    /// Bundles `shader`, opens its page and waits until that has drawn.
    fn load(&mut self, shader: &str, hash: &str) {
        self.folder.write("a.glsl", shader);
        self.folder.run("bundle a.glsl -o page.html").succeeded();
        self.reopen(hash);
        self.wait_for(&format!("draws > 0 && {CANVAS}.hasAttribute('width')"));
    }

    fn reopen(&mut self, hash: &str) {
        let page = self.folder.path("page.html");
        self.open(&page, hash);
    }

    fn set_hash(&mut self, hash: &str) {
        self.eval(&format!("location.hash = {hash:?}"));
    }

    /// Waits until the canvas has a colour at a pixel, which is counted from the bottom left.
    #[track_caller]
    fn wait_for_pixel(&mut self, [x, y]: [u32; 2], [red, green, blue]: [u8; 3]) {
        let read = format!(
            "canvas => {{ const copy = new OffscreenCanvas(1, 1).getContext('2d');
            copy.drawImage(canvas, -{x}, 1 + {y} - canvas.height); return copy.getImageData(0, 0, 1, 1).data.join(); }}"
        );
        self.wait_for(&format!("({read})({CANVAS}) == '{red},{green},{blue},255'"));
    }

    #[track_caller]
    fn wait_for_color(&mut self, color: [u8; 3]) {
        self.wait_for_pixel([0, 0], color);
    }

    /// Returns how often the page draws in ten frames of the screen's, after three in which it can learn of a change.
    fn draws_in_a_while(&mut self) -> u64 {
        let count = "(async () => {
            const frames = async count => { while (count--) await new Promise(requestAnimationFrame); };
            await frames(3); const before = draws; await frames(10); return draws - before; })()";
        self.eval(count).as_u64().unwrap()
    }

    #[track_caller]
    fn wait_for_controls(&mut self, are_shown: bool) {
        let opacity = u8::from(are_shown);
        self.wait_for(&format!(
            "getComputedStyle(document.querySelector('footer')).opacity == {opacity}"
        ));
    }

    /// Drags a slider from one share of its length to another.
    fn drag_slider(&mut self, name: &str, from: f64, to: f64) {
        let slider = self.place_of(&format!("input[aria-label='{name}']"));
        self.mouse(&[Step::Move(slider.along(0.45))]);
        self.drag(slider.along(from), slider.along(to));
    }

    /// Returns the number that is shown beside a slider.
    fn readout(&mut self, name: &str) -> String {
        let text = self.eval(&format!(
            "document.querySelector(`input[aria-label='{name}'] + output`).value"
        ));
        text.as_str().unwrap().to_owned()
    }

    fn is_paused(&mut self) -> bool {
        self.eval("document.querySelector('#pause').ariaPressed") == "true"
    }
}
