//! One run-to-completion step of a state machine, as a run shows it.

#[derive(Clone, Debug, Default)]
pub struct Turn {
    /// The id of the machine that the instance runs. The instance's name is the step's lane.
    pub machine: String,
    pub cause: Cause,
    /// The event with its arguments, as in `Vote(3)`. Empty where there is none.
    pub event: String,
    /// Those of an outside event.
    pub arguments: Vec<crate::logic::Value>,
    /// Whether the step made a choice, read a value, or did something in prose that may change one.
    pub is_free: bool,
    /// Whether the machines had not come to rest before it. Only test sequences say so.
    pub is_early: bool,
    pub sent: Vec<Sent>,
    /// The texts of the exits, effects and entries, in the order in which they ran.
    pub actions: Vec<String>,
    /// The ids of all the instance's active states afterwards.
    pub active: Vec<String>,
    /// The names of the innermost of those.
    pub states: Vec<String>,
    /// The instance's queue afterwards, the oldest first.
    pub queue: Vec<String>,
    /// The instances that it sent to, each with its queue afterwards.
    pub receivers: Vec<(String, Vec<String>)>,
    /// Whether it took a message for which no transition fired.
    pub is_dropped: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cause {
    #[default]
    StartUp,
    /// A transition without a trigger.
    Completion,
    DoActivity,
    /// From the queue, with the number of the step that sent it.
    Message(usize),
    Outside,
    Time,
}

#[derive(Clone, Debug, Default)]
pub struct Sent {
    /// The receiver's name. Absent if it leaves the system.
    pub to: Option<String>,
    pub event: String,
    /// Those of one that leaves the system.
    pub arguments: Vec<crate::logic::Value>,
}

/// A run of a system that a user has made.
#[derive(Clone, Debug, Default)]
pub struct Simulated {
    pub system: String,
    pub run: super::Counterexample,
    pub standings: Vec<Standing>,
    /// The steps that may come next.
    pub offers: Vec<String>,
    /// `Violated` or `Unknown`, unless the run is right.
    pub verdict: Option<super::Verdict>,
    pub findings: Vec<super::Finding>,
}

/// Where an instance is between two steps.
#[derive(Clone, Debug)]
pub struct Standing {
    pub instance: String,
    pub states: Vec<String>,
    pub queue: Vec<String>,
}

impl Turn {
    /// As in `Open to Door, Alarm`.
    pub fn sent_in_words(&self) -> String {
        let words = |Sent { to, event, .. }: &Sent| {
            to.as_ref().map_or(event.clone(), |to| format!("{event} to {to}"))
        };
        crate::base::text::joined(self.sent.iter().map(words), ", ")
    }
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Self::StartUp => "start-up",
            Self::Completion => "completion",
            Self::DoActivity => "do-activity",
            Self::Message(_) => "message",
            Self::Outside => "outside",
            Self::Time => "time",
        }
    }
}
