//! The places that a keyword or a line of an ad names, against those of the launch.

use dudufu_workflow::Run;
use itertools::Itertools;

use super::tokens::{Kind, KnownPlace, Token, key, tokens};
use super::{Area, Gazetteer, Place, Targeting, countries, names_of};

/// Where a launch runs, to compare texts with.
pub struct Surroundings {
    gazetteer: Gazetteer,
    /// Its places, and the centre of each radius.
    places: Vec<Place>,
    /// Their names, and those of the places that hold them.
    pub names: Vec<String>,
    countries: Vec<String>,
}

impl Surroundings {
    pub fn of(run: &Run) -> Self {
        let areas = Targeting::of(run).unwrap_or_default().areas;
        let places = areas.iter().filter_map(Area::place).cloned().collect_vec();
        Self {
            gazetteer: Gazetteer::of(run),
            names: places.iter().flat_map(names_of).collect(),
            countries: countries(run).map(|it| it.country).collect(),
            places,
        }
    }

    /// The places of `words.toml` that a text names, and that the launch does not run in.
    pub fn others_in<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let others = tokens(text).into_iter();
        let others = others.filter(|token| self.is_here(token) == Some(false));
        others.filter_map(|token| text.get(token.span)).collect()
    }

    /// A text without the places of `words.toml` that the launch runs in.
    pub fn without_own(&self, text: &str) -> String {
        let mut rest = text.to_owned();
        for token in tokens(text).into_iter().rev() {
            if self.is_here(&token) == Some(true) {
                rest.replace_range(token.span, " ");
            }
        }
        rest
    }

    /// `None` for a token that is no place or another country, and for a launch that has none to compare it with.
    fn is_here(&self, token: &Token) -> Option<bool> {
        match token.kind {
            _ if self.places.is_empty() => None,
            // "Made in Germany" says nothing of where a launch runs.
            Kind::Country(code) => self.countries.iter().any(|own| own == code).then_some(true),
            Kind::Place(known) => Some(self.places.iter().any(|own| self.meets(own, known))),
            _ => None,
        }
    }

    /// Whether one of the two holds the other.
    fn meets(&self, own: &Place, known: KnownPlace) -> bool {
        let is_named = own
            .path
            .first()
            .is_some_and(|it| key(it) == key(known.name));
        let is_inside = || {
            let found = self.gazetteer.find(known.name, known.region);
            found.into_iter().any(|place| own.holds(place))
        };
        own.country == known.country
            && (own.location.is_country() || is_named || own.is_in(known.name) || is_inside())
    }
}

/// Google's name for each city or region of `words.toml` that a text names.
pub fn cities_in(text: &str) -> Vec<&'static str> {
    let name = |token: Token| match token.kind {
        Kind::Place(known) => Some(known.name),
        _ => None,
    };
    tokens(text).into_iter().filter_map(name).collect()
}
