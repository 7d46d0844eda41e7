//! The page that goes to a client.

use askama::Template;
use dudufu_evidence::{CheckedItem, Origin, Sources, Span};
use dudufu_text::{Hinted, Lang, Locale, say};
use itertools::Itertools;

use super::inspector::Inspector;
use super::view::{SectionView, SourceView};
use super::voice::Voice;
use super::{SCRIPT, STYLE, chart, policy, view};
use crate::client::{Translator, for_client};
use crate::outline::{self, Shape};
use crate::wording::line;
use crate::{Letterhead, Report};

#[derive(Template)]
#[template(path = "client.html", whitespace = "minimize")]
struct Page<'a> {
    voice: &'a Voice,
    policy: String,
    brand_style: String,
    logo: Option<&'a str>,
    agency: Option<String>,
    prepared_by: Option<String>,
    client: Option<String>,
    title: String,
    period: Option<String>,
    date: String,
    settings: Vec<(String, String)>,
    sections: Vec<SectionView>,
    glossary: Vec<(&'a str, &'a str)>,
    references: Vec<SourceView>,
    data: String,
}

impl Letterhead {
    /// The content security policy of a page with this letterhead, for a server's header.
    pub fn html_policy(&self) -> String {
        policy(&[STYLE.as_str(), &self.style()])
    }
}

impl Report<'_> {
    /// The page that a run leaves: the client's form if the report was written to be sent, and else the operator's.
    pub fn page(&self, contents: &Sources, letterhead: &Letterhead) -> String {
        let language = self.cover.client_language;
        let page = language.and_then(|it| self.client_html(contents, letterhead, Some(it)).ok());
        page.unwrap_or_else(|| self.html(contents))
    }

    /// The report as one page for the client. It is refused if the run is not approved, or its words have no
    /// translation into `locale`.
    pub fn client_html(
        &self,
        contents: &Sources,
        letterhead: &Letterhead,
        locale: Option<Locale>,
    ) -> Result<String, Hinted> {
        if !self.approved {
            return Err(Hinted::new(say!(
                self.lang,
                "only an approved run has a client's form, and this run is {}",
                "只有已通过的运行才有客户版，此运行的状态是：{}",
                self.status
            )));
        }
        let own = Locale::from(self.written_in);
        let locale = locale.or(self.cover.client_language).unwrap_or(own);
        let voice = Voice {
            language: letterhead.language(locale),
            is_for_client: true,
        };
        let language = &voice.language;
        let written_in = letterhead.built_in(own);
        let translator = Translator::new(&written_in, language);
        let items = for_client(self).into_iter();
        let items: Option<Vec<_>> = items.map(|item| translator.item(item)).collect();
        let items = items.ok_or_else(|| untranslated(self.written_in))?;

        let mut inspector = Inspector::new(&voice, contents);
        let sections = outline::sections(&items);
        let sections = sections
            .iter()
            .map(|it| SectionView::new(it, &mut inspector));
        let sections = sections.collect();
        let sources = self.client_sources(&items);
        let reworded = |text: &str| line(&translator.text(text).unwrap_or_else(|| text.to_owned()));
        let settings = self.cover.settings.iter();
        let settings = settings.map(|(name, value)| (reworded(name), voice.number(value, None)));
        let agency = letterhead.agency.as_deref().map(line);
        let prepared_by = |name: &String| language.page("prepared_by").replace("{agency}", name);
        let period = self.cover.period.clone().or_else(|| self.period());
        let page = Page {
            voice: &voice,
            policy: letterhead.html_policy(),
            brand_style: letterhead.style(),
            logo: letterhead.logo.as_deref(),
            prepared_by: agency.as_ref().map(prepared_by),
            agency,
            client: self.cover.client.as_deref().map(line),
            title: reworded(
                self.cover
                    .title
                    .as_deref()
                    .unwrap_or(language.page("title")),
            ),
            period: period.map(|period| voice.name(&period)),
            date: voice.name(&self.date()),
            settings: settings.collect(),
            sections,
            glossary: glossary(&voice, &items),
            data: inspector.finish(&sources),
            references: sources.into_iter().filter(|it| it.url.is_some()).collect(),
        };
        Ok(page.to_string())
    }

    /// What the operator should know before sending the client's form, if it is not in the client's language.
    pub fn language_warning(&self) -> Option<String> {
        let wanted = self.cover.missed_language?;
        let written = self.written_in.pick(
            self.lang.pick("English", "英文"),
            self.lang.pick("Chinese", "中文"),
        );
        let code = wanted.code();
        Some(match Locale::from(wanted.lang()) == wanted {
            true => say!(
                self.lang,
                "This client reads “{code}”, and the client's form is in {written}, as the task was. Run the task again in their language.",
                "该客户的语言是“{code}”，而客户版与任务一样是{written}。请用客户的语言重新运行该任务。"
            ),
            false => say!(
                self.lang,
                "This client reads “{code}”, and the client's form is in {written}. Only the monthly and weekly report comes in their language.",
                "该客户的语言是“{code}”，而客户版是{written}。只有客户月报和周报支持该语言。"
            ),
        })
    }

    /// The sources that a client may open. Only a web page is named.
    fn client_sources(&self, items: &[CheckedItem]) -> Vec<SourceView> {
        let is_cited = |id: &str| {
            items
                .iter()
                .flat_map(|it| &it.sources)
                .contains(&id.to_owned())
        };
        let cited = self.sources.iter().filter(|source| is_cited(source.id));
        let view = |source| SourceView {
            facts: String::new(),
            ..SourceView::new(source, self)
        };
        let views = cited.filter_map(|source| match source.about.origin {
            Origin::Site | Origin::Search | Origin::Page => Some(view(source)),
            Origin::Account | Origin::File => Some(SourceView {
                name: String::new(),
                ..view(source)
            }),
            _ => None,
        });
        views.collect()
    }
}

/// The terms of the language's glossary that the items use, each with its meaning.
fn glossary<'a>(voice: &'a Voice, items: &[CheckedItem]) -> Vec<(&'a str, &'a str)> {
    let texts = items.iter().flat_map(|item| {
        let cells = item.written_cells.keys().chain(item.cells.values());
        item.written_text.iter().chain(cells)
    });
    // A placeholder's name, such as `{roas}`, is no word that the client reads.
    let words = |span| match span {
        Span::Text(words) => Some(words.to_lowercase()),
        Span::Figure(_) => None,
    };
    let spans = texts.flat_map(|text| CheckedItem::spans(text));
    let text = spans.filter_map(words).join("\n");
    let terms = voice.language.entries("glossary");
    let is_used = |(term, _): &(&str, &str)| has_word(&text, &term.to_lowercase());
    terms.filter(is_used).collect()
}

/// Whether the text has the term, and not merely as a part of a longer word in Latin letters. A plural counts.
fn has_word(text: &str, term: &str) -> bool {
    let is_letter = |character: char| character.is_ascii_alphabetic();
    let mut sides = text.split(term).tuple_windows();
    sides.any(|(before, after)| {
        let after = after.strip_prefix('s').unwrap_or(after);
        !before.ends_with(is_letter) && !after.starts_with(is_letter)
    })
}

fn untranslated(lang: Lang) -> Hinted {
    let message = lang.pick(
        "this report's sentences have no translation, so its client's form comes only in English",
        "此报告的文字没有译文，因此其客户版只有中文",
    );
    Hinted::new(message).hint(lang.pick(
        "leave out --lang, or run the task again with --lang zh. The monthly and weekly report comes in every language",
        "请去掉 --lang，或用 --lang en 重新运行该任务。客户月报和周报支持所有语言",
    ))
}
