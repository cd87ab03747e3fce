//! Written use cases to a set: names are looked up, and annotations are given their meaning.

use rustc_hash::FxHashMap;

use super::annotations::{self, Annotation, Marks};
use super::points::{self, Course, Exit};
use super::relations::Relations;
use super::written::{Labels, Leaving, Line, Scenario, Written};
use crate::base::limits::{BRANCH_DEPTH, USE_CASES};
use crate::base::text::{folded, nfc};
use crate::base::{Diagnostic, Id};
use crate::model::use_case::{CaseId, Guard, MarkId, Step, UseCase, UseCases};

/// The set called `name`, or all that is wrong with it.
pub fn link(name: &str, written: Vec<Written>) -> Result<UseCases, Vec<Diagnostic>> {
    if let Some(extra) = written.get(USE_CASES) {
        let message = format!("the set has more than the limit of {USE_CASES} use cases");
        let error = Diagnostic::new(message).in_file(&extra.file).on_line(extra.line);
        return Err(error.help("check its independent parts one by one").into());
    }
    let mut linker = Linker {
        set: UseCases { name: nfc(name).into_owned(), ..UseCases::default() },
        ids: FxHashMap::default(),
        marks: Marks::default(),
        guarded: Vec::new(),
        relations: Relations::default(),
        errors: Vec::new(),
    };
    linker.declare(&written);
    for (at, own) in written.iter().enumerate() {
        linker.add(CaseId::new(at), own);
    }
    linker.set.marks = linker.marks.all().iter().cloned().collect();
    if linker.errors.is_empty() {
        linker.errors = super::marks::check(&mut linker.set, &linker.guarded);
        linker.errors.extend(linker.relations.check(&linker.set));
    }
    if linker.errors.is_empty() { Ok(linker.set) } else { Err(linker.errors) }
}

struct Linker {
    set: UseCases,
    /// By each id as it is, and by each folded id or name, which is no use case's if two have it.
    ids: FxHashMap<String, Option<CaseId>>,
    marks: Marks,
    /// The marks that guards read, and where.
    guarded: Vec<(MarkId, CaseId, Option<usize>)>,
    relations: Relations,
    errors: Vec<Diagnostic>,
}

/// The use case that is being linked.
#[derive(Clone, Copy)]
struct Within<'w> {
    case: CaseId,
    written: &'w Written,
    labels: &'w Labels<'w>,
}

impl Linker {
    fn refuse(&mut self, own: &Written, line: Option<usize>, error: Diagnostic) {
        let mut error = error.in_file(&own.file).on_line(line.or(own.line));
        // A model file has many use cases, and perhaps no lines.
        if !own.is_typed {
            error.message = format!("in use case `{}`, {}", own.id, error.message);
        }
        self.errors.push(error);
    }

    fn declare(&mut self, written: &[Written]) {
        let mut firsts = FxHashMap::default();
        for (at, own) in written.iter().enumerate() {
            let key = if own.is_typed { folded(&own.id) } else { nfc(&own.id).into_owned() };
            if let Some(first) = firsts.insert(key, own) {
                let message =
                    format!("`{}` is also the id of a use case in {}", own.id, first.file);
                let error = Diagnostic::new(message).help("give each use case an id of its own");
                self.refuse(own, own.line, error);
            }
            let slot = self.ids.entry(folded(&own.id));
            slot.and_modify(|case| *case = None).or_insert(Some(CaseId::new(at)));
        }
        let mut names = FxHashMap::default();
        for (at, own) in written.iter().enumerate() {
            let slot = names.entry(folded(&own.name));
            slot.and_modify(|case| *case = None).or_insert(Some(CaseId::new(at)));
            self.ids.insert(nfc(&own.id).into_owned(), Some(CaseId::new(at)));
        }
        for (name, case) in names {
            self.ids.entry(name).or_insert(case);
        }
    }

    fn find(&mut self, id: &str, user: &str, own: &Written, line: Option<usize>) -> Option<CaseId> {
        let found =
            self.ids.get(&*nfc(id)).or_else(|| self.ids.get(&folded(id))).copied().flatten();
        if found.is_none() {
            let message = format!("{user} names `{id}`, which is no use case of this set");
            let help = match own.is_typed {
                true => {
                    "write the id from its first line, such as `UC4`, and give its file too, or the whole folder"
                }
                false => "write the name of a use case of this file",
            };
            self.refuse(own, line, Diagnostic::new(message).help(help));
        }
        found
    }

    fn add(&mut self, case: CaseId, written: &Written) {
        self.relations.add_case();
        let mut preceding = Vec::new();
        for (id, line) in &written.preceding {
            if let Some(earlier) = self.find(id, "`Preceding:`", written, *line)
                && self.relations.precedes(earlier, case, *line)
            {
                preceding.push(earlier);
            }
        }
        let within = Within { case, written, labels: &Labels::of(&written.scenarios) };
        let (mut courses, mut depths) = (Vec::new(), Vec::<usize>::new());
        for scenario in &written.scenarios {
            let above = scenario.parent.and_then(|(_, parent, _)| depths.get(parent));
            let depth = above.map_or(0, |depth| depth + 1);
            if depth == BRANCH_DEPTH + 1 {
                let message =
                    format!("branches are nested deeper than the limit of {BRANCH_DEPTH}");
                let error = Diagnostic::new(message).help("move some into an included use case");
                self.refuse(written, scenario.line, error);
            }
            depths.push(depth);
            courses.push(self.course(within, scenario));
        }
        let entry = points::lower(&mut self.set, case, written, &courses);
        self.set.warnings.extend(written.warnings.iter().cloned());
        self.set.cases.push(UseCase {
            id: nfc(&written.id).into_owned(),
            name: nfc(&written.name).into_owned(),
            file: written.file.clone(),
            line: written.line,
            is_primary: written.is_primary,
            preceding,
            entry,
            unread: written.unread.clone(),
        });
    }

    fn read(&mut self, own: &Written, text: &str, line: Option<usize>) -> annotations::Annotated {
        let mut read = annotations::read(text, line, own.is_typed, &mut self.marks);
        if own.is_typed && read.errors.is_empty() {
            for (said, is_error) in annotations::without_sign(&read.prose) {
                let list = if is_error { &mut self.errors } else { &mut self.set.warnings };
                list.push(said.in_file(&own.file).on_line(line));
            }
        }
        for error in std::mem::take(&mut read.errors) {
            self.refuse(own, error.line.or(line), error);
        }
        read
    }

    fn course(&mut self, within: Within, scenario: &Scenario) -> Course {
        let own = within.written;
        let heading = self.read(own, &scenario.heading, scenario.line);
        let leaving = scenario.parent.map(|(leaving, ..)| leaving);
        let mut course = Course { condition: heading.prose, leaving, ..Course::default() };
        for (annotation, line) in heading.annotations {
            let said = match annotation {
                Annotation::Guard(guard) => {
                    self.guard(within, &mut course, guard, line);
                    continue;
                }
                Annotation::Tag(name, _) if name == "variation" => Leaving::Variation,
                Annotation::Tag(name, _) if name == "extension" => Leaving::Extension,
                other if !other.is_formal() && !own.is_typed => continue,
                _ => {
                    let error = Diagnostic::new("a heading takes no annotation but a guard");
                    self.refuse(own, line, error.help("move the annotation to a step"));
                    continue;
                }
            };
            if course.leaving != Some(Leaving::Either) && course.leaving != Some(said) {
                let message = "`#variation` or `#extension` contradicts what this scenario is";
                self.refuse(own, line, Diagnostic::new(message).help("take the annotation out"));
            }
            course.leaving = course.leaving.and(Some(said));
        }
        for (position, step) in scenario.steps.iter().enumerate() {
            self.step(within, &mut course, step, position + 1 == scenario.steps.len());
        }
        // A loop must pass a step, so a branch without any has its condition as one.
        if scenario.steps.is_empty() && leaving.is_some() {
            let label = format!("{}1", scenario.label);
            let step = Line { label, line: scenario.line, ..Line::default() };
            self.step(within, &mut course, &step, true);
            course.steps.iter().for_each(|&id| self.set.steps[id].text = course.condition.clone());
        }
        course
    }

    fn guard(&mut self, within: Within, course: &mut Course, guard: Guard, line: Option<usize>) {
        let (message, help) = if course.leaving.is_none() {
            ("a `guard` stands in a main scenario", "put it on the first step of a branch")
        } else if !course.steps.is_empty() {
            (
                "a `guard` stands after the first step of its branch",
                "move it to the first step, or give this step a branch with that guard",
            )
        } else {
            self.guarded.extend(guard.marks().into_iter().map(|mark| (mark, within.case, line)));
            course.guards.push(guard);
            return;
        };
        self.refuse(within.written, line, Diagnostic::new(message).help(help));
    }

    fn step(&mut self, within: Within, course: &mut Course, written: &Line, is_last: bool) {
        let Within { case, written: own, labels } = within;
        let read = self.read(own, &written.text, written.line);
        let mut step = Step {
            id: nfc(&format!("{}.{}", own.id, written.label)).into_owned(),
            case,
            text: read.prose,
            line: written.line,
            tags: Vec::new(),
            marks: Vec::new(),
            include: None,
        };
        let linked = written.include.clone().map(|id| (Annotation::Include(id), written.line));
        for (annotation, line) in linked.into_iter().chain(read.annotations) {
            let outcome = match annotation {
                Annotation::Tag(name, _) if name == "variation" || name == "extension" => {
                    Err(Diagnostic::new(format!("`#{name}` stands on a step"))
                        .help("it belongs in the name of a branch"))
                }
                Annotation::Tag(name, subject) => {
                    step.tags.push((name, subject));
                    Ok(())
                }
                Annotation::Mark(mark, value) => {
                    step.marks.push((mark, value));
                    Ok(())
                }
                Annotation::Guard(guard) => {
                    self.guard(within, course, guard, line);
                    Ok(())
                }
                Annotation::Include(id) => match self.find(&id, "`include`", own, line) {
                    Some(other) if *step.include.get_or_insert(other) != other => {
                        Err(Diagnostic::new("a step includes two use cases")
                            .help("give each `include` a step of its own"))
                    }
                    found => {
                        found
                            .into_iter()
                            .for_each(|other| self.relations.includes(case, other, line));
                        Ok(())
                    }
                },
                Annotation::Abort => leave(course, "abort", is_last, Ok(Exit::Abort)),
                Annotation::Goto(label) => {
                    let target = labels.find(&label, "`goto`", &own.scenarios);
                    leave(course, "goto", is_last, target.map(Exit::Goto))
                }
            };
            outcome.unwrap_or_else(|error| self.refuse(own, line, error));
        }
        if step.tags.len() > 1 {
            step.tags =
                step.tags.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect();
        }
        step.marks.sort_unstable();
        step.marks.dedup();
        if let Some([(mark, _), _]) = step.marks.array_windows().find(|[a, b]| a.0 == b.0) {
            let message = format!("a step both marks and unmarks `{}`", self.marks[*mark]);
            self.refuse(own, step.line, Diagnostic::new(message).help("keep one of the two"));
        }
        course.steps.push(self.set.steps.push(step));
    }
}

fn leave(
    course: &mut Course,
    word: &str,
    is_last: bool,
    exit: Result<Exit, Diagnostic>,
) -> Result<(), Diagnostic> {
    let (message, help) = if course.leaving.is_none() {
        (format!("`{word}` stands in a main scenario"), "move it to the last step of a branch")
    } else if !is_last {
        (
            format!("`{word}` stands before the last step of its branch"),
            "move it to the last step, or take out the steps after it",
        )
    } else if course.exit.is_some() {
        ("a step has more than one `goto` or `abort`".to_owned(), "keep one of them")
    } else {
        course.exit = Some(exit?);
        return Ok(());
    };
    Err(Diagnostic::new(message).help(help))
}
