//! The marks that guards read, and that no step sets.

use crate::base::text::{distance, name_key};
use crate::base::{Diagnostic, Table};
use crate::model::use_case::{CaseId, MarkId, UseCases};

/// A guard on a mark that nothing sets never changes, which is more often a slip than meant.
/// Gives an error where a slip is likely, and adds a warning to `set` elsewhere.
pub fn check(set: &mut UseCases, guarded: &[(MarkId, CaseId, Option<usize>)]) -> Vec<Diagnostic> {
    /// So many are compared with all the others, which keeps the work linear.
    const COMPARED: usize = 100;
    let UseCases { cases, steps, marks, warnings, .. } = set;
    let mut errors = Vec::new();
    let mut is_set = Table::filled(marks.len(), false);
    for &(mark, value) in steps.rows().flat_map(|step| &step.marks) {
        is_set[mark] |= value;
    }
    let mut is_told = is_set.clone();
    let unset = guarded.iter().filter(|own| !std::mem::replace(&mut is_told[own.0], true));
    for (count, &(mark, case, line)) in unset.enumerate() {
        let name = &marks[mark];
        let mut others = marks.iter().take_while(|_| count < COMPARED);
        let near = others.find(|&(id, other)| is_set[id] && is_slip(name, other));
        let said = Diagnostic::new(format!("a guard reads the mark `{name}`, which no step sets"))
            .in_file(&cases[case].file)
            .on_line(line);
        match near {
            Some((_, other)) => errors.push(said.help(format!("did you mean `{other}`?"))),
            None => warnings.push(said.help(format!("put `#(mark:{name})` on a step"))),
        }
    }
    errors
}

/// Names that are short, or that differ in a number, differ on purpose.
fn is_slip(name: &str, other: &str) -> bool {
    let letters = |own: &str| own.replace(|c: char| c.is_numeric(), "");
    let key = |own: &str| name_key(own).replace(['-', '.'], "");
    key(name) == key(other)
        || name.len().max(other.len()) > 3
            && distance(name, other) == 1
            && letters(name) != letters(other)
}
