//! A spinner on a terminal, once work has taken a second.

use std::io::IsTerminal;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use crate::base::text::{one_line, shortened};
use crate::prove::Progress;
use crate::report::text::harmless;

pub fn showing<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    std::thread::scope(|scope| {
        // The spinner ends when this is dropped, which a panic does too.
        let (_working, done) = channel::<()>();
        scope.spawn(move || {
            let (spinner, mut wait) =
                (indicatif::ProgressBar::new_spinner(), Duration::from_secs(1));
            while done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                let (number, name) = progress.get();
                spinner.set_message(format!(
                    "{} s, no. {number}: {}",
                    spinner.elapsed().as_secs(),
                    harmless(&shortened(&one_line(&name), 50))
                ));
                spinner.tick();
                wait = Duration::from_millis(100);
            }
            spinner.finish_and_clear();
        });
        work()
    })
}
