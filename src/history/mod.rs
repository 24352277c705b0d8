//! The store of saved versions. It keeps each version of a shader as a folder of ordinary files in the user's data
//! folder. docs/history.md describes that format.
//!
//! Start with `store`, which adds, lists and deletes versions. A `snapshot` is what gets added: the files of a loaded
//! shader. `layout` decides where their copies go so that they find one another, `manifest` is the index of a version's
//! folder, `version` reads and writes such a folder, and `eviction` keeps the store under its size limit.
//!
//! Every function here may wait for the disk, so the window calls none of them on its event thread.

mod eviction;
mod layout;
mod manifest;
mod private_files;
mod snapshot;
mod store;
#[cfg(test)]
mod tests;
mod version;

pub use self::snapshot::{Digest, Snapshot};
pub use self::store::Store;
pub use self::version::{KeptFile, Version};
