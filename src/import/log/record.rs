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
        cells: &'a [Cell],
    },
    /// Values that come with no step: those of a whole case, or of an event that is left out.
    Aside {
        case: &'a str,
        cells: &'a [Cell],
    },
    /// A column or key is met. Its cells are handed on only if it is given a `number`.
    Column {
        column: Column<'a>,
        number: &'a mut Option<u32>,
    },
    /// No further column will be met. Whoever wants only those can `stop` here.
    NoMoreColumns {
        stop: &'a mut bool,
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

/// A column, key or attribute.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    /// That of an attribute of a trace starts with `case:`.
    pub name: &'a str,
    pub line: usize,
    /// Whether it gives the case, the activity, the time or the stage.
    pub is_taken: bool,
    /// Absent where it may be a point or a comma.
    pub decimal_mark: Option<char>,
}

/// INVARIANT: it is not empty.
#[derive(Clone)]
pub struct Cell {
    pub column: u32,
    pub text: Box<str>,
    pub line: usize,
}

impl Cell {
    pub fn of(column: u32, text: &str, line: usize) -> Option<Self> {
        (!text.trim().is_empty()).then(|| Self { column, text: text.into(), line })
    }
}

/// One event, as the file has it.
#[derive(Default)]
pub struct Row<'a> {
    pub case: &'a str,
    pub name: &'a str,
    pub line: usize,
    /// Empty where the log has times, but not for this event.
    pub time: Option<&'a str>,
    /// The name of the time's column, if only its content suggests that it says when events happened.
    pub doubtful_time: Option<&'a str>,
    pub stage: &'a str,
    pub cells: Vec<Cell>,
}

/// Why a reader stops early.
pub enum Stop {
    Unusable(Diagnostic),
    OutOfOrder,
    /// The rest is not wanted.
    Enough,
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
