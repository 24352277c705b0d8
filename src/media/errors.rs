//! Error messages that several kinds of media share.

/// The error for a downloaded file that turned out to be HTML.
pub const WEB_PAGE_ERROR: &str =
    "it is a web page, probably because the website blocked a download tool; save the file from a browser";
/// The error for a file that ends before its stated length.
pub const TRUNCATED_ERROR: &str = "it is truncated; download or copy it again";

/// Returns the error for something that this build cannot do, because the Cargo `feature` was turned off.
#[cfg(not(all(feature = "sound", feature = "stock")))]
pub fn missing_feature_error(feature: &str, subject: &str) -> crate::diagnostic::Error {
    use crate::diagnostic::{Error, ErrorKind};

    let message = format!("{subject} needs halfshade's Cargo feature `{feature}`");
    Error::with_kind(ErrorKind::Media, message)
}
