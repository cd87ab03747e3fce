//! What a log's reader finds, and what is handed on once times and stages are settled.

use crate::base::Diagnostic;

/// The events of a case come in the order in which they happened.
pub enum Record<'a> {
    /// The case exists, though its events may come later or never.
    Begin {
        case: &'a str,
    },
    Event {
        case: &'a str,
        name: &'a str,
        line: usize,
    },
    /// An event at a stage, such as `schedule`, which does not say that its step happened.
    LeftOut {
        stage: &'static str,
    },
    /// The case has no further event. A format whose cases are interleaved does not say so.
    End {
        case: &'a str,
    },
    /// Forget all so far: the file is not in the order of its times, and comes again sorted.
    Restart,
}

/// One event, as the file has it.
#[derive(Clone, Copy, Default)]
pub struct Row<'a> {
    pub case: &'a str,
    pub name: &'a str,
    pub line: usize,
    /// Empty where the log has times, but not for this event.
    pub time: Option<&'a str>,
    /// The name of the time's column, if only its content suggests that it says when events happened.
    pub doubtful_time: Option<&'a str>,
    pub stage: &'a str,
}

/// Why a reader stops early.
pub enum Stop {
    Unusable(Diagnostic),
    OutOfOrder,
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Self::Unusable(error)
    }
}

pub const SAVE_AS_TEXT: &str = "save it as text or CSV with the encoding UTF-8";

pub fn unreadable(cause: &dyn std::fmt::Display, line: usize) -> Diagnostic {
    Diagnostic::new(format!("the log cannot be read: {cause}"))
        .on_line(Some(line))
        .help(SAVE_AS_TEXT)
}
