//! The common options and the examples that `-h` shows for each command.
//!
//! A summary has to fit a terminal of 80x24 characters, so each description and each example must fit on one line.

/// The contents of one command's `-h` page.
pub struct Summary {
    /// The name of the subcommand, or `halfshade` for the window.
    pub command: &'static str,
    /// The long name of each common option, with its one-line description.
    common_options: &'static [(&'static str, &'static str)],
    /// Example command lines, which `--help` and the man pages show too.
    pub examples: &'static [&'static str],
}

impl Summary {
    /// Returns the one-line description of the option `--long_name`, or `None` if it is not a common option.
    pub fn describe_option(&self, long_name: &str) -> Option<&'static str> {
        let (_, description) = self.common_options.iter().find(|(name, _)| *name == long_name)?;
        Some(description)
    }
}

const SET: (&str, &str) = ("set", "Set a shader parameter, such as FOG=0.3");
const INCLUDE: (&str, &str) = ("include", "Also search this folder for #include files");
const JSON_LINES: (&str, &str) = ("json", "Print one line of JSON for each shader");

pub const SUMMARIES: &[Summary] = &[
    Summary {
        command: "halfshade",
        common_options: &[
            ("studio", "Start with the sliders and debugging tools shown"),
            ("size", "Fixed canvas size [default: the window's size]"),
            ("fps", "Maximum frame rate"),
            ("fullscreen", "Start in fullscreen"),
            SET,
            ("input", "Image or video to apply the shader to"),
        ],
        examples: &[
            "halfshade fog.glsl",
            "halfshade gallery:terrain --studio",
            "halfshade fog.glsl gallery:clouds --show --every 20",
        ],
    },
    Summary {
        command: "new",
        common_options: &[
            ("plain", "Do not use the built-in shader library"),
            ("from", "Copy this scene from the gallery"),
        ],
        examples: &["halfshade new fog.glsl", "halfshade new hills.wgsl --from terrain"],
    },
    Summary {
        command: "gallery",
        common_options: &[],
        examples: &["halfshade gallery", "halfshade gallery:terrain"],
    },
    Summary {
        command: "render",
        common_options: &[
            ("output", "Output file: .png, .jpg, .gif, .mp4, .webm and more"),
            ("size", "Size in pixels [default: the input's, or 1920x1080]"),
            ("time", "Time of the image or first frame, in seconds"),
            ("fps", "Frames per second [default: the input's, or 60]"),
            ("duration", "Length of the video, in seconds"),
            ("loop", "Render one period of a seamless loop"),
            ("samples", "Samples per pixel, for anti-aliasing"),
            SET,
            ("input", "Image, video or folder to apply the shader to"),
        ],
        examples: &[
            "halfshade render fog.glsl -o fog.png --time 2.5 --size 3840x2160",
            "halfshade render fog.glsl -o fog.mp4 --duration 10 --samples 4",
            "halfshade render gallery:oil-paint --input photo.jpg -o painted.jpg",
        ],
    },
    Summary {
        command: "bundle",
        common_options: &[
            ("output", "Output file: .html, .glsl, .wgsl or Shadertoy .json"),
            ("standalone", "Write a complete shader for another engine"),
            SET,
        ],
        examples: &[
            "halfshade bundle fog.glsl -o fog.html",
            "halfshade bundle fog.glsl -o fog.hlsl --standalone",
        ],
    },
    Summary {
        command: "import",
        common_options: &[
            ("output", "Folder to write the files to"),
            ("pick", "Shader to import, if the export contains several"),
        ],
        examples: &["halfshade import shader.json -o shader"],
    },
    Summary {
        command: "check",
        common_options: &[JSON_LINES, ("target", "Also translate for this graphics API"), INCLUDE],
        examples: &["halfshade check fog.glsl", "halfshade check *.glsl --target all --json"],
    },
    Summary {
        command: "profile",
        common_options: &[
            ("json", "Print all functions and lines as JSON"),
            ("time", "Time of the frame to profile, in seconds"),
            SET,
        ],
        examples: &[
            "halfshade profile fog.glsl",
            "halfshade profile fog.glsl --time 10 --json",
        ],
    },
    Summary {
        command: "bench",
        common_options: &[
            JSON_LINES,
            ("timeout", "Time limit per shader, in seconds"),
            ("size", "Size in pixels [default: 1920x1080]"),
            ("adapter", "Use the GPU whose name contains NAME"),
        ],
        examples: &[
            "halfshade bench fog.glsl",
            "halfshade bench gallery:terrain gallery:clouds --size 1280x720 --json",
        ],
    },
    Summary {
        command: "history",
        common_options: &[
            ("json", "Print the versions as JSON"),
            ("clear", "Delete the versions of SHADER, or of all shaders"),
        ],
        examples: &["halfshade history fog.glsl", "halfshade history fog.glsl --clear"],
    },
    Summary {
        command: "lsp",
        common_options: &[INCLUDE],
        examples: &["halfshade lsp", "halfshade lsp -I shaders/include"],
    },
    Summary {
        command: "doctor",
        common_options: &[
            (
                "self-test",
                "Draw the built-in test cases, and print a report to send in",
            ),
            ("adapter", "Check the GPU whose name contains NAME"),
        ],
        examples: &[
            "halfshade doctor",
            "halfshade doctor --self-test",
            "halfshade doctor --adapter nvidia",
        ],
    },
    Summary {
        command: "completions",
        common_options: &[],
        examples: &["halfshade completions fish > ~/.config/fish/completions/halfshade.fish"],
    },
    Summary {
        command: "man",
        common_options: &[("output", "Write a page for each command to this folder")],
        examples: &["halfshade man -o ~/.local/share/man/man1"],
    },
];
