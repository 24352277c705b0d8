//! The language server, `halfshade lsp`.
//!
//! `features` implements completion, hover, rename and the rest on source texts and byte offsets, and knows nothing of
//! the protocol. The other files convert positions and exchange LSP messages. Start reading at `server`, which routes
//! each message.
//!
//! The main thread reads messages, keeps the open texts and answers quick requests. The `checker` thread publishes
//! diagnostics, and the `background` threads answer slow requests. Those threads work on snapshots of the `workspace`.

mod background;
mod checker;
mod diagnostics;
mod documents;
pub mod features;
mod library_copy;
mod positions;
mod preview;
mod requests;
mod responses;
mod server;
mod shader;
mod slow_requests;
mod transport;
mod workspace;

use lsp_server::{ErrorCode, Message, Request};
use serde_json::Value;

use self::responses::RequestError;
use self::server::Server;
use crate::LoadOptions;
use crate::diagnostic::{Error, Result};

/// The stage of LSP's life cycle that the server is in.
enum State {
    Uninitialized(Box<LoadOptions>),
    Running(Box<Server>),
    ShutDown,
}

/// Serves an editor on standard input and output until it sends `exit` or closes the connection. Fails if that happens
/// without a `shutdown` request first.
pub fn run(options: LoadOptions) -> Result<()> {
    let mut state = State::Uninitialized(Box::new(options));
    while let Some(message) = transport::receive() {
        match message {
            Message::Request(request) => state = state.answer(request),
            Message::Notification(notification) if notification.method == "exit" => break,
            Message::Notification(notification) => {
                if let State::Running(server) = &mut state {
                    server.notify(&notification);
                }
            }
            Message::Response(_) => {}
        }
    }
    match state {
        State::ShutDown => Ok(()),
        _ => Err(Error::new("the editor disconnected without a shutdown request")),
    }
}

impl State {
    /// Answers a request, and returns the server's next state. Requests other than `initialize` are rejected before
    /// initialisation, and all requests are rejected after shutdown.
    fn answer(self, request: Request) -> Self {
        let reject = |code, message: &str| responses::send(request.id.clone(), Err(RequestError::new(code, message)));
        match self {
            Self::Uninitialized(options) if request.method == "initialize" => {
                let server = Server::start(&request.params, *options);
                responses::send(request.id, Ok(Server::initialize_result()));
                Self::Running(Box::new(server))
            }
            Self::Uninitialized(_) => {
                reject(ErrorCode::ServerNotInitialized, "the server has not been initialized");
                self
            }
            Self::Running(_) if request.method == "initialize" => {
                reject(ErrorCode::InvalidRequest, "the server has been initialized already");
                self
            }
            Self::Running(server) if request.method == "shutdown" => {
                server.shut_down();
                responses::send(request.id, Ok(Value::Null));
                Self::ShutDown
            }
            Self::Running(mut server) => {
                server.answer(request);
                Self::Running(server)
            }
            Self::ShutDown => {
                reject(ErrorCode::InvalidRequest, "the server has been shut down");
                self
            }
        }
    }
}
