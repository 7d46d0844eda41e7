//! Questions that are about more than figures: why, the change history, pacing, ad tests and a higher budget.

use dudufu_ads_model::table::{Kind, col};
use dudufu_text::Hinted;

use super::Grammar;
use crate::dimension::Dimension;
use crate::metric::Metric;
use crate::question::Topic;
use crate::read::tokens::{Meaning, Unit};
use crate::read::vocabulary::Sign;
use crate::refusal;

impl Grammar<'_> {
    /// Fails for what no Google Ads report holds.
    pub(super) fn refuse_unreported(&self) -> Result<(), Hinted> {
        let lang = self.account.lang;
        match self.find(|it, at| it.is(at, &[Sign::Unreported])) {
            Some(at) => Err(refusal::unreported(self.text(at), lang)),
            None if self.has(&[Sign::Profit]) => Err(refusal::profit(lang)),
            None if self.has(&[Sign::Forecast]) => Err(refusal::forecast(lang)),
            None if self.metrics().contains(&Metric::OverlapRate)
                && self.account.sheet(Kind::AuctionInsights).is_none() =>
            {
                Err(refusal::no_overlap(lang))
            }
            None => Ok(()),
        }
    }

    pub(super) fn topic(&mut self) -> Result<(), Hinted> {
        let metrics = self.metrics();
        let is_of_spend = metrics
            .iter()
            .all(|it| matches!(it, Metric::Cost | Metric::Budget));
        let compares_budget = metrics.len() == 2 && is_of_spend && self.has(&[Sign::Compare]);
        self.question.topic = if self.take_all(&[Sign::WhatIf]) {
            self.higher_budget()
                .ok_or_else(|| refusal::forecast(self.account.lang))?
        } else if self.has(&[Sign::Pacing, Sign::Will]) || compares_budget {
            if !is_of_spend || metrics.is_empty() && !self.has(&[Sign::Pacing]) {
                return Err(refusal::forecast(self.account.lang));
            }
            self.pacing()
        } else if self.take_all(&[Sign::AdTest]) {
            self.take_all(&[
                Sign::Best,
                Sign::Better,
                Sign::Compare,
                Sign::Advice,
                Sign::Should,
            ]);
            self.take_dimensions(&[Dimension::Ad]);
            Topic::AdTest
        } else if crate::read::is_about_history(&self.tokens) {
            self.history()
        } else if self.take_all(&[Sign::Why]) {
            Topic::Why
        } else {
            Topic::Figures
        };
        Ok(())
    }

    fn take_dimensions(&mut self, dimensions: &[Dimension]) {
        for at in self.places() {
            if self
                .dimension(at)
                .is_some_and(|it| dimensions.contains(&it))
            {
                self.take(at);
            }
        }
    }

    fn higher_budget(&mut self) -> Option<Topic> {
        let is_raise = |it: &Self, at: usize| {
            it.is(at, &[Sign::Up, Sign::Higher]) || ["raise", "加"].contains(&it.text(at))
        };
        let raise = self.find(is_raise)?;
        let percent =
            self.find(|it, at| it.number(at).is_some_and(|it| it.unit == Unit::Percent))?;
        let value = self.number(percent)?.value;
        self.take(raise);
        self.take(percent);
        self.take_all(&[Sign::Will]);
        self.metrics()
            .contains(&Metric::Budget)
            .then_some(Topic::HigherBudget(value))
    }

    /// The pace of the account is an analysis of its own. That of campaigns is their daily cost beside their budget.
    fn pacing(&mut self) -> Topic {
        self.take_all(&[
            Sign::Pacing,
            Sign::Will,
            Sign::Compare,
            Sign::Or,
            Sign::Above,
            Sign::Below,
        ]);
        self.take_dimensions(&[Dimension::Month]);
        let names_campaigns = |it: &Self, at: usize| {
            matches!(
                it.meaning(at),
                Some(
                    Meaning::Name(_)
                        | Meaning::Sign(Sign::Brand)
                        | Meaning::Dimension(Dimension::Campaign)
                )
            )
        };
        if self.find(names_campaigns).is_none() || self.has(&[Sign::Will]) {
            return Topic::Pacing;
        }
        self.take_dimensions(&[Dimension::Day]);
        for at in self.places() {
            if self.metric(at).is_some() {
                self.take(at);
            }
        }
        for metric in [Metric::Cost, Metric::Budget] {
            self.imply(Meaning::Metric(metric));
        }
        self.question.per = Some(Dimension::Day);
        Topic::Figures
    }

    /// Adds a token that the question implies.
    pub(super) fn imply(&mut self, meaning: Meaning) {
        let token = crate::read::tokens::Token {
            meaning,
            text: String::new(),
            after_gap: true,
            after_dash: false,
            is_quoted: false,
        };
        self.tokens.push(token);
        self.taken.push(false);
    }

    /// The kinds of change that the question names become words which a change's description must hold.
    fn history(&mut self) -> Topic {
        use Sign::*;
        let mut wanted = Vec::new();
        for at in self.places() {
            let words: Vec<&str> = match self.meaning(at) {
                Some(Meaning::Metric(Metric::Budget)) => vec!["budget", "预算"],
                Some(
                    Meaning::Metric(Metric::MaxCpc) | Meaning::Dimension(Dimension::BidStrategy),
                ) => vec!["bid", "cpc", "出价"],
                Some(
                    Meaning::Metric(Metric::TargetCpa | Metric::TargetRoas) | Meaning::Sign(Target),
                ) => vec!["target", "目标"],
                Some(Meaning::Dimension(Dimension::Keyword)) => {
                    vec!["keyword", "criterion", "关键"]
                }
                Some(Meaning::Dimension(Dimension::Negative)) => {
                    vec!["negative", "exclusion", "否定"]
                }
                Some(Meaning::Dimension(Dimension::Ad)) => vec![
                    " ad added",
                    " ad changed",
                    " ad removed",
                    " ad created",
                    " ads ",
                    "search ad",
                ],
                Some(Meaning::Sign(Added)) => vec!["added", "created", "添加", "创建"],
                Some(Meaning::Sign(Advice)) if self.text(at) == "pause" => vec!["paused", "暂停"],
                Some(Meaning::Sign(Advice)) if self.text(at) == "add" => {
                    vec!["added", "created", "添加", "创建"]
                }
                Some(Meaning::Sign(Advice)) if ["raise", "reduce"].contains(&self.text(at)) => {
                    Vec::new()
                }
                Some(Meaning::Name(readings)) => match readings.first() {
                    Some(it) if [col::STATUS, col::KEYWORD].contains(&it.column.as_str()) => {
                        it.values.iter().map(String::as_str).collect()
                    }
                    _ => continue,
                },
                _ => continue,
            };
            wanted.extend(
                (!words.is_empty()).then(|| words.into_iter().map(str::to_owned).collect()),
            );
            self.take(at);
        }
        self.take_all(&[
            History, Changed, Up, Down, Who, When, Last, Latest, Recently, Or,
        ]);
        self.take_dimensions(&[Dimension::Campaign, Dimension::AdGroup, Dimension::User]);
        Topic::History(wanted)
    }

    /// Fails where a topic comes with a grouping, a test or a name that its answer would ignore.
    pub(super) fn refuse_odd_topic(&self) -> Result<(), Hinted> {
        let question = &self.question;
        let is_plain =
            question.tests.is_empty() && question.ranks.is_empty() && question.sides.is_empty();
        let is_one_list =
            !question.groups.is_empty() && question.earlier.is_none() && !question.is_stepwise;
        if question.place.is_some() && (!is_one_list || question.ranks.is_empty())
            || question.is_latest && !is_one_list
        {
            let word = self
                .tokens
                .iter()
                .find(|it| it.ordinal().is_some() || it.is(Sign::When));
            return Err(refusal::unaccounted(
                word.map_or("", |it| &it.text),
                self.account.lang,
            ));
        }
        let is_by_campaign = question.groups.iter().all(|it| *it == Dimension::Campaign);
        let (fits, sign) = match question.topic {
            Topic::Pacing => (
                is_plain
                    && is_by_campaign
                    && question.narrowings.is_empty()
                    && question.earlier.is_none(),
                Sign::Pacing,
            ),
            Topic::AdTest => {
                let is_narrowed = !question.narrowings.is_empty() && question.campaign().is_none();
                (
                    is_plain && !is_narrowed && question.earlier.is_none(),
                    Sign::AdTest,
                )
            }
            Topic::HigherBudget(_) => (
                is_plain && is_by_campaign && question.earlier.is_none(),
                Sign::WhatIf,
            ),
            Topic::Why => (is_plain && question.earlier.is_some(), Sign::Why),
            Topic::Figures | Topic::History(_) => return Ok(()),
        };
        match self.find(|it, at| it.is(at, &[sign])) {
            _ if fits => Ok(()),
            Some(at) => Err(refusal::unaccounted(self.text(at), self.account.lang)),
            None => Err(refusal::forecast(self.account.lang)),
        }
    }
}
