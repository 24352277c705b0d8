//! The parent's handle on one worker process.

use std::io::{self, BufRead, BufReader, Write};
use std::marker::PhantomData;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Message;
use crate::diagnostic::Error;
use crate::{terminal, threads};

/// Why a request got no reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FailureCause {
    /// The worker never got the request. The text is an error message as the terminal shows it.
    NotStarted(String),
    TimedOut,
    Crashed,
}

/// A request that got no reply. Its worker cannot be used again.
#[derive(Debug, PartialEq, Eq)]
pub struct Failure<Reply> {
    pub cause: FailureCause,
    /// The last partial reply that the worker sent for the request.
    pub partial_reply: Option<Reply>,
}

impl<Reply> Failure<Reply> {
    pub(super) fn not_started(message: String) -> Self {
        Self {
            cause: FailureCause::NotStarted(message),
            partial_reply: None,
        }
    }
}

/// A running worker process. Dropping this kills the process.
pub struct Worker<Request, Reply> {
    child: Child,
    input: ChildStdin,
    /// The worker's messages. None marks their end.
    messages: Receiver<Option<Message<Reply>>>,
    interrupter: Interrupter<Reply>,
    request_type: PhantomData<fn(Request)>,
}

/// Lets another thread end the wait for a worker, which then counts as crashed.
pub(super) struct Interrupter<Reply>(Sender<Option<Message<Reply>>>);

impl<Reply> Interrupter<Reply> {
    pub fn interrupt(&self) {
        let _ = self.0.send(None);
    }
}

impl<Request: Serialize, Reply: DeserializeOwned + Send + 'static> Worker<Request, Reply> {
    /// Starts `command`, and waits until the worker has set itself up. The error is a message for the terminal.
    pub fn start(command: Command) -> Result<Self, String> {
        let worker = Self::spawn(command)?;
        worker.wait_until_ready(Duration::MAX)?;
        Ok(worker)
    }

    /// Starts `command` and a thread that reads its messages. Call [`Self::wait_until_ready`] next.
    pub(super) fn spawn(mut command: Command) -> Result<Self, String> {
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|cause| start_error(&cause.to_string()))?;
        let input = child.stdin.take().expect("standard input is piped");
        let output = child.stdout.take().expect("standard output is piped");
        let (sender, messages) = mpsc::channel();
        let interrupter = Interrupter(sender.clone());
        threads::spawn("worker replies", move || forward_messages(output, &sender));
        Ok(Self {
            child,
            input,
            messages,
            interrupter,
            request_type: PhantomData,
        })
    }

    pub(super) fn wait_until_ready(&self, time_limit: Duration) -> Result<(), String> {
        match self.messages.recv_timeout(time_limit) {
            Ok(Some(Message::Ready)) => Ok(()),
            Ok(Some(Message::StartFailed(message))) => Err(message),
            Ok(_) => Err(start_error("it crashed")),
            Err(_) => Err(start_error(&format!(
                "it was not ready after {} s",
                time_limit.as_secs()
            ))),
        }
    }

    pub(super) fn interrupter(&self) -> Interrupter<Reply> {
        Interrupter(self.interrupter.0.clone())
    }

    pub(super) fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Sends `request`, and waits for the reply for at most `time_limit`. After a failure, drop the worker.
    pub fn ask(&mut self, request: &Request, time_limit: Duration) -> Result<Reply, Failure<Reply>> {
        let line = serde_json::to_string(request).map_err(|cause| {
            Failure::not_started(Error::new(format!("cannot send a request to a worker: {cause}")).to_string())
        })?;
        // If the worker has ended, its output ends too, and that is reported below.
        let _ = self.input.write_all((line + "\n").as_bytes());

        let start = Instant::now();
        let mut partial_reply = None;
        let cause = loop {
            match self.messages.recv_timeout(time_limit.saturating_sub(start.elapsed())) {
                Ok(Some(Message::Reply(reply))) => return Ok(reply),
                Ok(Some(Message::PartialReply(reply))) => partial_reply = Some(reply),
                Ok(_) => break FailureCause::Crashed,
                Err(_) => break FailureCause::TimedOut,
            }
        };
        Err(Failure { cause, partial_reply })
    }
}

impl<Request, Reply> Drop for Worker<Request, Reply> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn start_error(cause: &str) -> String {
    Error::new(format!("cannot start a worker process: {cause}")).to_string()
}

/// Passes each message in a worker's `output` to `sender`, and then None.
fn forward_messages<Reply: DeserializeOwned>(output: ChildStdout, sender: &Sender<Option<Message<Reply>>>) {
    for line in BufReader::new(output).split(b'\n').map_while(io::Result::ok) {
        match serde_json::from_slice(&line) {
            Ok(message) => drop(sender.send(Some(message))),
            Err(_) if line.trim_ascii().is_empty() => {}
            // A line that is not a message was printed by a driver or a Vulkan layer.
            Err(_) => terminal::print_notice(String::from_utf8_lossy(&line)),
        }
    }
    let _ = sender.send(None);
}
