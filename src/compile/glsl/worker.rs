//! Runs glslang in child processes of this same program.
//!
//! glslang is C++ code that is constantly given half-typed shaders, so a crash or a hang in it must cost only one
//! compile. The parent sends the GLSL text to a child's stdin, and reads SPIR-V or an error log from its stdout.

use std::io::{self, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use super::glslang;
use crate::compile::thread::STACK_BYTES;
use crate::diagnostic::{Error, Result};
use crate::limits;

/// The command-line argument that makes the program act as a compiler process.
const CHILD_ARGUMENT: &str = "--halfshade-compiler-process";
/// The most child processes that are kept for reuse. A new one spends tens of milliseconds building glslang's table of
/// built-in functions.
const MAX_IDLE_WORKERS: usize = 16;
/// The first byte of a reply whose remaining bytes are SPIR-V.
const REPLY_SPIRV: u8 = 1;
/// The first byte of a reply whose remaining bytes are glslang's error log.
const REPLY_LOG: u8 = 0;

/// Whether [`isolate_compiler`] has been called.
static IS_ISOLATED: AtomicBool = AtomicBool::new(false);
static IDLE_WORKERS: Mutex<Vec<Worker>> = Mutex::new(Vec::new());

/// The SPIR-V of a valid shader, or glslang's error log for an invalid one.
type GlslangResult = Result<Vec<u32>, String>;

/// Lets halfshade compile GLSL in child processes of your program, so that no shader can crash or hang it.
///
/// Call this at the very start of `main`. When the program has been started as such a child, this function compiles
/// shaders for the parent and never returns. If you do not call it, GLSL is compiled in your own process.
pub fn isolate_compiler() {
    let first_argument = std::env::args_os().nth(1);
    if first_argument.is_some_and(|argument| argument == CHILD_ARGUMENT) {
        run_child_process();
    }
    IS_ISOLATED.store(true, Ordering::Relaxed);
}

/// Compiles the GLSL `text` with glslang, in a child process if [`isolate_compiler`] has been called.
///
/// The outer error means that the child could not start, crashed or timed out. The inner one is glslang's log for a
/// shader that it rejects.
pub fn compile(text: &str) -> Result<GlslangResult> {
    if !IS_ISOLATED.load(Ordering::Relaxed) {
        return Ok(glslang::compile(text));
    }
    #[cfg(feature = "fault-injection")]
    if let Some(result) = compile_with_shared_compiler(text) {
        return Ok(result);
    }
    let mut worker = take_worker().map_err(|cause| Error::new(format!("cannot start the GLSL compiler: {cause}")))?;
    let result = worker.compile(text)?;
    let mut idle = idle_workers();
    if idle.len() < MAX_IDLE_WORKERS {
        idle.push(worker);
    }
    Ok(result)
}

/// Sends `text` to the compiler processes that the tests share, which saves each test the start of its own. Returns
/// `None` if HALFSHADE_SHARED_COMPILER gives no address, or if no reply comes from there.
#[cfg(feature = "fault-injection")]
fn compile_with_shared_compiler(text: &str) -> Option<GlslangResult> {
    let address = std::env::var("HALFSHADE_SHARED_COMPILER").ok()?;
    let mut socket = std::net::TcpStream::connect(address).ok()?;
    write_message(&mut socket, text.as_bytes()).ok()?;
    let reply = read_message(&mut socket).ok()?;
    Some(parse_reply(&reply))
}

fn parse_reply(reply: &[u8]) -> GlslangResult {
    let contents = reply.get(1..).unwrap_or_default();
    if reply.starts_with(&[REPLY_SPIRV]) {
        Ok(bytemuck::pod_collect_to_vec(contents))
    } else {
        Err(String::from_utf8_lossy(contents).into_owned())
    }
}

fn idle_workers() -> MutexGuard<'static, Vec<Worker>> {
    IDLE_WORKERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns an idle compiler process that is still running, or starts a new one.
fn take_worker() -> io::Result<Worker> {
    loop {
        let Some(mut worker) = idle_workers().pop() else {
            return Worker::start();
        };
        if worker.is_alive() {
            return Ok(worker);
        }
    }
}

/// A child process that runs glslang. Dropping this kills the process.
struct Worker {
    child: Child,
    requests: ChildStdin,
    replies: Receiver<Vec<u8>>,
}

impl Worker {
    /// Starts this program again as a compiler process, with a thread that receives its replies so that waiting for one
    /// can time out.
    fn start() -> io::Result<Self> {
        // On Linux, this link works even after an upgrade has replaced the executable.
        let program = if cfg!(target_os = "linux") {
            "/proc/self/exe".into()
        } else {
            std::env::current_exe()?
        };
        let mut child = Command::new(program)
            .arg(CHILD_ARGUMENT)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let requests = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let mut output = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, replies) = mpsc::channel();
        thread::spawn(move || forward_messages(&mut output, &sender));
        Ok(Self {
            child,
            requests,
            replies,
        })
    }

    fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Sends the GLSL `text` to the child process and waits for its reply. Fails if the child crashes or takes longer
    /// than the compile time limit.
    fn compile(&mut self, text: &str) -> Result<GlslangResult> {
        let reply = match write_message(&mut self.requests, text.as_bytes()) {
            Ok(()) => self.replies.recv_timeout(limits::COMPILE_TIME),
            Err(_) => Err(RecvTimeoutError::Disconnected),
        };
        match reply {
            Ok(reply) => Ok(parse_reply(&reply)),
            Err(RecvTimeoutError::Timeout) => Err(Error::new(format!(
                "glslang exceeded the compile time limit of {} s",
                limits::COMPILE_TIME.as_secs()
            ))),
            Err(RecvTimeoutError::Disconnected) => Err(Error::new(format!(
                "glslang crashed on this shader, or exceeded its memory limit of {} MiB; look for a very large array",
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

/// Limits this process's memory to `limits::COMPILE_BYTES` plus the compiler's stack. Does nothing except on Linux.
fn limit_own_memory() {
    #[cfg(target_os = "linux")]
    {
        let bytes = (limits::COMPILE_BYTES + STACK_BYTES as u64) as libc::rlim_t;
        let limit = libc::rlimit {
            rlim_cur: bytes,
            rlim_max: bytes,
        };
        // SAFETY: the pointer is to a valid struct, which the call only reads.
        unsafe { libc::setrlimit(libc::RLIMIT_DATA, &limit) };
    }
}

/// Runs a compiler process: compiles each GLSL text that arrives on stdin, and writes the result to stdout. Exits when
/// the parent closes stdin.
fn run_child_process() -> ! {
    limit_own_memory();
    let (sender, requests) = mpsc::channel::<Vec<u8>>();
    let compiler = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        for request in requests {
            let reply = match glslang::compile(&String::from_utf8_lossy(&request)) {
                Ok(words) => [&[REPLY_SPIRV], bytemuck::cast_slice(&words)].concat(),
                Err(log) => [&[REPLY_LOG], log.as_bytes()].concat(),
            };
            let _ = write_message(&mut io::stdout(), &reply);
        }
    });
    // This thread keeps reading during a compile, so the child ends with its parent even if glslang hangs.
    if compiler.is_ok() {
        forward_messages(&mut io::stdin(), &sender);
    }
    std::process::exit(0)
}

/// Passes each message from `pipe` to `sender`, until either is closed.
fn forward_messages(pipe: &mut impl Read, sender: &mpsc::Sender<Vec<u8>>) {
    while let Ok(message) = read_message(pipe) {
        if sender.send(message).is_err() {
            break;
        }
    }
}

/// Writes `message` to `pipe`, preceded by its length as a little-endian `u32`.
fn write_message(pipe: &mut impl Write, message: &[u8]) -> io::Result<()> {
    let length = (message.len() as u32).to_le_bytes();
    pipe.write_all(&[&length, message].concat())?;
    pipe.flush()
}

/// Reads one message from `pipe`, which is preceded by its length as a little-endian `u32`.
fn read_message(pipe: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    pipe.read_exact(&mut length)?;
    let mut message = vec![0; u32::from_le_bytes(length) as usize];
    pipe.read_exact(&mut message)?;
    Ok(message)
}
