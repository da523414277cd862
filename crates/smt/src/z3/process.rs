//! Z3 as a child process.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

#[cfg(unix)]
use nix::{
    sys::signal::{Signal, killpg},
    unistd::Pid,
};

use super::{Z3, Z3Error};

/// What Z3 is told to print after each script, so that the reply has an end.
const END_OF_REPLY: &str = "pathfold-end-of-reply";

/// The `z3` program: started at the first script, started again after a crash, and killed on drop.
pub struct Z3Process {
    program: OsString,
    deadline: Option<Instant>,
    pipes: Option<Pipes>,
    stopper: Z3Stopper,
}

/// Ends a [`Z3Process`] for good, from any thread.
#[derive(Clone, Default)]
pub struct Z3Stopper(Arc<Mutex<Control>>);

#[derive(Default)]
struct Control {
    child: Option<Child>,
    /// Ends the wait for a reply. A process that the child has started may keep the pipe open.
    replies: Option<Sender<Reply>>,
    is_stopped: bool,
}

/// Threads do the writing and the reading, so that a full pipe can't block us past the deadline.
struct Pipes {
    scripts: Sender<String>,
    replies: Receiver<Reply>,
}

/// Nothing if Z3 has ended.
type Reply = Option<String>;

impl Z3Process {
    /// A path, or a name on the `PATH`.
    pub fn new(program: impl Into<OsString>) -> Self {
        Self { program: program.into(), deadline: None, pipes: None, stopper: Z3Stopper::default() }
    }

    /// The program that `PATHFOLD_Z3` names, or else `z3` on the `PATH`.
    pub fn from_environment() -> Self {
        Self::new(std::env::var_os("PATHFOLD_Z3").filter(|name| !name.is_empty()).unwrap_or("z3".into()))
    }

    /// Ends a running script at `deadline`, and refuses later ones.
    pub fn with_deadline(mut self, deadline: Instant) -> Self {
        self.deadline = Some(deadline);
        self
    }

    /// A handle with which another thread can end it.
    pub fn stopper(&self) -> Z3Stopper {
        self.stopper.clone()
    }

    fn exchange(&mut self, script: &str) -> Result<String, String> {
        const TOO_LATE: &str = "the time ran out before Z3 answered";
        let time_left = self.deadline.map_or(Duration::MAX, |end| end.duration_since(Instant::now()));
        if time_left.is_zero() {
            return Err(TOO_LATE.into());
        }
        let pipes = match self.pipes.take() {
            Some(pipes) => pipes,
            None => self.start()?,
        };
        // If Z3 has died, the reader says so.
        let _ = pipes.scripts.send(format!("{script}\n(echo \"{END_OF_REPLY}\")\n"));
        let reply = match pipes.replies.recv_timeout(time_left) {
            Ok(Some(reply)) => reply,
            Err(RecvTimeoutError::Timeout) => return Err(TOO_LATE.into()),
            _ => return Err(format!("`{}` ended without an answer", self.program.display())),
        };
        self.pipes = Some(pipes);
        Ok(reply)
    }

    fn start(&self) -> Result<Pipes, String> {
        let mut control = self.stopper.lock();
        if control.is_stopped {
            return Err("Z3 was stopped".into());
        }
        let failed = |error| {
            let program = self.program.display();
            format!(
                "could not start `{program}` ({error}); install Z3 (`apt install z3` or \
                 `pip install z3-solver`), or set PATHFOLD_Z3 to its path"
            )
        };
        let mut command = Command::new(&self.program);
        command.arg("-in").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // The terminal's Ctrl-C is for us to handle, and a wrapper script's own children can be killed with it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let child = control.child.insert(command.spawn().map_err(failed)?);
        let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or("Z3 has no pipes")?;
        let ((scripts, unsent), (received, replies)) = (channel(), channel());
        control.replies = Some(received.clone());
        thread::Builder::new().spawn(move || write_scripts(input, &unsent)).map_err(failed)?;
        thread::Builder::new().spawn(move || read_replies(output, &received)).map_err(failed)?;
        Ok(Pipes { scripts, replies })
    }
}

impl Z3 for Z3Process {
    fn eval(&mut self, script: &str) -> Result<String, Z3Error> {
        self.exchange(script).map_err(|reason| {
            self.pipes = None;
            self.stopper.lock().kill();
            Z3Error::Unavailable(reason)
        })
    }
}

impl Drop for Z3Process {
    fn drop(&mut self) {
        self.stopper.lock().kill();
    }
}

impl Z3Stopper {
    /// Kills Z3. The running script and all later ones fail.
    pub fn stop(&self) {
        let mut control = self.lock();
        control.is_stopped = true;
        control.kill();
    }

    fn lock(&self) -> MutexGuard<'_, Control> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Control {
    fn kill(&mut self) {
        // All of these fail only if the other end has gone already.
        if let Some(replies) = self.replies.take() {
            let _ = replies.send(None);
        }
        if let Some(mut child) = self.child.take() {
            #[cfg(unix)]
            let _ = killpg(Pid::from_raw(child.id().cast_signed()), Signal::SIGKILL);
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

fn write_scripts(mut input: ChildStdin, scripts: &Receiver<String>) {
    for script in scripts {
        if input.write_all(script.as_bytes()).is_err() {
            return;
        }
    }
}

fn read_replies(output: ChildStdout, replies: &Sender<Reply>) {
    let mut reply = String::new();
    for line in BufReader::new(output).lines().map_while(Result::ok) {
        if line.trim().trim_matches('"') != END_OF_REPLY {
            reply += &line;
            reply.push('\n');
        } else if replies.send(Some(std::mem::take(&mut reply))).is_err() {
            return;
        }
    }
    let _ = replies.send(None);
}
