//! The ROUTEs of all files and prototypes, and what became of each.

use rustc_hash::FxHashMap;

use crate::normalize::diagnostics::{Diagnostics, SCRIPTS_LEFT_OUT};
use crate::report::{WarningCode, quote};
use crate::syntax::{Node, Route};

/// How far a route got. The best that any instance of it reaches is what counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    /// Nothing asked what arrives at its target.
    Unasked,
    /// No clock drives it.
    Undriven,
    /// It carries values of another type than its target's.
    WrongType,
    /// Another route changes the same field at the same time.
    Overruled,
    Carried,
}

/// A field, by the name that it has without the `set_` or `_changed` of its events.
pub(super) fn field_of(event: &str) -> &str {
    event.strip_prefix("set_").or(event.strip_suffix("_changed")).unwrap_or(event)
}

#[derive(Default)]
pub(super) struct Routes<'a> {
    routes: Vec<(Route<'a>, Fate)>,
    by_target: FxHashMap<(Node<'a>, &'a str), Vec<usize>>,
    /// How many of the routes have been reported on.
    reported: usize,
}

impl<'a> Routes<'a> {
    pub fn add(&mut self, routes: impl Iterator<Item = Route<'a>>) {
        for route in routes {
            if let Some(target) = route.to {
                self.by_target.entry((target, field_of(route.to_field))).or_default().push(self.routes.len());
            }
            self.routes.push((route, Fate::Unasked));
        }
    }

    /// The routes into a field, each with its number.
    pub fn ending_at(&self, node: Node<'a>, field: &'a str) -> Vec<(usize, Route<'a>)> {
        self.by_target
            .get(&(node, field))
            .into_iter()
            .flatten()
            .map(|&number| (number, self.routes[number].0))
            .collect()
    }

    pub fn record(&mut self, numbers: &[usize], fate: Fate) {
        for &number in numbers {
            self.routes[number].1 = self.routes[number].1.max(fate);
        }
    }

    /// Warns of the routes that were not carried, with one counted warning for each cause.
    pub fn report(&mut self, diagnostics: &mut Diagnostics) {
        for &(route, fate) in &self.routes[std::mem::replace(&mut self.reported, self.routes.len())..] {
            if let Some(cause) = cause_of_loss(route, fate) {
                diagnostics.warn(WarningCode::Animation, cause, route.place);
            }
        }
    }
}

fn cause_of_loss(route: Route, fate: Fate) -> Option<String> {
    let (Some(from), Some(to)) = (route.from.map(Node::kind), route.to.map(Node::kind)) else {
        return Some("a ROUTE names a node that has no DEF, and was left out".into());
    };
    // A clock that waits becomes an animation of its own, so nothing is lost with the route that would start it.
    let starts_clock = to == "TimeSensor" || ["startTime", "stopTime"].contains(&field_of(route.to_field));
    let cause = match fate {
        Fate::Carried => return None,
        _ if from == "Script" || to == "Script" => SCRIPTS_LEFT_OUT,
        _ if starts_clock && to != "AudioClip" && to != "MovieTexture" => return None,
        _ if from.ends_with("Sensor") && from != "TimeSensor" => {
            "routes from sensors that follow the user were left out"
        }
        // The route out of the interpolator tells why.
        _ if to.ends_with("Interpolator") && field_of(route.to_field) == "fraction" => return None,
        Fate::Undriven => "a route that no clock drives through sound keys was left out",
        Fate::WrongType => "a route whose values do not fit its target was left out",
        Fate::Overruled => "two routes change one field at the same time, and only the last was kept",
        Fate::Unasked => {
            let field = quote(field_of(route.to_field));
            let kind = quote(to);
            return Some(format!(
                "a route to {field} of {kind} was left out: that cannot be animated, or is not drawn"
            ));
        }
    };
    Some(cause.into())
}
