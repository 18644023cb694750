//! A sign of life on the terminal during long work.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::render::Text;

/// Quick work ends before the first frame, and so shows nothing.
const FRAME: Duration = Duration::from_millis(250);

/// Runs `work`. While it lasts, a terminal shows `activity` and the time spent.
pub fn during<T>(activity: impl Display, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    // Short enough not to wrap, which would leave lines behind.
    let activity = format!("{:.60}", Text::from(activity.to_string()).as_str());
    thread::scope(|scope| {
        let (_working, done) = mpsc::channel();
        scope.spawn(move || animate(&activity, &done));
        work()
    })
}

fn animate(activity: &str, done: &Receiver<()>) -> io::Result<()> {
    let start = Instant::now();
    let mut width = 0;
    while done.recv_timeout(FRAME) == Err(RecvTimeoutError::Timeout) {
        let frame = format!("{activity}… {:.1} s", start.elapsed().as_secs_f32());
        write!(io::stderr(), "\r{frame}")?;
        width = Text::from(frame).width();
    }
    if width > 0 {
        write!(io::stderr(), "\r{:width$}\r", "")?;
    }
    Ok(())
}
