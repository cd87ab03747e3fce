//! What the cells of a log say of state machines: the arguments of an event, and variables after its step.

use std::cell::OnceCell;

use super::cells::Reading;
use super::columns::Columns;
use super::following::{Mark, Sighting};
use crate::base::Diagnostic;
use crate::base::text::quoted;
use crate::import::log::Cell;
use crate::logic::{OrderedMap, OrderedSet, Type, Value, Var};
use crate::program::Section;
use crate::program::machines::{Ensemble, InstanceId, VariableKind};
use crate::sofl::Declarations;

/// What one name can stand for.
#[derive(Default)]
pub struct Named {
    parameters: Vec<(Var, Type)>,
    /// A shared one has no instance.
    variables: Vec<(Option<InstanceId>, Var, Type)>,
}

/// By the names that a column may have.
pub fn named(ensemble: &Ensemble) -> OrderedMap<String, Named> {
    let mut all: OrderedMap<String, Named> = OrderedMap::default();
    for (var, ty) in &ensemble.shared {
        all.entry(var.name().to_owned()).or_default().variables.push((
            None,
            var.clone(),
            ty.clone(),
        ));
    }
    for (id, instance) in ensemble.instances.iter() {
        for own in instance.events.rows().flat_map(|event| &event.parameters) {
            all.entry(own.0.name().to_owned()).or_default().parameters.push(own.clone());
        }
        let kept =
            instance.variables.iter().filter(|own| matches!(own.kind, VariableKind::Kept(_)));
        for own in kept.filter(|own| own.var.is_named()) {
            let full = (ensemble.instances.len() > 1)
                .then(|| format!("{}.{}", instance.name, own.var.name()));
            for name in full.into_iter().chain([own.var.name().to_owned()]) {
                all.entry(name).or_default().variables.push((
                    Some(id),
                    own.var.clone(),
                    own.ty.clone(),
                ));
            }
        }
    }
    all
}

pub struct MachineValues<'a> {
    ensemble: &'a Ensemble,
    columns: &'a Columns<'a>,
    named: &'a OrderedMap<String, Named>,
    declarations: Declarations,
    /// The columns of which some cell was compared with nothing.
    uncompared: OrderedSet<&'a str>,
    /// The first cell that cannot be read.
    error: &'a OnceCell<Diagnostic>,
}

impl<'a> MachineValues<'a> {
    pub fn new(
        ensemble: &'a Ensemble,
        columns: &'a Columns<'a>,
        named: &'a OrderedMap<String, Named>,
        error: &'a OnceCell<Diagnostic>,
    ) -> Self {
        let (declarations, uncompared) = Default::default();
        Self { ensemble, columns, named, declarations, uncompared, error }
    }

    fn logged(&self) -> impl Iterator<Item = &'a Named> {
        self.columns.logged.iter().filter_map(|&at| Some(self.named.get_index(at)?.1))
    }

    pub fn parameters(&self) -> impl Iterator<Item = Var> {
        self.logged().flat_map(|own| &own.parameters).map(|(var, _)| var.clone())
    }

    pub fn variables(&self) -> impl Iterator<Item = Var> {
        self.logged().flat_map(|own| &own.variables).map(|(_, var, _)| var.clone())
    }

    pub fn pass_over(&mut self, cells: &[Cell]) {
        let columns =
            cells.iter().filter_map(|cell| self.columns.read.get_index(cell.column as usize));
        for (name, read) in columns {
            self.uncompared.insert(name);
            if read.is_of_case {
                self.refuse_attribute(name, cells.first().map(|cell| cell.line));
            }
        }
    }

    fn refuse_attribute(&self, column: &str, line: Option<usize>) {
        let error = Diagnostic::new(format!(
            "`{column}` is an attribute of a case, which state machines do not have"
        ));
        let help =
            format!("log it with the events, or {}", Section::Columns.suggest(column, "skip"));
        drop(self.error.set(error.on_line(line).help(help)));
    }

    /// Adds the arguments among `cells` to `sighting`, and returns the values of variables.
    /// There are none if the sighting has other arguments already.
    pub fn read(
        &mut self,
        (mark, arguments): &mut Sighting,
        cells: &[Cell],
    ) -> Option<Vec<(Var, Value)>> {
        let (Mark::Takes(id, _) | Mark::IsIn(id, _)) = *mark;
        let (parameters, mut values) = (mark.parameters(self.ensemble), Vec::new());
        for cell in cells {
            let (column, read) = self.columns.read.get_index(cell.column as usize)?;
            let (_, named) =
                self.named.get_index(*self.columns.logged.get_index(read.variable)?)?;
            let parameter =
                parameters.iter().enumerate().find(|(_, own)| named.parameters.contains(own));
            let variable = match named.variables.as_slice() {
                [only] => Some(only),
                several => several.iter().find(|own| own.0 == Some(id)),
            };
            let target = parameter
                .map(|(_, (var, ty))| (var, ty))
                .or(variable.map(|(_, var, ty)| (var, ty)));
            let Some((var, ty)) = target.filter(|_| !read.is_of_case) else {
                self.pass_over(std::slice::from_ref(cell));
                continue;
            };
            let (decimal_mark, declarations) = (read.decimal_mark, &self.declarations);
            let reading = Reading {
                column,
                variable: var.name(),
                ty,
                is_declared: false,
                decimal_mark,
                declarations,
            };
            let refuse = |error: Diagnostic| drop(self.error.set(error.on_line(Some(cell.line))));
            let Some(value) = reading.value(&cell.text).map_err(refuse).ok().flatten() else {
                continue;
            };
            match parameter {
                Some((at, _)) => {
                    arguments.resize(parameters.len(), None);
                    if arguments.get_mut(at)?.replace(value.clone()).is_some_and(|old| old != value)
                    {
                        return None;
                    }
                }
                None => values.push((var.clone(), value)),
            }
        }
        Some(values)
    }

    pub fn omission(&self) -> Option<String> {
        (!self.uncompared.is_empty()).then(|| {
            format!(
                "the comparison leaves out some values of {}: they are on events that are left out, or \
                 that have no such parameter or variable",
                quoted(&self.uncompared)
            )
        })
    }
}
