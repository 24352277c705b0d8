//! The language features: completion, hover, signature help, go to definition, colours, references and rename.
//!
//! Nothing here knows about LSP, and all positions are byte offsets. Start with [`FileView`], which is one file of a
//! loaded shader. Each feature that needs only that shader adds methods to it. `uses` searches the whole workspace for
//! a name, and `rename` builds on that search.

mod colors;
mod completion;
mod describing;
mod file_view;
mod item;
mod loading;
mod navigation;
mod rename;
mod uses;
pub mod vertex;

pub use self::completion::{Completions, matches_fuzzily};
pub use self::describing::CallInfo;
pub use self::file_view::FileView;
pub use self::item::{Item, ItemKind};
pub use self::loading::{is_source_file, load, warm_up};
pub use self::uses::{FileUses, Search, SearchError, SearchScope};
