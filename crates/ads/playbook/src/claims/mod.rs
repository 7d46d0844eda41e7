//! New ad text against the client's own material.
//!
//! A price, a "free" or a word on tax that the material contradicts sends the draft back. Whatever else it does not say
//! is listed for a person, since code cannot tell a false claim from one in other words.

mod doubts;
mod free;
mod included;
mod money;
mod priced;
mod prices;
mod reading;
mod terms;
#[cfg(test)]
mod tests;
mod words;

use dudufu_ads_model::change::Change;
use dudufu_ads_model::rules::{Field, published_lines};
use dudufu_ads_model::trade::{Advertiser, Job};
use dudufu_text::say;
use dudufu_workflow::Run;
use itertools::Itertools;

use crate::material::Material;
use crate::places::{Area, Targeting, names_of};
use doubts::{Doubt, Doubts};
use free::{FreeList, Objection};
use included::Inclusions;
pub(crate) use money::amounts;
use priced::priced;
use prices::{PriceList, Tie};
pub(crate) use reading::Clause;
use reading::{Claim, FREE, clauses};
pub(crate) use terms::{Term, has_form_of};
pub(crate) use words::period_in;

/// What the comparison found.
#[derive(Debug, Default)]
pub struct Findings {
    pub faults: Vec<String>,
    pub to_confirm: Vec<String>,
}

/// Checks the text of the changes. Repairs of an account's ads are left alone: their claims are the client's own.
pub fn check(run: &Run, changes: &[Change]) -> Findings {
    let is_created = |name: Option<&str>| {
        changes
            .iter()
            .any(|it| matches!(it, Change::CreateCampaign(_)) && it.campaign() == name)
    };
    let is_new = |change: &&Change| {
        matches!(Job::of(run), Job::Launch | Job::WriteCopy) || is_created(change.campaign())
    };
    let written = changes
        .iter()
        .filter(|change| !lines(change).is_empty())
        .filter(is_new)
        .collect_vec();
    let mut findings = Findings::default();
    if written.is_empty() {
        return findings;
    }
    let said = Said::of(run);
    let mut doubts = Doubts::default();
    for change in written {
        let context = context(change, changes);
        for line in lines(change) {
            said.check_prices(line, &context, &mut findings);
            said.check_gifts(line, &mut findings);
            findings.faults.extend(said.opposite(line));
            findings.to_confirm.extend(said.reworded_offer(line));
            doubts.add(line, clauses(line).iter().map(|it| said.unsupported(it)));
        }
        if let Change::AddAd(ad) = change {
            said.check_gifts(&ad.paths.join(" ").replace(['-', '_'], " "), &mut findings);
        }
    }
    findings.to_confirm.extend(doubts.entries(run.lang));
    Findings {
        faults: findings.faults.into_iter().unique().collect(),
        to_confirm: findings.to_confirm.into_iter().unique().collect(),
    }
}

fn lines(change: &Change) -> Vec<&str> {
    let lines = published_lines(change).into_iter();
    lines
        .filter(|(field, _)| !matches!(field, Field::FinalUrl | Field::Path))
        .map(|(_, text)| text)
        .collect()
}

/// What a searcher may see beside a line: the search, and the headlines that have no price.
fn context(change: &Change, changes: &[Change]) -> Vec<Clause> {
    let is_beside = |other: &&Change| {
        matches!(other, Change::AddKeyword(_))
            && other.campaign() == change.campaign()
            && other.ad_group() == change.ad_group()
    };
    let keywords = changes
        .iter()
        .filter(is_beside)
        .filter_map(Change::keyword)
        .map(|(text, _)| text);
    let titles = published_lines(change)
        .into_iter()
        .filter(|(field, _)| matches!(field, Field::Headline | Field::Sitelink));
    let texts = keywords.chain(titles.map(|(_, text)| text));
    texts
        .map(Clause::read)
        .filter(|clause| clause.prices.is_empty())
        .collect()
}

/// What the client says.
struct Said<'a> {
    run: &'a Run,
    clauses: Vec<Clause>,
    prices: PriceList,
    free: FreeList,
    included: Inclusions,
    /// The names of the places that the launch targets, which an ad may use.
    places: Clause,
}

impl<'a> Said<'a> {
    fn of(run: &'a Run) -> Self {
        let material = Material::new(run);
        let statements = material.statements();
        let lines = statements.iter().map(|line| clauses(line)).collect_vec();
        let currencies = [
            run.market.as_ref().and_then(|it| it.currency.clone()),
            Advertiser::of(run).currency.clone(),
        ];
        let currencies = currencies.into_iter().flatten().collect();
        let products = material.listed(|project| &project.sells).map(Clause::read);
        let areas = Targeting::of(run).unwrap_or_default().areas;
        Self {
            run,
            prices: PriceList::new(&lines, products.collect(), currencies),
            free: FreeList::new(&lines),
            included: Inclusions::new(&lines),
            clauses: lines.into_iter().flatten().collect(),
            places: Clause::read(
                &areas
                    .iter()
                    .filter_map(Area::place)
                    .flat_map(names_of)
                    .join(" / "),
            ),
        }
    }

    fn check_prices(&self, line: &str, context: &[Clause], findings: &mut Findings) {
        let lang = self.run.lang;
        let clauses = clauses(line);
        let prices = priced(&clauses);
        for stated in &prices {
            let price = stated.price.number.value();
            match self.prices.tie(stated, context) {
                Tie::Holds => {}
                Tie::Swapped { own, other } => findings.faults.push(say!(
                    lang,
                    "“{line}” gives a product another's price: the client's material says “{}” and “{}”. Name the product beside its own price, in the same line",
                    "“{line}”把另一产品的价格用在了该产品上：客户资料写的是“{}”和“{}”。请在同一行写明产品及其自身价格",
                    own.text,
                    other.text
                )),
                Tie::Contradicted(said) => findings.faults.push(self.contradicts(line, said)),
                Tie::Untied(own) => findings.faults.push(say!(
                    lang,
                    "The price in “{line}” cannot be tied to its product: the client gives it as “{}”. Name the product in the client's words, or leave the price out. For another language, a person must add `prices` in it to the registry",
                    "“{line}”中的价格无法对应到产品：客户资料写的是“{}”。请用客户的原词写明产品，或去掉价格。如需其他语言，请用户在注册表的 `prices` 中补充该语言",
                    own.text
                )),
                Tie::Unlisted => findings.faults.push(say!(
                    lang,
                    "“{line}” has a price of {price}, which the client's material does not give as a price. Use one of the client's own",
                    "“{line}”中的价格 {price} 不是客户资料中的价格。请使用客户自己的价格"
                )),
                Tie::Unnamed(_) | Tie::OnlyFrom(_) if !stated.price.is_marked => {}
                Tie::Unnamed(own) => findings.to_confirm.push(say!(
                    lang,
                    "The price in “{line}” may be for something else: the client gives it as “{}”.",
                    "“{line}”中的价格可能对应其他产品：客户资料写的是“{}”。",
                    own.text
                )),
                Tie::OnlyFrom(own) => findings.to_confirm.push(say!(
                    lang,
                    "The price in “{line}” reads as fixed, and the client gives it as the least: “{}”.",
                    "“{line}”中的价格像是固定价，而客户资料写的是起价：“{}”。",
                    own.text
                )),
            }
        }
        if prices.iter().all(|it| !it.price.has_currency()) {
            let on_tax = clauses.iter().filter_map(Clause::tax);
            let against = on_tax.filter_map(|tax| self.prices.other_tax(tax));
            findings
                .faults
                .extend(against.map(|said| self.contradicts(line, said)));
        }
    }

    fn check_gifts(&self, line: &str, findings: &mut Findings) {
        let clauses = clauses(line);
        let apart = self
            .included
            .objections(&clauses, &self.prices, &self.free.charged);
        findings
            .faults
            .extend(apart.into_iter().map(|said| self.contradicts(line, said)));
        for objection in self.free.objections(&clauses, &self.prices) {
            match objection {
                Objection::Charged(said) => findings.faults.push(self.contradicts(line, said)),
                Objection::Conditional(said) => findings.to_confirm.push(say!(
                    self.run.lang,
                    "“{line}” leaves out a condition: the client's material says “{said}”.",
                    "“{line}”遗漏了条件：客户资料写的是“{said}”。"
                )),
            }
        }
    }

    /// Asks about an offer that is pieced together from the client's words, such as a discount on another product.
    fn reworded_offer(&self, line: &str) -> Option<String> {
        let is_offer = |claim: &&Claim| {
            words::WORDS
                .claims
                .get(claim.id)
                .is_some_and(|it| it.is_offer)
        };
        let nearest = |clause: &Clause| {
            let offer = clause.claims.iter().find(is_offer)?;
            let mut making = self.clauses.iter().filter(|said| said.makes(offer));
            let says_all = |said: &Clause| {
                let mut claims = clause.claims.iter().filter(|it| !it.is_neutral);
                claims.all(|claim| said.makes(claim)) && clause.subject().all(|term| said.has(term))
            };
            let shared = |said: &&Clause| clause.subject().filter(|term| said.has(term)).count();
            let nearest = making.clone().max_by_key(shared)?;
            (!making.any(says_all)).then_some(nearest)
        };
        let said = clauses(line).iter().find_map(nearest)?;
        Some(say!(
            self.run.lang,
            "The offer in “{line}” is not worded as the client's, which is “{}”. Check that it holds as written.",
            "“{line}”中的优惠与客户原话不同，资料写的是“{}”。请确认其按此写法成立。",
            said.text
        ))
    }

    /// The fault of a line such as "No contract", where the client asks for a minimum term.
    fn opposite(&self, line: &str) -> Option<String> {
        let against = |claim: &Claim| {
            let opposite = words::WORDS.claims.get(claim.id)?.opposite.as_ref()?;
            let is_made = self.clauses.iter().any(|said| said.makes(claim));
            let mut clauses = self
                .clauses
                .iter()
                .filter(|said| !is_made && !said.is_negated);
            clauses.find(|said| said.says(opposite))
        };
        let said = Clause::read(line).claims.iter().find_map(against)?;
        Some(say!(
            self.run.lang,
            "“{line}” contradicts the client's material, which says “{}”. Give the terms as the client does",
            "“{line}”与客户资料不符，资料写的是“{}”。请按客户资料写明条件",
            said.text
        ))
    }

    fn contradicts(&self, line: &str, said: &str) -> String {
        say!(
            self.run.lang,
            "“{line}” contradicts the client's material, which says “{said}”. Give the price as the client does",
            "“{line}”与客户资料不符，资料写的是“{said}”。请按客户资料标价"
        )
    }

    /// The claims, numbers and words of a clause that the client does not say so.
    fn unsupported(&self, clause: &Clause) -> Doubt {
        let usable = || {
            self.clauses
                .iter()
                .filter(|said| clause.is_negated || !said.is_negated)
        };
        let claims = clause.claims.iter().filter(|claim| {
            let is_given = claim.id == FREE && self.free.gives(clause);
            !claim.is_neutral && !is_given && !usable().any(|said| supports(said, claim, clause))
        });
        let is_bare = !clause.has_subject() && clause.claims.iter().all(|it| it.is_neutral);
        let numbers = clause.numbers.iter().filter(|(number, _)| {
            let may_be_price = !clause.bare_prices.is_empty();
            let states = |said: &&Clause| {
                let prices = said.prices.iter().filter(|_| may_be_price);
                let numbers = said.numbers.iter().map(|(stated, _)| stated);
                numbers
                    .chain(prices.map(|price| &price.number))
                    .any(|stated| number.repeats(stated))
            };
            !usable()
                .filter(states)
                .any(|said| is_bare || clause.is_akin(said))
        });
        let terms = clause
            .terms
            .iter()
            .filter(|term| !self.places.has(term) && !usable().any(|said| said.has(term)));
        let claims = claims.map(|claim| claim.written.clone());
        let numbers = numbers.map(|(_, written)| written.clone());
        let claimed = claims.chain(numbers).collect_vec();
        let words = terms.map(|term| term.written.clone()).collect_vec();
        Doubt {
            is_claim: !claimed.is_empty() || words.len() * 2 > clause.subject().count(),
            words: [claimed, words].concat(),
        }
    }
}

/// "Free delivery" does not support "free cleaning".
fn supports(said: &Clause, claim: &Claim, clause: &Clause) -> bool {
    let is_of_the_same = match said.subject().next() {
        Some(_) => said.subject().any(|term| clause.has(term)),
        None => claim.id != FREE || clause.says_no_extras() || !clause.has_subject(),
    };
    said.makes(claim) && (!claim.is_of_something || is_of_the_same)
}
