//! Tests of glslViewer's macros, uniforms and samplers.

use std::process::Command;

use super::{FRAME_OPTIONS, assert_green, folder_with_images, main_green_if};
use crate::support::{Folder, GREEN, Run, assert_flat};

#[test]
fn glsl_viewer_macros_are_defined() {
    let head = "#if GLSLVIEWER == 352 && defined(PLATFORM_LINUX) + defined(PLATFORM_OSX) + defined(PLATFORM_WIN) == 1
        varying vec2 v_texcoord;\n#define AT MODEL_VERTEX_TEXCOORD\n#endif";
    assert_green(
        &format!("{head}{}", main_green_if("AT * vec2(16, 8) == gl_FragCoord.xy")),
        "",
    );
    assert_green(
        &format!("#ifndef GLSLVIEWER\n#error not here\n#endif{}", main_green_if("true")),
        "",
    );
    assert_green(&format!("#ifdef GLSLVIEWER{}#endif", main_green_if("true")), "");
}

#[test]
fn a_parameter_in_a_branch_for_other_viewers_is_ignored() {
    let head = "#ifdef GLSLVIEWER\n#define G 0. // [0, 1]\n#else\n#define G .5 // [0, 1]\n#endif";
    assert_green(&format!("{head}{}", main_green_if("G == 1.")), "--set G=1");
}

#[test]
fn the_camera_light_and_quad_have_glsl_viewer_defaults() {
    let head = "uniform vec3 u_camera, u_cameraTarget, u_model, u_light, u_lightColor; uniform int u_play;
        uniform float u_cameraDistance, u_cameraNearClip, u_cameraFarClip, u_cameraFov, u_cameraAperture, u_pixelDensity,
            u_cameraShutterSpeed, u_cameraSensitivity, u_cameraEv100, u_cameraExposure, u_iblLuminance, u_lightIntensity;
        uniform bool u_resolutionChange, u_cameraChange; uniform mat3 u_view2d, u_normalMatrix;
        uniform mat4 u_modelMatrix, u_viewMatrix, u_projectionMatrix, u_modelViewProjectionMatrix, u_inverseViewMatrix;
        varying vec4 v_position, v_color; varying vec3 v_normal;
        bool near(float a, float b) { return abs(a / b - 1.) < 1e-5; }";
    for condition in [
        "u_camera == vec3(0, 0, 2) && u_cameraTarget == vec3(0) && u_cameraDistance == 2. && u_cameraFov == 45.
            && near(u_cameraNearClip, .01) && u_cameraFarClip == 1000. && u_play == 1 && u_pixelDensity == 1.",
        "u_cameraAperture == 16. && near(u_cameraShutterSpeed, .008) && u_cameraSensitivity == 100.
            && near(u_cameraEv100, 14.96578) && near(u_cameraExposure, 1. / 38400.) && near(u_iblLuminance, .78125)",
        "u_model == vec3(1) && u_light == vec3(0, 1000, 1000) && u_lightColor == vec3(1) && u_lightIntensity == 1.
            && !u_resolutionChange && !u_cameraChange",
        "u_view2d * u_normalMatrix * vec3(1, 2, 3) == vec3(1, 2, 3) && u_inverseViewMatrix * vec4(1) == vec4(1, 1, 3, 1)
            && u_modelMatrix * u_viewMatrix * u_projectionMatrix * u_modelViewProjectionMatrix == mat4(1)",
        "v_position == vec4(gl_FragCoord.xy / vec2(8, 4) - 1., 0, 1) && v_color == vec4(1) && v_normal == vec3(0, 0, 1)",
    ] {
        assert_green(&format!("{head}{}", main_green_if(condition)), "");
    }
    let folder = Folder::new();
    folder.write(
        "a.frag",
        format!("{head}{}", main_green_if("u_resolutionChange && u_cameraChange")),
    );
    assert_flat(&folder.render("a.frag"), GREEN, "the first frame");
}

#[test]
fn set_and_a_declared_default_override_the_builtin_values() {
    let head =
        "uniform vec3 u_camera; uniform float u_time, u_cameraFov = 60.; uniform vec2 u_mouse; uniform mat3 u_view2d;";
    let condition = "u_camera == vec3(0, 1, 0) && u_time == 0. && u_mouse == vec2(1, 2) && u_cameraFov == 60.
        && u_view2d[2] == vec3(7, 8, 9)";
    let text = format!("{head}{}", main_green_if(condition));
    assert_green(
        &text,
        "--set u_camera=0,1,0 --set u_time=0 --set u_mouse=1,2 --set u_view2d=1,2,3,4,5,6,7,8,9",
    );
    Folder::new()
        .write("a.frag", text)
        .run("check a.frag --set u_view2d=1,2")
        .failed(1, "u_view2d takes 9 numbers");
}

#[test]
fn a_uniform_that_cannot_be_supplied_is_a_warning() {
    for (declaration, read) in [
        ("uniform vec3 u_SH[9];", "u_SH[0].x"),
        ("uniform float u_area;", "u_area"),
        ("uniform mat4 u_lightMatrix;", "u_lightMatrix[0].x"),
        ("uniform vec2 u_camera;", "u_camera.x"),
        ("uniform vec2 u_tex7Resolution;", "u_tex7Resolution.x"),
        ("uniform float u_tex0Duration;", "u_tex0Duration"),
    ] {
        let folder = folder_with_images();
        folder.write(
            "a.frag",
            format!("\n{declaration}{}", main_green_if(&format!("{read} == 0."))),
        );
        let stderr = folder.run("check a.frag --texture red.png").succeeded().stderr;
        assert!(
            stderr.contains("a.frag:2:") && stderr.contains("warning: nothing sets `u_"),
            "{declaration} {stderr}"
        );
    }
    let folder = Folder::new();
    folder.write(
        "a.frag",
        format!("uniform float u_area, u_lightFalloff;{}", main_green_if("u_area == 2.")),
    );
    assert!(
        !folder
            .run("check a.frag --set u_area=2")
            .succeeded()
            .stderr
            .contains("warning"),
        "set, or unused"
    );
}

#[test]
fn every_sampler_has_a_resolution_uniform() {
    let head =
        "uniform samplerCube u_sky; uniform sampler2D u_photo, mask; uniform vec2 u_photoResolution, maskResolution;";
    let condition =
        "u_photoResolution == vec2(3, 2) && maskResolution == vec2(2, 1) && texture2D(u_photo, vec2(0)).b == 1.";
    assert_green(
        &format!("{head}{}", main_green_if(condition)),
        "--texture blue.png --texture ramp.png",
    );
}

#[test]
fn a_video_sampler_has_time_and_length_uniforms() {
    let folder = Folder::new();
    let arguments = "-v error -f lavfi -i color=size=16x16:rate=4:duration=1.5 -c:v ffv1 video.mkv";
    Run::of(
        Command::new("ffmpeg")
            .current_dir(folder.path(""))
            .args(arguments.split(' ')),
    )
    .succeeded();
    let head = "uniform sampler2D u_video; uniform float u_videoTime, u_videoFps, u_videoDuration, u_videoTotalFrames, u_videoCurrentFrame;";
    let condition = "u_videoTime == .5 && u_videoFps == 4. && u_videoDuration == 1.5 && u_videoTotalFrames == 6. && u_videoCurrentFrame == 2.";
    folder.write("a.frag", format!("{head}{}", main_green_if(condition)));
    assert_flat(
        &folder.render(&format!("a.frag {FRAME_OPTIONS} --texture video.mkv")),
        GREEN,
        "the video has looped once",
    );
}

#[test]
fn every_glsl_viewer_include_syntax_works() {
    for line in [
        "#include \"lib/g.glsl\";",
        "#include 'lib/g.glsl'",
        "#pragma include \"lib/g.glsl\"",
        "#include <g.glsl>;",
    ] {
        let folder = Folder::new();
        folder
            .write("lib/g.glsl", "const float G = 1.;")
            .write("a.frag", format!("{line} // it's G{}", main_green_if("G == 1.")));
        assert_flat(&folder.render("a.frag -I lib"), GREEN, line);
    }
    let folder = Folder::new();
    folder.write(
        "a.frag",
        "uniform float u_time;\n#pragma include \"gone.glsl\"\nvoid main() {}",
    );
    folder
        .run("check a.frag")
        .failed(1, "a.frag:2:17: error: cannot read gone.glsl");
}

#[test]
fn the_image_is_blended_over_black_unless_alpha_is_kept() {
    let folder = Folder::new();
    folder.write(
        "a.frag",
        "uniform float u_time; void main() { gl_FragColor = vec4(0, 3, 1, .2); }",
    );
    assert_flat(&folder.render("a.frag"), [0, 51, 51], "blended");
    assert_flat(&folder.render("a.frag --alpha"), [0, 255, 255], "with --alpha");
    assert_green(
        "uniform float u_time; void main() { gl_FragColor.rgb = vec3(0, 1, 0); }",
        "",
    );
    assert_green(
        "#version 330\nout vec4 color; void main() { color = vec4(0, 1, 0, 0); }",
        "",
    );
}

#[test]
fn the_scene_is_blended_over_black_but_buffers_are_not() {
    let text = "uniform sampler2D u_buffer0, u_scene; void main() {
        #if defined(BUFFER_0)
            gl_FragColor = vec4(1, 1, 1, .25);
        #elif defined(POSTPROCESSING)
            gl_FragColor = vec4(0, texture2D(u_scene, vec2(.5)).g == .25, 0, 0);
        #else
            gl_FragColor = texture2D(u_buffer0, vec2(.5));
        #endif
        }";
    assert_green(text, "");
}

#[test]
fn a_discarded_pixel_of_a_buffer_is_empty() {
    let text = "uniform sampler2D u_doubleBuffer0; uniform float u_time;
        struct Hit { float at; };
        Hit trace() { if (u_time > 1.2) discard; else return Hit(1.); }
        void main() {
        #ifdef DOUBLE_BUFFER_0
            gl_FragColor = vec4(trace().at + 1.);
        #else
            gl_FragColor = vec4(0, texture2D(u_doubleBuffer0, vec2(.5)) == vec4(0), 0, 1);
        #endif
        }";
    assert_green(text, "");
}
