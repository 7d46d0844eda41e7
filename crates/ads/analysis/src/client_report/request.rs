//! What a task asks of the report: monthly or weekly, for which days, and in which language.

use std::sync::LazyLock;

use dudufu_ads_model::period::Period;
use dudufu_ads_model::trade::Advertiser;
use dudufu_evidence::{DateRange, TimeUnit};
use dudufu_text::{Hinted, Lang, Locale, Script, fold, say};
use dudufu_workflow::Run;
use jiff::ToSpan;
use jiff::civil::Date;
use regex::Regex;

use crate::brief::{LANGUAGE, PERIOD};

static WEEKLY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\bweek|周报|週報|週次|每周|[本上]周|woche|wöchent|semanal|سبوع"));
static CURRENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:this|current) (?:month|week) so far|\bso far\b|to[ -]date\b|\bmtd\b|至今|截至目前",
    )
});
static LONGER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:quarter|q[1-4]\b|annual|yearly|daily|(?:last|past) \d+ )|季度|季报|年报|年度|日报",
    )
});
static ISO: LazyLock<Regex> = LazyLock::new(|| pattern(r"20\d\d-\d\d(?:-\d\d)?"));
static YEAR: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|\D)(20\d\d)(?:\D|$)"));
static NUMBERED_MONTH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(\d{1,2}|十[一二]?|[一二三四五六七八九]) ?月"));

/// Each month in English, German, Spanish and Arabic. "May" alone is too common a word.
static NAMED_MONTHS: LazyLock<[Regex; 12]> = LazyLock::new(|| {
    let names = [
        "january|jan|januar|enero|يناير",
        "february|feb|februar|febrero|فبراير",
        "march|märz|marzo|مارس",
        "april|apr|abril|أبريل",
        r"(?:for|of|in|the) may|may(?:'s| 20\d\d)|mai|mayo|مايو",
        "june|jun|juni|junio|يونيو",
        "july|jul|juli|julio|يوليو",
        "august|aug|agosto|أغسطس",
        "september|sept?|septiembre|سبتمبر",
        "october|oct|oktober|octubre|أكتوبر",
        "november|nov|noviembre|نوفمبر",
        "december|dec|dezember|diciembre|ديسمبر",
    ];
    names.map(|names| pattern(&format!(r"\b(?:{names})\b")))
});

const CHINESE_MONTHS: [&str; 12] = [
    "一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二",
];

/// The words for the report itself, which show a task's language where its script does not.
const OWN_WORDS: [(Locale, &[&str]); 3] = [
    (Locale::De, &["bericht"]),
    (Locale::Es, &["informe", "reporte"]),
    (Locale::Ja, &["月次", "週次"]),
];

#[expect(
    clippy::expect_used,
    reason = "the patterns are written here, and the tests use each one"
)]
fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// How often a report goes out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cadence {
    Monthly,
    Weekly,
}

/// The days that a task or a setting names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// The latest month or week that the data holds whole.
    Latest,
    /// The month or week that the data ends in.
    Current,
    /// The latest month of this number.
    Month(i8),
    /// The month or week of this day.
    Around(Date),
    Days(Period),
}

/// A report as it was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    pub cadence: Cadence,
    pub wanted: Wanted,
}

impl Cadence {
    /// The cadence that a task asks for.
    pub fn of(task: &str) -> Self {
        match WEEKLY.is_match(&task.to_lowercase()) {
            true => Self::Weekly,
            false => Self::Monthly,
        }
    }

    /// The calendar month, or the week from Monday, that holds the day.
    pub fn around(self, day: Date) -> Period {
        let (start, end) = match self {
            Self::Monthly => TimeUnit::Month.span(day),
            Self::Weekly => TimeUnit::Week.span(day),
        };
        Period { start, end }
    }

    /// Whether the period is some of the days of one month or week.
    pub fn is_part(self, period: Period) -> bool {
        match self {
            Self::Monthly => self.around(period.start) != period && self.is_within_one(period),
            Self::Weekly => period.days() < 7,
        }
    }

    /// Whether a report of this period can be called monthly or weekly.
    pub fn suits(self, period: Period) -> bool {
        match self {
            Self::Monthly => (14..=35).contains(&period.days()),
            Self::Weekly => period.days() <= 7,
        }
    }

    fn is_within_one(self, period: Period) -> bool {
        self.around(period.start).includes(period.end)
    }

    /// The period to compare with. Part of a month or week is compared with the same days of the one before.
    pub fn previous(self, period: Period) -> Period {
        let range = match self {
            Self::Weekly if self.is_part(period) => return shifted(period, 1.week()),
            Self::Monthly if self.is_part(period) => return shifted(period, 1.month()),
            _ => range(period).previous(),
        };
        Period {
            start: range.from,
            end: range.to,
        }
    }

    /// The same period a year earlier. A week goes back 52 weeks, so that its weekdays match.
    pub fn year_before(self, period: Period) -> Period {
        if self == Self::Weekly {
            return shifted(period, 52.weeks());
        }
        let range = range(period).year_before();
        Period {
            start: range.from,
            end: range.to,
        }
    }
}

fn range(period: Period) -> DateRange {
    DateRange {
        column: String::new(),
        from: period.start,
        to: period.end,
    }
}

fn shifted(period: Period, back: jiff::Span) -> Period {
    Period {
        start: period.start.saturating_sub(back),
        end: period.end.saturating_sub(back),
    }
}

impl Wanted {
    /// Reads the setting: `2026-10`, `2026-10-05` or `2026-10-01..2026-10-15`.
    pub fn of_setting(text: &str, lang: Lang) -> Result<Self, Hinted> {
        let rest = ISO.replace_all(text, "");
        let is_bare = rest.trim_matches(['.', ' ', '–', '-', '/']).is_empty();
        Self::of_dates(text).filter(|_| is_bare).ok_or_else(|| {
            Hinted::new(say!(
                lang,
                "“{text}” is not a month such as 2026-10, a day, or days such as 2026-10-01..2026-10-15",
                "“{text}”不是月份（如 2026-10）、日期或日期范围（如 2026-10-01..2026-10-15）"
            ))
        })
    }

    fn of_dates(text: &str) -> Option<Self> {
        let found: Vec<&str> = ISO.find_iter(text).map(|it| it.as_str()).collect();
        match *found.as_slice() {
            [one] => TimeUnit::day_of(one).map(Self::Around),
            [from, to] => {
                let start = TimeUnit::day_of(from)?;
                let last = || Some(TimeUnit::day_of(to)?.last_of_month());
                let end = to.parse().ok().or_else(last)?;
                (start <= end).then_some(Self::Days(Period { start, end }))
            }
            _ => None,
        }
    }

    /// The month that a task names. Of several, it is the latest, as in "November against October".
    pub fn month_of(task: &str) -> Option<Self> {
        let task = task.to_lowercase();
        let named = (1..).zip(NAMED_MONTHS.iter());
        let named = named
            .filter(|(_, name)| name.is_match(&task))
            .map(|(month, _)| month);
        let numbered = NUMBERED_MONTH.captures_iter(&task).filter_map(|found| {
            let number = found.get(1)?.as_str();
            let spelt = (1..).zip(CHINESE_MONTHS).find(|(_, it)| *it == number);
            spelt
                .map(|(month, _)| month)
                .or_else(|| number.parse().ok())
        });
        let months: Vec<i8> = named
            .chain(numbered)
            .filter(|it| (1..=12).contains(it))
            .collect();
        // January follows December.
        let is_last = |month: &&i8| !months.contains(&(**month % 12 + 1));
        let month = *months.iter().filter(is_last).max()?;
        let years = YEAR.captures_iter(&task);
        let year = years
            .filter_map(|found| found.get(1)?.as_str().parse().ok())
            .max();
        match year {
            Some(year) => Date::new(year, month, 1).ok().map(Self::Around),
            None => Some(Self::Month(month)),
        }
    }

    /// The days meant, for data that ends on `last`. It is `None` where the data's own extent decides.
    pub fn period(self, cadence: Cadence, last: Date) -> Option<Period> {
        match self {
            Self::Latest => None,
            Self::Current => Some(cadence.around(last)),
            Self::Month(month) => {
                let back = (last.month() - month).rem_euclid(12);
                Some(cadence.around(last.first_of_month().saturating_sub(back.months())))
            }
            Self::Around(day) => Some(cadence.around(day)),
            Self::Days(period) => Some(period),
        }
    }
}

impl Request {
    /// Reads the task and the setting. Days that the task names and that cannot be understood are refused.
    pub fn of(run: &Run) -> Result<Self, Hinted> {
        let cadence = Cadence::of(&run.task);
        if let Some(text) = run.settings.get(PERIOD) {
            let wanted = Wanted::of_setting(text, run.lang)?;
            return Ok(Self { cadence, wanted });
        }
        let task = without_project(run);
        let unclear = || {
            let message = run.lang.pick(
                "it is not clear which days the report should cover",
                "无法确定报告应涵盖哪些日期",
            );
            Hinted::new(message).hint(run.lang.pick(
                "name a month, or set the days as in `--set period=2026-10-01..2026-12-31`",
                "请写明月份，或用 `--set period=2026-10-01..2026-12-31` 指定日期",
            ))
        };
        let wanted = match Wanted::month_of(&task) {
            _ if ISO.is_match(&task) => Wanted::of_dates(&task).ok_or_else(unclear)?,
            _ if LONGER.is_match(&task) => return Err(unclear()),
            Some(_) if cadence == Cadence::Weekly => return Err(unclear()),
            Some(month) => month,
            None if CURRENT.is_match(&task) => Wanted::Current,
            None => Wanted::Latest,
        };
        Ok(Self { cadence, wanted })
    }

    /// The first day that the report may need, if the account has figures up to `last`.
    pub fn first_day(self, last: Date) -> Date {
        let latest = self.cadence.previous(self.cadence.around(last));
        let period = self.wanted.period(self.cadence, last).unwrap_or(latest);
        let year_before = self.cadence.year_before(period).start;
        year_before
            .min(self.cadence.previous(period).start)
            .min(last)
    }
}

/// The task in lower case, less the project's name, which may hold a month or a year.
fn without_project(run: &Run) -> String {
    let task = run.task.to_lowercase();
    let Some(project) = &run.project else {
        return task;
    };
    let name = regex::escape(&project.name.to_lowercase());
    match Regex::new(&format!(r"\b{name}\b")) {
        Ok(name) => name.replace_all(&task, " ").into_owned(),
        Err(_) => task,
    }
}

/// The client's language: the setting's, the one that the task asks for, the registry's, or the task's own.
pub fn client_language(run: &Run) -> Locale {
    let set = run.settings.get(LANGUAGE).and_then(|it| it.parse().ok());
    let task = fold(&run.task);
    let is_asked = |locale: &Locale| {
        let asks = |name: &&str| match name.is_ascii() {
            true => ["in", "into", "auf"]
                .iter()
                .any(|word| task.contains(&format!("{word} {name}"))),
            false => task.contains(&*fold(name)),
        };
        locale.names().iter().any(asks)
    };
    let has = |script| task.chars().any(|it| Script::of(it) == Some(script));
    let by_word = OWN_WORDS
        .iter()
        .find(|(_, words)| words.iter().any(|it| task.contains(it)));
    let own = match by_word {
        Some((locale, _)) => *locale,
        None if has(Script::Latin) && task.contains("report") => run.lang.into(),
        None if has(Script::Kana) => Locale::Ja,
        None if has(Script::Arabic) && run.lang == Lang::En => Locale::Ar,
        None => run.lang.into(),
    };
    set.or_else(|| Locale::ALL.into_iter().find(is_asked))
        .or(Advertiser::of(run).report_language)
        .unwrap_or(own)
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    fn run(task: &str) -> Run {
        Run {
            task: task.to_owned(),
            lang: Lang::of(task),
            ..Run::default()
        }
    }

    #[test]
    fn the_task_names_the_days() {
        let cases = [
            ("Write the monthly client report", "latest"),
            ("May I have the monthly report", "latest"),
            ("Monthly report for October", "2026-10-01 – 2026-10-31"),
            (
                "Client report, January against December",
                "2026-01-01 – 2026-01-31",
            ),
            ("Monthly report for May 2025", "2025-05-01 – 2025-05-31"),
            ("写十一月客户月报", "2026-11-01 – 2026-11-30"),
            ("2026年9月の月次レポート", "2026-09-01 – 2026-09-30"),
            ("Weekly report for 2026-10-07", "2026-10-05 – 2026-10-11"),
            ("Monthly report, month to date", "2026-12-01 – 2026-12-31"),
            ("Client report for Q3", "refused"),
            ("Client report for the last 90 days", "refused"),
            ("Monthly report for 2026-13", "refused"),
        ];
        for (task, expected) in cases {
            let days =
                Request::of(&run(task)).map(|it| it.wanted.period(it.cadence, date(2026, 12, 9)));
            let days = days.map(|it| it.map_or("latest".to_owned(), |days| days.to_string()));
            assert_eq!(days.as_deref().unwrap_or("refused"), expected, "{task}");
        }
    }

    #[test]
    fn the_task_asks_for_a_language_or_is_written_in_it() {
        let cases = [
            ("Write the monthly report in German", Locale::De),
            ("Monthly report for the Spanish restaurant", Locale::En),
            ("用日语写客户月报", Locale::Ja),
            ("客户月报", Locale::Zh),
            ("Informe mensual", Locale::Es),
            ("اكتب التقرير الشهري", Locale::Ar),
        ];
        for (task, expected) in cases {
            assert_eq!(client_language(&run(task)), expected, "{task}");
        }
    }
}
