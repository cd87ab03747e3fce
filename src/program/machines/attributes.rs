//! What a model declares: the types and defaults of attributes, and the values of enumerations.

use super::draft::Draft;
use super::script::{Item, Test, rewrite};
use super::shared::Shared;
use crate::logic::{Evaluator, OrderedMap, Set, State, Type, Value};
use crate::model::Model;
use crate::model::machine::{Attribute, Enumeration};
use crate::program::code::{self, Language};
use crate::program::reader::Reader;
use crate::program::step::FrameId;
use crate::program::text::Text;
use crate::sofl::parse_type;
use crate::sofl::syntax::{Expr, Form};

/// What the declaration of `attribute` says of its type, if that is one that has a meaning here.
pub fn declared_type(attribute: &Attribute, shared: &Shared) -> Option<Type> {
    if !attribute.literals.is_empty() {
        return Some(Type::Enum(attribute.literals.iter().map(|own| own.trim().into()).collect()));
    }
    let name = attribute.ty.as_deref()?.trim();
    let lower = name.to_lowercase();
    let stem = lower.trim_end_matches("_t").trim_end_matches(|sign: char| sign.is_ascii_digit());
    match stem.rsplit(' ').next()? {
        _ if stem == "uint" || stem.starts_with("unsigned") => Some(Type::Nat0),
        "int" | "long" | "short" | "byte" | "eint" | "elong" => Some(Type::Int),
        "float" | "edouble" | "efloat" | "number" => Some(Type::Real),
        "natural" | "unlimitednatural" => Some(Type::Nat0),
        "eboolean" => Some(Type::Bool),
        // In C it is a small number, and in Java a letter.
        "char" => None,
        _ => shared.declarations.resolve(&parse_type(name).ok()?).ok(),
    }
}

/// The defaults of its attributes, by name.
pub fn defaults_of(draft: &Draft) -> OrderedMap<String, Test> {
    let default = |attribute: &Attribute| {
        let text = Text {
            text: attribute.default.as_ref()?.trim().to_owned(),
            owner: format!("attribute `{}` of `{}`", attribute.name, draft.name),
            id: draft.machine.id.clone(),
            file: draft.context.model.file.clone(),
            line: attribute.line,
            ..Text::default()
        };
        let test = Some(Test::new(text.clone())).filter(|test| test.expr.is_ok());
        let test = test.unwrap_or_else(|| Test::new(Text { language: Language::Typed, ..text }));
        Some((attribute.name.clone(), test))
    };
    draft.attributes.iter().filter_map(default).collect()
}

/// The value of a `default`, for a variable of type `ty`.
pub fn first_value(reader: &Reader, frame: FrameId, default: &Test, ty: &Type) -> Option<Value> {
    let term = default
        .expr
        .as_ref()
        .ok()
        .and_then(|expr| reader.term(frame, &default.text, expr, ty).ok());
    let value = term.and_then(|term| Evaluator::new(&State::default()).value(&term).ok());
    // A file has a string without its quotes.
    let value =
        value.or_else(|| (*ty == Type::seq(Type::Char)).then(|| Value::text(&default.text.text)));
    value.filter(|value| ty.contains(value))
}

/// The values of enumerations, as `Red` and as `Colour.Red`. A name with two meanings has `None`.
#[derive(Default)]
pub struct Literals(OrderedMap<String, Option<Value>>);

/// The numbers that the literals of `enumeration` stand for, as in C, if it gives any.
fn numbers(enumeration: &Enumeration) -> Option<Vec<Option<Value>>> {
    enumeration.values.iter().find(|value| value.is_some())?;
    let mut next = Some(crate::logic::number(0));
    let number = |stated: &Option<String>| {
        let own = match stated.as_ref().map(|text| code::condition(text, &Language::Typed)) {
            None => next.take(),
            Some(Ok((Expr { form: Form::Literal(value), .. }, _))) => value.as_number().cloned(),
            Some(_) => None,
        };
        next = own.as_ref().map(|own| own + crate::logic::number(1));
        own.map(Value::Number)
    };
    Some(enumeration.values.iter().map(number).collect())
}

impl Literals {
    /// Those that are the types of `attributes` are values of their own, and win over all others.
    pub fn of<'a>(model: &Model, attributes: impl Iterator<Item = &'a Attribute>) -> Self {
        let (mut own, mut others, mut types) = (Self::default(), Self::default(), Set::default());
        for attribute in attributes.filter(|own| !own.literals.is_empty()) {
            let ty = attribute.ty.as_deref().unwrap_or_default();
            types.insert(ty);
            attribute
                .literals
                .iter()
                .for_each(|name| own.add(ty, name, Some(Value::Enum(name.trim().into()))));
        }
        for enumeration in
            model.enumerations.iter().filter(|own| !types.contains(own.name.as_str()))
        {
            let numbers = numbers(enumeration);
            for (at, name) in enumeration.literals.iter().enumerate() {
                let value = match &numbers {
                    Some(numbers) => numbers.get(at).cloned().flatten(),
                    None => Some(Value::Enum(name.trim().into())),
                };
                others.add(&enumeration.name, name, value);
            }
        }
        others.0.extend(own.0);
        others
    }

    fn add(&mut self, ty: &str, name: &str, value: Option<Value>) {
        for spelling in [name.trim().to_owned(), format!("{ty}.{}", name.trim())] {
            self.0
                .entry(spelling)
                .or_insert(value.clone())
                .take_if(|known| Some(&*known) != value.as_ref());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Puts the values in the place of their names. One that has none becomes a call, which has no meaning.
    pub fn replace(&self, mut item: Item, is_variable: &dyn Fn(&str) -> bool) {
        for expr in item.exprs().into_iter().flat_map(|(_, exprs)| exprs) {
            rewrite(expr, &mut |part| {
                let name = match (&part.form, part.parts.first().and_then(Expr::as_name)) {
                    (Form::Name(name), _) if !is_variable(name) => name.clone(),
                    (Form::Field(field), Some(whole)) if !is_variable(whole) => {
                        format!("{whole}.{}", field.text)
                    }
                    _ => return,
                };
                let made = |form, parts| Expr::new(form, parts, part.span.clone());
                *part = match self.0.get(&name) {
                    None => return,
                    Some(Some(value)) => made(Form::Literal(value.clone()), Vec::new()),
                    Some(None) => {
                        let callee = made(Form::Name(format!("one value for {name}")), Vec::new());
                        made(Form::Apply, vec![callee])
                    }
                };
            });
        }
    }
}
