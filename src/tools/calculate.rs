//! Arithmetic, percentages and units, worked out by fend.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use regex::Regex;
use serde_json::json;
use stt_common::system::blocking;
use stt_common::text::summary;

use crate::gate::tool::{Approved, Done, Output, Tool};
use crate::language::replies::{Replies, say};

/// A thread cannot be cancelled, so a sum such as 9^9^9 must give up by itself.
const PATIENCE: Duration = Duration::from_secs(1);

/// fend's parser recurses at each bracket and sign, so these two must suit each other.
const MAX_CHARS: usize = 200;
const STACK_BYTES: usize = 64 << 20;

/// With `=`, `:` or `\` one can define a function that calls itself until the stack is spent.
const SIGNS: &str = " +-*/^%().,!°×÷";

/// Past this a number is too long to read, and is given with an exponent.
const MOST_PLAIN: f64 = 1e15;

pub fn tools() -> Vec<Tool> {
    let expression = json!({
        "type": "string",
        "minLength": 1,
        "maxLength": MAX_CHARS,
        "description": "Such as 12 * 7, 15% of 80 or 5 miles to km",
    });
    let run =
        |(), call: Approved| blocking(move || calculate(call.text("expression"), &call.replies()));
    vec![
        Tool::new("calculate", "Do arithmetic, or convert units", &(), run)
            .required("expression", expression),
    ]
}

struct Deadline(Instant);

impl fend_core::Interrupt for Deadline {
    fn should_interrupt(&self) -> bool {
        Instant::now() > self.0
    }
}

fn calculate(expression: &str, replies: &Replies) -> Done {
    let (value, unit) = evaluate(expression).map_err(|cause| {
        if cause == "division by zero" {
            say!(replies, "sum-by-zero")
        } else {
            say!(replies, "sum-failed", cause = summary(&cause, 200))
        }
    })?;
    let digits = rounded(value);
    let shown = digits.parse().unwrap_or(value);
    let unit_name = unit_name(expression, shown, replies).unwrap_or(unit.clone());
    let amount = format!("{} {unit_name}", replies.decimal(&digits));
    let is_rounded = (shown - value).abs() > value.abs() * 1e-12;
    let id = if is_rounded { "sum-about" } else { "sum" };
    let data = json!({ "value": value, "unit": Some(unit).filter(|unit| !unit.is_empty()) });
    Ok(Output::with_data(
        say!(replies, id, amount = amount.trim_end()),
        data,
    ))
}

/// What the language calls the unit that was asked for.
fn unit_name(expression: &str, count: f64, replies: &Replies) -> Option<String> {
    let (_, wanted) = expression.rsplit_once(" to ")?;
    let id = format!("unit-{}", wanted.trim());
    replies.has(&id).then(|| say!(replies, &id, count = count))
}

/// The number, and its unit or else nothing.
fn evaluate(expression: &str) -> Result<(f64, String), String> {
    let is_allowed = |c: &char| c.is_ascii_alphanumeric() || SIGNS.contains(*c);
    if let Some(sign) = expression.chars().find(|c| !is_allowed(c)) {
        return Err(format!("{sign:?} has no place in a sum"));
    }
    // fend would close or drop a bracket by itself, and so answer another question.
    if expression.matches('(').count() != expression.matches(')').count() {
        return Err("its brackets do not pair up".into());
    }
    let result = ask_fend(format!("({}) to 15 sf", without_percent(expression)))?;
    let text = result.trim_start_matches("approx. ");
    let is_of_number = |c: char| c.is_ascii_digit() || "-.".contains(c);
    let (number, unit) = text.split_at(text.find(|c| !is_of_number(c)).unwrap_or(text.len()));
    let value = number.parse().ok().filter(|value: &f64| value.is_finite());
    // What is left of a complex number is no unit.
    let value = value.filter(|_| unit != "i" && !unit.trim_start().starts_with(['+', '-']));
    Ok((
        value.ok_or("it has no plain value")?,
        unit.trim().to_owned(),
    ))
}

/// To fend, 80 + 20% is 80.2 and 80 * 15% is 1200%. People mean 96 and 12, as on a pocket calculator.
fn without_percent(expression: &str) -> String {
    static RULES: LazyLock<[(Regex, &str); 4]> = LazyLock::new(|| {
        let rules = [
            (r"^([^%]+) ([+-]) \(?([\d.]+)%\)?$", "($1) * (1 $2 $3/100)"),
            (r"^([\d.]+)% \+ ([^%]+)$", "($2) * (1 + $1/100)"),
            (r"([\d.]+) ?% of\b", "($1/100) *"),
            (r"([\d.]+)%", "($1/100)"),
        ];
        rules.map(|(pattern, meaning)| (Regex::new(pattern).expect("a constant pattern"), meaning))
    });
    RULES
        .iter()
        .fold(expression.to_owned(), |text, (pattern, meaning)| {
            pattern.replace_all(&text, *meaning).into_owned()
        })
}

fn ask_fend(input: String) -> Result<String, String> {
    let work = move || {
        let deadline = Deadline(Instant::now() + PATIENCE);
        let mut context = fend_core::Context::new();
        let result = fend_core::evaluate_with_interrupt(&input, &mut context, &deadline)?;
        Ok(result.get_main_result().to_owned())
    };
    let thread = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(work);
    let thread = thread.map_err(|error| error.to_string())?;
    thread
        .join()
        .unwrap_or(Err("the calculator crashed".into()))
}

/// To four decimals below 10, and two from there on. A small number keeps four digits.
fn rounded(value: f64) -> String {
    let decimals = match value.abs() {
        0.0 => 0,
        size if !(1e-6..MOST_PLAIN).contains(&size) => return format!("{value:.4e}"),
        ..0.1 => 3 - value.abs().log10().floor() as i32,
        ..10.0 => 4,
        _ => 2,
    };
    let digits = format!("{value:.*}", decimals.max(1) as usize);
    digits
        .trim_end_matches('0')
        .trim_end_matches('.')
        .to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reply(expression: &str) -> Result<String, String> {
        calculate(expression, &Replies::default()).map(|output| output.text)
    }

    #[test]
    fn an_answer_is_as_short_as_a_person_would_give_it() {
        for (expression, expected) in [
            ("12 * 7", "That is 84."),
            ("15% of 80", "That is 12."),
            ("0.1 + 0.2", "That is 0.3."),
            ("3 - 3", "That is 0."),
            ("10 / 3", "That is about 3.3333."),
            ("1 / 7000", "That is about 0.0001429."),
            ("2 - 102", "That is -100."),
            ("2^100", "That is about 1.2677e30."),
            ("5 miles to km", "That is about 8.0467 kilometres."),
            ("1000 m to km", "That is 1 kilometre."),
            ("212 fahrenheit to celsius", "That is 100 degrees Celsius."),
            ("3 furlongs to chains", "That is 30 chains."),
        ] {
            assert_eq!(reply(expression).as_deref(), Ok(expected), "{expression}");
        }
    }

    #[test]
    fn what_has_no_answer_says_so() {
        assert_eq!(
            reply("1 / 0").unwrap_err(),
            "Nothing can be divided by zero."
        );
        let nested = format!("{}1 +", "(".repeat(MAX_CHARS - 3));
        for hopeless in [
            "5 kg to km",
            "9^9^9^9",
            "sqrt(-4)",
            "10 USD to EUR",
            "\"a\"",
            "+",
            "(x: x x)(x: x x)",
            &nested,
        ] {
            assert!(reply(hopeless).is_err(), "{hopeless}");
        }
    }
}
