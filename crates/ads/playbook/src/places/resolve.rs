//! From the places that somebody named to Google's own, or to the reason why not.

use dudufu_ads_model::change::{Centre, Location, Radius};
use dudufu_text::say;
use dudufu_workflow::Run;
use itertools::Itertools;

use super::gazetteer::{Gazetteer, Place};
use super::mentions::{Mention, What};
use super::tokens::regions_coded;
use super::{Area, FIND_PLACES, LOCATIONS};

/// How many namesakes a message lists.
const LISTED_NAMESAKES: usize = 6;

/// A place that stops a launch.
pub struct Unresolved {
    pub message: String,
    /// The name to ask Google about, if that could help.
    pub name: Option<String>,
}

pub struct Resolver<'a> {
    pub run: &'a Run,
    pub gazetteer: Gazetteer,
}

/// The locations of the run's market.
pub fn countries(run: &Run) -> impl Iterator<Item = Place> {
    let locations = run.market.iter().flat_map(|market| &market.locations);
    locations.map(|location| Place {
        location: Location::from_id(location.id),
        path: vec![location.name.clone()],
        country: location.country.clone(),
        region_kind: None,
    })
}

impl Mention {
    /// Google's name for it, as far as that is known.
    pub fn name(&self) -> &str {
        match &self.what {
            What::Known(known) => known.name,
            _ => &self.written,
        }
    }
}

impl<'a> Resolver<'a> {
    pub fn new(run: &'a Run) -> Self {
        Self {
            run,
            gazetteer: Gazetteer::of(run),
        }
    }

    pub fn countries(&self) -> impl Iterator<Item = Place> + use<'a> {
        countries(self.run)
    }

    /// The market's own location that a mention names.
    pub fn country(&self, mention: &Mention) -> Option<Place> {
        self.countries().find(|own| match &mention.what {
            What::Country(code) => own.country == *code,
            _ => own.name().eq_ignore_ascii_case(&mention.written),
        })
    }

    /// Resolves each mention that is no country. One that only says where its neighbour lies is passed over.
    pub fn each<'m>(
        &self,
        mentions: &[&'m Mention],
    ) -> Vec<(&'m Mention, Result<Area, Unresolved>)> {
        let mut resolved = Vec::new();
        let mut rest = mentions.iter().copied().peekable();
        while let Some(mention) = rest.next() {
            let is_country = matches!(mention.what, What::Country(_) | What::Everywhere)
                || self.country(mention).is_some();
            if is_country && mention.distance.is_none() {
                continue;
            }
            let within = rest.peek().and_then(|next| self.holder(mention, next));
            let holder = rest.next_if(|_| within.is_some());
            let mut mention_with_radius = mention.clone();
            mention_with_radius.distance = mention.distance.or(holder.and_then(|it| it.distance));
            resolved.push((mention, self.area(&mention_with_radius, within.as_deref())));
        }
        resolved
    }

    /// The name of the place that `next` stands for, if it only says where `mention` lies.
    fn holder(&self, mention: &Mention, next: &Mention) -> Option<String> {
        let own = self.country(next).map(|country| country.name());
        let own = own.unwrap_or_else(|| next.name().to_owned());
        let coded = self.region_coded(&next.written).map(str::to_owned);
        let holds = |name: &String| !self.gazetteer.find(mention.name(), Some(name)).is_empty();
        let mut names = coded.into_iter().chain([own]);
        names.find(|name| next.follows_comma && holds(name))
    }

    /// The region of the market that has a postal code, such as TX.
    pub fn region_coded(&self, code: &str) -> Option<&'static str> {
        let is_here = |country: &str| self.countries().any(|own| own.country == country);
        let (_, name) = regions_coded(code).find(|(country, _)| is_here(country))?;
        Some(name)
    }

    fn area(&self, mention: &Mention, within: Option<&str>) -> Result<Area, Unresolved> {
        let lang = self.run.lang;
        let written = &mention.written;
        let circle = |size: (_, _), centre| {
            Radius::new(size.0, size.1, centre)
                .map_err(|error| self.stop(written, &error.to_string(), None))
        };
        match (&mention.what, mention.distance) {
            (What::Point(centre), Some(size)) => {
                Ok(Area::Radius(circle(size, centre.clone())?, None))
            }
            (What::Known(_) | What::Unknown, None) => Ok(Area::Place(self.place(mention, within)?)),
            (What::Known(_) | What::Unknown, Some(size)) => {
                let place = self.place(mention, within)?;
                let centre = Centre::City {
                    name: place.path.first().cloned().unwrap_or_default(),
                    region: place.region().cloned(),
                    country: place.country.clone(),
                };
                Ok(Area::Radius(circle(size, centre)?, Some(place)))
            }
            _ => {
                let cause = say!(
                    lang,
                    "a radius needs a distance and a city or coordinates, as in `20 km around 35.44, 139.64`",
                    "半径需要距离以及城市或坐标，如 `20 km around 35.44, 139.64`"
                );
                Err(self.stop(written, &cause, None))
            }
        }
    }

    fn place(&self, mention: &Mention, within: Option<&str>) -> Result<Place, Unresolved> {
        let lang = self.run.lang;
        let name = mention.name();
        // 大阪市 is the city, even if the list has only the prefecture.
        let is_city = mention.written.ends_with('市') && mention.what != What::Unknown;
        let mut found = self.gazetteer.find(name, within);
        found.retain(|place| !is_city || place.region_kind.is_none());
        if let What::Known(known) = &mention.what
            && found.len() > 1
            && let [only] = self.gazetteer.find(name, known.region)[..]
        {
            found = vec![only];
        }
        let cause = match found[..] {
            [only] => return Ok(only.clone()),
            [] if self.gazetteer.is_given => say!(
                lang,
                "Google's list, as far as this run has it, has no such place in the market. Call `{FIND_PLACES}` if it was not looked up, or use Google's English name for it",
                "此运行已有的 Google 地点列表中，该市场没有这个地点。若尚未查询请调用 `{FIND_PLACES}`，或改用 Google 的英文名称"
            ),
            [] => say!(
                lang,
                "it was not looked up. Sign in with `dudufu ads login` so that the Researcher can call `{FIND_PLACES}`, or give Google's geotargets file (https://developers.google.com/google-ads/api/data/geotargets) with `--input`",
                "尚未查询。请用 `dudufu ads login` 登录以便研究员调用 `{FIND_PLACES}`，或用 `--input` 提供 Google 的 geotargets 文件（https://developers.google.com/google-ads/api/data/geotargets）"
            ),
            _ => {
                let named = found
                    .iter()
                    .take(LISTED_NAMESAKES)
                    .map(|place| format!("{} ({})", place.name(), place.location.id()));
                say!(
                    lang,
                    "it may be any of {}. Add its region after a comma, or give its id",
                    "它可能是 {}。请在逗号后加上所属地区，或给出其 id",
                    { named }.join("; ")
                )
            }
        };
        Err(self.stop(&mention.written, &cause, found.is_empty().then_some(name)))
    }

    /// The fault of one place.
    pub fn stop(&self, written: &str, cause: &str, name: Option<&str>) -> Unresolved {
        Unresolved {
            message: say!(
                self.run.lang,
                "the launch cannot be placed in “{written}”: {cause}. A person can name the places outright with `--set \"{LOCATIONS}=PLACE; PLACE\"`, or at a pause",
                "无法将投放定位到“{written}”：{cause}。用户可用 `--set \"{LOCATIONS}=地点; 地点\"` 或在暂停时直接指定地点"
            ),
            name: name.map(str::to_owned),
        }
    }
}
