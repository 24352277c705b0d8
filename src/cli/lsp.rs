//! `halfshade lsp` runs the language server, which is in [`crate::lsp`].

use clap::Args;

use super::error::CommandResult;
use super::options::LoadArguments;

#[derive(Args)]
pub struct Lsp {
    /// Accepted because some editors pass it. The server always uses standard input and output
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    loading: LoadArguments,
}

impl Lsp {
    /// Serves an editor on standard input and output, until the editor ends the connection.
    pub(super) fn run(self) -> CommandResult {
        Ok(crate::lsp::run(self.loading.load_options()?)?)
    }
}
