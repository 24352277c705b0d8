//! What an exported video keeps of its input's tags and chapters, and halfshade's mark.

use super::folder;
use super::videos::{NUMBERED_CLIP, ffmpeg};
use crate::export::probe;
use crate::support::Folder;

const TAGS: &str = ";FFMETADATA1
creation_time=2026-07-04T13:00:00Z
copyright=Ann \\= Bo\\; [STREAM]
title=Holiday
location=+52.5200+013.4050/
com.apple.quicktime.location.ISO6709=+52.5200+013.4050/
[CHAPTER]
TIMEBASE=1/10
START=0
END=10
title=One
[CHAPTER]
TIMEBASE=1/10
START=10
END=20
title=Two
";

/// Writes `in.mkv`, a two-second clip with [`TAGS`], subtitles and an audio track that has tags of its own.
fn tagged_clip() -> Folder {
    let folder = folder();
    folder.write("tags.txt", TAGS);
    folder.write("a.srt", "1\n00:00:00,000 --> 00:00:02,000\nHello\n");
    ffmpeg(
        &folder,
        &format!(
            "{NUMBERED_CLIP} -i a.srt -f ffmetadata -i tags.txt -map_metadata 3 -metadata:s:a language=ita \
             -metadata:s:a handler_name=Microphone -pix_fmt yuv420p -c:a pcm_s16le in.mkv"
        ),
    );
    folder
}

/// Returns all the tags of a file, its streams and its chapters, in lower case.
fn tags(folder: &Folder, name: &str) -> String {
    let lines = probe(folder, name, "format_tags:stream_tags:chapter_tags");
    lines.join("\n").to_lowercase()
}

#[test]
fn by_default_the_date_and_the_copyright_are_kept_and_the_position_is_not() {
    let folder = tagged_clip();
    ffmpeg(&folder, "-i in.mkv -map_metadata 0 -an -sn -c copy silent.mkv");
    // The audio is encoded, copied and absent.
    for (input, output) in [("in.mkv", "a.mp4"), ("in.mkv", "a.mov"), ("silent.mkv", "a.webm")] {
        folder
            .run(&format!("render same.glsl --input {input} -o {output}"))
            .succeeded();
        let found = tags(&folder, output);
        assert!(found.contains("creation_time=2026-07-04t13:00:00"), "{found}");
        assert!(found.contains("copyright=ann = bo; [stream]"), "{found}");
        assert_eq!(found.contains("language=ita"), input == "in.mkv", "{found}");
        for private in ["52.52", "holiday", "microphone"] {
            assert!(!found.contains(private), "{found}");
        }
    }
}

#[test]
fn all_keeps_every_tag_and_none_only_the_mark() {
    let folder = tagged_clip();
    for output in ["a.mp4", "a.mov", "a.webm"] {
        let render = format!("render same.glsl --input in.mkv -o {output} --metadata");
        folder.run(&format!("{render} all")).succeeded();
        let found = tags(&folder, output);
        for tag in [
            "iso6709=+52.52",
            "title=holiday",
            "microphone",
            "2026-07-04",
            "title=two",
        ] {
            assert!(found.contains(tag), "{output} lacks {tag}: {found}");
        }

        folder.run(&format!("{render} none")).succeeded();
        let found = tags(&folder, output);
        for tag in ["52.52", "holiday", "microphone", "2026", "ann", "=ita", "title"] {
            assert!(!found.contains(tag), "{output} has {tag}: {found}");
        }
        assert!(found.contains("encoder=halfshade"), "{found}");
    }
}

#[test]
fn chapters_are_cut_with_the_video_and_subtitles_are_reported() {
    let folder = tagged_clip();
    let run = folder
        .run("render same.glsl --input in.mkv --time 1.2 -o a.mp4")
        .succeeded();
    assert!(
        run.stderr.contains("left out the subtitles of in.mkv"),
        "{}",
        run.stderr
    );
    assert_eq!(
        probe(&folder, "a.mp4", "chapter=start_time,end_time:chapter_tags"),
        ["start_time=0.000000", "end_time=0.800000", "TAG:title=Two"]
    );
    let duration = &probe(&folder, "a.mp4", "format=duration")[0];
    assert!(duration.starts_with("duration=0.8"), "{duration}");
}

#[test]
fn a_folder_job_replaces_its_own_videos_and_no_others() {
    let folder = folder();
    std::fs::create_dir(folder.path("in")).unwrap();
    ffmpeg(
        &folder,
        &format!("{NUMBERED_CLIP} -pix_fmt yuv420p in/a.mp4 -an in/b.webm -c:v prores_ks in/c.mov"),
    );
    let render = "render same.glsl --input in -o out --metadata none";
    folder.run(render).succeeded();
    folder.run(render).succeeded();

    // A video that was encoded again from halfshade's is someone's own work.
    ffmpeg(&folder, "-i out/a.mp4 edited.mp4");
    let edited = std::fs::read(folder.path("edited.mp4")).unwrap();
    folder.write("out/a.mp4", &edited);
    folder.run(render).failed(1, "halfshade did not write it");
    assert_eq!(std::fs::read(folder.path("out/a.mp4")).unwrap(), edited);
}
