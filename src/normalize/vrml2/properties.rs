//! The fields of a PROTO's instance as properties of its object, such as the axis and the limits of a robot's joint.

use serde_json::Value as Json;

use crate::normalize::scope::Scope;
use crate::scene::Properties;
use crate::syntax::Value;

/// A matrix has this many numbers. A longer list is geometry or animation, and describes nothing.
const MOST_MEMBERS: usize = 16;

/// Anything longer is not decoded to be counted.
const MOST_BYTES: usize = 4096;

/// The simple values that the fields have in an instance's `scope`, defaults included.
pub(super) fn of_instance(scope: Scope) -> Properties {
    let names = scope.0.into_iter().flat_map(|instance| instance.interface.fields.keys());
    let property = |&name: &&str| {
        let value = simple_value(scope.look_up(name)?.value)?;
        // An object that has a `url` is a link.
        let key = if name == "url" { "url_field" } else { name };
        Some((key.to_owned(), value))
    };
    names.filter_map(property).collect()
}

/// A list of one is that one, and an empty list or text is nothing.
fn simple_value(value: Value) -> Option<Json> {
    if value.written_length() > MOST_BYTES || value.node_slots().is_ok() {
        return None;
    }
    let mut members: Vec<Json> = if value.is_number() {
        value.numbers::<f64>().ok()?.into_iter().map(number).collect::<Option<_>>()?
    } else if let Ok(flag) = value.boolean() {
        vec![flag.into()]
    } else {
        value.strings().ok()?.into_iter().filter(|text| !text.is_empty()).map(Json::from).collect()
    };
    match members.len() {
        0 | 1 => members.pop(),
        2..=MOST_MEMBERS => Some(members.into()),
        _ => None,
    }
}

/// A whole number is written without a fraction, since it may be an index.
fn number(number: f64) -> Option<Json> {
    let whole = number as i32;
    if f64::from(whole) == number { Some(whole.into()) } else { serde_json::Number::from_f64(number).map(Json::Number) }
}
