//! Which of the files beside a use case give it its meaning.

use rustc_hash::FxHashMap;

use super::annotations::{self, Annotation, Marks};
use super::text;
use crate::base::text::folded;
use crate::base::{Source, closure};
use crate::model::use_case::MarkId;

/// What one use case can have from another.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Need {
    File(usize),
    Case(String),
    Mark(MarkId),
    /// Those that include the use case of this id or name.
    Includers(String),
    /// Those that follow it, which start it if it is not primary.
    Followers(String),
    /// This file, and what makes its use case run.
    Running(usize),
}

/// The positions in `sources` of the one at `first`, and of all that it follows or includes or
/// whose marks it reads, however remote. With one that sets such a mark come those that run it.
pub fn needed_by(first: usize, sources: &[Source]) -> Vec<usize> {
    let (mut needs, mut marks) = (FxHashMap::<Need, Vec<Need>>::default(), Marks::default());
    for (at, source) in sources.iter().enumerate() {
        let Some(written) = text::read(source).0 else { continue };
        let mut add = |from: Need, to: Need| needs.entry(from).or_default().push(to);
        let (file, case) = (|| Need::File(at), |id: &str| Need::Case(folded(id)));
        let running = || Need::Running(at);
        add(running(), file());
        for id in [&written.id, &written.name] {
            add(case(id), file());
            add(running(), Need::Includers(folded(id)));
            if !written.is_primary {
                add(running(), Need::Followers(folded(id)));
            }
        }
        for (id, _) in &written.preceding {
            add(file(), case(id));
            add(Need::Followers(folded(id)), running());
        }
        for scenario in &written.scenarios {
            for text in scenario.steps.iter().map(|step| &step.text).chain([&scenario.heading]) {
                for (annotation, _) in annotations::read(text, None, true, &mut marks).annotations {
                    match annotation {
                        Annotation::Include(id) => {
                            add(file(), case(&id));
                            add(Need::Includers(folded(&id)), running());
                        }
                        Annotation::Mark(mark, _) => add(Need::Mark(mark), running()),
                        Annotation::Guard(guard) => {
                            guard.marks().into_iter().for_each(|own| add(file(), Need::Mark(own)));
                        }
                        Annotation::Goto(_) | Annotation::Abort | Annotation::Tag(..) => {}
                    }
                }
            }
        }
    }
    let all = closure([Need::File(first)], |need| needs.remove(&need).unwrap_or_default());
    (0..sources.len()).filter(|&at| all.contains(&Need::File(at))).collect()
}
