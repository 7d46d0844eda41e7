//! Something that a person should look at today.

use dudufu_ads_model::period::Period;
use dudufu_text::{Bilingual, Lang, is_hidden, say};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

/// What is amiss, from the gravest down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AlertKind {
    /// The account, or one of its files, could not be read.
    Unreadable,
    /// The exports have not been renewed.
    StaleData,
    StoppedServing,
    ConversionsStopped,
    SpendJump,
    Disapproved,
    SpendDrop,
    OffTarget,
    ResultsWorse,
    Pacing,
    AutoApplied,
    ChangedByOther,
    /// All was read, but nothing gives the figures by day.
    NoDailyFigures,
}

/// One thing that is amiss. An account has at most one of each kind for each campaign.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alert {
    pub kind: AlertKind,
    /// It is `None` for the whole account.
    pub campaign: Option<String>,
    pub since: Date,
    pub text: Bilingual<String>,
    /// What it gathers, such as the disapproved ads. A further one makes the alert news again.
    pub items: Vec<String>,
    /// The days that its figures are of, and the earlier days that they are measured against.
    pub days: Option<Period>,
    pub days_before: Option<Period>,
}

impl Alert {
    /// An alert that gathers nothing. An empty name stands for the account.
    pub fn new(
        kind: AlertKind,
        campaign: &str,
        since: Date,
        text: impl Fn(Lang) -> String,
    ) -> Self {
        Self {
            kind,
            campaign: Some(campaign.to_owned()).filter(|name| !name.is_empty()),
            since,
            text: Bilingual {
                en: text(Lang::En),
                zh: text(Lang::Zh),
            },
            items: Vec::new(),
            days: None,
            days_before: None,
        }
    }

    /// The task for `dudufu run` whose answer gives its figures, each of which opens to its rows.
    pub fn question(&self, lang: Lang) -> Option<String> {
        use AlertKind::*;
        let since = self.since;
        let measures = match self.kind {
            Unreadable | StaleData | NoDailyFigures => return None,
            Disapproved => return Some(say!(lang, "which ads are disapproved", "哪些广告被拒登")),
            AutoApplied | ChangedByOther => {
                return Some(say!(
                    lang,
                    "what changed since {since}",
                    "{since}以来改了什么"
                ));
            }
            StoppedServing | SpendJump | SpendDrop | Pacing => lang.pick("cost", "花费"),
            ConversionsStopped | OffTarget | ResultsWorse => {
                lang.pick("cost, clicks and conversions", "花费、点击和转化")
            }
        };
        let worded = |Period { start, end }| say!(lang, "{start} to {end}", "{start}至{end}");
        let mut days = worded(self.days?);
        if let Some(before) = self.days_before {
            days += &say!(lang, " vs {}", "对比{}", worded(before));
        }
        Some(match self.campaign.as_deref().map(quoted) {
            Some(Some(name)) => {
                say!(
                    lang,
                    "{measures} of the campaign {name}, {days}",
                    "广告系列{name}{days}的{measures}"
                )
            }
            None if self.items.is_empty() => say!(lang, "{measures}, {days}", "{days}的{measures}"),
            _ => say!(
                lang,
                "{measures} by campaign, {days}",
                "{days}各广告系列的{measures}"
            ),
        })
    }

    /// Whether both are about the same trouble in the same place.
    pub fn is_same(&self, other: &Self) -> bool {
        self.kind == other.kind && self.campaign == other.campaign
    }
}

impl AlertKind {
    /// Its name in a list.
    pub fn word(self, lang: Lang) -> &'static str {
        match self {
            Self::Unreadable => lang.pick("Cannot be read", "无法读取"),
            Self::StaleData => lang.pick("Old data", "数据未更新"),
            Self::StoppedServing => lang.pick("Stopped serving", "停止投放"),
            Self::ConversionsStopped => lang.pick("Conversions stopped", "转化中断"),
            Self::SpendJump => lang.pick("Spend jumped", "花费骤增"),
            Self::Disapproved => lang.pick("Ads disapproved", "广告被拒登"),
            Self::SpendDrop => lang.pick("Spend fell", "花费骤降"),
            Self::OffTarget => lang.pick("Off target", "偏离目标"),
            Self::ResultsWorse => lang.pick("Results fell", "效果变差"),
            Self::Pacing => lang.pick("Off plan", "偏离计划"),
            Self::AutoApplied => lang.pick("Changed by Google", "Google 自动更改"),
            Self::ChangedByOther => lang.pick("Changed by someone else", "他人更改"),
            Self::NoDailyFigures => lang.pick("No figures by day", "没有按日数据"),
        }
    }

    /// Whether it tells of something that happened once, and so never clears.
    pub fn is_event(self) -> bool {
        matches!(self, Self::AutoApplied | Self::ChangedByOther)
    }

    /// Whether only figures over time can show that it has cleared.
    pub fn needs_history(self) -> bool {
        self.can_become_usual() || matches!(self, Self::OffTarget | Self::Pacing)
    }

    /// Whether it is measured against the weeks before, and so ends when it has lasted long enough to be the usual.
    pub fn can_become_usual(self) -> bool {
        matches!(
            self,
            Self::StoppedServing
                | Self::ConversionsStopped
                | Self::SpendJump
                | Self::SpendDrop
                | Self::ResultsWorse
        )
    }
}

/// A name in quotation marks that it does not hold itself. One with hidden characters cannot be typed.
fn quoted(name: &str) -> Option<String> {
    let mut pairs = [['“', '”'], ['"', '"']].into_iter();
    let [open, close] = pairs.find(|marks| !name.contains(*marks))?;
    (!name.contains(is_hidden)).then(|| format!("{open}{name}{close}"))
}
