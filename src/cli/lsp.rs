//! `halfshade lsp`

use clap::Args;

use super::Outcome;
use super::options::Loading;

#[derive(Args)]
pub struct Lsp {
    /// Some editors say so, and it is the only way
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    loading: Loading,
}

impl Lsp {
    pub(super) fn run(self) -> Outcome {
        Ok(crate::lsp::run(self.loading.options()?)?)
    }
}
