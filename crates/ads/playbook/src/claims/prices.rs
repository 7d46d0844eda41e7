//! Whether a price in ad text is the one that the client gives for that product.

use std::cmp::Reverse;

use dudufu_text::{Script, fold};
use itertools::Itertools;

use super::priced::{Priced, priced};
use super::reading::{Clause, Tax, joined};
use super::terms::Term;
use super::words::WORDS;

/// How far above its price a page may name a product.
const NEARBY_LINES: usize = 6;
const MAX_HEADING_TERMS: usize = 4;

/// One of the client's prices.
#[derive(Debug)]
pub struct Entry {
    pub priced: Priced,
    /// The words for its product.
    pub name: Clause,
    /// The lines above it, since a page may name a product some way from its price.
    nearby: Clause,
    /// What the client wrote, to show.
    pub text: String,
}

/// What the client's material says of one price in an ad.
pub enum Tie<'a> {
    Holds,
    /// The ad names the product of `other`, and the price is that of `own`.
    Swapped {
        own: &'a Entry,
        other: &'a Entry,
    },
    /// The ad names something, with no word of this entry. It may be another product in other words.
    Untied(&'a Entry),
    /// The ad does not say enough to tell that it means the product of this entry.
    Unnamed(&'a Entry),
    /// The ad gives as fixed what this entry gives as the least.
    OnlyFrom(&'a Entry),
    /// The client says this of the product or the amount, and the ad says otherwise.
    Contradicted(&'a str),
    /// The client never gives this amount as a price.
    Unlisted,
}

/// All the prices that the client states.
pub struct PriceList {
    entries: Vec<Entry>,
    /// What the client says of tax apart from any price.
    on_tax: Vec<(Tax, String)>,
    /// What the client sells. Its words tell no two prices apart.
    products: Vec<Clause>,
    /// The codes of the market's currency and the account's.
    local: Vec<String>,
}

impl PriceList {
    /// Reads the client's lines in their order. A price on a line of its own belongs to the line and the heading above.
    pub fn new(lines: &[Vec<Clause>], products: Vec<Clause>, local: Vec<String>) -> Self {
        let mut entries = Vec::new();
        let mut on_tax = Vec::new();
        let mut heading: &[Clause] = &[];
        let mut above: &[Clause] = &[];
        let mut last_price = 0;
        for (at, line) in lines.iter().enumerate() {
            let prices = priced(line);
            let from = at.saturating_sub(NEARBY_LINES).max(last_price);
            let nearby = lines.get(from..=at).filter(|_| !prices.is_empty());
            let nearby = nearby
                .map(|it| joined(it.iter().flatten()))
                .unwrap_or_default();
            let is_priced = prices.iter().any(|it| it.price.is_marked);
            for priced in prices {
                let own = [&priced.lead, &priced.rest];
                let names = match own.into_iter().find(|it| it.name().next().is_some()) {
                    Some(name) => vec![name.clone()],
                    None if heading.is_empty() => vec![joined(above)],
                    None => vec![joined(heading), joined(above)],
                };
                entries.extend(
                    names
                        .into_iter()
                        .map(|name| Entry::new(&priced, name, &nearby)),
                );
            }
            if is_priced {
                (heading, above) = (&[], &[]);
                last_price = at + 1;
                continue;
            }
            on_tax.extend(
                line.iter()
                    .filter_map(|it| Some((it.tax()?, it.text.clone()))),
            );
            if is_marked_heading(line) || may_be_heading(line) && !is_marked_heading(heading) {
                heading = line;
            }
            above = line;
        }
        Self {
            entries,
            on_tax,
            products,
            local,
        }
    }

    /// The entries that are surely what something costs.
    pub fn charges(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.entries.iter().filter(|entry| entry.priced.is_charge)
    }

    /// Ties a price to its product. `context` is what else its reader sees: the keywords and the other lines.
    pub fn tie(&self, stated: &Priced, context: &[Clause]) -> Tie<'_> {
        let is_own = |entry: &&Entry| self.is_same_price(stated, entry);
        let own = self.entries.iter().filter(is_own).collect_vec();
        let others = self.charges().filter(|it| !is_own(it)).collect_vec();
        let Some(&first) = own.first() else {
            return self.without_entry(stated, context);
        };
        let is_for_all = |text: &Clause| WORDS.everything.is_match(&text.folded);
        if is_for_all(&stated.near)
            && !stated.is_from
            && !own.iter().any(|entry| is_for_all(&entry.nearby))
            && let Some(other) = others.first()
        {
            return Tie::Contradicted(&other.text);
        }
        let swap = |text: &Clause| {
            let is_meant = |other: &&&Entry| self.is_meant(text, stated, other, &own);
            let other = others.iter().find(is_meant)?;
            let mut comparable = own.iter().filter(|entry| script(entry) == script(other));
            let own = comparable.next().unwrap_or(&first);
            Some(Tie::Swapped { own, other })
        };
        let named = |text: &Clause| {
            let is_named = |entry: &&Entry| self.is_named(entry, &others, stated, text);
            own.iter().copied().filter(is_named).collect_vec()
        };
        let is_known = |text: &&Clause| {
            let mut entries = own.iter().chain(&others);
            entries.any(|entry| text.name().any(|term| entry.name.has(term)))
        };
        let scopes = [&stated.near, &stated.lead, &stated.rest];
        let meant = match scopes.into_iter().find(is_known) {
            Some(text) => {
                // "Split and window cleaning £80" gives both one price.
                let partners = stated.partners.iter().filter(|partner| {
                    !stated.is_from && own.iter().all(|it| !it.name.has_all(partner.name()))
                });
                if let Some(swapped) = [text].into_iter().chain(partners).find_map(swap) {
                    return swapped;
                }
                named(text)
            }
            None if stated.near.has_subject() => Vec::new(),
            None => {
                let meant = context.iter().flat_map(named).collect_vec();
                match context.iter().find_map(swap) {
                    Some(swapped) if meant.is_empty() => return swapped,
                    Some(_) => Vec::new(),
                    None => meant,
                }
            }
        };
        let entries = if meant.is_empty() { &own } else { &meant };
        let against = self.other_terms(stated, entries);
        if let Some(said) = against.or_else(|| other_bounds(stated, entries, &others)) {
            return Tie::Contradicted(said);
        }
        match meant.first() {
            None if !others.is_empty() && own.iter().all(|it| self.is_apart(stated, it)) => {
                Tie::Untied(first)
            }
            None => Tie::Unnamed(first),
            Some(entry) if !stated.is_from && meant.iter().all(|it| it.priced.is_from) => {
                Tie::OnlyFrom(entry)
            }
            Some(entry) if self.borrows(stated, &own, &others) => Tie::Unnamed(entry),
            Some(_) => Tie::Holds,
        }
    }

    /// Whether a price has a word beside it, such as "unlimited", that the client has only beside another.
    fn borrows(&self, stated: &Priced, own: &[&Entry], others: &[&Entry]) -> bool {
        let is_borrowed = |term: &Term| {
            !self.offers(term)
                && own
                    .iter()
                    .all(|it| !it.nearby.has(term) && !it.name.has(term))
                && others.iter().any(|it| it.name.has(term))
        };
        !stated.near.says_free() && stated.near.terms.iter().any(is_borrowed)
    }

    /// Whether a line names something more particular than the offer, and nothing that stands near an entry.
    fn is_apart(&self, stated: &Priced, entry: &Entry) -> bool {
        let mut terms = stated.lead.name().chain(stated.rest.name());
        stated.price.has_currency()
            && entry.name.has_subject()
            && stated.near.terms.iter().any(|term| !self.offers(term))
            && !terms.any(|term| entry.nearby.has(term))
    }

    /// A price that the client writes without a currency is in one that the client uses.
    fn is_same_price(&self, stated: &Priced, entry: &Entry) -> bool {
        let is_used = || {
            let stated_codes = self.entries.iter().flat_map(|it| &it.priced.price.codes);
            let local = self.local.iter().map(String::as_str);
            let mut used = stated_codes.copied().chain(local).peekable();
            used.peek().is_none() || used.any(|code| stated.price.codes.contains(&code))
        };
        stated.price.repeats(&entry.priced.price, &self.local)
            && (entry.priced.price.has_currency() || !stated.price.has_currency() || is_used())
    }

    /// What is wrong with an amount that the client does not give. One with no currency may be no price at all.
    fn without_entry(&self, stated: &Priced, context: &[Clause]) -> Tie<'_> {
        let named = self.named_by(&stated.lead);
        if !stated.price.has_currency() {
            let amount = Term::number(&stated.price.number);
            let is_in_name = self.entries.iter().any(|entry| entry.name.has(&amount));
            let entry = named.filter(|_| stated.price.is_marked && !is_in_name);
            return entry.map_or(Tie::Holds, |entry| Tie::Contradicted(&entry.text));
        }
        let mut beside = context.iter().filter(|_| !stated.lead.has_subject());
        let amount = stated.price.number.value();
        named
            .or_else(|| beside.find_map(|text| self.named_by(text)))
            .or_else(|| {
                self.charges()
                    .find(|it| it.priced.price.number.value() == amount)
            })
            .map_or(Tie::Unlisted, |entry| Tie::Contradicted(&entry.text))
    }

    /// Where the client gives the same price for another unit or quantity, or says otherwise of its tax.
    fn other_terms<'a>(&'a self, stated: &Priced, entries: &[&'a Entry]) -> Option<&'a str> {
        let units = entries.iter().map(|it| (it.priced.unit, it.text.as_str()));
        let has_other_unit = |(unit, _): (Option<&str>, _)| unit.is_some() && unit != stated.unit;
        if stated.unit.is_some() && units.clone().all(has_other_unit) {
            return { units }.next().map(|(_, text)| text);
        }
        if entries
            .iter()
            .all(|it| is_other_quantity(&stated.near, &it.name))
        {
            return entries.first().map(|entry| entry.text.as_str());
        }
        let is_for_each = |text: &str| WORDS.each.is_match(text);
        let is_for_one = |entry: &&Entry| {
            let said = fold(&entry.text);
            is_for_each(&said) && !WORDS.several.is_match(&said)
        };
        let claimed = fold(&stated.text);
        if WORDS.several.is_match(&claimed)
            && !is_for_each(&claimed)
            && entries.iter().all(is_for_one)
        {
            return entries.first().map(|entry| entry.text.as_str());
        }
        let own = entries.iter().copied().filter_map(Entry::tax).collect_vec();
        match own.is_empty() {
            true => against(stated.tax?, self.general_tax()),
            false => against(stated.tax?, own.into_iter()),
        }
    }

    /// Where the client says otherwise of tax, if all that it says of it is otherwise.
    pub fn other_tax(&self, stated: Tax) -> Option<&str> {
        let of_prices = self.entries.iter().filter_map(Entry::tax);
        against(stated, self.general_tax().chain(of_prices))
    }

    fn general_tax(&self) -> impl Iterator<Item = (Tax, &str)> {
        self.on_tax.iter().map(|(tax, text)| (*tax, text.as_str()))
    }

    /// The entry whose product a text names most fully.
    fn named_by(&self, text: &Clause) -> Option<&Entry> {
        let named = self
            .charges()
            .filter(|entry| text.has_most(entry.name.name()));
        named.max_by_key(|entry| {
            let held = entry.name.name().filter(|term| text.has(term)).count();
            (held, Reverse(entry.name.name().count()))
        })
    }

    /// Whether the words for what the client sells hold a term.
    pub fn offers(&self, term: &Term) -> bool {
        self.products.iter().any(|product| product.has(term))
    }

    /// Whether a text has most of an entry's name, or a word that only this entry has.
    fn is_named(&self, entry: &Entry, others: &[&Entry], stated: &Priced, text: &Clause) -> bool {
        let name = &entry.name;
        // "Split installation" is not "split cleaning", if the client sells both.
        let lacks = |one: &Clause, other: &Clause| {
            let mut terms = one.subject();
            terms.any(|term| self.offers(term) && !other.has(term))
        };
        if lacks(name, text) && lacks(text, name) {
            return false;
        }
        let is_telling =
            |term: &&Term| !self.offers(term) && others.iter().all(|other| !other.name.has(term));
        // "Cleaning from £80" is the cheapest of the cleanings.
        let is_cheapest = || {
            let mut akin = others.iter().filter(|it| it.name.has_all(text.name()));
            akin.all(|other| other.priced.price.number.value() > stated.price.number.value())
        };
        // "Tuning" is short for "piano tuning", if nothing else that the client sells is a tuning.
        let is_shortened = || {
            let fits = |name: &Clause| name.has_all(text.subject());
            let mut products = self.products.iter().filter(|product| fits(product));
            fits(name) && !others.iter().any(|it| fits(&it.name)) && products.nth(1).is_none()
        };
        text.has_most(name.name())
            || is_shortened()
            || name.subject().filter(is_telling).any(|term| text.has(term))
            || stated.is_from && name.has_all(text.name()) && is_cheapest()
    }

    /// Whether a text names the product of `other` rather than any that has the stated price.
    fn is_meant(&self, text: &Clause, stated: &Priced, other: &Entry, own: &[&Entry]) -> bool {
        // Names in two scripts may be of one product.
        let is_comparable = |entry: &&&Entry| {
            script(entry) == script(other) || text.terms.iter().any(|term| entry.name.has(term))
        };
        let mut comparable = own.iter().filter(is_comparable).peekable();
        if comparable.peek().is_none() {
            return text.has_all(other.name.name()) && other.name.has_all(text.name());
        }
        let is_lower = stated.price.number.value() < other.priced.price.number.value();
        comparable.all(|entry| {
            let is_start = stated.is_from && is_lower && entry.name.has_all(text.name());
            !is_start && self.prefers(text, &other.name, &entry.name)
        })
    }

    /// Whether a text fits the name `other` better than `own`.
    fn prefers(&self, text: &Clause, other: &Clause, own: &Clause) -> bool {
        let only_other = other.name().filter(|term| !own.has(term));
        let only_own = own.name().filter(|term| !other.has(term));
        let has_own_word = only_own.clone().any(|term| text.has(term));
        let has_other_word = only_other.clone().any(|term| text.has(term));
        if text.has_all(own.name()) {
            // "Deep cleaning" holds all of "cleaning".
            return !has_own_word && text.has_most(only_other);
        }
        let has_telling_own_word = only_own
            .clone()
            .any(|term| text.has(term) && !self.offers(term));
        let is_named_in_full = text.has_all(other.name()) && (has_other_word || !has_own_word);
        let is_named_in_part = has_other_word && !has_own_word && other.has_all(text.subject());
        is_named_in_full
            || is_named_in_part
            || text.has_most(only_other) && !has_telling_own_word && !text.has_most(only_own)
    }
}

impl Entry {
    fn new(priced: &Priced, name: Clause, nearby: &Clause) -> Self {
        let text = match name.text.contains(&priced.text) {
            true => name.text.clone(),
            false if priced.near.has_subject() => priced.text.clone(),
            false => format!("{} {}", name.text, priced.text),
        };
        Self {
            priced: priced.clone(),
            name,
            nearby: nearby.clone(),
            text,
        }
    }

    fn tax(&self) -> Option<(Tax, &str)> {
        Some((self.priced.tax?, &self.text))
    }
}

/// Where the client's prices belie "under £79", or one price for every size and kind.
fn other_bounds<'a>(stated: &Priced, own: &[&'a Entry], others: &[&'a Entry]) -> Option<&'a str> {
    let first = own.first()?;
    if stated.price.is_below && own.iter().all(|it| !it.priced.price.is_below) {
        return Some(&first.text);
    }
    if !stated.lead.says_flat() || stated.is_from || own.iter().any(|it| it.nearby.says_flat()) {
        return None;
    }
    if own.iter().all(|it| it.priced.is_from) {
        return Some(&first.text);
    }
    let named = &stated.lead;
    let is_general = own.iter().all(|it| !named.has_all(it.name.name()));
    let other = others.iter().find(|it| it.name.has_all(named.name()))?;
    is_general.then_some(&other.text)
}

/// "Per carpet" is not "per square metre", nor "10 seats" "5 seats".
fn is_other_quantity(stated: &Clause, said: &Clause) -> bool {
    let bases = stated.bases();
    let has_other_base = stated.unit.is_none()
        && !bases.is_empty()
        && !said.bases().is_empty()
        && said
            .bases()
            .iter()
            .all(|own| !bases.iter().any(|it| it.holds(own)));
    let counts = said.counts();
    let has_other_count = stated.counts().iter().any(|(number, counted)| {
        let mut same = counts
            .iter()
            .filter(|(_, own)| own.holds(counted))
            .peekable();
        same.peek().is_some() && same.all(|(own, _)| !number.repeats(own))
    });
    has_other_base || has_other_count
}

fn is_marked_heading(line: &[Clause]) -> bool {
    line.first().is_some_and(|it| it.text.starts_with('#'))
}

fn may_be_heading(line: &[Clause]) -> bool {
    let is_short = |only: &Clause| (1..=MAX_HEADING_TERMS).contains(&only.terms.len());
    matches!(line, [only] if is_short(only) && only.numbers.is_empty())
}

/// The first of some statements on tax, unless one of them agrees with `stated`.
fn against<'a>(stated: Tax, said: impl Iterator<Item = (Tax, &'a str)>) -> Option<&'a str> {
    let said = said.collect_vec();
    let is_supported = said.iter().any(|(tax, _)| *tax == stated);
    said.first()
        .map(|(_, text)| *text)
        .filter(|_| !is_supported)
}

fn script(entry: &Entry) -> Option<Script> {
    let letters = entry.name.subject().flat_map(|term| term.written.chars());
    let scripts = letters.filter_map(Script::of).map(|script| {
        if script == Script::Kana {
            Script::Han
        } else {
            script
        }
    });
    scripts.max_by_key(|script| *script != Script::Latin)
}
