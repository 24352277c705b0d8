//! Computes what the studio's Write button changes in a shader's files: the parameters' values and the flown camera.

use super::input::reads_camera;
use super::{Feedback, OpenShader};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::disk::FileChange;
use crate::formats::parameters::camera::{self, CameraPose};
use crate::formats::parameters::write_back;
use crate::syntax::file_system::FileSystem;

/// The changes that put a shader's current state into its source. None of them has been written yet.
pub struct SourceChanges {
    pub files: Vec<FileChange>,
    /// Why `files` have only the parameters' values, although the camera has been flown too.
    camera_error: Option<Error>,
}

impl SourceChanges {
    /// Returns what to tell the user once the changes have been applied.
    pub fn feedback(&self) -> Feedback {
        let names: Vec<_> = self.files.iter().map(|file| file.path.display().to_string()).collect();
        let names = names.join(", ");
        match &self.camera_error {
            None if self.files.is_empty() => Feedback::Notice("the source has these values already".into()),
            None => Feedback::Notice(format!("wrote {names}")),
            Some(error) if self.files.is_empty() => Feedback::Error(error.clone()),
            Some(error) => {
                let add_hint = |first: &Diagnostic| first.clone().hint(format!("the values were written to {names}"));
                Feedback::Error(error.diagnostics().iter().map(add_hint).collect())
            }
        }
    }
}

impl OpenShader {
    /// Returns whether a parameter, a MIDI binding or the camera differs from what the source says.
    pub fn differs_from_source(&self) -> bool {
        let Some(scene) = &self.scene else { return false };
        self.flown_pose().is_some() || self.parameters.differs_from_source(scene.project())
    }

    /// Computes the changes that write the current state into the source, from the contents that the files have in
    /// `file_system`. Fails if a file cannot be edited, or if the scene was built from other contents.
    pub fn source_changes(&self, file_system: &dyn FileSystem) -> Result<SourceChanges> {
        let Some(scene) = &self.scene else {
            return Err(Error::new("there is no shader to write to yet"));
        };
        let project = scene.project();
        let mut camera_edits = Vec::new();
        let mut camera_error = None;
        if let Some(pose) = self.flown_pose() {
            match camera::pose_edits(project, pose) {
                Ok(edits) => camera_edits = edits,
                Err(error) => camera_error = Some(error),
            }
        }
        let parameters: Vec<_> = self.parameters.overridden(project).collect();
        let files = write_back::changed_files(&parameters, camera_edits, &project.sources, file_system)?;
        Ok(SourceChanges { files, camera_error })
    }

    /// Returns the camera's pose, if the shader shows it and it differs from the pose in the source.
    fn flown_pose(&self) -> Option<CameraPose> {
        if !reads_camera(self.scene.as_ref()?) {
            return None;
        }
        self.input.camera.flown_pose()
    }
}
