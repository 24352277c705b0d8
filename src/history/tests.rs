//! Tests of the store on real folders.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use tempfile::TempDir;

use super::{KeptFile, Snapshot, Store, Version};
use crate::formats::LoadOptions;
use crate::project::Project;
use crate::syntax::source::Origin;
use crate::{disk, limits};

const MAIN: &str = "void mainImage(out vec4 O, vec2 P) { O = vec4(1); }\n";

/// A folder of the user's files, with a store in its subfolder `data`.
struct Fixture {
    folder: TempDir,
    store: Store,
    options: LoadOptions,
}

impl Fixture {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            store: Store::in_data_folder(&folder.path().join("data")),
            options: LoadOptions::default(),
            folder,
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        disk::canonical_path(self.folder.path()).join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        write(&self.path(name), contents);
    }

    fn snapshot(&self, name: &str) -> Option<Snapshot> {
        let (project, dependencies) = Project::load_watched(&self.path(name), &self.options);
        Snapshot::take(&self.path(name), &self.options, &project.unwrap(), &dependencies)
    }

    /// Adds the shader as it is on the disk, and returns its newest version.
    fn keep(&self, name: &str) -> Version {
        self.store.add(&self.snapshot(name).unwrap()).unwrap();
        self.versions(name).remove(0)
    }

    /// Saves a shader whose first line is a comment with `label`, and returns its snapshot.
    fn save(&self, name: &str, label: &str) -> Snapshot {
        self.write(name, format!("//{label}\n{MAIN}"));
        self.snapshot(name).unwrap()
    }

    fn versions(&self, name: &str) -> Vec<Version> {
        self.store.versions(&self.path(name)).unwrap().collect()
    }

    /// Returns the labels that [`Self::save`] gave the shader's versions, the newest first.
    fn labels(&self, name: &str) -> Vec<String> {
        let label_of = |version: &Version| {
            let text = fs::read_to_string(version.entry_path()).unwrap();
            text.lines().next().unwrap()[2..].to_owned()
        };
        self.versions(name).iter().map(label_of).collect()
    }
}

fn write(path: &Path, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// Loads a version with no options, and returns the paths of its code and of its media.
fn files_read_by(version: &Version) -> Vec<PathBuf> {
    let project = Project::load(version.entry_path(), &LoadOptions::default()).unwrap();
    let mut paths = Vec::new();
    for (_, source) in project.sources.iter() {
        if let Origin::Disk(path) = &source.origin {
            paths.push(disk::canonical_path(path));
        }
    }
    for media in project.channels().filter_map(|channel| channel.input.media()) {
        paths.extend(media.files.iter().map(|(path, _)| disk::canonical_path(path)));
    }
    paths
}

#[track_caller]
fn assert_self_contained(version: &Version, file_count: usize) {
    let paths = files_read_by(version);
    let folder = disk::canonical_path(&version.folder);
    assert!(paths.iter().all(|path| path.starts_with(&folder)), "{paths:?}");
    assert_eq!(paths.len(), file_count, "{paths:?}");
}

#[test]
fn only_a_repeat_of_the_newest_version_is_left_out() {
    let fixture = Fixture::new();
    for label in ["a", "a", "b", "b", "a"] {
        fixture.store.add(&fixture.save("a.glsl", label)).unwrap();
    }
    assert_eq!(fixture.labels("a.glsl"), ["a", "b", "a"]);
}

#[test]
fn a_version_that_arrives_late_takes_its_place_in_time_and_is_not_repeated() {
    let fixture = Fixture::new();
    let mut snapshots = ["a", "a", "b"].map(|label| fixture.save("a.glsl", label));
    for (seconds, snapshot) in (0..).zip(&mut snapshots) {
        snapshot.taken_at = Timestamp::from_second(seconds).unwrap();
    }
    for snapshot in snapshots.iter().rev() {
        fixture.store.add(snapshot).unwrap();
    }
    assert_eq!(fixture.labels("a.glsl"), ["b", "a"]);
}

#[test]
fn a_new_version_is_the_newest_after_the_clock_is_set_back() {
    let fixture = Fixture::new();
    let mut early = fixture.save("a.glsl", "first");
    early.taken_at += SignedDuration::from_hours(24);
    fixture.store.add(&early).unwrap();
    fixture.store.add(&fixture.save("a.glsl", "second")).unwrap();
    assert_eq!(fixture.labels("a.glsl"), ["second", "first"]);
}

#[test]
fn unsaved_text_and_gallery_scenes_give_no_snapshot() {
    let mut fixture = Fixture::new();
    fixture.write("a.glsl", MAIN);
    fixture.options.unsaved.insert(fixture.path("a.glsl"), MAIN.into());
    assert!(fixture.snapshot("a.glsl").is_some());
    fixture.write("a.glsl", format!("// saved\n{MAIN}"));
    assert!(fixture.snapshot("a.glsl").is_none());

    let scene = Path::new("gallery:showcase");
    let (project, dependencies) = Project::load_watched(scene, &fixture.options);
    assert!(Snapshot::take(scene, &fixture.options, &project.unwrap(), &dependencies).is_none());
}

#[test]
fn a_copy_reads_only_copies_however_the_shader_names_its_files() {
    let mut fixture = Fixture::new();
    fixture.options.include_folders = vec![fixture.path("far/away")];
    let absolute = fixture.path("absolute.glsl");
    let lines = [
        "#iChannel0 \"file://passes/buffer.glsl\"",
        "#include \"../shared/up.glsl\"",
        &format!("#include \"{}\"", absolute.display()),
        "#include <angled.glsl>",
        "#include \"quoted.glsl\"",
        "#include <halfshade/noise>",
    ];
    let mut entry = b"// \xe9 in Latin-1\r\n".to_vec();
    entry.extend(format!("{}\r\n{MAIN}", lines.join("\r\n")).bytes());
    fixture.write("work/a.glsl", &entry);
    fixture.write("work/passes/buffer.glsl", format!("#include <angled.glsl>\n{MAIN}"));
    for name in ["shared/up", "absolute", "far/away/angled", "far/away/quoted"] {
        fixture.write(&format!("{name}.glsl"), "// empty");
    }
    let version = fixture.keep("work/a.glsl");
    assert_self_contained(&version, 6);
    let expected = KeptFile {
        path: fixture.path("work/a.glsl"),
        contents: entry,
    };
    assert_eq!(version.read_files().unwrap()[0], expected);
}

#[test]
fn a_copy_with_only_relative_paths_has_the_exact_bytes_and_the_same_name() {
    let fixture = Fixture::new();
    let entry = format!("\u{feff}#include \"./../common.glsl\"\r\n{MAIN}");
    fixture.write("waves/image.glsl", &entry);
    fixture.write("common.glsl", "// empty");
    let version = fixture.keep("waves/image.glsl");
    assert_eq!(fs::read_to_string(version.entry_path()).unwrap(), entry);
    assert!(version.entry_path().ends_with("waves/image.glsl"));
    assert_self_contained(&version, 2);
}

#[cfg(unix)]
#[test]
fn small_media_is_stored_once_and_large_media_is_read_from_its_own_place() {
    use std::os::unix::fs::MetadataExt;

    let fixture = Fixture::new();
    fixture.write("small.png", "small");
    let large = fs::File::create(fixture.path("large.png")).unwrap();
    large.set_len(limits::HISTORY_MEDIA_BYTES + 1).unwrap();
    let [first, second] = ["first", "second"].map(|label| {
        let channels = "#iChannel0 \"small.png\"\n#iChannel1 \"large.png\"";
        fixture.write("a.glsl", format!("//{label}\n{channels}\n{MAIN}"));
        files_read_by(&fixture.keep("a.glsl"))
    });
    assert_ne!(first[1], second[1]);
    let inode = |path: &Path| fs::metadata(path).unwrap().ino();
    assert_eq!(inode(&first[1]), inode(&second[1]));
    assert_ne!(inode(&first[1]), inode(&fixture.path("small.png")));
    assert_eq!(second[2], fixture.path("large.png"));
}

#[test]
fn cubemaps_and_the_side_files_of_isf_are_copied() {
    let fixture = Fixture::new();
    for face in ["px", "nx", "py", "ny", "pz", "nz"] {
        fixture.write(&format!("sky/{face}.png"), face);
    }
    let pattern = fixture.path("sky/{}.png");
    let channel = format!("#iChannel0 \"{}\"\n#iChannel0::Type \"CubeMap\"", pattern.display());
    fixture.write("a.glsl", format!("{channel}\n{MAIN}"));
    assert_self_contained(&fixture.keep("a.glsl"), 7);

    let header = r#"/*{"INPUTS": [], "IMPORTED": {"sky": {"PATH": "sky/px.png"}}}*/"#;
    let code = "void main() { gl_FragColor = IMG_THIS_PIXEL(sky); }";
    fixture.write("b.fs", format!("{header}\n{code}"));
    fixture.write("b.vs", "void main() { isf_vertShaderInit(); }");
    assert_self_contained(&fixture.keep("b.fs"), 3);
}

#[test]
fn shadertoy_json_is_kept_whole() {
    let fixture = Fixture::new();
    let document = include_str!("../../tests/cases/common_tab.json");
    fixture.write("a.json", document);
    assert_eq!(
        fs::read_to_string(fixture.keep("a.json").entry_path()).unwrap(),
        document
    );
}

#[cfg(unix)]
#[test]
fn links_and_names_that_are_not_unicode_lead_to_the_same_history() {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;

    let fixture = Fixture::new();
    // Only Linux accepts file names that are not valid UTF-8.
    let name: &[u8] = if cfg!(target_os = "linux") {
        b"\xff.glsl"
    } else {
        b"b.glsl"
    };
    let real = fixture.path("real").join(std::ffi::OsStr::from_bytes(name));
    write(&real, MAIN);
    symlink(&real, fixture.path("link.glsl")).unwrap();
    let version = fixture.keep("link.glsl");
    assert_eq!(version.read_files().unwrap()[0].path, real);
    fs::remove_file(&real).unwrap();
    assert_eq!(fixture.store.versions(&real).unwrap().collect::<Vec<_>>(), [version]);
}

#[cfg(unix)]
#[test]
fn only_the_user_can_read_the_store_and_nobody_can_write_a_copy() {
    use std::os::unix::fs::PermissionsExt;

    let fixture = Fixture::new();
    let snapshot = fixture.save("a.glsl", "a");
    fixture.store.add(&snapshot).unwrap();
    let store = &fixture.store;
    store
        .add_thumbnail(snapshot.shader(), snapshot.digest(), b"JPEG")
        .unwrap();
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let mut paths = vec![store.folder.clone()];
    while let Some(path) = paths.pop() {
        assert_eq!(mode(&path) & 0o077, 0, "{path:?}");
        paths.extend(
            fs::read_dir(path)
                .into_iter()
                .flatten()
                .map(|entry| entry.unwrap().path()),
        );
    }
    let version = &fixture.versions("a.glsl")[0];
    assert_eq!(mode(&version.entry_path()), 0o400);
    assert_eq!(fs::read(version.thumbnail_path().unwrap()).unwrap(), b"JPEG");
}

#[test]
fn past_the_limit_the_oldest_versions_of_any_shader_go_first() {
    let mut fixture = Fixture::new();
    fixture.store.add(&fixture.save("old.glsl", "old")).unwrap();
    let version_bytes = fixture.versions("old.glsl")[0].manifest.bytes;
    fixture.store.limit = 4 * version_bytes;
    for label in ["1", "2", "3"] {
        fixture.store.add(&fixture.save("a.glsl", label)).unwrap();
    }
    assert_eq!(fixture.labels("old.glsl"), ["old"]);
    fixture.store.add(&fixture.save("a.glsl", "4")).unwrap();
    assert_eq!(fixture.labels("a.glsl"), ["4", "3", "2"]);
    assert!(!fixture.store.shader_folder(&fixture.path("old.glsl")).exists());
}

#[test]
fn several_writers_keep_every_version_once() {
    let fixture = Fixture::new();
    let labels: Vec<_> = (0..8).map(|number| number.to_string()).collect();
    let snapshots: Vec<_> = labels.iter().rev().map(|label| fixture.save("a.glsl", label)).collect();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                for snapshot in &snapshots {
                    fixture.store.add(snapshot).unwrap();
                }
            });
        }
    });
    assert_eq!(fixture.labels("a.glsl"), labels);
}

#[test]
fn what_a_crash_or_damage_leaves_behind_costs_no_other_version() {
    let fixture = Fixture::new();
    fixture.store.add(&fixture.save("a.glsl", "good")).unwrap();
    let shader_folder = fixture.store.shader_folder(&fixture.path("a.glsl"));
    write(&shader_folder.join("1/version.json"), "{\"digest\":");
    let escaping = r#"{"digest": "", "bytes": 0, "files": [{"original": "/a", "copy": "../../../../a.glsl"}]}"#;
    write(&shader_folder.join("2/version.json"), escaping);
    fixture.write("data/history/staging/files/half.glsl", "void ma");
    fixture.write("data/history/size", "");
    fixture.store.add(&fixture.save("a.glsl", "new")).unwrap();
    assert_eq!(fixture.labels("a.glsl"), ["new", "good"]);
    assert!(!fixture.path("data/history/staging").exists());
}

#[test]
fn a_copy_in_the_store_gets_no_history_of_its_own() {
    let fixture = Fixture::new();
    fixture.write("a.glsl", MAIN);
    let copy = fixture.keep("a.glsl").entry_path();
    fixture
        .store
        .add(&fixture.snapshot(copy.to_str().unwrap()).unwrap())
        .unwrap();
    assert_eq!(fixture.store.clear(None).unwrap(), 1);
}

#[test]
fn a_store_of_a_newer_format_is_refused_and_left_as_it_is() {
    let fixture = Fixture::new();
    fixture.write("data/history/format", "2\n");
    let future_file = "data/history/0123456789abcdef0123456789abcdef/1/future";
    fixture.write(future_file, "kept");
    let store = &fixture.store;
    let errors = [
        store.add(&fixture.save("a.glsl", "a")).err(),
        store.versions(&fixture.path("a.glsl")).err(),
        store.clear(None).err(),
    ];
    for error in errors {
        let message = error.unwrap().to_string();
        assert!(message.contains("has format version 2, and this halfshade knows only version 1"));
    }
    assert_eq!(fs::read_dir(&store.folder).unwrap().count(), 2);
    assert!(fixture.path(future_file).exists());
}
