//! The child's side of a worker: reads requests from standard input, and writes replies to standard output.

use std::io::{self, BufRead, Write};
use std::marker::PhantomData;
use std::sync::mpsc::{self, Receiver};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Message;
use crate::diagnostic::Result;
use crate::{interrupt, threads};

/// A worker process's connection to its parent.
pub struct Server<Request, Reply> {
    requests: Receiver<Request>,
    reply_type: PhantomData<Reply>,
}

impl<Request: DeserializeOwned + Send + 'static, Reply: Serialize> Server<Request, Reply> {
    /// Runs `set_up` once, and then `answer` for each request, until the parent closes standard input or exits. That
    /// ends the process at once, even in the middle of either function.
    pub fn run<State>(
        set_up: impl FnOnce() -> Result<State>,
        mut answer: impl FnMut(&mut State, Request, &Self) -> Reply,
    ) -> ! {
        let server = Self::connect();
        let mut state = match set_up() {
            Ok(state) => state,
            Err(error) => {
                server.send(&Message::StartFailed(error.to_string()));
                interrupt::exit_with(1)
            }
        };
        server.send(&Message::Ready);
        for request in &server.requests {
            let reply = answer(&mut state, request, &server);
            server.send(&Message::Reply(reply));
        }
        interrupt::exit_with(0)
    }

    /// Tells the parent what is known so far. If the request then times out or crashes, its failure has this reply.
    pub fn send_partial_reply(&self, reply: Reply) {
        self.send(&Message::PartialReply(reply));
    }

    fn connect() -> Self {
        let (sender, requests) = mpsc::channel();
        threads::spawn("requests", move || {
            for line in io::stdin().lock().split(b'\n').map_while(io::Result::ok) {
                match serde_json::from_slice(&line) {
                    Ok(request) => drop(sender.send(request)),
                    Err(_) => interrupt::exit_with(1),
                }
            }
            interrupt::exit_with(0)
        });
        Self {
            requests,
            reply_type: PhantomData,
        }
    }

    /// Writes one message. If that fails, the process ends, so that the parent does not wait for the message.
    fn send(&self, message: &Message<Reply>) {
        let Ok(line) = serde_json::to_string(message) else {
            interrupt::exit_with(1)
        };
        // The first line break ends any text that a driver has left on standard output.
        if writeln!(io::stdout(), "\n{line}").is_err() {
            interrupt::exit_with(1)
        }
    }
}
