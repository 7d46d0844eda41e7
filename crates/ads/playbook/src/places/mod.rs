//! Where a launch runs.
//!
//! The `locations` setting decides, or else the task, or else the project's service area, or else the whole market. A
//! place that cannot be resolved is a fault: nothing here falls back to a larger one.

mod cues;
mod doubts;
mod gazetteer;
mod mentions;
mod named;
mod resolve;
mod task;
#[cfg(test)]
mod tests;
mod tokens;

use dudufu_ads_model::change::{Centre, Location, Radius};
use dudufu_ads_model::trade::Advertiser;
use dudufu_knowledge::is_written_in;
use dudufu_text::{compose, say};
use dudufu_workflow::Run;
use itertools::Itertools;

pub use gazetteer::GEO_COLUMNS;
pub(crate) use gazetteer::{Gazetteer, Place, is_gazetteer};
use mentions::{Mention, Stance, What};
pub(crate) use named::{Surroundings, cities_in};
pub(crate) use resolve::countries;
use resolve::{Resolver, Unresolved};
use tokens::{Kind, Role};

/// The setting that names a launch's places.
pub const LOCATIONS: &str = "locations";
/// The tool that asks Google about places.
pub const FIND_PLACES: &str = "find_places";

/// A part of the map.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Area {
    Place(Place),
    /// With the city at its centre, unless that is a point.
    Radius(Radius, Option<Place>),
}

/// The areas of a launch. It has none if the run has no market with a location.
#[derive(Clone, Debug, Default)]
pub struct Targeting {
    pub(crate) areas: Vec<Area>,
}

/// Names to ask Google about in one request.
pub struct LookUp {
    pub country: String,
    /// The language that they are written in.
    pub locale: String,
    pub names: Vec<String>,
}

impl Area {
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Place(place) => place.name(),
            Self::Radius(radius, _) => radius.to_string(),
        }
    }

    /// The place that it is, or lies around.
    pub(crate) fn place(&self) -> Option<&Place> {
        match self {
            Self::Place(place) => Some(place),
            Self::Radius(_, centre) => centre.as_ref(),
        }
    }

    /// Whether `other` is known to lie within it.
    pub(crate) fn holds(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Place(own), Self::Place(other)) => own.holds(other),
            (Self::Radius(own, _), Self::Radius(other, _)) => {
                own.centre == other.centre
                    && own.unit == other.unit
                    && other.distance <= own.distance
            }
            (Self::Place(own), Self::Radius(other, _)) => {
                own.location.is_country()
                    && matches!(&other.centre, Centre::City { country, .. } if *country == own.country)
            }
            (Self::Radius(..), Self::Place(_)) => false,
        }
    }
}

impl Targeting {
    /// Where the run's launch is to run, or what is wrong with each place that stops it.
    pub fn of(run: &Run) -> Result<Self, Vec<String>> {
        Placing::of(run).finish()
    }

    /// The places of a list, such as `Tokyo; 20 km around Yokohama`.
    pub(crate) fn listed(run: &Run, list: &str) -> Result<Self, Vec<String>> {
        let mut placing = Placing::new(run);
        placing.take_list(list);
        placing.finish()
    }

    pub fn names(&self) -> Vec<String> {
        self.areas.iter().map(Area::name).collect()
    }

    /// The places to ask Keyword Planner about. It knows no radius, so the city at the centre stands for one.
    pub fn planner_locations(&self) -> Vec<Location> {
        self.areas
            .iter()
            .filter_map(Area::place)
            .map(|place| place.location)
            .collect()
    }
}

/// What to ask Google about each place that the run cannot resolve yet, and about `more`.
pub fn look_ups(run: &Run, more: &[String]) -> Vec<LookUp> {
    let Some(market) = &run.market else {
        return Vec::new();
    };
    let placing = Placing::of(run);
    let open = placing
        .faults
        .into_iter()
        .filter_map(|fault| fault.name)
        .chain(placing.passed_over);
    // Google calls "Osaka Prefecture" just "Osaka".
    let with_bare = |name: String| {
        let bare = name
            .rsplit_once(' ')
            .filter(|(_, last)| tokens::meaning(last) == Some(Kind::Role(Role::Kind)));
        let bare = bare.map(|(bare, _)| bare.to_owned());
        [Some(name), bare].into_iter().flatten()
    };
    let locale = |name: &String| {
        let languages = market.languages.iter().map(String::as_str);
        let own = ["en"]
            .into_iter()
            .chain(languages)
            .find(|language| is_written_in(language, name));
        own.unwrap_or("en")
    };
    let names = open
        .chain(more.iter().cloned())
        .flat_map(with_bare)
        .unique()
        .into_group_map_by(locale);
    let requests = itertools::iproduct!(market.countries(), names.iter().sorted());
    let look_up = |(country, (locale, names)): (&str, (&&str, &Vec<String>))| LookUp {
        country: country.to_owned(),
        locale: (*locale).to_owned(),
        names: names.clone(),
    };
    requests.map(look_up).collect()
}

/// The work of finding a run's areas.
struct Placing<'a> {
    resolver: Resolver<'a>,
    areas: Vec<Area>,
    faults: Vec<Unresolved>,
    /// Names that are taken for no place of this market, unless Google says otherwise.
    passed_over: Vec<String>,
    /// What must lie outside every area.
    excluded: Vec<Mention>,
}

impl<'a> Placing<'a> {
    fn new(run: &'a Run) -> Self {
        Self {
            resolver: Resolver::new(run),
            areas: Vec::new(),
            faults: Vec::new(),
            passed_over: Vec::new(),
            excluded: Vec::new(),
        }
    }

    fn of(run: &'a Run) -> Self {
        let mut placing = Self::new(run);
        if placing.resolver.countries().next().is_none() {
            return placing;
        }
        match run.settings.get(LOCATIONS) {
            Some(list) => placing.take_list(list),
            None => placing.take_task(),
        }
        placing.check_exclusions();
        placing
    }

    fn finish(self) -> Result<Targeting, Vec<String>> {
        if !self.faults.is_empty() {
            return Err(self
                .faults
                .into_iter()
                .map(|fault| fault.message)
                .unique()
                .collect());
        }
        Ok(Targeting {
            areas: self.areas.into_iter().unique_by(Area::name).collect(),
        })
    }

    /// Sets the excluded mentions aside, and gives the others.
    fn without_excluded(&mut self, mentions: Vec<Mention>) -> Vec<Mention> {
        let (excluded, others): (Vec<_>, _) = mentions
            .into_iter()
            .partition(|it| it.stance == Stance::Excluded);
        self.excluded.extend(excluded);
        others
    }

    fn read_list(&mut self, list: &str) -> Vec<Mention> {
        let mut mentions = mentions::in_list(&compose(list));
        for mention in &mut mentions {
            // Georgia is a state too.
            if self.is_other_country(mention) && self.is_listed(mention) {
                mention.what = What::Unknown;
            }
        }
        self.without_excluded(mentions)
    }

    fn is_other_country(&self, mention: &Mention) -> bool {
        matches!(mention.what, What::Country(_)) && self.resolver.country(mention).is_none()
    }

    fn is_listed(&self, mention: &Mention) -> bool {
        !self
            .resolver
            .gazetteer
            .find(&mention.written, None)
            .is_empty()
    }

    fn take(&mut self, mentions: &[&Mention]) {
        for (_, area) in self.resolver.each(mentions) {
            match area {
                Ok(area) => self.areas.push(area),
                Err(fault) => self.faults.push(fault),
            }
        }
    }

    /// Whether a country has an area. A circle around a point may be in any.
    fn has_area_in(&self, country: &Place) -> bool {
        self.areas.iter().any(|area| {
            area.place()
                .is_none_or(|place| place.country == country.country)
        })
    }

    fn take_list(&mut self, list: &str) {
        let mentions = self.read_list(list);
        self.take(&mentions.iter().collect_vec());
        let is_everywhere =
            mentions.iter().any(|it| it.what == What::Everywhere) && mentions.len() == 1;
        let named = mentions
            .iter()
            .filter_map(|mention| self.resolver.country(mention));
        let whole = named.chain(self.resolver.countries().filter(|_| is_everywhere));
        let whole = whole
            .filter(|country| !self.has_area_in(country))
            .collect_vec();
        self.areas.extend(whole.into_iter().map(Area::Place));
        if self.areas.is_empty() && self.faults.is_empty() {
            let cause = self
                .resolver
                .run
                .lang
                .pick("it names no place in the market", "其中没有该市场内的地点");
            self.faults.push(self.resolver.stop(list, cause, None));
        }
    }

    /// Takes the parts of the service area that lie in the `open` countries.
    fn take_service_area(&mut self, open: &[Place]) {
        let run = self.resolver.run;
        let list = Advertiser::of(run).service_area.join(", ");
        let mentions = self.read_list(&list);
        let is_open = |code: &str| open.iter().any(|country| country.country == code);
        let is_away = self.home().is_some_and(|home| !is_open(&home));
        let may_be_here = |mention: &&Mention| match &mention.what {
            What::Known(known) => is_open(known.country) || !is_away && !self.is_abroad(mention),
            What::Point(_) | What::NoCentre => !is_away,
            _ => true,
        };
        for (mention, area) in self
            .resolver
            .each(&mentions.iter().filter(may_be_here).collect_vec())
        {
            match area {
                Ok(area) if area.place().is_none_or(|place| is_open(&place.country)) => {
                    self.areas.push(area)
                }
                Ok(_) => {}
                // Only Google's list can show that a name is not one of this market's.
                Err(Unresolved {
                    name: Some(name), ..
                }) if is_away
                    && mention.what == What::Unknown
                    && self.resolver.gazetteer.is_given =>
                {
                    self.passed_over.push(name);
                }
                Err(fault) => self.faults.push(fault),
            }
        }
    }

    fn is_abroad(&self, mention: &Mention) -> bool {
        matches!(&mention.what, What::Known(known) if self.resolver.countries().all(|own| own.country != known.country))
    }

    /// A campaign is given only the places to run in, so one to leave out must not be part of them.
    fn check_exclusions(&mut self) {
        let cause = self.resolver.run.lang.pick(
            "it is to be left out, and may lie in a place that is targeted. List the places to run in",
            "它应被排除，却可能位于定位范围之内。请列出要投放的地点",
        );
        let mentions = self
            .excluded
            .iter()
            .filter(|it| !self.is_abroad(it))
            .collect_vec();
        for (mention, area) in self.resolver.each(&mentions) {
            let is_apart = |excluded: &Area| {
                self.areas.iter().all(|area| matches!((area, excluded), (Area::Place(own), Area::Place(other)) if !own.holds(other)))
            };
            match area {
                Ok(area) if is_apart(&area) => {}
                Ok(_) => self
                    .faults
                    .push(self.resolver.stop(&mention.written, cause, None)),
                Err(fault) => self.faults.push(fault),
            }
        }
    }
}

/// What a person should know if the launch takes a whole country though the project names a service area.
pub(crate) fn beyond_service_area(run: &Run, country: &Place) -> Option<String> {
    let listed = &Advertiser::of(run).service_area;
    let is_served = |mention: &Mention| {
        mention.what == What::Everywhere || mention.what == What::Country(country.country.clone())
    };
    let mentions = mentions::in_list(&listed.join(", "));
    (country.location.is_country() && !mentions.is_empty() && !mentions.iter().any(is_served)).then(
        || {
            say!(
                run.lang,
                "The launch runs in all of {}, while the project's service area is {}.",
                "投放范围为{}全境，而项目的服务区域是 {}。",
                country.name(),
                listed.join(", ")
            )
        },
    )
}

/// What a person should know if a place is a region, though its name could be a city's.
pub(crate) fn whole_region(run: &Run, place: &Place) -> Option<String> {
    let kind = place.region_kind?.to_lowercase();
    let is_said = |text: &String| text.to_lowercase().contains(&kind);
    let mut texts = (place.path.first().into_iter())
        .chain([&run.task])
        .chain(run.settings.get(LOCATIONS))
        .chain(&Advertiser::of(run).service_area);
    (!texts.any(is_said)).then(|| {
        say!(
            run.lang,
            "{} is a {kind} in Google's list, and the launch runs in all of it.",
            "{} 在 Google 的地点列表中是一级行政区（{kind}），投放范围为其全境。",
            place.name()
        )
    })
}

/// The names by which ad text may call a place, in any language that `words.toml` has.
pub(crate) fn names_of(place: &Place) -> Vec<String> {
    let known = place.path.iter().flat_map(|name| tokens::other_names(name));
    place
        .path
        .iter()
        .cloned()
        .chain(known.map(str::to_owned))
        .collect()
}
