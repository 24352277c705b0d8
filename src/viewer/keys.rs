//! The viewer's own keys, and the codes that a shader's keyboard uses.

use winit::event::KeyEvent;
use winit::keyboard::{KeyCode, ModifiersState, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Screenshot,
    LargeScreenshot,
    Record,
    Studio,
    Compare,
    Mute,
    Pause,
    Restart,
    Fullscreen,
    OnTop,
    PreviousScene,
    NextScene,
    Tap,
    Paste,
    Help,
    Quit,
}

pub struct Binding {
    pub action: Action,
    /// The key that does it with Ctrl, or with Cmd on a Mac.
    chord: u8,
    needs_shift: bool,
    /// The number of the function key that does it too.
    function: Option<u8>,
    pub description: &'static str,
}

const SHIFT: u8 = 16;
const CONTROL: u8 = 17;
const ALT: u8 = 18;
pub const MODIFIERS: [u8; 3] = [SHIFT, CONTROL, ALT];
pub const ESCAPE: u8 = 27;
const LEFT: u8 = 37;
const RIGHT: u8 = 39;
const FIRST_FUNCTION_KEY: u8 = 112;

const fn bind(action: Action, chord: u8, function: Option<u8>, description: &'static str) -> Binding {
    Binding {
        action,
        chord,
        needs_shift: false,
        function,
        description,
    }
}

pub const BINDINGS: [Binding; 16] = [
    bind(Action::Screenshot, b'S', Some(12), "screenshot"),
    Binding {
        needs_shift: true,
        ..bind(Action::LargeScreenshot, b'S', None, "screenshot at four times the size")
    },
    bind(Action::Record, b'E', Some(9), "start or stop a recording"),
    bind(Action::Studio, b'I', Some(2), "studio"),
    bind(
        Action::Compare,
        b'B',
        Some(4),
        "before and after: a wipe to a filter's input",
    ),
    bind(Action::Pause, b'P', None, "pause"),
    bind(Action::Restart, b'R', None, "restart"),
    bind(Action::Mute, b'M', None, "mute"),
    bind(Action::Fullscreen, b'F', Some(11), "fullscreen (Esc leaves it)"),
    bind(Action::OnTop, b'T', None, "stay on top"),
    bind(
        Action::PreviousScene,
        LEFT,
        None,
        "previous shader of the playlist or the gallery",
    ),
    bind(
        Action::NextScene,
        RIGHT,
        None,
        "next shader of the playlist or the gallery",
    ),
    bind(Action::Tap, b'J', Some(8), "tap the tempo"),
    bind(Action::Paste, b'V', None, "open the code or JSON in the clipboard"),
    bind(Action::Help, b'K', Some(1), "help"),
    bind(Action::Quit, b'Q', None, "quit"),
];

pub const COMMAND: &str = if cfg!(target_os = "macos") { "Cmd" } else { "Ctrl" };

impl Binding {
    /// "Ctrl+S, F12"
    pub fn keys(&self) -> String {
        let key = match self.chord {
            LEFT => "Left".into(),
            RIGHT => "Right".into(),
            letter => char::from(letter).to_string(),
        };
        let shift = if self.needs_shift { "Shift+" } else { "" };
        format!(
            "{COMMAND}+{shift}{key}{}",
            self.function.map(|number| format!(", F{number}")).unwrap_or_default()
        )
    }
}

pub fn action(code: u8, modifiers: ModifiersState) -> Option<Action> {
    let command = if cfg!(target_os = "macos") {
        modifiers.super_key()
    } else {
        modifiers.control_key()
    };
    let matches = |binding: &&Binding| {
        (command && binding.chord == code && (modifiers.shift_key() || !binding.needs_shift))
            || binding.function.is_some_and(|n| FIRST_FUNCTION_KEY + n - 1 == code)
    };
    BINDINGS.iter().rfind(matches).map(|binding| binding.action)
}

/// JavaScript's `keyCode`. As in a browser, a Latin letter goes by what it types, and so does punctuation that a layout
/// has moved to make room for letters. Any other key goes by where it is.
pub fn key_code(event: &KeyEvent) -> Option<u8> {
    use KeyCode::*;
    /// What Dvorak and AZERTY have moved between the keys for punctuation.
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
    let placed = key.and_then(code_of_place);
    let has_moved = |typed| {
        placed.is_some_and(|code| code.is_ascii_uppercase()) || key.is_some_and(|key| MOVED.contains(&(key, typed)))
    };
    match event.key_without_modifiers().to_text().map(str::as_bytes) {
        Some(&[typed]) if typed.is_ascii_alphabetic() => Some(typed.to_ascii_uppercase()),
        Some(&[typed]) if has_moved(typed) => code_of_punctuation(typed),
        _ => placed,
    }
}

fn code_of_punctuation(typed: u8) -> Option<u8> {
    let runs: [(u8, &[u8]); 2] = [(186, b";=,-./`"), (219, b"[\\]'")];
    runs.iter()
        .find_map(|(first, marks)| Some(first + marks.iter().position(|&mark| mark == typed)? as u8))
}

fn code_of_place(key: KeyCode) -> Option<u8> {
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
