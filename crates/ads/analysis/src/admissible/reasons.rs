//! Why a change is not admissible, in words for whoever proposed it.

use dudufu_text::{Bilingual, Lang};

use crate::profile::{Doubt, Lever, Recency, Trust};

/// Why a change may not be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inadmissible {
    /// A spreadsheet has garbled one of its names.
    DamagedName,
    NoLever(Lever),
    /// The target belongs to a portfolio strategy, which other campaigns may share.
    Portfolio,
    NotServing,
    Untrusted(Trust),
    Doubted(Doubt),
    NotCurrent(Recency),
    /// The report leaves out part of the campaign's spend.
    PartialSpend,
    NoTarget,
    /// The campaign is there to be seen, and is not judged by conversions.
    ForReach,
    /// It adds spend where the results do not meet the goal.
    NotEarned,
    /// It takes spend from what does not miss the goal.
    NotFailing,
    OverPlan,
}

impl Inadmissible {
    /// The reason, as a clause for the reader.
    pub fn words(self, lang: Lang) -> String {
        (*self.reason().get(lang)).to_owned()
    }

    /// Whether the advice is sound, and only the plan cannot carry it.
    pub(crate) fn leaves_advice(self) -> bool {
        matches!(
            self,
            Self::DamagedName | Self::Doubted(Doubt::SeveralAccounts)
        )
    }

    fn reason(self) -> Bilingual {
        let (en, zh) = match self {
            Self::NoLever(lever) => return lever.lacking(),
            Self::DamagedName => (
                "a name in it was garbled when the file was saved",
                "其中的名称在保存文件时已损坏",
            ),
            Self::NotServing => ("the campaign is not running", "该广告系列目前没有投放"),
            Self::Doubted(Doubt::Learning) => (
                "the campaign's bidding is still learning",
                "该广告系列的出价策略仍在学习",
            ),
            Self::Untrusted(Trust::Inflated) => (
                "the campaign converts too often for its conversions to be customers",
                "该广告系列的转化率高得不像真实客户",
            ),
            Self::Untrusted(Trust::Broken) => (
                "conversion tracking seems to have stopped",
                "转化跟踪似乎已中断",
            ),
            Self::Untrusted(Trust::Unvalued) => (
                "the campaign is judged by its return, and the data has no conversion value for it",
                "该广告系列按回报率评判，而数据中没有它的转化价值",
            ),
            Self::Untrusted(_) => (
                "the data has no conversions to judge it by",
                "数据中没有可供评判的转化",
            ),
            Self::Doubted(Doubt::SeveralAccounts) => (
                "the export holds several accounts, and a plan is for one",
                "导出文件包含多个账户，而一份计划只能用于一个账户",
            ),
            Self::Doubted(Doubt::FewDays) => (
                "the data has too few days of the campaign to judge it",
                "数据中该广告系列的投放天数太少，无法评判",
            ),
            Self::Doubted(Doubt::Changed) => (
                "the campaign's results were earned on another budget than today's",
                "该广告系列的效果是在与当前不同的预算下取得的",
            ),
            Self::Doubted(Doubt::Moved) => (
                "the campaign's latest results contradict its average",
                "该广告系列最近的效果与其平均水平不符",
            ),
            Self::Doubted(Doubt::MayBeBrand) => (
                "the campaign looks like one for the brand, and has no target of its own",
                "该广告系列像是品牌广告系列，且没有自己的目标",
            ),
            Self::Doubted(Doubt::Worth) => (
                "the conversion values may not be revenue, so ask the owner",
                "转化价值未必是收入，请先询问所有者",
            ),
            Self::NotCurrent(Recency::Lifetime) => (
                "lifetime figures cannot judge today's budget or bids",
                "历史累计数据无法评判当前的预算或出价",
            ),
            Self::NotCurrent(Recency::Old) => ("the figures are over a year old", "数据已过时太久"),
            Self::NotCurrent(_) => (
                "the export does not say what period it covers",
                "导出文件未注明日期范围",
            ),
            Self::PartialSpend => (
                "only the Campaigns report shows a campaign's whole spend and results",
                "只有广告系列报告才包含广告系列的全部花费和效果",
            ),
            Self::NoTarget => (
                "no target or value says what the campaign's conversions are worth, so ask the owner",
                "没有目标或价值可以说明该广告系列的转化值多少，请先询问所有者",
            ),
            Self::ForReach => (
                "the campaign is for reach or for the brand, and has no target of its own",
                "该广告系列用于覆盖面或品牌，且没有自己的目标",
            ),
            Self::Portfolio => (
                "the campaign's target belongs to a portfolio strategy, so change it there",
                "该广告系列的目标属于组合出价策略，请在该策略中更改",
            ),
            Self::NotEarned => (
                "it adds spend where the results do not meet the goal",
                "它会在效果未达目标之处增加花费",
            ),
            Self::NotFailing => (
                "it takes spend from something that is not shown to miss its goal",
                "它会削减并未显示出低于目标的花费",
            ),
            Self::OverPlan => (
                "the month is already running past its budget",
                "当月花费已在超出预算",
            ),
        };
        Bilingual::new(en, zh)
    }
}
