//! The viewer's own keys, and the codes that a shader's keyboard uses.

use std::time::Instant;

use winit::event::KeyEvent;
use winit::keyboard::{KeyCode, ModifiersState, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;

use crate::viewer::command::{Command, Direction, ScreenshotSize, ShaderCommand, WindowCommand};
use crate::viewer::start_screen::Page;

const SHIFT: u8 = 16;
const CONTROL: u8 = 17;
const ALT: u8 = 18;
pub const ESCAPE: u8 = 27;
const LEFT: u8 = 37;
const RIGHT: u8 = 39;
const FIRST_FUNCTION_KEY: u8 = 112;

/// The name of the key that starts shortcuts.
pub const COMMAND_KEY: &str = if cfg!(target_os = "macos") { "Cmd" } else { "Ctrl" };

pub struct Shortcut {
    /// The code of the key that is pressed with Ctrl, or with Cmd on a Mac.
    key: u8,
    needs_shift: bool,
    /// The number of a function key that does the same by itself.
    function_key: Option<u8>,
    pub description: &'static str,
    /// Makes the command for a press at a given instant.
    pub command: fn(Instant) -> Command,
}

impl Shortcut {
    const fn new(key: u8, description: &'static str, command: fn(Instant) -> Command) -> Self {
        Self {
            key,
            needs_shift: false,
            function_key: None,
            description,
            command,
        }
    }

    const fn with_shift(mut self) -> Self {
        self.needs_shift = true;
        self
    }

    const fn or_function_key(mut self, number: u8) -> Self {
        self.function_key = Some(number);
        self
    }

    /// Returns the keys as the help shows them, such as "Ctrl+S, F12".
    pub fn keys(&self) -> String {
        let key = match self.key {
            LEFT => "Left".into(),
            RIGHT => "Right".into(),
            letter => char::from(letter).to_string(),
        };
        let shift = if self.needs_shift { "Shift+" } else { "" };
        let function_key = self.function_key.map(|number| format!(", F{number}"));
        format!("{COMMAND_KEY}+{shift}{key}{}", function_key.unwrap_or_default())
    }
}

pub const SHORTCUTS: [Shortcut; 19] = [
    Shortcut::new(b'N', "new shader", |_| WindowCommand::ShowStartScreen(Page::New).into()),
    Shortcut::new(b'O', "open a shader", |_| {
        WindowCommand::ShowStartScreen(Page::All).into()
    }),
    Shortcut::new(b'S', "screenshot", |_| Command::Screenshot(ScreenshotSize::AsShown)).or_function_key(12),
    Shortcut::new(b'S', "screenshot at four times the size", |_| {
        Command::Screenshot(ScreenshotSize::Large)
    })
    .with_shift(),
    Shortcut::new(b'E', "start or stop a recording", |_| Command::ToggleRecording).or_function_key(9),
    Shortcut::new(b'I', "studio", |_| WindowCommand::ToggleStudio.into()).or_function_key(2),
    Shortcut::new(b'L', "editor", |_| WindowCommand::ToggleEditor.into()).or_function_key(3),
    Shortcut::new(b'B', "wipe to a filter's input, or next mode of a comparison", |_| {
        ShaderCommand::ToggleWipe.into()
    })
    .or_function_key(4),
    Shortcut::new(b'P', "pause", |_| ShaderCommand::TogglePause.into()),
    Shortcut::new(b'R', "restart", |_| ShaderCommand::Restart.into()),
    Shortcut::new(b'M', "mute", |_| Command::ToggleMute),
    Shortcut::new(b'F', "fullscreen (Esc leaves it)", |_| {
        WindowCommand::ToggleFullscreen.into()
    })
    .or_function_key(11),
    Shortcut::new(b'T', "stay on top", |_| WindowCommand::ToggleOnTop.into()),
    Shortcut::new(LEFT, "previous shader of the playlist or the gallery", |_| {
        Command::Step(Direction::Backwards)
    }),
    Shortcut::new(RIGHT, "next shader of the playlist or the gallery", |_| {
        Command::Step(Direction::Forwards)
    }),
    Shortcut::new(b'J', "tap the tempo", Command::Tap).or_function_key(8),
    Shortcut::new(b'V', "open the code or JSON in the clipboard", |_| {
        WindowCommand::Paste.into()
    }),
    Shortcut::new(b'K', "help", |_| WindowCommand::ToggleHelp.into()).or_function_key(1),
    Shortcut::new(b'Q', "quit", |_| Command::Quit),
];

/// Returns whether a text field uses this key with Ctrl, so that its shortcut gives way while the user types.
pub fn is_text_field_key(code: u8) -> bool {
    matches!(code, b'V' | LEFT | RIGHT)
}

/// Returns whether the editor uses this key with Ctrl, so that its shortcut gives way while the editor has the focus.
pub fn is_editor_key(code: u8) -> bool {
    matches!(code, b'S' | b'F')
}

/// Returns the hint that a new window shows.
pub fn greeting() -> String {
    format!("{COMMAND_KEY}+S screenshot · {COMMAND_KEY}+L editor · {COMMAND_KEY}+I studio · {COMMAND_KEY}+K all keys")
}

/// Returns the shortcut for a key with these modifiers, if there is one.
pub fn shortcut(code: u8, modifiers: ModifiersState) -> Option<&'static Shortcut> {
    let has_command_key = if cfg!(target_os = "macos") {
        modifiers.super_key()
    } else {
        modifiers.control_key()
    };
    // The search goes backwards, so that a shortcut with Shift wins over the same one without it.
    SHORTCUTS.iter().rfind(|shortcut| {
        let is_chord = has_command_key && shortcut.key == code && (modifiers.shift_key() || !shortcut.needs_shift);
        is_chord
            || shortcut
                .function_key
                .is_some_and(|number| FIRST_FUNCTION_KEY + number - 1 == code)
    })
}

/// Returns a key's JavaScript `keyCode`. As in a browser, the code of a Latin letter follows the character that is
/// typed, and so does that of punctuation which a layout has moved to make room for letters. The code of any other key
/// follows its physical position.
pub fn key_code(event: &KeyEvent) -> Option<u8> {
    use KeyCode::*;
    /// The punctuation that Dvorak and AZERTY have moved to other punctuation keys, each with the key that it is on.
    const MOVED: [(KeyCode, u8); 6] = [
        (Minus, b'['),
        (Equal, b']'),
        (BracketLeft, b'/'),
        (BracketRight, b'='),
        (Quote, b'-'),
        (Comma, b';'),
    ];
    let key = if let PhysicalKey::Code(key) = event.physical_key {
        Some(key)
    } else {
        None
    };
    let us_code = key.and_then(code_on_us_layout);
    let has_moved = |typed| {
        us_code.is_some_and(|code| code.is_ascii_uppercase()) || key.is_some_and(|key| MOVED.contains(&(key, typed)))
    };
    match event.key_without_modifiers().to_text().map(str::as_bytes) {
        Some(&[typed]) if typed.is_ascii_alphabetic() => Some(typed.to_ascii_uppercase()),
        Some(&[typed]) if has_moved(typed) => code_of_punctuation(typed),
        _ => us_code,
    }
}

fn code_of_punctuation(typed: u8) -> Option<u8> {
    let runs: [(u8, &[u8]); 2] = [(186, b";=,-./`"), (219, b"[\\]'")];
    runs.iter()
        .find_map(|(first, marks)| Some(first + marks.iter().position(|&mark| mark == typed)? as u8))
}

/// Returns the code that a key has on a US keyboard.
fn code_on_us_layout(key: KeyCode) -> Option<u8> {
    use KeyCode::*;
    const RUNS: [(u8, &[KeyCode]); 10] = [
        (8, &[Backspace, Tab]),
        (19, &[Pause, CapsLock]),
        (
            32,
            &[
                Space, PageUp, PageDown, End, Home, ArrowLeft, ArrowUp, ArrowRight, ArrowDown,
            ],
        ),
        (45, &[Insert, Delete]),
        (
            48,
            &[
                Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9,
            ],
        ),
        (
            65,
            &[
                KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM,
            ],
        ),
        (
            78,
            &[
                KeyN, KeyO, KeyP, KeyQ, KeyR, KeyS, KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ,
            ],
        ),
        (FIRST_FUNCTION_KEY, &[F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12]),
        (186, &[Semicolon, Equal, Comma, Minus, Period, Slash, Backquote]),
        (219, &[BracketLeft, Backslash, BracketRight, Quote]),
    ];
    const NUMPAD: [KeyCode; 16] = [
        Numpad0,
        Numpad1,
        Numpad2,
        Numpad3,
        Numpad4,
        Numpad5,
        Numpad6,
        Numpad7,
        Numpad8,
        Numpad9,
        NumpadMultiply,
        NumpadAdd,
        NumpadComma,
        NumpadSubtract,
        NumpadDecimal,
        NumpadDivide,
    ];
    match key {
        Enter | NumpadEnter => Some(13),
        ShiftLeft | ShiftRight => Some(SHIFT),
        ControlLeft | ControlRight => Some(CONTROL),
        AltLeft | AltRight => Some(ALT),
        Escape => Some(ESCAPE),
        _ => RUNS
            .iter()
            .chain(&[(96, &NUMPAD[..])])
            .find_map(|(first, keys)| Some(first + keys.iter().position(|&one| one == key)? as u8)),
    }
}
