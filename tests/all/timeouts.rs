//! The `--timeout` option of `check` and `bench`.

use crate::support::{Folder, Run, glsl};

#[test]
#[cfg(unix)]
fn a_shader_that_times_out_is_reported_and_the_others_continue() {
    let folder = Folder::new();
    let reads_video = glsl("O = texture(iChannel0, P);");
    folder
        .write("stuck.glsl", format!("#iChannel0 \"a.mkv\"\n{reads_video}"))
        .write("a.mkv", "a video")
        .write("good.glsl", glsl("O = vec4(1);"));
    // This fake ffmpeg never produces output, and exits only when the process that started it does.
    folder.mock_ffmpeg("while kill -0 $PPID; do sleep 0.2; done", "cat");

    let run_command = |name: &str| {
        let arguments = format!("{name} stuck.glsl good.glsl --timeout 12.5 --json");
        Run::of(folder.command().env("PATH", folder.path("")).args(arguments.split(' ')))
    };
    let [check, bench] = std::thread::scope(|scope| {
        let threads = ["check", "bench --size 2x2"].map(|name| scope.spawn(move || run_command(name)));
        threads.map(|thread| thread.join().unwrap())
    });
    let message = "stuck.glsl exceeded the time limit of 12.5 s";
    for (run, success) in [(check, "\"ok\":true"), (bench, "frame_ms")] {
        assert_eq!(run.status, Some(1), "{run:?}");
        let lines: Vec<_> = run.stdout.lines().collect();
        assert_eq!(lines.len(), 2, "{run:?}");
        assert!(lines[0].contains(message), "{run:?}");
        assert!(lines[1].contains("good.glsl") && lines[1].contains(success), "{run:?}");
    }
}

#[test]
fn a_timeout_of_zero_is_rejected() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl("O = vec4(1);"));
    for command in ["check", "bench"] {
        let run = folder.run(&format!("{command} a.glsl --timeout 0"));
        run.failed(2, "give seconds, above 0");
    }
}

#[test]
fn waiting_for_a_check_does_not_block_the_threads_that_decode_its_images() {
    let folder = Folder::new();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 1, 64);
    encoder.set_source_gamma(png::ScaledFloat::new(1.0));
    encoder.write_header().unwrap().write_image_data(&[9; 64]).unwrap();
    folder
        .write("a.png", file)
        .write("a.glsl", glsl("O = texture(iChannel0, P);"));
    let mut command = folder.command();
    command.env("RAYON_NUM_THREADS", "1");
    Run::of(command.args("check a.glsl a.glsl --texture a.png".split(' '))).succeeded();
}
