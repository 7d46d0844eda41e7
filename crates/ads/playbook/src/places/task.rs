//! Where a task's own words put a launch. A place that may not be meant stops it, and so does one that may be missed.

use dudufu_ads_model::change::Location;
use dudufu_ads_model::trade::Advertiser;
use dudufu_text::compose;
use dudufu_workflow::Run;
use dudufu_workflow::triage::addresses;
use itertools::Itertools;
use regex::{Captures, RegexBuilder};

use super::cues::{Cue, Cues, is_common};
use super::doubts::{Doubt, Doubter, Ground};
use super::mentions::{self, Mention, Stance, What};
use super::{Area, Place, Placing, tokens};

/// The most words of a task that Google is asked about in case they are places.
const MAX_LOOKED_UP: usize = 50;

impl Placing<'_> {
    pub(super) fn take_task(&mut self) {
        let run = self.resolver.run;
        let task = without_own_names(run);
        let cues = Cues::of(&task);
        let mentions = self.read_task(&cues);
        let meant = self.meant(&mentions, &cues);
        self.take(&meant);

        let excluded = self.excluded.clone();
        let is_understood = |mention: &&Mention| match mention.stance {
            Stance::Own if mention.what == What::Unknown => names_city(&meant),
            Stance::Origin if mention.what == What::Unknown => !meant.is_empty(),
            _ => true,
        };
        let read = mentions.iter().filter(is_understood).chain(&excluded);
        let read = read.collect_vec();
        if self.faults.is_empty() {
            self.check_meaning(&meant, &cues);
            self.check_nesting();
        }
        let is_everywhere = meant.iter().any(|it| it.what == What::Everywhere);
        let open = self.open_countries(&meant, &mentions, &cues);
        let is_by_default = !open.is_empty() && !is_everywhere;
        if self.faults.is_empty() {
            if is_by_default {
                self.take_service_area(&open);
            }
            let whole = open.into_iter().filter(|it| !self.has_area_in(it));
            let whole = whole.map(Area::Place).collect_vec();
            self.areas.extend(whole);
        }
        self.check_words(&cues, &read, is_by_default);
        if self.areas.is_empty() && self.faults.is_empty() {
            let cause = run.lang.pick(
                "the task leaves no place of this market to run in",
                "任务未留下该市场内可投放的地点",
            );
            let names = self.resolver.countries().map(|it| it.name()).join(", ");
            self.faults.push(self.resolver.stop(&names, cause, None));
        }
    }

    /// The places of the task, but for those to leave out.
    fn read_task(&mut self, cues: &Cues) -> Vec<Mention> {
        let mut mentions = mentions::in_task(cues);
        // "Targeting Daikin owners" and "Women only".
        mentions.retain(|it| {
            let is_common = it.written.split(' ').all(is_common)
                && !it.written.contains(char::is_numeric)
                && !tokens::is_region_code(&it.written)
                && !cues.follows(&it.span, Cue::Locative);
            it.what != What::Unknown
                || it.distance.is_some()
                || !cues.precedes(&it.span, Cue::Thing) && (!is_common || self.is_listed(it))
        });
        // In "Riyadh, AR and EN" there is no Arkansas.
        mentions.retain(|it| {
            let is_code = it.what == What::Unknown && tokens::is_region_code(&it.written);
            !is_code || self.resolver.region_coded(&it.written).is_some()
        });
        for mention in &mut mentions {
            // "In Georgia" is a place of this market, or else a fault.
            let is_wanted = mention.stance == Stance::Target || self.is_listed(mention);
            if self.is_other_country(mention) && is_wanted {
                mention.what = What::Unknown;
            }
        }
        self.without_excluded(mentions)
    }

    /// "Our Tokyo campaign" is the target unless the task names another city, and "from Tokyo" unless it names any place.
    fn meant<'m>(&self, mentions: &'m [Mention], cues: &Cues) -> Vec<&'m Mention> {
        let destinations = mentions
            .iter()
            .filter(|it| matches!(it.stance, Stance::Target | Stance::Passing))
            .collect_vec();
        let has_city = names_city(&destinations);
        let is_meant = |mention: &&Mention| match (mention.stance, &mention.what) {
            // "Everywhere we deliver" and "nationwide later" leave the service area in force.
            (_, What::Everywhere) => {
                let clause = cues.clause(&mention.span);
                let limits = [Cue::Hedge, Cue::Locality, Cue::Thing];
                !limits.into_iter().any(|cue| cues.is_within(&clause, cue))
            }
            (Stance::Own, What::Known(_)) if !has_city => !self.is_abroad(mention),
            (Stance::Origin, What::Known(_)) if destinations.is_empty() => !self.is_abroad(mention),
            (Stance::Own | Stance::Origin, _) => false,
            (Stance::Passing, _) => !self.is_abroad(mention) && !self.is_other_country(mention),
            _ => true,
        };
        mentions.iter().filter(is_meant).collect()
    }

    /// The countries in which the task names no smaller place, and which the launch is for all the same.
    fn open_countries(&self, meant: &[&Mention], all: &[Mention], cues: &Cues) -> Vec<Place> {
        let is_in = |mention: &Mention, country: &Place| match &mention.what {
            What::Known(known) => known.country == country.country,
            _ => self.resolver.country(mention).as_ref() == Some(country),
        };
        let mut open = self.resolver.countries().collect_vec();
        let is_single = open.len() == 1;
        let is_named = |country: &Place| meant.iter().any(|it| is_in(it, country));
        let names_region = !cues.all(Cue::Region).is_empty();
        if !self.areas.is_empty() || open.iter().any(is_named) && !names_region {
            open.retain(is_named);
        } else if !is_single {
            // "Launch in the Gulf with our UK ads" is not for the UK.
            open.retain(|country| is_named(country) || !all.iter().any(|it| is_in(it, country)));
            // "An Arabic campaign" makes the Gulf the market, and asks for no more than the project's own.
            if !names_region
                && !cues.all(Cue::Language).is_empty()
                && let Some(home) = self.home()
                && open.iter().any(|country| country.country == home)
            {
                open.retain(|country| country.country == home);
            }
        }
        let is_excluded = |country: &Place| {
            let mut excluded = self.excluded.iter();
            excluded.any(|it| self.resolver.country(it).as_ref() == Some(country))
        };
        open.retain(|country| !self.has_area_in(country) && !is_excluded(country));
        open
    }

    /// The code of the project's own market, if that is a country.
    pub(super) fn home(&self) -> Option<String> {
        let market = self.resolver.run.project.as_ref()?.market.as_ref()?;
        market.parse::<Location>().ok().map(String::from)
    }

    /// The places to run in must stand in one list, with no word beside them that may turn them into something else:
    /// "Riyadh comes later", "don't run in Riyadh", "as we did in Riyadh".
    fn check_meaning(&mut self, meant: &[&Mention], cues: &Cues) {
        let is_single = self.resolver.countries().count() == 1;
        let decides = |mention: &&Mention| match self.resolver.country(mention) {
            Some(country) => !is_single && !self.has_area_in(&country),
            None => mention.what != What::Everywhere,
        };
        let places = meant.iter().copied().filter(decides).collect_vec();
        let (clear, unclear): (Vec<&Mention>, Vec<&Mention>) =
            places.iter().partition(|it| is_clear(it, cues));
        let is_one_place = places.iter().map(|it| it.name()).all_equal();
        let first = clear.first().map(|it| it.list);
        let is_in_first = |mention: &Mention| {
            let mut listed = clear.iter().filter(|it| Some(it.list) == first);
            listed.any(|it| it.name() == mention.name())
        };
        let narrows = |mention: &Mention| {
            Some(mention.list) != first && cues.is_within(&cues.clause(&mention.span), Cue::Only)
        };
        let strays = clear.iter().filter(|it| !is_in_first(it) || narrows(it));
        let cause = self.resolver.run.lang.pick(
            "the task names it, and does not clearly say whether to run there. Name the places to run in together, as in “Launch in Tokyo and Osaka”",
            "任务提到了它，但未明确是否在该处投放。请把要投放的地点写在一起，如“在东京和大阪投放”",
        );
        let faults = unclear
            .iter()
            .chain(strays)
            .filter(|_| !is_one_place || clear.is_empty())
            .map(|it| self.resolver.stop(&it.written, cause, None))
            .collect_vec();
        self.faults.extend(faults);
    }

    /// "In Bavaria, only Rosenheim" names a region and a part of it, and may mean just the part.
    fn check_nesting(&mut self) {
        let cause = self.resolver.run.lang.pick(
            "the task also names a part of it, and may mean only that part",
            "任务还提到了其中的一部分，可能只指该部分",
        );
        let places = self.areas.iter().filter_map(Area::place);
        let faults = places
            .filter_map(|place| self.area_around(place))
            .map(|around| self.resolver.stop(&around.name(), cause, None))
            .collect_vec();
        self.faults.extend(faults);
    }

    /// Adds a fault for each word that may name a smaller place than the launch has got.
    /// `is_by_default` says that it has got a country or the service area for want of such a place.
    fn check_words(&mut self, cues: &Cues, read: &[&Mention], is_by_default: bool) {
        let run = self.resolver.run;
        let advertiser = Advertiser::of(run);
        let own = [
            &advertiser.sells,
            &advertiser.does_not_sell,
            &advertiser.prices,
            &advertiser.brand_names,
            &advertiser.rival_names,
        ];
        let own = own.into_iter().flatten().join(" / ");
        let doubter = Doubter::new(cues, read, &self.resolver.gazetteer, &own);
        if !self.resolver.gazetteer.is_given {
            let names = doubter.names().unique().take(MAX_LOOKED_UP);
            self.passed_over.extend(names.map(str::to_owned));
        }
        if !self.faults.is_empty() {
            return;
        }
        let is_country = |area: &Area| area.place().is_some_and(|it| it.location.is_country());
        let is_region =
            |area: &Area| matches!(area, Area::Place(place) if place.region_kind.is_some());
        let is_wider = |place: &&Place| {
            let is_all = self.areas.iter().all(|area| area.place() == Some(*place));
            is_by_default && !is_all || self.area_around(place).is_some()
        };
        let matters = |doubt: &Doubt| match &doubt.ground {
            Ground::Listed(places) => places.iter().any(is_wider),
            Ground::Placed => true,
            Ground::Unexplained => is_by_default || self.areas.iter().any(is_region),
            Ground::Locality => self.areas.iter().any(is_country),
        };
        // A market of the user's own may have a name that was read as no country.
        let is_market = |doubt: &Doubt| {
            let mut markets = run.market.iter();
            markets.any(|market| market.name.eq_ignore_ascii_case(doubt.written))
        };
        let cause = run.lang.pick(
            "it may be a place, and the task does not clearly say whether to run only there",
            "它可能是地点，而任务未明确是否只在该处投放",
        );
        let doubts = doubter.doubts().into_iter();
        let faults = doubts
            .filter(|doubt| matters(doubt) && !is_market(doubt))
            .map(|doubt| self.resolver.stop(doubt.written, cause, None))
            .collect_vec();
        self.faults.extend(faults);
    }

    /// The targeted place of which `place` is only a part.
    fn area_around(&self, place: &Place) -> Option<&Place> {
        self.areas.iter().find_map(|area| match area {
            Area::Place(own) if own.location != place.location && own.holds(place) => Some(own),
            _ => None,
        })
    }
}

fn names_city(mentions: &[&Mention]) -> bool {
    let mut kinds = mentions.iter().map(|it| &it.what);
    kinds.any(|what| !matches!(what, What::Country(_)))
}

/// Whether a place's neighbours show it to be one to run in.
fn is_clear(mention: &Mention, cues: &Cues) -> bool {
    let span = &mention.span;
    let clause = cues.clause(span);
    if cues.is_within(&(clause.start..span.start), Cue::Hedge)
        || cues.precedes(span, Cue::Postponed)
    {
        return false;
    }
    if cues.precedes(span, Cue::Verb) && !cues.follows(span, Cue::Locative) {
        return false;
    }
    let ends_phrase = cues.ends_phrase(span) || cues.precedes(span, Cue::Local);
    if mention.is_led || cues.follows(span, Cue::Toward) {
        return ends_phrase || !cues.is_within(&(span.end..clause.end), Cue::Hedge);
    }
    let before = cues.written(0..span.start).trim_end();
    let is_brought_in = mention.stance != Stance::Passing
        || cues.opens_clause(span)
        || cues.follows(span, Cue::Opener)
        || !before.ends_with(|last: char| last.is_ascii_alphabetic());
    // "Okinawa? Too far."
    let is_topic = cues.opens_clause(span)
        && cues
            .written(span.end..cues.text.len())
            .starts_with([':', '?', '：', '？']);
    is_brought_in && ends_phrase && !is_topic && !cues.precedes(span, Cue::Hedge)
}

/// The task without its addresses and the project's own names, such as "Tokyo Tents", unless one is used as a place.
fn without_own_names(run: &Run) -> String {
    let advertiser = Advertiser::of(run);
    let project = run.project.iter().map(|project| &project.name);
    let names = project
        .chain(&advertiser.brand_names)
        .chain(&advertiser.rival_names)
        .chain(&advertiser.sells)
        .cloned();
    let names = names.filter(|name| tokens::meaning(name).is_none());
    let names = addresses(&run.task)
        .into_iter()
        .map(|address| address.trim_start_matches("https://").to_owned())
        .chain(names)
        .filter(|name| !name.is_empty());
    let whole = |name: String| match name.is_ascii() {
        true => format!(
            r"(?-u:\b{{start-half}})(?:https://)?{}(?-u:\b{{end-half}})",
            regex::escape(&name)
        ),
        false => regex::escape(&name),
    };
    let pattern = names
        .sorted_by_key(|name| std::cmp::Reverse(name.len()))
        .map(whole)
        .join("|");
    let task = compose(&run.task);
    let cues = Cues::of(&task);
    // A firm may be named after its town.
    let replace = |found: &Captures| {
        let span = found.get(0).map_or(0..0, |whole| whole.range());
        let name = cues.written(span.clone());
        let is_word = name.chars().all(char::is_alphabetic);
        let is_sold = advertiser
            .sells
            .iter()
            .any(|it| it.eq_ignore_ascii_case(name));
        let is_placed = cues.follows(&span, Cue::Locative) || cues.precedes(&span, Cue::Only);
        match is_word && is_placed && !is_sold {
            true => name,
            false => " it ",
        }
    };
    match RegexBuilder::new(&pattern).case_insensitive(true).build() {
        Ok(names) if !pattern.is_empty() => names.replace_all(&task, replace).into_owned(),
        _ => task.to_string(),
    }
}
