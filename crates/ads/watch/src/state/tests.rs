use jiff::civil::date;

use super::*;

fn day(number: i8) -> Date {
    date(2026, 10, number)
}

fn alert(kind: AlertKind, items: &[&str]) -> Alert {
    Alert {
        items: items.iter().map(ToString::to_string).collect(),
        ..Alert::new(kind, "Boilers", day(1), |_| "Amiss.".to_owned())
    }
}

fn look(last_day: Option<i8>, alerts: &[Alert]) -> Look {
    let position = |last| {
        let fields = serde_json::json!({
            "last_day": day(last), "currency": "USD", "forecast_error": 0, "has_trend": false, "daily_spend": [1],
        });
        serde_json::from_value(fields).unwrap()
    };
    Look {
        has_history: last_day.is_some(),
        alerts: alerts.to_vec(),
        position: last_day.map(position),
        campaigns: vec!["Boilers".to_owned()],
    }
}

/// The first word of each notice that a look on this day leaves.
fn news(state: &mut State, today: i8, look: &Look) -> Vec<String> {
    state.take(look, day(today), true);
    let first_word = |it: Notice| it.text.en.split(' ').next().unwrap().to_owned();
    state.unsent.drain(..).map(first_word).collect()
}

fn morning(state: &mut State, today: i8, alerts: &[Alert]) -> Vec<String> {
    news(state, today, &look(Some(today - 1), alerts))
}

#[test]
fn an_alert_is_news_when_it_opens_and_when_it_clears() {
    let state = &mut State::default();
    let stop = [alert(AlertKind::StoppedServing, &[])];
    assert_eq!(morning(state, 2, &stop), ["Amiss."]);
    assert!(morning(state, 3, &stop).is_empty());
    assert_eq!(morning(state, 4, &[]), ["Cleared:"]);
    assert!(morning(state, 5, &[]).is_empty());
    assert_eq!(morning(state, 6, &stop), ["Amiss."]);
    assert_eq!(morning(state, 25, &[]), ["Cleared,"]);
}

#[test]
fn a_further_item_is_news_and_a_change_never_clears() {
    let state = &mut State::default();
    let changes = |items| [alert(AlertKind::ChangedByOther, items)];
    assert_eq!(morning(state, 2, &changes(&["a"])), ["Amiss."]);
    assert_eq!(morning(state, 3, &changes(&["a", "b"])), ["Amiss."]);
    assert!(morning(state, 4, &changes(&["b"])).is_empty());
    assert!(morning(state, 5, &[]).is_empty());
}

#[test]
fn nothing_clears_while_the_account_cannot_be_read() {
    let state = &mut State::default();
    let stop = [alert(AlertKind::StoppedServing, &[])];
    morning(state, 2, &stop);
    let blind = look(None, &[alert(AlertKind::Unreadable, &[])]);
    assert_eq!(news(state, 3, &blind), ["Amiss."]);
    assert!(news(state, 9, &blind).is_empty());
    assert_eq!(state.alerts.len(), 2);
    assert_eq!(state.changes_from(day(10)), day(2));
    assert_eq!(morning(state, 10, &stop), ["Cleared:"]);
    assert_eq!(state.changes_from(day(10)), day(2));
    assert_eq!(state.changes_from(day(11)), day(8));
}

#[test]
fn the_figures_of_one_month_clear_only_what_they_can_show() {
    let state = &mut State::default();
    let kinds = [AlertKind::Unreadable, AlertKind::StoppedServing];
    morning(state, 2, &kinds.map(|kind| alert(kind, &[])));
    let mut by_month = look(Some(1), &[alert(AlertKind::NoDailyFigures, &[])]);
    by_month.position.as_mut().unwrap().daily_spend.clear();
    by_month.has_history = false;
    assert_eq!(news(state, 3, &by_month), ["Cleared:", "Amiss."]);
    assert!(news(state, 20, &by_month).is_empty());
    assert_eq!(state.alerts[0].kind, AlertKind::StoppedServing);
}

#[test]
fn a_snoozed_alert_is_quiet_until_its_day_is_over() {
    let state = &mut State::default();
    let stop = [alert(AlertKind::StoppedServing, &[])];
    morning(state, 2, &stop);
    state.snooze(&alert_id("", &stop[0]), Some(day(4)));
    assert!(morning(state, 4, &stop).is_empty());
    assert_eq!(state.active(day(4)).count(), 0);
    assert_eq!(morning(state, 5, &stop), ["Amiss."]);
}

#[test]
fn figures_that_stop_advancing_are_an_alert() {
    let state = &mut State::default();
    let old = look(Some(1), &[]);
    assert!(news(state, 10, &old).is_empty());
    assert!(news(state, 12, &old).is_empty());
    assert_eq!(news(state, 13, &old), ["The"]);
    assert_eq!(morning(state, 14, &[]), ["Cleared:"]);
}

#[test]
fn a_webhook_that_is_set_up_later_hears_of_what_is_open() {
    let state = &mut State::default();
    let stop = [alert(AlertKind::StoppedServing, &[])];
    state.take(&look(Some(1), &stop), day(2), false);
    assert!(state.unsent.is_empty());
    assert_eq!(morning(state, 3, &stop), ["Amiss."]);
}
