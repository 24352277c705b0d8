//! Runs glslang in child processes of this same program. It is C++ and is fed half-typed code all day, so a crash or a
//! stall in it must cost one compile and no more.

use std::io::{self, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;

use super::glslang;
use crate::diagnostic::{Error, Result};
use crate::limits;

const CHILD_ARGUMENT: &str = "--halfshade-compiler-process";
/// Children kept waiting. A new one spends tens of milliseconds on glslang's table of built-in functions.
const MOST_IDLE: usize = 16;

static ISOLATED: AtomicBool = AtomicBool::new(false);
static IDLE: Mutex<Vec<Worker>> = Mutex::new(Vec::new());

/// SPIR-V, or glslang's log.
type Outcome = Result<Vec<u32>, String>;

/// Lets halfshade compile GLSL in child processes of your program, so that no shader can crash or stall it.
///
/// Call it first in `main`: in such a child it does the work and never returns. Without it, GLSL is compiled in your
/// own process.
pub fn isolate_compiler() {
    if std::env::args_os()
        .nth(1)
        .is_some_and(|argument| argument == CHILD_ARGUMENT)
    {
        serve();
    }
    ISOLATED.store(true, Ordering::Relaxed);
}

pub fn compile(text: &str) -> Result<Outcome> {
    if !ISOLATED.load(Ordering::Relaxed) {
        return Ok(glslang::compile(text));
    }
    let idle = || IDLE.lock().unwrap_or_else(PoisonError::into_inner);
    let living = std::iter::from_fn(|| idle().pop()).find_map(|mut worker| worker.is_alive().then_some(worker));
    let worker = living.map_or_else(Worker::start, Ok);
    let mut worker = worker.map_err(|cause| Error::new(format!("cannot start the GLSL compiler: {cause}")))?;
    let outcome = worker.compile(text)?;
    let mut idle = idle();
    if idle.len() < MOST_IDLE {
        idle.push(worker);
    }
    Ok(outcome)
}

struct Worker {
    child: Child,
    requests: ChildStdin,
    replies: Receiver<Vec<u8>>,
}

impl Worker {
    fn start() -> io::Result<Self> {
        // On Linux this link still works after an upgrade has replaced the file.
        let program = if cfg!(target_os = "linux") {
            "/proc/self/exe".into()
        } else {
            std::env::current_exe()?
        };
        let mut command = Command::new(program);
        command
            .arg(CHILD_ARGUMENT)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn()?;
        let (requests, mut output) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, replies) = mpsc::channel();
        thread::spawn(move || while receive(&mut output).is_ok_and(|reply| sender.send(reply).is_ok()) {});
        Ok(Self {
            child,
            requests,
            replies,
        })
    }

    fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    fn compile(&mut self, text: &str) -> Result<Outcome> {
        let sent = send(&mut self.requests, text.as_bytes()).map_err(|_| RecvTimeoutError::Disconnected);
        match sent
            .and_then(|()| self.replies.recv_timeout(limits::COMPILE_TIME))
            .as_deref()
        {
            Ok([1, words @ ..]) => Ok(Ok(bytemuck::pod_collect_to_vec(words))),
            Ok([_, log @ ..]) => Ok(Err(String::from_utf8_lossy(log).into_owned())),
            Err(RecvTimeoutError::Timeout) => Err(Error::new(format!(
                "glslang passed the compile time limit of {} s",
                limits::COMPILE_TIME.as_secs()
            ))),
            _ => Err(Error::new(format!(
                "glslang crashed on this shader, or passed its memory limit of {} MiB; look for a very large array",
                limits::COMPILE_BYTES >> 20
            ))),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn limit_own_memory() {
    #[cfg(target_os = "linux")]
    {
        let bytes = (limits::COMPILE_BYTES + crate::compile::STACK_BYTES as u64) as libc::rlim_t;
        // SAFETY: the pointer is to a valid struct, which the call only reads.
        unsafe {
            libc::setrlimit(
                libc::RLIMIT_DATA,
                &libc::rlimit {
                    rlim_cur: bytes,
                    rlim_max: bytes,
                },
            )
        };
    }
}

fn serve() -> ! {
    limit_own_memory();
    let (sender, requests) = mpsc::channel::<Vec<u8>>();
    let compiler = thread::Builder::new()
        .stack_size(crate::compile::STACK_BYTES)
        .spawn(move || {
            for request in requests {
                let reply = match glslang::compile(&String::from_utf8_lossy(&request)) {
                    Ok(words) => [&[1], bytemuck::cast_slice(&words)].concat(),
                    Err(log) => [&[0], log.as_bytes()].concat(),
                };
                let _ = send(&mut io::stdout(), &reply);
            }
        });
    // Reading goes on during a compile, so the child ends with its parent even if glslang is stuck.
    while compiler.is_ok() && receive(&mut io::stdin()).is_ok_and(|request| sender.send(request).is_ok()) {}
    std::process::exit(0)
}

fn send(pipe: &mut impl Write, message: &[u8]) -> io::Result<()> {
    pipe.write_all(&[&(message.len() as u32).to_le_bytes(), message].concat())?;
    pipe.flush()
}

fn receive(pipe: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    pipe.read_exact(&mut length)?;
    let mut message = vec![0; u32::from_le_bytes(length) as usize];
    pipe.read_exact(&mut message)?;
    Ok(message)
}
