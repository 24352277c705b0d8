//! `halfshade history SHADER` lists or deletes the versions that the window has kept.

use std::path::{Path, PathBuf};

use clap::Args;
use jiff::tz::TimeZone;
use serde_json::json;

use super::error::CommandResult;
use crate::diagnostic::{Error, Result, printable};
use crate::formats::{self, gallery_name};
use crate::history::{Store, Version};
use crate::{disk, limits, terminal, user_folders};

#[derive(Args)]
pub struct History {
    /// The shader's entry file, which may have been deleted since. Only --clear works without one
    #[arg(value_name = "SHADER", required_unless_present = "clear")]
    shader: Option<PathBuf>,
    /// Print the versions as JSON
    #[arg(long)]
    json: bool,
    /// Delete the versions of SHADER or, without one, those of all shaders
    #[arg(long)]
    clear: bool,
}

impl History {
    /// Prints the versions of the shader, the newest first, or deletes them.
    pub(super) fn run(self) -> CommandResult {
        let Some(data_folder) = user_folders::data() else {
            return Err(Error::new("there is no history, because this user has no home folder").into());
        };
        let store = Store::in_data_folder(&data_folder);
        match &self.shader {
            Some(shader) if !self.clear => self.list(&store, shader)?,
            _ => self.delete(&store)?,
        }
        Ok(())
    }

    fn list(&self, store: &Store, shader: &Path) -> Result<()> {
        let versions: Vec<_> = store.versions(shader)?.collect();
        if versions.is_empty() {
            check_shader_exists(shader)?;
        }
        if self.json {
            print_as_json(&versions);
        } else if versions.is_empty() {
            let reason = match gallery_name(shader) {
                Some(_) => "built-in scenes have none",
                None => "the window keeps one whenever the open shader is saved and compiles",
            };
            let name = printable(&shader.to_string_lossy());
            terminal::print_result(format!("{name} has no kept versions; {reason}"));
        } else {
            print_as_table(&versions);
        }
        Ok(())
    }

    fn delete(&self, store: &Store) -> Result<()> {
        let count = store.clear(self.shader.as_deref())?;
        if count == 0
            && let Some(shader) = &self.shader
        {
            check_shader_exists(shader)?;
        }
        if self.json {
            terminal::print_json(&json!({ "versions": [], "deleted": count }));
        } else {
            let noun = if count == 1 { "version" } else { "versions" };
            terminal::print_result(format!("deleted {count} {noun}"));
        }
        Ok(())
    }
}

/// Fails if `shader` is neither a gallery scene nor a file, so that a mistyped name is not taken for an empty history.
fn check_shader_exists(shader: &Path) -> Result<()> {
    formats::check_shader_name(shader)?;
    if let Some(name) = gallery_name(shader) {
        formats::gallery::scene(name)?;
    } else if !shader.is_file() {
        // Reading the path gives the usual explanation of what is wrong with it.
        disk::read(shader, limits::SOURCE_BYTES)?;
    }
    Ok(())
}

/// Prints a line for each version, with its local time and the path of its copy.
fn print_as_table(versions: &[Version]) {
    let time_zone = TimeZone::system();
    for version in versions {
        let time = version.saved.to_zoned(time_zone.clone());
        let path = printable(&version.entry_path().to_string_lossy());
        terminal::print_result(format!("{}  {path}", time.strftime("%Y-%m-%d %H:%M:%S")));
    }
}

fn print_as_json(versions: &[Version]) {
    let describe = |version: &Version| {
        let files: Vec<_> = version.original_paths().map(Path::to_string_lossy).collect();
        json!({
            "saved": format!("{:.6}", version.saved),
            "path": version.entry_path().to_string_lossy(),
            "thumbnail": version.thumbnail_path().as_deref().map(Path::to_string_lossy),
            "files": files,
        })
    };
    let versions: Vec<_> = versions.iter().map(describe).collect();
    terminal::print_json(&json!({ "versions": versions }));
}
