//! Google's list of the places that can be targeted, as far as a run has it.

use std::collections::HashMap;

use dudufu_ads_model::change::Location;
use dudufu_evidence::{Source, Table};
use dudufu_workflow::Run;
use itertools::Itertools;

use super::tokens::{key, other_names};

/// The columns of Google's geotargets file that are read. The API's suggestions are stored under the same.
pub const GEO_COLUMNS: [&str; 6] = [
    "Criteria ID",
    "Name",
    "Canonical Name",
    "Country Code",
    "Target Type",
    "Status",
];

/// The types of place that a bare name means only if it means no other.
const MINOR_TYPES: [&str; 8] = [
    "Airport",
    "University",
    "Neighborhood",
    "Postal Code",
    "TV Region",
    "DMA Region",
    "Congressional District",
    "National Park",
];

/// The types of place that hold several cities.
const REGION_TYPES: [&str; 5] = ["Prefecture", "Province", "State", "Region", "Governorate"];
/// People leave these out of "State of Bahia" and "Al Kharj".
const PREFIXES: [&str; 2] = ["State of ", "Al "];
/// And these out of "Shibuya City" and "Suwon-si".
const SUFFIXES: [&str; 2] = [" City", "-si"];

/// A place that Google can target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub location: Location,
    /// Its own name, then those of the places that hold it. The last is its country.
    pub path: Vec<String>,
    /// The ISO code.
    pub country: String,
    /// Google's type for it, if it holds several cities.
    pub region_kind: Option<&'static str>,
}

struct Entry {
    place: Place,
    /// The `key` of its name.
    name: String,
    /// The same without a prefix, or else without a suffix.
    short_name: Option<String>,
    kind: String,
}

/// The places of a run's market.
pub struct Gazetteer {
    entries: Vec<Entry>,
    /// Whether the run has a list at all.
    pub is_given: bool,
}

impl Place {
    /// `Yokohama, Kanagawa, Japan`.
    pub fn name(&self) -> String {
        self.path.join(", ")
    }

    /// Whether `other` is this place or a part of it.
    pub fn holds(&self, other: &Self) -> bool {
        let is_inside = other.path.len() > self.path.len() && other.path.ends_with(&self.path);
        self.location == other.location
            || is_inside
            || self.location.is_country() && self.country == other.country
    }

    /// Whether it lies in a place of this name.
    pub fn is_in(&self, name: &str) -> bool {
        let name = key(name);
        // "Kanagawa Prefecture" is Google's "Kanagawa".
        let bare = name.strip_suffix("prefecture").unwrap_or(&name);
        self.path
            .iter()
            .skip(1)
            .any(|parent| [name.as_str(), bare].contains(&key(parent).as_str()))
    }

    /// The largest region that holds it, unless that is its country.
    pub fn region(&self) -> Option<&String> {
        self.path.iter().skip(1).nth_back(1)
    }
}

/// Whether a table is a list of Google's places.
pub fn is_gazetteer(table: &Table) -> bool {
    GEO_COLUMNS.iter().all(|name| table.texts(name).is_some())
}

impl Gazetteer {
    /// Reads the files that the user gave, collected or not, and the API's suggestions.
    pub fn of(run: &Run) -> Self {
        let inputs = run.inputs.iter().flat_map(|input| &input.sources);
        let sources = inputs.chain(run.sources.values());
        let tables = sources
            .filter_map(Source::table)
            .filter(|table| is_gazetteer(table))
            .collect_vec();
        let countries = run
            .market
            .iter()
            .flat_map(|market| market.countries())
            .collect_vec();
        let rows = tables.iter().flat_map(|table| entries(table, &countries));
        Self {
            entries: rows
                .unique_by(|entry| (entry.place.location.id(), entry.name.clone()))
                .collect(),
            is_given: !tables.is_empty(),
        }
    }

    pub fn by_id(&self, location: Location) -> Option<&Place> {
        self.entries
            .iter()
            .map(|entry| &entry.place)
            .find(|place| place.location == location)
    }

    /// The places within the countries, by the `key` of their names. "Shibuya City" is also under "Shibuya".
    pub fn by_name(&self) -> HashMap<&str, Vec<&Place>> {
        self.entries
            .iter()
            .filter(|entry| !entry.place.location.is_country())
            .flat_map(|entry| {
                let names = entry.short_name.iter().chain([&entry.name]);
                names.map(|name| (name.as_str(), &entry.place))
            })
            .into_group_map()
    }

    /// The places that a name may mean. Of a city and the region of the same name around it, that is the city.
    /// `within` names a place that holds it.
    pub fn find(&self, name: &str, within: Option<&str>) -> Vec<&Place> {
        // Google has Mecca as Makkah. A longer name may say that it means a region, which another name would not.
        let spellings = other_names(name).filter(|_| !name.contains(' '));
        let mut found = self.called(name);
        if found.is_empty() {
            let mut others = spellings.map(|spelling| self.called(spelling));
            found = others.find(|it| !it.is_empty()).unwrap_or_default();
        }
        found.retain(|entry| within.is_none_or(|within| entry.place.is_in(within)));
        narrow(&mut found, |entry| {
            !MINOR_TYPES.contains(&entry.kind.as_str())
        });
        let all = found.clone();
        narrow(&mut found, |entry| {
            !all.iter().any(|other| {
                other.place.location != entry.place.location && entry.place.holds(&other.place)
            })
        });
        if let Some(within) = within {
            // "California, United States" is the state, though a town has that name too.
            narrow(
                &mut found,
                |entry| matches!(&entry.place.path[..], [_, country] if key(country) == key(within)),
            );
        }
        if found.iter().map(|entry| entry.place.region()).all_equal() {
            narrow(&mut found, |entry| entry.kind == "City");
        }
        found.into_iter().map(|entry| &entry.place).collect()
    }

    /// The entries with this name, with or without their type after it, or else with this id.
    fn called(&self, name: &str) -> Vec<&Entry> {
        let name = key(name);
        let tests: [&dyn Fn(&Entry) -> bool; 3] = [
            &|entry| {
                name.strip_prefix(&entry.name)
                    .is_some_and(|rest| rest.is_empty() || rest == key(&entry.kind))
            },
            &|entry| {
                let rest = entry.name.strip_prefix(&name);
                entry.short_name.as_ref() == Some(&name)
                    || rest.is_some_and(|rest| ["ward", "市", "区"].contains(&rest))
            },
            &|entry| name.parse::<u64>() == Ok(entry.place.location.id()),
        ];
        let mut found = tests.iter().map(|test| {
            self.entries
                .iter()
                .filter(|entry| test(entry))
                .collect_vec()
        });
        found.find(|found| !found.is_empty()).unwrap_or_default()
    }
}

/// Keeps the entries that pass, if any does.
fn narrow(entries: &mut Vec<&Entry>, passes: impl Fn(&Entry) -> bool) {
    if entries.iter().any(|entry| passes(entry)) {
        entries.retain(|entry| passes(entry));
    }
}

/// The places of these countries that Google does not plan to remove.
fn entries(table: &Table, countries: &[&str]) -> Vec<Entry> {
    let columns = GEO_COLUMNS.map(|name| table.texts(name));
    let entry = |row: usize| {
        let [id, name, path, country, kind, status] =
            columns.map(|column| column.map_or("", |texts| texts.get(row)));
        if !["Active", "ENABLED"].contains(&status) {
            return None;
        }
        let short_name = PREFIXES
            .iter()
            .find_map(|prefix| name.strip_prefix(prefix))
            .or_else(|| SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix)));
        Some(Entry {
            short_name: short_name.map(key),
            place: Place {
                location: Location::from_id(id.parse().ok()?),
                path: path.split(',').map(|part| part.trim().to_owned()).collect(),
                country: country.to_owned(),
                region_kind: REGION_TYPES.into_iter().find(|region| *region == kind),
            },
            name: key(name),
            kind: kind.to_owned(),
        })
    };
    let [.., codes, _, _] = columns;
    let is_wanted = |&row: &usize| codes.is_some_and(|codes| countries.contains(&codes.get(row)));
    (0..table.rows())
        .filter(is_wanted)
        .filter_map(entry)
        .collect()
}
