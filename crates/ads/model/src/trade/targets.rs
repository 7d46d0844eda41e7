//! The owner's amounts for one run, and whether they are in the account's currency. Nothing is ever converted.

use dudufu_evidence::{Content, Currency, Source, Table, currencies_agree};
use dudufu_knowledge::Project;
use dudufu_knowledge::amount::{self, Amount};
use dudufu_text::{Bilingual, Hinted, Lang, say};
use dudufu_workflow::Run;
use itertools::Itertools;
use rust_decimal::Decimal;

use super::{Advertiser, Job};
use crate::table::Kind;

/// The setting for the cost per conversion that the owner will pay.
pub const TARGET_CPA: &str = "target_cpa";
/// The setting for the return on spend that the owner needs.
pub const TARGET_ROAS: &str = "target_roas";
/// The setting for what the owner means to spend in a month.
pub const MONTHLY_BUDGET: &str = "monthly_budget";

/// The amounts that hold for a run: each one's setting, or else the registry's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunTargets {
    pub cpa: Option<Decimal>,
    /// Conversion value for each unit of cost: 4 is 400%.
    pub roas: Option<Decimal>,
    pub monthly_budget: Option<Decimal>,
    /// The ISO code that they are in, if it is known.
    pub currency: Option<String>,
    /// For the reader: each amount that was given but cannot be used, and why.
    pub unused: Vec<String>,
}

impl RunTargets {
    /// Reads the run's settings and its project's entry. An amount in another currency than the account's is left out.
    pub fn of(run: &Run) -> Self {
        let advertiser = Advertiser::of(run);
        let registered = &advertiser.targets;
        let mut targets = Self {
            currency: advertiser.currency.clone(),
            ..Self::default()
        };
        let cpa = Bilingual::new("target CPA", "目标 CPA");
        let budget = Bilingual::new("monthly budget", "月预算");
        targets.cpa = targets.take(run, TARGET_CPA, registered.cpa, cpa);
        let set_return = run
            .settings
            .get(TARGET_ROAS)
            .and_then(|text| amount::ratio(text).ok());
        targets.roas = set_return.or(registered.roas);
        targets.monthly_budget =
            targets.take(run, MONTHLY_BUDGET, registered.monthly_budget, budget);
        targets
    }

    /// The currency of the run's data, if it has just one.
    pub fn account_currency(run: &Run) -> Option<&str> {
        account_currencies(run).into_iter().exactly_one().ok()
    }

    /// The amount, if it was given and can be used. The first that names a currency decides it for the others.
    fn take(
        &mut self,
        run: &Run,
        setting: &str,
        registered: Option<Decimal>,
        label: Bilingual,
    ) -> Option<Decimal> {
        let amount = match run.settings.get(setting) {
            Some(text) => read(text, run.lang),
            None => Ok(Amount {
                value: registered?,
                currency: None,
            }),
        };
        let usable = amount.and_then(|amount| {
            let currency = fit(run, &amount, self.currency.as_deref())?;
            Ok((amount.value, currency))
        });
        match usable {
            Ok((value, currency)) => {
                self.currency = currency.or(self.currency.take());
                Some(value)
            }
            Err(why) => {
                let label = label.get(run.lang);
                let why = why.message;
                self.unused.push(say!(
                    run.lang,
                    "The {label} was not used: {why}.",
                    "未使用{label}：{why}。"
                ));
                None
            }
        }
    }
}

/// Checks the value of a setting that is an amount of money: it must read as one, in the account's currency.
pub fn check_amount(run: &Run, text: &str) -> Result<(), Hinted> {
    fit(run, &read(text, run.lang)?, None).map(drop)
}

/// Checks the value of a setting that is a return on spend.
pub fn check_return(text: &str, lang: Lang) -> Result<(), Hinted> {
    amount::ratio(text).map(drop).map_err(|_| {
        Hinted::new(say!(
            lang,
            "“{text}” is not a return such as 400% or 4",
            "“{text}”不是明确的回报率，请写成 400% 或 4"
        ))
    })
}

/// Reads a setting as the registry reads an amount.
fn read(text: &str, lang: Lang) -> Result<Amount, Hinted> {
    amount::money(text).map_err(|error| {
        let message = say!(
            lang,
            "“{text}” is not an amount such as 40 or 1250.50",
            "“{text}”不是明确的金额，请写成 40 或 1250.50"
        );
        match error.0.hint {
            Some(hint) if lang == Lang::En => Hinted::new(message).hint(hint),
            _ => Hinted::new(message),
        }
    })
}

/// The ISO code that the amount is in, if that is known, or why the amount does not fit this run. `chosen` is the
/// currency of the owner's other amounts.
fn fit(run: &Run, amount: &Amount, chosen: Option<&str>) -> Result<Option<String>, Hinted> {
    let registered = Advertiser::of(run).stated_currency();
    let Some(stated) = amount.currency.as_deref().or(registered) else {
        return Ok(None);
    };
    let value = amount.value;
    let others = chosen.or(registered);
    if let Some(others) = others
        && !currencies_agree(Some(stated), Some(others))
    {
        return Err(Hinted::new(say!(
            run.lang,
            "{value} is in {stated}, but the project's other amounts are in {others}",
            "{value} 的货币是 {stated}，而项目的其他金额是 {others}"
        )));
    }
    // A code says more than the sign that it agrees with.
    let stated = others.filter(|others| is_code(others)).unwrap_or(stated);
    let account = account_currencies(run);
    if account.is_empty() {
        return Ok(is_code(stated).then(|| stated.to_owned()));
    }
    if let Some(code) = account
        .iter()
        .find(|code| currencies_agree(Some(code), Some(stated)))
    {
        return Ok(Some((*code).to_owned()));
    }
    let account = account.join(", ");
    Err(Hinted::new(say!(
        run.lang,
        "{value} is in {stated}, but the account's amounts are in {account}, and nothing is converted",
        "{value} 的货币是 {stated}，而账户的金额是 {account}，且不做换算"
    )))
}

fn is_code(currency: &str) -> bool {
    currency.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// The currencies that the run's data is in. A launch may adapt the ads of another account, so there the registry's
/// currency holds, or else that of the keyword ideas from which its budgets come.
fn account_currencies(run: &Run) -> Vec<&str> {
    let is_launch = Job::of(run) == Job::Launch;
    if is_launch && Advertiser::of(run).currency.is_some() {
        return Vec::new();
    }
    let counts = |source: &&Source| {
        Kind::of(source).is_some_and(|kind| (kind == Kind::KeywordIdeas) == is_launch)
    };
    let inputs = run.inputs.iter().flat_map(|input| &input.sources);
    let sources = inputs.chain(run.sources.values()).filter(counts);
    sources
        .filter_map(Source::table)
        .flat_map(currencies_in)
        .unique()
        .collect()
}

/// Gives the project's currency to its exports, unless one of them names a currency itself.
pub fn assume_currency<'s>(
    project: Option<&Project>,
    sources: impl Iterator<Item = &'s mut Source>,
) {
    let Some(code) = project.and_then(|it| Advertiser::of_project(it).currency.as_deref()) else {
        return;
    };
    let exports = sources.filter(|source| Kind::of(source).is_some());
    let exports = exports.collect_vec();
    let mut tables = exports.iter().filter_map(|source| source.table());
    if tables.any(|table| !currencies_in(table).is_empty()) {
        return;
    }
    for source in exports {
        if let Content::Table(table) = &mut source.content {
            *table = table.assuming_currency(code);
        }
    }
}

fn currencies_in(table: &Table) -> Vec<&str> {
    let mut codes = Vec::new();
    let currencies = table
        .columns()
        .iter()
        .filter_map(|column| column.kind().currency());
    for currency in currencies.dedup() {
        match currency {
            Currency::Code(code) => codes.push(code.as_str()),
            Currency::Column(name) => codes.extend(
                table
                    .texts(name)
                    .into_iter()
                    .flat_map(|texts| texts.values()),
            ),
            Currency::Unknown => {}
        }
    }
    codes.retain(|code| !code.is_empty());
    codes
}
