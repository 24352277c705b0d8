//! The language server. `features` works on texts and offsets, and knows nothing of the protocol; the rest of this
//! folder converts positions and speaks it.
//!
//! The main thread reads messages, keeps the texts and answers quick requests. The checker publishes diagnostics, and
//! the background threads answer slow requests. Both get snapshots of the workspace.

mod background;
mod checker;
mod diagnostics;
mod features;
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

use self::responses::Refusal;
use self::server::Server;
use crate::LoadOptions;
use crate::diagnostic::{Error, Result};

/// Where the server is in the protocol's life cycle.
enum State {
    Uninitialized(Box<LoadOptions>),
    Running(Box<Server>),
    ShutDown,
}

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
        _ => Err(Error::new("the editor left without a shutdown request")),
    }
}

impl State {
    /// Answers a request, and returns the state that it leads to.
    fn answer(self, request: Request) -> Self {
        let refuse = |code, message: &str| responses::send(request.id.clone(), Err(Refusal::new(code, message)));
        match self {
            Self::Uninitialized(options) if request.method == "initialize" => {
                let server = Server::start(&request.params, *options);
                responses::send(request.id, Ok(Server::description()));
                Self::Running(Box::new(server))
            }
            Self::Uninitialized(_) => {
                refuse(ErrorCode::ServerNotInitialized, "the server has not been initialized");
                self
            }
            Self::Running(_) if request.method == "initialize" => {
                refuse(ErrorCode::InvalidRequest, "the server has been initialized already");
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
                refuse(ErrorCode::InvalidRequest, "the server has been shut down");
                self
            }
        }
    }
}
