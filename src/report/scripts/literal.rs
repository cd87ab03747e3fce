//! Values in Python, and in the JSON that Gherkin steps carry.

use crate::base::text::joined;
use crate::logic::{Label, Type, Value};

/// `text` as a string of both Python and JSON.
pub fn string(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => quoted.extend(['\\', letter]),
            _ if letter.is_control() || letter.is_whitespace() && letter != ' ' => {
                quoted.push_str(&format!("\\u{:04x}", u32::from(letter)))
            }
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}

fn as_text(value: &Value) -> Option<String> {
    let letter = |member: &Value| if let Value::Char(own) = member { Some(*own) } else { None };
    match value {
        Value::Enum(name) => Some(name.to_string()),
        Value::Char(letter) => Some(letter.to_string()),
        Value::Seq(members, Label(label)) if label.is_some() || !members.is_empty() => {
            members.iter().map(letter).collect()
        }
        _ => None,
    }
}

/// The names of a record's fields. A tuple has none.
fn fields(value: &Value) -> Option<impl Iterator<Item = (String, &Value)>> {
    let Value::Record(parts, Label(Some(shape))) = value else { return None };
    let named = shape.fields.iter().map(|name| string(name)).zip(parts.iter());
    (!shape.fields.is_empty()).then_some(named)
}

pub fn tuple(parts: impl IntoIterator<Item = String>) -> String {
    match Vec::from_iter(parts).as_slice() {
        [only] => format!("({only},)"),
        parts => format!("({})", parts.join(", ")),
    }
}

/// `value` as an adapter gets it.
pub fn python(value: Option<&Value>) -> String {
    value.map_or("None".to_owned(), |value| native(value, false))
}

/// A member of a set, or a key, `is_frozen`: Python must be able to hash it.
fn native(value: &Value, is_frozen: bool) -> String {
    let parts = |is_frozen| value.parts().iter().map(move |part| native(part, is_frozen));
    if let Some(text) = as_text(value) {
        return string(&text);
    } else if let Some(fields) = fields(value) {
        let fields = fields.map(|(name, part)| format!("{name}: {}", native(part, is_frozen)));
        return format!("Record({{{}}})", joined(fields, ", "));
    }
    match value {
        Value::Set(members) if members.is_empty() && !is_frozen => "set()".to_owned(),
        Value::Set(_) if is_frozen => format!("frozenset([{}])", joined(parts(true), ", ")),
        Value::Set(_) => format!("{{{}}}", joined(parts(true), ", ")),
        Value::Seq(..) if !is_frozen => format!("[{}]", joined(parts(false), ", ")),
        Value::Seq(..) | Value::Record(..) => tuple(parts(is_frozen)),
        Value::Map(pairs) => {
            let pair = |(key, own): &(Value, Value)| {
                format!("{}: {}", native(key, true), native(own, is_frozen))
            };
            let pairs = joined(pairs.iter().map(pair), ", ");
            if is_frozen { format!("Map({{{pairs}}})") } else { format!("{{{pairs}}}") }
        }
        _ => exact(value),
    }
}

/// `value` as conditions compute with it, and as the helper `exact` of the test file makes it.
pub fn exact(value: &Value) -> String {
    let parts = || value.parts().iter().map(exact);
    match value {
        Value::Bool(truth) => if *truth { "True" } else { "False" }.to_owned(),
        Value::Number(number) if number.is_integer() => number.to_string(),
        Value::Number(number) => format!("Fraction({}, {})", number.numer(), number.denom()),
        Value::Enum(name) => string(name),
        Value::Char(letter) => string(&letter.to_string()),
        Value::Token(_, number) => number.to_string(),
        Value::Set(_) => format!("frozenset([{}])", joined(parts(), ", ")),
        Value::Seq(..) | Value::Record(..) => as_text(value)
            .map_or_else(|| tuple(parts()), |text| format!("tuple({})", string(&text))),
        Value::Map(pairs) => {
            let pairs = pairs.iter().map(|(key, own)| format!("{}: {}", exact(key), exact(own)));
            format!("Map({{{}}})", joined(pairs, ", "))
        }
    }
}

/// `ty` as the helper `exact` takes it. Bounds and invariants are conditions.
pub fn python_type(ty: &Type) -> String {
    let parts = ty.base().parts().iter().map(python_type);
    let kind = |name: &str, parts: Vec<String>| tuple([string(name)].into_iter().chain(parts));
    match ty.base() {
        Type::Bool => string("bool"),
        Type::Nat | Type::Nat0 | Type::Int | Type::Given(_) => string("int"),
        Type::Real => string("real"),
        Type::Char => string("char"),
        Type::Enum(names) => kind("enum", names.iter().map(|name| string(name)).collect()),
        Type::Set(_) => kind("set", parts.collect()),
        Type::Seq(_) => kind("seq", parts.collect()),
        Type::Map(_) => kind("map", parts.collect()),
        Type::Record(shape, _) if shape.fields.is_empty() => kind("tuple", parts.collect()),
        Type::Record(shape, _) => {
            let fields = shape.fields.iter().zip(parts).map(|(name, ty)| tuple([string(name), ty]));
            kind("record", fields.collect())
        }
        Type::Refined(_) | Type::Any => string("any"),
    }
}

/// `value` as JSON, but for a fraction without a decimal form, which is `1/3`.
pub fn json(value: Option<&Value>) -> String {
    let Some(value) = value else { return "null".to_owned() };
    let of = |value| json(Some(value));
    let object = |members: Vec<String>| format!("{{{}}}", members.join(", "));
    if let Some(text) = as_text(value) {
        return string(&text);
    } else if let Some(fields) = fields(value) {
        return object(fields.map(|(name, part)| format!("{name}: {}", of(part))).collect());
    }
    match value {
        Value::Token(_, number) => number.to_string(),
        Value::Set(parts) | Value::Seq(parts, _) | Value::Record(parts, _) => {
            format!("[{}]", joined(parts.iter().map(of), ", "))
        }
        Value::Map(pairs) => {
            let key = |key| string(&as_text(key).unwrap_or_else(|| of(key)));
            object(
                pairs.iter().map(|(own, value)| format!("{}: {}", key(own), of(value))).collect(),
            )
        }
        _ => value.to_string(),
    }
}
